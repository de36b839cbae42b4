import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from actionscape.analysis import behaviour, curves, skill
from actionscape.analysis.reliability import corrected_cosine, reliability
from actionscape.analysis.ruggedness import line_ruggedness, surface_ruggedness
from actionscape.analysis.statistics import difference, interquartile_mean, probability_of_improvement, typical
from actionscape.tasks.joints import JOINT

X, Y = np.meshgrid(*[np.linspace(-1, 1, 31)] * 2, indexing="ij")
BOWL, RIPPLES = X**2 + 2 * Y**2 + X * Y - X, 0.3 * np.sin(15 * X) * np.cos(13 * Y)


def halves(surface, noise=0.0):
    return surface + noise * np.random.default_rng(0).standard_normal((2, *surface.shape))


def test_ruggedness_tells_ripples_from_noise():
    expected = RIPPLES.std() / (BOWL + RIPPLES).std()
    assert surface_ruggedness(halves(BOWL)) == pytest.approx(0, abs=1e-6)
    assert surface_ruggedness(halves(BOWL, noise=RIPPLES.std())) < expected / 3
    assert surface_ruggedness(halves(BOWL + RIPPLES)) == pytest.approx(expected, rel=0.03)
    assert surface_ruggedness(halves(BOWL + RIPPLES, noise=RIPPLES.std())) == pytest.approx(expected, rel=0.1)


@given(scale=st.floats(1e-3, 1e3), offset=st.floats(-1e3, 1e3), sign=st.sampled_from([-1, 1]))
def test_ruggedness_ignores_scale_and_offset(scale, offset, sign):
    surface = halves(BOWL + RIPPLES, noise=0.1)
    assert surface_ruggedness(sign * scale * surface + offset) == pytest.approx(surface_ruggedness(surface), rel=1e-5)


def test_ruggedness_skips_missing_points_and_is_undefined_without_relief():
    surface = halves(BOWL + RIPPLES)
    whole = surface_ruggedness(surface)
    surface[0, 0, :3] = np.nan
    assert surface_ruggedness(surface) == pytest.approx(whole, rel=0.03)
    assert np.isnan(surface_ruggedness(halves(0 * BOWL)))
    assert np.isnan(surface_ruggedness(halves(BOWL[:3, :3])))


def test_ruggedness_along_lines():
    x = np.linspace(-1, 1, 21)
    smooth = np.array([x**2, 2 * x**2 + x])
    ripples = 0.1 * (-1) ** np.arange(21)
    assert line_ruggedness(halves(smooth)) == pytest.approx(0, abs=1e-6)
    assert line_ruggedness(halves(smooth + ripples)) == pytest.approx(
        0.1 / np.sqrt(np.var(smooth + ripples, axis=1).mean()), rel=0.06
    )


def test_reliability_removes_the_bias_of_a_noisy_reference():
    rng = np.random.default_rng(0)
    true = np.ones(2000) / np.sqrt(2000)
    # The mean of the 25 chunks has three times as much noise as signal.
    chunks = true + np.sqrt(3 * 25 / 2000) * rng.standard_normal((25, 2000))
    trust, reference = reliability(chunks), chunks.mean(axis=0)
    assert 0 < trust.low < 0.25 < trust.high < 0.5
    assert trust.value == pytest.approx(1 - np.var(chunks, axis=0, ddof=1).sum() / 25 / (reference @ reference))
    raw = true @ reference / np.linalg.norm(reference)
    assert raw < 0.6
    assert corrected_cosine(0.5 * raw, trust) == pytest.approx(0.5, abs=0.06)


def test_a_reference_of_pure_noise_is_not_corrected():
    trusts = [reliability(np.random.default_rng(seed).standard_normal((16, 50))) for seed in range(100)]
    assert np.isnan([corrected_cosine(0.1, trust) for trust in trusts]).mean() >= 0.95


def test_interquartile_mean_drops_outliers_and_keeps_a_nan():
    assert interquartile_mean(np.array([-100, 1, 2, 3, 4, 5, 6, 1000.0])) == 3.5
    assert np.isnan(interquartile_mean(np.array([1, 2, 3, np.nan])))


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=8).map(np.array)] * 2)
def test_probability_of_improvement_is_mann_whitneys_statistic(first, second):
    expected = stats.mannwhitneyu(first, second).statistic / len(first) / len(second)
    assert (found := probability_of_improvement(first, second)).value == pytest.approx(expected)
    assert min(len(first), len(second)) == 1 or (
        0 <= found.low <= found.value <= found.high <= 1 and found.low < found.high
    )


