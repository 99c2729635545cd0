"""`roadlens check`"""

from collections import Counter
from pathlib import Path

import click

from roadlens.cli import machine_reports
from roadlens.cli.progress import terminal_progress
from roadlens.cli.text_report import render_findings
from roadlens.ide.checking import PlacedFinding, check_file, files_in
from roadlens.ide.settings import TARGETS
from roadlens.ide.workspace import Workspace
from roadlens.source.findings import Severity
from roadlens.source.wording import counted, printable

_MACHINE_REPORTS = {
    "json": machine_reports.as_json,
    "sarif": machine_reports.as_sarif,
    "github": machine_reports.as_github,
}


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--format", "form", type=click.Choice(["text", *_MACHINE_REPORTS], False), default="text")
@click.option("--target", type=click.Choice(TARGETS, False), help="Warn of what this tool cannot take.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes, and report what is left.")
def check(paths: tuple[Path, ...], form: str, target: str | None, fix: bool) -> None:
    """Check files and folders."""
    workspace = Workspace({"target": target} if target else {})
    files, findings, texts, skipped = files_in(paths), list[PlacedFinding](), [], []
    checked_count = fixed_count = 0
    with terminal_progress() as progress:
        for done, path in enumerate(files):
            progress(done / len(files), path.name)
            if checked := check_file(workspace, path, fix=fix):
                checked_count += 1
                fixed_count += checked.fixes_applied
                findings += checked.placed()
                if form == "text":
                    texts.append(render_findings(checked.document, checked.findings))
            elif path in paths:
                skipped.append(path)
    click.echo(
        "".join(texts) if form == "text" else _MACHINE_REPORTS[form](checked_count, findings), nl=False
    )
    for path in skipped:
        click.echo(f"skipped {printable(str(path))}: it is not a scenario or a map", err=True)
    severities = Counter(finding.severity for finding in findings)
    click.echo(_summary(checked_count, severities, fixed_count), err=True)
    if severities[Severity.ERROR]:
        raise SystemExit(1)


def _summary(files: int, severities: Counter[Severity], fixed: int) -> str:
    nouns = {severity: "note" if severity is Severity.INFO else severity.value for severity in Severity}
    counts = [counted(severities[severity], noun) for severity, noun in nouns.items() if severities[severity]]
    applied = f"; {counted(fixed, 'fix', 'fixes')} applied" if fixed else ""
    return f"{counted(files, 'file')} checked: {', '.join(counts) or 'no findings'}{applied}"
