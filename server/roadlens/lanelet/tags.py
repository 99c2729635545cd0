"""What the values of tags mean."""

import re

from roadlens.lanelet.elements import Tags

_KPH_BY_UNIT = {
    "": 1,
    "km/h": 1,
    "kmh": 1,
    "kph": 1,
    "mph": 1.609344,
    "m/h": 1.609344,
    "m/s": 3.6,
    "mps": 3.6,
}
_SPEED = re.compile(r"\+?((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*([a-z/]*)")
_FASTEST_KPH = 1e6
_SPEED_SIGN = re.compile(r"(jp_?323|de274(?:[_.]1)?|usr2-1)-([0-9]{1,3})")
_KPH_BY_PLAIN_SIGN = {"de274": 30, "de274_1": 30, "de274.1": 30, "de310": 50}
PARTICIPANT = "participant:"
PEDESTRIAN_SUBTYPES = frozenset({"crosswalk", "walkway", "sidewalk", "stairs", "pedestrian_lane"})
MOTOR_SUBTYPES = frozenset({"", "road", "highway", "bus_lane", "play_street"})


def type_of(tags: Tags) -> str:
    return tags.get("type", "").partition("/")[0]


def subtype_of(tags: Tags) -> str:
    """Some tools write both into one tag: `traffic_sign/de205`."""
    return tags.get("subtype") or tags.get("type", "").partition("/")[2]


def is_yes(value: str | None) -> bool:
    return value is not None and value.strip().lower() in ("yes", "true", "1")


def is_no(value: str | None) -> bool:
    return value is not None and value.strip().lower() in ("no", "false", "0")


def admits_vehicles(tags: Tags) -> bool:
    """A lanelet that admits participants by name, such as `participant:bicycle`, admits no others."""
    admitted = [key for key in tags if key.startswith(PARTICIPANT) and is_yes(tags[key])]
    return not admitted or any(key.startswith("participant:vehicle") for key in admitted)


def speed_kph(text: str) -> float | None:
    match = _SPEED.fullmatch(text.strip().lower())
    if not match or match[2] not in _KPH_BY_UNIT:
        return None
    speed = float(match[1]) * _KPH_BY_UNIT[match[2]]
    return speed if speed < _FASTEST_KPH else None


def sign_number(code: str) -> int | None:
    """The number that a speed sign shows."""
    match = _SPEED_SIGN.fullmatch(code.lower())
    return int(match[2]) if match else None


def sign_speed_kph(code: str) -> float | None:
    """From a sign's code, or from a `sign_type` such as `50 km/h`."""
    if (shown := sign_number(code)) is not None:
        return shown * _KPH_BY_UNIT["mph" if code.lower().startswith("us") else ""]
    return _KPH_BY_PLAIN_SIGN.get(code.lower()) or speed_kph(code)
