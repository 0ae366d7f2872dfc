"""What a name or an expression can stand for."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tree_sitter import Node

from lacuna.languages.symbols.scopes import Source


@dataclass(frozen=True)
class Symbol:
    home: "Scope | Package | Symbol"  # the last is a member's type
    name: str  # none, for a type that has no name


@dataclass(frozen=True)
class Scope:
    path: Path
    node: Node | None  # none, for a name that the file has only for others


@dataclass(frozen=True)
class Package:
    folder: Path
    name: str


@dataclass(frozen=True)
class Module:
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Many:
    element: "Meaning"


class Foreign(Enum):
    NAME = "a name from outside the project, which may give anything when it is called"
    VALUE = "a value whose type is from outside the project"


Meaning = Symbol | Module | Many | Foreign | None  # None, where it is unknown
Place = tuple[Source, Node]
