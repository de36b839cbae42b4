from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.analysing import analyse_run

    analyse_run(snakemake.params.job, snakemake.input.run, snakemake.input.get("parts", []), snakemake.output[0])
