import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadlens.geometry.nurbs import Nurbs, nurbs_fault
from roadlens.geometry.polyline import Polyline

points = st.lists(st.tuples(*[st.integers(-50, 50)] * 3), min_size=2, max_size=8).map(
    lambda rows: np.array(rows, float)
)
shares = st.floats(0, 1)


@given(points, shares)
def test_a_polyline_is_walked_as_shapely_walks_it(corners, share):
    line = Polyline(corners)
    pose, expected = (
        line.pose(share * line.length),
        shapely.LineString(corners[:, :2]).interpolate(share * line.length),
    )
    assert (pose.x, pose.y) == pytest.approx((expected.x, expected.y), abs=1e-6)


@given(points, shares)
def test_a_nurbs_of_order_2_is_its_control_polygon(corners, share):
    knots = [0, *range(len(corners)), len(corners) - 1]
    curve, line = Nurbs(2, corners, [1] * len(corners), knots), Polyline(corners)
    on_curve, on_line = curve.pose(share * curve.length), line.pose(share * line.length)
    assert (on_curve.x, on_curve.y) == pytest.approx((on_line.x, on_line.y), abs=1e-6)


@given(st.floats(1, 500), shares)
def test_a_rational_quarter_circle_is_walked_by_arc_length(radius, share):
    corners = radius * np.array([(1, 0, 0), (1, 1, 0), (0, 1, 0)])
    angle = share * math.pi / 2
    pose = Nurbs(3, corners, [1, math.sqrt(0.5), 1], [0, 0, 0, 1, 1, 1]).pose(radius * angle)
    expected = radius * math.cos(angle), radius * math.sin(angle), 0
    assert (pose.x, pose.y, math.cos(pose.heading_rad - angle)) == pytest.approx(expected, abs=1e-3)


def test_knots_that_do_not_fit_are_named():
    assert nurbs_fault(3, [1, 1, 1], [0, 0, 1, 1]) == "3 control points of order 3 need 6 knots, not 4"
    assert nurbs_fault(2, [1, 1], [0, 1, 0, 1]) == "the knots must rise"
