from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.storing import make_result
    from actionscape.pipeline.stages.training import train_agent

    job = snakemake.params.job
    make_result(job, snakemake.output[0], lambda: train_agent(job, snakemake.input.gains))
