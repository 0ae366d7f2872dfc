"""What a check of names reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class ProjectFile(NamedTuple):
    name: str  # its path, or as much of the end of that as is known
    text: str


@dataclass(frozen=True)
class MissingName:
    name: str
    start: int  # in the new text
    kind: Literal["name", "member", "parameter"] = "name"
    owner: str = ""  # the type, module or function that lacks it
    existing: tuple[str, ...] = ()  # that could stand in its place

    @property
    def clause(self) -> str:
        """Goes on from "uses"."""
        verb = "take" if self.kind == "parameter" else "have"
        return f"'{self.name}', which {f'{self.owner} does not {verb}' if self.owner else 'is not defined'}"


class Findings(NamedTuple):
    """Of one new text."""

    missing: Sequence[MissingName] = ()
    misfits: int = 0  # calls with too few or too many arguments
    undefined: frozenset[str] | None = None  # in it or in the code around it, where that is known
