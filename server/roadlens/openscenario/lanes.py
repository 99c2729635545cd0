"""The lane that an actor is in when each of its actions starts, if they run in the order written."""

from dataclasses import dataclass, replace

from roadlens.opendrive.road import RoadPoint
from roadlens.openscenario.nodes import Node, UnknownError
from roadlens.openscenario.positions import lane_beside
from roadlens.openscenario.storyboard import Action, Storyboard
from roadlens.openscenario.world import World

SIDEWAYS_TAGS = (
    *("LaneChangeAction", "LaneOffsetAction", "LateralDistanceAction"),
    *("TeleportAction", "AddEntityAction", "FollowTrajectoryAction"),
)


@dataclass(frozen=True)
class InLane:
    lane_id: int | None = None
    offset: float | None = None
    """To the actor's own left of the lane's centre."""
    along_s: bool = True
    start: RoadPoint | None = None


class LaneTracker:
    def __init__(self, storyboard: Storyboard, world: World) -> None:
        self._storyboard, self._world = storyboard, world
        self._before: dict[str, dict[Node, InLane]] = {}

    def start(self, actor: str) -> InLane:
        try:
            located = self._world.start(actor)
        except UnknownError:
            return InLane()
        point = self._world.positions.lane_under(located)
        if point is None:
            return InLane()
        along_s = replace(located, on_road=point).faces_along_s
        return InLane(point.lane_id, point.offset if along_s else -point.offset, along_s, point)

    def before(self, node: Node, actor: str) -> InLane:
        if actor not in self._before:
            states, state = self._before.setdefault(actor, {}), self.start(actor)
            for action in self._storyboard.actions_of[actor]:
                states[action.node] = state
                if action.node.tag in SIDEWAYS_TAGS and action.holder not in self._storyboard.inactive:
                    state = _after(action, actor, state)
        return self._before[actor].get(node, InLane())


def _after(action: Action, actor: str, state: InLane) -> InLane:
    node, lost = action.node, replace(state, lane_id=None, offset=None)
    try:
        if node.tag == "LaneOffsetAction":
            target = node.need("LaneOffsetTarget").choice()
            return replace(state, offset=None if target.has("entityRef") else target.number("value"))
        if node.tag != "LaneChangeAction":
            return (
                state if action.holder is None and node.tag in ("TeleportAction", "AddEntityAction") else lost
            )
        target, offset = node.need("LaneChangeTarget").choice(), node.number("targetLaneOffset", 0.0)
        lanes = target.integer("value")
    except UnknownError:
        return lost
    if not target.has("entityRef"):
        return replace(state, lane_id=lanes, offset=offset)
    if target.text("entityRef") != actor or state.lane_id is None:
        return replace(lost, offset=offset)
    return replace(
        state, lane_id=lane_beside(state.lane_id, lanes if state.along_s else -lanes), offset=offset
    )
