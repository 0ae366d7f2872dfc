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
_NAMES = """
[(identifier) (shorthand_field_identifier) (type_identifier)] @variable
((identifier) @constant (#match? @constant "^[A-Z]"))
([(scoped_identifier path: (identifier) @key) (scoped_type_identifier path: (identifier) @key)] (#match? @key "^[a-z]"))
[(struct_item name: (_) @hoisted) (enum_item name: (_) @hoisted) (trait_item name: (_) @hoisted)]
(function_signature_item name: (_) @hoisted)
(impl_item trait: (_) body: (_ (function_item name: (_) @overriding)))
(use_declaration argument: (scoped_identifier name: (_) @hoisted @member @imported))
(scoped_use_list path: (_) @receiver list: (_ (identifier) @hoisted @member @imported))
(field_identifier) @key
[(shorthand_field_initializer (identifier) @shorthand) (field_pattern name: (shorthand_field_identifier) @shorthand)]
(field_pattern ["ref" (mutable_specifier)] name: (shorthand_field_identifier) @other)
(macro_invocation macro: (_) @other)
[
  (token_tree "{" (identifier) @other) (token_tree (identifier) @other . ["=" ":" "::" "!"])
  (enum_variant name: (_) @other)
]
[(function_item name: (_) @hoisted) (const_item name: (_) @hoisted) (static_item name: (_) @hoisted)]
[(parameter pattern: (_) @declared) (closure_parameters (_) @declared) (match_pattern . (_) @declared)]
[
  (let_declaration pattern: (_) @declared) (let_condition pattern: (_) @declared)
  (for_expression pattern: (_) @declared)
]
[
  (tuple_pattern) (tuple_struct_pattern) (struct_pattern) (field_pattern) (slice_pattern) (reference_pattern)
  (ref_pattern) (mut_pattern)
] @pattern
[(function_item) (closure_expression) (block) (for_expression) (if_expression) (while_expression) (match_arm)] @scope
(declaration_list) @members
[(impl_item body: (_) @closed) (trait_item body: (_) @closed)]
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
    names=_NAMES,
    docstring=DocstringForm(_rustdoc, crosses_blank_lines=True),
    newer_syntax=(r"\b(unsafe )extern \"\w+\" \{", r"\b(safe )(?:fn|static) ", r"( \+ use<[^<>\n]*>)"),
    signs=(r"(pub )?(async )?fn \w+[(<]|let mut |use \w+::|impl[ <]|#\[derive|.*\b(println|vec|format)!",),
)
