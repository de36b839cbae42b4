# actionscape: gain tuning → training → landscapes and gradient quality → figures, tables and report.
# A config given with --configfile or --config is laid over config.yaml.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/gains.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/upkeep.smk"


report: "workflow/report/overview.rst"


rule all:
    default_target: True
    input:
        [path for display in displays.values() for path in display.paths],


rule gains:
    input:
        plan.paths("gains"),
        figure_files("step-responses"),


rule train:
    input:
        plan.paths("runs"),


rule landscapes:
    input:
        plan.paths("landscapes"),


rule gradients:
    input:
        plan.paths("gradients"),


rule classic:
    input:
        required_figure("classic"),


rule claims:
    input:
        displays["table", "claims"].paths,


# fig1 to fig11
for figure in PAPER_FIGURES:

    rule:
        name:
            figure
        input:
            required_figure(figure),
