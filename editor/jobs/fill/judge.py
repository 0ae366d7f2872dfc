"""What counts against a fill, beyond how unlikely the model finds it.

Penalties are in the unit of the sampler's ranking: nats for each token.
"""

from rapidfuzz import fuzz

from lacuna.jobs.fill.shapes import Place
from lacuna.languages import Language
from lacuna.languages.outline import Outline
from lacuna.model.types import BROKEN
from lacuna.text.sentences import sentences_in
from lacuna.verify.syntax import problems_in, unmatched_brackets

_NAME_PROBLEM = 0.8
_IDLE_NAME = 0.4
_EMPTY = 3 * BROKEN  # worse than not parsing: closing a gap with nothing always reads well
_FILLER = 0.8
_COPIED_SENTENCE = 1.0
_NEIGHBOUR_CHARACTERS = 400
# Around and between two uses of one name, where that does nothing.
_OPENS, _CLOSES = {"", "(", "[", "if", "elif", "while", "return", "and", "or"}, {"", ":", ")", "]", ";"}
_POINTLESS = {"==", "!=", "<=", ">=", "<", ">", "-", "/", ","}


def document_penalty(text: str, language: Language) -> float:
    if language.is_prose:
        return 0.0
    problems = problems_in(text, language)
    if problems.syntax:
        return BROKEN + 0.1 * problems.syntax
    return _NAME_PROBLEM * problems.names + _IDLE_NAME * problems.idle


def fill_penalty(fill: str, place: Place) -> float:
    if not fill.strip():
        return _EMPTY
    if place.language.is_prose:
        return _prose_penalty(fill, place)
    return _FILLER * sum(_fillers(line, place) for line in fill.split("\n"))


def _fillers(line: str, place: Place) -> int:
    """Comments and joined statements always parse, so they are how spare masks get used up."""
    outline = Outline(line, place.language)
    lexemes = outline.lexemes()
    texts = ["", *(lexeme.text for lexeme in lexemes), ""]
    ends = [texts[at + 1] for at, text in enumerate(texts) if text == ";" and "for" not in place.line_before + line]
    joins_statements = bool(ends) and (place.language.name == "python" or not {"", "}"}.issuperset(ends))
    is_pointless = line.strip() == "..." or _calls_itself(" ".join(texts), place)
    for at in (at for at, lexeme in enumerate(lexemes[:-2]) if lexeme.is_word and texts[at + 3] == lexeme.text):
        is_idle = texts[at + 2] in _POINTLESS or (texts[at + 2] == "=" and at == 0 and " = " in line)
        is_pointless |= is_idle and texts[at] in _OPENS and texts[at + 4] in _CLOSES
    above = place.before.rstrip().rpartition("\n")[2].lstrip()
    is_stub = line.strip() == "pass" and not above.startswith(("except", "class "))
    return bool(outline.spans("comment")) + joins_statements + is_stub + 2 * is_pointless


def _calls_itself(code: str, place: Place) -> bool:
    """With its own parameters, which never ends. The lexemes of the code stand apart."""
    if not (scope := place.outline.scope_at(len(place.before))):
        return False
    names = [
        place.outline.code[a:b] for a, b in place.outline.spans("parameter") if scope.span[0] < a < scope.header_end
    ]
    call = f" {scope.name} ( {' , '.join(names)} )"
    return bool(names) and call in code and f".{call}" not in code


def _prose_penalty(fill: str, place: Place) -> float:
    before, after = place.before[-_NEIGHBOUR_CHARACTERS:], place.after[:_NEIGHBOUR_CHARACTERS]
    known = [each.strip().lower() for line in f"{before}\n{after}".split("\n") for each in sentences_in(line)]
    copied = 0.0
    for sentence in (each.strip().lower() for each in sentences_in(fill) if len(each.split()) > 3):
        likeness = max((fuzz.ratio(sentence, other) for other in known), default=0.0) / 100
        copied += max(0.0, likeness - 0.6) / 0.4
        known.append(sentence)
    opened = unmatched_brackets(before + fill + after) - unmatched_brackets(before + after)
    return _COPIED_SENTENCE * copied + BROKEN * (opened > 0)
