"""Ruby."""

import tree_sitter_ruby

from lacuna.languages.record import DETAIL, SUMMARY, Definition, DocstringForm, Language

_QUERY = """
[(method name: (_) @name) (singleton_method name: (_) @name)] @function
[(class name: (_) @name) (module name: (_) @name)] @type
(call method: (identifier) arguments: (argument_list . [(method) (singleton_method)] .) @wrapper) @wrapper
(lambda) @lambda
(method_parameters [(identifier) @parameter (_ name: (identifier) @parameter)])
[(splat_parameter) (hash_splat_parameter) (block_parameter)] @optional
(return (_) @result)
[(assignment left: (_) @assigned) (operator_assignment left: (_) @assigned)]
(call method: (identifier) @call)
((call method: (identifier) @_method) @import (#any-of? @_method "require" "require_relative"))
[(program (_) @statement) (body_statement (_) @statement) (then (_) @statement) (do (_) @statement)]
(comment) @comment
[(string) (heredoc_body) (regex)] @string
[(integer) (float)] @number
[(identifier) (constant) (instance_variable)] @identifier
"""
_NAMES = """
(identifier) @variable
(keyword_parameter name: (_) @other)
(call method: (_) @callee)
(method name: (_) @hoisted)
[(method_parameters (_) @declared) (block_parameters (_) @declared) (lambda_parameters (_) @declared)]
[(assignment left: (_) @declared) (for pattern: (_) @declared) (exception_variable (_) @declared)]
[(left_assignment_list) (optional_parameter) (splat_parameter) (hash_splat_parameter) (block_parameter)] @pattern
(optional_parameter value: (_) @value)
[(method) (singleton_method) (block) (do_block) (lambda)] @scope
[(class) (module)] @members
"""


def _yard(definition: Definition, style: str) -> list[str]:
    tags = [f"@param {parameter.name} {DETAIL}." for parameter in definition.parameters]
    tags += [f"@return {DETAIL}."] if definition.gives else []
    return [f"# {line}".rstrip() for line in (f"{SUMMARY}.", *[""] * bool(tags), *tags)]


RUBY = Language(
    "ruby",
    "Ruby",
    "rb",
    grammar=tree_sitter_ruby.language,
    query=_QUERY,
    names=_NAMES,
    is_lax=True,
    comment="#",
    docstring=DocstringForm(_yard, existing=""),
    signs=(r"def [\w.?!]+(\(.*\))?$|end$|puts |require ['\"]|.* do \|",),
)
