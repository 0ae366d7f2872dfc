"""The prose of code: its comments and docstrings, less their directives, examples and code."""

import re
from collections.abc import Iterator

from lacuna.languages.certainty import certain_wording
from lacuna.languages.detection import reads_as_code
from lacuna.languages.markup.markdown import markdown_roles
from lacuna.languages.markup.roles import Role, Roles
from lacuna.languages.record import Language
from lacuna.model.types import Interrupt
from lacuna.text.document import Span, Spans

_MARKDOWN_CELL = re.compile(r"# %%.*\[(?:markdown|md)\]")
_OPENER = re.compile(r" *(?://[/!]?|#+:?|--+|;+|%+|/\*+!?|<!--|[rRuU]?(?:\"\"\"|'''|\"|'))")
_CONTINUER = re.compile(r"(?: *\*(?= |$))?", re.MULTILINE)
_CLOSER = re.compile(r"(?:\*/|-->|\"\"\"|''')\Z")
_DIRECTIVE = re.compile(
    r"[a-z][\w.-]*[:=](?!:$)\S|[+!#$]\w|[!#/]|%%|-\*-|@(?!param|returns?\b|throws|deprecated)|SPDX-|Copyright\b"
    r"|<(?!(?:summary|remarks|returns|value|(?:type)?param|exception)\b[^<>]*>\w)\w"  # but for C#'s descriptions
    r"|(?:type|noqa|pylint|pyright|mypy|ruff|flake8|isort|fmt|pragma|coding|vim|rubocop|frozen_string_literal):"
    r"|(?:noqa|nosec|nolint|NOLINT|noinspection|shellcheck|istanbul|eslint|tslint|jshint|globals?|(?:end)?region)\b"
    r"|[\w-]+-(?:disable|enable|ignore)\b|export \w+$"
)
# What names the thing that the rest of the line describes.
_LABEL = re.compile(
    r"@(?:param|throws)(?: \{[^\n]*?\})? \S+(?: -)?|@\w+(?: \{[^\n]*?\})?|:(?!r?type)[\w *.]+:(?= |$)"
    r"|\*{0,2}[\w.]+(?: \([^()]*\))?:(?= |$)"
)
_TYPE_LINE = re.compile(r":r?type\b|[\w*, ]+ : ")
_SECTION = re.compile(r"(?:Args|Arguments|Attributes|Parameters|Returns?|Yields|Raises|Notes?|Warnings?|Todo):$")
_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) ")
# Each starts lines that are run or compared, up to a blank line or to the end of the comment.
_UNTIL_BLANK, _UNTIL_END = re.compile(r">>>|\$ "), re.compile(r"@example|(?:Unordered o|O)utput:")
# C#'s and Doxygen's, over several lines.
_LISTING = re.compile(r"<code\b(?!.*</code>)|^[@\\](?:code|verbatim)\b")
_LISTING_END = re.compile(r"</code>|[@\\]end(?:code|verbatim)\b")


def comment_roles(code: str, language: Language, interrupt: Interrupt) -> Roles:
    """The words are read as plain text, in a copy of the code in which all else is blank."""
    copy, blanked = list(re.sub(r"[^\n]", " ", code)), Roles(len(code))
    cells = []
    for comment in _comments(code, language):
        interrupt()
        if _MARKDOWN_CELL.match(code, comment[0][0]):
            cells.append(comment[1:])
            continue
        blanked.set(comment[0][0], comment[-1][1], Role.MARK)
        for start, end, role in _parts(code, comment, language):
            blanked.set(start, end, role)
            if role is Role.PROSE:
                copy[start:end] = code[start:end]
    roles = markdown_roles("".join(copy), interrupt, is_plain=True)
    for start, end in blanked.runs(Role.OUTSIDE):
        roles.set(start, end, Role.OUTSIDE)
    for span in blanked.runs(Role.MARK):
        for start, end in list(roles.runs(Role.PROSE, Role.LITERAL, within=span)):
            roles.set(start, end, Role.MARK)
    for lines in cells:
        _set_markdown_cell(roles, code, lines, interrupt)
    return roles


