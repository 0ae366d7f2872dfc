"""The protocol's side of the language server. Jobs run while it goes on answering."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from json import JSONDecodeError
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types
from pydantic import BaseModel, Field, ValidationError
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcParseError
from pygls.lsp.server import LanguageServer
from rapidfuzz.distance import Postfix

from lacuna.errors import LacunaError, NothingToDoError
from lacuna.events import Edit, Frame, Reply, Suggestion
from lacuna.jobs import JOBS
from lacuna.jobs.completion import Cursor
from lacuna.jobs.options import refusal
from lacuna.languages.symbols.change import Change
from lacuna.lsp.actions import ACTIONS, ADD_INSTRUCTION, INSTRUCT, USUAL_INSTRUCTIONS, Action, Options
from lacuna.lsp.buffer import Buffer
from lacuna.lsp.findings import Findings
from lacuna.lsp.following import Follower
from lacuna.lsp.models import Models
from lacuna.lsp.progress import progress_shown
from lacuna.lsp.protocol import AnsweringProtocol
from lacuna.project.imports import imported_files
from lacuna.project.neighbours import MOST_UNSEEN_FILES
from lacuna.project.options import with_project
from lacuna.project.settings import Settings, settings_for
from lacuna.project.words import dictionary_words
from lacuna.session import Urgency
from lacuna.text.markers import MARKER
from lacuna.text.notebooks import is_notebook

_KIND = types.CodeActionKind.RefactorRewrite
_TYPING_SECONDS = 0.2  # within which a further key makes a completion needless
_IDLE_SECONDS = 0.7
_ANYWAY = ("Write it anyway", "Leave it")
_DROPPED = "The text has changed, so the action was dropped; run it again."


class _Preferences(BaseModel):
    diagnostics: bool | list[Literal["proofread", "fix"]] = False
    instructions: list[str] = []
    steps: int | None = Field(default=None, ge=1, le=256)


class _Target(BaseModel):
    """The one argument of an action's command."""

    uri: str
    range: types.Range | None = None
    version: int | None = None
    instruction: str | None = None
    model_config = {"arbitrary_types_allowed": True}


