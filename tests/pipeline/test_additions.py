"""Each kind of addition is one file and one line, as docs/architecture.md shows it, and outdates nothing."""

import re

import numpy as np
import pandas as pd
from studies import REPOSITORY, computed

from actionscape.store import hdf5

PAGE = (REPOSITORY / "docs/architecture.md").read_text()
FILES = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
FILES["tasks/idle.py"] = """
from actionscape.tasks.reacher import Reacher

class Idle(Reacher):
    def _observe(self):
        super()._observe()
        self.reward[:] = 1
"""
FILES["learning/learners/timid.py"] = """
from dataclasses import replace
from actionscape.config.fields import Section
from actionscape.learning.learners.ppo import PPO

class Timid(Section):
    key = "timid"
    rate: float = 1e-4

def _build(training, horizon):
    learner, arguments = PPO.build(training, horizon)
    return learner, arguments | {"gamma": 0.9, "learning_rate": training.section(Timid).rate}

TIMID = replace(PPO, name="timid", section=Timid, build=_build)
"""
LINES = {
    '"control.laws.native:Native",': '"control.laws.glide:Glide",',
    '"control.settings.rate:Rate",': '"control.settings.mirror:Mirror",',
    '"learning.learners.episodic:VPG",': '"learning.learners.timid:TIMID",',
    '"pipeline.stages.gradients:GRADIENTS",': '"pipeline.stages.best:BEST",',
    "*papers.FIGURES,": '"figures.lengths:LENGTHS",',
    "TASKS = {": '"idle": TaskDefinition("Reacher-v5", 50, 2, 13, "idle:Idle"),',
}


def test_additions_work_and_outdate_nothing(study, edit):
    for name, code in FILES.items():
        edit(name, None, code)
    for known, line in LINES.items():
        edit("catalog.py", known, f"{known} {line}")
    edit("pipeline/stages/landscapes.py", "    radius:", "    tilt: float = 0.0\n    radius:")
    edit("config/training.py", "    checkpoints:", "    warm_up: int = 0\n    checkpoints:")
    assert study.pending() == {"figures/lengths", "report", "best/pendulum/torque", "best/pendulum/position"}

    variant = {"mode": "glide", "mirror": True, "training": {"algorithm": "timid", "timid": {"rate": 0}}}
    study.change(seeds=2, analyses=[], compare=[{"task": "idle", "modes": ["new"]}], variants={"new": variant})
    study.run("all", "best")
    assert hdf5.read(study.results / "best/idle/new.h5")["return"].tolist() == [50, 50]
    np.testing.assert_equal(*hdf5.read(study.results / "runs/idle/new/seed0.h5")["checkpoints/parameters"][[0, -1]])
    assert set(pd.read_csv(study.results / "figures/lengths.csv")["length"]) == {50}
    assert "Longer is safer" in (study.results / "report.html").read_text()

    # A result with several parents follows each of them.
    assert study.pending("best") == set()
    assert study.change(seeds=3).pending("best") == {"runs/idle/new/seed2", "best/idle/new"}
    second = study.change(seeds=2).results / "runs/idle/new/seed1.h5"
    hdf5.write(second, hdf5.read_header(second), hdf5.read(second) | {"episodes/return": np.array([7.0])})
    study.run("best")
    assert hdf5.read(study.results / "best/idle/new.h5")["return"].tolist() == [50, 7]
    edit("control/settings/mirror.py", "*= -1", "*= -2")
    assert "runs/idle/new/seed0" in computed(study.pending("best"))


def test_the_wording_of_an_error_and_code_that_is_not_reached_outdate_nothing(study, edit):
    edit("control/controller.py", "give a limit", "set its limit")
    edit("tasks/joints.py", "def joint_limits", "def unrelated():\n    return 1\n\n\ndef joint_limits")
    edit("tasks/upstream.py", "best_copies = 8", "best_copies = 4")
    edit("control/laws/delta_position.py", "STEP = 0.2", "STEP = 0.3")
    edit("pipeline/stages/runs.py", "15e6", "20e6")
    edit("papers/published.py", "15.0", "16.0")
    assert study.pending() == set()


def test_a_changed_default_outdates_what_was_made_with_the_old_one(study, edit):
    edit("config/ppo.py", "gamma: Share = 0.99", "gamma: Share = 0.9")
    assert study.causes("train")[0].startswith("training.ppo.gamma changed from 0.99 to 0.9. Outdated: 2 in runs/")
