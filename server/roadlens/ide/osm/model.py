"""A map file as the editor and the command hold it."""

from collections.abc import Iterator
from dataclasses import dataclass

from roadlens.ide import settings
from roadlens.ide.language import Context
from roadlens.lanelet import projector
from roadlens.lanelet.coordinates import Stated
from roadlens.lanelet.map import LaneletMap
from roadlens.lanelet.places import Places
from roadlens.lanelet.reader import read_elements
from roadlens.lanelet.rules.structure import NOT_LANELET2, NOT_LANELET2_MESSAGE
from roadlens.roadrunner.hdmap.assets import Overrides
from roadlens.roadrunner.hdmap.inventory import take_inventory
from roadlens.roadrunner.hdmap.rules.completeness import Outlook
from roadlens.source.files import UnreadableError, real_path
from roadlens.source.findings import Finding
from roadlens.source.rules import rules_in, run_checks
from roadlens.source.text import Document

MAP_RULES = rules_in("roadlens.lanelet.rules")
CONVERSION_RULES = rules_in("roadlens.roadrunner.hdmap.rules")


@dataclass(frozen=True, eq=False)
class MapFile:
    document: Document
    map: LaneletMap | None
    """None while the text is not well formed."""
    xml_findings: list[Finding]
    assets: Overrides

    @property
    def has_lanelets(self) -> bool:
        return bool(self.map and self.map.relations_by_type["lanelet"])


def analyse(document: Document, context: Context) -> MapFile:
    elements, faults = read_elements(document, context.progress)
    map = LaneletMap(Places(document), elements, _stated(document, context)) if elements else None
    return MapFile(document, map, faults, context.settings.map_assets)


def _stated(document: Document, context: Context) -> Stated | None:
    """The file beside the map is about this map alone, so it wins where it tells a place."""
    origin = context.settings.map_origin
    from_settings = Stated(origin, settings.FILE_NAME) if origin else None
    path = context.files.locate(real_path(document.path.parent), projector.FILE_NAME)
    if path is None:
        return from_settings
    try:
        found = context.files.parsed(path, projector.parse_projector_file)
    except UnreadableError as error:
        found = str(error)
    placeless = not isinstance(found, str) and not found.origin and not found.grid
    return from_settings if placeless and from_settings else Stated(found, projector.FILE_NAME)


def findings(file: MapFile, context: Context) -> Iterator[Finding]:
    if file.map is None:
        yield from file.xml_findings
    elif not file.has_lanelets:
        yield NOT_LANELET2.finding(file.map.places.root(), NOT_LANELET2_MESSAGE)
    else:
        yield from file.xml_findings
        yield from run_checks(MAP_RULES, file.map)
        yield from run_checks(CONVERSION_RULES, Outlook(file.map, take_inventory(file.map, file.assets)))
