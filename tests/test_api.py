import json
import subprocess
import sys
from dataclasses import asdict

import pytest

import roadlens as api


def test_importing_the_package_imports_nothing_else():
    code = "import sys, roadlens; print([m for m in sys.modules if m.startswith(('roadlens.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_check_finds_what_the_command_finds_in_every_language(roadlens, samples):
    expected = json.loads(roadlens("check", samples, "--format", "json").stdout)["findings"]
    assert [asdict(finding) for finding in api.check(str(samples))] == expected
    assert len({finding["path"].rpartition(".")[2] for finding in expected}) > 1


def test_a_loaded_file_is_checked_and_converted_under_its_settings(samples, tmp_path):
    loaded = api.load(samples / "maps/track.osm", settings={"target": "none"})
    assert (loaded.language, loaded.findings, api.check(loaded)) == ("Lanelet2", [], [])
    converted = api.convert(loaded, tmp_path / "track.rrhd")
    assert sorted(converted.files) == sorted(tmp_path.iterdir())
    assert "| lanes | 8 |" in converted.report


def test_a_refused_conversion_carries_its_causes(samples, tmp_path):
    with pytest.raises(api.RoadlensError, match="lanelets 4 and 5") as refusal:
        api.convert(samples / "maps/broken.osm", tmp_path / "a.rrhd")
    assert (refusal.value.findings[0].rule, refusal.value.findings[0].line) == ("map-missing-element", 156)
    assert list(tmp_path.iterdir()) == []
    assert api.convert(samples / "maps/broken.osm", tmp_path / "a.rrhd", skip_invalid=True).files[0].exists()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda maps: api.load(maps / "absent.osm"), "cannot read absent.osm"),
        (lambda maps: api.check(maps / "absent"), "there is no file or folder"),
        (lambda maps: api.check(__file__), "is not a scenario or a map"),
        (lambda maps: api.check(maps, settings={"target": "moon"}), "target must be"),
        (lambda maps: api.convert(maps / "track.osm", "track.xosc"), "converts to .rrhd"),
    ],
)
def test_a_wrong_call_raises_the_one_error(samples, call, said):
    with pytest.raises(api.RoadlensError, match=said):
        call(samples / "maps")
