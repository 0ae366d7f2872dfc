"""Examples that a docstring or a comment gives in passing, such as `f(2) ➞ 4`, as checks that can be run."""

import ast
import re
import warnings
from collections.abc import Iterator

from lacuna.languages import Language
from lacuna.languages.outline import outline_of
from lacuna.languages.python import PYTHON

_DEFINED = re.compile(
    r"(?m)^(?:export )?(?:(?:def|function) +([\w$]+) *\(|(?:const|let|var) +([\w$]+) *= *(?:function\b|\(|[\w$]+ *=>))"
)
_GIVES = re.compile(
    r"[ ,]*(?:(?:#|//) *)?(?:={1,3}>|-{1,2}>|[➞→⇒⟶]|={1,3}"
    r"|(?:should |must |will )?(?:return|give|be|equal)s?\b|is\b):? *"
)
_NEXT_LINE = re.compile(r" *\n[ */]*")
_IN_WORDS = re.compile(
    r"(?i)\b(?:input *:|for(?= \w+ *=))(?P<arguments>(?s:.){1,400}?),?\s*"
    r"(?:(?:the )?(?:output|result) should be|output *:)\s*"
)
_JSON_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_LONGEST = 400  # characters of the arguments, or of the result
_MOST_EXAMPLES = 50


def loose_examples(code: str, language: Language) -> list[str]:
    """Only those whose arguments and result are plain values, so that none is a formula read as a fact."""
    names = {found.start(): found[1] or found[2] for found in _DEFINED.finditer(code)}
    examples: list[str] = []
    for start, end in _paragraphs(code, language) if names else ():
        # A docstring follows its function's first line, and a comment comes before it.
        near = [at for at in names if at < start][-1:] if language is PYTHON else [at for at in names if at > start][:1]
        examples += _examples_in(code[start:end], set(names.values()), names[near[0]] if near else None, language)
    return list(dict.fromkeys(examples))[:_MOST_EXAMPLES]


def as_check(line: str, language: Language) -> str:
    """A line that the user typed, if it is an example with an arrow; otherwise the line as it is."""
    if not (found := re.fullmatch(r"([\w$.]+\(.*\)) *(?:=>|->|[➞→⇒⟶]) *(.+)", line.rstrip())):
        return line
    return f"{found[1]} == {found[2]}" if _value(found[2], language) else line


def _paragraphs(code: str, language: Language) -> Iterator[tuple[int, int]]:
    """Comments on neighbouring lines are one."""
    first = last = 0
    for start, end in outline_of(code, language).wording:
        if code[last:start].strip():
            yield first, last
            first = start
        last = end
    yield first, last


def _examples_in(text: str, names: set[str], own: str | None, language: Language) -> Iterator[str]:
    for call in re.finditer(r"(?<![\w.$])([\w$]+) ?\(", text):
        ends = re.compile(r"\)").finditer(text, call.end(), call.end() + _LONGEST) if call[1] in names else ()
        for end in ends:
            if (arguments := _arguments(text[call.end() : end.start()], language)) is not None:
                is_prompted = text[max(0, call.start() - 8) : call.start()].rstrip().endswith(">>>")
                gives = _GIVES.match(text, end.end()) or (is_prompted and _NEXT_LINE.match(text, end.end()))
                line = text[text.rfind("\n", 0, call.start()) + 1 : call.start()].lstrip("\"'r \t")
                is_in_doctest = language is PYTHON and line.startswith((">>>", "..."))
                is_doctest = is_in_doctest and gives and gives[0].strip() in ("", "==", "is")
                # Before the examples, a single = more often defines something than shows a result.
                is_formula = gives and gives[0].strip() == "=" and "example" in text[end.end() :].lower()
                if gives and not (is_doctest or is_formula) and (result := _result(text[gives.end() :], language)):
                    yield f"{call[1]}({arguments}) == {result}"
                break
    for found in _IN_WORDS.finditer(text) if own else ():
        listed = re.sub(r",?\s*\n\s*(?=\w+ *[=:])", ", ", found["arguments"].strip())
        arguments = _arguments(
            re.sub(r"(^|, *| +and +)[A-Za-z_]\w* *[=:] *", lambda it: it[1] and ", ", listed), language
        )
        if arguments and (result := _result(text[found.end() :], language)):
            yield f"{own}({arguments}) == {result}"


def _result(text: str, language: Language) -> str | None:
    """The value that the line starts with, if only words or a comment follow it."""
    line = text[:_LONGEST].partition("\n")[0].removesuffix('"""').removesuffix("*/")
    ends = re.finditer(r"[.,;]? *\Z|[.,;]? +(?=#|//|\(?[A-Za-z]{2})", line)
    return next(filter(None, (_value(line[: end.start()], language) for end in ends)), None)


def _value(text: str, language: Language) -> str | None:
    values = _arguments(text, language)
    return values if values and len(_call(values).args) == 1 else None


def _arguments(text: str, language: Language) -> str | None:
    """As the language spells them. None unless all are plain values."""
    try:
        call = _call(text)
        spelled = _JsonWords().visit(_call(text))
        for value in (*spelled.args, *(keyword.value for keyword in spelled.keywords)):
            ast.literal_eval(value)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    if language is PYTHON:
        return ast.unparse(spelled)[2:-1]
    return (
        None
        if call.keywords or any(isinstance(node, ast.Tuple) for node in ast.walk(call))
        else " ".join(line.strip() for line in text.split("\n"))
    )


def _call(arguments: str) -> ast.Call:
    with warnings.catch_warnings(action="ignore"):
        call = ast.parse(f"f({arguments})", mode="eval").body
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        raise SyntaxError(arguments)
    return call


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_JSON_WORDS[node.id]) if node.id in _JSON_WORDS else node
