from actionscape.jobs.logs import logged
from actionscape.study.provenance import check_code

with logged(snakemake.log[0]):
    check_code(snakemake.params.job)
    from actionscape.jobs.training import train_agent

    train_agent(snakemake.params.job, snakemake.input.gains, snakemake.output[0])
