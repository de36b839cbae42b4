"""The second paper's figures."""

from __future__ import annotations

from functools import partial

from actionscape.config.conditions import Condition
from actionscape.figures.curves import AXIS, bands
from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition, by_task
from actionscape.papers.conditions import CLASSIC_MODES, EPISODES, exactly, has_second_paper
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    import seaborn as sns
    from matplotlib.figure import Figure

    from actionscape.figures import style

_SMOOTHING_EPISODES = 20


def single_run(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    """Each episode of seed 0, as the second paper shows one run."""
    (one,) = conditions
    returns = one.read("runs", "episodes")[0]["return"]
    frame = pd.DataFrame(
        {"task": one.task, "mode": one.label, "episode": np.arange(1, len(returns) + 1), "return": returns}
    )
    frame["moving_mean"] = frame["return"].rolling(_SMOOTHING_EPISODES, min_periods=1).mean()
    figure, [[axes]] = style.panels(1, 1, height=2.8)
    axes.plot("episode", "return", data=frame, color=one.colour, alpha=0.25, linewidth=0.6, label="each episode")
    axes.plot("episode", "moving_mean", data=frame, color=one.colour, label=f"mean of the last {_SMOOTHING_EPISODES}")
    axes.set(title=f"{one.label.upper()} on {one.task}, seed 0", xlabel="episodes", ylabel="episode return")
    style.shared_legend(figure)
    return figure, frame


def curves_with_seeds(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    """Beside each task's curves, where each seed ends."""
    tasks = by_task(conditions)
    figure, grid = style.panels(len(tasks), 2, width=3.0, width_ratios=[2.2, 1], sharey="row")
    frames = []
    for (left, right), (task, group) in zip(grid, tasks.items(), strict=True):
        frames.append(bands(left, {one: one.learning for one in group}))
        finals = style.joined(
            pd.DataFrame({"task": task, "mode": one.label, "final_return": one.learning["final"]}).reset_index(
                names="seed"
            )
            for one in group
        )
        palette = {one.label: one.colour for one in group}
        sns.swarmplot(finals, x="mode", y="final_return", hue="mode", palette=palette, size=4, legend=False, ax=right)
        frames.append(finals)
        left.set(title=task, ylabel="episode return")
        right.set(title="final return of each seed", xlabel="")
        style.count_axis(left, AXIS[group[0].training.unit])
    style.shared_legend(figure)
    return figure, style.joined(frames)


def _both_learners(conditions: list[Condition]) -> list[Condition]:
    return [c for task, learners in CLASSIC_MODES.items() for c in exactly({task: learners}, conditions)]


_RUNS = (("cartpole", "vpg"), ("cartpole", "ppo"), ("acrobot", "ppo"), ("acrobot", "vpg"))
_figure = partial(
    Exhibit, stages=("runs",), note=f"The paper: {EPISODES:,} episodes.", target="classic", by_default=has_second_paper
)

FIGURES = (
    *(
        _figure(
            f"classic{number}",
            single_run,
            title=f"Second paper, Figure {number}",
            caption="Each episode's return in one run, with a moving mean. Other seeds can differ widely.",
            select=partial(exactly, {task: [learner]}),
            seeds=1,
        )
        for number, (task, learner) in enumerate(_RUNS, 1)
    ),
    _figure(
        "classic-seeds",
        curves_with_seeds,
        title="VPG against PPO over seeds",
        caption="Left, the mean and standard deviation over seeds. Right, a dot "
        "for where each seed ends: a learner that "
        "sometimes collapses shows as a split.",
        select=_both_learners,
    ),
)
