"""Python's names: pyflakes knows those in scope, and Jedi knows members and parameters."""

import ast
import builtins
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

from pyflakes.checker import Checker
from pyflakes.messages import UndefinedName

from lacuna.languages.outline import Outline
from lacuna.verify.names.brief import brief_sides
from lacuna.verify.names.findings import Findings, MissingName, ProjectFile
from lacuna.verify.names.members import Signature, members_before, signatures_before
from lacuna.verify.names.modules import Modules
from lacuna.verify.syntax import python_tree

_Found = TypeVar("_Found")
_MOST_SECONDS = 4.0  # of Jedi's for one gap, after which it is asked nothing new
_NOTEBOOK_NAMES = ("display", "get_ipython", "In", "Out")
_NARROWS = r"(?<!def )\b(?:hasattr|type(?!\(self)|is_?\w+)\(|\bmatch "
_JEDI = threading.Lock()


class _Placed:
    """Code with a new text in it."""

    def __init__(self, before: str, new: str, after: str) -> None:
        self.code, self._start, self._length = before + new + after, len(before), len(new)
        self._lines = self.code.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        try:
            self.tree = python_tree(self.code)
            self._flaws = Checker(self.tree, builtins=_NOTEBOOK_NAMES).messages
        except (AssertionError, SyntaxError, ValueError, RecursionError, MemoryError):
            self.tree, self._flaws = ast.Module([], []), []

    def offset(self, line: int, byte: int) -> int:
        """From the start of the new text."""
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:byte].decode(errors="ignore")) - self._start

    def span(self, node: Any) -> tuple[int, int]:
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)

    def text(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.code[self._start + start : self._start + end]

    def is_new(self, start: int, end: int) -> bool:
        return start < self._length and end > 0

    def new_nodes(self) -> Iterator[ast.AST]:
        nodes: list[ast.AST] = [self.tree]
        while nodes:
            if not hasattr(node := nodes.pop(), "end_lineno") or self.is_new(*self.span(node)):
                yield node
                nodes += ast.iter_child_nodes(node)

    def undefined(self) -> list[tuple[str, int]]:
        found = (it for it in self._flaws if isinstance(it, UndefinedName))
        return [(str(it.message_args[0]), self.offset(it.lineno, it.col)) for it in found]


class PythonNames:
    def __init__(self, outline: Outline, place: int, files: Sequence[ProjectFile], filename: str | None) -> None:
        self._outline, self._place, self._modules = outline, place, Modules(files, filename)
        self._before, self._after = outline.code[:place], outline.code[place:]
        self._files = files
        self._answers: dict[tuple[object, ...], Any] = {}
        self._latest: tuple[str, Any] | None = None
        self._seconds = 0.0
        self._undefined_elsewhere: set[str] | None = None

    def check(self, new: str) -> Findings:
        placed = _Placed(self._brief[0], new, self._brief[1])
        if not placed.tree.body:
            return Findings()
        undefined = placed.undefined()
        missing, misfits = (
            list(self._missing_names([it for it in undefined if placed.is_new(it[1], it[1] + len(it[0]))], new)),
            0,
        )
        nodes = list(placed.new_nodes())
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        for node in nodes:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                missing += self._missing_member(placed, new, node, is_called=node in called)
            elif isinstance(node, ast.Call) and (signatures := self._ask(signatures_before, placed, new, node.func)):
                missing += _missing_parameters(placed, node, signatures)
                misfits += not any(_fits(node, signature) for signature in signatures)
        return Findings(missing, misfits, frozenset(dict(undefined)))

    @cached_property
    def _brief(self) -> tuple[str, str]:
        return brief_sides(self._outline, self._place, "pass")

    def _missing_names(self, own: Sequence[tuple[str, int]], new: str) -> Iterator[MissingName]:
        # An excerpt uses names that it does not define. One that only the next lines use is the gap's to define.
        if self._undefined_elsewhere is None and any(name in self._words for name, _ in own):
            end = len(new) + self._definition[1] - self._place
            whole = _Placed(self._before, new, self._after)
            self._undefined_elsewhere = {name for name, at in whole.undefined() if not -len(name) < at < end}
        for name, at in own:
            if name not in (self._undefined_elsewhere or ()):
                yield MissingName(name, at, existing=(*self._words, *dir(builtins)))

    def _missing_member(self, placed: _Placed, new: str, node: ast.Attribute, *, is_called: bool) -> list[MissingName]:
        name, end = node.attr, placed.span(node)[1]
        if not placed.is_new(end - len(name), end) or not (
            members := self._ask(members_before, placed, new, node.value)
        ):
            return []
        if members.may_have(name, is_called=is_called) or re.search(rf"""\.{name} *=(?!=)|["']{name}["']""", new):
            return []
        if self._may_be_added(name, members.owner, placed.text(node.value)):
            return []
        # Where the code around has a member that Jedi does not know, Jedi has the wrong type.
        code, receiver = self._outline.code[slice(*self._outermost)], re.escape(placed.text(node.value))
        used = re.findall(rf"(?<![\w.]){receiver}\.(\w+)(\(?)", code)
        is_narrowed = re.search(rf"(?:{_NARROWS}){receiver}[,):]", code + new)
        if is_narrowed or not all(members.may_have(other, is_called=bool(call)) for other, call in used):
            return []
        return [MissingName(name, end - len(name), "member", members.owner, tuple(sorted(members.names)))]

    def _may_be_added(self, name: str, owner: str, receiver: str) -> bool:
        """From outside its class, or by a subclass, which a value of the class may be."""
        header = rf"(?m)^class \w+\([^)]*\b{re.escape(owner)}\b[^)]*\):.*\n"
        derived = rf"{header}(?:(?:[ #].*)?\n)*? +(?:def |async def |self\.)?{name}\b"
        texts = (text for text in (self._outline.code, *(file.text for file in self._files)) if name in text)
        # Another class's `self` is another object.
        holders = "|".join(map(re.escape, {owner, receiver} - {"self"}))
        is_set = re.search(rf"\b(?:{holders})\.{name} *=(?!=)", self._outline.code)
        return bool(is_set) or any(re.search(derived, it) for it in texts)

    def _ask(self, question: Callable[..., _Found], placed: _Placed, new: str, node: ast.expr) -> _Found | None:
        """Drafts share an answer unless they bind one of the expression's names themselves."""
        start, end = placed.span(node)
        is_bound = not set(re.findall(r"\w+", placed.text(node))).isdisjoint(_bound_in(placed))
        key = (question, placed.text(node), new if is_bound else new[: max(0, start)].count("\n") > 0)
        if key not in self._answers and self._seconds < _MOST_SECONDS:
            code, started = self._before + new + self._after, time.thread_time()
            head = code[: self._place + end]
            with _JEDI:
                try:
                    if not self._latest or self._latest[0] != new:
                        self._latest = (new, self._modules.document(code))
                    self._answers[key] = question(
                        self._latest[1], (head.count("\n") + 1, len(head.rpartition("\n")[2]))
                    )
                except Exception:  # Jedi fails on some valid code, and then nothing is known
                    self._answers[key] = None
            self._seconds += time.thread_time() - started
        return self._answers.get(key)

    @cached_property
    def _words(self) -> dict[str, None]:
        return dict.fromkeys(self._outline.texts("identifier"))

    @cached_property
    def _definition(self) -> tuple[int, int]:
        scope = self._outline.scope_at(len(self._before.rstrip()))
        return (scope.span[0], max(scope.span[1], self._place)) if scope else (0, len(self._outline.code))

    @cached_property
    def _outermost(self) -> tuple[int, int]:
        start, end = self._definition
        return next((it.span for it in self._outline.scopes if it.span[0] <= start < it.span[1]), (start, end))


def _bound_in(placed: _Placed) -> set[str]:
    nodes = list(placed.new_nodes())
    stored = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    return stored | {it.arg for it in nodes if isinstance(it, ast.arg)}


def _missing_parameters(placed: _Placed, call: ast.Call, signatures: Sequence[Signature]) -> Iterator[MissingName]:
    known = {name for signature in signatures for name in signature.keywords}
    for keyword in () if any(signature.takes_any_keyword for signature in signatures) else call.keywords:
        start = placed.span(keyword)[0]
        if keyword.arg and keyword.arg not in known and placed.is_new(start, start + len(keyword.arg)):
            yield MissingName(keyword.arg, start, "parameter", signatures[0].callee, tuple(sorted(known)))


def _fits(call: ast.Call, signature: Signature) -> bool:
    if any(isinstance(it, ast.Starred) for it in call.args) or any(not it.arg for it in call.keywords):
        return True
    given = {*signature.positional[: len(call.args)], *(it.arg for it in call.keywords)}
    return given.issuperset(signature.required) and (
        signature.takes_more or len(call.args) <= len(signature.positional)
    )
