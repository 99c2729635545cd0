"""Paths made of pieces end to end, walked by their length in the plane."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np

from roadlens.geometry.clothoid import Clothoid
from roadlens.geometry.pose import Floats, Pose

_SAME_POINT_M = 1e-9


class Path(Protocol):
    length: float

    def pose(self, s: float) -> Pose:
        """With the heading of the tangent. `s` is from 0 to `length`."""


class Polyline:
    def __init__(self, points: Floats) -> None:
        """`points` is N by 3, and may repeat a point."""
        self.points = points
        steps = np.diff(points, axis=0)
        lengths = np.hypot(steps[:, 0], steps[:, 1])
        self.stations: Floats = np.concatenate([[0.0], np.cumsum(lengths)])
        self.length = float(self.stations[-1])
        self._moving = np.flatnonzero(lengths > _SAME_POINT_M)
        self._moving_from = self.stations[self._moving]
        self._headings = np.arctan2(steps[self._moving, 1], steps[self._moving, 0])

    def pose(self, s: float) -> Pose:
        """At a corner the heading is that of the piece which starts there."""
        if not len(self._moving):
            return Pose(*map(float, self.points[0]))
        piece = max(int(np.searchsorted(self._moving_from, s, side="right")) - 1, 0)
        first = self._moving[piece]
        share = (s - self.stations[first]) / (self.stations[first + 1] - self.stations[first])
        x, y, z = map(float, self.points[first] + share * (self.points[first + 1] - self.points[first]))
        return Pose(x, y, z, float(self._headings[piece]))


class ClothoidChain:
    def __init__(self, pieces: Sequence[tuple[Clothoid, float]]) -> None:
        """Each piece comes with its length."""
        self._clothoids = [clothoid for clothoid, _ in pieces]
        *self._starts, self.length = accumulate((length for _, length in pieces), initial=0.0)

    def pose(self, s: float) -> Pose:
        piece = max(bisect_right(self._starts, s) - 1, 0)
        return self._clothoids[piece].pose(s - self._starts[piece])
