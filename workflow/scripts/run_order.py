from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    snakemake.params.order.run(*snakemake.output)
