"""Studies whose stored files hold made-up numbers, so that each table has a known answer."""

import io

import numpy as np
import pandas as pd
from setups import planned

from actionscape.pipeline.exhibits import plan_exhibits
from actionscape.store import reader
from actionscape.store.files import Header, write_atomically


class MadeUpStudy:
    """In the working folder. Each maker gives a stage's content for a task, a label and a seed."""

    def __init__(self, config, **makers):
        self.plan = planned(config)
        makers.setdefault("gains", lambda *_: {"error": None})
        for condition, stages in self.plan.stages.items():
            for result in stages["evaluations"] if "runs" in makers else ():
                runs = (makers["runs"](condition.task_label, condition.label, s) for s in range(len(stages["runs"])))
                content = evaluation([[run["episodes/return"][-1]] * 2 for run in runs])
                reader.write(result.path, Header(result.settings.stored(), ""), content)
            for stage, make in makers.items():
                for seed, result in enumerate(stages[stage]):
                    content = make(condition.task_label, condition.label, seed)
                    reader.write(result.path, Header(result.settings.stored(), ""), content)
        self.exhibits = plan_exhibits(self.plan)

    def conditions(self, table):
        return self.exhibits["table", table].order.conditions

    def make(self, kind, name):
        """The content of its last file."""
        exhibit = self.exhibits[kind, name]
        for path, content in zip(exhibit.paths, exhibit.order.contents(), strict=True):
            write_atomically(path, content)
        return content

    def table(self, name, *index):
        content = io.BytesIO(self.make("table", name))
        table = pd.read_csv(content, dtype=dict.fromkeys(index, str), keep_default_na=False, na_values="")
        return table.fillna(dict.fromkeys(index, "")).set_index(list(index)).sort_index()

    def report(self):
        report = self.exhibits["report", "report"]
        for one in (*report.shown, report):
            self.make(one.kind, one.exhibit.name)
        return report.paths[0]


def run(returns, steps, gradient_steps=None):
    """Episodes that end at even distances."""
    share = np.arange(1, len(returns) + 1) / len(returns)
    positions = {"step": steps * share, "gradient_steps": (gradient_steps or steps) * share}
    return {"episodes/return": np.array(returns, float)} | {f"episodes/{k}": at.round() for k, at in positions.items()}


def landscape(**surfaces):
    axis = np.linspace(-1, 1, len(surfaces["loss"]))
    return {"x": axis, "y": axis, **surfaces} | {f"halves/{name}": np.array([z, z]) for name, z in surfaces.items()}


def evaluation(returns, **measures):
    """Each is [seed, episode]."""
    unknown = dict.fromkeys(("success", "effort", "jitter", "beyond_limits"), np.full(np.shape(returns), np.nan))
    arrays = {name: np.array(values, float) for name, values in {"return": returns, **unknown, **measures}.items()}
    return arrays | {"idle/return": np.arange(np.shape(returns)[1], dtype=float)}
