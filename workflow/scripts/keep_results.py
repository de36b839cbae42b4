from actionscape.pipeline.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.pipeline.jobs.keeping import keep_results

    keep_results(snakemake.params.marks)
