"""Where actors meet, among the times at which the poses of both are fixed."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from roadlens.geometry.contact import contact_times
from roadlens.geometry.impact import impact
from roadlens.geometry.moving_boxes import MovingBox
from roadlens.geometry.pose import rotate
from roadlens.geometry.trajectory import Piece, Trajectory
from roadlens.preview.scene import Actor, Contact, Track


def first_contacts(actors: Sequence[Actor], duration_s: float) -> list[Contact]:
    """Of each pair in which one moves; the earliest first. Raises `SearchTooLongError`."""
    known = [actor for actor in actors if actor.footprint and (actor.tracks or actor.stands_still)]
    pairs = ((a, b) for a, b in combinations(known, 2) if a.tracks or b.tracks)
    return sorted(filter(None, (min(_meetings(a, b, duration_s), default=None) for a, b in pairs)))


def _meetings(a: Actor, b: Actor, duration_s: float) -> Iterator[Contact]:
    for one, other in product(_tracks(a, duration_s), _tracks(b, duration_s)):
        start, end = float(max(one.times[0], other.times[0])), float(min(one.times[-1], other.times[-1]))
        if start < end:
            boxes = _moving(a, one, start), _moving(b, other, start)
            if times := contact_times(boxes, [(0, 1)], end - start)[0]:
                yield Contact(
                    start + times.first_s, impact(*boxes, times.first_s).point, f"{a.name} and {b.name}"
                )


def _tracks(actor: Actor, duration_s: float) -> Sequence[Track]:
    if actor.tracks or (pose := actor.start) is None:
        return actor.tracks
    return [Track(*np.array([(time, pose.x, pose.y, pose.heading_rad) for time in (0, duration_s)]).T)]


def _moving(actor: Actor, track: Track, zero_s: float) -> MovingBox:
    assert actor.footprint is not None
    aside_x, aside_y = rotate(np.zeros(()), np.array(actor.centre_y), track.heading_rad)
    x, y, heading = track.x + aside_x, track.y + aside_y, track.heading_rad
    legs = np.flatnonzero(np.diff(track.times) > 0)
    span, dx, dy, turn = (np.diff(column)[legs] for column in (track.times, x, y, heading))
    starts = np.column_stack([track.times - zero_s, x, y, heading])[legs].tolist()
    rates = np.column_stack(
        [np.hypot(dx, dy) / span, np.arctan2(dy, dx) - heading[legs], turn / span]
    ).tolist()
    pieces = [
        Piece(*start)._replace(speed=speed, slip_rad=slip, spin_rad_s=spin)
        for start, (speed, slip, spin) in zip(starts, rates, strict=True)
    ]
    return MovingBox(actor.footprint, Trajectory.of(pieces))
