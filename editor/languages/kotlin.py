"""Kotlin."""

import tree_sitter_kotlin

from lacuna.languages.record import DocstringForm, Language, tagged_comment

_QUERY = """
(function_declaration
  name: (_) @name (function_value_parameters) @parameters
  [(user_type) (nullable_type) (function_type)]? @returned (function_body)? @body) @function
[(class_declaration name: (_) @name (class_body)? @body) (object_declaration name: (_) @name (class_body)? @body)] @type
[(lambda_literal) (anonymous_function)] @lambda
(parameter . (identifier) @parameter)
(function_value_parameters (parameter) @optional . "=")
[(return_expression (_) @result) (function_body "=" (_) @result)]
(throw_expression) @raise
(try_expression . (block) @guarded)
(catch_block) @handler
[(variable_declaration . (identifier) @assigned) (assignment left: (_) @assigned)]
(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)])
[(import) (package_header)] @import
[(source_file (_) @statement) (block (_) @statement)]
[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
[(number_literal) (float_literal)] @number
(identifier) @identifier
"""
_NAMES = """
(identifier) @variable
(call_expression . (_) @receiver (value_arguments (value_argument (identifier) @keyword . "=")))
(infix_expression (_) . (identifier) @other . (_))
[(class_parameter (identifier) @other) (qualified_identifier (identifier) @other)]
[(function_declaration name: (_) @hoisted) (class_declaration name: (_) @hoisted)]
[(function_value_parameters (parameter) @declared) (_ [(variable_declaration) (multi_variable_declaration)] @declared)]
(catch_block . (identifier) @declared)
[(parameter) (variable_declaration) (multi_variable_declaration)] @pattern
[(function_declaration) (anonymous_function) (lambda_literal) (block) (for_statement) (catch_block)] @scope
[(class_body) (enum_class_body)] @members
"""


KOTLIN = Language(
    "kotlin",
    "Kotlin",
    "kt",
    grammar=tree_sitter_kotlin.language,
    query=_QUERY,
    names=_NAMES,
    is_lax=True,
    docstring=DocstringForm(tagged_comment, crosses_blank_lines=True),
    signs=(r"(\w+ )*fun [\w<].*\(|val \w+(: \S+)? = ",),
)
