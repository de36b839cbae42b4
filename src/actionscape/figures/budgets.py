"""The line under each figure that says what it was computed with."""

from collections.abc import Iterable

from actionscape.figures.series import Series


def _span(values: Iterable[float]) -> str:
    low, *_, high = sorted(list(values) * 2)
    return f"{low:,.0f}" if low == high else f"{low:,.0f} to {high:,.0f}"


def _seeds(series: list[Series], stage: str) -> str:
    counts = _span(len(one.files[stage]) for one in series)
    return f"{counts} seed{'s' * (counts != '1')}"


def describe_budget(study: str, series: list[Series]) -> str:
    def having(stage: str) -> list[Series]:
        return [one for one in series if one.files.get(stage)]

    parts = []
    trained = [one for one in series if one.settings.keys() - {"gains"} and one.role != "large_batch"]
    if runs := having("runs"):
        parts.append(_seeds(runs, "runs"))
    for unit, papers in (("steps", "1,000,000"), ("episodes", "1,000")):
        if lengths := [one.training[unit] for one in trained if one.unit == unit]:
            parts.append(f"{_span(lengths)} training {unit} (paper: {papers})")
    if large := [one.training["ppo"]["batch_size"] for one in series if one.role == "large_batch"]:
        parts.append(f"large batches of {_span(large)} (paper: 100,000)")
    if budgets := [one.settings["landscapes"]["landscape"] for one in having("landscapes")]:
        samples = _span(count for b in budgets for count in (b["samples"], b["loss_samples"]) if count)
        parts.append(f"grid of {_span(b['grid'] for b in budgets)}, {samples} samples a point (paper: 31, 200,000)")
    if analysed := having("gradients"):
        used = _span(count for one in analysed for count in one.gradients["samples"].flat)
        parts.append(f"{_seeds(analysed, 'gradients')}, references of {used} samples (paper: 10, 10,000,000)")
    if sources := sorted({one.gains_source for one in series if one.gains_source}):
        parts.append(f"{' and '.join(sources)} gains")
    return f"Budget “{study}”: {'; '.join(parts)}."
