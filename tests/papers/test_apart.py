"""The papers are one package on top of a general tool."""

import re
from pathlib import Path

import numpy as np
import pytest
from made_up import MadeUpStudy, landscape, run
from setups import planned
from studies import REPOSITORY

from actionscape.pipeline.exhibits import plan_exhibits


def test_no_other_package_knows_them():
    package = REPOSITORY / "src/actionscape"
    others = [path for path in package.rglob("*") if path.suffix in (".py", ".html") and "papers" not in path.parts]
    known = re.compile(r"(import|actionscape\.) ?papers|\bclaims?\b|\bfig\d|Figure \d|published|large.batch")
    assert [path.name for path in others if known.search(path.read_text())] == ["catalog.py"]


@pytest.mark.slow
def test_an_own_study_never_says_paper_even_on_a_papers_task():
    config = """
    compare: [{task: reacher, modes: [torque, velocity, position], extras: large_batch, analyses: landscape}]
    seeds: 1
    """
    surfaces = landscape(**dict.fromkeys(("return", "loss", "policy_loss", "value_loss"), np.eye(9)))
    gains = {"velocity": {"kd": [1, 1]}, "position": {"kp": [1, 1], "kd": [1, 1]}}
    study = MadeUpStudy(
        config,
        gains=lambda _, label, __: {"error": None} | next((gains[mode] for mode in gains if mode in label), {}),
        runs=lambda *_: run([1] * 20, 300_000),
        landscapes=lambda *_: surfaces,
    )
    shown = study.exhibits["report", "report"].shown
    assert "large-batches" in {one.exhibit.name for one in shown}
    assert not any(one.exhibit.note for one in shown)
    text = re.sub(r"<script>.*?</script>|base64,[^\"]*", "", Path(study.report()).read_text(), flags=re.DOTALL)
    assert not re.search("paper|claim", text, re.IGNORECASE)
    # They are still made on request.
    assert {("figure", "fig9"), ("figure", "fig10"), ("table", "claims")} <= study.exhibits.keys()


def test_the_reproduction_shows_them_with_the_papers_budget():
    shown = {one.exhibit.name: one.exhibit for one in plan_exhibits(planned({}))["report", "report"].shown}
    assert shown.keys() >= {"claims", "classic-seeds", *(f"fig{number}" for number in range(1, 12))}
    assert shown["fig2"].note == "The paper: 1,000,000 steps; grid of 31, 200,000 samples."
