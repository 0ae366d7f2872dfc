"""What pygls leaves unanswered: every request gets a response, however wrong it is."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCRequest


class AnsweringProtocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls it for each object in a message. A wrong message stays a dict."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            return data

    def handle_message(self, message: Any) -> None:
        if not hasattr(message, "jsonrpc"):
            self._handle_wrong(message)
        elif isinstance(message, RPCRequest) and (error := self._objection(message)):
            self.refuse(message.id, error)
        # Before `initialize`, every notification but `exit` is dropped.
        elif self._workspace or getattr(message, "method", None) in (types.INITIALIZE, types.EXIT):
            super().handle_message(message)

    def _objection(self, request: RPCRequest) -> JsonRpcException | None:
        if request.jsonrpc != self.VERSION:
            return JsonRpcInvalidRequest("The request is not JSON-RPC 2.0.")
        if self._shutdown:
            return JsonRpcInvalidRequest("The server has been shut down.")
        if request.method == types.INITIALIZE:
            return JsonRpcInvalidRequest("The server has been initialized already.") if self._workspace else None
        return None if self._workspace else JsonRpcServerNotInitialized("Send 'initialize' first.")

    def _handle_wrong(self, message: object) -> None:
        match message:
            case {"jsonrpc": "2.0", "id": int(number) | str(number), "method": str(method)}:
                wrong = JsonRpcInvalidParams(f"The parameters are not those of {method}.")
                self.refuse(number, wrong if self.get_message_type(method) else JsonRpcMethodNotFound.of(method))
            case {"id": int(number) | str(number), "method": _}:
                self.refuse(number, JsonRpcInvalidRequest("The request is not JSON-RPC 2.0."))
            case {"method": str(method)}:
                notice = f"Lacuna passed over a {method} that is not as the protocol has it."
                self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(types.MessageType.Error, notice))
            case {"id": int(number) | str(number)}:
                self._handle_response(number, error=JsonRpcInvalidParams("The response is wrong.").to_response_error())
            case _:
                self.refuse(None, JsonRpcInvalidRequest("The message is not JSON-RPC 2.0."))

    def refuse(self, number: int | str | None, error: JsonRpcException) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": number, "error": error.to_response_error()})
