from actionscape.jobs.logs import logged
from actionscape.study.provenance import check_code

with logged(snakemake.log[0]):
    check_code(snakemake.params.job)
    from actionscape.jobs.gains import find_gains

    find_gains(snakemake.params.job, snakemake.input.tuned, snakemake.output[0])
