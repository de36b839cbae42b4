from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.storing import make_result
    from actionscape.pipeline.stages.analysing import analyse_run

    job, parts = snakemake.params.job, snakemake.input.get("parts", [])
    make_result(job, snakemake.output[0], lambda: analyse_run(job, snakemake.input.run, parts), parts)
