"""All that Lacuna needs to know about one language."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pygments.lexers import get_lexer_by_name

from lacuna.languages.symbols.modules import Modules
from lacuna.text.document import Span

# In a docstring's form, each stands for a description that the model writes.
SUMMARY, PREDICATE, DETAIL, PHRASE, TYPE = "\0summary\0", "\0predicate\0", "\0detail\0", "\0phrase\0", "\0type\0"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str = ""
    default: str = ""
    is_optional: bool = False


@dataclass(frozen=True)
class Definition:
    name: str
    span: Span
    header_end: int
    place: Span  # what the documentation replaces: nothing, or the space before a one-line body
    indent: str
    is_one_line: bool
    parameters: tuple[Parameter, ...]
    gives: str  # "returns", "yields" or nothing
    result_type: str
    raises: tuple[str, ...]
    stub: str = ""  # "empty" or "raising", where the body does none of what the name promises


@dataclass(frozen=True)
class DocstringForm:
    lines: Callable[[Definition, str], Iterable[str]]  # for a definition and a style, without indentation
    is_inside: bool = False  # the body's first statement, rather than a comment above
    existing: str = r"/\*\*|///"  # how a comment that documents starts
    crosses_blank_lines: bool = False  # whether the compiler attaches such a comment all the same


@dataclass(frozen=True)
class Language:
    name: str  # the first alias of its Pygments lexer
    label: str = ""  # in the page's menu, which leaves out a language with none
    extension: str = ""  # if not its name
    grammar: Callable[[], object] | None = None  # tree-sitter's; with none, only brackets are checked
    query: str = ""  # names the parts of the grammar's trees; docs/development.md lists the captures
    names: str = ""  # a query that tells variables from what is only spelt like them; with none, nothing is renamed
    modules: Modules | None = None  # with none, a name is not followed into other files
    scan_comments: Callable[[str], Iterable[Span]] | None = None  # where the grammar finds some inside strings or data
    for_grammar: Callable[[str], str] = str  # respells, at the same offsets, what the grammar would misread
    bare_grammar: tuple[str, Callable[[], object]] | None = None  # an opening tag, and the grammar for code without one
    is_lax: bool = False  # whether the grammar rejects valid code too, so that its errors are only doubts
    terminator: str = ""  # ends a statement, where the grammar would also take half of one
    comment: str = "//"
    docstring: DocstringForm | None = None
    prefers_tabs: bool = False
    # Pygments guesses well from a file name or a #! line, but not from a pasted snippet.
    # Each of these patterns is a sign of the language where it matches at the start of a line.
    signs: tuple[str, ...] = ()
    dialects: tuple["Language", ...] = ()  # as which a snippet may parse, since its own may only have been guessed
    # Valid code that the grammar rejects. Each pattern's first group is blanked before the code is parsed.
    newer_syntax: tuple[str, ...] = ()
    frozen: str = ""  # matches the lines that are another program's, such as a notebook's magics
    is_data: bool = False  # then only a marked gap may change
    markup: str = ""  # of prose, where its file or the user names one

    @property
    def is_prose(self) -> bool:
        return self.name == PROSE.name

    def frozen_lines(self, code: str) -> list[re.Match[str]]:
        return list(re.finditer(self.frozen, code)) if self.frozen else []

    def grammar_for(self, code: str) -> Callable[[], object]:
        assert self.grammar
        return self.bare_grammar[1] if self.bare_grammar and self.bare_grammar[0] not in code else self.grammar

    def tokens(self, code: str) -> Iterator[tuple[int, tuple[str, ...], str]]:
        """The offset, kind and text of each."""
        return get_lexer_by_name(self.name).get_tokens_unprocessed(code)


def block_comment(tags: Sequence[str]) -> list[str]:
    """The form that JSDoc and Javadoc share."""
    return ["/**", *(f" * {line}".rstrip() for line in (f"{SUMMARY}.", *[""] * bool(tags), *tags)), " */"]


def tagged_comment(definition: Definition, style: str) -> list[str]:
    """The form that Doxygen and KDoc share."""
    tags = [f"@param {parameter.name} {DETAIL}." for parameter in definition.parameters]
    tags += [f"@return {DETAIL}."] if definition.gives else []
    return block_comment(tags + [f"@throws {error} {DETAIL}." for error in definition.raises])


PROSE = Language("prose", "Prose", "txt")
