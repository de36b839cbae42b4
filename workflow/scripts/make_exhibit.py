from actionscape.jobs.logs import logged
from actionscape.study.provenance import check_code

with logged(snakemake.log[0]):
    check_code(snakemake.params.job)
    from actionscape.jobs.exhibits import make_exhibit

    make_exhibit(snakemake.params.job, snakemake.output)
