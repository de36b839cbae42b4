# actionscape: gain tuning → training → evaluation, landscapes and gradient quality → figures, tables and report.
# A config given with --configfile or --config is laid over config.yaml.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/upkeep.smk"


report: "workflow/report/overview.rst"


rule all:
    default_target: True
    input:
        TARGETS["all"],


# gains, train, evaluate, landscapes and gradients; fig1 to fig11, classic and claims.
for target in list(TARGETS)[1:]:

    rule:
        name:
            target
        input:
            files_of(target),
