"""The editor at the other end: its open documents, what it can show, and what it has been shown."""

from collections.abc import Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lacuna.lsp.buffer import Buffer
from lacuna.lsp.findings import Findings


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.findings: dict[str, Findings] = {}  # by the document's URI

    def buffer(self, uri: str) -> Buffer | None:
        """Only of a document that the editor has open: pygls would read any other from the disk."""
        document = self.server.workspace.get_text_document(uri)
        if document.version is None:
            return None
        encoding = plain(self.server.workspace.position_encoding or "utf-16")
        return Buffer(uri, document.version, document.source, document.language_id, encoding)

    def buffers(self) -> list[Buffer]:
        return [buffer for it in self.server.workspace.text_documents.values() if (buffer := self.buffer(it.uri))]

    def unchanged(self, buffer: Buffer) -> Buffer | None:
        """At its latest version."""
        return now if (now := self.buffer(buffer.uri)) and now.text == buffer.text else None

    @property
    def shows_lists(self) -> bool:
        return bool((window := self.server.client_capabilities.window) and window.show_message)

    @property
    def takes_versions(self) -> bool:
        workspace = self.server.client_capabilities.workspace
        edits = workspace and workspace.workspace_edit
        return bool(edits and edits.document_changes)

    def say(self, message: str, kind: types.MessageType) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, message))

    async def chosen(self, question: str, offered: Sequence[str]) -> str | None:
        items = [types.MessageActionItem(each) for each in offered]
        asked = types.ShowMessageRequestParams(types.MessageType.Info, question, items)
        chosen = await self.server.window_show_message_request_async(asked)
        return chosen.title if chosen else None

    def publish(self, uri: str, findings: Findings) -> None:
        if buffer := self.buffer(uri):
            self.findings[uri] = findings = findings.moved_to(buffer.text)
            params = types.PublishDiagnosticsParams(uri, findings.diagnostics(buffer), buffer.version)
            self.server.text_document_publish_diagnostics(params)

    def withdraw(self, uri: str) -> None:
        if self.findings.pop(uri, None):
            self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def plain(value: object) -> str:
    """The protocol's names arrive as members of an enumeration, or as plain strings."""
    return str(getattr(value, "value", value))
