"""Where a `LongitudinalDistanceAction` without constraints puts its actor at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from roadlens.geometry.pose import Pose
from roadlens.opendrive.network import BrokenRoadError, RoadNetwork
from roadlens.opendrive.road import RoadPoint
from roadlens.opendrive.travel import ForkError, RoadEndError, advance
from roadlens.openscenario.entities import Size
from roadlens.openscenario.located import Located, on_lane
from roadlens.openscenario.nodes import Node, UnknownError
from roadlens.source.wording import number

_CLOSE_ENOUGH_M = 1e-6
_MOST_STEPS = 30


@dataclass(frozen=True)
class Body:
    name: str
    located: Located
    lane: RoadPoint | None
    size: Size | None

    def reach(self, pose: Pose, axis_rad: float, side: int) -> float:
        """How far the box sticks out from the position along an axis (side 1) or against it (side -1)."""
        if self.size is None:
            return 0.0
        box = self.size.box(pose)
        centre, _ = replace(pose, heading_rad=axis_rad).to_local(float(box.x), float(box.y))
        return side * centre + float(box.reach_along(np.array(axis_rad)))


def spaced(action: Node, actor: Body, other: Body, distance: float, network: RoadNetwork | None) -> Located:
    """The actor slides along its lane, or straight on if it has none, until the gap is right."""
    slide = _slider(actor, network)
    on_one_road = actor.lane and other.lane and actor.lane.road is other.lane.road
    by_road = action.word("coordinateSystem", "entity") in ("road", "lane") and on_one_road

    def lead(place: Located) -> tuple[float, float, float]:
        """How far the other is ahead, and the measuring axis at each of the two."""
        if by_road and place.on_road and other.lane and place.on_road.road is other.lane.road:
            turn = 0 if place.faces_along_s else math.pi
            axes = (other.lane.road.pose(point.s).heading_rad + turn for point in (place.on_road, other.lane))
            return (other.lane.s - place.on_road.s) * math.cos(turn), next(axes), next(axes)
        pose = place.pose
        return (
            pose.to_local(other.located.pose.x, other.located.pose.y)[0],
            pose.heading_rad,
            pose.heading_rad,
        )

    displacement = action.word("displacement", "trailingReferencedEntity")
    leads = displacement == "leadingReferencedEntity" or (displacement == "any" and lead(slide(0))[0] < 0)
    side, travelled = -1 if leads else 1, 0.0
    for _ in range(_MOST_STEPS):
        place = slide(travelled)
        ahead, own_axis, other_axis = lead(place)
        bodies = actor.reach(place.pose, own_axis, side) + other.reach(other.located.pose, other_axis, -side)
        error = ahead - side * (distance + (bodies if action.flag("freespace") else 0))
        if abs(error) < _CLOSE_ENOUGH_M:
            how = (
                f"{number(distance)} m {'ahead of' if leads else 'behind'} {other.name}, by its {action.tag}"
            )
            note = "Without DynamicConstraints this action moves its actor at once, as in esmini."
            return Located(place.pose, how, place.on_road, actor.located.heading_given, notes=(note,))
        travelled += error
    raise UnknownError(f"only a run can tell where its distance to {other.name} puts it")


def _slider(actor: Body, network: RoadNetwork | None) -> Callable[[float], Located]:
    pose, lane = actor.located.pose, actor.lane
    if lane is None or network is None:
        return lambda distance: Located(pose.moved(distance), "")
    base = on_lane(lane, "").pose
    direction = 1 if Located(pose, "", lane).faces_along_s else -1

    def slide(distance: float) -> Located:
        try:
            moved = advance(network, lane, direction * distance)
        except (BrokenRoadError, ForkError, RoadEndError) as error:
            raise UnknownError(
                "only a run can tell where it goes at the junction or the road's end"
            ) from error
        there = on_lane(moved.point, "", along_s=not moved.flipped).pose
        return Located(
            there.moved(0, 0, pose.z - base.z, pose.heading_rad - base.heading_rad), "", moved.point
        )

    return slide
