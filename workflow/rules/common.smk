"""The plan that all rules follow, and how they learn that a file is out of date."""

import os
import re
import sys
from pathlib import Path

from actionscape.errors import InputError
from actionscape.study import costs
from actionscape.study.captions import CAPTIONS
from actionscape.study.code import LIBRARY
from actionscape.study.displays import plan_displays
from actionscape.study.exhibits import PAPER_FIGURES
from actionscape.study.layers import layered_config
from actionscape.study.plan import Plan


def refuse(cause):
    sys.exit(f"actionscape: {cause}")


try:
    plan = Plan(layered_config(Path(workflow.basedir, "config.yaml"), config, workflow.overwrite_configfiles))
    if workflow.is_main_process:
        plan.check()
except InputError as error:
    refuse(error)

displays = plan_displays(plan)
ROOT = plan.root
OUTDATED = f"{ROOT}/stamps/outdated"

# Jobs in a conda environment must run the code that the digests were taken of. Snakemake passes an
# installed package on by itself, but not a checkout.
if LIBRARY.name != "site-packages":
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(LIBRARY), os.environ.get("PYTHONPATH")]))


wildcard_constraints:
    task="[^/]+",
    mode="[^/]+",
    seed=r"\d+",
    name="[^/]+",


def gains_of(wildcards):
    return planned(f"{ROOT}/gains/{wildcards.task}/{wildcards.mode}.yaml")


def result_of(stage, wildcards):
    return planned(f"{ROOT}/{stage}/{wildcards.task}/{wildcards.mode}/seed{wildcards.seed}.h5")


def planned(path):
    return plan.results.get(path) or refuse(f"this config does not make {path}")


def made_from(result, source):
    """An input whose age does not count if the result is known to be made from it."""
    return ancient(source.path) if result.is_current else source.path


def if_outdated(item, *paths):
    """An input that is always made anew, and so reruns the job, if its files hold something else."""
    is_there = workflow.is_main_process and any(map(os.path.exists, paths))
    return [OUTDATED] if is_there and not item.is_current else []


def runtime_of(result, attempt, parts=1):
    return costs.runtime_minutes(costs.seconds(result.stage, result.settings) / parts, attempt)


def figure_files(name):
    """Of one figure, or of all the classic ones."""
    pattern = "classic.*" if name == "classic" else re.escape(name)
    chosen = [d for (kind, key), d in displays.items() if kind == "figure" and re.fullmatch(pattern, key)]
    return [path for display in chosen for path in display.paths]


def required_figure(name):
    return lambda _: figure_files(name) or refuse(
        f"{name} needs tasks, modes or analyses that this config leaves out; config.yaml lists them all"
    )


rule note_outdated:
    localrule: True
    output:
        temp(touch(OUTDATED)),
    log:
        f"{ROOT}/logs/outdated.log",
    conda:
        "../../envs/actionscape.yaml"
    shell:
        "echo 'Some results were made with other settings or code.' > {log:q}"


rule keep:
    """Accept stored results whose settings are current, after a harmless edit to code or an upgrade."""
    localrule: True
    log:
        f"{ROOT}/logs/keep.log",
    conda:
        "../../envs/actionscape.yaml"
    params:
        kept=lambda _: [
            (result.path, result.digest)
            for result in plan.results.values()
            if result.has_current_settings and result.stored.digest != result.digest
        ],
    script:
        "../scripts/keep_results.py"
