"""What real code leaves out: a case of a condition, a guard, a conversion, an argument or a list's item.

Right code seldom has them either, so no model can tell which is needed. Only a failing check can.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lacuna.jobs.fix.lexemes import closer_of, operands_in
from lacuna.jobs.scoring import Proposal
from lacuna.languages.idioms import idioms_of
from lacuna.languages.outline import Lexeme, Outline
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

_Change = tuple[int, int, str]
_MOST_NAMES = 4  # of each kind
_CONDITIONS = ("if", "elif", "while")
_EXITS = ("return", "continue")


def omissions(outline: Outline, lines: Sequence[Span], function: Span, failure: str) -> Iterator[Proposal]:
    """`lines` may change. A list may lack an item that the `failure` quotes."""
    for line in (line for line in lines if outline.lexemes(line) and not outline.is_header(line)):
        own = _Line(outline, line, function)
        kinds = (own.conversions(), own.cases(), own.guards(), own.arguments(), own.items(failure), own.attributes())
        yield from (Proposal.of("addition", change) for changes in kinds for change in changes)


def indent_step(function: str) -> str:
    """By which its blocks are indented."""
    depths = sorted({indent_width(line) for line in function.split("\n")[1:] if line.strip()})
    return " " * min((b - a for a, b in pairwise(depths)), default=min([4, *filter(None, depths)]))


class _Line:
    def __init__(self, outline: Outline, line: Span, function: Span) -> None:
        self._outline, self._code, self._line, self._idioms = outline, outline.code, line, idioms_of(outline.language)
        self._lexemes, self._function = outline.lexemes(line), outline.lexemes(function)
        self._texts = [*(lexeme.text for lexeme in self._lexemes), ""]
        self._parameters = [
            self._code[a:b]
            for a, b in outline.spans("parameter")
            if function[0] <= a < line[0] and outline.lexemes((a, b))[0].is_word
        ]
        assigned = [self._code[a:b] for a, b in outline.spans("assigned") if function[0] <= a < line[0]]
        texts = [lexeme.text for lexeme in self._function]
        looped = [name for keyword, name in pairwise(texts) if keyword == "for" and name.isidentifier()]
        self._known = list(dict.fromkeys([*reversed(assigned), *self._parameters, *looped]))
        self._operands = [
            (first, last)
            for first, last in operands_in(self._lexemes)
            if self._lexemes[first].kind == "identifier" and self._texts[last + 1] != "="
            if last > first or self._texts[first] in self._known
        ]
        names = (self._name_at(first) for first, _ in self._operands)
        self._used = list(dict.fromkeys(it for it in names if it in self._known or "." in it))[:_MOST_NAMES]

    def conversions(self) -> Iterator[_Change]:
        for first, last in self._operands:
            (start, end), idioms = self._span(first, last), self._idioms
            yield from ((start, end, form.format(self._code[start:end])) for form in idioms.rarer_conversions)
            for at in (at for at in range(first + 1, last) if self._texts[at] == "[" and idioms.lookup):
                left, right = self._span(at, closer_of(self._lexemes, at) or last)
                yield left, right, idioms.lookup.format(self._code[left + 1 : right - 1])

    def cases(self) -> Iterator[_Change]:
        """Being empty and being missing are taken for each other, or a condition lacks a part."""
        idioms, (start, end) = self._idioms, self._line
        for name in self._used:
            for pair in (("{}", idioms.is_given), (idioms.negation, idioms.is_missing)):
                for old, new in ((form.format(name) for form in forms) for forms in (pair, pair[::-1])):
                    for found in re.finditer(rf"(?<![\w.]){re.escape(old)}(?![\w.(\[])", self._code[start:end]):
                        is_tested = not {*_CONDITIONS, idioms.both, idioms.either, "?"}.isdisjoint(self._texts)
                        yield from [(start + found.start(), start + found.end(), new)] * is_tested
        if not (condition := self._condition()):
            return
        for name in dict.fromkeys([*self._used, *self._known[:_MOST_NAMES]]):
            tests = [form.format(name) for form in ("{}", idioms.negation, idioms.is_given, idioms.is_missing)]
            # A condition that tests a name alone would become always true, or never.
            for test in tests if self._code[slice(*condition)] not in tests else ():
                yield from ((condition[1], condition[1], f" {joint} {test}") for joint in (idioms.both, idioms.either))
            if name in self._used:
                yield from ((condition[0], condition[0], f"{test} {idioms.both} ") for test in tests[::2])
                yield from ((condition[0], condition[0], f"{test} {idioms.either} ") for test in tests[1::2])

    def guards(self) -> Iterator[_Change]:
        """Around the statement or its value, or a way out before it."""
        idioms, (start, end) = self._idioms, self._outline.statement_on(self._line)
        indent, stop = " " * indent_width(self._code[start:end]), ";" * (self._texts[-2] == ";")
        step = indent_step(self._code[self._function[0].start : end])

        def guarded(condition: str, statement: str) -> str:
            return textwrap.indent(idioms.guard.format(condition=condition, statement=statement, step=step), indent)

        for name in self._used:
            for form in (idioms.negation, idioms.is_missing):
                for way_out in (*_EXITS, f"return {name}"):
                    yield start, start, guarded(form.format(name), way_out + stop) + "\n"
            if end == self._line[1] and not self._condition():
                for form in ("{}", idioms.is_given):
                    yield start, end, guarded(form.format(name), self._code[start:end].strip())
                if opener := next((at + 1 for at, text in enumerate(self._texts[:-2]) if text in ("=", "return")), 0):
                    left, right = self._span(opener, len(self._lexemes) - 1 - len(stop))
                    for empty in idioms.empty_values if idioms.choice else ():
                        value = self._code[left:right]
                        yield left, right, idioms.choice.format(condition=name, value=value, otherwise=empty)

    def arguments(self) -> Iterator[_Change]:
        """A parameter that is not handed on. Those that the function uses least come first."""
        texts = [lexeme.text for lexeme in self._function]
        unused = sorted((name for name in self._parameters if name not in self._texts), key=texts.count)
        for opener, closer in self._brackets():
            if self._texts[opener] == "(" and opener and self._lexemes[opener - 1].is_word:
                for name in unused[:_MOST_NAMES]:
                    yield self._appended(opener, closer, self._idioms.named_argument.format(name))

    def items(self, failure: str) -> Iterator[_Change]:
        """Like the last: a string that the failure quotes, or a type that it names."""
        strings = dict.fromkeys(re.findall(r"""(?<!\w)['"]([^'"\n\\]{1,20})['"]""", failure))
        types = dict.fromkeys(re.findall(r"\b[A-Z]\w*Error\b|\b(?:tuple|list|set|dict|bytes|str|float|int)\b", failure))
        for opener, closer in self._brackets():
            is_call = opener > 0 and self._lexemes[opener - 1].is_word
            if not is_call and ((last := self._lexemes[closer - 1]).is_string or last.is_word):
                news = [last.text[-1] + text + last.text[-1] for text in strings] if last.is_string else list(types)
                yield from (self._appended(opener, closer, new) for new in news[:_MOST_NAMES])

    def attributes(self) -> Iterator[_Change]:
        """Another that the function takes from the same object."""
        triples = list(zip(self._function, self._function[1:], self._function[2:], strict=False))
        for at in (at for at in range(1, len(self._lexemes) - 1) if self._texts[at] == "."):
            own, base = self._lexemes[at + 1], self._texts[at - 1]
            others = (name.text for owner, dot, name in triples if (owner.text, dot.text) == (base, "."))
            yield from ((own.start, own.end, other) for other in list(dict.fromkeys(others))[:_MOST_NAMES])

    def _name_at(self, first: int) -> str:
        """A variable, or an attribute of the object itself."""
        is_own = self._texts[first] in ("self", "this") and self._texts[first + 1] == "."
        return "".join(self._texts[first : first + (3 if is_own else 1)])

    def _condition(self) -> Span | None:
        keyword = next((at for at, text in enumerate(self._texts[:3]) if text in _CONDITIONS), None)
        if keyword is None or len(self._lexemes) < keyword + 3:
            return None
        if self._texts[-2] == ":":
            return self._span(keyword + 1, len(self._lexemes) - 2)
        closer = closer_of(self._lexemes, keyword + 1)
        return self._span(keyword + 2, closer - 1) if closer else None

    def _brackets(self) -> Iterator[tuple[int, int]]:
        closers = ((at, closer_of(self._lexemes, at)) for at in range(len(self._lexemes)))
        return ((opener, closer) for opener, closer in closers if closer)

    def _appended(self, opener: int, closer: int, item: str) -> _Change:
        last: Lexeme = self._lexemes[closer - 1]
        return last.end, last.end, ("" if closer == opener + 1 else " " if last.text == "," else ", ") + item

    def _span(self, first: int, last: int) -> Span:
        return self._lexemes[first].start, self._lexemes[last].end
