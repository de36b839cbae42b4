"""From stored files to the numbers in the tables, against answers worked out by hand."""

import contextlib

import numpy as np
import pytest
from made_up import MadeUpStudy, evaluation, landscape, run
from scipy import stats
from setups import ARM

from actionscape.figures.curves import learning_curves
from actionscape.figures.gain_sweep import gain_sweep
from actionscape.papers.evidence import StoredEvidence

#: Their interquartile mean is 0, and their plain mean is not.
SCATTER = np.array([-0.1, 0.4, 0, -0.2, 0.1])
FINAL = {
    "reacher": {"torque": -8, "velocity": -3, "position": -5, "velocity-published": -4, "position-published": -11}
    | {"torque-large-batch": -16, "velocity-large-batch": -2, "position-large-batch": -1},
    "walker-walk": {"torque": 300, "position": 160},
}
RUGGEDNESS = {"torque": 0.8, "velocity": 0.3, "position": 0.1}
COSINE = {"torque": 0.5, "velocity": 0.2, "position": 0.3}
BOTH_TASKS = """
compare:
  - {task: reacher, modes: [torque, velocity, position], extras: [published_gains, large_batch]}
  - {task: walker-walk, modes: [torque, position]}
seeds: 5
training: {steps: 1e6}
landscape: {grid: 21, samples: 10000}
gradients: {checkpoints: 10, samples: 1e5}
large_batch: {samples: 1000, gradient_steps: 10000}
"""
# Exactly orthonormal on the grid: a slope, and ripples that no polynomial of degree 4 explains.
POLYNOMIALS = np.linalg.qr(np.vander(np.linspace(-1, 1, 21), 9, increasing=True))[0].T
SLOPE, RIPPLES = POLYNOMIALS[1], POLYNOMIALS[8]


def line_of(ruggedness):
    return np.sqrt(1 - ruggedness**2) * SLOPE + ruggedness * RIPPLES


def gradients(returns, cosines, ruggedness=0.5):
    """Each further term has a tenth less."""
    arrays = {"step": np.linspace(0, 1e6, len(returns)), "return": np.array(returns, float)}
    for number, term in enumerate(("value", "total", "policy")):
        lines = [[[line_of(share - number / 10)]] * 2 for share in np.broadcast_to(ruggedness, len(returns))]
        arrays |= {f"cosine/{term}": np.array(cosines) - number / 10, f"lines/{term}": np.array(lines)}
    return arrays


def learned(task, label, seed):
    # Halfway, at 10,000 gradient steps, it rises by 10. One of the curve's 50 bins dips by 4.9.
    offsets = np.repeat([-10.0, 0, -4.9, 0], [50, 20, 2, 28])
    return run(FINAL[task][label] + SCATTER[seed] + offsets, 1e6, 10_000 if "large" in label else 20_000)


def mapped(task, label, seed):
    share = RUGGEDNESS[label.partition("-")[0]] + SCATTER[seed] / 10
    loss, other = (np.outer(line_of(ruggedness), np.ones(21)) for ruggedness in (share, share / 2))
    return landscape(loss=loss, value_loss=-loss, policy_loss=other, **({} if seed else {"return": -loss}))


def analysed(task, label, seed):
    # Step 0 must not count. Walker's torque control turns from 0.1 below position control to 0.2 above it.
    late = np.repeat([0.2, 0.5], [7, 3]) if (task, label) == ("walker-walk", "torque") else None
    total = np.full(10, COSINE[label.partition("-")[0]]) if late is None else late
    return gradients(np.arange(11), np.array([0.9, *total]) + 0.1 + SCATTER[seed] / 100)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """The claims' table, and a function that asks the evidence."""
    folder = tmp_path_factory.mktemp("papers")
    with contextlib.chdir(folder):
        study = MadeUpStudy(BOTH_TASKS, runs=learned, landscapes=mapped, gradients=analysed)
        claims = study.table("claims", "id", "term", "gains")
    return folder, study, claims


def test_the_evidence_is_each_seeds_own_number(papers, monkeypatch):
    folder, study, _ = papers
    monkeypatch.chdir(folder)
    seen = StoredEvidence(study.conditions("claims"), "tuned")
    for found, expected in [
        (seen.final("reacher", "velocity"), -3 + SCATTER),
        (seen.peak("reacher", "velocity"), -3 + SCATTER),
        (seen.area("reacher", "velocity"), -3 - 5 - 0.098 + SCATTER),
        (seen.roughness("reacher", "velocity"), [0.1] * 5),
        (seen.ruggedness("reacher", "velocity", "total"), 0.3 + SCATTER / 10),
        (seen.ruggedness("reacher", "velocity", "policy"), 0.15 + SCATTER / 20),
        (seen.ruggedness("reacher", "velocity", "return"), [0.29]),
        (seen.agreement("reacher", "velocity", "total"), [1]),
        (seen.agreement("reacher", "velocity", "value"), [-1]),
        (seen.cosine("walker-walk", "torque", "total"), 0.29 + SCATTER / 100),
        (seen.cosine("walker-walk", "torque", "policy", until=700_000), 0.1 + SCATTER / 100),
        (seen.cosine("walker-walk", "torque", "value", after=700_000), 0.6 + SCATTER / 100),
        (seen.large_and_default_batch("reacher", "velocity"), [-2 + SCATTER, -13 + SCATTER]),
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-9, strict=False)
        assert np.shape(found) == np.shape(expected)


