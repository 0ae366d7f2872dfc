"""Each kind of server: how to learn what a model can do, how to ask it, and how to read its stream."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from lacuna.model.serving.connection import Connection
from lacuna.model.serving.failures import ServerError

Json = dict[str, Any]
_OPTIONS = 5
_MARK = "Lacuna wrote this"


@dataclass(frozen=True)
class Abilities:
    model: str
    fills_middle: bool = False
    takes_opening: bool = False  # it goes on from an answer that is begun for it
    window: int | None = None  # in tokens
    relays_to: str | None = None  # another machine, to which the server passes the text


@dataclass(frozen=True)
class Ask:
    """With `turns` it is a chat, and `text` is the opening of the answer. Without, it is a gap before `after`."""

    text: str
    turns: tuple[str, ...]
    after: str
    most_tokens: int  # of a gap; a chat has no limit, since a model may think first, and is hung up on
    temperature: float = 0.0
    seed: int = 0

    @property
    def messages(self) -> list[Json]:
        texts = [*self.turns, *filter(None, [self.text])]
        return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


_PROBE = Ask(_MARK, ("Go on.",), "", 1)


class Token(NamedTuple):
    text: str
    log_probability: float
    options: Mapping[str, float]  # the likeliest in its place


class Chunk(NamedTuple):
    text: str = ""
    tokens: Sequence[Token] = ()
    ending: Literal["whole", "cut"] | None = None
    replaces: bool = False  # all that came before it


class OpenAI:
    """What they all have. There is no telling whether `suffix` would be heeded, so a gap goes as a chat."""

    name = "an OpenAI-compatible server"

    def __init__(self, connection: Connection, listed: Sequence[Json]) -> None:
        self._connection, self._listed, self._address = connection, listed, connection.address

    async def abilities(self, model: str) -> Abilities:
        own = self._entry(model)
        return Abilities(model, window=own.get("max_model_len") or own.get("context_length"))

    def requests(self, model: str, ask: Ask) -> tuple[str, list[Json]]:
        """The address and the bodies, of which the next is sent if one is refused."""
        plain = {"model": model, "messages": ask.messages, "stream": True}
        drawn = plain | {"temperature": ask.temperature}
        whole = drawn | {"seed": ask.seed, "logprobs": True, "top_logprobs": _OPTIONS}
        return f"{self._address.base}/chat/completions", [whole, drawn, plain]

    def chunk(self, event: Json) -> Chunk:
        choice = (event.get("choices") or [{}])[0]
        text = (choice.get("delta") or choice.get("message") or {}).get("content") or choice.get("text") or ""
        return Chunk(text, _tokens((choice.get("logprobs") or {}).get("content")), _ending(choice.get("finish_reason")))

    def _entry(self, model: str) -> Json:
        return next((entry for entry in self._listed if entry["id"] == model), {})

    async def _answer_to(self, url: str, body: Json) -> Any:
        """None if the server has no such thing."""
        try:
            return await self._connection.json(url, body)
        except ServerError as error:
            if not error.is_refusal:
                raise
        return None


class Mercury(OpenAI):
    name = "Mercury"

    async def abilities(self, model: str) -> Abilities:
        trial = {"model": model, "prompt": "x = ", "suffix": "\n", "max_tokens": 1}
        fills = await self._answer_to(f"{self._address.base}/fim/completions", trial) is not None
        return Abilities(model, fills, window=self._entry(model).get("context_length"))

    def requests(self, model: str, ask: Ask) -> tuple[str, list[Json]]:
        if not ask.turns:
            gap = {"prompt": ask.text, "suffix": ask.after, "max_tokens": ask.most_tokens}
            return f"{self._address.base}/fim/completions", [{"model": model, "stream": True, **gap}]
        body = {"model": model, "messages": ask.messages, "stream": True, "diffusing": True}
        return f"{self._address.base}/chat/completions", [body]

    def chunk(self, event: Json) -> Chunk:
        chunk = super().chunk(event)
        return chunk._replace(replaces=bool(chunk.text) and "delta" in event["choices"][0])


class LlamaCpp(OpenAI):
    name = "llama.cpp"

    async def abilities(self, model: str) -> Abilities:
        root, empty = self._address.root, {"model": model, "input_prefix": "x = ", "input_suffix": "", "n_predict": 1}
        fills = await self._answer_to(f"{root}/infill", empty) is not None
        shown = await self._answer_to(f"{root}/apply-template", self.requests(model, _PROBE)[1][0]) or {}
        window = (self._entry(model).get("meta") or {}).get("n_ctx")
        return Abilities(model, fills, str(shown.get("prompt")).endswith(_MARK), window)

    def requests(self, model: str, ask: Ask) -> tuple[str, list[Json]]:
        body = {"model": model, "stream": True, "temperature": ask.temperature, "seed": ask.seed}
        if not ask.turns:
            gap = {"input_prefix": ask.text, "input_suffix": ask.after, "n_predict": ask.most_tokens}
            return f"{self._address.root}/infill", [body | gap | {"n_probs": _OPTIONS}]
        body |= {"messages": ask.messages, "logprobs": True, "top_logprobs": _OPTIONS}
        return f"{self._address.base}/chat/completions", [body | {"chat_template_kwargs": {"enable_thinking": False}}]

    def chunk(self, event: Json) -> Chunk:
        if "choices" in event:
            return super().chunk(event)
        ending = _ending(event.get("stop_type") or "stop") if event.get("stop") else None
        return Chunk(event["content"], _tokens(event.get("completion_probabilities")), ending)


class Ollama(OpenAI):
    name = "Ollama"

    async def abilities(self, model: str) -> Abilities:
        shown = await self._connection.json(f"{self._address.root}/api/show", {"model": model})
        fills = "insert" in shown.get("capabilities", ())
        if relay := urlsplit(shown.get("remote_host", "")).hostname or relay_named_in(model):
            return Abilities(model, fills, relays_to=relay)
        # Whether an answer can be begun depends on the model's template, and only this shows what that gives.
        url, (body,) = self.requests(model, _PROBE)
        body |= {"stream": False, "_debug_render_only": True, "options": {"num_predict": 1}}
        rendered = await self._answer_to(url, body) or {}
        return Abilities(model, fills, str(rendered.get("_debug_info", {}).get("rendered_template")).endswith(_MARK))

    def requests(self, model: str, ask: Ask) -> tuple[str, list[Json]]:
        # Code repeats itself, and its usual penalty for that would bend the draft.
        options = {"temperature": ask.temperature, "seed": ask.seed, "repeat_penalty": 1.0}
        # Left to itself, it drops the start of a long request without a word.
        body = {"model": model, "stream": True, "think": False, "truncate": False, "shift": False}
        body |= {"logprobs": True, "top_logprobs": _OPTIONS}
        if ask.turns:
            return f"{self._address.root}/api/chat", [body | {"messages": ask.messages, "options": options}]
        # With no suffix, it would take the text for a message.
        gap = {"prompt": ask.text or "\n", "suffix": ask.after or "\n"}
        return f"{self._address.root}/api/generate", [
            body | gap | {"options": options | {"num_predict": ask.most_tokens}}
        ]

    def chunk(self, event: Json) -> Chunk:
        text = event["message"]["content"] if "message" in event else event["response"]
        ending = _ending(event.get("done_reason") or "stop") if event.get("done") else None
        return Chunk(text, _tokens(event.get("logprobs")), ending)


def relay_named_in(model: str) -> str | None:
    """Ollama passes a model with such a tag on to its makers' service."""
    return "ollama.com" if ":" in model and model.lower().endswith((":cloud", "-cloud")) else None


