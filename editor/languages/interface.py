"""What a file offers to others: its definitions' headers, with the first line of what documents each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lacuna.languages.outline import Outline, Scope, part_of
from lacuna.languages.record import Language
from lacuna.model.privacy import private_cache
from lacuna.text.document import Spans
from lacuna.text.whitespace import line_at

CONSTRUCTORS = ("__init__", "constructor")
_LONGEST_HEADER, _LONGEST_SUMMARY, _LONGEST_BINDING = 240, 100, 80


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    owner: "Entry | None" = None  # a method's class
    is_callable: bool = True
    summary: str = ""


@private_cache(64)
def interface_of(code: str, language: Language) -> tuple[Entry, ...]:
    return tuple(_entries(Outline(code, language))) if language.grammar else ()


def _entries(outline: Outline) -> Iterator[Entry]:
    code, owners, seen = outline.code, dict[Scope | None, Entry | None]({None: None}), set[int]()
    docstrings, comments = dict(outline.spans("docstring")), {end: start for start, end in outline.wording}
    named, unnamed = [match for match in outline.matches if "name" in match], Spans(outline.spans("lambda"))
    for match in sorted(named, key=lambda match: (match["name"][0].start_byte, "value" in match)):
        definition, name = match.get("function") or match.get("type"), code[slice(*outline.span_of(match["name"][0]))]
        start, end = outline.span_of((match.get("binding") or definition or [])[0])
        scope = outline.scope_at(start)
        outer = scope.outer if definition and scope else scope
        if start in seen or unnamed.cover(start) or outer not in owners or not name.isidentifier():
            continue
        seen.add(start)
        body = outline.span_of(own)[0] if (own := part_of(match, "body")) else None
        indent = "    " * bool(outer)
        words = "".join(" " if outline.wording.cover(at) else code[at] for at in range(start, body or end)[:2000])
        header = re.sub(r"(?<=\() |,? (?=\))", "", " ".join(words.split()))
        longest = _LONGEST_HEADER if body else _LONGEST_BINDING
        text = indent + (header if len(header) <= longest else f"{header[:longest]}...")
        if outline.language.docstring and outline.language.docstring.is_inside:
            summary = _summary(code[body : docstrings[body]]) if body in docstrings and body else ""
            text += f'\n{indent}    """{summary}"""' if summary else " ..." * ("function" in match)
        else:
            first = above = line_at(code, start)[0]
            while above - 1 in comments:
                above = line_at(code, comments[above - 1])[0]
            summary = _summary(code[above:first])
            text = f"{indent}{outline.language.comment} {summary}\n" * bool(summary) + text + " { ... }" * bool(body)
        yield (entry := Entry(name, text, owners[outer], bool(definition), summary))
        owners |= {scope: entry} if "type" in match and not outer else {}


def _summary(wording: str) -> str:
    lines = (line.strip(" \"'/*!#") for line in re.sub(r"\A[rRuU](?=[\"'])", "", wording).split("\n"))
    return re.sub(r"(?<=\.) .*", "", next(filter(None, lines), ""))[:_LONGEST_SUMMARY]
