"""A scripted model server on loopback, in the forms of each real one.

Ollama's and llama.cpp's follow their sources and what they were seen to send; Mercury's follows its makers' client.
"""

import json
import re
import select
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lacuna.model.serving.server import server_at
from tests.helpers import HANG_SECONDS, editor_with

KINDS = ("ollama", "llama.cpp", "openai", "mercury")


@dataclass
class Refusal:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Cut(str):
    """The connection is closed after this text."""


class Held(str):
    """After this text the server is silent, until the client hangs up or `go_on` is set."""


class StandIn(ThreadingHTTPServer):
    """Gives the `answers` in turn, and then the last again. One may be a function of the request's body.

    For Mercury's chat an answer may be a list of states.
    """

    daemon_threads = True

    def __init__(self, kind, answers, fills_middle, log_probability, models, relay):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind, self.answers, self.fills_middle = kind, list(answers), fills_middle
        self.log_probability, self.relay = log_probability, relay
        self.models = models or ["mercury-2" if kind == "mercury" else "big"]
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.writer = f"{self.models[0]}@{self.url}"
        self.seen, self.asked = [], []  # every request's path and headers; the path and body of each for text
        self.refusal = None  # of every request
        self.is_held, self.was_hung_up, self.go_on = threading.Event(), threading.Event(), threading.Event()

    def editor(self, denoiser, guide=None):
        editor = editor_with(denoiser, guide, writer=self.writer)
        editor._engine.guides.is_named = bool(guide)
        return editor


@contextmanager
def standing_in(kind="openai", *answers, fills_middle=False, log_probability=None, models=None, relay=None):
    server_at.cache_clear()  # a port may come round again
    with StandIn(kind, answers or [""], fills_middle, log_probability, models, relay) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.go_on.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._route(None)

    def do_POST(self):
        self._route(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _route(self, body):
        server, kind = self.server, self.server.kind
        server.seen.append((self.path, dict(self.headers)))
        owner = {"llama.cpp": "llamacpp", "ollama": "library"}.get(kind, "someone")
        middle = {"ollama": "/api/generate", "llama.cpp": "/infill", "mercury": "/v1/fim/completions"}.get(kind)
        chat = "/api/chat" if kind == "ollama" else "/v1/chat/completions"
        if server.refusal:
            self._refuse(server.refusal)
        elif self.path == "/v1/models":
            self._json({"object": "list", "data": [{"id": name, "owned_by": owner} for name in server.models]})
        elif (kind, self.path) == ("ollama", "/api/tags"):
            self._json({"models": [{"name": name} for name in server.models]})
        elif kind == "ollama" and body and body["model"] not in server.models:
            self._refuse(Refusal(404, {"error": f"model '{body['model']}' not found"}))
        elif (kind, self.path) == ("ollama", "/api/show"):
            relay = {"remote_host": server.relay} if server.relay else {}
            self._json({"capabilities": ["completion", *["insert"] * server.fills_middle], **relay})
        elif (kind, self.path) == ("llama.cpp", "/apply-template"):
            self._json({"prompt": f"<|im_start|>assistant\n{body['messages'][-1]['content']}"})
        elif self.path == chat and body.get("_debug_render_only"):
            self._json({"_debug_info": {"rendered_template": "<|im_end|>\n<|im_start|>assistant\n"}})
        elif self.path == middle and not server.fills_middle:
            self._refuse(Refusal(501 if kind == "llama.cpp" else 400, {"error": "does not support insert"}))
        elif self.path == middle and not body.get("stream"):
            self._json({"content": "1", "choices": [{"text": "1"}]})
        elif self.path in (chat, middle):
            server.asked.append((self.path, body))
            answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
            answer = answer(body) if callable(answer) else answer
            with suppress(OSError):
                self._refuse(answer) if isinstance(answer, Refusal) else self._stream(answer, body)
        else:
            self._refuse(Refusal(404))

    def _refuse(self, refusal):
        self._json(refusal.body, refusal.status, refusal.headers)

    def _json(self, body, status=200, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"404 page not found" if body is None else json.dumps(body).encode())

    def _stream(self, answer, body):
        self.send_response(200)
        self.end_headers()
        parts = answer if isinstance(answer, list) else re.findall(r" ?\w+|\s+|.", answer)
        if body.get("diffusing") and not isinstance(answer, list):
            parts = [answer] if answer else []
        for part in parts:
            self._send(part if isinstance(part, dict) else self._event(part, is_last=False))
        if isinstance(answer, Held):
            self.server.is_held.set()
            for _ in range(HANG_SECONDS * 100):
                if select.select([self.connection], [], [], 0.01)[0] and not self.connection.recv(1, socket.MSG_PEEK):
                    return self.server.was_hung_up.set()
                if self.server.go_on.is_set():
                    break
        if not isinstance(answer, Cut):
            self._send(self._event("", is_last=True))
            self.wfile.write(b"data: [DONE]\n\n" * self.path.startswith("/v1"))

    def _send(self, event):
        line = json.dumps(event, ensure_ascii=False)
        self.wfile.write((f"{line}\n" if self.server.kind == "ollama" else f"data: {line}\n\n").encode())

    def _event(self, text, is_last):
        nats = self.server.log_probability
        top = [{"token": text, "logprob": nats}, {"token": " other", "logprob": -3.0}]
        tokens = [{**top[0], "top_logprobs": top}] if text and nats is not None else None
        if self.path.startswith("/api/"):
            own = {"response": text} if self.path == "/api/generate" else {"message": {"content": text}}
            return own | {"done": is_last, "done_reason": "stop" if is_last else None, "logprobs": tokens}
        if self.path == "/infill":
            return {"content": text, "stop": is_last, "stop_type": "eos", "completion_probabilities": tokens}
        own = {"text": text} if "/fim/" in self.path else {"delta": {"content": text} if text else {}}
        return {"choices": [own | {"finish_reason": "stop" if is_last else None, "logprobs": {"content": tokens}}]}
