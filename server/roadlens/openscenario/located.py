"""A position in the world, with how it was derived."""

import math
from dataclasses import dataclass, replace

from roadlens.geometry.pose import Pose, wrap_angle
from roadlens.opendrive.road import RoadPoint
from roadlens.openscenario.nodes import Node


@dataclass(frozen=True, eq=False)
class Located:
    pose: Pose
    how: str
    on_road: RoadPoint | None = None
    """Set where the position was given in road or lane coordinates."""
    heading_given: bool = False
    height_given: bool = True
    notes: tuple[str, ...] = ()
    """Conventions that matter here and on which readers differ."""

    def turned(self, angle_rad: float) -> "Located":
        return replace(self, pose=self.pose.moved(0, turn_rad=angle_rad))

    @property
    def faces_along_s(self) -> bool:
        assert self.on_road is not None
        road_heading = self.on_road.road.pose(self.on_road.s).heading_rad
        return abs(wrap_angle(self.pose.heading_rad - road_heading)) <= math.pi / 2


def is_relative(orientation: Node) -> bool:
    return orientation.word("type", "relative" if orientation.file.minor >= 3 else "absolute") == "relative"


def oriented(position: Node, located: Located, basis: str) -> Located:
    """Applies the `Orientation`. A relative one counts from `located`, which faces along `basis`."""
    orientation = position.child("Orientation")
    if orientation is None:
        return replace(located, how=f"{located.how}; heading along {basis}")
    relative, heading = is_relative(orientation), orientation.number("h", 0.0)
    notes = located.notes
    if not orientation.has("type"):
        notes += ("An Orientation with no type is absolute up to OpenSCENARIO 1.2 and relative from 1.3.",)
    if relative:
        heading += located.pose.heading_rad
    how = f"{located.how}; heading {f'relative to {basis}' if relative else 'absolute'}"
    return replace(
        located, pose=replace(located.pose, heading_rad=heading), how=how, heading_given=True, notes=notes
    )


def on_lane(point: RoadPoint, how: str, along_s: bool = True) -> Located:
    pose = point.road.lane_pose(point.lane_id, point.s, point.offset)
    return Located(pose.moved(0, turn_rad=0 if along_s else math.pi), how, point)


def on_road(point: RoadPoint, how: str, along_s: bool = True) -> Located:
    pose = point.road.pose(point.s, point.t)
    return Located(pose.moved(0, turn_rad=0 if along_s else math.pi), how, point)
