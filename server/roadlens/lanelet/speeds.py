"""Speed limits. As in Lanelet2's traffic rules, a regulatory element wins over a lanelet's own tag."""

from functools import cache

from roadlens.lanelet.elements import Elements, Relation
from roadlens.lanelet.map import LaneletMap
from roadlens.lanelet.tags import sign_speed_kph, speed_kph, subtype_of


def posted_limits(map: LaneletMap) -> dict[int, float]:
    """In km/h, by the id of each `speed_limit` element whose speed can be told."""
    elements = map.relations_by_type["regulatory_element"]
    limits = {e.id: _posted(map.elements, e) for e in elements if subtype_of(e.tags) == "speed_limit"}
    return {id: limit for id, limit in limits.items() if limit is not None}


def _posted(elements: Elements, element: Relation) -> float | None:
    signs = (elements.ways.get(member.ref) for member in element.having("refers") if member.kind == "way")
    codes = [subtype_of(sign.tags) for sign in signs if sign]
    codes += [element.tags.get(key, "") for key in ("sign_type", "speed_limit")]
    return next((speed for speed in map(sign_speed_kph, codes) if speed is not None), None)


def speed_limits(map: LaneletMap) -> list[float | None]:
    """In km/h, by lanelet row. Of several posted limits the lowest holds."""
    tagged = cache(speed_kph)
    limits = [tagged(lanelet.tags.get("speed_limit", "")) for lanelet in map.lanelets.relations]
    for id, limit in sorted(posted_limits(map).items(), key=lambda item: -item[1]):
        for user in map.users_of_relations.get(id, ()):
            if (row := map.lanelets.row_by_id.get(user.id)) is not None:
                limits[row] = limit
    return limits
