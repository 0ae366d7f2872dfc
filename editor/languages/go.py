"""Go."""

import tree_sitter_go

from lacuna.languages.record import PREDICATE, DocstringForm, Language
from lacuna.languages.symbols.modules import GO_MODULES
from lacuna.languages.symbols.queries import GO_NAMES

_QUERY = """
[(function_declaration name: (_) @name) (method_declaration name: (_) @name)] @function
(type_spec name: (_) @name) @type
(func_literal) @lambda
(type_declaration) @wrapper
(parameter_declaration name: (_) @parameter)
(return_statement (_) @result)
(const_spec name: (_) @name value: (_) @value) @binding
[(assignment_statement left: (_ (_) @assigned)) (short_var_declaration left: (_ (_) @assigned))]
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
[(import_declaration) (package_clause)] @import
[(source_file (_) @statement) (statement_list (_) @statement)]
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal)] @number
[(identifier) (field_identifier) (type_identifier) (package_identifier)] @identifier
"""

GO = Language(
    "go",
    "Go",
    grammar=tree_sitter_go.language,
    query=_QUERY,
    names=GO_NAMES,
    modules=GO_MODULES,
    docstring=DocstringForm(lambda definition, _: [f"// {definition.name} {PREDICATE}."], existing=""),
    prefers_tabs=True,
    signs=(r"package \w+$|func [\w(].*\{|.*\w := |.*\bfmt\.\w+\(|type \w+ (struct|interface) \{",),
)
