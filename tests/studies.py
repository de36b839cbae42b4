"""Running the workflow as a user would, in a folder made by `actionscape init`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

from actionscape.cli import init
from actionscape.config.overlays import overlaid
from actionscape.store import hdf5

REPOSITORY = Path(__file__).parents[1]
SMOKE = yaml.safe_load((REPOSITORY / "presets/smoke.yaml").read_text())
#: One cheap task, at the smoke budget.
TINY = SMOKE | {"name": "tiny", "compare": [{"task": "pendulum", "modes": ["torque", "position"]}]}
_JOB = r"rule (\w+):\n(?:    input: .*\n)?    output: results/[^/]+/(.+?)\.\w+(?:,|$)"


class Study:
    def __init__(self, folder, config=TINY):
        self.folder, self.environment = Path(folder), dict(os.environ)
        if not (self.folder / "Snakefile").exists():
            init(self.folder)
        self.config = config
        self.change()

    @property
    def results(self):
        return self.folder / "results" / self.config["name"]

    def change(self, **overlay):
        self.config = overlaid(self.config, overlay)
        (self.folder / "mine.yaml").write_text(yaml.safe_dump(self.config))
        return self

    def copy_to(self, folder):
        """As from a cluster: without Snakemake's records, and with modification times in no useful order."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(".snakemake"), copy_function=shutil.copyfile)
        return Study(folder, self.config)

    def command(self, *arguments):
        cores = [] if "--cores" in arguments or "--profile" in arguments else ["--cores", "all"]
        return [sys.executable, "-m", "snakemake", *arguments, *cores, "--configfile", "mine.yaml"]

    def attempt(self, *arguments, **options):
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(self.command(*arguments), cwd=self.folder, env=self.environment, **options)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    def refusal(self, *arguments):
        """The one message with which it stops before any job."""
        done = self.attempt(*arguments)
        assert done.returncode != 0
        assert "Traceback" not in done.stdout
        assert "Job stats" not in done.stdout
        (message,) = re.findall(r"^actionscape: (.*)", done.stdout, re.MULTILINE)
        return message

    def pending(self, *arguments):
        """What a run would make, by path within the results and without suffix."""
        outputs = re.findall(_JOB, self.run(*arguments, "-n"), re.MULTILINE)
        return {f"restored/{path}" if rule == "restore_result" else path for rule, path in outputs}

    def causes(self, *arguments):
        """What a dry run tells the user besides the jobs."""
        return re.findall(r"^actionscape: (.*)", self.run(*arguments, "-n"), re.MULTILINE)

    def arrays(self):
        return {str(path.relative_to(self.results)): hdf5.read(path) for path in self.results.rglob("*.h5")}


def computed(pending):
    """Leaves out what is only drawn, or taken from the archive."""
    return {name for name in pending if name.split("/")[0] not in ("figures", "tables", "report", "restored")}


def everything_of(condition, seeds=(0,), gains=True):
    stages = {f"{stage}/{condition}/seed{seed}" for stage in ("runs", "landscapes", "gradients") for seed in seeds}
    stages.add(f"evaluations/{condition}")
    return stages | ({f"gains/{condition}"} if gains else set())


def assert_same_arrays(first, second):
    assert first
    np.testing.assert_equal(first, second)
