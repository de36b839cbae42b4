from actionscape.jobs.logs import logged
from actionscape.study.provenance import check_code

with logged(snakemake.log[0]):
    check_code(snakemake.params.job)
    from actionscape.jobs.analysing import analyse_run

    analyse_run(snakemake.params.job, snakemake.input.run, snakemake.input.get("parts", []), snakemake.output[0])