def _set_markdown_cell(roles: Roles, code: str, lines: list[Span], interrupt: Interrupt) -> None:
    """It is true Markdown, for which a comment's rules of thumb would be wrong."""
    bodies = [(start + 1 + code.startswith("# ", start), end) for start, end in lines]
    cell = markdown_roles("".join(f"{code[start:end]}\n" for start, end in bodies), interrupt)
    own, at, headings = cell.of, 0, Spans(cell.headings)
    for (mark, _), (start, end) in zip(lines, bodies, strict=True):
        # The break before a line, and its mark, are part of a paragraph that goes on over them.
        roles.set(mark - 1, start, Role.MARK if at and own[at - 1] else Role.OUTSIDE)
        roles.of[start:end] = own[at : at + end - start]
        first = own.find(Role.PROSE, at, at + end - start)
        roles.headings += [(start, end)] * headings.cover(first)
        at += end - start + 1


def _comments(code: str, language: Language) -> Iterator[list[Span]]:
    """Those on neighbouring lines are one."""
    groups: list[list[Span]] = []
    for start, end in certain_wording(code, language):
        end -= code.endswith("\n", start, end)
        is_near = groups and re.compile(r"\n? *").fullmatch(code, groups[-1][-1][1], start)
        if is_near and not code.startswith("# %%", start):
            # A lexer may give one comment in several tokens.
            start = groups[-1].pop()[0] if groups[-1][-1][1] == start else start
            groups[-1].append((start, end))
        else:
            groups.append([(start, end)])
    # Go compiles the comment above this import.
    return (group for group in groups if not code.startswith('\nimport "C"', group[-1][1]))


def _lines(code: str, comment: list[Span]) -> Iterator[tuple[int, int, str]]:
    """The start, the column and the text of each, without the comment's own marks."""
    for first, last in comment:
        column = first - code.rfind("\n", max(0, first - 400), first) - 1
        for line in re.compile(r".+|(?<=\n)(?=\n)").finditer(code, first, last):
            is_first = line.start() == first
            # C#'s grammar makes one comment of a run of /// lines.
            mark = (_OPENER if is_first or code.startswith("//", first) else _CONTINUER).match(code, *line.span())
            start = mark.end() if mark else line.start()
            body = _CLOSER.sub("", code[start : line.end()])
            margin = len(code[line.start() : start + len(body) - len(body.lstrip())].expandtabs())
            yield start + len(body) - len(body.lstrip()), column * is_first + margin, body.strip()


def _parts(code: str, comment: list[Span], language: Language) -> Iterator[tuple[int, int, Role]]:
    above, depth = "", 0  # the last line of prose, and its column
    is_after_blank = is_in_session = is_in_code = is_in_output = is_in_listing = False
    for start, column, text in _lines(code, comment):
        if not text:
            is_after_blank, is_in_session = True, False
            continue
        is_in_output = bool(_UNTIL_END.match(text)) or (is_in_output and not text.startswith("@"))
        was_in_listing = is_in_listing or bool(_LISTING.search(text))
        is_in_listing = was_in_listing and not _LISTING_END.search(text)
        is_in_session = is_in_session or bool(_UNTIL_BLANK.match(text))
        leads_in = (is_after_blank or above.endswith(":")) and not (_SECTION.match(above) or _BULLET.match(above))
        is_in_code = bool(above) and column > depth + 1 and (is_in_code or (leads_in and not _BULLET.match(text)))
        is_after_blank, end = False, start + len(text)
        # The parser of the copy must see where a fence or a block of HTML starts and ends.
        if text.startswith(("```", "~~~")) or re.search(r"</?pre>", text):
            yield start, end, Role.PROSE
        elif is_in_code or was_in_listing or is_in_session or is_in_output or _is_for_a_program(text, language):
            yield start, end, Role.OUTSIDE
        else:
            label = _LABEL.match(text)
            yield start, end, Role.PROSE
            yield start, start + (label.end() if label else 0), Role.OUTSIDE
            above, depth = text, column


def _is_for_a_program(text: str, language: Language) -> bool:
    if label := _LABEL.match(text):
        return bool(_DIRECTIVE.match(text)) or reads_as_code(text[label.end() :].strip(), language)
    is_heading = re.match(r"#+ ", text)
    return not is_heading and bool(_DIRECTIVE.match(text) or _TYPE_LINE.match(text) or reads_as_code(text, language))
