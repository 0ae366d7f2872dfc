"""Rust."""

import tree_sitter_rust

from lacuna.languages.record import DETAIL, PHRASE, SUMMARY, Definition, DocstringForm, Language


def _rustdoc(definition: Definition, style: str) -> list[str]:
    lines = [f"{SUMMARY}.", *(["", "# Arguments", ""] if definition.parameters else [])]
    lines += [f"* `{parameter.name}` - {DETAIL}." for parameter in definition.parameters]
    lines += ["", "# Errors", "", f"Returns an error if {PHRASE}."] if "Result" in definition.result_type else []
    return [f"/// {line}".rstrip() for line in lines]


RUST = Language(
    "rust",
    "Rust",
    "rs",
    grammar=tree_sitter_rust.language,
    docstring=DocstringForm(_rustdoc, crosses_blank_lines=True),
    newer_syntax=(r"\b(unsafe )extern \"\w+\" \{", r"\b(safe )(?:fn|static) ", r"( \+ use<[^<>\n]*>)"),
    signs=(r"(pub )?(async )?fn \w+[(<]|let mut |use \w+::|impl[ <]|#\[derive|.*\b(println|vec|format)!",),
)
