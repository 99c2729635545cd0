"""Signs: the asset for a code, and a box that faces the traffic."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
import shapely

from roadlens.geometry.feet import feet
from roadlens.geometry.pose import Floats
from roadlens.geometry.ragged import Ints, plan
from roadlens.lanelet.map import LaneletMap
from roadlens.lanelet.reader import number_in
from roadlens.lanelet.tags import sign_number
from roadlens.roadrunner.hdmap.assets import Asset, Overrides, find_asset
from roadlens.roadrunner.hdmap.inventory import Sign
from roadlens.roadrunner.hdmap.model import Placed, piece_id

UNKNOWN = "unknown"
_USUAL_SIZE_M, _SMALLEST_M, _LARGEST_M, _HALF_DEPTH_M = 0.6, 0.2, 6, 0.02
_MEANINGS = {
    **dict.fromkeys(("stop_sign", "stop", "jp_330-a", "de206", "usr1-1"), "stop"),
    **dict.fromkeys(("yield", "yield_sign", "de205", "usr1-2"), "yield"),
}
_REGIONS = (  # south, north, west, east
    ("jp", 24, 31, 122.9, 142.5),
    ("jp", 31, 34.7, 128.6, 142.5),
    ("jp", 34.7, 41.6, 131, 142.5),
    ("jp", 41.3, 45.6, 139.3, 146),
    ("de", 47.2, 55.1, 5.8, 15.1),
)


def country_of(map: LaneletMap) -> str:
    """Whose signs to use where a code does not tell."""
    points = map.coordinates.points[map.coordinates.placed]
    latitude, longitude = (len(points) and map.coordinates.degrees_at(*points[len(points) // 2, :2])) or (
        0,
        0,
    )
    return next((name for name, s, n, w, e in _REGIONS if s <= latitude <= n and w <= longitude <= e), "us")


def sign_asset(code: str, country: str, overrides: Overrides) -> Asset:
    country = code[:2].lower() if code[:2].lower() in ("jp", "de", "us") else country
    speed = sign_number(code)
    meaning = "speed" if speed is not None else _MEANINGS.get(code.lower())
    asset = find_asset(overrides, "signs", code, f"{meaning}_{country}", UNKNOWN)
    assert asset, "the stock has an asset for unknown signs"
    if "{N}" not in asset.path:
        return asset
    return asset._replace(name=f"{asset.name}_{speed}", path=asset.path.replace("{N}", str(speed)))


def place_signs(map: LaneletMap, signs: Sequence[Sign], lanes: Ints, overrides: Overrides) -> list[Placed]:
    if not signs:
        return []
    country, points = country_of(map), map.coordinates.points
    ends = np.array([points[sign.nodes[[0, -1]]] for sign in signs])
    bases = ends.mean(axis=1)
    # A sign may also be drawn as a closed outline.
    for i in np.flatnonzero([len(sign.nodes) > 2 for sign in signs]).tolist():
        outline = points[np.unique(signs[i].nodes)]
        bases[i] = (*outline[:, :2].mean(axis=0), outline[:, 2].min())
    placed = []
    for sign, base, (a, b), heading in zip(
        signs, bases.tolist(), ends, _headings(map, signs, bases, lanes), strict=True
    ):
        width = _size(math.dist(a[:2], b[:2]), _USUAL_SIZE_M)
        height = _size(number_in(sign.source.tags.get("height")), width)
        id = piece_id("sign" if sign.source.site.kind == "way" else "sign_relation", sign.source.id)
        # Lanelet2 draws a sign's lower edge.
        centre, sizes = (base[0], base[1], base[2] + height / 2), (_HALF_DEPTH_M, width / 2, height / 2)
        placed.append(
            Placed(id, sign.source, centre, sizes, (0, 0, heading), sign_asset(sign.code, country, overrides))
        )
    return placed


def _size(metres: float, otherwise: float) -> float:
    return metres if _SMALLEST_M <= metres <= _LARGEST_M else otherwise


def _headings(map: LaneletMap, signs: Sequence[Sign], bases: Floats, lanes: Ints) -> list[float]:
    """Against the nearest lane that a sign governs, or else the nearest of all."""
    lanelets = map.lanelets
    driven = lanes[lanelets.for_motors[lanes]] if lanelets.for_motors[lanes].any() else lanes
    if not len(driven):
        return [0.0] * len(signs)
    candidates = [_governed(map, sign) for sign in signs]
    if free := [i for i, rows in enumerate(candidates) if not rows]:
        tree = shapely.STRtree(lanelets.spines.take(driven).shapes())
        for i, nearest in tree.query_nearest(shapely.points(bases[free])).T:
            candidates[free[i]].append(driven[nearest])
    owners = np.repeat(np.arange(len(signs)), [len(rows) for rows in candidates])
    rows = np.concatenate(candidates)
    found = feet(lanelets.spines, rows, plan(bases)[owners])
    order = np.lexsort((rows, np.abs(found.offset).round(6), owners))
    best = order[np.searchsorted(owners, np.arange(len(signs)))]
    return [cmath.phase(-direction) for direction in lanelets.spines.directions[found.step[best]].tolist()]


def _governed(map: LaneletMap, sign: Sign) -> list[int]:
    ids = []
    for element in sign.elements:
        # Every lanelet at a junction has its right_of_way element, but the signs are for those that yield.
        yielding = [member.ref for member in element.having("yield") if member.kind == "relation"]
        ids += yielding or [user.id for user in map.users_of_relations.get(element.id, ())]
    rows = map.lanelets.row_by_id
    return [rows[id] for id in ids if id in rows]
