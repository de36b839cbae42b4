from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.gains import find_gains
    from actionscape.jobs.storing import make_result

    job = snakemake.params.job
    make_result(job, snakemake.output[0], lambda: find_gains(job, snakemake.input.tuned))
