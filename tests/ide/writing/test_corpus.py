"""On a copy of the NCAP scenarios, renames and conversions leave `roadlens positions` as it was."""

import json
import re
import shutil

import pytest

from roadlens.ide.writing import features, renaming
from roadlens.openscenario.values import text_of
from roadlens.source.findings import Edit, RefusalError, apply_edits
from tests.ide.writing.desk import Desk

SUFFIX = "_renamed"


@pytest.fixture
def ncap(corpus, tmp_path):
    shutil.copytree(corpus / "xosc/ncap", tmp_path / "ncap", copy_function=shutil.copyfile)
    return Desk(tmp_path / "ncap")


def files(desk, holding):
    return [path for path in sorted(desk.folder.rglob("*.xosc")) if holding in desk.text(path)]


def positions(roadlens, path):
    return json.loads(roadlens("positions", path).stdout.replace(SUFFIX, ""))


def test_renames_move_nothing(ncap, roadlens):
    """Of each kind of name, the most used one in each scenario, catalog and road file."""
    runnable = files(ncap, "<Storyboard") + files(ncap, "<ScenarioFile")
    before = [(positions(roadlens, path), ncap.rules(path)) for path in runnable]
    renamed = set()
    for path in files(ncap, "<Storyboard") + files(ncap, "<Catalog ") + sorted(ncap.folder.rglob("*.xodr")):
        for kind in ("parameter", "entity", "variable", "event", "catalog entry", "road", "junction"):
            document = ncap.document(path)
            uses = [use for use in ncap.project.names(document).uses if use.name and use.name.kind == kind]
            names = [use.name for use in uses if use.name.location.path == path]
            if not names:
                continue
            name = max(names, key=names.count)
            try:
                changes = renaming.rename(ncap.project, document, name.location.span.end, name.text + SUFFIX)
            except RefusalError as refusal:
                assert "would then" in str(refusal)  # noqa: PT017
                continue
            for edited, edits in changes.items():
                ncap.write(edited.path, apply_edits(edited.text, edits))
            renamed.add(kind)
    assert len(renamed) == 7
    assert [(positions(roadlens, path), ncap.rules(path)) for path in runnable] == before


def write_out_values(desk, path):
    """NCAP computes nearly every position, and only those that are written out are converted."""
    scenario = desk.diagnosis(path).analysis.model.scenario
    nodes = scenario.own("LanePosition", "Orientation", "LogicFile")
    edits = [Edit(n.span(key), text_of(n.values[key])) for n in nodes for key in n.template.computed]
    desk.write(path, apply_edits(desk.text(path), edits))


def coordinates(found):
    places = (*found["entities"].values(), *found["positions"])
    return [place[axis] for place in places for axis in "xyzh"]


def test_converting_every_position_there_and_back_moves_nothing(ncap, roadlens):
    converted = 0
    for path in files(ncap, "<Storyboard"):
        expected = pytest.approx(coordinates(positions(roadlens, path)), abs=1e-5)
        write_out_values(ncap, path)
        rules = ncap.rules(path)
        for tag in ("<LanePosition", "<WorldPosition"):
            for match in reversed(list(re.finditer(tag, ncap.text(path)))):
                for offer in features.refactorings(ncap.workspace, ncap.diagnosis(path), match.start() + 1):
                    ncap.write(path, apply_edits(ncap.text(path), offer.edits))
                    converted += bool(offer.edits)
            assert coordinates(positions(roadlens, path)) == expected, path.name
            assert not ncap.rules(path) - rules
    assert converted >= 40
