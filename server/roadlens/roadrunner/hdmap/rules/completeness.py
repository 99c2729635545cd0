"""Each kind of element that the `.rrhd` will not hold, once, with its count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadlens.lanelet.map import LaneletMap
from roadlens.lanelet.speeds import speed_limits
from roadlens.roadrunner.hdmap.inventory import Inventory
from roadlens.roadrunner.hdmap.model import Source
from roadlens.source.findings import Severity
from roadlens.source.rules import Problem, rule
from roadlens.source.text import Span
from roadlens.source.wording import counted

_ADVICE = {
    "curbstone way": " as barriers; name an asset as map_assets.barriers.curbstone in roadlens.toml",
    "traffic_light way": "; RoadRunner ignores signals on import",
}


class Outlook(NamedTuple):
    map: LaneletMap
    inventory: Inventory

    def first_of(self, sources: Sequence[Source]) -> Span:
        return self.map.places.attribute(min(source.site for source in sources))


@rule("roadrunner-map-omits", Severity.WARNING)
def map_omits(outlook: Outlook) -> Iterator[Problem]:
    """The map has a kind of element that a RoadRunner HD Map will not hold.

    It stands on the first element of the kind. The conversion's report lists them all.

    Bad:
    ```xml
    <way id="20"><nd ref="2"/><nd ref="4"/><tag k="type" v="traffic_light"/></way>
    ```

    Good:
    ```xml
    <way id="20"><nd ref="3"/><nd ref="4"/><tag k="type" v="guard_rail"/></way>
    ```
    """
    for kind, sources in outlook.inventory.omitted.items():
        # A way may be unused only because the lanelet that means it has a fault.
        if not (outlook.map.unusable and kind.startswith("unused ")):
            message = f"the .rrhd will not hold {counted(len(sources), kind)}{_ADVICE.get(kind, '')}"
            yield Problem(outlook.first_of(sources), message)


@rule("roadrunner-map-extras", Severity.INFO)
def map_extras(outlook: Outlook) -> Iterator[Problem]:
    """Stop lines, crosswalks, other curve markings and speed limits need a step in MATLAB.

    Their fields in the `.rrhd` format are not published. The conversion writes them to a file beside the
    map, with a MATLAB function that adds them.

    Bad:
    ```xml
    <way id="20"><nd ref="2"/><nd ref="4"/><tag k="type" v="stop_line"/></way>
    ```

    Good:
    ```xml
    <way id="10"><nd ref="1"/><nd ref="2"/><tag k="type" v="line_thin"/><tag k="subtype" v="solid"/></way>
    ```
    """
    inventory, lanelets = outlook.inventory, outlook.map.lanelets.relations
    kinds: defaultdict[str, list[Source]] = defaultdict(list)
    for way, asset in inventory.markings:
        kinds[f"{asset.name} way"].append(way)
    kinds["crosswalk"] += [lanelets[row] for row in inventory.crosswalks]
    kinds["custom curve marking"] += [marking.source for marking in inventory.placed.curve_markings]
    limits = speed_limits(outlook.map)
    kinds["speed limit"] += [lanelets[row] for row in inventory.lanes.tolist() if limits[row] is not None]
    for kind, sources in kinds.items():
        if sources:
            held = " other than as lane metadata" if kind == "speed limit" else ""
            message = (
                f"the .rrhd will not hold {counted(len(sources), kind)}{held} "
                "until you run the MATLAB function that the conversion writes beside it"
            )
            yield Problem(outlook.first_of(sources), message)


@rule("placed-object", Severity.WARNING)
def placed_object(outlook: Outlook) -> Iterator[Problem]:
    """A `custom:` sign, object, curve marking or lane group lacks what it needs, and is left out.

    Bad:
    ```xml
    <way id="20"><nd ref="2"/><nd ref="4"/></way>
    <relation id="200"><tag k="type" v="custom:lane_group"/></relation>
    ```

    Good:
    ```xml
    <way id="20"><nd ref="1"/><nd ref="2"/></way>
    <relation id="200">
      <member type="way" role="geometry" ref="20"/><member type="relation" role="lane_forward" ref="100"/>
      <tag k="type" v="custom:lane_group"/>
    </relation>
    ```
    """
    for relation, key, message in outlook.inventory.placed.faults:
        if message:
            yield Problem(
                outlook.map.places.tag(relation.site, key), f"relation {relation.id} is left out: {message}"
            )
