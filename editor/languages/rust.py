"""Rust."""

import tree_sitter_rust

from lacuna.languages.record import DETAIL, PHRASE, SUMMARY, Definition, DocstringForm, Language

_QUERY = """
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (trait_item name: (_) @name)] @type
(closure_expression) @lambda
(attribute_item) @attribute
(parameter pattern: (_) @parameter)
(return_expression (_) @result)
(const_item name: (_) @name value: (_) @value) @binding
[(let_declaration pattern: (_) @assigned) (assignment_expression left: (_) @assigned)]
(call_expression
  function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(use_declaration) @import
[(source_file (_) @statement) (block (_) @statement)]
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal)] @number
[(identifier) (field_identifier) (type_identifier)] @identifier
"""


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
    query=_QUERY,
    docstring=DocstringForm(_rustdoc, crosses_blank_lines=True),
    newer_syntax=(r"\b(unsafe )extern \"\w+\" \{", r"\b(safe )(?:fn|static) ", r"( \+ use<[^<>\n]*>)"),
    signs=(r"(pub )?(async )?fn \w+[(<]|let mut |use \w+::|impl[ <]|#\[derive|.*\b(println|vec|format)!",),
)
