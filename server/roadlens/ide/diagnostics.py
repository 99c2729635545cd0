"""What the editor shows of a file: its findings, or why there are none."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from roadlens.ide.workspace import Analysis, Workspace
from roadlens.source.files import Files
from roadlens.source.findings import Finding, RefusalError, Severity
from roadlens.source.text import Document, Span

MOST_OF_ONE_RULE = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Diagnosis:
    document: Document
    files: Files
    analysis: Analysis | None
    findings: Sequence[Finding]


def diagnose(workspace: Workspace, document: Document) -> Diagnosis:
    """Never raises: an editor that shows nothing would pass for a clean file."""
    files = Files(workspace.store)
    try:
        analysis = workspace.analyse(document, files=files, memory=workspace.store.memory(document.path))
        return Diagnosis(document, files, analysis, list(_capped(analysis.findings)) if analysis else [])
    except RefusalError as refusal:
        reason = str(refusal)
    except Exception as error:
        _log.exception("the analysis of %s failed", document.path)
        reason = f"roadlens failed with {type(error).__name__}; the server's log has the details"
    failure = Finding("not-checked", Severity.ERROR, document.line_span(1), f"not checked: {reason}")
    return Diagnosis(document, files, None, [failure])


def findings_touching(diagnosis: Diagnosis, span: Span) -> list[Finding]:
    return [f for f in diagnosis.findings if f.span.start <= span.end and span.start <= f.span.end]


def _capped(findings: Sequence[Finding]) -> Iterator[Finding]:
    totals = Counter(finding.rule for finding in findings)
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.rule] += 1
        if seen[finding.rule] <= MOST_OF_ONE_RULE:
            yield finding
        elif seen[finding.rule] == MOST_OF_ONE_RULE + 1:
            rest = totals[finding.rule] - MOST_OF_ONE_RULE
            message = f"{rest:,} more of {finding.rule} from here on; `roadlens check` prints them all"
            yield replace(finding, message=message, fixes=(), related=())
