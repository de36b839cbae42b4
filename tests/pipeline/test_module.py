"""The workflow as a module of another one, typed as its how-to page shows it."""

import re
import subprocess
import sys
from pathlib import Path

import yaml
from studies import REPOSITORY, TINY, assert_same_arrays

from actionscape.cli import init
from actionscape.config.overlays import layered_config, module_config, overlaid
from actionscape.config.resolving import resolve
from actionscape.store import hdf5

SNAKEFILE = re.search(r"```python\n(.*?)```", (REPOSITORY / "docs/how-to/module.md").read_text(), re.DOTALL)[1]
RUN = "runs/pendulum/torque/seed0.h5"


def snakemake(*arguments, **changes):
    """What it printed, and the rules of its jobs."""
    study = overlaid(TINY | {"name": "mine", "compare": [{"task": "pendulum", "modes": ["torque"]}]}, changes)
    Path("project.yaml").write_text(yaml.safe_dump({"study": study}))
    done = subprocess.run([sys.executable, "-m", "snakemake", *arguments, "-c1"], capture_output=True, text=True)
    printed = done.stdout + done.stderr
    assert done.returncode == 0, printed[-6000:]
    return printed, set(re.findall(r"^(?:local)?rule (\w+):", printed, re.MULTILINE))


def test_a_module_with_a_prefix_gives_the_same_results_and_reruns_exactly(built):
    init(Path("scape"))
    Path("Snakefile").write_text(SNAKEFILE + "\nonsuccess:\n    print('their own handler')\n")
    assert "their own handler" in snakemake()[0]
    assert not Path("results").exists()
    assert_same_arrays(hdf5.read(f"out/results/mine/{RUN}"), hdf5.read(built.results / RUN))
    first = Path("summary.csv").read_text()

    for script in Path("scape/workflow/scripts").iterdir():
        script.touch()
    assert snakemake("-n")[1] == set()
    redrawn = {"scape_write_table", "summary"}
    assert snakemake("-n", "--forcerun", "scape_train_agent")[1] == redrawn | {"scape_train_agent"}

    printed, _ = snakemake("scape_train", training={"steps": 1024})
    assert "reason: training.steps changed from 2048 to 1024" in printed
    assert not Path("out/results/mine/tables/performance.csv").exists()
    assert snakemake("out/results/mine/tables/performance.csv", "summary")[1] == redrawn | {"scape_restore_result"}
    assert Path("summary.csv").read_text() == first

    Path("Snakefile").write_text(SNAKEFILE.replace("1,2,5", "1,2"))
    assert snakemake("-n")[1] == {"summary"}


def test_a_modules_config_is_read_as_a_file_would_be():
    parsed = yaml.safe_load("compare: [{task: Own-v0, modes: native, kwargs: {noise: 1e-3, id: '007', n: 2}}]")
    study, (condition,) = resolve(layered_config(REPOSITORY / "config.yaml", module_config(parsed, "scape")))
    assert (study.name, condition.settings.task.kwargs) == ("scape", {"id": "007", "n": 2, "noise": 0.001})
