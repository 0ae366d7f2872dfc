"""What the guide is told about a definition: its code, its class and its callers.

It is not shown the file's other docstrings, which it would copy.
"""

import textwrap
from itertools import islice

from lacuna.languages.outline import Outline, Scope
from lacuna.languages.record import Definition
from lacuna.model.types import Prompt
from lacuna.text.whitespace import line_at

_CALLS = 2
_LONGEST_LINE = 120
STUBS = {"empty": "does nothing", "raising": "only raises an error"}


def shown_code(outline: Outline, definition: Definition, characters: int) -> str:
    text, (start, end) = outline.code, definition.span
    start = first if not text[(first := line_at(text, start)[0]) : start].strip() else start
    # Shown the function around it, the guide describes that one.
    owner = owner_of(outline, definition)
    head = text[slice(*line_at(text, owner.span[0]))][:_LONGEST_LINE] + "\n" if owner else ""
    return textwrap.dedent(head + text[start:end][:characters])


def owner_of(outline: Outline, definition: Definition) -> Scope | None:
    """The class of a method."""
    scope = outline.scope_at(definition.header_end - 1)
    return scope.outer if scope and scope.name == definition.name and scope.outer and scope.outer.is_type else None


def calls_of(outline: Outline, definition: Definition) -> list[str]:
    """The first lines that call it from elsewhere in its file."""
    spans = (span for span in outline.calls.get(definition.name, ()) if span[0] not in range(*definition.span))
    lines = (outline.code[slice(*line_at(outline.code, span[0]))].strip() for span in islice(spans, _CALLS))
    return [line for line in lines if len(line) <= _LONGEST_LINE]


def prompt_for(outline: Outline, definition: Definition, code: str) -> Prompt:
    language, text = outline.language, outline.code
    calls = "".join(f"{line}\n" for line in calls_of(outline, definition))
    request = (
        f"```{language.name}\n{code}\n```\n\n"
        + f"It is called like this:\n{calls}\n" * bool(calls)
        + f"Document {definition.name}. Say briefly and exactly what this code does."
        + (f" It {STUBS[definition.stub]}, so say that." if definition.stub else "")
    )
    start = max(line_at(text, definition.span[0])[0], definition.span[0] - len(definition.indent))
    return Prompt(f"```{language.name}\n{text[start : definition.place[0]]}", (request,))


def asking_again(prompt: Prompt, summary: str, fault: str) -> Prompt:
    advice = f'"{summary}" will not do, since it {fault}. Tell what a caller could not guess from the name.'
    return Prompt(prompt.text, (f"{prompt.turns[0]} {advice}",))
