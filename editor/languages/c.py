"""C and C++."""

import tree_sitter_c
import tree_sitter_cpp

from lacuna.languages.record import DocstringForm, Language, tagged_comment

_SIGNS = (
    r"#\s*(include|define|ifn?def)\b|(static )?(int|void|char|double|size_t) \**\w+\(|.*\b(printf|malloc)\(|typedef "
)
_DECLARATOR = "(function_declarator declarator: (_) @name parameters: (_) @parameters)"
_QUERY = f"""
(function_definition declarator: {_DECLARATOR}) @function
(function_definition declarator: (_ {_DECLARATOR}) @returned) @function
(function_definition declarator: (_ (pointer_declarator {_DECLARATOR})) @returned) @function
(translation_unit (struct_specifier name: (_) @name body: (_)) @type)
(type_definition type: (struct_specifier body: (_) @body) declarator: (type_identifier) @name) @type
(parameter_declaration declarator: (identifier) @parameter)
(parameter_declaration declarator: (_ (identifier) @parameter))
(parameter_declaration declarator: (_ (_ (identifier) @parameter)))
(parameter_declaration declarator: (_ (_ (_ (identifier) @parameter))))
(return_statement (_) @result)
[(init_declarator declarator: (identifier) @assigned) (assignment_expression left: (_) @assigned)]
(call_expression function: [(identifier) @call (field_expression field: (_) @call)])
(preproc_include) @import
[(translation_unit (_) @statement) (compound_statement (_) @statement)]
(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(number_literal) @number
[(identifier) (field_identifier) (type_identifier)] @identifier
"""
_CPP_QUERY = f"""{_QUERY}
(class_specifier name: (_) @name body: (_)) @type
(declaration_list (struct_specifier name: (_) @name body: (_)) @type)
(lambda_expression) @lambda
(template_declaration) @wrapper
(optional_parameter_declaration declarator: [(identifier) @parameter (_ (identifier) @parameter)]) @optional
(throw_statement) @raise
(try_statement body: (_) @guarded)
(catch_clause) @handler
(using_declaration) @import
(raw_string_literal) @string
"""


_FORM = DocstringForm(tagged_comment, existing="")
# No grammar can follow macros.
C = Language("c", "C", grammar=tree_sitter_c.language, query=_QUERY, is_lax=True, docstring=_FORM, signs=(_SIGNS,))
CPP = Language(
    "cpp",
    "C++",
    grammar=tree_sitter_cpp.language,
    query=_CPP_QUERY,
    is_lax=True,
    docstring=_FORM,
    signs=(_SIGNS, r".*\bstd::|template ?<|using namespace |#include <\w+>"),
)
