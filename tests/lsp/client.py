"""An editor's side of the protocol, to a real `lacuna lsp`."""

import json
import subprocess
import sys
import threading
from itertools import count

from tests.helpers import HANG_SECONDS, ROOT

CAPABILITIES = {"window": {"workDoneProgress": True}, "workspace": {"workspaceEdit": {"documentChanges": True}}}


class Client:
    def __init__(self, *flags, encoding="utf-16", options=None, window=None, declares=CAPABILITIES):
        command = [sys.executable, ROOT / "app.py", "lsp", "--stdio", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._watchdog = threading.Timer(HANG_SECONDS, self.process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()
        self.heard, self._ids, self.choice = [], count(), None
        if declares is not None:
            self.initialize(declares, encoding, options, window)

    def initialize(self, declares, encoding="utf-16", options=None, window=None):
        capabilities = declares | {"general": {"positionEncodings": [encoding]}}
        capabilities["window"] = capabilities.get("window", {}) | (window or {})
        self.offer = self.result(self.ask("initialize", capabilities=capabilities, initializationOptions=options))
        self.tell("initialized")

    def ask(self, method, **params):
        self._send({"id": (number := next(self._ids)), "method": method, "params": params})
        return number

    def tell(self, method, **params):
        self._send({"method": method, "params": params})

    def until(self, condition):
        """The first message that meets it. The server's requests are granted meanwhile."""
        while not (found := next(filter(condition, self.heard), None)):
            headers = dict(line.strip().split(b": ") for line in iter(self._line, b"\r\n"))
            self.heard.append(message := json.loads(self.process.stdout.read(int(headers[b"Content-Length"]))))
            if "id" in message and "method" in message:
                answers = {"workspace/applyEdit": {"applied": True}, "window/showMessageRequest": self.choice}
                self._send({"id": message["id"], "result": answers.get(message["method"])})
        self.heard.remove(found)
        return found

    def response(self, number):
        return self.until(lambda message: "method" not in message and message["id"] == number)

    def result(self, number):
        return self.response(number)["result"]

    def next(self, method):
        return self.until(lambda message: message.get("method") == method)["params"]

    def open(self, path, text):
        self.tell(
            "textDocument/didOpen", textDocument={"uri": path.as_uri(), "languageId": "", "version": 1, "text": text}
        )
        return {"uri": path.as_uri()}

    def change(self, document, text, version=2):
        self.tell(
            "textDocument/didChange", textDocument=document | {"version": version}, contentChanges=[{"text": text}]
        )

    def actions(self, document, start=(0, 0), end=None):
        asked = self.ask(
            "textDocument/codeAction", textDocument=document, range=span(start, end), context={"diagnostics": []}
        )
        return {action["title"].removeprefix("Lacuna: "): action for action in self.result(asked)}

    def start(self, action):
        command = {name: action["command"][name] for name in ("command", "arguments")}
        self.result(self.ask("workspace/executeCommand", **command))

    def close(self):
        self.result(self.ask("shutdown"))
        assert self.response(self.ask("shutdown"))["error"]["code"] == -32600
        self.tell("exit")
        self.process.communicate()
        self._watchdog.cancel()
        assert self.process.returncode == 0

    def _line(self):
        line = self.process.stdout.readline()
        assert line, "the server has ended"
        return line

    def _send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()


def span(start, end=None):
    return {edge: {"line": at[0], "character": at[1]} for edge, at in {"start": start, "end": end or start}.items()}
