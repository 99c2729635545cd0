"""Offering quick fixes, and the actions that write files."""

import asyncio
from collections.abc import Iterator

from lsprotocol import types

from roadlens.ide.diagnostics import Diagnosis, findings_touching
from roadlens.lsp.features.commands import RUN_ACTION
from roadlens.lsp.features.diagnostics import to_diagnostic
from roadlens.lsp.session import Session


def register(session: Session) -> None:
    kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.Source]
    session.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds))(_code_actions)


async def _code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    diagnosis = await ls.diagnosis(params.text_document.uri)
    if diagnosis is None:
        return []
    providers = [_quick_fixes, _file_actions, *ls.code_action_providers]
    actions = await asyncio.to_thread(
        lambda: [action for provider in providers for action in provider(ls, params, diagnosis)]
    )
    wanted = tuple(getattr(kind, "value", kind) + "." for kind in params.context.only or ())
    return [action for action in actions if not wanted or f"{action.kind}.".startswith(wanted)]


def _quick_fixes(
    ls: Session, params: types.CodeActionParams, diagnosis: Diagnosis
) -> Iterator[types.CodeAction]:
    document = diagnosis.document
    for finding in findings_touching(diagnosis, ls.ranges.span(document, params.range)):
        for fix in finding.fixes:
            edits = [types.TextEdit(ls.ranges.range(document, edit.span), edit.text) for edit in fix.edits]
            yield types.CodeAction(
                fix.title,
                kind="quickfix",
                diagnostics=[to_diagnostic(ls, document, finding)],
                is_preferred=fix.safe,
                edit=types.WorkspaceEdit({params.text_document.uri: edits}),
            )


def _file_actions(
    ls: Session, params: types.CodeActionParams, diagnosis: Diagnosis
) -> Iterator[types.CodeAction]:
    uri = params.text_document.uri
    if analysis := diagnosis.analysis:
        for action in analysis.language.actions:
            if action.applies(analysis.model):
                command = types.Command(action.title, RUN_ACTION, arguments=[uri, action.name])
                yield types.CodeAction(action.title, kind=f"source.roadlens.{action.name}", command=command)
