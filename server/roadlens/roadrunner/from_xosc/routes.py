"""Routes and trajectories as RoadRunner's waypoints."""

import math
from dataclasses import dataclass
from itertools import pairwise

from roadlens.geometry.pose import wrap_angle
from roadlens.openscenario.located import Located
from roadlens.openscenario.nodes import BrokenError, Node
from roadlens.openscenario.scenario import Scenario
from roadlens.openscenario.trajectories import trajectory_in
from roadlens.roadrunner.description import Route
from roadlens.roadrunner.from_xosc.actions import point_of
from roadlens.roadrunner.from_xosc.ledger import Ledger, Loss, UnsupportedError
from roadlens.roadrunner.from_xosc.rules import ORIENTATION

_SAME_WAY_RAD = 0.2
"""A vertex's heading may differ this much from the chords beside it, as it does on any curve."""


@dataclass(frozen=True)
class MappedRoute:
    route: Route
    facing_rad: float | None
    """Where RoadRunner turns the actor, if the waypoints tell."""
    notes: tuple[str, ...] = ()


def map_route(scenario: Scenario, action: Node, ledger: Ledger) -> MappedRoute:
    """Raises `UnsupportedError` or `UnknownError`."""
    if action.tag == "FollowTrajectoryAction":
        return _trajectory(scenario, action, ledger)
    routes = action.inline_or_listed("Route")
    if not routes:
        raise BrokenError
    waypoints = [
        scenario.world.positions.held_by(point.need("Position")) for point in routes[0].each("Waypoint")
    ]
    _lose_closing(routes[0], ledger)
    note = "in the source the actor follows the roads from one waypoint to the next"
    return MappedRoute(
        Route(tuple(map(point_of, waypoints)), None, "absolute", source=ledger.cite(action)), None, (note,)
    )


def _trajectory(scenario: Scenario, action: Node, ledger: Ledger) -> MappedRoute:
    source = trajectory_in(action)
    shape = source.need("Shape").choice()
    if shape.tag != "Polyline":
        raise UnsupportedError(
            f"a {shape.tag} has no vertices to keep, and RoadRunner's routes are made of them"
        )
    trajectory, vertices, times = scenario.world.positions.trajectory(source), shape.each("Vertex"), None
    for timing in action.each("TimeReference", "Timing"):
        if all(vertex.has("time") for vertex in vertices):
            times = tuple(
                vertex.number("time") * timing.number("scale") + timing.number("offset")
                for vertex in vertices
            )
        else:
            ledger.lose(
                Loss(timing, None, "RoadRunner needs a time on every vertex; the route goes by speed")
            )
    offset = action.number("initialDistanceOffset", 0.0)
    if offset:
        why = "RoadRunner starts a route at its first waypoint; the initial position here is at the offset"
        ledger.lose(Loss(action, "initialDistanceOffset", why))
    _lose_closing(source, ledger)
    if odd := _turned_vertex(trajectory.vertices):
        why = "the vertices' headings differ from the path, and RoadRunner turns an actor along its path"
        ledger.lose(Loss(vertices[odd], None, why, ORIENTATION))
    follows = any(mode.text("followingMode") == "follow" for mode in action.each("TrajectoryFollowingMode"))
    notes = (
        ("in the source a driver follows the path as best it can; RoadRunner keeps to it",) if follows else ()
    )
    points = tuple(map(point_of, trajectory.vertices))
    route = Route(points, times, "route-time-data" if times else "absolute", source=ledger.cite(action))
    return MappedRoute(
        route, trajectory.path.pose(offset).heading_rad if trajectory.path.length else None, notes
    )


def _lose_closing(path: Node, ledger: Ledger) -> None:
    if path.flag("closed", False):
        ledger.lose(Loss(path, "closed", "a RoadRunner route ends at its last waypoint"))


def _turned_vertex(vertices: tuple[Located, ...]) -> int | None:
    """The first vertex after the start whose heading is not between those of the chords around it."""
    steps = ((b.pose.x - a.pose.x, b.pose.y - a.pose.y) for a, b in pairwise(vertices))
    chords = [math.atan2(dy, dx) if math.hypot(dx, dy) > 1e-3 else None for dx, dy in steps]
    for index, vertex in enumerate(vertices):
        around = [chord for chord in chords[max(index - 1, 0) : index + 1] if chord is not None]
        if index and vertex.heading_given and around:
            off = [abs(wrap_angle(vertex.pose.heading_rad - chord)) for chord in (around[0], around[-1])]
            if sum(off) > abs(wrap_angle(around[-1] - around[0])) + 2 * _SAME_WAY_RAD:
                return index
    return None
