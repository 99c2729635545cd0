"""From the text of an `.xodr` to its road network."""

from dataclasses import dataclass

from roadlens.opendrive.network import RoadNetwork
from roadlens.source.findings import Finding, Severity
from roadlens.source.rules import Rule
from roadlens.source.text import Document
from roadlens.source.xml import XmlDocument, parse_xml

ROAD_FILE_ROOT = Rule(
    "road-file-root",
    Severity.ERROR,
    """The root element of a road file is not `<OpenDRIVE>`.

    The file is of another format, or the name is misspelled. No road in it can be used.

    Bad:
    ```xml
    <OpenDrive><header revMajor="1" revMinor="8"/></OpenDrive>
    ```

    Good:
    ```xml
    <OpenDRIVE><header revMajor="1" revMinor="8"/></OpenDRIVE>
    ```
    """,
)


@dataclass(frozen=True, eq=False)
class RoadFile:
    document: Document
    xml: XmlDocument | None
    network: RoadNetwork | None
    findings: tuple[Finding, ...]
    """Only the faults of the XML and its root. The rules find the rest."""


def read_road_file(document: Document) -> RoadFile:
    xml, findings = parse_xml(document)
    if xml is None:
        return RoadFile(document, None, None, tuple(findings))
    if xml.root.tag != "OpenDRIVE":
        message = f"the root element of a road file must be <OpenDRIVE>, not <{xml.root.tag!s}>"
        return RoadFile(document, xml, None, (*findings, ROAD_FILE_ROOT.finding(xml.span(xml.root), message)))
    return RoadFile(document, xml, RoadNetwork(xml), tuple(findings))
