"""OSM text to tables, in one pass of libxml2 that builds no tree."""

import math
import re
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from lxml import etree

from roadlens.geometry.pose import Floats
from roadlens.geometry.ragged import Bools, Ints, offsets_of, runs
from roadlens.lanelet.elements import (
    NO_ID,
    NODE_NUMBERS,
    Dropped,
    Elements,
    Member,
    Nodes,
    Relation,
    Site,
    Way,
)
from roadlens.source.findings import Finding
from roadlens.source.progress import Progress, no_progress
from roadlens.source.text import Document
from roadlens.source.xml import SAFE_PARSER_OPTIONS, parse_xml
from roadlens.source.xml_faults import encoding_findings, refused_doctype

_BLOCK = 1 << 17
_WHOLE_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,19}\s*")
_Attributes = Mapping[str, str]


def read_elements(
    document: Document, progress: Progress = no_progress
) -> tuple[Elements | None, list[Finding]]:
    """No elements, and one error, for a document that is not well formed."""
    if refusal := refused_doctype(document):
        return None, [refusal]
    text, tables = document.text, _Tables()
    target = _without_namespaces(tables.target()) if "xmlns=" in text else tables.target()
    parser = etree.XMLParser(target=target, **SAFE_PARSER_OPTIONS)
    try:
        for start in range(0, len(text), _BLOCK):
            progress(start / len(text), "reading the map")
            parser.feed(text[start : start + _BLOCK].encode(errors="replace"))
            tables.pack(spare=1)
        parser.close()
    except etree.XMLSyntaxError:
        # A parser that is fed in blocks places faults less well.
        tree, findings = parse_xml(document)
        if tree is None:
            return None, findings
        raise
    return tables.elements(escaped="&" in text), encoding_findings(document)


def _without_namespaces(target: Any) -> Any:
    return SimpleNamespace(
        start=lambda name, attributes: target.start(name.rpartition("}")[2], attributes),
        end=lambda name: target.end(name.rpartition("}")[2]),
        close=target.close,
    )


def id_in(text: str | None) -> int:
    value = int(text) if text and _WHOLE_NUMBER.fullmatch(text) else NO_ID
    return value if NO_ID < value < -NO_ID else NO_ID


def number_in(text: str | None) -> float:
    """NaN for nothing, and infinity for what is not a number."""
    if not text or text.isspace():
        return math.nan
    try:
        value = float(text) if _plain(text) else math.inf
    except ValueError:
        return math.inf
    return value if math.isfinite(value) else math.inf


def _plain(text: str) -> bool:
    """Python also reads digits of other scripts, underscores and `nan`; Lanelet2 does not."""
    return text.isascii() and not any(letter in text for letter in "_nN")


def _ids(texts: Sequence[Any]) -> Ints:
    try:
        if _plain("".join(texts)):
            return np.fromiter(map(int, texts), np.int64, len(texts))
    except (TypeError, ValueError, OverflowError):
        pass
    return np.array([id_in(text) for text in texts], np.int64)


def _numbers(texts: Sequence[Any]) -> Floats:
    if not any(texts):
        return np.full(len(texts), np.nan)
    try:
        if _plain("".join(texts)):
            return np.fromiter(map(float, texts), np.float64, len(texts))
    except (TypeError, ValueError):
        pass
    return np.array([number_in(text) for text in texts])