def test_three_wins_of_three_leave_it_open_who_is_better():
    assert probability_of_improvement(np.arange(3.0) + 9, np.arange(3.0)) == pytest.approx((1, 0.464, 1), abs=1e-3)


def test_intervals_are_as_wide_as_theory_says_in_any_order_of_seeds():
    # Of three seeds none is trimmed, so this is Student's interval.
    margin = 4.30265 / np.sqrt(3)
    assert typical(np.array([3.0, 1, 2])) == pytest.approx((2, 2 - margin, 2 + margin), rel=1e-5)
    values = np.random.default_rng(0).standard_normal(4000)
    found = typical(values)
    assert found == pytest.approx(typical(np.sort(values)))
    # The interquartile mean of Gaussian data has 1.195 times the variance of their mean.
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.sqrt(1.195 / 4000), rel=0.15)


def test_too_few_or_missing_seeds_give_no_interval():
    np.testing.assert_equal(tuple(typical(np.array([4.0]))), (4, np.nan, np.nan))
    np.testing.assert_equal(tuple(difference(np.array([4.0]), np.arange(3.0))), (3, np.nan, np.nan))
    for values in ([], [1, 2, 3, 4, np.nan]):
        assert np.isnan(typical(np.array(values))).all()


def test_curves_of_a_known_run():
    steps = np.arange(1, 1001)
    x, curve = curves.binned(steps, 2.0 * steps, end=500, bins=5)
    np.testing.assert_allclose([x, curve], [[100, 200, 300, 400, 500], [101, 301, 501, 701, 901]])
    assert curves.final_return(steps, 2.0 * steps, 1000) == 1951
    assert curves.roughness(np.array([0, 3, 1, 2, 2.0])) == 0.5
    np.testing.assert_allclose(curves.binned(np.array([1, 3]), np.array([0, 4.0]), 3, bins=3)[1], [0, 2, 4])


def test_batch_size_needed():
    sizes = np.array([16, 64, 256])
    needed = [curves.batch_size_needed(sizes, np.array(c)) for c in ([0.1, 0.4, 0.6], [0.7, 0.8, 0.9], [0, 0.1, 0.2])]
    assert needed == pytest.approx([128, 16, np.inf])


def test_modes_that_differ_only_in_speed_are_equal_at_equal_skill():
    fast, slow = np.array([0, 40, 80, 100.0]), np.array([10, 20, 30, 50.0])
    levels = skill.shared_returns([fast[None], slow[None]], 5)
    np.testing.assert_allclose(levels, [10, 20, 30, 40, 50])
    for returns in (fast, slow):
        np.testing.assert_allclose(skill.at_returns(returns, 1 - returns / 100, levels), 1 - levels / 100)
    assert np.isnan(skill.at_returns(slow, slow, np.array([5.0, 60.0]))).all()
    assert len(skill.shared_returns([slow[None], slow[None] + 100])) == 0


def test_coverage_of_known_spreads():
    joints = np.zeros(1, JOINT)
    joints["centre"], joints["half_range"] = 1, 2
    everywhere = np.linspace(-1, 3, 4000, endpoint=False)[:, None] + 1e-6
    assert behaviour.coverage(everywhere, joints) == pytest.approx(1)
    assert behaviour.coverage(everywhere[:1000], joints) == pytest.approx(0.25)
    joints["wraps"] = True
    assert behaviour.coverage(np.vstack([everywhere[:1000], everywhere[:1000] + 8]), joints) == pytest.approx(0.25)


def test_torque_use_counts_no_flip_between_episodes():
    controls = np.array([[2.0], [-2], [-1], [1], [1]])
    found = behaviour.torque_use(controls, np.array([-2.0]), np.array([2.0]), np.array([3, 2]))
    assert found == pytest.approx({"effort": 2.75 / 5, "saturation": 2 / 5, "sign_flips": 1 / 3})