async def protocol_of(connection: Connection) -> tuple[OpenAI, list[str]]:
    """With the models that it lists."""
    address, listed = connection.address, list[Json]()
    try:
        found = await connection.json(f"{address.base}/models")
    except ServerError as error:
        # Some hosts list nothing, and still answer for a model that is named.
        if not (error.is_refusal and address.model):
            raise
    else:
        entries = found.get("data") if isinstance(found, dict) else found
        listed = [it for it in entries or () if isinstance(it, dict) and isinstance(it.get("id"), str)]
    names, owners = [entry["id"] for entry in listed], [entry.get("owned_by") for entry in listed]
    if "lacuna" in owners:
        raise ServerError(address, "is Lacuna itself; name one such as Ollama.")
    if "llamacpp" in owners:
        return LlamaCpp(connection, listed), names
    if all(name.startswith("mercury") for name in names or [address.model or ""]):
        return Mercury(connection, listed), names
    with suppress(ServerError, TypeError):
        if "models" in await connection.json(f"{address.root}/api/tags"):
            return Ollama(connection, listed), names
    return OpenAI(connection, listed), names


def _tokens(entries: Sequence[Json] | None) -> list[Token]:
    return [
        Token(it["token"], float(it["logprob"]), {own["token"]: own["logprob"] for own in it.get("top_logprobs") or ()})
        for it in entries or ()
        if it.get("logprob") is not None
    ]


def _ending(reason: str | None) -> Literal["whole", "cut"] | None:
    return None if not reason else "cut" if reason in ("length", "limit", "content_filter") else "whole"
