from actionscape.jobs.logs import logged

with logged(snakemake.log[0]):
    from actionscape.jobs.gains import find_gains

    find_gains(snakemake.params.job, snakemake.input.tuned, snakemake.output[0])
