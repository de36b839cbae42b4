"""The two papers' claims, each with the rule that decides it. docs/claims.md explains the rules."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Protocol

import numpy as np

from actionscape.analysis.statistics import (
    CORRELATION,
    Estimate,
    deviation_difference,
    difference,
    jackknifed,
    largest_relative_difference,
    lead_of_the_better,
    relative_difference,
    typical,
)
from actionscape.papers.conditions import CONTROLLED_MODES, PAPER_MODES, THREE_MODES, TWO_MODES
from actionscape.papers.verdicts import Check

#: Relative differences that count as marked, as falling behind, and as about equal.
MARKED, NOT_BEST, ABOUT_EQUAL = 0.1, 0.05, 0.25
#: A rank correlation.
POOR_AGREEMENT = 0.5
REVERSAL_STEP = 700_000

REACHER, WALKER = "reacher", "walker-walk"


class Evidence(Protocol):
    """Each method gives one number for each seed."""

    def final(self, task: str, mode: str) -> np.ndarray: ...
    def area(self, task: str, mode: str) -> np.ndarray: ...
    def peak(self, task: str, mode: str) -> np.ndarray: ...
    def roughness(self, task: str, mode: str) -> np.ndarray: ...
    def ruggedness(self, task: str, mode: str, term: str) -> np.ndarray: ...
    def agreement(self, task: str, mode: str, term: str) -> np.ndarray: ...
    def cosine(self, task: str, mode: str, term: str, after: float = 0, until: float = np.inf) -> np.ndarray: ...
    def large_and_default_batch(self, task: str, mode: str) -> tuple[np.ndarray, np.ndarray]: ...


def _exceeds(statistic: str, first: np.ndarray, second: np.ndarray, most: float = np.inf) -> Check:
    return Check(statistic, difference(first, second).within(-most, most), above=0)


def _about_equal(statistic: str, first: np.ndarray, second: np.ndarray) -> Check:
    return Check(statistic, relative_difference(first, second), -ABOUT_EQUAL, ABOUT_EQUAL)


def _beats(seen: Evidence, task: str, winner: str, loser: str) -> Check:
    return _exceeds(f"final return, {winner} minus {loser}", seen.final(task, winner), seen.final(task, loser))


def _modes_matter(seen: Evidence, _: str) -> list[Check]:
    def gap(task: str) -> Estimate:
        pairs = permutations([seen.final(task, mode) for mode in PAPER_MODES[task]], 2)
        return largest_relative_difference(list(pairs)).within(0, 2)

    return [
        Check(f"{task}: relative gap in final return between the best and the worst mode", gap(task), above=MARKED)
        for task in ("pendulum", REACHER, WALKER)
    ]


def _no_mode_always_best(seen: Evidence, _: str) -> list[Check]:
    finals = {(task, mode): seen.final(task, mode) for task, modes in PAPER_MODES.items() for mode in modes}

    def lag(mode: str) -> Estimate:
        return largest_relative_difference(
            [(finals[t, other], finals[t, mode]) for t, other in finals if other != mode]
        )

    # Only these two run on every task.
    return [Check(f"largest relative lag of {mode} behind another mode", lag(mode), NOT_BEST) for mode in TWO_MODES]


def _torque_most_rugged(seen: Evidence, term: str) -> list[Check]:
    torque = seen.ruggedness(REACHER, "torque", term)
    return [
        _exceeds(f"ruggedness, torque minus {mode}", torque, seen.ruggedness(REACHER, mode, term), most=1)
        for mode in CONTROLLED_MODES
    ]


def _equally_rugged(seen: Evidence, term: str) -> list[Check]:
    both = (seen.ruggedness(WALKER, mode, term) for mode in TWO_MODES)
    return [_about_equal("relative difference in ruggedness, torque against position", *both)]


def _surfaces_disagree(seen: Evidence, term: str) -> list[Check]:
    pooled = np.concatenate([seen.agreement(task, m, term) for task in (REACHER, WALKER) for m in PAPER_MODES[task]])
    found = typical(pooled).within(*CORRELATION)
    return [Check("rank correlation of return and negated loss", found, below=POOR_AGREEMENT)]


def _better_modes_cosine(seen: Evidence, task: str, other: str, when: str, sign: int, **window: float) -> Check:
    cosines = difference(seen.cosine(task, "torque", "total", **window), seen.cosine(task, other, "total", **window))
    returns = difference(seen.final(task, "torque"), seen.final(task, other))
    found = lead_of_the_better(returns, cosines.within(-2, 2))
    statistic = f"cosine{when}, the better minus the worse of torque and {other}"
    return Check(statistic, found, above=0) if sign > 0 else Check(statistic, found, below=0)


def _walker_reversal(seen: Evidence, _: str) -> list[Check]:
    return [
        _better_modes_cosine(seen, WALKER, "position", " up to 700k steps", -1, until=REVERSAL_STEP),
        _better_modes_cosine(seen, WALKER, "position", " after 700k steps", +1, after=REVERSAL_STEP),
    ]


def _policy_gradients_worse(seen: Evidence, _: str) -> list[Check]:
    return [
        Check(
            f"{task}, {mode}: cosine, value term minus policy term",
            typical(seen.cosine(task, mode, "value") - seen.cosine(task, mode, "policy")).within(-2, 2),
            above=0,
        )
        for task in (REACHER, WALKER)
        for mode in PAPER_MODES[task]
    ]


def gap_between_minus_within(*modes: np.ndarray) -> np.ndarray:
    """The mean gap between two seeds of different modes, minus that between two seeds of one mode."""

    def total_gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return abs(first[..., :, None] - second[..., None, :]).sum(axis=(-2, -1))

    pairs = list(combinations(modes, 2))
    between = sum(total_gap(*pair) for pair in pairs) / sum(a.shape[-1] * b.shape[-1] for a, b in pairs)
    pairs_within = sum(mode.shape[-1] * (mode.shape[-1] - 1) for mode in modes)
    return np.subtract(between, sum(total_gap(mode, mode) for mode in modes) / max(pairs_within, 1))


def _alike_across_seeds(seen: Evidence, term: str) -> list[Check]:
    found = jackknifed(gap_between_minus_within, *(seen.ruggedness(REACHER, mode, term) for mode in THREE_MODES))
    # With unlimited seeds it is never negative.
    possible = Estimate(*np.clip(found, 0, 1))
    return [Check("mean gap in ruggedness, between modes minus within a mode", possible, above=0)]


def _large_batches_help(seen: Evidence, _: str) -> list[Check]:
    helped = [
        _exceeds(f"{mode}: return, large minus default batches", *seen.large_and_default_batch(REACHER, mode))
        for mode in CONTROLLED_MODES
    ]
    torque = relative_difference(*seen.large_and_default_batch(REACHER, "torque"))
    return [*helped, Check("torque: relative gain from large batches", torque, below=MARKED)]


def _joint_space_torque(seen: Evidence, _: str) -> list[Check]:
    task, others = "joint-reacher", ("position", "ideal_position")
    spreads = {mode: deviation_difference(seen.final(task, mode), seen.final(task, "torque")) for mode in others}
    return [
        *(_beats(seen, task, "torque", mode) for mode in others),
        *(Check(f"deviation over seeds, {mode} minus torque", spreads[mode], above=0) for mode in others),
    ]


def _both_pass(seen: Evidence, _: str) -> list[Check]:
    peaks = {mode: typical(seen.peak("cartpole", mode)) for mode in ("vpg", "ppo")}
    return [Check(f"{mode}: highest point of the curve", peak, above=100) for mode, peak in peaks.items()]


def _ppo_beats_vpg(seen: Evidence, _: str) -> list[Check]:
    task = "cartpole"
    return [
        _beats(seen, task, "ppo", "vpg"),
        _exceeds("area under the curve, ppo minus vpg", seen.area(task, "ppo"), seen.area(task, "vpg")),
        _exceeds("mean fall of the curve, vpg minus ppo", seen.roughness(task, "vpg"), seen.roughness(task, "ppo")),
    ]


def _level_on_acrobot(seen: Evidence, _: str) -> list[Check]:
    vpg, ppo = seen.final("acrobot", "vpg"), seen.final("acrobot", "ppo")
    return [
        _about_equal("relative difference in final return, ppo against vpg", ppo, vpg),
        Check("vpg: final return", typical(vpg), -120 * (1 + ABOUT_EQUAL), -120 * (1 - ABOUT_EQUAL)),
    ]


@dataclass(frozen=True)
class Claim:
    id: str
    words: str
    rule: Callable[[Evidence, str], list[Check]]
    #: The surfaces for which it is judged one by one.
    terms: tuple[str, ...] = ("",)

    @property
    def under_both_gains(self) -> bool:
        return self.id in {f"A{number}" for number in range(3, 10)}


_LOSSES = ("total", "policy", "value")

CLAIMS = (
    Claim("A1", "The mode changes the return markedly on Pendulum, Reacher and Walker-walk", _modes_matter),
    Claim("A2", "No mode is best on every task", _no_mode_always_best),
    Claim(
        "A3",
        "Reacher: torque is worse than velocity and position",
        lambda seen, _: [_beats(seen, REACHER, mode, "torque") for mode in CONTROLLED_MODES],
    ),
    Claim("A4", "Walker-walk: torque is better than position", lambda seen, _: [_beats(seen, WALKER, *TWO_MODES)]),
    Claim("A5", "Reacher: torque's loss surface is the most rugged", _torque_most_rugged, _LOSSES),
    Claim("A6", "Walker-walk: the two loss surfaces are about equally rugged", _equally_rugged, _LOSSES),
    Claim("A7", "Return and loss surfaces agree poorly", _surfaces_disagree, _LOSSES),
    Claim(
        "A8",
        "Reacher: the better modes have worse gradient estimates",
        lambda seen, _: [_better_modes_cosine(seen, REACHER, mode, "", -1) for mode in CONTROLLED_MODES],
    ),
    Claim(
        "A9",
        "Walker-walk: the better mode has worse gradients at first, better ones after 700k steps",
        _walker_reversal,
    ),
    Claim("A10", "Policy-term gradients are worse than value-term gradients", _policy_gradients_worse),
    Claim("A11", "A mode's Reacher surfaces are alike across seeds", _alike_across_seeds, ("return", "total")),
    Claim("A12", "Reacher: large batches help position and velocity, not torque", _large_batches_help),
    Claim("A13", "Joint-space Reacher: torque beats both position modes, with less variance", _joint_space_torque),
    Claim("C1", "VPG and PPO both pass a return of 100 on CartPole", _both_pass),
    Claim("C2", "CartPole: PPO beats VPG in return and in speed, with a smoother curve", _ppo_beats_vpg),
    Claim("C3", "Acrobot: VPG and PPO are about level, VPG ending near -120", _level_on_acrobot),
)
