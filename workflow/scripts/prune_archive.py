from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.pruning import prune

    prune(snakemake.params.entries)
