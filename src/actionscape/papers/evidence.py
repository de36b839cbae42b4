"""Each claim's rule applied to the stored results."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from actionscape.analysis import curves
from actionscape.figures.stored import StoredCondition
from actionscape.figures.surfaces import height
from actionscape.papers.claims import CLAIMS, Claim
from actionscape.papers.conditions import EPISODES, LARGE_BATCH_SIZE, STEPS
from actionscape.papers.departures import departures
from actionscape.papers.verdicts import deciding_check, verdict
from actionscape.pipeline.stages.gradients import GRADIENTS
from actionscape.pipeline.stages.landscapes import LANDSCAPES
from actionscape.pipeline.stages.runs import RUNS

#: Below these, a verdict is inconclusive.
LEAST = {
    "seeds": 5,
    "seeds with a return surface": 3,
    "steps": STEPS,
    "episodes": EPISODES,
    "gradient steps": 10_000,
    "grid points a side": 21,
    "samples for a loss": 10_000,
    "samples for a return": 5000,
    "samples for a reference gradient": 100_000,
    "analysed checkpoints": 10,
}


class NotRunError(LookupError):
    """The study lacks something that a claim is about."""


class StoredEvidence:
    """Answers one rule's questions, and notes what the answers rest on."""

    def __init__(self, conditions: list[StoredCondition], source: str | None) -> None:
        self._conditions, self._source = conditions, source
        self.used: list[StoredCondition] = []
        self.seeds: list[int] = []
        self.notes: set[str] = set()
        self._smallest: dict[str, float] = {}

    def shortfalls(self) -> list[str]:
        small = [
            f"{value:,.0f} {name}, of {LEAST[name]:,} needed"
            for name, value in self._smallest.items()
            if value < LEAST[name]
        ]
        used = {(one.task, one.base) for one in self.used}
        bases = (one for one in self._conditions if (one.task, one.label) in used)
        changed = sorted({name for one in bases for name in departures(one.settings_of(RUNS), one.label)})
        return small + ([f"not the paper's {', '.join(changed)}"] if changed else [])

    def final(self, task: str, mode: str) -> np.ndarray:
        return self._per_seed(self._find(task, mode, "runs").learning["final"])

    def area(self, task: str, mode: str) -> np.ndarray:
        return self._per_seed(self._find(task, mode, "runs").learning["area"])

    def peak(self, task: str, mode: str) -> np.ndarray:
        return self._per_seed(self._find(task, mode, "runs").learning["curve"].max(axis=1))

    def roughness(self, task: str, mode: str) -> np.ndarray:
        return self._per_seed(np.array([curves.roughness(c) for c in self._find(task, mode, "runs").learning["curve"]]))

    def ruggedness(self, task: str, mode: str, term: str) -> np.ndarray:
        values = self._with_surfaces(task, mode, term).ruggedness(term)
        return self._per_seed(values, "seeds with a return surface" if term == "return" else "seeds")

    def agreement(self, task: str, mode: str, term: str) -> np.ndarray:
        """Surfaces are pooled over modes and tasks, so one seed of each is enough."""
        one = self._with_surfaces(task, mode, "return", term)
        pairs = ((height(a, "return").ravel(), height(a, term).ravel()) for a in one.landscapes if "return" in a)
        values = np.array([stats.spearmanr(*pair, nan_policy="omit").statistic for pair in pairs])
        self.seeds.append(len(values))
        return values

    def cosine(self, task: str, mode: str, term: str, after: float = 0, until: float = np.inf) -> np.ndarray:
        one = self._find(task, mode, "gradients")
        budget = one.settings_of(GRADIENTS).gradients
        self._need("samples for a reference gradient", budget.samples)
        self._need("analysed checkpoints", budget.checkpoints)
        steps = one.gradients["step"].mean(axis=0)
        window = one.gradients[f"cosine/{term}"][:, (steps > after) & (steps <= until)]
        return self._per_seed(window.mean(axis=1) if window.size else np.full(len(window), np.nan))

    def large_and_default_batch(self, task: str, mode: str) -> tuple[np.ndarray, np.ndarray]:
        large, default = self._find(task, mode, "runs", ("large_batch",)), self._find(task, mode, "runs")
        ppo = large.training.ppo
        self._need("gradient steps", large.training.steps // ppo.batch_size * ppo.n_epochs)
        self.notes.add(f"batches of {ppo.batch_size:,} (paper: {LARGE_BATCH_SIZE:,})")
        learning = large.learning_against("gradient_steps")
        at_the_same_count = default.learning_against("gradient_steps", learning["x"][-1])
        return self._per_seed(learning["final"]), self._per_seed(at_the_same_count["final"])

    def _with_surfaces(self, task: str, mode: str, *terms: str) -> StoredCondition:
        one = self._find(task, mode, "landscapes")
        budget = one.settings_of(LANDSCAPES).landscape
        self._need("grid points a side", budget.grid)
        for term in terms:
            kind, samples = ("return", budget.samples) if term == "return" else ("loss", budget.loss_samples)
            self._need(f"samples for a {kind}", samples)
        return one

    def _find(
        self, task: str, mode: str, stage: str, roles: tuple[str, ...] = ("main", "published_gains")
    ) -> StoredCondition:
        for one in self._conditions:
            has_the_gains = self._source is None or one.gains_source in (None, self._source)
            if (one.task, one.base) == (task, mode) and one.role in roles and has_the_gains and one.files[stage]:
                self.used.append(one)
                if one.role != "large_batch":
                    self._need(one.training.unit, one.training.length)
                return one
        raise NotRunError

    def _per_seed(self, values: np.ndarray, requirement: str = "seeds") -> np.ndarray:
        self.seeds.append(len(values))
        self._need(requirement, len(values))
        return values

    def _need(self, name: str, value: float) -> None:
        self._smallest[name] = min(value, self._smallest.get(name, np.inf))


def verdicts(conditions: list[StoredCondition]) -> pd.DataFrame:
    """A row for each claim, term and source of gains, with the check that decides it and then all checks."""
    return pd.DataFrame(row for claim in CLAIMS for row in _rows(claim, conditions))


def _rows(claim: Claim, conditions: list[StoredCondition]) -> Iterator[dict[str, Any]]:
    for source in ("tuned", "published") if claim.under_both_gains else (None,):
        for term in claim.terms:
            seen = StoredEvidence(conditions, source)
            try:
                checks, shortfalls = claim.rule(seen, term), seen.shortfalls()
            except NotRunError:
                checks, shortfalls = [], ["not part of this study"]
            gains = (
                source or " and ".join(sorted({one.gains_source for one in seen.used if one.gains_source})) or "none"
            )
            deciding = deciding_check(checks) if checks else None
            value, low, high = deciding.estimate if deciding else (np.nan,) * 3
            yield {
                "id": claim.id,
                "claim": claim.words,
                "term": term,
                "gains": gains,
                "verdict": verdict(checks, shortfalls),
                "statistic": deciding and deciding.statistic,
                "value": value,
                "low": low,
                "high": high,
                "must_be": deciding and deciding.requirement,
                "seeds": min(seen.seeds) if checks else 0,
                "note": "; ".join([*shortfalls, *sorted(seen.notes)]),
                "all_checks": "; ".join("{}: {:.3g} [{:.3g}, {:.3g}]".format(c.statistic, *c.estimate) for c in checks),
            }
