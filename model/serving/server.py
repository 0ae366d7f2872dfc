"""The model that the user named, on its server. Nothing is sent there until it is asked."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic

from lacuna.model.serving import failures
from lacuna.model.serving.address import Address
from lacuna.model.serving.connection import Connection, begun
from lacuna.model.serving.failures import ServerError
from lacuna.model.serving.protocols import Abilities, Ask, Chunk, Json, OpenAI, protocol_of, relay_named_in

_KNOWN_SECONDS = 300  # after which the server may have been given another model
_LOOK_SECONDS = 10
_NAMED_MODELS = 8


@dataclass
class _Known:
    protocol: OpenAI
    abilities: Abilities
    at: float
    refused: int = 0  # of the bodies for a chat


class ModelServer:
    def __init__(self, address: Address) -> None:
        self.address, self._connection = address, Connection(address)
        self._known: _Known | None = None
        self._last: Abilities | None = None
        self._looked = -math.inf

    @property
    def model(self) -> str:
        return self._last.model if self._last else self.address.model or "the served model"

    @property
    def destination(self) -> str | None:
        """The other machine to which text goes, as far as is known."""
        if not self.address.is_here:
            return self.address.place
        return self._last.relays_to if self._last else relay_named_in(self.model)

    @property
    def notice(self) -> str | None:
        return self.destination and f"Text goes to {self.destination}, for {self.model}."

    def look_for_relay(self) -> None:
        """In the background, and until it is known: a server here may pass text on."""
        if self.address.is_here and not self._last and monotonic() - self._looked > _LOOK_SECONDS:
            self._looked = monotonic()
            begun(self.abilities())

    async def listing(self) -> tuple[str, list[str]]:
        """What kind of server it is, and its models."""
        protocol, models = await protocol_of(self._connection)
        return protocol.name, models

    async def abilities(self) -> Abilities:
        return (await self._learnt()).abilities

    async def answer(self, ask: Ask, on_chunk: Callable[[Chunk], object]) -> None:
        known, has_ended = await self._learnt(), False

        def on_event(event: Json | None) -> None:
            nonlocal has_ended
            # At once, since a stream is often left before its end.
            known.refused = max(known.refused, number)
            if not has_ended:
                chunk = Chunk(ending="whole") if event is None else known.protocol.chunk(event)
                has_ended = bool(chunk.ending)
                on_chunk(chunk._replace(text=chunk.text.encode(errors="replace").decode()))

        url, bodies = known.protocol.requests(known.abilities.model, ask)
        for number in range(min(known.refused, len(bodies) - 1), len(bodies)):
            try:
                await self._connection.stream(url, bodies[number], on_event)
            except ServerError as error:
                if error.is_refusal and number + 1 < len(bodies):
                    continue
                self._known = None
                raise
            break
        if not has_ended:
            raise failures.cut_off(self.address)

    async def _learnt(self) -> _Known:
        if not self._known or monotonic() - self._known.at > _KNOWN_SECONDS:
            try:
                protocol, models = await protocol_of(self._connection)
                self._last = await protocol.abilities(self.address.model or self._only(models))
            except (AttributeError, TypeError, ValueError):
                raise failures.not_understood(self.address) from None
            self._known = _Known(protocol, self._last, monotonic())
        return self._known

    def _only(self, models: list[str]) -> str:
        if not models:
            raise ServerError(self.address, "lists no model; give it one.")
        if len(models) > 1:
            some = ", ".join(models[:_NAMED_MODELS]) + ", and more" * (len(models) > _NAMED_MODELS)
            raise ServerError(self.address, f"has several models ({some}); name one, as in {models[0]}@{self.address}.")
        return models[0]


@lru_cache(32)
def server_at(address: Address) -> ModelServer:
    """One for each address, so that what was learnt of it serves every job."""
    return ModelServer(address)
