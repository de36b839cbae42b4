"""Learning curves."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from actionscape.figures import style
from actionscape.figures.series import Series, by_task
from actionscape.store import hdf5

_AXIS = {"steps": "environment steps", "episodes": "episodes"}
_SMOOTHING_EPISODES = 20
#: A share of a panel's height.
_CLOSE = 0.1

_Learned = dict[Series, dict[str, np.ndarray]]


def learning_curves(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(series)
    figure, panels = style.wrapped_panels(len(tasks), height=2.0 if len(tasks) > 1 else 3.0)
    frames = []
    for axes, (task, group) in zip(panels, tasks.items(), strict=True):
        unit = "episodes" if all(one.unit == "episodes" for one in group) else "steps"
        learned = {one: one.learning_against(unit) for one in group}
        drawn = _bands(axes, learned)
        _magnify_close_ends(axes, learned, drawn)
        frames.append(drawn.assign(unit=unit))
        axes.set(title=task, ylabel="episode return")
        style.count_axis(axes, _AXIS[unit])
    style.shared_legend(figure)
    return figure, style.joined(frames)


def _bands(axes: Axes, learned: _Learned) -> pd.DataFrame:
    return style.joined(style.band(axes, one, run["x"], run["curve"], "x") for one, run in learned.items())


def _magnify_close_ends(axes: Axes, learned: _Learned, drawn: pd.DataFrame) -> None:
    """A steep start can squeeze the gaps between the modes to the width of a line."""
    end = drawn["x"].max()
    late = drawn["mean"][drawn["x"] >= end / 2]
    low, high = late.min(), late.max()
    bottom, top = axes.get_ylim()
    is_close, has_room_below = 0 < high - low < _CLOSE * (top - bottom), low > bottom + 0.7 * (top - bottom)
    if not (len(learned) > 1 and is_close and has_room_below):
        return
    inset = axes.inset_axes((0.5, 0.06, 0.46, 0.46))
    _bands(inset, learned)
    inset.set(xlim=(end / 2, end), ylim=(low - (high - low) / 4, high + (high - low) / 4), xticks=[])
    inset.set_title("second half", fontsize=7, pad=2)
    inset.tick_params(labelsize=6.5, pad=-2)
    inset.locator_params("y", nbins=4)


def against_gradient_steps(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    """Each mode with large batches beside its default, over the gradient steps that the large batches took."""
    defaults = {(one.task, one.label): one for one in series if one.role == "main"}
    large = [one for one in series if one.role == "large_batch"]
    figure, panels = style.wrapped_panels(len(large), height=2.4, sharey="row")
    frames = []
    for axes, one in zip(panels, large, strict=True):
        end = None
        for shown in (one, defaults[one.task, one.base]):
            learning = shown.learning_against("gradient_steps", end)
            end, batch = learning["x"][-1], shown.training["ppo"]["batch_size"]
            frame = style.band(
                axes, shown, learning["x"], learning["curve"], "gradient_steps", label=f"batches of {batch:,}"
            )
            frames.append(frame.assign(batch_size=batch))
        axes.set(title=f"{one.task}, {one.base}", ylabel="episode return")
        axes.legend(loc="lower right")
        style.count_axis(axes, "gradient steps")
    return figure, style.joined(frames)


def single_run(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    """Each episode of seed 0, as the second paper shows one run."""
    (one,) = series
    returns = hdf5.read(one.files["runs"][0], "episodes")["return"]
    frame = pd.DataFrame(
        {"task": one.task, "mode": one.label, "episode": np.arange(1, len(returns) + 1), "return": returns}
    )
    frame["moving_mean"] = frame["return"].rolling(_SMOOTHING_EPISODES, min_periods=1).mean()
    figure, [[axes]] = style.panels(1, 1, height=2.8)
    axes.plot("episode", "return", data=frame, color=style.colour(one), alpha=0.25, linewidth=0.6, label="each episode")
    axes.plot(
        "episode", "moving_mean", data=frame, color=style.colour(one), label=f"mean of the last {_SMOOTHING_EPISODES}"
    )
    axes.set(title=f"{one.label.upper()} on {one.task}, seed 0", xlabel="episodes", ylabel="episode return")
    style.shared_legend(figure)
    return figure, frame


def curves_with_seeds(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    """Beside each task's curves, where each seed ends."""
    tasks = by_task(series)
    figure, grid = style.panels(len(tasks), 2, width=3.0, width_ratios=[2.2, 1], sharey="row")
    frames = []
    for (left, right), (task, group) in zip(grid, tasks.items(), strict=True):
        frames.append(_bands(left, {one: one.learning for one in group}))
        finals = style.joined(
            pd.DataFrame({"task": task, "mode": one.label, "final_return": one.learning["final"]}).reset_index(
                names="seed"
            )
            for one in group
        )
        palette = {one.label: style.colour(one) for one in group}
        sns.swarmplot(finals, x="mode", y="final_return", hue="mode", palette=palette, size=4, legend=False, ax=right)
        frames.append(finals)
        left.set(title=task, ylabel="episode return")
        right.set(title="final return of each seed", xlabel="")
        style.count_axis(left, _AXIS[group[0].unit])
    style.shared_legend(figure)
    return figure, style.joined(frames)
