"""Moving a distance along a lane or a road, onto the roads that follow."""

import math
from dataclasses import dataclass

import numpy as np

from roadlens.geometry.pose import Floats, wrap_angle
from roadlens.opendrive.lanes import LaneSection
from roadlens.opendrive.network import RoadNetwork
from roadlens.opendrive.road import Road, RoadPoint
from roadlens.opendrive.topology import Way, lane_after, lane_in_section, ways_on
from roadlens.source.wording import number, printable

_END_TOLERANCE_M = 1e-6
_STEP_M = 0.25
_MOST_STEPS = 4096


@dataclass(frozen=True, slots=True)
class Advanced:
    point: RoadPoint
    flipped: bool
    """Whether the s of the road reached runs against that of the first road."""


class RoadEndError(Exception):
    def __init__(self, road: Road, overshoot_m: float) -> None:
        super().__init__(f"this is {number(overshoot_m)} m past an end of road {printable(road.id)}")
        self.road = road
        self.overshoot_m = overshoot_m


class ForkError(Exception):
    def __init__(self, junction_id: str) -> None:
        super().__init__(f"there are several ways through junction {printable(junction_id)}")
        self.junction_id = junction_id


def advance(network: RoadNetwork, point: RoadPoint, ds: float, along_lane: bool = False) -> Advanced:
    """Follows the point's lane for ds in the s direction of its road, and keeps its offset.

    ds is measured on the reference line or, if `along_lane`, on the lane's centre line.
    Raises `RoadEndError`, `ForkError` or `BrokenRoadError`.
    """
    road, s, lane_id, flipped = _travel(network, point.road, point.s, point.lane_id, ds, along_lane)
    return Advanced(road.lane_point(lane_id, s, -point.offset if flipped else point.offset), flipped)


def advance_road(network: RoadNetwork, road: Road, s: float, t: float, ds: float) -> Advanced:
    """Like `advance`, by road links alone and at the same distance from the reference line."""
    road, s, _, flipped = _travel(network, road, s, 0, ds, along_lane=False)
    return Advanced(road.point(s, -t if flipped else t), flipped)


def _travel(
    network: RoadNetwork, road: Road, s: float, lane_id: int, ds: float, along_lane: bool
) -> tuple[Road, float, int, bool]:
    ds, s = ds + (s - road.clamp(s)), road.clamp(s)
    if not math.isfinite(ds):
        raise RoadEndError(road, math.inf)
    along_s, remaining, travelled = ds >= 0, abs(ds), 0.0
    travelled_at: dict[Way, float] = {}
    while True:
        if along_lane and lane_id:
            s, lane_id, covered = _along_lane(road, s, lane_id, along_s, remaining)
        else:
            covered = min(remaining, road.length - s if along_s else s)
            start, s = s, road.clamp(s + covered if along_s else s - covered)
            lane_id = lane_after(road, lane_id, start, s)
        remaining, travelled = remaining - covered, travelled + covered
        if remaining <= _END_TOLERANCE_M:
            return road, s, lane_id, along_s != (ds >= 0)
        way = _only_way(network, road, along_s, lane_id, remaining)
        if way in travelled_at:
            lap = travelled - travelled_at[way]
            if lap <= _END_TOLERANCE_M:
                raise RoadEndError(road, remaining)
            remaining %= lap
        travelled_at[way] = travelled
        road = network.road(way.road_id)
        s, lane_id, along_s = way.entry_s(road), way.lane_id, way.along_s


def _only_way(network: RoadNetwork, road: Road, at_end: bool, lane_id: int, remaining: float) -> Way:
    ways, link = ways_on(network, road, at_end, lane_id), road.link(at_end)
    if not ways or link is None:
        raise RoadEndError(road, remaining)
    if len(ways) > 1:
        raise ForkError(link.element_id)
    return ways[0]


def _along_lane(
    road: Road, s: float, lane_id: int, along_s: bool, distance: float
) -> tuple[float, int, float]:
    """The s and the lane reached on this road, and the distance covered."""
    index, covered = road.section_index(s), 0.0
    while True:
        section = road.sections[index]
        stations, lengths = _centre_line_lengths(road, section, lane_id)
        here = float(np.interp(s, stations, lengths))
        room, rest = float(lengths[-1]) - here if along_s else here, distance - covered
        if rest <= room:
            s = float(np.interp(here + rest if along_s else here - rest, lengths, stations))
            return s, lane_in_section(road, lane_id, index, road.section_index(s)), distance
        s, covered = section.end if along_s else section.start, covered + room
        if index == (len(road.sections) - 1 if along_s else 0):
            return s, lane_in_section(road, lane_id, index, road.section_index(s)), covered
        following = index + (1 if along_s else -1)
        lane_id, index = lane_in_section(road, lane_id, index, following), following


def _centre_line_lengths(road: Road, section: LaneSection, lane_id: int) -> tuple[Floats, Floats]:
    """Values of s through a section, and the length of the lane's centre line up to each, in plan view."""
    steps = min(math.ceil((section.end - section.start) / _STEP_M), _MOST_STEPS)
    joints = [each.s for each in road.reference_line.geometries if section.start < each.s < section.end]
    s = np.union1d(np.linspace(section.start, section.end, steps + 1), joints)
    left = section.center(lane_id, s) * np.cos(road.surface.superelevation.value(s))
    turns = wrap_angle(np.diff(road.reference_line.sample(s)[2]))
    pieces = np.hypot(np.diff(s) - turns * (left[:-1] + left[1:]) / 2, np.diff(left))
    return s, np.concatenate([[0.0], np.cumsum(pieces)])
