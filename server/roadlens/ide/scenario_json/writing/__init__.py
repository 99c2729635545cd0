"""Writing scenario JSON."""

import json

from roadlens.ide.scenario_json.writing.completion import complete
from roadlens.ide.scenario_json.writing.outline import hints, links, names, outline
from roadlens.ide.scenario_json.writing.silencing import silencer
from roadlens.ide.writing.support import Writing

WRITING = Writing(
    complete,
    outline,
    hints,
    names,
    escaped=lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    links=links,
    silencer=silencer,
)
