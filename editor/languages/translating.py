"""Carries the docs of definitions into another language. A model translates only the code."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lacuna.events import Edit
from lacuna.languages.definitions import undocumented
from lacuna.languages.outline import Outline, Scope
from lacuna.languages.record import Definition, Language, Parameter
from lacuna.languages.symbols.scopes import IN_CLASS
from lacuna.text.document import Span, apply_edits
from lacuna.text.whitespace import indent_width, line_at

_BLANK = re.compile(r"\0\w+\0\.?")
_TYPE = r"(?:\{[^{}\n]*\} )?"
# An entry as Sphinx, JSDoc, Javadoc, Doxygen, YARD and C# write one.
_TAGS = {
    "parameter": rf"[:@\\]param {_TYPE}(?:\[[A-Z]\w*\] |\S+ (?=\$|\w+:))?\[?\$?(?P<name>\w+)\S*(?: -)? ?"
    r'|<param name="(?P<xml>\w+)">',
    "result": rf"[:@\\](?:returns?|yields?)\b:? ?{_TYPE}|<returns>",
    "error": r'[:@\\](?:raises?|throws) \{?(?P<name>[\w.]+)\}?:? ?|<exception cref="(?P<xml>[\w.]+)">',
}
_SECTIONS = {
    **dict.fromkeys(("Args:", "Arguments:", "Parameters:"), "parameter"),
    **dict.fromkeys(("Returns:", "Yields:"), "result"),
    "Raises:": "error",
}
_ENTRY = re.compile(r"\*{0,2}([\w.]+)(?: \([^()]*\))?: ")
_MAKERS = ("init", "constructor", "initialize", "new")


@dataclass
class _Doc:
    text: list[str]
    entries: dict[tuple[str, str], str]  # by their kind and name


def without_docs(code: str, language: Language) -> str:
    outline = Outline(code, language)
    edits = []
    for scope, (start, end), _ in _docs_in(outline):
        first, last = line_at(code, start)[0], line_at(code, end)[1]
        # A docstring may be all of a body, or share its line.
        if not (code[first:start].strip() or code[end:last].strip()) and (end < scope.span[1] or start < scope.span[0]):
            edits.append(Edit(first, min(last + 1, len(code)), "", 1.0))
    return apply_edits(code, sorted(edits, key=lambda it: it.start))


def with_docs(answer: str, target: Language, original: str, language: Language) -> str:
    """The answer with the original's docs, in the target's form, in place of any that the model wrote."""
    docs = [(scope, text) for scope, _, text in _docs_in(Outline(original, language))]
    if not (docs and target.docstring):
        return answer
    # A method may be one only inside a class.
    head, tail = ("", "") if Outline(answer, target).scopes else IN_CLASS
    outline = Outline(without_docs(head + answer + tail, target), target)
    types = {it.name for it in outline.scopes if it.is_type}
    places, edits, homeless = undocumented(outline, target.docstring), list[Edit](), list[str]()
    for scope, text in docs:
        is_maker = scope.outer is not None and _plain(scope.name) in _MAKERS
        wanted = (*_MAKERS, _plain(scope.outer.name)) if scope.outer and is_maker else (_plain(scope.name),)
        alike = [it for it in places if it.span[0] >= len(head) and (it.name in types) == scope.is_type]
        named = (it for it in places if _plain(it.name) in wanted)
        if place := next(named, None) or (alike[0] if len(docs) == len(alike) == 1 else None):
            places.remove(place)
            edits.append(Edit(*place.place, _written(_parsed(text), place, target), 1.0))
        else:
            homeless += [f"{target.comment} {line}".rstrip() + "\n" for line in f"{scope.name}: {text}".split("\n")]
    documented = apply_edits(outline.code, sorted(edits, key=lambda it: it.start))
    return "".join(homeless) + documented.removeprefix(head).removesuffix(tail)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _docs_in(outline: Outline) -> Iterator[tuple[Scope, Span, str]]:
    """Each documented definition, where its doc stands, and the doc without its marks."""
    code, form = outline.code, outline.language.docstring
    inside = {outline.scope_at(span[0]): span for span in map(outline.span_of, outline.docstrings)}
    comments = {end: start for start, end in outline.wording if not code[line_at(code, start)[0] : start].strip()}
    attributes = {line_at(code, end - 1)[1]: start for start, end in outline.spans("attribute")}
    for scope in outline.scopes if form else ():
        if form and form.is_inside:
            if (span := inside.get(scope)) and (
                found := re.fullmatch(r"(?s)\w*(\"\"\"|'''|\"|')(.*)\1", code[slice(*span)])
            ):
                yield scope, span, inspect.cleandoc(found[2])
            continue
        end = scope.span[0] - 1
        while end in attributes and end not in comments:
            end = line_at(code, attributes[end])[0] - 1
        start = at = end
        while at in comments and not code.startswith("#!", comments[at]):
            start = comments[at]
            at = line_at(code, start)[0] - 1
        if start < end:
            text = re.sub(r"(?m)^ *(?:/\*+|/{2,}!?|#+|--|\*(?!/)) ?| *\*/$|</?summary>", "", code[start:end])
            yield scope, (start, end), inspect.cleandoc(f"\n{text}").strip()


def _parsed(text: str) -> _Doc:
    doc, section, key, depth = _Doc([], {}), "", None, 0
    for line in text.split("\n"):
        bare, is_deeper = re.sub(r"</(?:param|returns|exception)>", "", line.strip()), indent_width(line) > depth
        tag = next(((kind, it) for kind, pattern in _TAGS.items() if (it := re.match(pattern, bare))), None)
        section = section if line.startswith(" ") or not line else _SECTIONS.get(bare, "")
        if tag:
            key, depth = (tag[0], "".join(filter(None, tag[1].groupdict().values()))), 0
            doc.entries[key] = bare[tag[1].end() :]
        elif section and bare in _SECTIONS:
            key = None
        elif key and bare and (is_deeper or key[0] == section == "result"):
            doc.entries[key] += f" {bare}"
        elif section and bare and (section == "result" or (entry := _ENTRY.match(bare))):
            name, rest = ("", bare) if section == "result" or not entry else (entry[1], bare[entry.end() :])
            key, depth = (section, name), indent_width(line)
            doc.entries[key] = rest
        else:
            key = None
            doc.text.append(line)
    return doc


def _written(doc: _Doc, place: Definition, target: Language) -> str:
    """The target's own form says where each entry goes. One for which it has no place becomes a sentence."""
    form = target.docstring
    assert form
    names = {_plain(it.name.lstrip("$*")): it for it in place.parameters}
    parameters = [names.get(_plain(name), Parameter(name)) for kind, name in doc.entries if kind == "parameter"]
    errors = tuple(name for kind, name in doc.entries if kind == "error")
    gives = (place.gives or "returns") * (("result", "") in doc.entries)
    shown = replace(place, parameters=tuple(parameters), gives=gives, raises=errors, result_type="")
    details = [text for kind in _TAGS for (own, _), text in doc.entries.items() if own == kind]
    text, template = "\n".join(doc.text).strip(), "\n".join(form.lines(shown, "google"))
    if len(_BLANK.findall(template)) != 1 + len(details):
        leads = {"parameter": "{}: ", "result": "Returns: ", "error": "Fails with {}: "}
        text += "\n" * bool(details) + "".join(
            f"\n{leads[kind].format(name)}{it}" for (kind, name), it in doc.entries.items()
        )
        details, template = [], "\n".join(form.lines(replace(shown, parameters=(), gives="", raises=()), "google"))
    # Go's comment opens with the name, which the original's sentence cannot follow.
    template = template.replace(f"{place.name} \0", "\0")
    margin = "" if form.is_inside else " * " if template.startswith("/**") else f"{template.split()[0]} "
    if form.is_inside and "\n" in text and "\n" not in template:
        text += "\n"
    texts = (_escaped(it, template).replace("\n", f"\n{margin}") for it in (text, *details))
    lines = _BLANK.sub(lambda _: next(texts), template).split("\n")
    written = "\n".join((place.indent + line).rstrip() for line in lines)
    if not form.is_inside:
        return f"{written.removeprefix(place.indent)}\n{place.indent}"
    return f"\n{written}\n{place.indent}" if place.is_one_line else f"{written}\n"


def _escaped(text: str, template: str) -> str:
    """So that it cannot end what holds it."""
    if template.startswith('"""'):
        return re.sub(r'\\|"(?="")|"\Z', r"\\\g<0>", text)
    if "<summary>" in template:
        return re.sub(r"&(?!\w+;)", "&amp;", text).replace("<", "&lt;")
    return text.replace("*/", "*\\/").replace("/*", "/\\*") if template.startswith("/**") else text
