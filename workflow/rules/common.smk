# The plan that all rules follow, and the functions through which they read it.

import logging
import os
import re
import sys
from pathlib import Path

from actionscape.errors import InputError
from actionscape.store import headers
from actionscape.study import costs
from actionscape.study.captions import CAPTIONS
from actionscape.study.code import LIBRARY
from actionscape.study.displays import plan_displays
from actionscape.study.exhibits import PAPER_FIGURES
from actionscape.study.layers import given_config, layered_config
from actionscape.study.plan import Plan
from actionscape.study.reading import packed


def refuse(cause):
    sys.exit(f"actionscape: {cause}")


# Otherwise a warning from MuJoCo, while a task is tried, sets up a handler that repeats all of Snakemake's output.
logging.getLogger().addHandler(logging.NullHandler())

try:
    # Not Snakemake's `config`, in which text has been retyped. It hands these arguments on to cluster jobs.
    workflow.config_settings.config_args = packed(workflow.config_settings.config_args)
    given = given_config(workflow.overwrite_configfiles, workflow.config_settings.config_args)
    plan = Plan(layered_config(Path(workflow.basedir, "config.yaml"), given))
    if workflow.is_main_process:
        headers.recall(HEADERS := Path(".snakemake/actionscape", f"{plan.study.name}.json"))
        plan.check()
        headers.remember(HEADERS)
except InputError as error:
    refuse(error)

displays = plan_displays(plan)
ROOT = plan.root

# Jobs in a conda environment must run the code that the digests were taken of. Snakemake passes an
# installed package on by itself, but not a checkout.
if LIBRARY.name == "src":
    os.environ.update(PYTHONPATH=os.pathsep.join([str(LIBRARY), *filter(None, [os.getenv("PYTHONPATH")])]))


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


def runtime_of(result, attempt, parts=1):
    return costs.runtime_minutes(costs.seconds(result.stage, result.settings) / parts, attempt)


def memory_of(result, attempt):
    return costs.memory_mb(result.stage, result.settings, result.trial and result.trial.sizes, attempt)


def figure_files(name):
    """Of one figure, or of all the classic ones."""
    pattern = "classic.*" if name == "classic" else re.escape(name)
    chosen = [d for (kind, key), d in displays.items() if kind == "figure" and re.fullmatch(pattern, key)]
    return [path for display in chosen for path in display.paths]


def required_figure(name):
    return lambda _: figure_files(name) or refuse(
        f"{name} needs tasks, modes or analyses that this config leaves out; config.yaml lists them all"
    )


def tuned_twin(wildcards):
    gains = gains_of(wildcards)
    return made_from(gains, gains.twin)


def run_of(wildcards):
    return result_of("runs", wildcards)


def part_folder(result):
    return result.path.replace(f"{ROOT}/", f"{ROOT}/parts/", 1).removesuffix(".h5")


def part_paths(result):
    """Their names hold all that decides them, so a part left by an earlier run is never taken for another."""
    count = plan.parts(result)
    return [f"{part_folder(result)}/{result.digest}-{part}-of-{count}.h5" for part in range(count)] if count > 1 else []


def analysis_inputs(stage):
    def inputs(wildcards):
        result = result_of(stage, wildcards)
        return {
            "run": made_from(result, result.parent)[0],
            "parts": [] if result.found and not result.is_forced else part_paths(result),
        }

    return unpack(inputs)


def whole_runtime(stage):
    def runtime(wildcards, attempt):
        result = result_of(stage, wildcards)
        return costs.runtime_minutes(0, attempt) if part_paths(result) else runtime_of(result, attempt)

    return runtime


def display_of(kind, name):
    return displays.get((kind, name)) or refuse(f"this config does not make the {kind} {name}")
