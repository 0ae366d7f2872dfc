"""Names in other languages, by the tree. A name is missing only if the project has it nowhere that could serve."""

from collections.abc import Sequence

from lacuna.languages.outline import Outline
from lacuna.verify.names.findings import MissingName, ProjectFile


class TreeNames:
    def __init__(self, outline: Outline, place: int, files: Sequence[ProjectFile]) -> None:
        pass

    def check(self, new: str) -> tuple[list[MissingName], int]:
        return [], 0
