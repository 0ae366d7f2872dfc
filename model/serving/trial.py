"""What a served model can do, found by asking it: for `lacuna models --check` and the page's Models panel."""

import time
from dataclasses import dataclass

from lacuna.model.serving.failures import ServerError
from lacuna.model.serving.protocols import Ask, Chunk
from lacuna.model.serving.server import ModelServer

_CHAT = Ask("", ("Reply with one word: what is the capital of France?",), "", 8)
_GAP = Ask("def add(a, b):\n    return ", (), "\n", 8)


class _EnoughError(Exception):
    pass


@dataclass(frozen=True)
class Findings:
    server: str  # its kind
    model: str
    follows_instructions: bool
    fills_middle: bool
    gives_probabilities: bool
    destination: str | None
    seconds: float  # until the first text of an answer

    @property
    def account(self) -> str:
        able = {
            "follows instructions": self.follows_instructions,
            "fills in the middle": self.fills_middle,
            "says how sure it is": self.gives_probabilities,
        }
        *others, last = (what for what, can in able.items() if can)
        gaps = "" if self.fills_middle else " Gaps go to it as a chat that shows both sides."
        where = f"Text goes to {self.destination}." if self.destination else "Text stays on this machine."
        listed = f"{', '.join(others)} and {last}" if others else last
        return f"{self.model} on {self.server} answered in {self.seconds:.1f} s. It {listed}.{gaps} {where}"


async def tried(server: ModelServer) -> Findings:
    """It is sent nothing of the user's."""
    kind, _ = await server.listing()
    abilities, follows, started = await server.abilities(), True, time.perf_counter()
    try:
        chunk = await _first_text(server, _CHAT)
    except ServerError as error:
        if not (error.is_refusal and abilities.fills_middle):
            raise
        follows, started = False, time.perf_counter()
        chunk = await _first_text(server, _GAP)
    traits = follows, abilities.fills_middle, bool(chunk.tokens)
    return Findings(kind, abilities.model, *traits, server.destination, time.perf_counter() - started)


async def _first_text(server: ModelServer, ask: Ask) -> Chunk:
    def hear(chunk: Chunk) -> None:
        if chunk.text:
            raise _EnoughError(chunk)

    try:
        await server.answer(ask, hear)
    except _EnoughError as enough:
        first: Chunk = enough.args[0]
        return first
    raise ServerError(server.address, "gave an empty answer; check that its model is one that writes text.")
