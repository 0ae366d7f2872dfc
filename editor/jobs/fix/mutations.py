"""The slips that people make inside a line, each undone by rule. The models or the checks tell which is real."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from lacuna.jobs.fix.lexemes import closer_of, operands_in, variables_in
from lacuna.jobs.scoring import Proposal
from lacuna.languages import Language
from lacuna.languages.idioms import idioms_of
from lacuna.languages.outline import Lexeme
from lacuna.languages.python import PYTHON

_Line = Sequence[Lexeme]

# What is easily written for another of its group.
_CONFUSED = (
    "< <= > >= == != === !==, + - * / // % **, = += -= *= /= //= %=, and or, && ||, ++ --, & | ^, << >>, in of, "
    "True False None, true false, break continue, if while, if elif, min max sum len, any all, some every, int float, "
    "lower upper swapcase, islower isupper isalpha isdigit, toLowerCase toUpperCase, floor ceil round, "
    "append extend, push unshift, pop shift, pop popleft, startswith endswith, startsWith endsWith, "
    "strip lstrip rstrip, keys values items, find rfind, indexOf lastIndexOf, sorted reversed list set, sort reverse, "
    "map filter, slice splice, add push, offer push, poll pop, addFirst addLast, removeFirst removeLast, "
    "pollFirst pollLast, peekFirst peekLast, getFirst getLast, "
    "push_back push_front, pop_back pop_front"
)
_GROUPS = [group.split() for group in _CONFUSED.split(", ")]
_NOT_IN_PYTHON, _ONLY_IN_PYTHON = ("===", "!==", "of"), ("//", "//=", "elif")
_BINARY = frozenset("+ - * / // % ** and or && || < <= > >= == != === !== & | ^ ,".split())  # noqa: SIM905
_ENDS_VALUE = _BINARY | {")", "]", ":", ";", "for", "if", "else", "?", ""}
_MOST_NAMES = 10
_MOST_VALUES = 6
_SHORT_STRING = 16
_LONGEST_CUT = 24  # lexemes
_NEARBY = 240  # characters between two places of one repair


def mutations(code: str, lines: Sequence[_Line], whole: _Line, language: Language) -> Iterator[Proposal]:
    """`lines` may change. `whole` is their function, from which other names and values are taken."""
    mutator = _Mutator(code, whole, language)
    for line in lines:
        yield from mutator.replacements(line)
        yield from mutator.cuts(line)
        yield from mutator.additions(line)
        yield from mutator.exchanged_operands(line)
    yield from mutator.in_several_places(lines)


class _Mutator:
    def __init__(self, code: str, whole: _Line, language: Language) -> None:
        self._code, self._language = code, language
        self._variables = list(variables_in(whole))
        self._values = [lexeme for lexeme in whole if lexeme.is_number or _is_short_string(lexeme)]

    def replacements(self, line: _Line) -> Iterator[Proposal]:
        variables = set(variables_in(line))
        for lexeme in line:
            for kind, other in self._others(lexeme, is_variable=lexeme in variables):
                yield Proposal.of(kind, (lexeme.start, lexeme.end, other))

    def cuts(self, line: _Line) -> Iterator[Proposal]:
        texts = [*(lexeme.text for lexeme in line), ""]
        for first, last in operands_in(line):
            for end in _value_ends(line, texts, last):
                if first > 1 and texts[first - 1] in _BINARY:
                    yield Proposal.of("cut", (line[first - 2].end, line[end].end, ""))
                if texts[end + 1] in _BINARY and end + 2 < len(line):
                    yield Proposal.of("cut", (line[first].start, line[end + 2].start, ""))
            for at in range(first + 1, last + 1):
                if (closer := closer_of(line, at)) is None:
                    continue
                # A subscript or a method, or the call around an argument.
                opening = at - 2 if at > 1 and texts[at - 2] == "." and texts[at] == "(" else at
                yield Proposal.of("cut", (line[opening].start, line[closer].end, ""))
                if texts[at] == "(" and closer == last and closer > at + 1:
                    inner = self._code[line[at].end : line[closer].start]
                    yield Proposal.of("cut", (line[first].start, line[last].end, inner))
        for at, lexeme in enumerate(line[:-1]):
            if lexeme.text in ("not", "!") or (lexeme.text == "-" and lexeme.end == line[at + 1].start):
                yield Proposal.of("cut", (lexeme.start, line[at + 1].start, ""))

    def additions(self, line: _Line) -> Iterator[Proposal]:
        texts, idioms = [*(lexeme.text for lexeme in line), ""], idioms_of(self._language)
        for first, last in operands_in(line):
            (start, end), old = (line[first].start, line[last].end), self._code[line[first].start : line[last].end]
            is_bound = texts[last + 1] in ("=", "+=", "-=") or texts[first - 1] in ("for", "let", "const", "var")
            if first == 0 or is_bound or line[first].is_string or (line[first].is_number and first == last):
                continue
            news = [f"{old} + 1", f"{old} - 1", f"-{old}", *(form.format(old) for form in idioms.conversions)]
            if texts[first - 1] in ("if", "elif", "while", "return", "and", "or", "&&", "||", "("):
                news.append(idioms.negation.format(old))
            yield from (Proposal.of("addition", (start, end, new)) for new in news)

    def exchanged_operands(self, line: _Line) -> Iterator[Proposal]:
        operands = dict(operands_in(line))
        for first, last in operands.items():
            if last + 2 in operands and line[last + 1].text in ("-", "/", "//", "%", "**", ",", "+", "in", "else", ":"):
                places = (line[first].start, line[last].end), (line[last + 2].start, line[operands[last + 2]].end)
                texts = [self._code[start:end] for start, end in places]
                yield Proposal.of("exchange", (*places[0], texts[1]), (*places[1], texts[0]))

    def in_several_places(self, lines: Sequence[_Line]) -> Iterator[Proposal]:
        """One slip made throughout a line or a few lines, or two things that have changed places."""
        runs = (lines[first : first + count] for first in range(len(lines)) for count in (1, 2, 3, 4))
        for run in (run for run in runs if run[-1][-1].end - run[0][0].start <= _NEARBY or len(run) == 1):
            variables = {lexeme.text for line in run for lexeme in variables_in(line)}
            places = defaultdict(list)
            for lexeme in (lexeme for line in run for lexeme in line):
                places[lexeme.text].append(lexeme)

            def spans_run(found: _Line, run: Sequence[_Line] = run) -> bool:
                return min(found) <= run[0][-1] and max(found) >= run[-1][0]

            for text, found in places.items():
                if len(found) > 1 and spans_run(found) and (len(run) == 1 or text not in variables):
                    for _, other in self._others(found[0], is_variable=text in variables):
                        yield Proposal.of("exchange", *((each.start, each.end, other) for each in found))
            for one, other in combinations(places, 2):
                are_alike = {one, other} <= variables or other in self._confused_with(one)
                are_alike |= places[one][0].is_string and places[other][0].is_string
                if are_alike and spans_run(both := places[one] + places[other]) and (len(run) < 3 or len(both) < 4):
                    exchanged = ((each.start, each.end, other if each.text == one else one) for each in both)
                    yield Proposal.of("exchange", *exchanged)

    def _others(self, lexeme: Lexeme, *, is_variable: bool) -> Iterator[tuple[str, str]]:
        text = lexeme.text
        yield from (("operator", other) for other in self._confused_with(text))
        if is_variable or lexeme.is_number:
            yield from (("name", other) for other in _nearest(self._variables, lexeme)[:_MOST_NAMES])
        if is_variable:
            yield from (("value", other) for other in ("0", "1"))
        if lexeme.is_number and len(text) < 10:
            number = float(text) if "." in text else int(text)
            seen = _nearest([value for value in self._values if value.is_number], lexeme)[:_MOST_VALUES]
            near = (number + 1, number - 1, 0, 1, 2, -number, *([number * 10, number // 10] * (number > 9)))
            yield from (("value", other) for other in (*map(str, near), *seen))
        if _is_short_string(lexeme):
            quote, inside = text[0], text[1:-1]
            shorter = (inside[:at] + inside[at + 1 :] for at in range(len(inside)))
            mirrored = inside.translate(str.maketrans("()<>[]{}", ")(><][}{"))
            insides = ("", " ", inside.swapcase(), mirrored, inside + inside.upper(), *shorter)
            yield from (("value", quote + other + quote) for other in insides)
            seen = _nearest([value for value in self._values if value.is_string], lexeme)[:_MOST_VALUES]
            yield from (("value", other) for other in seen)

    def _confused_with(self, text: str) -> list[str]:
        foreign = _NOT_IN_PYTHON if self._language is PYTHON else _ONLY_IN_PYTHON
        return [other for group in _GROUPS if text in group for other in group if other not in (text, *foreign)]


def _is_short_string(lexeme: Lexeme) -> bool:
    return lexeme.is_string and len(lexeme.text) <= _SHORT_STRING and lexeme.text[0] in "'\"`"


def _nearest(lexemes: _Line, to: Lexeme) -> list[str]:
    ordered = sorted(lexemes, key=lambda lexeme: abs(lexeme.start - to.start))
    return list(dict.fromkeys(lexeme.text for lexeme in ordered if lexeme.text != to.text))


def _value_ends(line: _Line, texts: Sequence[str], last: int) -> Iterator[int]:
    """The indexes from `last` on at which an expression could end, inside the same brackets."""
    at: int | None = last
    while at is not None and at < min(len(line), last + _LONGEST_CUT):
        if texts[at + 1] in _ENDS_VALUE and texts[at] not in _BINARY:
            yield at
        if texts[at + 1] in _ENDS_VALUE - _BINARY:
            return
        at = closer_of(line, at + 1) if texts[at + 1] in ("(", "[", "{") else at + 1
