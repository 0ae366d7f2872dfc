"""PHP."""

import tree_sitter_php

from lacuna.languages.record import DETAIL, Definition, DocstringForm, Language, block_comment

_QUERY = """
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
[
  (class_declaration name: (_) @name) (interface_declaration name: (_) @name)
  (trait_declaration name: (_) @name) (enum_declaration name: (_) @name)
] @type
(class_declaration name: (_) @derived (base_clause) @base)
[(arrow_function) (anonymous_function)] @lambda
(formal_parameters (_ name: (_) @parameter))
[(variadic_parameter) (simple_parameter default_value: (_)) (property_promotion_parameter default_value: (_))] @optional
(return_statement (_) @result)
(yield_expression) @yield
(throw_expression) @raise
(try_statement body: (_) @guarded)
(catch_clause) @handler
[(assignment_expression left: (_) @assigned) (augmented_assignment_expression left: (_) @assigned)]
[(function_call_expression function: (name) @call) (member_call_expression name: (name) @call)]
[(namespace_use_declaration) (php_tag)] @import
[(program (_) @statement) (compound_statement (_) @statement)]
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
[(integer) (float)] @number
[(variable_name) (name)] @identifier
"""
_NAMES = """
[(variable_name (name) @variable) (function_definition name: (_) @variable @hoisted)]
(function_call_expression function: (name) @variable @callee)
[(property_promotion_parameter name: (_ (name) @other)) (global_declaration (_ (name) @other))]
(scoped_property_access_expression name: (_ (name) @other))
[
  (simple_parameter name: (_) @declared) (variadic_parameter name: (_) @declared)
  (assignment_expression left: (_) @declared)
]
(foreach_statement "as" . (_) @declared)
[(variable_name) (pair) (by_ref) (list_literal)] @pattern
[(function_definition) (method_declaration) (anonymous_function) (arrow_function)] @scope
(declaration_list) @members @closed
(class_declaration name: (_) @variable @hoisted)
[(object_creation_expression (name) @variable) (named_type (name) @variable) (base_clause (name) @variable)]
(method_declaration name: (_) @variable @hoisted)
(_ function: (_) @receiver arguments: (_ (argument name: (_) @keyword)))
"""


def _phpdoc(definition: Definition, style: str) -> list[str]:
    def kind(declared: str) -> str:
        return declared if declared and "*/" not in declared else "mixed"

    tags = [f"@param {kind(parameter.type)} {parameter.name} {DETAIL}." for parameter in definition.parameters]
    tags += [f"@return {kind(definition.result_type)} {DETAIL}."] if definition.gives else []
    return block_comment(tags + [f"@throws {error} {DETAIL}." for error in definition.raises])


PHP = Language(
    "php",
    "PHP",
    grammar=tree_sitter_php.language_php,
    bare_grammar=("<?", tree_sitter_php.language_php_only),
    query=_QUERY,
    names=_NAMES,
    is_lax=True,
    docstring=DocstringForm(_phpdoc, crosses_blank_lines=True),
    signs=(r"<\?php|\$\w+ = .*;$|.*function \w+\(\$",),
)
