"""C and C++."""

import re
from collections.abc import Iterator

import tree_sitter_c
import tree_sitter_cpp

from lacuna.languages.record import DocstringForm, Language, tagged_comment
from lacuna.text.document import Span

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
_NAMES = """
(identifier) @variable
(function_definition declarator: [
  (function_declarator declarator: (_) @hoisted) (_ (function_declarator declarator: (_) @hoisted))
])
[(parameter_declaration declarator: (_) @declared) (init_declarator declarator: (_) @declared)]
(declaration declarator: [(identifier) (pointer_declarator) (array_declarator)] @declared)
[(pointer_declarator) (array_declarator)] @pattern
(array_declarator size: (_) @value)
[(function_definition) (compound_statement) (for_statement)] @scope
(declaration declarator: (function_declarator) @scope)
(field_identifier) @key
(preproc_arg) @macro
(translation_unit) @linked
(function_definition (storage_class_specifier "static") declarator: [
  (function_declarator declarator: (_) @internal) (_ (function_declarator declarator: (_) @internal))
])
"""
_CPP_NAMES = f"""{_NAMES}
(template_function name: (_) @other)
[(for_range_loop declarator: (_) @declared) (optional_parameter_declaration declarator: (_) @declared)]
[(reference_declarator) (structured_binding_declarator)] @pattern
[(lambda_expression) (for_range_loop) (if_statement) (catch_clause)] @scope
[(field_declaration_list) (declaration_list)] @members
"""
_TOKEN = re.compile(
    r"(?ms)(?P<comment>//(?:\\\n|[^\n])*+|/\*.*?\*/)|/\*.*"
    r"|^ *# *(?:(?:include|import) *<[^>\n]*|(?:error|warning|pragma mark)\b[^\n]*)"
    r'|(?:u8|[uUL])?R"(?P<mark>[^\s()]{0,16})\(.*?(?:\)(?P=mark)"|\Z)'
    r"""|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\d[\w']*|\w+"""
)


def _comments(code: str) -> Iterator[Span]:
    """As the preprocessor finds them. The grammar does not see the strings in a macro."""
    return (token.span() for token in _TOKEN.finditer(code) if token["comment"])


_FORM = DocstringForm(tagged_comment, existing="")
# No grammar can follow macros.
C = Language(
    "c",
    "C",
    grammar=tree_sitter_c.language,
    query=_QUERY,
    names=_NAMES,
    scan_comments=_comments,
    is_lax=True,
    docstring=_FORM,
    signs=(_SIGNS,),
)
CPP = Language(
    "cpp",
    "C++",
    grammar=tree_sitter_cpp.language,
    query=_CPP_QUERY,
    names=_CPP_NAMES,
    scan_comments=_comments,
    is_lax=True,
    docstring=_FORM,
    signs=(_SIGNS, r".*\bstd::|template ?<|using namespace |#include <\w+>"),
)
