"""The line under each figure that says what it was computed with."""

from collections.abc import Iterable

from actionscape.figures.stored import StoredCondition
from actionscape.pipeline.stages.landscapes import LANDSCAPES


def _span(values: Iterable[float]) -> str:
    low, *_, high = sorted(list(values) * 2)
    return f"{low:,.0f}" if low == high else f"{low:,.0f} to {high:,.0f}"


def _seeds(conditions: list[StoredCondition], stage: str) -> str:
    counts = _span(len(one.files[stage]) for one in conditions)
    return f"{counts} seed{'s' * (counts != '1')}"


def describe_budget(study: str, conditions: list[StoredCondition]) -> str:
    def having(stage: str) -> list[StoredCondition]:
        return [one for one in conditions if one.files.get(stage)]

    parts = [_seeds(runs, "runs")] if (runs := having("runs")) else []
    trained = [one.training for one in conditions if one.settings.keys() - {"gains"}]
    for unit in sorted({training.unit for training in trained}, reverse=True):
        parts.append(f"{_span(t.length for t in trained if t.unit == unit)} training {unit}")
    if budgets := [one.settings_of(LANDSCAPES).landscape for one in having("landscapes")]:
        samples = _span(count for budget in budgets for count in (budget.samples, budget.loss_samples) if count)
        parts.append(f"grid of {_span(budget.grid for budget in budgets)}, {samples} samples a point")
    if analysed := having("gradients"):
        used = _span(count for one in analysed for count in one.gradients["samples"].flat)
        parts.append(f"{_seeds(analysed, 'gradients')}, references of {used} samples")
    if sources := sorted({one.gains_source for one in conditions if one.gains_source}):
        parts.append(f"{' and '.join(sources)} gains")
    return f"Budget “{study}”: {'; '.join(parts)}."
