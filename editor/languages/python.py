"""Python."""

import re
from collections.abc import Iterator

import tree_sitter_python

from lacuna.languages.record import DETAIL, SUMMARY, TYPE, Definition, DocstringForm, Language
from lacuna.languages.symbols.modules import PYTHON_MODULES
from lacuna.languages.symbols.queries import PYTHON_NAMES

_QUERY = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(class_definition name: (_) @derived superclasses: (_) @base)
(lambda) @lambda
(decorated_definition
  (decorator [(identifier) @_decorator (attribute attribute: (_) @_decorator)])
  definition: (_) @overload
  (#eq? @_decorator "overload"))
(decorator) @attribute
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @parameter)
(parameters (_ . [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @parameter))
((return_statement (_) @result) (#not-eq? @result "None"))
(yield) @yield
(raise_statement) @raise
(try_statement body: (_) @guarded)
(except_clause) @handler
(with_statement
  (with_clause (with_item value: (call function: (_) @_callee arguments: (_) @suppressed)))
  body: (_) @guarded
  (#match? @_callee "suppress$"))
(assignment left: (_) @name right: (_) @value) @binding
[(assignment left: (_) @assigned) (augmented_assignment left: (_) @assigned)]
(call function: [(identifier) @call (attribute attribute: (_) @call)])
[(import_statement) (import_from_statement) (future_import_statement)] @import
(import_from_statement module_name: (_) @module)
[(module (_) @statement) (block (_) @statement)]
(expression_statement
  . [(string) (concatenated_string) (parenthesized_expression . [(string) (concatenated_string)] .)] @docstring .
  (#not-match? @docstring "^[(\\\\s]*[rR]?[fFbBtT]"))
(comment) @comment
(string) @string
[(integer) (float)] @number
(identifier) @identifier
"""
# A notebook's. A command goes on after a backslash, or inside brackets.
_COMMAND = r"(?:%{1,2}[a-z]|!{1,2}[A-Za-z./~${]|! [a-z]).*(?:(?:(?<=\\)\n|(?<=[,(\[{])\n(?=[ )\]}])).*)*"
# In the margin only, since a docstring's sentence may end with a word and a question mark on a line of its own.
_HELP = r"^(?:\?{1,2} ?%{0,2}[\w.*]+\?{0,2}|[\w.*]+(?:\[-?\d+\][\w.]*)*\?{1,2}) *$"
_MAGIC = rf"^ *(?:\w+ = )?({_COMMAND}|{_HELP})"
_STYLE_SIGNS = {
    "google": r"(?m)^ *(Args|Arguments|Returns|Raises|Yields):$",
    "numpy": r"(?m)^ *(Parameters|Returns|Raises|Yields)\n *---",
    "sphinx": r"(?m)^ *:(param|returns?|raises?|rtype)\b",
}


def without_magics(code: str) -> str:
    """With an expression in place of each, and the same offsets."""
    return re.sub(f"(?m){_MAGIC}", lambda it: it[0].removesuffix(it[1]) + "0" + re.sub(".", " ", it[1][1:]), code)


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
    query=_QUERY,
    names=PYTHON_NAMES,
    modules=PYTHON_MODULES,
    comment="#",
    docstring=DocstringForm(_docstring, is_inside=True),
    frozen=rf"(?m){_MAGIC}|^# %%.*",
    newer_syntax=(
        r"\b(?:def|class|type) \w+(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*=(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])",
        _MAGIC,
        r"[\[({](\*)[\w.]+ for ",
    ),
    signs=(
        r"(async )?def [^(]+\(|class \w+(\(.*\))?:|import [\w.]+( as \w+|(, \w+)*)$|from [\w.]+ import "
        r"|(if|elif|while|with|except) (?!([a-z]+, )|([a-z]+ ){1,6}[a-z]+, [a-z]+ ).*:$"
        r"|for \w+(, \w+)* in .*:|(else|try|finally):$|self\.|print\(.*\)$",
    ),
)
