"""Writing OpenSCENARIO."""

from roadlens.ide.writing.support import Writing
from roadlens.ide.xosc.writing.completion import complete
from roadlens.ide.xosc.writing.drafts import is_catalog, may_use
from roadlens.ide.xosc.writing.hints import hints
from roadlens.ide.xosc.writing.names import names, objection
from roadlens.ide.xosc.writing.outline import links, outline
from roadlens.ide.xosc.writing.refactorings import refactorings

WRITING = Writing(
    complete,
    outline,
    hints,
    names,
    may_use=may_use,
    is_shared=is_catalog,
    objection=objection,
    links=links,
    refactorings=refactorings,
)
