from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.training import train_agent

    train_agent(snakemake.params.job, snakemake.input.gains, snakemake.output[0])
