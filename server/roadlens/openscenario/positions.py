"""The ten position types, routes and trajectories, in the world. Each is worked out once."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from roadlens.geometry.pose import Pose
from roadlens.opendrive.network import BrokenRoadError, RoadNetwork
from roadlens.opendrive.road import RoadPoint
from roadlens.opendrive.routing import NoRouteError, RoutePath, plan_route
from roadlens.opendrive.travel import Advanced, ForkError, RoadEndError, advance, advance_road
from roadlens.openscenario.located import Located, on_lane, on_road, oriented
from roadlens.openscenario.nodes import BrokenError, Node, UnknownError
from roadlens.openscenario.report import Report
from roadlens.openscenario.roads import LENGTH_TOLERANCE_M, Roads
from roadlens.openscenario.rules.roads import INVALID_POSITION, NO_ROUTE, S_BEYOND_PATH, S_BEYOND_ROAD
from roadlens.openscenario.trajectories import ShapeReader, Trajectory, missing_entry, trajectory_in
from roadlens.source.wording import number

MAX_MAGNITUDE = 1e10
_DRIVING_DIRECTION, _S_AXIS = "the lane's driving direction", "the road's s axis"
_FROM_DRIVING_DIRECTION = (
    "The heading counts from the lane's driving direction, as in esmini; others use the s axis."
)
_MIRRORED = (
    "dLane and offset count along the road's t axis, "
    "as the standard says; with dsLane esmini mirrors them here."
)
_LATE = "esmini ignores an Orientation that comes after InRoutePosition; the standard allows either order."
_MOST_ROUTES_KEPT = 256
_ROUTES: WeakKeyDictionary[RoadNetwork, dict[object, RoutePath]] = WeakKeyDictionary()

Result = TypeVar("Result")


class Positions:
    def __init__(
        self,
        roads: Roads,
        report: Report,
        entity_at: Callable[[Node, str | None], Located],
        route_of: Callable[[str], Node | None],
    ) -> None:
        """`entity_at` tells where an entity is when a node is evaluated; with no name, the acting one."""
        self._roads, self._report, self._entity_at, self._route_of = roads, report, entity_at, route_of
        self._shapes = ShapeReader(self.held_by, lambda shape: entity_at(shape, None).pose, report)
        self._known: dict[Node, Any] = {}
        self._lanes: dict[Located, RoadPoint | None] = {}

    def locate(self, node: Node) -> Located:
        """Takes a `LanePosition` or the like. This and the other readers raise `UnknownError`."""
        return self._once(node, self._locate)

    def held_by(self, holder: Node) -> Located:
        """Takes a `Position`, a `TargetPosition` or the like."""
        return self.locate(holder.choice())

    def trajectory(self, node: Node) -> Trajectory:
        return self._once(node, self._trajectory)

    def route(self, node: Node) -> RoutePath:
        return self._once(node, self._route)

    def lane_under(self, located: Located) -> RoadPoint | None:
        """None if it is on no lane, or if there is no road."""
        if located not in self._lanes:
            network, pose, point = self._roads.network, located.pose, located.on_road
            if network and (point is None or point.road.lane_at(point.s, point.t) is None):
                z = pose.z if located.height_given else None
                point = network.locate(pose.x, pose.y, z, pose.heading_rad)
            self._lanes[located] = point
        return self._lanes[located]

    def road_coordinates(self, located: Located, user: Node) -> RoadPoint:
        """On the nearest road, if it is on none."""
        network = self._roads.needed_by(user)
        point = located.on_road or self.lane_under(located) or network.nearest(located.pose.x, located.pose.y)
        if point is None:
            raise UnknownError("there is no road near it")
        return point

    def _once(self, node: Node, work: Callable[[Node], Result]) -> Result:
        if node not in self._known:
            try:
                self._known[node] = work(node)
            except UnknownError as error:
                self._known[node] = error.with_traceback(None)
        result: Result = self._known[node]
        if isinstance(result, UnknownError):
            raise type(result)(*result.args)
        return result

    def _locate(self, node: Node) -> Located:
        if node.tag not in _READERS:
            raise UnknownError(f"roadlens does not know the position type {node.tag}")
        self._refuse_huge(
            node, *node.each("Orientation"), *(c for n in node.each("InRoutePosition") for c in n.children)
        )
        return _READERS[node.tag](self, node)

    def _trajectory(self, node: Node) -> Trajectory:
        shape = node.need("Shape").choice()
        if shape.tag != "Polyline":
            self._refuse_huge(shape, *shape.children)
        return self._shapes.trajectory(node)

    def _refuse_huge(self, *nodes: Node) -> None:
        for node in nodes:
            for name, value in node.values.items():
                if isinstance(value, float) and abs(value) > MAX_MAGNITUDE:
                    message = f"{name} = {value:g} is beyond the limit of {MAX_MAGNITUDE:g}"
                    raise self._roads.fail(INVALID_POSITION, node, name, message)

    def _world(self, node: Node) -> Located:
        pose = Pose(node.number("x"), node.number("y"), node.number("z", 0.0), node.number("h", 0.0))
        return Located(pose, "as written", heading_given=node.has("h"), height_given=node.has("z"))

    def _road(self, node: Node) -> Located:
        road = self._roads.road(node)
        s, t = self._roads.s_on(road, node), node.number("t")
        how = f"t = {number(t)} m from the reference line of road {road.id}"
        return oriented(node, on_road(road.point(s, t), how), _S_AXIS)

    def _lane(self, node: Node) -> Located:
        road = self._roads.road(node)
        s = self._roads.s_on(road, node)
        lane_id = self._roads.lane_on(road, s, node.integer("laneId"), node, "laneId")
        return _in_lane(node, road.lane_point(lane_id, s, node.number("offset", 0.0)), "")

    def _reference(self, node: Node) -> tuple[str, Located]:
        name = node.word("entityRef")
        return name, self._entity_at(node, name)

    def _relative_world(self, node: Node) -> Located:
        name, reference = self._reference(node)
        dx, dy, dz = node.number("dx"), node.number("dy"), node.number("dz", 0.0)
        base = reference.pose
        pose = Pose(base.x + dx, base.y + dy, base.z + dz, base.heading_rad)
        how = f"{name} plus ({number(dx)}, {number(dy)}, {number(dz)}) m along the world's axes"
        return oriented(node, Located(pose, how, height_given=reference.height_given), f"that of {name}")

    def _relative_object(self, node: Node) -> Located:
        name, reference = self._reference(node)
        dx, dy, dz = node.number("dx"), node.number("dy"), node.number("dz", 0.0)
        how = f"{number(dx)} m ahead of {name} and {number(dy)} m to its left"
        located = Located(reference.pose.moved(dx, dy, dz), how, height_given=reference.height_given)
        return oriented(node, located, f"that of {name}")

    def _relative_road(self, node: Node) -> Located:
        name, reference = self._reference(node)
        start, ds, dt = self.road_coordinates(reference, node), node.number("ds"), node.number("dt")
        network = self._roads.needed_by(node)
        moved = self._travel(
            node, "ds", start, ds, lambda: advance_road(network, start.road, start.s, start.t, ds)
        )
        point = moved.point.road.point(moved.point.s, moved.point.t + (-dt if moved.flipped else dt))
        how = f"the road coordinates of {name}, moved by ds = {number(ds)} m and dt = {number(dt)} m"
        return oriented(node, on_road(point, how), _S_AXIS)

    def _relative_lane(self, node: Node) -> Located:
        if node.has("ds") == node.has("dsLane"):
            raise self._roads.fail(INVALID_POSITION, node, None, "give exactly one of ds and dsLane")
        name, reference = self._reference(node)
        found, network = self.road_coordinates(reference, node), self._roads.needed_by(node)
        start = found.road.point(found.s, found.t) if found.road.lane_at(found.s, found.t) else found
        along_lane, lanes = node.has("dsLane"), node.integer("dLane")
        attribute = "dsLane" if along_lane else "ds"
        against = along_lane and not start.road.drives_along_s(start.lane_id)
        ds = -node.number(attribute) if against else node.number(attribute)
        moved = self._travel(node, attribute, start, ds, lambda: advance(network, start, ds, along_lane))
        road, s, side = moved.point.road, moved.point.s, -1 if moved.flipped else 1
        lane_id = lane_beside(moved.point.lane_id, side * lanes)
        self._roads.lane_on(road, s, lane_id, node, "dLane", f"{name} is in lane {start.lane_id}, and ")
        point = road.lane_point(lane_id, s, side * node.number("offset", 0.0))
        how = (
            f"the lane and s of {name}, "
            f"moved by dLane = {lanes} and {attribute} = {number(node.number(attribute))} m"
        )
        if not along_lane:
            return oriented(node, on_lane(point, how), _S_AXIS)
        located = _in_lane(node, point, f"{how}: ")
        return (
            replace(located, notes=(*located.notes, _MIRRORED))
            if against and (lanes or point.offset)
            else located
        )

    def _travel(
        self, node: Node, attribute: str, start: RoadPoint, ds: float, go: Callable[[], Advanced]
    ) -> Advanced:
        name = node.word("entityRef")
        try:
            return go()
        except ForkError as fork:
            if moved := self._along_route(name, start, ds):
                return moved
            raise UnknownError(
                f"only a run can tell which way it lies through junction {fork.junction_id}"
            ) from fork
        except BrokenRoadError as error:
            raise self._roads.broken(node, attribute, "a road on the way", error) from error
        except RoadEndError as end:
            if end.overshoot_m <= LENGTH_TOLERANCE_M and end.road is start.road:
                return Advanced(replace(start, s=start.road.clamp(start.s + ds)), flipped=False)
            message = (
                f"{attribute} = {number(node.number(attribute))} m from {name}, "
                f"at s = {number(start.s)} m, leads "
                f"{number(end.overshoot_m)} m past the end of road {end.road.id}, "
                "and no road goes on from there"
            )
            raise self._roads.fail(S_BEYOND_ROAD, node, attribute, message) from end

    def _along_route(self, name: str, start: RoadPoint, ds: float) -> Advanced | None:
        route_node = self._route_of(name)
        if route_node is None or (path_s := (route := self.route(route_node)).path_s(start)) is None:
            return None
        here = route.at(path_s)
        path_s += ds if here.along_s else -ds
        if not 0 <= path_s <= route.length or here.lane_id != start.lane_id:
            return None
        step = route.at(path_s)
        flipped = step.along_s != here.along_s
        return Advanced(
            step.road.lane_point(step.lane_id, step.s, -start.offset if flipped else start.offset), flipped
        )

    def _route(self, node: Node) -> RoutePath:
        waypoints = node.each("Waypoint")
        points = [
            self.road_coordinates(self.held_by(waypoint.need("Position")), node) for waypoint in waypoints
        ]
        if len(points) < 2:
            raise BrokenError
        try:
            return _planned(self._roads.needed_by(node), tuple(points), node.flag("closed", False))
        except BrokenRoadError as error:
            raise self._roads.broken(node, None, "a road on the way", error) from error
        except NoRouteError as error:
            point = points[error.index]
            message = (
                "no drivable way leads from the waypoint before "
                f"to lane {point.lane_id} of road {point.road.id}"
            )
            self._report.say(NO_ROUTE, waypoints[error.index], None, message)
            raise UnknownError(f"on its route {message}") from error

    def _on_route(self, node: Node) -> Located:
        routes = node.need("RouteRef").inline_or_listed("Route")
        if not routes:
            raise missing_entry(node)
        route, place = self.route(routes[0]), node.need("InRoutePosition").choice()
        what = f"the route {routes[0].name}"
        if place.tag == "FromCurrentEntity":
            name, reference = self._reference(place)
            return oriented(
                node,
                Located(reference.pose, f"where {name} is on {what}", reference.on_road),
                f"that of {name}",
            )
        path_s = self._roads.within(place, "pathS", route.length, what, S_BEYOND_PATH)
        step, how = route.at(path_s), f"{number(path_s)} m along {what}"
        if place.tag == "FromRoadCoordinates":
            return oriented(
                node, on_road(step.road.point(step.s, place.number("t")), how, step.along_s), "the route"
            )
        lane_id = self._roads.lane_on(step.road, step.s, place.integer("laneId"), place, "laneId")
        located = _in_lane(
            node, step.road.lane_point(lane_id, step.s, place.number("laneOffset", 0.0)), f"{how}: "
        )
        return (
            replace(located, notes=(*located.notes, _LATE))
            if node.children[-1].tag == "Orientation"
            else located
        )

    def _on_trajectory(self, node: Node) -> Located:
        source = trajectory_in(node)
        path, what = self.trajectory(source).path, f"the trajectory {source.name}"
        s, t = self._roads.within(node, "s", path.length, what, S_BEYOND_PATH), node.number("t", 0.0)
        how = f"{number(s)} m along {what}" + (f" and {number(t)} m to its left" if t else "")
        return oriented(node, Located(path.pose(s).moved(0, t), how, height_given=False), "the trajectory")

    def _geographic(self, node: Node) -> Located:
        from roadlens.geometry.projection import project

        names = ("latitude", "longitude")
        if not all(node.has(name) or node.has(f"{name}Deg") for name in names):
            raise self._roads.fail(
                INVALID_POSITION, node, None, "a GeoPosition needs a latitude and a longitude"
            )
        latitude, longitude = (
            node.number(f"{name}Deg", math.degrees(node.number(name, 0.0))) for name in names
        )
        if abs(latitude) > 90 or abs(longitude) > 360:
            message = (
                f"{number(latitude)}°, {number(longitude)}° is no place on earth; "
                "without Deg the unit is radians"
            )
            raise self._roads.fail(INVALID_POSITION, node, None, message)
        network = self._roads.needed_by(node)
        if not network.geo_reference:
            raise UnknownError("the road file has no geoReference, so the simulator chooses the projection")
        try:
            x, y, _ = network.from_projected(*project(network.geo_reference, latitude, longitude))
        except ValueError as error:
            raise UnknownError(f"the road's geoReference cannot place it: {error}") from error
        point = network.locate(x, y)
        z = (point.road.pose(point.s, point.t).z if point else 0.0) + node.number(
            "altitude", node.number("height", 0.0)
        )
        how = f"{number(latitude, 7)}°, {number(longitude, 7)}° through the road's geoReference"
        return oriented(node, Located(Pose(x, y, z), how), "the world's x axis")


def _planned(network: RoadNetwork, waypoints: tuple[RoadPoint, ...], closed: bool) -> RoutePath:
    """Routes outlive edits and variations, and go with their network."""
    known = _ROUTES.setdefault(network, {})
    if (route := known.get((waypoints, closed))) is None:
        if len(known) > _MOST_ROUTES_KEPT:
            known.clear()
        route = known[waypoints, closed] = plan_route(network, waypoints, closed)
    return route


def lane_beside(lane_id: int, lanes: int) -> int:
    """Lane 0 has no width, so it is skipped."""
    target = lane_id + lanes
    return target + (1 if lanes > 0 else -1) if lane_id and target * lane_id <= 0 else target


def lanes_between(lane_id: int, target: int) -> int:
    """Undoes `lane_beside`."""
    lanes = target - lane_id
    return lanes - (1 if lanes > 0 else -1) if target * lane_id < 0 else lanes


def _in_lane(node: Node, point: RoadPoint, how: str) -> Located:
    along_s = point.lane_id == 0 or point.road.drives_along_s(point.lane_id)
    shift = f", shifted by {number(point.offset)} m in t" if point.offset else ""
    located = on_lane(
        point, f"{how}the centre of lane {point.lane_id} of road {point.road.id}{shift}", along_s
    )
    result = oriented(node, located, _DRIVING_DIRECTION)
    matters = not along_s and not result.how.endswith("absolute")
    return replace(result, notes=(*result.notes, _FROM_DRIVING_DIRECTION)) if matters else result


_READERS: dict[str, Callable[[Positions, Node], Located]] = {
    "WorldPosition": Positions._world,
    "RelativeWorldPosition": Positions._relative_world,
    "RelativeObjectPosition": Positions._relative_object,
    "RoadPosition": Positions._road,
    "RelativeRoadPosition": Positions._relative_road,
    "LanePosition": Positions._lane,
    "RelativeLanePosition": Positions._relative_lane,
    "RoutePosition": Positions._on_route,
    "TrajectoryPosition": Positions._on_trajectory,
    "GeoPosition": Positions._geographic,
}
POSITION_TAGS = tuple(_READERS)
