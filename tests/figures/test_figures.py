import numpy as np
import pytest
from setups import planned

from actionscape.figures.curves import learning_curves
from actionscape.figures.stored import StoredCondition

RUN = planned("training: {steps: 1000}").conditions[0].runs()[0]
STEPS = np.linspace(20, 1000, 50)


def settling(mode, start, end):
    series = StoredCondition("task", mode, "main", mode, "black", "-", {}, {"runs": RUN})
    curve = np.interp(STEPS, [0, 200], [start, end])
    series.learning_against = lambda unit: {"x": STEPS, "curve": np.array([curve - 0.1, curve + 0.1])}
    return series


def test_an_inset_separates_curves_that_end_close_together():
    figure, numbers = learning_curves([settling("torque", -100, -8), settling("position", -100, -9)])
    (inset,) = figure.axes[0].child_axes
    bottom, top = inset.get_ylim()
    assert -10 < bottom < -9 < -8 < top < -7
    assert inset.get_xlim() == (500, 1000)
    assert len(numbers) == 2 * len(STEPS)


@pytest.mark.parametrize(("start", "ends"), [(-100, (-8, -40)), (100, (8, 9)), (-100, (-8, -8)), (-100, (-8,))])
def test_no_inset_where_it_would_add_nothing_or_cover_the_curves(start, ends):
    figure, _ = learning_curves([settling(m, start, end) for m, end in zip(("torque", "position"), ends, strict=False)])
    assert figure.axes[0].child_axes == []
