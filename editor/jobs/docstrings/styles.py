"""The fixed text of a docstring or doc comment, with a blank for each description."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lacuna.jobs.docstrings.definitions import Definition


@dataclass(frozen=True)
class Blank:
    kind: str


def _blank(kind: str) -> str:
    return f"\0{kind}\0"


_SUMMARY, _DETAIL, _PHRASE = map(_blank, ("summary", "detail", "phrase"))
_SIGNS = {
    "google": r"(?m)^ *(Args|Arguments|Returns|Raises|Yields):$",
    "numpy": r"(?m)^ *(Parameters|Returns|Raises|Yields)\n *---",
    "sphinx": r"(?m)^ *:(param|returns?|raises?|rtype)\b",
}


def style_of(code: str) -> str:
    return max(_SIGNS, key=lambda style: len(re.findall(_SIGNS[style], code)))


def template(definition: Definition, language: str, style: str, *, summary_only: bool = False) -> list[str | Blank]:
    """What replaces `definition.place`."""
    sections = {"python": _PYTHON[style], "rust": _rust, "java": _javadoc}.get(language, _jsdoc)
    rest = [] if summary_only else list(sections(definition))
    if language == "python":
        lines = [f'"""{_SUMMARY}.', *rest, '"""'] if rest else [f'"""{_SUMMARY}."""']
    elif language == "go":
        lines = [f"// {definition.name} {_blank('predicate')}."]
    elif language == "rust":
        lines = [f"/// {line}".rstrip() for line in (f"{_SUMMARY}.", *rest)]
    else:
        lines = ["/**", *(f" * {line}".rstrip() for line in (f"{_SUMMARY}.", *[""] * bool(rest), *rest)), " */"]
    indent = definition.indent
    text = "\n".join(indent + line if line else "" for line in lines)
    if language != "python":
        text = f"{text.removeprefix(indent)}\n{indent}"
    else:
        text = f"\n{text}\n{indent}" if definition.is_one_line else f"{text}\n"
    return [Blank(part) if number % 2 else part for number, part in enumerate(text.split("\0"))]


def _google(definition: Definition) -> Iterator[str]:
    sections = {
        "Args": [f"    {parameter.name}: {_DETAIL}." for parameter in definition.parameters],
        definition.gives.capitalize(): [f"    {_DETAIL}."] if definition.gives else [],
        "Raises": [f"    {error}: {_DETAIL}." for error in definition.raises],
    }
    for title, lines in sections.items():
        yield from ["", f"{title}:", *lines] if lines else []


def _numpy(definition: Definition) -> Iterator[str]:
    sections = {
        "Parameters": [f"{p.name} : {_safe(p.type)}" if p.type else p.name for p in definition.parameters],
        definition.gives.capitalize(): [_safe(definition.result_type) or _blank("type")] if definition.gives else [],
        "Raises": list(definition.raises),
    }
    for title, entries in sections.items():
        yield from ["", title, "-" * len(title)] if entries else []
        for entry in entries:
            yield from (entry, f"    {_DETAIL}.")


def _sphinx(definition: Definition) -> Iterator[str]:
    fields = [
        *(f"param {parameter.name.lstrip('*')}" for parameter in definition.parameters),
        *(["return"] if definition.gives else []),
        *(f"raises {error}" for error in definition.raises),
    ]
    yield from [""] if fields else []
    yield from (f":{field}: {_DETAIL}." for field in fields)


def _jsdoc(definition: Definition) -> Iterator[str]:
    yield from (f"@param {parameter.name} - {_DETAIL}." for parameter in definition.parameters)
    yield from [f"@{definition.gives} {_DETAIL}."] if definition.gives else []
    yield from (f"@throws {{{error}}} {_DETAIL}." for error in definition.raises)


def _javadoc(definition: Definition) -> Iterator[str]:
    yield from (f"@param {parameter.name} {_PHRASE}" for parameter in definition.parameters)
    yield from [f"@return {_PHRASE}"] if definition.gives else []
    yield from (f"@throws {error} {_PHRASE}" for error in definition.raises)


def _rust(definition: Definition) -> Iterator[str]:
    yield from ["", "# Arguments", ""] if definition.parameters else []
    yield from (f"* `{parameter.name}` - {_DETAIL}." for parameter in definition.parameters)
    yield from ["", "# Errors", "", f"Returns an error if {_PHRASE}."] if "Result" in definition.result_type else []


def _safe(annotation: str) -> str:
    """An annotation may hold what would end or escape the string around it."""
    return annotation.replace("\\", "\\\\").replace('"', "'").replace("\0", "")


_PYTHON = {"google": _google, "numpy": _numpy, "sphinx": _sphinx}