class LacunaServer(LanguageServer):
    def __init__(self, flags: Mapping[str, Any]) -> None:
        # Whole texts, so that no mistake about a position can put the two copies out of step.
        super().__init__("lacuna", "1", types.TextDocumentSyncKind.Full, protocol_cls=AnsweringProtocol)
        self._models, self._preferences = Models(flags), _Preferences()
        self._findings: dict[str, Findings] = {}
        self._diagnosing: dict[str, asyncio.Task[Any] | None] = {}
        self._completing: asyncio.Task[Any] | None = None
        self._reading: asyncio.Future[None] | None = None
        self._acting: dict[asyncio.Task[None], Buffer | None] = {}  # with the text that each still needs
        self._own_instruction: list[str] = []
        self._latest_text = ""
        kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix, _KIND])
        handlers: list[tuple[str, Callable[[Any], Any], object]] = [
            (types.INITIALIZE, lambda params: self._prefer(params.initialization_options), None),
            (types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._on_configuration, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, kinds),
            (types.TEXT_DOCUMENT_INLINE_COMPLETION, self._complete, types.InlineCompletionOptions()),
            (types.TEXT_DOCUMENT_DID_OPEN, self._on_open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._on_change, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._on_save, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._on_close, None),
            (types.SHUTDOWN, lambda _: [task.cancel() for task in self._acting], None),
        ]
        # pygls marks a handler with attributes, which a bound method cannot take.
        for method, handler, options in handlers:
            self.feature(method, options)(partial(handler))
        for action in ACTIONS:
            self.command(action.command)(self._starter(action))
        self.command(ADD_INSTRUCTION)(lambda *arguments: self._add_instruction(arguments))

    def shutdown(self) -> None:
        self._models.close()
        super().shutdown()  # type: ignore[no-untyped-call]

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, JSONDecodeError | UnicodeDecodeError) and source is JsonRpcException:
            assert isinstance(self.protocol, AnsweringProtocol)
            self.protocol.refuse(None, JsonRpcParseError("The message is not JSON."))
        else:
            super().report_server_error(error, source)

    def _starter(self, action: Action) -> Callable[..., None]:
        """The request is answered before the work begins, since editors give up on one after seconds."""

        def start(*arguments: Any) -> None:
            try:
                (given,) = arguments
                place = self.protocol._converter.structure(given["range"], types.Range) if given.get("range") else None
                target = _Target.model_validate(given | {"range": place})
            except Exception:
                raise JsonRpcInvalidParams("Give the command one argument, with a 'uri' and a 'range'.") from None
            if not (buffer := self._buffer(target.uri)) or target.version not in (None, buffer.version):
                return self._say(_DROPPED, types.MessageType.Warning)
            self._acting[task := asyncio.create_task(self._act(action, buffer, target))] = buffer
            return task.add_done_callback(self._on_acted)

        return start

    def _on_acted(self, task: asyncio.Task[None]) -> None:
        del self._acting[task]
        if not task.cancelled() and (error := task.exception()):
            cause = str(error) if isinstance(error, LacunaError) else f"The action failed ({error!r})."
            self._say(cause, types.MessageType.Error)

    def _drop_outdated_actions(self) -> None:
        for task, buffer in self._acting.items():
            if buffer and not self._unchanged(buffer) and not task.cancelling() and task.cancel():
                self._say(_DROPPED, types.MessageType.Warning)

    def _unchanged(self, buffer: Buffer) -> Buffer | None:
        """At its latest version."""
        return now if (now := self._buffer(buffer.uri)) and now.text == buffer.text else None

    async def _act(self, action: Action, buffer: Buffer, target: _Target) -> None:
        if (options := action.options(buffer, buffer.span(target.range) if target.range else (0, 0))) is None:
            return self._say(f"'{action.title}' has nothing to work on here.", types.MessageType.Warning)
        instruction = target.instruction
        if action is INSTRUCT and not instruction:
            instruction = await self._chosen("How should it change?", self._instructions(buffer))
            if not instruction:
                return None
        options |= {"instruction": instruction} if instruction else {}
        is_followed = action is INSTRUCT and buffer.language.names and buffer.path and not is_notebook(buffer.path.name)
        follower = Follower(buffer, buffer.path, self._buffers()) if is_followed and buffer.path else None
        if follower and (change := await asyncio.to_thread(follower.renamed, options)):
            return await self._apply_change(follower, change, action.title)
        async with progress_shown(self, action.title, lambda: self._models.status) as show:
            reply = await self._run(action.job, buffer, options, Urgency.ASKED, show)
        if reply.notes or not reply.edits:
            self._say(" ".join(reply.notes or ["Nothing was changed."]), types.MessageType.Info)
        if follower and reply.edits:
            change = await asyncio.to_thread(follower.followed, reply.edits, reply.flags or ())
            return await self._apply_change(follower, change, action.title)
        edits = await (
            self._taken(buffer, reply.edits) if reply.edits else self._picked(buffer, reply.suggestions or ())
        )
        if edits and (now := self._unchanged(buffer)):
            await self._apply(now.edit(edits, is_versioned=self._takes_versions), action.title)
        return None

    async def _apply_change(self, follower: Follower, change: Change, title: str) -> None:
        """Other files change only once the user has seen their names, if the editor can ask."""
        others = follower.others_in(change)
        if others and self._shows_lists:
            if not await self._chosen(
                f"This also changes {', '.join(others)}.", [f"Change all {len(others) + 1} files"]
            ):
                return
        elif len(others) > MOST_UNSEEN_FILES:
            raise LacunaError(
                f"That would change {len(others)} other files, so nothing was; run 'lacuna rewrite --diff'."
            )
        edit = follower.edit(change, self._buffers(), is_versioned=self._takes_versions)
        if account := follower.account(change):
            self._say(
                " ".join(account), types.MessageType.Warning if any(change.left.values()) else types.MessageType.Info
            )
        await self._apply(edit, title)

    async def _apply(self, edit: types.WorkspaceEdit, title: str) -> None:
        if task := asyncio.current_task():
            self._acting[task] = None  # the next change is its own
        if not (await self.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, title))).applied:
            self._say("The editor did not take the edit.", types.MessageType.Warning)

    def _add_instruction(self, arguments: Sequence[Any]) -> None:
        """For an editor in which a person can type a command's argument, but not its range."""
        if len(arguments) != 1 or not (isinstance(arguments[0], str) and arguments[0].strip()):
            raise JsonRpcInvalidParams("Give the command one argument, the instruction as a string.")
        self._own_instruction = [arguments[0]]
        self._say("Select the text, and choose the instruction among the code actions.", types.MessageType.Info)

    def _instructions(self, buffer: Buffer) -> list[str]:
        usual = self._preferences.instructions or USUAL_INSTRUCTIONS[buffer.language.is_prose]
        return list(dict.fromkeys([*self._own_instruction, *usual]))

    async def _taken(self, buffer: Buffer, edits: Sequence[Edit]) -> Sequence[Suggestion]:
        """Each that is held is asked about. An editor that shows no lists gets it as a quick fix."""
        if self._shows_lists:
            return [it for it in edits if not it.held or await self._chosen(it.held, _ANYWAY) == _ANYWAY[0]]
        if held := [replace(it, reason=it.held.rstrip(".")) for it in edits if it.held]:
            findings = self._findings.get(buffer.uri, Findings()).moved_to(buffer.text)
            self._publish(buffer.uri, Findings(buffer.text, [*findings.found, *held]))
        return [it for it in edits if not it.held]

    async def _picked(self, buffer: Buffer, suggestions: Sequence[Suggestion]) -> Sequence[Suggestion]:
        """From a list, the best first. An editor that shows no lists gets them as quick fixes."""
        if not suggestions:
            return ()
        findings = self._findings.get(buffer.uri, Findings()).moved_to(buffer.text)
        if not self._shows_lists:
            self._publish(buffer.uri, findings.with_suggestions(suggestions))
            return ()
        places = (buffer.range(each.start, each.end).start.line + 1 for each in suggestions)
        offered = {
            f"Line {n}: {findings.change(it)} ({it.score:.0%})": it for n, it in zip(places, suggestions, strict=True)
        }
        chosen = await self._chosen("Take a suggestion? None has been checked.", list(offered))
        return [offered[chosen]] if chosen in offered else ()

    def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (buffer := self._buffer(params.text_document.uri)):
            return []
        span, findings = buffer.span(params.range), self._findings.get(buffer.uri, Findings())
        offered = list(findings.quick_fixes(buffer, span, is_versioned=self._takes_versions))
        target = {"uri": buffer.uri, "version": buffer.version, "range": params.range}
        for action in (action for action in ACTIONS if action.options(buffer, span) is not None):
            arguments = {action.title: target}
            if action is INSTRUCT:
                spelled = self._own_instruction if self._shows_lists else self._instructions(buffer)
                arguments = arguments if self._shows_lists else {}
                arguments |= {instruction: target | {"instruction": instruction} for instruction in spelled}
            for name, argument in arguments.items():
                command = types.Command(f"Lacuna: {name}", action.command, arguments=[argument])
                offered.append(types.CodeAction(command.title, _KIND, command=command))
        wanted = tuple(_text(kind) for kind in params.context.only or [""])
        return [each for each in offered if _text(each.kind).startswith(wanted)]

    async def _complete(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        self._stop_completing()
        self._completing = asyncio.current_task()
        if not (buffer := self._buffer(params.text_document.uri)):
            return types.InlineCompletionList([])
        if params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic:
            await asyncio.sleep(_TYPING_SECONDS)
        place, text = buffer.offset(params.position), ""
        try:
            text, held = await self._models.complete(await asyncio.to_thread(_cursor, buffer, place))
            if held and params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked:
                self._say(held, types.MessageType.Warning)
        except LacunaError as error:
            if params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked:
                self._say(str(error), types.MessageType.Error)
        return types.InlineCompletionList(
            [types.InlineCompletionItem(text, range=buffer.range(place, place))] * bool(text)
        )

    def _stop_completing(self) -> None:
        if self._completing:
            self._completing.cancel()

    def _read_when_idle(self, buffer: Buffer | None, place: int | None = None) -> None:
        if self._reading:
            self._reading.cancel()
        self._reading = asyncio.ensure_future(self._read_ahead(buffer, place)) if buffer else None

    async def _read_ahead(self, buffer: Buffer, place: int | None) -> None:
        """Around the first marker or, with none, the cursor. Nobody asked, so a failure is not reported."""
        await asyncio.sleep(_IDLE_SECONDS)
        with suppress(LacunaError):
            if MARKER.search(buffer.text):
                await self._models.read_ahead(buffer.text, await asyncio.to_thread(self._options, "fill", buffer, {}))
            elif place is not None:
                options = (await asyncio.to_thread(_cursor, buffer, place)).options()
                await self._models.read_ahead(buffer.text, options.model_dump(exclude_none=True))

    def _on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._latest_text = params.text_document.text
        self._read_when_idle(self._buffer(params.text_document.uri))

    def _on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._stop_completing()
        self._drop_outdated_actions()
        if buffer := self._buffer(params.text_document.uri):
            # The protocol does not say where the cursor is, but it is mostly where the last change ended.
            self._read_when_idle(buffer, len(buffer.text) - Postfix.similarity(self._latest_text, buffer.text))
            self._latest_text = buffer.text
        if findings := self._findings.get(params.text_document.uri):
            self._publish(params.text_document.uri, findings)

    async def _on_save(self, params: types.DidSaveTextDocumentParams) -> None:
        wanted = self._preferences.diagnostics
        if not (wanted and (buffer := self._buffer(params.text_document.uri))):
            return
        if earlier := self._diagnosing.get(buffer.uri):
            earlier.cancel()
        self._diagnosing[buffer.uri], replies = asyncio.current_task(), []
        try:
            if buffer.path and _settings(buffer.path).leaves_out(buffer.path):
                return
            async with progress_shown(self, "Checking", lambda: self._models.status) as show:
                for job in ["proofread", "fix"] if wanted is True else wanted:
                    with suppress(NothingToDoError):
                        replies.append(await self._run(job, buffer, {}, Urgency.BACKGROUND, show))
            self._publish(buffer.uri, Findings.of(buffer.text, replies))
        except LacunaError as error:
            self._say(str(error), types.MessageType.Error)

    def _publish(self, uri: str, findings: Findings) -> None:
        if buffer := self._buffer(uri):
            self._findings[uri] = findings = findings.moved_to(buffer.text)
            params = types.PublishDiagnosticsParams(uri, findings.diagnostics(buffer), buffer.version)
            self.text_document_publish_diagnostics(params)

    def _on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._drop_outdated_actions()
        self._forget(params.text_document.uri)

    def _forget(self, uri: str) -> None:
        if task := self._diagnosing.pop(uri, None):
            task.cancel()
        if self._findings.pop(uri, None):
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _on_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "lacuna" in params.settings:
            self._prefer(params.settings["lacuna"])
        for uri in [] if self._preferences.diagnostics else list(self._diagnosing):
            self._forget(uri)

    def _prefer(self, given: Any) -> None:
        try:
            self._preferences = _Preferences.model_validate(given or {})
        except ValidationError as error:
            problem = error.errors()[0]
            self._say(f"In Lacuna's settings, {refusal(problem, problem['loc'][:1])}", types.MessageType.Error)

    async def _run(
        self, job: str, buffer: Buffer, given: Options, urgency: Urgency, show: Callable[[Frame], None]
    ) -> Reply:
        options = await asyncio.to_thread(self._options, job, buffer, given)
        return await self._models.run(job, buffer.text, options, urgency, show)

    def _options(self, job: str, buffer: Buffer, given: Options) -> Options:
        spec = next(spec for spec in JOBS if spec.name == job)
        own = {"dictionary": dictionary_words(None)} if "dictionary" in spec.options.model_fields else {}
        filename = buffer.path.name if buffer.path else None
        language = None if is_notebook(filename) else buffer.language.markup or buffer.language.name
        named = {"language": language, "steps": self._preferences.steps}
        found = with_project(spec, given | own | named, _settings(buffer.path), buffer.path, buffer.text)
        return {"filename": filename} | found

    async def _chosen(self, question: str, offered: Sequence[str]) -> str | None:
        items = [types.MessageActionItem(each) for each in offered]
        asked = types.ShowMessageRequestParams(types.MessageType.Info, question, items)
        chosen = await self.window_show_message_request_async(asked)
        return chosen.title if chosen else None

    def _buffer(self, uri: str) -> Buffer | None:
        """Only of a document that the editor has open: pygls would read any other from the disk."""
        document = self.workspace.get_text_document(uri)
        if document.version is None:
            return None
        encoding = _text(self.workspace.position_encoding or "utf-16")
        return Buffer(uri, document.version, document.source, document.language_id, encoding)

    def _buffers(self) -> list[Buffer]:
        return [buffer for it in self.workspace.text_documents.values() if (buffer := self._buffer(it.uri))]

    @property
    def _shows_lists(self) -> bool:
        return bool((window := self.client_capabilities.window) and window.show_message)

    @property
    def _takes_versions(self) -> bool:
        workspace = self.client_capabilities.workspace
        edits = workspace and workspace.workspace_edit
        return bool(edits and edits.document_changes)

    def _say(self, message: str, kind: types.MessageType) -> None:
        self.window_show_message(types.ShowMessageParams(kind, message))


def _cursor(buffer: Buffer, place: int) -> Cursor:
    settings = _settings(buffer.path)
    others = imported_files(buffer.path, buffer.text, settings) if buffer.path and settings.context else []
    return Cursor(buffer.text[:place], buffer.text[place:], None, others, buffer.language.name)


def _settings(path: Path | None) -> Settings:
    return settings_for(path.parent) if path else Settings()


def _text(value: object) -> str:
    """The protocol's names arrive as members of an enumeration, or as plain strings."""
    return str(getattr(value, "value", value))
