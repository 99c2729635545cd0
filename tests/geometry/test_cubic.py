import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadlens.geometry.cubic import Cubic, PiecewiseCubic
from roadlens.geometry.cubic_curve import CubicCurve
from roadlens.geometry.pose import Pose

CUBICS = st.builds(Cubic, *[st.floats(-5, 5)] * 4)


def test_each_piece_counts_from_its_own_start_and_the_later_of_two_wins():
    profile = PiecewiseCubic.of([(10, Cubic(9)), (0, Cubic(1, 2, 3, 4)), (10, Cubic(5, 1))])
    assert [profile.value(x) for x in (-1, 2, 10, 12)] == [0, 49, 5, 7]
    assert list(profile.value(np.array([-1.0, 2, 10, 12]))) == [0, 49, 5, 7]
    assert profile.slope(2) == 62


def test_a_profile_without_pieces_is_zero():
    assert (PiecewiseCubic.of([]).value(3.0), *PiecewiseCubic.of([]).value(np.ones(1))) == (0, 0)


@given(CUBICS, st.floats(0, 10))
def test_no_value_lies_outside_those_at_the_extreme_places(cubic, end):
    extremes = [cubic.value(x) for x in cubic.extreme_places(end)]
    values = cubic.value(np.linspace(0, end, 200))
    assert min(extremes) - 1e-9 <= values.min() <= values.max() <= max(extremes) + 1e-9


@given(st.floats(0, 10))
def test_a_parabola_is_walked_by_its_closed_form_length(u):
    s = (2 * u * math.hypot(1, 2 * u) + math.asinh(2 * u)) / 4
    x, y, heading = CubicCurve(Pose(0, 0), Cubic(b=1), Cubic(c=1), 10).sample(np.array([s]))
    assert (*x, *y, *heading) == pytest.approx((u, u * u, math.atan(2 * u)), abs=1e-6)


def test_a_curve_that_starts_and_ends_at_rest_keeps_its_pace_and_direction():
    curve = CubicCurve(Pose(0, 0), Cubic(0, 0, 9, -6), Cubic(0, 0, 12, -8), 1)
    s = np.array([0, 0.001, 2.5, 4.999, 5])
    x, _, heading = curve.sample(s)
    assert x == pytest.approx(0.6 * s, abs=1e-6)
    assert heading == pytest.approx(math.atan2(4, 3))
