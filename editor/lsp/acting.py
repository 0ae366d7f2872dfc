"""An action, from its offer to its edit. One is dropped if its text changes meanwhile."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pydantic import BaseModel
from pygls.exceptions import JsonRpcInvalidParams

from lacuna.errors import LacunaError
from lacuna.events import Edit, Suggestion
from lacuna.languages.symbols.change import Change
from lacuna.lsp.actions import ACTIONS, INSTRUCT, USUAL_INSTRUCTIONS, Action
from lacuna.lsp.buffer import Buffer
from lacuna.lsp.editor import Editor, plain
from lacuna.lsp.findings import Findings
from lacuna.lsp.following import Follower
from lacuna.lsp.progress import progress_shown
from lacuna.lsp.runner import Runner
from lacuna.project.neighbours import MOST_UNSEEN_FILES
from lacuna.session import Urgency
from lacuna.text.notebooks import is_notebook

KIND = types.CodeActionKind.RefactorRewrite
_ANYWAY = ("Write it anyway", "Leave it")
_DROPPED = "The text has changed, so the action was dropped; run it again."


class _Target(BaseModel):
    """The one argument of an action's command."""

    uri: str
    range: types.Range | None = None
    version: int | None = None
    instruction: str | None = None
    model_config = {"arbitrary_types_allowed": True}


