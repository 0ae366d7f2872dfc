"""The protocol's side of the language server. Jobs run while it goes on answering."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from json import JSONDecodeError
from typing import Any

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException, JsonRpcParseError
from pygls.lsp.server import LanguageServer
from rapidfuzz.distance import Postfix

from lacuna.errors import LacunaError, NothingToDoError
from lacuna.jobs.options import refusal
from lacuna.lsp.acting import KIND, Acting
from lacuna.lsp.actions import ACTIONS, ADD_INSTRUCTION
from lacuna.lsp.buffer import Buffer
from lacuna.lsp.editor import Editor
from lacuna.lsp.findings import Findings
from lacuna.lsp.progress import progress_shown
from lacuna.lsp.protocol import AnsweringProtocol
from lacuna.lsp.runner import Preferences, Runner, cursor_at, settings_of
from lacuna.session import Urgency
from lacuna.text.markers import MARKER

_TYPING_SECONDS = 0.2  # within which a further key makes a completion needless
_IDLE_SECONDS = 0.7


class LacunaServer(LanguageServer):
    def __init__(self, flags: Mapping[str, Any]) -> None:
        # Whole texts, so that no mistake about a position can put the two copies out of step.
        super().__init__("lacuna", "1", types.TextDocumentSyncKind.Full, protocol_cls=AnsweringProtocol)
        self._editor, self._runner = Editor(self), Runner(flags)
        self._acting = Acting(self._editor, self._runner)
        self._diagnosing: dict[str, asyncio.Task[Any] | None] = {}
        self._completing: asyncio.Task[Any] | None = None
        self._reading: asyncio.Future[None] | None = None
        self._latest_text = ""
        kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix, KIND])
        handlers: list[tuple[str, Callable[[Any], Any], object]] = [
            (types.INITIALIZE, lambda params: self._prefer(params.initialization_options), None),
            (types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._on_configuration, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._acting.code_actions, kinds),
            (types.TEXT_DOCUMENT_INLINE_COMPLETION, self._complete, types.InlineCompletionOptions()),
            (types.TEXT_DOCUMENT_DID_OPEN, self._on_open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._on_change, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._on_save, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._on_close, None),
            (types.SHUTDOWN, lambda _: self._acting.stop(), None),
        ]
        # pygls marks a handler with attributes, which a bound method cannot take.
        for method, handler, options in handlers:
            self.feature(method, options)(partial(handler))
        for action in ACTIONS:
            self.command(action.command)(self._acting.starter(action))
        self.command(ADD_INSTRUCTION)(lambda *arguments: self._acting.add_instruction(arguments))

    def shutdown(self) -> None:
        self._runner.models.close()
        super().shutdown()  # type: ignore[no-untyped-call]

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, JSONDecodeError | UnicodeDecodeError) and source is JsonRpcException:
            assert isinstance(self.protocol, AnsweringProtocol)
            self.protocol.refuse(None, JsonRpcParseError("The message is not JSON."))
        else:
            super().report_server_error(error, source)

    async def _complete(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        self._stop_completing()
        self._completing = asyncio.current_task()
        if not (buffer := self._editor.buffer(params.text_document.uri)):
            return types.InlineCompletionList([])
        if params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic:
            await asyncio.sleep(_TYPING_SECONDS)
        place, text = buffer.offset(params.position), ""
        try:
            text, held = await self._runner.models.complete(await asyncio.to_thread(cursor_at, buffer, place))
            if held and params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked:
                self._editor.say(held, types.MessageType.Warning)
        except LacunaError as error:
            if params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked:
                self._editor.say(str(error), types.MessageType.Error)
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
                await self._runner.models.read_ahead(
                    buffer.text, await asyncio.to_thread(self._runner.options, "fill", buffer, {})
                )
            elif place is not None:
                options = (await asyncio.to_thread(cursor_at, buffer, place)).options()
                await self._runner.models.read_ahead(buffer.text, options.model_dump(exclude_none=True))

    def _on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._latest_text = params.text_document.text
        self._read_when_idle(self._editor.buffer(params.text_document.uri))

    def _on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._stop_completing()
        self._acting.drop_outdated()
        if buffer := self._editor.buffer(params.text_document.uri):
            # The protocol does not say where the cursor is, but it is mostly where the last change ended.
            self._read_when_idle(buffer, len(buffer.text) - Postfix.similarity(self._latest_text, buffer.text))
            self._latest_text = buffer.text
        if findings := self._editor.findings.get(params.text_document.uri):
            self._editor.publish(params.text_document.uri, findings)

    async def _on_save(self, params: types.DidSaveTextDocumentParams) -> None:
        wanted = self._runner.preferences.diagnostics
        if not (wanted and (buffer := self._editor.buffer(params.text_document.uri))):
            return
        if earlier := self._diagnosing.get(buffer.uri):
            earlier.cancel()
        self._diagnosing[buffer.uri], replies = asyncio.current_task(), []
        try:
            if buffer.path and settings_of(buffer.path).leaves_out(buffer.path):
                return
            async with progress_shown(self, "Checking", lambda: self._runner.models.status) as show:
                for job in ["proofread", "fix"] if wanted is True else wanted:
                    with suppress(NothingToDoError):
                        replies.append(await self._runner.run(job, buffer, {}, Urgency.BACKGROUND, show))
            self._editor.publish(buffer.uri, Findings.of(buffer.text, replies))
        except LacunaError as error:
            self._editor.say(str(error), types.MessageType.Error)

    def _on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._acting.drop_outdated()
        self._forget(params.text_document.uri)

    def _forget(self, uri: str) -> None:
        if task := self._diagnosing.pop(uri, None):
            task.cancel()
        self._editor.withdraw(uri)

    def _on_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "lacuna" in params.settings:
            self._prefer(params.settings["lacuna"])
        for uri in [] if self._runner.preferences.diagnostics else list(self._diagnosing):
            self._forget(uri)

    def _prefer(self, given: Any) -> None:
        try:
            self._runner.preferences = Preferences.model_validate(given or {})
        except ValidationError as error:
            problem = error.errors()[0]
            self._editor.say(f"In Lacuna's settings, {refusal(problem, problem['loc'][:1])}", types.MessageType.Error)
