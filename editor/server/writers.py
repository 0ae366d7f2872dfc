"""The served model of one request.

A choice comes with each request and is never kept, so no caller can send another's text anywhere.
"""

from urllib.parse import unquote

from fastapi import Request

from lacuna.errors import InputError
from lacuna.model.serving.address import NO_WRITER, Address
from lacuna.model.serving.server import ModelServer, server_at
from lacuna.server.guard import IS_PRIVATE
from lacuna.session import SharedLacuna
from lacuna.sharing import WRITER_HEADER


def writer_for(editor: SharedLacuna, http: Request, name: str | None = None) -> ModelServer | None:
    name = name or unquote(http.headers.get(WRITER_HEADER, ""))
    if not name or name == NO_WRITER:
        return None if name else editor.writer
    address = Address.named(name)
    if not (http.scope.get(IS_PRIVATE) or (editor.writer and address == editor.writer.address)):
        raise InputError("This Lacuna is shared, so only whoever starts it can name a model server, with --writer.")
    return server_at(address)
