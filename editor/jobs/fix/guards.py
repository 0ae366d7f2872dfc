"""Repairs that keep a value from the place where it fails: a way out before it, a test around it, or a default.

Each comes with the chance that its form is the right one. Those of one form are rivals, between which a model chooses.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lacuna.jobs.fix.crash import Crash
from lacuna.jobs.fix.culprits import Culprit, assignments_of, names_in, parameters_of
from lacuna.jobs.fix.lexemes import closer_of, operands_in
from lacuna.jobs.fix.omissions import indent_step
from lacuna.languages.idioms import idioms_of
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width, line_at

Change = tuple[int, int, str]
_BUILT_IN = re.compile(r"'(str|int|float|bool|list|tuple|dict|set|bytes)'")
_LOOPS = ("for", "while", "loop", "foreach")
_MOST_RETURNS, _MOST_RAISES = 3, 2
_MOST_HANDLED_LINES = 6
_NEVER_HANDLED = ("refused", "name", "unset", "arguments", "resized", "endless")


class Cure(NamedTuple):
    form: str
    chance: float
    rivals: Sequence[Change]  # the usual one first


class Guards:
    def __init__(self, crash: Crash) -> None:
        self._crash, self._code, self._idioms = crash, crash.outline.code, idioms_of(crash.outline.language)
        self._statement = crash.statements[-1] if crash.statements else crash.head
        self._start = line_at(self._code, self._statement[0])[0]
        self._step = indent_step(crash.text(crash.function))
        self._stop = ";" * (";\n" in crash.text(crash.function) + "\n")
        # Whether lines can go before it or around it.
        self._stands_alone = crash.head[0] == self._statement[0] and not self._code[self._start : crash.head[0]].strip()
        self._is_simple = self._stands_alone and crash.head == self._statement

    def tests(self, culprit: Culprit) -> tuple[str, str] | None:
        """That the value will do, and that it will not."""
        idioms, kind, part = self._idioms, self._crash.kind, culprit.part
        value = self._crash.text(culprit.value)
        if kind == "zero" and (counted := re.fullmatch(r"len\((.+)\)|(.+)\.(?:length|size\(\))", value)):
            kind, value = "empty", counted[1] or counted[2]
        if kind == "index" and part in ("0", "-1") and "[" in self._crash.text(culprit.use):
            kind = "empty" if "String" not in self._crash.error and "Array" not in self._crash.error else kind
        if kind == "type" and not (part := next(iter(_BUILT_IN.findall(self._crash.error)), "")):
            return None
        length = idioms.length.format(value)
        if kind in idioms.tests:
            good, bad = (form.format(value=value, part=part) for form in idioms.tests[kind])
            return good, bad
        if kind == "index" and length and re.fullmatch(r"-?\d+", part):
            return f"{length} > {(last := max(int(part), -int(part) - 1))}", f"{length} <= {last}"
        return {
            "missing": (idioms.is_given.format(value), idioms.is_missing.format(value)),
            "zero": (f"{value} != 0", f"{value} == 0"),
            "empty": (f"{length} > 0", f"{length} == 0") if length else None,
            "index": (f"{part} < {length}", f"{part} >= {length}") if length else None,
        }.get(kind)

    def opening(self, culprits: Sequence[Culprit]) -> tuple[Span, str, str] | None:
        """The place of a guard, or else of a handler, and its text around the body, which a model may write."""
        if self._stands_alone and (tests := self.tests(culprits[0]) if culprits else None):
            span, text = (self._start, self._start), self._guarded(tests[1], "\0", self._start) + "\n"
        elif handled := self._handled("\0"):
            span, text = handled[:2], handled[2]
        else:
            return None
        head, _, tail = text.rpartition("\0")
        return span, head, tail

    def cures(self, culprit: Culprit, written: Sequence[str]) -> Iterator[Cure]:
        """`written` are a model's bodies for the guard."""
        if not (tests := self.tests(culprit)):
            return
        (good, bad), is_tested = tests, False
        for cure in self._in_condition(culprit, good, bad):
            is_tested = True
            yield cure
        yield from self._filter(culprit, good)
        yield from self._default(culprit)
        yield from self._choice(culprit, good)
        if not self._stands_alone:
            return
        exits, start = list(dict.fromkeys([*written, *self._exits()])), self._start
        yield Cure("guard", 0.15 if is_tested else 0.35, [self._inserted(bad, it, start) for it in exits])
        if (earlier := self._earliest(culprit)) < start:
            leaving = [it for it in exits if not it.startswith(("continue", "break"))]
            yield Cure("early guard", 0.1, [self._inserted(bad, it, earlier) for it in leaving])
        if self._is_simple and not self._is_value_needed:
            end = self._statement[1]
            yield Cure("skip", 0.15, [(start, end, self._guarded(good, self._own_lines(), start))])
        for outer in self._crash.statements[-2:-1]:
            if (condition := self._condition_of(outer)) and good not in self._crash.text(condition):
                yield Cure("outer test", 0.07, [self._joined(condition, good, self._idioms.both)])

    def handlers(self, written: Sequence[str]) -> Iterator[Cure]:
        """One removes no cause. It is likelier where the error is another function's way to refuse."""
        exits = dict.fromkeys([*written, *self._exits(), *["pass"] * (not self._is_value_needed)])
        is_refusal = not self._crash.is_own or self._crash.kind in ("value", "other")
        yield Cure("handler", 0.3 if is_refusal else 0.12, list(filter(None, map(self._handled, exits))))

    def _handled(self, body: str) -> Change | None:
        form, error, step = self._idioms.handler, self._crash.error_type, self._step
        if not (self._is_simple and form and error.isidentifier()) or self._crash.kind in _NEVER_HANDLED:
            return None
        if self._own_lines().count("\n") >= _MOST_HANDLED_LINES:
            return None
        text = form.format(guarded=textwrap.indent(self._own_lines(), step), error=error, step=step, statement=body)
        return self._start, self._statement[1], textwrap.indent(text, self._code[self._start : self._statement[0]])

    @property
    def _is_value_needed(self) -> bool:
        """Whether the statement gives a variable its first value, or returns one."""
        crash, texts = self._crash, [it.text for it in self._crash.lexemes]
        targets = (it for it in crash.outline.spans("assigned") if crash.head[0] <= it[0] < crash.head[1])
        names = [name for it in targets for name in re.split(r"[\s,()]+", crash.text(it))]
        known = parameters_of(crash)
        is_new = any(
            it.isidentifier() and it not in known and not assignments_of(crash, it, self._start) for it in names
        )
        return is_new or texts[:1] == ["return"]

    def _exits(self) -> Iterator[str]:
        crash, idioms, stop = self._crash, self._idioms, self._stop
        if loops := [it for it in crash.statements[:-1] if crash.text(it).startswith(_LOOPS)]:
            yield ("break" if crash.text(loops[-1]).startswith("while") else "continue") + stop
        if not (scope := crash.outline.scope_at(crash.marked[0])) or scope.is_type:
            return
        if scope.name == "__eq__":
            yield "return NotImplemented"
        spans = (it for it in crash.outline.spans("statement") if crash.outline.scope_at(it[0]) is scope)
        own = [crash.text(it) for it in sorted(spans, key=lambda it: abs(it[0] - self._start)) if it != self._statement]
        yield from [it for it in own if re.fullmatch(r"return [^\s(]+(\(\))?;?", it)][:_MOST_RETURNS]
        # A function that refuses other input may refuse this too.
        yield from [it for it in own if re.fullmatch(r"(raise|throw) .+", it)][:_MOST_RAISES]
        if not any(it.startswith("return ") for it in (*own, crash.text(self._statement))):
            yield f"return{stop}"
            return
        values = (*idioms.empty_values, *[it for it in parameters_of(crash) if it not in ("self", "cls")][:1])
        yield from (f"return {value}{stop}" for value in values)

    def _earliest(self, culprit: Culprit) -> int:
        """The start of the first line at which the value is known."""
        crash = self._crash
        scope, names = crash.outline.scope_at(crash.marked[0]), names_in(crash, culprit.use)
        lines = [line for name in names for line in assignments_of(crash, name, self._start)]
        known = max((end for start, end in lines if crash.function[0] <= start < self._start), default=0)
        blocks = [it for it in crash.statements if it[0] <= known]
        if not scope or not crash.statements or len(blocks) == len(crash.statements):
            return self._start
        depth = indent_width(crash.text(line_at(self._code, crash.statements[len(blocks)][0])))
        first = max(known, scope.header_end - 1, *(it[0] for it in blocks))
        starts = (line_at(self._code, it[0])[0] for it in crash.outline.spans("statement") if it[0] > first)
        code, wording = self._code, crash.outline.wording
        fit = (
            it for it in starts if indent_width(code[it : it + depth + 1]) == depth and not wording.cover(it + depth)
        )
        return next(fit, self._start)

    def _in_condition(self, culprit: Culprit, good: str, bad: str) -> Iterator[Cure]:
        """The smallest test that holds the failing expression gets another before it."""
        outline, idioms = self._crash.outline, self._idioms
        edges = (len(self._code[:edge].encode()) for edge in culprit.use)
        node = outline.root and outline.root.descendant_for_byte_range(*edges)
        while node and (parent := node.parent) and not outline.is_a(node, "statement"):
            is_joined = any(child.type in (idioms.both, idioms.either) for child in parent.children)
            if is_joined or parent.child_by_field_name("condition") == node or parent.type == "if_clause":
                span = self._unbracketed(outline.span_of(node))
                either = self._joined(span, bad, idioms.either)
                if any(child.type == idioms.both for child in parent.children):
                    either = (*span, f"({either[2]})")
                rivals = [self._joined(span, good, idioms.both), either]
                is_negative = bool(re.search(r"\Anot |\A!|!=| not in ", self._crash.text(span)))
                yield Cure("test", 0.45, rivals[:: -1 if is_negative else 1])
                return
            node = parent

    def _filter(self, culprit: Culprit, good: str) -> Iterator[Cure]:
        """A comprehension passes over the item."""
        lexemes, names = self._crash.lexemes, names_in(self._crash, culprit.use)
        brackets = ((at, closer_of(lexemes, at)) for at in range(len(lexemes)) if lexemes[at].end <= culprit.use[0])
        for first, last in [(at, closer) for at, closer in brackets if closer][::-1]:
            texts = [it.text for it in lexemes[first:last] if it.start >= culprit.use[1]]
            if "for" in texts[:-1] and not set(names).isdisjoint(texts[texts.index("for") :][:4]):
                yield Cure("filter", 0.3, [(lexemes[last - 1].end, lexemes[last - 1].end, f" if {good}")])
                return

    def _default(self, culprit: Culprit) -> Iterator[Cure]:
        idioms, (start, end), error = self._idioms, culprit.value, self._crash.error
        if self._crash.kind != "missing" or not idioms.fallback:
            return
        following = self._code[end : end + 1]
        if following == "." and idioms.chaining:
            yield Cure("chaining", 0.4, [(end, end + 1, idioms.chaining)])
        is_collection = culprit.use != culprit.value or "iterable" in error or "len" in error
        values = ['""', "[]", "{}"] if is_collection else ["0", '""', "[]"]
        if following == "." and not idioms.chaining:
            values = [it for it, kind in zip(values, (str, list, dict), strict=True) if hasattr(kind, culprit.part)]
        is_alone = re.search(r"([(,=]| in) *\Z", self._code[self._start : start]) and following in "),:\n"
        form = idioms.fallback if is_alone else f"({idioms.fallback})"
        changes = [(start, end, form.format(value=self._code[start:end], otherwise=it)) for it in values]
        yield Cure("default", 0.25, changes)

    def _choice(self, culprit: Culprit, good: str) -> Iterator[Cure]:
        """The statement's value, or else the failing expression, has another to take its place."""
        crash, idioms, lexemes = self._crash, self._idioms, self._crash.lexemes
        operands = [(lexemes[first].start, lexemes[last].end) for first, last in operands_in(lexemes)]
        opener = next((at for at, it in enumerate(lexemes[:-1]) if it.text in ("=", "return")), None)
        is_whole = (
            self._is_simple and opener is not None and not any(a < lexemes[opener].start < b for a, b in operands)
        )
        if is_whole and opener is not None and lexemes[opener].end <= culprit.use[0]:
            span, form = (lexemes[opener + 1].start, lexemes[-1 - (lexemes[-1].text == ";")].end), idioms.choice
            if any(
                it.text in (",", idioms.both, idioms.either) and not any(a < it.start < b for a, b in operands)
                for it in lexemes[opener:]
            ):
                return
        elif culprit.use != culprit.value and opener is None and self._is_simple:
            span, form = next((it for it in operands if it[0] == culprit.use[0]), culprit.use), f"({idioms.choice})"
        else:
            return
        if idioms.choice and "\n" not in (value := crash.text(span)) and " else " not in value:
            news = (form.format(condition=good, value=value, otherwise=it) for it in idioms.empty_values)
            yield Cure("choice", 0.18, [(*span, new) for new in news])

    def _condition_of(self, statement: Span) -> Span | None:
        lexemes = self._crash.outline.lexemes(head := self._crash.head_of(statement))
        is_first_clause = not re.search(r"(?m)^[ }]*el(se|if)\b", self._code[head[1] : self._start])
        if len(lexemes) > 2 and lexemes[0].text in ("if", "while") and lexemes[-1].text in ":{" and is_first_clause:
            return self._unbracketed((lexemes[1].start, lexemes[-2].end))
        return None

    def _unbracketed(self, span: Span) -> Span:
        lexemes = self._crash.outline.lexemes(span)
        is_bracketed = len(lexemes) > 2 and lexemes[0].text == "(" and closer_of(lexemes, 0) == len(lexemes) - 1
        return (lexemes[1].start, lexemes[-2].end) if is_bracketed else span

    def _joined(self, span: Span, test: str, joint: str) -> Change:
        old = self._crash.text(span)
        is_looser = joint == self._idioms.both and f" {self._idioms.either} " in old
        return (*span, f"{test} {joint} {f'({old})' if is_looser else old}")

    def _own_lines(self) -> str:
        return textwrap.dedent(self._code[self._start : self._statement[1]])

    def _inserted(self, bad: str, body: str, start: int) -> Change:
        return start, start, self._guarded(bad, body, start) + "\n"

    def _guarded(self, condition: str, body: str, start: int) -> str:
        """As deep as the line that starts there."""
        body = body.replace("\n", f"\n{self._step}")
        text = self._idioms.guard.format(condition=condition, statement=body, step=self._step)
        return textwrap.indent(text, " " * indent_width(self._crash.text(line_at(self._code, start))))
