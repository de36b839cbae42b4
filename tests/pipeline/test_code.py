"""A digest covers all the code that a job runs."""

import sys
from functools import cache
from pathlib import Path

import pytest
from setups import ARM, planned
from studies import TINY

from actionscape.pipeline import code
from actionscape.pipeline.stages.definition import Job
from actionscape.store import reader
from actionscape.store.files import Header

VARIANTS = {
    "tuned": {"mode": "position", "rate": "physics", "limit": 1, "centre": "rest", "training": {"normalize": True}},
    "published": {"mode": "velocity", "gains": {"source": "published"}, "training": {"envs": 2}},
    "arm": {"mode": "hand_ik", "robot": str(ARM), "delay": 0.008, "kwargs": {"seconds": 0.2}, "analyses": []},
    "own": {"mode": "traced_law.py:law", "gains": {"kp": 1}},
}


@pytest.mark.parametrize(
    ("task", "mode"),
    [("finger-spin", "tuned"), ("pendulum", "published"), ("Hopper-v5", "own"), ("cartpole", "vpg"), ("reach", "arm")],
)
def test_each_function_that_a_job_calls_counts_for_its_digest(task, mode):
    Path("traced_law.py").write_text("def law(target_position, position, velocity, kp): return kp * target_position")
    small = {"training": {"steps": 64, "ppo": {"n_steps": 64}}, "compare": [{"task": task, "modes": [mode]}]}
    plan = planned(TINY | small | {"variants": TINY["variants"] | VARIANTS})
    for result in plan.results.values():
        called = set()

        def note(frame, event, _, called=called):
            # Settings count by their values, however they are read.
            caller = frame.f_back.f_code
            if caller.co_name != "<module>" and "pydantic" not in caller.co_filename and frame.f_code.co_flags & 1:
                called.add((frame.f_globals.get("__name__", ""), frame.f_code.co_qualname.partition(".")[0]))

        job = Job("", result.settings, [parent.path for parent in result.parents])
        sys.settrace(note)
        try:
            made = result.stage.compute(job)
        finally:
            sys.settrace(None)
        reader.write(result.path, Header(result.settings.stored(), "", details=dict(made.details)), made.content)
        reached = code.reach(result.stage.compute, *result.settings.definitions())
        ours = {one for one in called if one[0].startswith("actionscape.") and not one[1].startswith(("<", "__"))}
        assert ours
        assert not {(module, name) for module, name in ours - reached if not f"{module}.".startswith(code.BYSTANDERS)}


LAW = """
from pathlib import Path
from typing import ClassVar
from actionscape.config.fields import Section
from .near import NEAR
from actionscape.starred import *

def trackingError(error): return error

class Probe(Section):
    FACTOR: ClassVar[float] = 11
    field: float = 12

    def work(self):
        return trackingError(13 * NEAR * STARRED * float(Path(__file__).with_name("table.txt").read_text()))
"""


@pytest.mark.parametrize("number", [11, 12, 13, 14, 15, 16])
def test_each_way_to_hold_a_number_counts_but_a_field(number, tmp_path, monkeypatch):
    files = {
        "probe.py": LAW,
        "near.py": "NEAR = 14",
        "starred.py": "STARRED = 15",
        "table.txt": "16",
        "__init__.py": "",
    }

    def digests(library, new):
        (library / "actionscape").mkdir(parents=True)
        for name, text in files.items():
            (library / "actionscape" / name).write_text(text.replace(str(number), str(new)))
        monkeypatch.setattr(code, "LIBRARY", library)
        monkeypatch.setattr(code, "_located", cache(code._located.__wrapped__))
        monkeypatch.setattr(code, "_known", {})
        return code.library_code("actionscape.probe:Probe")

    assert (digests(tmp_path / "before", number) == digests(tmp_path / "after", 99)) == (number == 12)
