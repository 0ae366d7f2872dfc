"""What site generators and templates add to Markdown and HTML. Their parsers would take all of it for text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lacuna.text.document import Span

# The names under which these tools set prose apart. Any other may be a diagram, a listing or a script.
PROSE_CONTAINERS = {
    *("note", "notes", "tip", "hint", "info", "important", "warning", "caution", "danger", "attention", "alert"),
    *("admonition", "callout", "notice", "aside", "details", "quote", "blockquote", "seealso", "success", "question"),
    *("tab", "tabs", "tabitem", "step", "steps", "card", "cards", "cardgroup", "accordion", "accordiongroup"),
}
_CONTROL = {"if", "unless", "for", "case", "block", "with", "raw", "autoescape", "spaceless", "macro", "call"}
_TAG = re.compile(
    r"(?s)\{%[-+]? *(?P<end>end)?(?P<name>\w*)(?:(?!\{%).){0,2000}?%\}"
    r"|\{\{[<%] *(?P<slash>/)? *(?P<code>[\w/-]*)(?:(?!\{\{).){0,2000}?[>%]\}\}"
    r"|\{\{(?:(?!\{\{).){0,2000}?\}\}|\{#\s(?:(?!\{#).){0,2000}?#\}|<%(?:(?!<%).){0,2000}?%>"
)
_CONTAINER = re.compile(r"(?m)^ *(:{3,}) *\{? *\.?([\w-]*).*")
_BLOCK = re.compile(
    r"(?ms)\A\+\+\+\n.*?(?:^\+\+\+$|\Z)|\A\{\n.*?(?:^\}$|\Z)"  # front matter in TOML or JSON
    r"|^ *\\begin\{(?P<name>[\w*]+)\}.*?(?:\\end\{(?P=name)\}|\Z)|^ *\\\[ *$.*?(?:\\\]|\Z)"
    r"|^export (?:const|let|default|function|async) [^\n]*[{(\[`]$.*?(?:^[})\]`]|\Z)[^\n]*"  # MDX
    r"|^\+[-=:+]{3,}\+\n(?:[+|][^\n]*\n?)*"  # Pandoc's tables, whose rules must stay in line
)
_MATH = re.compile(r"\\\((?:(?!\\\().){1,500}?\\\)|\\\[(?:(?!\\\[).){0,500}?[\\^_=].{0,500}?\\\]")


def inline_extensions(text: str) -> Iterator[Span]:
    return (found.span() for pattern in (_TAG, _MATH) for found in pattern.finditer(text))


def template_blocks(text: str) -> Iterator[Span]:
    """From a tag of Liquid, Jinja or Hugo to the one that ends it."""
    opened = defaultdict[str, list[int]](list)
    for tag in _TAG.finditer(text):
        name = (tag["name"] or tag["code"] or "").lower()
        if not (tag["end"] or tag["slash"]):
            opened[name].append(tag.start())
        elif opened[name] and name not in PROSE_CONTAINERS and name not in _CONTROL:
            yield opened[name].pop(), tag.end()


def markdown_blocks(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _BLOCK.finditer(text))
    opened: list[tuple[int, str]] = []
    for line in _CONTAINER.finditer(text):
        yield line.span()
        if line[2]:
            opened.append((line.start(), line[2].lower()))
        elif opened and (last := opened.pop())[1].partition("-")[0] not in PROSE_CONTAINERS:
            yield last[0], line.end()
