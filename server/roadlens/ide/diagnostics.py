"""What the editor shows of a file: its findings, or why there are none."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from roadlens.ide.workspace import Analysis, Workspace
from roadlens.source.files import Files
from roadlens.source.findings import Finding, RefusalError, Severity
from roadlens.source.progress import CancelledError, Progress, no_progress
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
    return with_findings(read_model(workspace, document))


def read_model(workspace: Workspace, document: Document, progress: Progress = no_progress) -> Diagnosis:
    """The first half, which is all that hover needs. Raises only what `progress` does."""
    files, memory = Files(workspace.store), workspace.store.memory(document.path)
    try:
        analysis = workspace.analyse(document, files=files, progress=progress, memory=memory)
    except Exception as error:
        return _failed(document, files, error)
    return Diagnosis(document, files, analysis, [])


def with_findings(read: Diagnosis) -> Diagnosis:
    """The second half: the rules."""
    try:
        return replace(read, findings=list(_capped(read.analysis.findings))) if read.analysis else read
    except Exception as error:
        return _failed(read.document, read.files, error)


def _failed(document: Document, files: Files, error: Exception) -> Diagnosis:
    """An editor that shows nothing would pass for a clean file."""
    if isinstance(error, CancelledError):
        raise error
    reason = str(error)
    if not isinstance(error, RefusalError):
        _log.error("the analysis of %s failed", document.path, exc_info=error)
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
