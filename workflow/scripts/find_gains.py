from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.storing import make_result
    from actionscape.pipeline.stages.gains import find_gains

    job = snakemake.params.job
    make_result(job, snakemake.output[0], lambda: find_gains(job, snakemake.input.tuned))
