"""What a new wording of prose has to keep letter for letter."""

import re
from typing import Literal

from lacuna.languages.markup import roles_in
from lacuna.languages.markup.roles import Role, Roles
from lacuna.languages.record import Language
from lacuna.model.types import Interrupt
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import lines_in, without_margins

Kind = Literal["block", "code", "link", "label", "script"]

_OTHER_LETTERS = r"(?:(?![\0-\u036f\u1e00-\u1eff])[^\W\d_])+"
_PATTERNS: dict[Kind, str] = {
    "link": r"!?\[[^\[\]\n]*\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[^\[\]\n]*\])"
    r"|\b(?:https?://|www\.|[\w.+-]{1,64}@)[^\s<>]*[\w/]",
    # Up to four words, and no sentence: that would be speech.
    "label": "|".join(
        rf"(?<![A-Za-z0-9]){a}[^\s{b}]+?(?: [^\s{b}]+?){{0,3}}(?<![.,!?]){b}"
        for a, b in ('""', "“”", "«»", "「」", "『』", "„“")
    ),
    "script": rf"{_OTHER_LETTERS}(?: {_OTHER_LETTERS})*",
}


def verbatim_in(text: str, language: Language) -> list[tuple[Span, Kind]]:
    """In reading order. Of two that overlap, the first or the longer."""
    roles = roles_in(text, language)
    found: list[tuple[Span, Kind]] = [(span, "block") for span in _blocks(text, roles)]
    found += [(span, "code") for span in roles.runs(Role.LITERAL) if any(map(str.isalpha, text[slice(*span)]))]
    is_latin = 2 * len("".join(re.findall(_OTHER_LETTERS, text))) < sum(map(str.isalpha, text))
    for kind, pattern in _PATTERNS.items():
        found += [(it.span(), kind) for it in re.finditer(pattern, text) if is_latin or kind != "script"]
    kept: list[tuple[Span, Kind]] = []
    for span, kind in sorted(found, key=lambda it: (it[0][0], -it[0][1])):
        kept += [(span, kind)] * (not kept or kept[-1][0][1] <= span[0])
    return kept


def passages_in(text: str, language: Language, span: Span, longest: int, interrupt: Interrupt) -> list[Span]:
    """The prose between the span's blocks, and that of a longer stretch by paragraphs. With no prose, the span."""
    blocks = [it for it in _blocks(text, roles_in(text, language, interrupt)) if it[0] < span[1] and span[0] < it[1]]
    edges, passages = [span[0], *(edge for block in blocks for edge in block), span[1]], []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        pattern = r"(?s)\S(?:.*\S)?" if end - start <= longest else r"\S.*(?:\n *\S.*)*"
        passages += [without_margins(text, it.span()) for it in re.compile(pattern).finditer(text, start, end)]
    return passages or [span]


def _blocks(text: str, roles: Roles) -> list[Span]:
    """Runs of lines that hold no prose, such as fenced code, with the blank lines among them."""
    spans: list[Span] = []
    for start, end in lines_in(text):
        if text[start:end].strip() and roles.of.count(Role.OUTSIDE, start, end) == end - start:
            spans.append((spans[-1][1] if spans and not text[spans[-1][1] : start].strip() else start, end))
    return list(Spans(spans))
