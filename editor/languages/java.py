"""Java."""

import tree_sitter_java

from lacuna.languages.record import PHRASE, Definition, DocstringForm, Language, block_comment


def _javadoc(definition: Definition, style: str) -> list[str]:
    tags = [f"@param {parameter.name} {PHRASE}" for parameter in definition.parameters]
    tags += [f"@return {PHRASE}"] if definition.gives else []
    return block_comment(tags + [f"@throws {error} {PHRASE}" for error in definition.raises])


JAVA = Language(
    "java",
    "Java",
    grammar=tree_sitter_java.language,
    docstring=DocstringForm(_javadoc, crosses_blank_lines=True),
    newer_syntax=(r"\bimport (module )\w", r"\bcase null(, default)\b"),
    signs=(r"(public|private|protected) [\w<>\[\], ]+[({;=]|.*System\.out\.|import [\w.*]+;|package [\w.]+;",),
)
