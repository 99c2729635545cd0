"""Where everything is: the entities after Init, and every position that does not need a run."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from roadlens.openscenario.entities import Entities
from roadlens.openscenario.located import Located
from roadlens.openscenario.nodes import BrokenError, Node, UnknownError
from roadlens.openscenario.positions import MAX_MAGNITUDE, POSITION_TAGS, Positions
from roadlens.openscenario.report import Report
from roadlens.openscenario.roads import Roads
from roadlens.openscenario.rules.references import CYCLE
from roadlens.openscenario.rules.roads import S_BEYOND_PATH
from roadlens.openscenario.spacing import Body, spaced
from roadlens.openscenario.speeds import start_speed
from roadlens.openscenario.storyboard import Action, Storyboard
from roadlens.openscenario.trajectories import trajectory_in
from roadlens.openscenario.tree import Tree
from roadlens.source.wording import number

PLACING_TAGS = ("TeleportAction", "AddEntityAction")
_HARMLESS_TAGS = ("VisibilityAction", "LightStateAction", "AnimationAction")


@dataclass(eq=False)
class Step:
    """One thing in Init that puts an entity somewhere."""

    entity: str
    node: Node
    order: int
    references: list[Node] = field(default_factory=list)
    """The nodes below it that name another entity."""
    result: Located | UnknownError = field(default_factory=BrokenError)

    def located(self) -> Located:
        if isinstance(self.result, UnknownError):
            raise type(self.result)(*self.result.args)
        return self.result


class World:
    def __init__(
        self, tree: Tree, entities: Entities, storyboard: Storyboard, roads: Roads, report: Report
    ) -> None:
        self._entities, self._storyboard, self._roads, self._report = entities, storyboard, roads, report
        self._in_catalog = tree.root.child("Catalog") is not None
        self.positions = Positions(roads, report, self._entity_at, self._route_of)
        self.action_at = {action.node: action for action in storyboard.actions}
        self.towed_by = self._towing()
        self._moved = {name for action in storyboard.actions if _moves(action) for name in action.actors}
        self.steps = self._collect_steps()
        self._step_at = {step.node: step for steps in self.steps.values() for step in steps}
        self._place_entities()
        self._check_everything(tree)

    def start(self, name: str) -> Located:
        """Where an entity stands after Init. Raises `UnknownError`."""
        if self.steps.get(name):
            return self.steps[name][-1].located()
        if self._in_catalog:
            raise UnknownError(f"it depends on {name}, which only a scenario has")
        if name not in self._entities.declarations:
            raise BrokenError(f"there is no entity {name}")
        raise UnknownError(f"Init gives {name} no position")

    def stands_still(self, name: str) -> bool:
        """Whether nothing in the scenario can move an entity once Init has placed it."""
        entity = self._entities.by_name.get(name)
        if entity is None or name in self.towed_by or entity.node.child("ObjectController"):
            return False
        return name not in self._moved

    def on_trajectory(self, action: Node, name: str) -> Located:
        """Where a `FollowTrajectoryAction` puts its actor as it starts."""
        source = trajectory_in(action)
        trajectory, what, s = self.positions.trajectory(source), f"the trajectory {source.name}", 0.0
        if action.has("initialDistanceOffset"):
            s = self._roads.within(
                action, "initialDistanceOffset", trajectory.path.length, what, S_BEYOND_PATH
            )
        first = trajectory.vertices[0] if trajectory.vertices else None
        how = f"{number(s)} m along {what}" if s else f"the start of {what}"
        located = Located(trajectory.path.pose(s), how, height_given=bool(first and first.height_given))
        if (heading := trajectory.given_heading_rad(s)) is not None:
            return replace(located, pose=replace(located.pose, heading_rad=heading), heading_given=True)
        if first and trajectory.path.length == 0:
            return replace(first, how=how)
        timed = action.each("TimeReference", "Timing")
        if not timed and start_speed(self._storyboard, name) < 0:
            return replace(located.turned(math.pi), how=f"{how}, which it follows in reverse gear")
        return located

    def _towing(self) -> dict[str, tuple[str, Node]]:
        """By trailer, the entity that tows it and the node that says so."""
        return {
            trailer: (name, link)
            for name, entity in self._entities.by_name.items()
            for link in (entity.body.each("Trailer", "TrailerRef") if entity.body else ())
            if (trailer := link.text("entityRef")) in self._entities.by_name and trailer is not None
        }

    def _collect_steps(self) -> dict[str, list[Step]]:
        steps = defaultdict(list)
        for order, action in enumerate(self._storyboard.actions):
            if action.holder is None and _places(action.node):
                references = [node for node in action.node.walk() if node.has("entityRef")]
                for name in action.actors:
                    steps[name].append(Step(name, action.node, order, references))
        for name, (_, link) in self.towed_by.items():
            steps[name].append(Step(name, link, len(self._storyboard.actions)))
        for own in steps.values():
            # A trajectory takes hold as the run starts, wherever in Init it is written.
            own.sort(key=lambda step: step.node.tag == "FollowTrajectoryAction")
        return dict(steps)

    def _step_meant(self, step: Step, name: str) -> Step | None:
        """The step that has put an entity where `step` finds it. One that is set up later is placed first."""
        steps = self.steps.get(name, [])
        if name == step.entity:
            return steps[steps.index(step) - 1] if steps[0] is not step else None
        earlier = [other for other in steps if other.order <= step.order]
        return (earlier or steps)[-1] if steps else None

    def _place_entities(self) -> None:
        needs: dict[Step, dict[Step, Node]] = {}
        for step in (step for steps in self.steps.values() for step in steps):
            named = [(node.text("entityRef") or "", node) for node in step.references]
            tower = [(self.towed_by[step.entity][0], step.node)] if step.node.tag == "TrailerRef" else []
            meant = (
                (self._step_meant(step, name), node)
                for name, node in (*named, *tower, (step.entity, step.node))
            )
            needs[step] = {other: node for other, node in meant if other}
        sorter = TopologicalSorter(needs)
        try:
            sorter.prepare()
        except CycleError as error:
            loop: list[Step] = error.args[1][::-1]
            message = f"these positions depend on one another: {' needs '.join(step.entity for step in loop)}"
            self._report.say(CYCLE, needs[loop[0]][loop[1]], "entityRef", message)
        while ready := sorter.get_ready():
            for step in ready:
                try:
                    step.result = self._carry_out(step)
                except UnknownError as error:
                    step.result = error.with_traceback(None)
            sorter.done(*ready)

    def _carry_out(self, step: Step) -> Located:
        node = step.node
        if node.tag in PLACING_TAGS:
            return self.positions.held_by(node.need("Position"))
        if node.tag == "FollowTrajectoryAction":
            return self.on_trajectory(node, step.entity)
        if node.tag == "TrailerRef":
            return self._hitched(step)
        actor, other = (self._body(step, name) for name in (step.entity, node.word("entityRef")))
        if node.has("distance"):
            distance = node.number("distance")
        else:
            distance = node.number("timeGap", 0.0) * abs(start_speed(self._storyboard, other.name))
        if not abs(distance) <= MAX_MAGNITUDE:
            raise UnknownError(f"its distance to {other.name} is beyond any road")
        return spaced(node, actor, other, distance, self._roads.network)

    def _hitched(self, step: Step) -> Located:
        tower = self.towed_by[step.entity][0]
        tractor, trailer = (self._entities.by_name[name].body for name in (tower, step.entity))
        hitch, coupler = (
            tractor and tractor.child("TrailerHitch"),
            trailer and trailer.child("TrailerCoupler"),
        )
        if not hitch or not coupler:
            return self._during(step, step.entity)
        pose = self._during(step, tower).pose.moved(hitch.number("dx") - coupler.number("dx"))
        return Located(pose, f"hitched behind {tower}")

    def _body(self, step: Step, name: str) -> Body:
        located, entity = self._during(step, name), self._entities.by_name.get(name)
        return Body(name, located, self.positions.lane_under(located), entity.size if entity else None)

    def _during(self, step: Step, name: str) -> Located:
        if meant := self._step_meant(step, name):
            return _through(name, meant)
        if name == step.entity:
            raise UnknownError(f"it counts from {name} itself, which has no position yet")
        return self.start(name)

    def _entity_at(self, node: Node, name: str | None) -> Located:
        action = next((self.action_at[outer] for outer in node.ancestors() if outer in self.action_at), None)
        if name is None:
            if action is None or len(action.actors) != 1 or node.ancestor("TrajectoryPosition"):
                raise UnknownError("it starts wherever its actor is, which only a run can tell")
            name = action.actors[0]
        if action and action.node in self._step_at:
            return self._during(self._step_at[action.node], name)
        start = _through(name, self.steps[name][-1]) if name in self.steps else None
        if start and (self.stands_still(name) or (action and self._is_before_any_move(action, name))):
            return start
        if start is None and (self._in_catalog or name not in self._entities.declarations):
            return self.start(name)
        raise UnknownError(f"it is relative to {name}, which moves; only a run can tell where it is then")

    def _is_before_any_move(self, action: Action, name: str) -> bool:
        storyboard = self._storyboard
        return storyboard.starts_at_zero(action) and not any(
            other.holder and other is not action and _places(other.node) and storyboard.starts_at_zero(other)
            for other in storyboard.actions_of[name]
            if other.node.tag != "FollowTrajectoryAction"
        )

    def _route_of(self, name: str) -> Node | None:
        """The entity's Init route, if that does not itself depend on where entities are."""
        actions = (
            a for a in self._storyboard.actions_of[name] if not a.holder and a.node.tag == "AssignRouteAction"
        )
        routes = [route for action in actions for route in action.node.inline_or_listed("Route")]
        return routes[-1] if routes and not any(node.has("entityRef") for node in routes[-1].walk()) else None

    def _check_everything(self, tree: Tree) -> None:
        for node in tree.all(*POSITION_TAGS):
            with suppress(UnknownError):
                self.positions.locate(node)
        for node in tree.all("Trajectory"):
            with suppress(UnknownError):
                self.positions.trajectory(node)
        for node in tree.all("Route") if self._roads.network else ():
            with suppress(UnknownError):
                self.positions.route(node)
        for node in tree.all("RoadCursor"):
            with suppress(UnknownError):
                road = self._roads.road(node)
                s = self._roads.s_on(road, node) if node.has("s") else 0.0
                for lane in node.each("Lane"):
                    self._roads.lane_on(road, s, lane.integer("id"), lane, "id")


def _through(name: str, step: Step) -> Located:
    try:
        return step.located()
    except BrokenError:
        raise BrokenError(f"the position of {name} has an error") from None


def _places(node: Node) -> bool:
    if node.tag == "LongitudinalDistanceAction":
        return node.child("DynamicConstraints") is None
    return node.tag in (*PLACING_TAGS, "FollowTrajectoryAction")


def _moves(action: Action) -> bool:
    node = action.node
    if node.tag == "SpeedAction":
        targets = node.each("SpeedActionTarget", "AbsoluteTargetSpeed")
        return not targets or targets[0].values.get("value") != 0
    return node.tag not in _HARMLESS_TAGS and (action.holder is not None or node.tag not in PLACING_TAGS)
