"""Writing Lanelet2 maps. Each feature reads only the text that it needs, since maps are large."""

from roadlens.ide.osm.writing.completion import complete
from roadlens.ide.osm.writing.ids import names_at, objection
from roadlens.ide.osm.writing.outline import hints, outline
from roadlens.ide.writing.support import Writing

WRITING = Writing(complete, outline, hints, names_at=names_at, objection=objection)