@pytest.mark.parametrize(
    ("row", "verdict", "value"),
    [
        (("A3", "", "tuned"), "reproduced", 5),
        (("A3", "", "published"), "contradicted", -3),
        (("A4", "", "tuned"), "reproduced", 140),
        (("A4", "", "published"), "inconclusive", np.nan),
        (("A5", "total", "tuned"), "reproduced", 0.5),
        (("A5", "policy", "tuned"), "reproduced", 0.25),
        (("A6", "total", "tuned"), "contradicted", 0.7 / 0.8),
        (("A7", "total", "tuned"), "contradicted", 1),
        (("A7", "value", "tuned"), "reproduced", -1),
        (("A8", "", "tuned"), "reproduced", -0.3),
        (("A8", "", "published"), "contradicted", 0.2),
        (("A9", "", "tuned"), "reproduced", -0.1),
        (("A10", "", "tuned"), "reproduced", 0.2),
        # Between modes 0.5, 0.7 and 0.2; within one, the mean gap of the scatter.
        (("A11", "total", "tuned"), "reproduced", 1.4 / 3 - 0.028),
        (("A12", "", "tuned"), "inconclusive", 2 / 18),
    ],
)
def test_each_claims_number_and_verdict(papers, row, verdict, value):
    found = papers[2].loc[row]
    assert (found["verdict"], found["value"]) == (verdict, pytest.approx(value, nan_ok=True))


def test_performance_and_pairs(papers, monkeypatch):
    folder, study, _ = papers
    monkeypatch.chdir(folder)
    row = study.table("performance", "task", "mode").loc["walker-walk", "torque"]
    # Yuen's: the scatter is winsorised to ±0.1, and 3 seeds are left. Student's reaches less far below.
    margin = stats.t.ppf(0.975, 2) * np.sqrt(0.04 / 6)
    assert list(row.filter(like="final_return")) == pytest.approx([300, 300 - margin, 300 + margin])
    pairs = study.table("pairs", "task", "mode", "other").loc["walker-walk"]
    np.testing.assert_allclose(pairs, [[0, 0, 0.379], [1, 0.621, 1]], atol=1e-3)


def test_no_interval_leaves_what_can_occur():
    config = "compare: [{task: pendulum, modes: torque, analyses: landscape}]"
    shares = (0.02, 0.5, 0.98)
    study = MadeUpStudy(config, landscapes=lambda *key: landscape(loss=np.outer(line_of(shares[key[2]]), np.ones(21))))
    assert list(study.table("ruggedness", "surface").loc["total"].filter(like="ruggedness")) == pytest.approx(
        [0.5, 0, 1]
    )


def test_equal_skill_compares_modes_at_the_returns_that_both_reach():
    def progress(task, label, seed):
        returns = {"torque": np.array([0, 40, 80, 100]), "position": np.array([10, 20, 30, 50])}[label]
        # One seed never gets there, and does not count.
        returns = returns - 1000 * ((label, seed) == ("torque", 2))
        fall = returns.clip(0, 100) / 200
        return gradients(returns, 0.9 - fall - 0.2 * (label == "position") + seed / 100, 0.3 + fall)

    study = MadeUpStudy("compare: [{task: pendulum, modes: [torque, position]}]", gradients=progress)
    table = study.table("equal_skill", "measure", "mode")
    assert set(zip(table["from_return"], table["to_return"], strict=True)) == {(10, 50)}
    # The mean of those returns is 30.
    np.testing.assert_allclose(table.loc["cosine/value", ["seeds", "value"]], [[3, 0.56], [2, 0.755]])
    np.testing.assert_allclose(table.loc["cosine/policy", "value"], [0.36, 0.555])
    np.testing.assert_allclose(table.loc["ruggedness/total", "value"], [0.35, 0.35])


