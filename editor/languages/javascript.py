"""JavaScript, TypeScript, and each with JSX."""

from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript

from lacuna.languages.record import DETAIL, Definition, DocstringForm, Language, block_comment

_SIGNS = (
    r"(export )?(default )?(async )?function[ (*]|(export )?(const|let|var) [\w$\[{].*=|.*console\.\w+\("
    r"|.*\) => |.* [=!]== |import .* from ['\"]|.*\brequire\(|this\."
)
_ANNOTATION = r".*[\w?)]: (string|number|boolean|void|any|unknown)\b"
_TYPE_SIGNS = (rf"{_SIGNS}|(export )?(interface \w+.*\{{|type \w+ =)", _ANNOTATION)
_NEWER = (
    r"(?:^|[<,/]) {0,40}((?:in out|in|out) )(?=[\w$]+ ?(?:[>,=]|extends\b|$))",
    r"\bexport (type )\*",
    r"\bimport ((?:defer|source) )(?:\*|\w+ from\b)",
    r"\bfrom ['\"][^'\"\n]*['\"]( (?:with|assert) \{[^{}\n]*\})",
    r"\b(accessor )[#\w$]",
    r"\b((?:await )?using )[\w$]+ ?=",
)


def _jsdoc(definition: Definition, style: str) -> list[str]:
    tags = [f"@param {parameter.name} - {DETAIL}." for parameter in definition.parameters]
    tags += [f"@{definition.gives} {DETAIL}."] if definition.gives else []
    return block_comment(tags + [f"@throws {{{error}}} {DETAIL}." for error in definition.raises])


JSX = Language("jsx", grammar=tree_sitter_javascript.language, docstring=DocstringForm(_jsdoc), newer_syntax=_NEWER)
TSX = replace(JSX, name="tsx", grammar=tree_sitter_typescript.language_tsx)
_TYPED = replace(JSX, name="typescript", grammar=tree_sitter_typescript.language_typescript)
_PLAIN = replace(JSX, name="javascript")
JAVASCRIPT = replace(_PLAIN, label="JavaScript", extension="js", signs=(_SIGNS,), dialects=(_TYPED, TSX))
TYPESCRIPT = replace(_TYPED, label="TypeScript", extension="ts", signs=_TYPE_SIGNS, dialects=(TSX,))
