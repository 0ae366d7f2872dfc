"""Plausible mistakes: a stretch of text, and something wrong to put in its place."""

import keyword
import re
from collections.abc import Callable, Sequence
from random import Random

from lacuna.languages.outline import is_definition
from lacuna.text.document import Span, Spans

Change = tuple[Span, str]

_CODE_KIN = (
    *("< <= > >=", "== != <= >=", "=== !==", "+ - *", "* / + %", "// % / *", "+= -= = *=", "++ --", "and or", "&& ||"),
    *("True False", "true false", "min max sum", "any all", "break continue", "lower upper", "floor ceil round"),
    *("append extend", "push unshift", "pop shift", "int float", "keys values", "startswith endswith", "if while"),
)
_PROSE_KIN = (
    *("a an the", "is are was were be", "has have had", "in on at to of for", "he she they it", "his her their its"),
    *("this these that those", "do does did", "then than", "there their", "and but or", "much many", "who which"),
)
_NAME = r"(?<![\w.'\"])[a-z_]\w*\b(?![('\"])"
_OPERAND = r"[\w.]+(?:\([^()\n]*\)|\[[^\[\]\n]*\])?"


def code_slip(code: str, wording: Spans, random: Random) -> Change | None:
    names = [found[0] for found in re.finditer(_NAME, code) if _is_logic(code, wording, found)] or ["x"]
    name = random.choice(names)
    kinds: list[tuple[float, str, Callable[[re.Match[str]], str]]] = [
        (0.30, _any_of(_CODE_KIN), lambda found: _relative(found[0], _CODE_KIN, random)),
        (0.25, _NAME, lambda _: name),
        (0.15, r"(?<![\w.])\d{1,4}\b", lambda found: str(abs(int(found[0]) + random.choice((-1, 1, 1, 2))))),
        (0.12, rf" (?:[-+*%]|//?|and|or|&&) {_OPERAND}(?=[:;,)\]\n])|\bnot |\.\w+\(\)", lambda _: ""),
        (0.08, r"(?<![\w.])\w+\(([\w.]+(?: [-+] [\w.]+)?)\)", lambda found: found[1]),
        (0.10, r"(?<=[\w)\]])(?=[)\]]|:\n|;?\n)", lambda _: f" {random.choice('++--*')} {random.choice(['1', name])}"),
    ]
    _, pattern, wrong = random.choices(kinds, [weight for weight, _, _ in kinds])[0]
    places = [found for found in re.finditer(pattern, code) if _is_logic(code, wording, found, pattern != _NAME)]
    return _change(places, wrong, random)


def prose_slip(text: str, random: Random) -> Change | None:
    kinds: list[tuple[str, Callable[[re.Match[str]], str]]] = [
        (_any_of(_PROSE_KIN), lambda found: _relative(found[0], _PROSE_KIN, random)),
        (r"\b([a-z]{3,})(?:s|ed|ing)\b", lambda found: found[1]),
        (r" (?:a|an|the|to|of|is)\b", lambda _: ""),
    ]
    pattern, wrong = random.choice(kinds)
    return _change(list(re.finditer(pattern, text)), wrong, random)


def _change(places: Sequence[re.Match[str]], wrong: Callable[[re.Match[str]], str], random: Random) -> Change | None:
    found = random.choice(places) if places else None
    return (found.span(), text) if found and (text := wrong(found)) != found[0] else None


def _is_logic(code: str, wording: Spans, found: re.Match[str], allows_keywords: bool = False) -> bool:
    line = code[code.rfind("\n", 0, found.start()) + 1 : found.end() + 40]
    is_keyword = keyword.iskeyword(found[0]) or found[0] in ("const", "let", "var", "function", "new", "of")
    return not (wording.cover(found.start()) or is_definition(line) or (is_keyword and not allows_keywords))


def _any_of(families: Sequence[str]) -> str:
    words = sorted({word for family in families for word in family.split()}, key=lambda word: (-len(word), word))
    return "|".join(
        rf"\b{word}\b" if word.isalpha() else rf"(?<=[\w )\]]){re.escape(word)}(?=[\w ()])" for word in words
    )


def _relative(word: str, families: Sequence[str], random: Random) -> str:
    family = next(family.split() for family in families if word in family.split())
    return random.choice([other for other in family if other != word])
