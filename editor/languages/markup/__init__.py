"""Where a document's prose is, by the parser of its markup or its code."""

import re

from lacuna.errors import InputError
from lacuna.languages.markup.roles import Roles
from lacuna.languages.record import Language
from lacuna.model.types import Interrupt

# For prose whose file and language do not name its markup. The first that matches wins.
_SIGNS = {
    "markdown": r"(?m)^(?:```|~~~)",
    "tex": r"\\(?:begin|documentclass|(?:sub)*section|chapter|emph|textbf|cite|label)[{\[]",
    "restructuredtext": r"(?m)^\.\. (?:[\w:-]+::|_)|::\n\n +\S|\s:\w+:`",
    "typst": r"(?m)^#(?:set|show|let|import) ",
    "asciidoc": r"(?m)^\[(?:source[,\]]|\w.*\]\n(?:\..*\n)?(?:-{4}|\.{4})$)|\A= \w.*\n:\w",
    "org": r"(?mi)^#\+(?:begin_|title:)",
}
_MARKDOWN_HEADING = r"(?m)^#{1,6} \S"


def roles_in(text: str, language: Language, interrupt: Interrupt = lambda: None) -> Roles:
    try:
        return _roles_in(text, language, interrupt)
    except RecursionError:
        raise InputError("The markup is nested too deeply to read; flatten it, or give that part alone.") from None


def markup_of(text: str, language: Language) -> str:
    """Plain text and comments have none."""
    if not language.is_prose:
        return "html" * (language.name == "html")
    return language.markup or next((name for name, sign in _SIGNS.items() if re.search(sign, text)), "")


def _roles_in(text: str, language: Language, interrupt: Interrupt) -> Roles:
    # Late, because these parsers take a tenth of a second to import, and most commands need none.
    from lacuna.languages.markup.asciidoc import asciidoc_roles
    from lacuna.languages.markup.comments import comment_roles
    from lacuna.languages.markup.html import html_roles
    from lacuna.languages.markup.latex import latex_roles
    from lacuna.languages.markup.markdown import markdown_roles
    from lacuna.languages.markup.org import org_roles
    from lacuna.languages.markup.rst import rst_roles
    from lacuna.languages.markup.typst import typst_roles

    if language.name == "html":
        return html_roles(text)
    if not language.is_prose:
        return comment_roles(text, language, interrupt)
    readers = {
        "tex": latex_roles,
        "restructuredtext": rst_roles,
        "typst": typst_roles,
        "asciidoc": asciidoc_roles,
        "org": org_roles,
    }
    if (markup := markup_of(text, language)) in readers:
        return readers[markup](text, interrupt)
    return markdown_roles(text, interrupt, is_plain=not (markup or re.search(_MARKDOWN_HEADING, text)))
