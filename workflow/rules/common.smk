# The plan that all rules follow, and the functions through which they read it.

import logging
import os
import re
import sys

from actionscape.catalog import STAGES
from actionscape.errors import InputError
from actionscape.pipeline.build import Build
from actionscape.pipeline.code import LIBRARY
from actionscape.pipeline.costs import runtime_minutes


def refuse(cause):
    sys.exit(f"actionscape: {cause}")


# Otherwise a warning from MuJoCo, while a task is tried, sets up a handler that repeats all of Snakemake's output.
logging.getLogger().addHandler(logging.NullHandler())

try:
    build = Build(workflow, config, workflow.source_path("../../config.yaml"))
except InputError as error:
    refuse(error)

ROOT, TARGETS = build.plan.root, build.targets()

# Jobs in a conda environment must run the code that the digests were taken of. Snakemake passes an
# installed package on by itself, but not a checkout.
if LIBRARY.name == "src":
    os.environ.update(PYTHONPATH=os.pathsep.join([str(LIBRARY), *filter(None, [os.getenv("PYTHONPATH")])]))


wildcard_constraints:
    task="[^/]+",
    mode="[^/]+",
    seed=r"\d+",
    name="[^/]+",


def planned(path):
    return build.plan.results.get(f"{ROOT}/{path}") or refuse(f"this config does not make {ROOT}/{path}")


def of_result(stage, question):
    """A function of a job's wildcards, which puts this question to its result."""
    return lambda wildcards: question(planned(stage.pattern.format_map(dict(wildcards.items())) + stage.suffix))


def at_each_attempt(stage, need):
    return lambda wildcards, attempt: of_result(stage, lambda result: need(result, attempt))(wildcards)


def runtime_of(result, attempt, parts=1):
    is_join = parts == 1 and build.parts(result)
    return runtime_minutes(0 if is_join else result.stage.seconds(result.settings) / parts, attempt)


def memory_of(result, attempt):
    return attempt * result.memory_mb()


def whole(wildcards):
    return planned(f"{wildcards.result}.h5")


def exhibit_of(kind, name):
    return build.exhibits.get((kind, name)) or refuse(f"this config does not make the {kind} {name}")


def files_of(target):
    return lambda _: (
        TARGETS[target]
        if TARGETS[target] or any(stage.target == target for stage in STAGES.values())
        else refuse(f"{target} needs tasks, modes or analyses that this config leaves out; config.yaml lists them all")
    )
