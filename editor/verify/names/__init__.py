"""Which names a new piece of code uses that do not exist. Nothing is run, and no file is read.

It errs on the side of silence: where a type, a base or an import is not known, anything may exist.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from lacuna.languages import Language
from lacuna.languages.interface import CONSTRUCTORS
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.model.privacy import private_cache
from lacuna.text.document import Spans
from lacuna.verify.names.findings import Findings
from lacuna.verify.names.findings import MissingName as MissingName
from lacuna.verify.names.findings import ProjectFile as ProjectFile
from lacuna.verify.names.tree import TreeNames

if TYPE_CHECKING:
    from lacuna.verify.names.python import PythonNames

_LONGEST_DOCUMENT = 300_000
_DECLARES = r"(?:^ *|\b(?:def|get|class|private|public|protected|readonly) )"


def missing_names(
    before: str,
    new: str,
    after: str,
    language: Language,
    files: Sequence[ProjectFile] = (),
    filename: str | None = None,
) -> list[MissingName]:
    """`before` and `after` are all the rest of the document, with LF line ends. `files` are others of its project."""
    return names_at(before, after, language, tuple(files), filename).missing_in(new)


@private_cache(4)
def names_at(
    before: str, after: str, language: Language, files: tuple[ProjectFile, ...], filename: str | None
) -> "Names":
    return Names(before, after, language, files, filename)


class Names:
    """Those that exist at one place in a document."""

    def __init__(
        self, before: str, after: str, language: Language, files: Sequence[ProjectFile], filename: str | None
    ) -> None:
        is_read = language.grammar and len(before) + len(after) <= _LONGEST_DOCUMENT
        self._outline, self._place = Outline(before + after if is_read else "", language), len(before)
        self._files, self._filename = files, filename
        self.check = cache(lambda new: self._reader.check(new) if is_read else Findings())

    def missing_in(self, new: str) -> list[MissingName]:
        """In reading order."""
        return sorted(self.check(new).missing, key=lambda each: each.start)

    @cached_property
    def unassigned(self) -> list[str]:
        """In a constructor: the attributes, such as `self.size`, that its class reads and nothing sets."""
        code = self._outline.code
        scope = self._outline.scope_at(len(code[: self._place].rstrip()))
        if not (scope and scope.outer and scope.name in CONSTRUCTORS):
            return []
        read = dict(re.findall(r"\b((?:self|this)\.(\w+))\b(?!\()", code[slice(*scope.outer.span)]))
        texts = [code, *(file.text for file in self._files)]

        def is_set(name: str) -> bool:
            setting = re.compile(rf"(?m){_DECLARES}{name}\b[:=( ]|\.{name}(?:, [\w., ]+|: .*)? =(?!=)")
            return any(setting.search(text) for text in texts if name in text)

        return [whole for whole, name in read.items() if not name.startswith("__") and not is_set(name)]

    @cached_property
    def idle_imports(self) -> list[str]:
        """What the document imports and never uses, which is likely what the gap is for."""
        outline, code = self._outline, self._outline.code
        imports, modules = Spans(outline.spans("import")), Spans(outline.spans("module"))
        own = [(a, b) for a, b in outline.spans("identifier") if imports.cover(a) and not modules.cover(a)]
        bound = [code[a:b] for a, b in own if not re.match(r" as |\.|::", code[b : b + 4])]
        # Go names a package by its path alone.
        paths = (code[a:b] for a, b in outline.spans("string") if imports.cover(a) and outline.language.name == "go")
        bound += (last for path in paths if re.fullmatch(r"(?!v\d+$)\w+", last := path.strip('"').rpartition("/")[2]))
        uses = Counter(
            it[0]
            for it in re.finditer(r"\w+", code)
            if not (imports.cover(it.start()) or outline.wording.cover(it.start()))
        )
        is_directive = re.compile(r"__future__ import .*|package \w+").findall(code)
        return [name for name in dict.fromkeys(bound) if not uses[name] and not any(name in it for it in is_directive)]

    @cached_property
    def _reader(self) -> "PythonNames | TreeNames":
        if self._outline.language is not PYTHON:
            return TreeNames(self._outline, self._place, self._files, self._filename)
        from lacuna.verify.names.python import PythonNames  # late, since Jedi takes a while to import

        return PythonNames(self._outline, self._place, self._files, self._filename)