def test_the_sweep_places_tuned_given_and_published_gains():
    config = """
    compare: [{task: reacher, modes: [torque, position, soft], extras: gain_sweep}]
    gain_sweep: {modes: [position, soft], scales: [4]}
    variants: {soft: {mode: position, gains: {kp: 0, kd: 1, scale: 0.5}}}
    """
    # For each: kp, tracking error and final return; then the gain that the table must show.
    points = {
        "position": ([2, 8], 0.2, -5, 1),
        "position-x4": ([8, 32], 0.1, -6, 4),
        "position-published": ([20, 20], 0.4, -7, 5),
        "soft": ([0, 0], 0.9, -8, 0.5),
        "soft-x1": ([0, 0], 0.6, -9, 1),
        "soft-x4": ([0, 0], 0.3, -10, 4),
        "torque": (None, None, -11, None),
    }

    def found(task, label, seed):
        kp, error, *_ = points[label]
        return {"kp": kp, "kd": [1, 1], "error": error, "saturation": error / 2} if kp else {"error": None}

    study = MadeUpStudy(config, gains=found, runs=lambda _, label, seed: run([points[label][2]] * 20, 300_000))
    table = study.table("gain_sweep", "variant")
    expected = np.array([point[1:] for point in points.values()], float)
    np.testing.assert_allclose(table.loc[list(points), ["tracking_error", "final_return", "gain"]], expected)
    np.testing.assert_allclose(table["saturation"], table["tracking_error"] / 2)
    assert table["seeds"].to_dict() == {label: 1 if "-" in label else 3 for label in points}

    figure, _ = gain_sweep(study.conditions("gain_sweep"))
    lines = {line.get_label(): line.get_xydata().tolist() for line in figure.axes[1].lines}
    assert lines["position"] == [[1, 2], [4, 1]]
    np.testing.assert_allclose(lines["soft"], [[0.5, 3], [1, 2], [4, 1]])
    study.make("figure", "gain-sweep")


@pytest.mark.parametrize("lengths", [(1000, 2000), (2000, 1000)])
def test_curves_and_returns_do_not_depend_on_the_order_of_seeds(lengths):
    config = """
    compare: [{task: cartpole, modes: [native, vpg], seeds: 2, training: {steps: 1000}}]
    variants: {vpg: {training: {episodes: 100}}}
    """
    study = MadeUpStudy(config, runs=lambda *key: run(np.linspace(0.01, 1, 100) * lengths[key[2]], lengths[key[2]]))
    series = study.conditions("performance")
    for one in series:
        np.testing.assert_allclose(one.learning["final"], 0.98 * np.array(lengths))
        np.testing.assert_allclose(one.learning["area"], 0.505 * np.array(lengths))
    # Against steps, the learner that counts episodes has one seed left in the second half.
    drawn = learning_curves(series)[1].query("mode == 'vpg'")
    assert list(drawn["x"].iloc[[0, -1]]) == [40, 2000]
    assert list(drawn["seeds"].iloc[[0, 24, 26, -1]]) == [2, 2, 1, 1]
    assert drawn["mean"].iloc[-1] == pytest.approx(1990)


def test_a_spreadsheet_is_told_the_encoding_of_an_accented_label():
    config = "compare: [{task: pendulum, label: Müller, modes: torque}]"
    study = MadeUpStudy(config, runs=lambda *_: run([1], 1000))
    assert study.make("table", "performance").startswith(b"\xef\xbb\xbftask,")
    assert list(study.table("performance", "task").index) == ["Müller"]


def test_the_evaluation_is_over_seeds_and_success_is_no_surer_than_its_episodes():
    arrays = evaluation(np.add.outer([10, 20, 30], [-1, 0, 0, 1]), success=np.ones((3, 4)))
    study = MadeUpStudy("compare: [{task: pendulum, modes: torque}]", evaluations=lambda *_: arrays)
    row = study.table("evaluation", "mode").loc["torque"]
    assert list(row[["return", "return_high"]]) == pytest.approx([20, 20 + stats.t.ppf(0.975, 2) * 10 / 3**0.5])
    assert list(row[["idle_return", "success", "success_low"]]) == pytest.approx([1.5, 1, 4 / (4 + 1.96**2)], abs=1e-4)


def test_controllers_are_in_si_units_at_named_joints():
    config = f"""
    compare:
      - {{task: Hopper-v5, modes: [torque, position]}}
      - {{task: reach, robot: '{ARM}', modes: [hand_impedance]}}
    """
    study = MadeUpStudy(config, gains=lambda _, mode, seed: {} if mode == "torque" else {"kp": [19], "kd": [0.5]})
    table = study.table("controllers", "mode", "joint")[["kp", "kd", "centre", "limit", "torque_limit"]]
    for row, expected in {
        ("position", "foot_joint"): [3800, 100, 0, np.pi / 4, 200],
        ("torque", "leg_joint"): [np.nan, np.nan, 0, 200, 200],
        ("hand_impedance", "wrist"): [np.nan] * 4 + [4],
        ("hand_impedance", "hand z"): [19, 0.5, 0, 0.05, np.nan],
    }.items():
        assert list(table.loc[row]) == pytest.approx(expected, nan_ok=True)
