from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.analysing import analyse_run
    from actionscape.jobs.storing import make_result

    job, parts = snakemake.params.job, snakemake.input.get("parts", [])
    make_result(job, snakemake.output[0], lambda: analyse_run(job, snakemake.input.run, parts), parts)
