"""What counts against a draft, beyond how unlikely the models find it."""

import re
from collections import Counter
from itertools import chain, islice

from rapidfuzz import fuzz

from lacuna.jobs.writing.flow import falls_off, repeated_lines, unreachable_lines
from lacuna.jobs.writing.naming import share_left_wanting
from lacuna.jobs.writing.voice import penalty_in_story, restates
from lacuna.languages import Language
from lacuna.languages.excerpts import enclosing_blocks, whole_statements
from lacuna.languages.outline import Outline, outline_of
from lacuna.model.types import DESCRIPTIONS, Task
from lacuna.text.document import words_of
from lacuna.text.sentences import sentences_in
from lacuna.text.whitespace import indent_width
from lacuna.verify.names import Names
from lacuna.verify.syntax import problems_in, unmatched_brackets

# From this a draft is unusable. It dwarfs all other penalties, since the text around may have small faults of its own.
BROKEN = 1000.0
DOUBTED = 200.0  # a draft that is this far behind another is no rival to it
_SMALLER_EXCERPTS = 3

_NAME_PROBLEM, _IDLE_NAME, _FILLER = 0.8, 0.4, 0.8
# A guide pays for spelling a new name. Without this, a draft that leaves the name undefined would be spared that.
_LACKING_NAME = 2.0
_MISSING_NAME, _MISFIT = 2.5, 1.5
_LEFT_WANTING = 1.5  # more would suit tidy packages, but a file that is being written has imports to spare
_UNREACHABLE, _REPEATED, _FALLS_OFF = 3.0, 1.0, 1.5
_NEIGHBOUR_CHARACTERS = 400
# Around and between two uses of one name, where that does nothing.
_OPENS, _CLOSES = {"", "(", "[", "if", "elif", "while", "return", "and", "or"}, {"", ":", ")", "]", ";"}
_POINTLESS = {"==", "!=", "<=", ">=", "<", ">", "-", "/", ","}


def penalty_of(task: Task, language: Language, fill: str, names: Names | None = None) -> float:
    # Closing a gap with nothing always reads well.
    if not fill.strip():
        return 3 * BROKEN
    if not re.search(".*".join(map(re.escape, task.words)), fill, re.DOTALL):
        return 2 * BROKEN
    if task.kind in DESCRIPTIONS:
        return 0.0
    own = _in_code(fill, task, language, names) if task.language else _in_prose(fill, task)
    if task.is_passage and not task.pieces:
        own += penalty_in_story(fill, task) + BROKEN * restates(fill, task)
    return own


def is_flawed(fill: str, task: Task, names: Names | None) -> bool:
    """Whether code has a fault that right code hardly ever has, even if all its rivals have it too."""
    found = names.check(fill) if names else None
    return bool((found and (found.missing or found.misfits)) or unreachable_lines(fill, task) or falls_off(fill, task))


def _in_code(fill: str, task: Task, language: Language, names: Names | None) -> float:
    excerpts = [whole_statements(task.before, task.after, cut_before=task.is_cut[0], cut_after=task.is_cut[1])]
    # A window may begin inside a string or a bracket. Then no draft parses in it, and a smaller excerpt must tell.
    excerpts += islice(enclosing_blocks(task.before, task.after), _SMALLER_EXCERPTS * any(task.is_cut))
    first = next(tried := (problems_in(before + fill + after, language) for before, after in excerpts))
    level, problems = next(((n, it) for n, it in enumerate(chain([first], tried)) if not it.syntax), (0, first))
    outline = outline_of(f"{task.before}x{task.after}", language)
    penalty = DOUBTED * level + _FILLER * sum(_fillers(line, task, outline) for line in fill.split("\n"))
    if problems.syntax or _is_out_of_step(fill, task) or _starts_again(fill, task, outline):
        return penalty + BROKEN + 0.1 * problems.syntax
    penalty += _UNREACHABLE * bool(unreachable_lines(fill, task)) + _REPEATED * min(3, repeated_lines(fill, task))
    penalty += _FALLS_OFF * falls_off(fill, task)
    # The parser sees only an excerpt, so a name that the document has elsewhere may well be defined.
    undefined = problems.undefined
    if names:
        found = names.check(fill)
        undefined &= undefined if found.undefined is None else found.undefined
        penalty += _MISSING_NAME * min(2, len(found.missing)) + _MISFIT * min(2, found.misfits)
        penalty += _LEFT_WANTING * share_left_wanting(fill, names)
    uses = Counter(words_of(task.after)) if undefined else {}
    lacking = sum(0 < uses.get(name, 0) == task.names.get(name) for name in undefined)
    flaws = problems.names - len(problems.undefined - undefined)
    return penalty + _NAME_PROBLEM * flaws + _IDLE_NAME * problems.idle + _LACKING_NAME * lacking


