"""What Lanelet2's subtypes are in RoadRunner."""

from roadlens.lanelet.elements import Tags
from roadlens.lanelet.lanelets import Lanelets
from roadlens.lanelet.tags import MOTOR_SUBTYPES, subtype_of, type_of
from roadlens.roadrunner.hdmap.assets import Asset, Overrides, find_asset
from roadlens.roadrunner.hdmap.model import LaneType, TravelDirection

PAINTED_TYPES = ("line_thin", "line_thick")
_LANE_TYPES = {
    **dict.fromkeys(MOTOR_SUBTYPES, LaneType.DRIVING),
    **dict.fromkeys(("emergency_lane", "road_shoulder"), LaneType.SHOULDER),
    **dict.fromkeys(("walkway", "sidewalk", "pedestrian_lane"), LaneType.SIDEWALK),
    "bicycle_lane": LaneType.BIKING,
    "parking": LaneType.PARKING,
    "curb": LaneType.CURB,
}


def lane_type(subtype: str) -> LaneType:
    return _LANE_TYPES.get(subtype, LaneType.RESTRICTED)


def travel_direction(lanelets: Lanelets, row: int) -> TravelDirection:
    if lane_type(lanelets.subtypes[row]) in (LaneType.SIDEWALK, LaneType.CURB):
        return TravelDirection.UNDIRECTED
    return TravelDirection.BIDIRECTIONAL if lanelets.two_way[row] else TravelDirection.FORWARD


def marking_of(tags: Tags, overrides: Overrides) -> tuple[Asset | None, bool]:
    """A boundary's paint, and whether it is flipped laterally."""
    if type_of(tags) not in PAINTED_TYPES:
        return None, False
    pattern, colour = subtype_of(tags), tags.get("color", "")
    if own := find_asset(overrides, "markings", f"{pattern}_{colour}", pattern):
        return own, False
    if pattern == "solid_dashed":
        return find_asset(overrides, "markings", f"dashed_solid_{colour}", "dashed_solid"), True
    return None, False
