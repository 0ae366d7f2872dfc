"""Python."""

import re
from collections.abc import Iterator

import tree_sitter_python

from lacuna.languages.record import DETAIL, SUMMARY, TYPE, Definition, DocstringForm, Language

_STYLE_SIGNS = {
    "google": r"(?m)^ *(Args|Arguments|Returns|Raises|Yields):$",
    "numpy": r"(?m)^ *(Parameters|Returns|Raises|Yields)\n *---",
    "sphinx": r"(?m)^ *:(param|returns?|raises?|rtype)\b",
}


def style_of(code: str) -> str:
    return max(_STYLE_SIGNS, key=lambda style: len(re.findall(_STYLE_SIGNS[style], code)))


def _docstring(definition: Definition, style: str) -> list[str]:
    sections = list({"google": _google, "numpy": _numpy, "sphinx": _sphinx}[style](definition))
    return [f'"""{SUMMARY}.', *sections, '"""'] if sections else [f'"""{SUMMARY}."""']


def _google(definition: Definition) -> Iterator[str]:
    sections = {
        "Args": [f"    {parameter.name}: {DETAIL}." for parameter in definition.parameters],
        definition.gives.capitalize(): [f"    {DETAIL}."] if definition.gives else [],
        "Raises": [f"    {error}: {DETAIL}." for error in definition.raises],
    }
    for title, lines in sections.items():
        yield from ["", f"{title}:", *lines] if lines else []


def _numpy(definition: Definition) -> Iterator[str]:
    sections = {
        "Parameters": [f"{p.name} : {_safe(p.type)}" if p.type else p.name for p in definition.parameters],
        definition.gives.capitalize(): [_safe(definition.result_type) or TYPE] if definition.gives else [],
        "Raises": list(definition.raises),
    }
    for title, entries in sections.items():
        yield from ["", title, "-" * len(title)] if entries else []
        for entry in entries:
            yield from (entry, f"    {DETAIL}.")


def _sphinx(definition: Definition) -> Iterator[str]:
    fields = [
        *(f"param {parameter.name.lstrip('*')}" for parameter in definition.parameters),
        *(["return"] if definition.gives else []),
        *(f"raises {error}" for error in definition.raises),
    ]
    yield from [""] if fields else []
    yield from (f":{field}: {DETAIL}." for field in fields)


def _safe(annotation: str) -> str:
    """An annotation may hold what would end or escape the string around it."""
    return annotation.replace("\\", "\\\\").replace('"', "'").replace("\0", "")


PYTHON = Language(
    "python",
    "Python",
    "py",
    grammar=tree_sitter_python.language,
    comment="#",
    docstring=DocstringForm(_docstring, is_inside=True),
    newer_syntax=(
        r"\b(?:def|class|type) \w+(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*=(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])",
        r"^(%{1,2}[a-z].*|![a-z].*)",  # a notebook's
        r"[\[({](\*)[\w.]+ for ",
    ),
    signs=(
        r"(async )?def [^(]+\(|class \w+(\(.*\))?:|import [\w.]+( as \w+|(, \w+)*)$|from [\w.]+ import "
        r"|(if|elif|while|with|except) (?!([a-z]+, )|([a-z]+ ){1,6}[a-z]+, [a-z]+ ).*:$"
        r"|for \w+(, \w+)* in .*:|(else|try|finally):$|self\.|print\(.*\)$",
    ),
)