def _is_out_of_step(fill: str, task: Task) -> bool:
    """Whether a body's first line is indented by another step than the file's own."""
    above, width = task.before.rstrip().rpartition("\n")[2], indent_width(fill)
    if task.line_before or not (task.indent_unit and above.endswith((":", "{"))) or width <= indent_width(above):
        return False
    return width not in (indent_width(above) + task.indent_unit, indent_width(task.after.lstrip("\n")))


def _starts_again(fill: str, task: Task, outline: Outline) -> bool:
    """Whether it opens as a definition above it does."""
    starts = (scope.span[0] for scope in outline.scopes if not scope.outer and "(" in fill and not task.line_before)
    return any(task.before.startswith(fill.partition("(")[0] + "(", start) for start in starts)


def _fillers(line: str, task: Task, around: Outline) -> int:
    """Comments and joined statements always parse, so they are how spare masks get used up."""
    outline = Outline(line, around.language)
    lexemes = outline.lexemes()
    texts = ["", *(lexeme.text for lexeme in lexemes), ""]
    ends = [texts[at + 1] for at, text in enumerate(texts) if text == ";" and "for" not in task.line_before + line]
    joins_statements = bool(ends) and task.language == "python"
    is_pointless = line.strip() == "..." or _calls_itself(" ".join(texts), len(task.before), around)
    for at in (at for at, lexeme in enumerate(lexemes[:-2]) if lexeme.is_word and texts[at + 3] == lexeme.text):
        is_idle = texts[at + 2] in _POINTLESS or (texts[at + 2] == "=" and at == 0 and " = " in line)
        is_pointless |= is_idle and texts[at] in _OPENS and texts[at + 4] in _CLOSES
    above = task.before.rstrip().rpartition("\n")[2].lstrip()
    is_stub = line.strip() == "pass" and not above.startswith(("except", "class "))
    return bool(outline.spans("comment")) + joins_statements + is_stub + 2 * is_pointless


def _calls_itself(code: str, offset: int, outline: Outline) -> bool:
    """With its own parameters, which never ends. The lexemes of the code stand apart."""
    if not (scope := outline.scope_at(offset)) or f" {scope.name} (" not in code:
        return False
    names = [outline.code[a:b] for a, b in outline.spans("parameter") if scope.span[0] < a < scope.header_end]
    call = f" {scope.name} ( {' , '.join(names)} )"
    return bool(names) and call in code and f".{call}" not in code


def _in_prose(fill: str, task: Task) -> float:
    before, after = task.before[-_NEIGHBOUR_CHARACTERS:], task.after[:_NEIGHBOUR_CHARACTERS]
    known = [each.strip().lower() for line in f"{before}\n{after}".split("\n") for each in sentences_in(line)]
    copied = 0.0
    for sentence in (each.strip().lower() for each in sentences_in(fill) if len(each.split()) > 3):
        likeness = max((fuzz.ratio(sentence, other) for other in known), default=0.0) / 100
        copied += max(0.0, likeness - 0.6) / 0.4
        known.append(sentence)
    return copied + BROKEN * (unmatched_brackets(before + fill + after) > unmatched_brackets(before + after))
