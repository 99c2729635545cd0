import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadlens.geometry.pose import Pose, rotate, wrap_angle

METRES, ANGLES = st.floats(-1e4, 1e4), st.floats(-50, 50)


def test_left_of_a_pose_that_faces_north_is_west():
    moved = Pose(1, 2, 3, math.pi / 2).moved(10, 1, 0.5, 0.25)
    assert (moved.x, moved.y, moved.z, moved.heading_rad) == pytest.approx((0, 12, 3.5, math.pi / 2 + 0.25))


@given(METRES, METRES, ANGLES, METRES, METRES)
def test_to_local_undoes_to_world(x, y, heading, forward, left):
    pose = Pose(x, y, 0, heading)
    assert pose.to_local(*pose.to_world(forward, left)) == pytest.approx((forward, left), abs=1e-8)


@given(ANGLES)
def test_a_wrapped_angle_keeps_its_direction(angle):
    wrapped = wrap_angle(angle)
    assert abs(wrapped) <= math.pi
    assert (math.cos(wrapped), math.sin(wrapped)) == pytest.approx(
        (math.cos(angle), math.sin(angle)), abs=1e-9
    )


def test_half_a_turn_wraps_to_plus_pi():
    assert wrap_angle(-math.pi) == wrap_angle(math.pi) == math.pi


def test_arrays_rotate_each_by_its_own_angle():
    x, y = rotate(np.ones(2), np.zeros(2), np.array([0, math.pi / 2]))
    assert (*x, *y) == pytest.approx((1, 0, 0, 1))
