"""The figures, tables and report that a study's conditions allow, and what each is drawn from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from actionscape.config import stages
from actionscape.config.conditions import Condition
from actionscape.papers.conditions import PAPER_MODES, THREE_MODES
from actionscape.papers.departures import departures

RUNS, LANDSCAPES, GRADIENTS, GAINS = ("runs",), ("landscapes",), ("gradients",), ("gains",)
PAPER_FIGURES = tuple(f"fig{number}" for number in range(1, 12))


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    #: `module:function` in `actionscape.figures`.
    function: str
    stages: tuple[str, ...]
    conditions: list[Condition]
    kind: str = "figure"
    options: dict = field(default_factory=dict)
    #: How many seeds it shows, if not all. It waits for no others.
    seeds: int | None = None


def list_exhibits(conditions: list[Condition]) -> list[Exhibit]:
    """Those that have something to show, in the order of the report."""
    exhibits = [*_general(conditions), *_first_paper(conditions), *_second_paper(conditions), *_tables(conditions)]
    return [exhibit for exhibit in exhibits if exhibit.conditions]


def _with(analysis: str, conditions: Iterable[Condition]) -> list[Condition]:
    return [condition for condition in conditions if stages.analysed_seeds(condition.variant, analysis)]


def _in_role(conditions: list[Condition], *roles: str) -> list[Condition]:
    return [condition for condition in conditions if condition.role in roles]


def _large_batches(conditions: list[Condition]) -> list[Condition]:
    tasks = {condition.task_label for condition in _in_role(conditions, "large_batch")}
    return [condition for condition in _in_role(conditions, "main", "large_batch") if condition.task_label in tasks]


def _swept(conditions: list[Condition]) -> list[Condition]:
    points = {(condition.task_label, condition.base) for condition in _in_role(conditions, "gain_sweep")}
    wanted = points | {(task, "torque") for task, _ in points}
    return [c for c in conditions if (c.task_label, c.base) in wanted and c.role != "large_batch"]


def _general(conditions: list[Condition]) -> list[Exhibit]:
    compared = _in_role(conditions, "main", "published_gains")
    analysed, mapped = _with("gradients", compared), _with("landscape", compared)
    controllers = [condition for condition in compared if stages.gains_settings(condition.variant)]
    every_surface = {"surfaces": ("return", "total", "policy", "value")}
    others_with_large_batches = [c for c in _large_batches(conditions) if c not in _figure_10(conditions)]
    return [
        Exhibit("curves", "Learning curves", "figures.curves:learning_curves", RUNS, compared),
        *(
            Exhibit(
                f"landscapes-{task}",
                f"Surfaces of {task}",
                "figures.surfaces:return_and_loss",
                LANDSCAPES,
                [condition for condition in mapped if condition.task_label == task],
                options=every_surface,
                seeds=1,
            )
            for task in dict.fromkeys(condition.task_label for condition in mapped)
        ),
        Exhibit("gradients", "Gradient quality", "figures.gradients:gradient_quality", GRADIENTS, analysed),
        Exhibit("equal-skill", "Modes at equal skill", "figures.skill:equal_skill", GRADIENTS, analysed),
        Exhibit("behaviour", "Exploration and effort", "figures.behaviour:behaviour", GRADIENTS, analysed),
        Exhibit(
            "batch-size",
            "Gradient quality by batch size",
            "figures.gradients:cosine_by_batch_size",
            GRADIENTS,
            analysed,
        ),
        Exhibit("step-responses", "The controllers", "figures.gains:step_responses", GAINS, controllers),
        Exhibit("gain-sweep", "Whether the gains decide", "figures.gains:gain_sweep", GAINS + RUNS, _swept(conditions)),
        Exhibit(
            "large-batches", "Large batches", "figures.curves:against_gradient_steps", RUNS, others_with_large_batches
        ),
    ]


def _exactly(conditions: list[Condition], wanted: Mapping[str, Iterable[str]]) -> list[Condition]:
    """These labels of these built-in tasks, or nothing if one is missing."""
    known = {(c.task_label, c.label): c for c in conditions if c.task_label == c.task["name"]}
    keys = [(task, label) for task, labels in wanted.items() for label in labels]
    return [known[key] for key in keys] if set(keys) <= set(known) else []


def _figure_10(conditions: list[Condition]) -> list[Condition]:
    return _exactly(conditions, {"reacher": [*THREE_MODES, *(f"{mode}-large-batch" for mode in THREE_MODES)]})


def _first_paper(conditions: list[Condition]) -> list[Exhibit]:
    def of(*tasks: str, analysis: str | None = None) -> list[Condition]:
        return _exactly(
            _with(analysis, conditions) if analysis else conditions, {task: PAPER_MODES[task] for task in tasks}
        )

    def surfaces(number: int, *tasks: str) -> Exhibit:
        title = f"First paper, Figure {number}: surfaces of {' and '.join(tasks)}"
        mapped = of(*tasks, analysis="landscape")
        return Exhibit(f"fig{number}", title, "figures.surfaces:return_and_loss", LANDSCAPES, mapped, seeds=1)

    def quality(number: int, *tasks: str) -> Exhibit:
        title = f"First paper, Figure {number}: gradient quality"
        return Exhibit(
            f"fig{number}", title, "figures.gradients:gradient_quality", GRADIENTS, of(*tasks, analysis="gradients")
        )

    joint_space = _exactly(conditions, {"joint-reacher": (*THREE_MODES, "ideal_position")})
    return [
        Exhibit(
            "fig1", "First paper, Figure 1: learning curves", "figures.curves:learning_curves", RUNS, of(*PAPER_MODES)
        ),
        surfaces(2, "reacher", "walker-walk"),
        quality(3, "reacher", "walker-walk"),
        surfaces(4, "pendulum"),
        surfaces(5, "cheetah-run"),
        surfaces(6, "finger-spin"),
        surfaces(7, "reacher-easy"),
        quality(8, "pendulum", "cheetah-run", "finger-spin", "reacher-easy"),
        Exhibit(
            "fig9",
            "First paper, Figure 9: reacher across seeds",
            "figures.surfaces:across_seeds",
            LANDSCAPES,
            of("reacher", analysis="landscape"),
            seeds=3,
        ),
        Exhibit(
            "fig10",
            "First paper, Figure 10: large batches",
            "figures.curves:against_gradient_steps",
            RUNS,
            _figure_10(conditions),
        ),
        Exhibit(
            "fig11",
            "First paper, Figure 11: reacher in joint space",
            "figures.curves:learning_curves",
            RUNS,
            joint_space,
        ),
    ]


def _second_paper(conditions: list[Condition]) -> list[Exhibit]:
    runs = (("cartpole", "vpg"), ("cartpole", "ppo"), ("acrobot", "ppo"), ("acrobot", "vpg"))
    both = [c for task in ("cartpole", "acrobot") for c in _exactly(conditions, {task: ("vpg", "ppo")})]
    return [
        *(
            Exhibit(
                f"classic{number}",
                f"Second paper, Figure {number}",
                "figures.curves:single_run",
                RUNS,
                _exactly(conditions, {task: [label]}),
                seeds=1,
            )
            for number, (task, label) in enumerate(runs, 1)
        ),
        Exhibit("classic-seeds", "VPG against PPO over seeds", "figures.curves:curves_with_seeds", RUNS, both),
    ]


def _tables(conditions: list[Condition]) -> list[Exhibit]:
    compared = _in_role(conditions, "main", "published_gains")
    analysed = _with("gradients", compared)
    judged = [c for c in conditions if c.role != "gain_sweep" and c.task_label == c.task["name"]] or conditions[:1]
    departed = {f"{c.task_label}/{c.label}": departures(c) for c in _in_role(judged, "main")}
    tables = {
        "performance": ("figures.tables:performance_table", RUNS, compared),
        "pairs": ("figures.tables:pairs_table", RUNS, compared),
        "ruggedness": ("figures.tables:ruggedness_table", LANDSCAPES, _with("landscape", compared)),
        "equal_skill": ("figures.skill:equal_skill_table", GRADIENTS, analysed),
        "behaviour": ("figures.behaviour:behaviour_table", GRADIENTS, analysed),
        "batch_size": ("figures.gradients:batch_size_table", GRADIENTS, analysed),
        "gain_sweep": ("figures.gains:gain_sweep_table", GAINS + RUNS, _swept(conditions)),
    }
    return [
        *(Exhibit(name, name, *table, kind="table") for name, table in tables.items()),
        Exhibit(
            "claims",
            "claims",
            "papers.evidence:claims_table",
            RUNS + LANDSCAPES + GRADIENTS,
            judged,
            "table",
            {"departures": departed},
        ),
    ]
