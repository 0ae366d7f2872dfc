"""Whose text is being worked on. An answer from a cache comes sooner, and would tell one user what another had sent."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

# A server sets it for each request. Elsewhere there is one user.
OWNER: ContextVar[Hashable] = ContextVar("owner", default=None)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def private_cache(size: int) -> Callable[[_Function], _Function]:
    """`lru_cache`, for a function of a user's text: an entry serves only the owner for whom it was made."""

    def decorate(function: _Function) -> _Function:
        cached = lru_cache(size)(lambda _, *arguments: function(*arguments))
        return cast(_Function, wraps(function)(lambda *arguments: cached(OWNER.get(), *arguments)))

    return decorate
