"""Which of RoadRunner's assets stands for what. `roadlens.toml` overrides and extends the table."""

from collections.abc import Mapping
from typing import NamedTuple

Overrides = Mapping[str, str]
"""Paths by `table.name`."""

EXTENSIONS = {
    "markings": (".rrlms",),
    "lines": (".rrlms",),
    "crosswalks": (".rrcws",),
    "barriers": (".rrext", ".rrext.rrmeta"),
    "signs": (".svg", ".svg_rrx", ".rrsign", ".png", ".png_rrx", ".jpg", ".jpg_rrx"),
    "objects": (
        ".rrpa",
        *(f".{form}{end}" for form in ("fbx", "gltf", "glb", "obj") for end in ("", "_rrx")),
    ),
}
TABLES = ("markings", "lines", "crosswalks", "barriers", "signs")

_PATTERNS = {
    "solid": ("SolidSingle", "White"),
    "dashed": ("DashedSingle", "White"),
    "solid_solid": ("SolidDouble", "Yellow"),
    "dashed_dashed": ("DashedDouble", "White"),
    "dashed_solid": ("DashedSolid", "Yellow"),
}
_GERMAN, _AMERICAN = "Signs/Germany/Regulatory Signs", "Signs/US/Regulatory Signs"
_STOCK = {
    **{f"markings.{name}": f"Markings/{stem}{colour}.rrlms" for name, (stem, colour) in _PATTERNS.items()},
    **{
        f"markings.{name}_{colour.lower()}": f"Markings/{stem}{colour}.rrlms"
        for name, (stem, _) in _PATTERNS.items()
        for colour in ("White", "Yellow")
    },
    "lines.stop_line": "Markings/StopLine.rrlms",
    "lines.pedestrian_marking": "Markings/DashedSingleWhite.rrlms",
    "lines.bike_marking": "Markings/DashedSingleWhite.rrlms",
    "lines.zig-zag": "Markings/DashedSingleWhite.rrlms",
    "lines.zig_zag": "Markings/DashedSingleWhite.rrlms",
    "crosswalks.crosswalk": "Markings/SimpleCrosswalk.rrcws",
    "crosswalks.zebra_marking": "Markings/ContinentalCrosswalk.rrcws",
    "barriers.fence": "Extrusions/Fence.rrext",
    "barriers.guard_rail": "Extrusions/GuardRail.rrext",
    "barriers.jersey_barrier": "Extrusions/JerseyBarrier.rrext",
    "barriers.wall": "Extrusions/HighwayBorderwall01.rrext",
    "signs.stop_jp": "Signs/Japan/Regulatory Signs/Stop_JP_01.svg_rrx",
    "signs.stop_de": f"{_GERMAN}/Stop_DE.svg_rrx",
    "signs.stop_us": f"{_AMERICAN}/Stop_US.svg",
    "signs.yield_jp": "Signs/Japan/Auxiliary Signs/Yield_JP.svg_rrx",
    "signs.yield_de": f"{_GERMAN}/Yield_DE.svg_rrx",
    "signs.yield_us": f"{_AMERICAN}/Yield_US.svg",
    "signs.speed_jp": "Signs/Japan/Regulatory Signs/MaxSpeedLimit_{N}_JP.svg_rrx",
    "signs.speed_de": f"{_GERMAN}/MaxSpeed_{{N}}_DE.svg_rrx",
    "signs.speed_us": f"{_AMERICAN}/SpeedLimit_{{N}}_US.svg_rrx",
    "signs.unknown": "Signs/US/White_Blank_US.svg",
}


class Asset(NamedTuple):
    kind: str
    """A key of `EXTENSIONS`."""
    name: str
    path: str

    @property
    def id(self) -> str:
        return f"{self.kind}_{self.name}"

    @property
    def fault(self) -> str | None:
        """Why RoadRunner would not import it."""
        extensions = EXTENSIONS[self.kind]
        return None if self.path.lower().endswith(extensions) else f"must end in {' or '.join(extensions)}"


def find_asset(overrides: Overrides, table: str, *names: str) -> Asset | None:
    """The first of the names that the table has, in any letter case."""
    for name in map(str.lower, names):
        key = f"{table}.{name}"
        if key in overrides or key in _STOCK:
            return Asset(table, name, overrides.get(key) or f"Assets/{_STOCK[key]}")
    return None
