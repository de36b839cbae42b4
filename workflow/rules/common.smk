# The plan that all rules follow, and the functions through which they read it.

import logging
import os
import re
import sys

from actionscape.errors import InputError
from actionscape.pipeline.build import Build
from actionscape.pipeline import costs
from actionscape.figures.captions import CAPTIONS
from actionscape.pipeline.code import LIBRARY
from actionscape.figures.exhibits import PAPER_FIGURES


def refuse(cause):
    sys.exit(f"actionscape: {cause}")


# Otherwise a warning from MuJoCo, while a task is tried, sets up a handler that repeats all of Snakemake's output.
logging.getLogger().addHandler(logging.NullHandler())

try:
    build = Build(workflow, config, workflow.source_path("../../config.yaml"))
except InputError as error:
    refuse(error)

plan, displays, ROOT = build.plan, build.displays, build.plan.root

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
    return build.made_from(gains, gains.twin)


def run_of(wildcards):
    return result_of("runs", wildcards)


def part_folder(result):
    return result.path.replace(f"{ROOT}/", f"{ROOT}/parts/", 1).removesuffix(".h5")


def part_paths(result):
    """Their names hold all that decides them, so a part left by an earlier run is never taken for another."""
    count = plan.parts(result)
    return [f"{part_folder(result)}/{result.digest}-{part}-of-{count}.h5" for part in range(count)] if count > 1 else []


def run_for_part(wildcards):
    result = result_of(wildcards.stage, wildcards)
    build.check_part(result, f"{part_folder(result)}/{wildcards.digest}-{wildcards.part}-of-{wildcards.parts}.h5")
    return result.parent.path


def analysis_inputs(stage):
    def inputs(wildcards):
        result = result_of(stage, wildcards)
        return {
            "run": build.made_from(result, result.parent)[0],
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
