"""Studies whose stored files hold made-up numbers, so that each table has a known answer."""

import io

import numpy as np
import pandas as pd
from studies import REPOSITORY

from actionscape.config.overlays import layered_config
from actionscape.config.reading import parse
from actionscape.figures.drawing import render
from actionscape.figures.series import Series
from actionscape.pipeline.displays import plan_displays
from actionscape.pipeline.plan import Plan
from actionscape.store import gains, hdf5
from actionscape.store.files import Header, write_atomically


class MadeUpStudy:
    """In the working folder. Each maker gives a stage's content for a task, a label and a seed."""

    def __init__(self, config, **makers):
        self.plan = Plan(layered_config(REPOSITORY / "config.yaml", parse(config, "config")))
        makers.setdefault("gains", lambda *_: {"error": None})
        for (task, label), stages in self.plan.stages.items():
            for stage, make in makers.items():
                for seed, result in enumerate(stages[stage]):
                    store = gains if stage == "gains" else hdf5
                    store.write(result.path, Header(result.settings, ""), make(task, label, seed))
        self.displays = plan_displays(self.plan)

    def series(self, table):
        return [Series(**entry) for entry in self.displays["table", table].job()["series"]]

    def make(self, kind, name):
        """The content of its last file."""
        display = self.displays[kind, name]
        for path, content in zip(display.paths, render(display.job()), strict=True):
            write_atomically(path, content)
        return content

    def table(self, name, *index):
        content = io.BytesIO(self.make("table", name))
        table = pd.read_csv(content, dtype=dict.fromkeys(index, str), keep_default_na=False, na_values="")
        return table.fillna(dict.fromkeys(index, "")).set_index(list(index)).sort_index()

    def report(self):
        for kind, name in self.displays:
            self.make(kind, name)
        return self.displays["report", "report"].paths[0]


def run(returns, steps, gradient_steps=None):
    """Episodes that end at even distances."""
    share = np.arange(1, len(returns) + 1) / len(returns)
    positions = {"step": steps * share, "gradient_steps": (gradient_steps or steps) * share}
    return {"episodes/return": np.array(returns, float)} | {f"episodes/{k}": at.round() for k, at in positions.items()}


def landscape(**surfaces):
    axis = np.linspace(-1, 1, len(surfaces["loss"]))
    return {"x": axis, "y": axis, **surfaces} | {f"halves/{name}": np.array([z, z]) for name, z in surfaces.items()}
