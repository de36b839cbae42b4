import numpy as np
import pytest

from actionscape.papers.claims import CLAIMS
from actionscape.papers.verdicts import verdict

RULES = {claim.id: claim.rule for claim in CLAIMS}


class MadeUp:
    """Ten seeds around the value that a function gives for each question."""

    def __init__(self, centre, spread):
        self.centre, self.spread = centre, spread
        self.rng = np.random.default_rng(0)

    def __getattr__(self, measure):
        def answer(task, mode, term="", **window):
            centre = np.asarray(self.centre(measure=measure, task=task, mode=mode, term=term, late="after" in window))
            scatter = self.spread * (5 if mode != "torque" and task == "joint-reacher" else 1)
            # Even, so that a wide spread blurs the centre without moving it.
            return centre[..., None] + scatter * self.rng.permutation(np.linspace(-1, 1, 10))

        return answer


def by_mode(default, **values):
    return lambda mode, **_: values.get(mode, default)


def cosines_for(lead_early, lead_late):
    def centre(measure, mode, late, **_):
        is_torque = mode == "torque"
        return 2 + is_torque if measure == "final" else 0.5 + is_torque * (lead_late if late else lead_early)

    return centre


#: For each claim, made-up results for which it holds, and ones for which it fails.
CASES = {
    "A1": (by_mode(1, torque=2), by_mode(1)),
    "A2": (lambda task, mode, **_: 1 + ((task == "reacher") == (mode == "torque")), by_mode(1, torque=2)),
    "A3": (by_mode(-3, torque=-7), by_mode(-3, torque=-7, position=-9)),
    "A4": (by_mode(1, torque=2), by_mode(3, torque=2)),
    "A5": (by_mode(0.2, torque=0.6), by_mode(0.2, torque=0.6, velocity=0.9)),
    "A6": (by_mode(0.5, torque=0.55), by_mode(0.2, torque=0.6)),
    "A7": (by_mode(0.1), by_mode(0.9)),
    "A8": (cosines_for(-0.2, -0.2), cosines_for(0.2, 0.2)),
    "A9": (cosines_for(-0.2, 0.2), cosines_for(-0.2, -0.2)),
    "A10": (lambda term, **_: 0.5 * (term == "value"), lambda term, **_: 0.5 * (term == "policy")),
    "A11": (by_mode(0.2, torque=0.6), None),
    "A12": (by_mode([-3, -5], torque=[-7, -7]), by_mode([-3, -5])),
    "A13": (by_mode(-9, torque=-7), by_mode(-5, torque=-7)),
    "C1": (by_mode(180), by_mode(180, vpg=50)),
    "C2": (lambda measure, mode, **_: 5 + ((mode == "ppo") != (measure == "roughness")), by_mode(5, vpg=6)),
    "C3": (by_mode(-115), by_mode(-300)),
}


def judged(claim, centre, spread, shortfalls=()):
    return verdict(RULES[claim](MadeUp(centre, spread), "total"), list(shortfalls))


@pytest.mark.parametrize("claim", RULES)
def test_each_rule_gives_each_verdict(claim):
    holds, fails = CASES[claim]
    assert judged(claim, holds, 0.01) == "reproduced"
    assert judged(claim, holds, 0.01, ["too few seeds"]) == "inconclusive"
    assert judged(claim, lambda **_: holds(**_) * np.array(np.nan), 0.01) == "inconclusive"
    # Seeds cannot surely differ more within modes than between them, so A11 can only hold or stay open.
    if fails:
        assert judged(claim, fails, 0.01) == "contradicted"


@pytest.mark.parametrize("claim", ["A3", "A4", "A5", "A6", "A7", "A8", "A9", "A11", "A12", "C1", "C2", "C3"])
def test_wide_intervals_are_inconclusive(claim):
    assert judged(claim, CASES[claim][0], 1000) == "inconclusive"
