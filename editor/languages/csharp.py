"""C#."""

import tree_sitter_c_sharp

from lacuna.languages.record import DETAIL, SUMMARY, Definition, DocstringForm, Language

_QUERY = """
(method_declaration returns: (_) @returned name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
[
  (class_declaration name: (_) @name) (interface_declaration name: (_) @name) (struct_declaration name: (_) @name)
  (enum_declaration name: (_) @name) (record_declaration name: (_) @name)
] @type
(class_declaration name: (_) @derived (base_list) @base)
[(lambda_expression) (anonymous_method_expression) (local_function_statement)] @lambda
[(parameter name: (_) @parameter) (parameter_list name: (_) @parameter)]
(parameter "=") @optional
(return_statement (_) @result)
[(throw_statement) (throw_expression)] @raise
(try_statement body: (_) @guarded)
(catch_clause) @handler
[(variable_declarator name: (_) @assigned) (assignment_expression left: (_) @assigned)]
(invocation_expression function: [(identifier) @call (member_access_expression name: (_) @call)])
(using_directive) @import
(block (_) @statement)
[(comment) (documentation_comment)] @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (character_literal)] @string
(interpolated_string_expression) @string
[(integer_literal) (real_literal)] @number
(identifier) @identifier
"""
_NAMES = """
[(identifier) (implicit_parameter)] @variable
(anonymous_object_creation_expression ["{" ","] . (identifier) @projected . ["," "}"])
[(anonymous_object_creation_expression (identifier) @other . "=") (with_initializer . (identifier) @other)]
[(initializer_expression (assignment_expression left: (identifier) @other)) (subpattern . (identifier) @other)]
(invocation_expression function: (_) @receiver arguments: (_ (argument name: (_) @keyword)))
(object_creation_expression type: (_) @receiver arguments: (_ (argument name: (_) @keyword)))
[(attribute_argument name: (_) @other) (tuple_expression (argument (identifier) @other))]
((invocation_expression function: (_) @_callee arguments: (_ (argument (identifier) @other))) (#eq? @_callee "nameof"))
(class_declaration name: (_) @hoisted)
[(method_declaration name: (_) @hoisted) (local_function_statement name: (_) @hoisted)]
[(parameter name: (_) @declared) (implicit_parameter) @declared (variable_declarator name: (_) @declared)]
[
  (foreach_statement left: (_) @declared) (catch_declaration name: (_) @declared)
  (declaration_expression name: (_) @declared)
]
[
  (method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression) (block) (for_statement)
  (foreach_statement) (catch_clause) (using_statement) (switch_body)
] @scope
[(class_declaration) (struct_declaration) (record_declaration) (interface_declaration)] @members
"""


def _xml(definition: Definition, style: str) -> list[str]:
    lines = [f"<summary>{SUMMARY}.</summary>"]
    lines += [f'<param name="{parameter.name}">{DETAIL}.</param>' for parameter in definition.parameters]
    lines += [f"<returns>{DETAIL}.</returns>"] if definition.gives else []
    lines += [f'<exception cref="{error}">{DETAIL}.</exception>' for error in definition.raises]
    return [f"/// {line}" for line in lines]


CSHARP = Language(
    "csharp",
    "C#",
    "cs",
    grammar=tree_sitter_c_sharp.language,
    query=_QUERY,
    names=_NAMES,
    is_lax=True,  # #if may stand anywhere
    docstring=DocstringForm(_xml, crosses_blank_lines=True),
    signs=(r"using System[.;]|.*\bConsole\.Write|.*\{ get; ", r"namespace [A-Z][\w.]*;?$|.*\{ get; |.*\bConsole\."),
)
