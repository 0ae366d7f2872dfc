"""Java."""

import tree_sitter_java

from lacuna.languages.record import PHRASE, Definition, DocstringForm, Language, block_comment

_QUERY = """
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name)] @function
[
  (class_declaration name: (_) @name) (interface_declaration name: (_) @name)
  (enum_declaration name: (_) @name) (record_declaration name: (_) @name)
] @type
(class_declaration name: (_) @derived superclass: (_) @base)
(lambda_expression) @lambda
[(formal_parameter name: (_) @parameter) (spread_parameter (variable_declarator name: (_) @parameter))]
(return_statement (_) @result)
(throws) @throws
(throw_statement) @raise
[(try_statement body: (_) @guarded) (try_with_resources_statement body: (_) @guarded)]
(catch_clause) @handler
(variable_declarator name: (_) @name value: (_) @value) @binding
(assignment_expression left: (_) @name right: (_) @value) @binding
[(variable_declarator name: (_) @assigned) (assignment_expression left: (_) @assigned)]
[(method_invocation name: (_) @call) (object_creation_expression type: (type_identifier) @call)]
[(import_declaration) (package_declaration)] @import
[(program (_) @statement) (block (_) @statement) (constructor_body (_) @statement)]
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
[(decimal_integer_literal) (decimal_floating_point_literal)] @number
[(identifier) (type_identifier)] @identifier
"""
_NAMES = """
[(identifier) (type_identifier)] @variable
[(class_declaration name: (_) @hoisted) (interface_declaration name: (_) @hoisted)]
(enum_declaration name: (_) @hoisted)
((method_declaration (modifiers (marker_annotation) @_mark) name: (_) @overriding) (#eq? @_mark "@Override"))
[(element_value_pair key: (_) @other) (switch_label (identifier) @other) (scoped_identifier (identifier) @other)]
(record_declaration parameters: (_ (_ name: (_) @other)))
(method_invocation name: (_) @callee)
(method_declaration name: (_) @hoisted)
[(formal_parameter name: (_) @declared) (catch_formal_parameter name: (_) @declared) (resource name: (_) @declared)]
[(variable_declarator name: (_) @declared) (enhanced_for_statement name: (_) @declared)]
[(lambda_expression parameters: (identifier) @declared) (inferred_parameters (_) @declared)]
[
  (method_declaration) (constructor_declaration) (lambda_expression) (block) (constructor_body) (for_statement)
  (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)
] @scope
[(class_body) (interface_body) (enum_body)] @members
"""


def _javadoc(definition: Definition, style: str) -> list[str]:
    tags = [f"@param {parameter.name} {PHRASE}" for parameter in definition.parameters]
    tags += [f"@return {PHRASE}"] if definition.gives else []
    return block_comment(tags + [f"@throws {error} {PHRASE}" for error in definition.raises])


JAVA = Language(
    "java",
    "Java",
    grammar=tree_sitter_java.language,
    query=_QUERY,
    names=_NAMES,
    docstring=DocstringForm(_javadoc, crosses_blank_lines=True),
    newer_syntax=(r"\bimport (module )\w", r"\bcase null(, default)\b"),
    signs=(r"(public|private|protected) [\w<>\[\], ]+[({;=]|.*System\.out\.|import [\w.*]+;|package [\w.]+;",),
)