class Acting:
    def __init__(self, editor: Editor, runner: Runner) -> None:
        self._editor, self._runner = editor, runner
        self._acting: dict[asyncio.Task[None], Buffer | None] = {}  # with the text that each still needs
        self._own_instruction: list[str] = []

    def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (buffer := self._editor.buffer(params.text_document.uri)):
            return []
        span, findings = buffer.span(params.range), self._editor.findings.get(buffer.uri, Findings())
        offered = list(findings.quick_fixes(buffer, span, is_versioned=self._editor.takes_versions))
        target = {"uri": buffer.uri, "version": buffer.version, "range": params.range}
        for action in (action for action in ACTIONS if action.options(buffer, span) is not None):
            arguments = {action.title: target}
            if action is INSTRUCT:
                spelled = self._own_instruction if self._editor.shows_lists else self._instructions(buffer)
                arguments = arguments if self._editor.shows_lists else {}
                arguments |= {instruction: target | {"instruction": instruction} for instruction in spelled}
            for name, argument in arguments.items():
                command = types.Command(f"Lacuna: {name}", action.command, arguments=[argument])
                offered.append(types.CodeAction(command.title, KIND, command=command))
        wanted = tuple(plain(kind) for kind in params.context.only or [""])
        return [each for each in offered if plain(each.kind).startswith(wanted)]

    def starter(self, action: Action) -> Callable[..., None]:
        """The request is answered before the work begins, since editors give up on one after seconds."""

        def start(*arguments: Any) -> None:
            try:
                (given,) = arguments
                place = (
                    self._editor.server.protocol._converter.structure(given["range"], types.Range)
                    if given.get("range")
                    else None
                )
                target = _Target.model_validate(given | {"range": place})
            except Exception:
                raise JsonRpcInvalidParams("Give the command one argument, with a 'uri' and a 'range'.") from None
            if not (buffer := self._editor.buffer(target.uri)) or target.version not in (None, buffer.version):
                return self._editor.say(_DROPPED, types.MessageType.Warning)
            self._acting[task := asyncio.create_task(self._act(action, buffer, target))] = buffer
            return task.add_done_callback(self._on_acted)

        return start

    def add_instruction(self, arguments: Sequence[Any]) -> None:
        """For an editor in which a person can type a command's argument, but not its range."""
        if len(arguments) != 1 or not (isinstance(arguments[0], str) and arguments[0].strip()):
            raise JsonRpcInvalidParams("Give the command one argument, the instruction as a string.")
        self._own_instruction = [arguments[0]]
        self._editor.say("Select the text, and choose the instruction among the code actions.", types.MessageType.Info)

    def drop_outdated(self) -> None:
        for task, buffer in self._acting.items():
            if buffer and not self._editor.unchanged(buffer) and not task.cancelling() and task.cancel():
                self._editor.say(_DROPPED, types.MessageType.Warning)

    def stop(self) -> None:
        for task in self._acting:
            task.cancel()

    def _on_acted(self, task: asyncio.Task[None]) -> None:
        del self._acting[task]
        if not task.cancelled() and (error := task.exception()):
            cause = str(error) if isinstance(error, LacunaError) else f"The action failed ({error!r})."
            self._editor.say(cause, types.MessageType.Error)

    async def _act(self, action: Action, buffer: Buffer, target: _Target) -> None:
        if (options := action.options(buffer, buffer.span(target.range) if target.range else (0, 0))) is None:
            return self._editor.say(f"'{action.title}' has nothing to work on here.", types.MessageType.Warning)
        instruction = target.instruction
        if action is INSTRUCT and not instruction:
            instruction = await self._editor.chosen("How should it change?", self._instructions(buffer))
            if not instruction:
                return None
        options |= {"instruction": instruction} if instruction else {}
        is_followed = action is INSTRUCT and buffer.language.names and buffer.path and not is_notebook(buffer.path.name)
        follower = Follower(buffer, buffer.path, self._editor.buffers()) if is_followed and buffer.path else None
        if follower and (change := await asyncio.to_thread(follower.renamed, options)):
            return await self._apply_change(follower, change, action.title)
        async with progress_shown(self._editor.server, action.title, lambda: self._runner.models.status) as show:
            reply = await self._runner.run(action.job, buffer, options, Urgency.ASKED, show)
        if reply.notes or not reply.edits:
            self._editor.say(" ".join(reply.notes or ["Nothing was changed."]), types.MessageType.Info)
        if follower and reply.edits:
            change = await asyncio.to_thread(follower.followed, reply.edits, reply.flags or ())
            return await self._apply_change(follower, change, action.title)
        edits = await (
            self._taken(buffer, reply.edits) if reply.edits else self._picked(buffer, reply.suggestions or ())
        )
        if edits and (now := self._editor.unchanged(buffer)):
            await self._apply(now.edit(edits, is_versioned=self._editor.takes_versions), action.title)
        return None

    async def _apply_change(self, follower: Follower, change: Change, title: str) -> None:
        """Other files change only once the user has seen their names, if the editor can ask."""
        others = follower.others_in(change)
        if others and self._editor.shows_lists:
            if not await self._editor.chosen(
                f"This also changes {', '.join(others)}.", [f"Change all {len(others) + 1} files"]
            ):
                return
        elif len(others) > MOST_UNSEEN_FILES:
            raise LacunaError(
                f"That would change {len(others)} other files, so nothing was; run 'lacuna rewrite --diff'."
            )
        edit = follower.edit(change, self._editor.buffers(), is_versioned=self._editor.takes_versions)
        if account := follower.account(change):
            self._editor.say(
                " ".join(account), types.MessageType.Warning if any(change.left.values()) else types.MessageType.Info
            )
        await self._apply(edit, title)

    async def _apply(self, edit: types.WorkspaceEdit, title: str) -> None:
        if task := asyncio.current_task():
            self._acting[task] = None  # the next change is its own
        if not (
            await self._editor.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, title))
        ).applied:
            self._editor.say("The editor did not take the edit.", types.MessageType.Warning)

    def _instructions(self, buffer: Buffer) -> list[str]:
        usual = self._runner.preferences.instructions or USUAL_INSTRUCTIONS[buffer.language.is_prose]
        return list(dict.fromkeys([*self._own_instruction, *usual]))

    async def _taken(self, buffer: Buffer, edits: Sequence[Edit]) -> Sequence[Suggestion]:
        """Each that is held is asked about. An editor that shows no lists gets it as a quick fix."""
        if self._editor.shows_lists:
            return [it for it in edits if not it.held or await self._editor.chosen(it.held, _ANYWAY) == _ANYWAY[0]]
        if held := [replace(it, reason=it.held.rstrip(".")) for it in edits if it.held]:
            findings = self._editor.findings.get(buffer.uri, Findings()).moved_to(buffer.text)
            self._editor.publish(buffer.uri, Findings(buffer.text, [*findings.found, *held]))
        return [it for it in edits if not it.held]

    async def _picked(self, buffer: Buffer, suggestions: Sequence[Suggestion]) -> Sequence[Suggestion]:
        """From a list, the best first. An editor that shows no lists gets them as quick fixes."""
        if not suggestions:
            return ()
        findings = self._editor.findings.get(buffer.uri, Findings()).moved_to(buffer.text)
        if not self._editor.shows_lists:
            self._editor.publish(buffer.uri, findings.with_suggestions(suggestions))
            return ()
        places = (buffer.range(each.start, each.end).start.line + 1 for each in suggestions)
        offered = {
            f"Line {n}: {findings.change(it)} ({it.score:.0%})": it for n, it in zip(places, suggestions, strict=True)
        }
        chosen = await self._editor.chosen("Take a suggestion? None has been checked.", list(offered))
        return [offered[chosen]] if chosen in offered else ()