class _Kind:
    """The elements of one kind, in the order of the text."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.attributes: list[_Attributes] = []
        self.tags: list[dict[str, str]] = []
        self.first_children: list[int] = []
        self.ids: list[Ints] = [np.empty(0, np.int64)]
        self.deleted: list[bool] = []

    def pack(self, count: int) -> list[_Attributes]:
        packed, self.attributes[:count] = self.attributes[:count], []
        self.ids.append(_ids([attributes.get("id") for attributes in packed]))
        self.deleted += [attributes.get("action") == "delete" for attributes in packed]
        return packed

    def sort(self, deleted: list[Dropped], refused: list[Dropped]) -> tuple[Ints, Ints]:
        """The ids that count, rising, and their ordinals. The first of an id wins, as in Lanelet2."""
        ids, gone = np.concatenate(self.ids), np.array(self.deleted, bool)
        candidates = np.flatnonzero(~gone & (ids != NO_ID))
        kept, firsts = np.unique(ids[candidates], return_index=True)
        unwanted: Bools = ~gone
        unwanted[candidates[firsts]] = False
        for dropped, which in ((deleted, gone), (refused, unwanted)):
            dropped += [Dropped(int(ids[i]), Site(self.name, i)) for i in np.flatnonzero(which).tolist()]
        return kept, candidates[firsts]


class _Tables:
    def __init__(self) -> None:
        self.nodes, self.ways, self.relations = _Kind("node"), _Kind("way"), _Kind("relation")
        self.numbers: dict[str, list[Floats]] = {name: [] for name in NODE_NUMBERS}
        self.ref_texts: list[str | None] = []
        self.refs: list[Ints] = []
        self.ref_count = 0
        self.members: list[_Attributes] = []

    def target(self) -> Any:
        """`start` runs once for each element of the file, and so does as little as it can."""
        nodes, ways, relations = self.nodes, self.ways, self.relations
        kinds = {"node": nodes, "way": ways, "relation": relations}
        ref_texts, members = self.ref_texts, self.members
        opened: set[str] = set()
        tags: dict[Any, Any] = {}

        def start(name: str, attributes: _Attributes) -> None:
            nonlocal tags
            if name == "tag":
                if opened:
                    tags[attributes.get("k", "")] = attributes.get("v", "")
            elif name == "nd":
                if "way" in opened:
                    ref_texts.append(attributes.get("ref"))
            elif kind := kinds.get(name):
                opened.add(name)
                tags = {}
                kind.attributes.append(attributes)
                kind.tags.append(tags)
                if kind is not nodes:
                    kind.first_children.append(
                        self.ref_count + len(ref_texts) if kind is ways else len(members)
                    )
            elif name == "member" and "relation" in opened:
                members.append(attributes)

        return SimpleNamespace(start=start, end=opened.discard, close=opened.clear)

    def pack(self, spare: int) -> None:
        """Turns texts into arrays, but for the `spare` last nodes, whose tags may be yet to come."""
        count = max(len(self.nodes.attributes) - spare, 0)
        attributes = self.nodes.pack(count)
        tags, self.nodes.tags[:count] = self.nodes.tags[:count], []
        for name, column in self.numbers.items():
            holders = attributes if name in ("lat", "lon") else tags
            column.append(_numbers([node.get(name) for node in holders]))
        for kind in (self.ways, self.relations):
            kind.pack(len(kind.attributes))
        self.refs.append(_ids(self.ref_texts))
        self.ref_count += len(self.ref_texts)
        self.ref_texts.clear()

    def elements(self, escaped: bool) -> Elements:
        self.pack(spare=0)
        if escaped:
            # Without entity expansion libxml2 hands an ampersand to its target in this form.
            for tags in (*self.ways.tags, *self.relations.tags):
                tags.update({key: value.replace("&#38;", "&") for key, value in tags.items()})
        deleted: list[Dropped] = []
        refused: list[Dropped] = []
        ids, ordinals = self.nodes.sort(deleted, refused)
        nodes = Nodes(
            ids, ordinals, {name: np.concatenate(parts)[ordinals] for name, parts in self.numbers.items()}
        )

        ids, ordinals = self.ways.sort(deleted, refused)
        ways = {
            id: Way(id, Site("way", ordinal), self.ways.tags[ordinal], row)
            for row, (id, ordinal) in enumerate(zip(ids.tolist(), ordinals.tolist(), strict=True))
        }
        firsts = np.array([*self.ways.first_children, self.ref_count])
        counts = np.diff(firsts)[ordinals]
        refs = np.concatenate(self.refs)[runs(firsts[ordinals], counts)]
        relations = self._relations(*self.relations.sort(deleted, refused))
        return Elements(nodes, ways, relations, refs, offsets_of(counts), deleted, refused)

    def _relations(self, ids: Ints, ordinals: Ints) -> dict[int, Relation]:
        refs = _ids([member.get("ref") for member in self.members]).tolist()
        members = [
            Member(member.get("type", ""), ref, member.get("role", ""))
            for member, ref in zip(self.members, refs, strict=True)
        ]
        firsts = [*self.relations.first_children, len(members)]
        return {
            id: Relation(id, Site("relation", i), self.relations.tags[i], members[firsts[i] : firsts[i + 1]])
            for id, i in zip(ids.tolist(), ordinals.tolist(), strict=True)
        }
