from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.exhibits import make_exhibit

    make_exhibit(snakemake.params.job, snakemake.output)
