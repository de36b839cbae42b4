from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.pruning import prune

    prune(snakemake.params.entries)
