"""JavaScript, TypeScript, and each with JSX."""

from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript

from lacuna.languages.record import DETAIL, Definition, DocstringForm, Language, block_comment
from lacuna.languages.symbols.modules import JAVASCRIPT_MODULES
from lacuna.languages.symbols.queries import JAVASCRIPT_NAMES, TAG_NAMES, TYPESCRIPT_NAMES

_FUNCTION = "[(arrow_function) (function_expression) (generator_function)]"
_SHARED_QUERY = f"""
[
  (function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)
  (method_definition name: (_) @name)
] @function
(variable_declarator name: (_) @name value: {_FUNCTION} @function) @binding
(assignment_expression left: (_) @name right: {_FUNCTION} @function) @binding
(class_declaration name: (_) @name) @type
(class_declaration name: (_) @derived (class_heritage) @base)
{_FUNCTION} @lambda
[(export_statement) (expression_statement) (lexical_declaration) (variable_declaration)] @wrapper
(decorator) @attribute
(arrow_function parameter: (_) @parameter)
[(return_statement (_) @result) (arrow_function body: (expression) @result)]
(yield_expression) @yield
(throw_statement) @raise
(try_statement body: (_) @guarded)
(catch_clause) @handler
(variable_declarator name: (_) @name value: (_) @value) @binding
(assignment_expression left: (_) @name right: (_) @value) @binding
(variable_declarator name: (_) @assigned)
[(assignment_expression left: (_) @assigned) (augmented_assignment_expression left: (_) @assigned)]
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: (identifier) @call)
(import_statement) @import
[(program (_) @statement) (statement_block (_) @statement)]
(comment) @comment
[(string) (template_string) (regex)] @string
(number) @number
[(identifier) (property_identifier) (shorthand_property_identifier)] @identifier
"""
_PLAIN_QUERY = f"""{_SHARED_QUERY}
(field_definition property: (_) @name value: {_FUNCTION} @function) @binding
(formal_parameters [(identifier) (rest_pattern) (object_pattern) (array_pattern)] @parameter)
(formal_parameters (assignment_pattern left: (_) @parameter))
"""
_TYPED_QUERY = f"""{_SHARED_QUERY}
(public_field_definition name: (_) @name value: {_FUNCTION} @function) @binding
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @function
(class_body (method_signature) @overload)
[
  (abstract_class_declaration name: (_) @name) (interface_declaration name: (_) @name)
  (enum_declaration name: (_) @name)
] @type
(type_alias_declaration name: (_) @name value: (_) @value) @binding
[(required_parameter pattern: (_) @parameter) (optional_parameter pattern: (_) @parameter)]
(optional_parameter) @optional
(type_identifier) @identifier
"""
_SIGNS = (
    r"(export )?(default )?(async )?function[ (*]|(export )?(const|let|var) [\w$\[{].*=|.*console\.\w+\("
    r"|.*\) => |.* [=!]== |import .* from ['\"]|.*\brequire\(|this\."
)
_ANNOTATION = r".*[\w?)]: (string|number|boolean|void|any|unknown)\b"
_TYPE_SIGNS = (rf"{_SIGNS}|(export )?(interface \w+.*\{{|type \w+ =)", _ANNOTATION)
_NEWER = (
    r"(?:^|[<,/]) {0,40}((?:in out|in|out) )(?=[\w$]+ ?(?:[>,=]|extends\b|$))",
    r"\bexport (type )\*",
    r"\bimport ((?:defer|source) )(?:\*|\w+ from\b)",
    r"\bfrom ['\"][^'\"\n]*['\"]( (?:with|assert) \{[^{}\n]*\})",
    r"\b(accessor )[#\w$]",
    r"\b((?:await )?using )[\w$]+ ?=",
)


def _jsdoc(definition: Definition, style: str) -> list[str]:
    tags = [f"@param {parameter.name} - {DETAIL}." for parameter in definition.parameters]
    tags += [f"@{definition.gives} {DETAIL}."] if definition.gives else []
    return block_comment(tags + [f"@throws {{{error}}} {DETAIL}." for error in definition.raises])


JSX = Language(
    "jsx",
    grammar=tree_sitter_javascript.language,
    query=_PLAIN_QUERY,
    names=JAVASCRIPT_NAMES + TAG_NAMES,
    modules=JAVASCRIPT_MODULES,
    docstring=DocstringForm(_jsdoc),
    newer_syntax=_NEWER,
)
TSX = replace(
    JSX, name="tsx", grammar=tree_sitter_typescript.language_tsx, query=_TYPED_QUERY, names=TYPESCRIPT_NAMES + TAG_NAMES
)
_TYPED = replace(TSX, name="typescript", grammar=tree_sitter_typescript.language_typescript, names=TYPESCRIPT_NAMES)
_PLAIN = replace(JSX, name="javascript")
JAVASCRIPT = replace(_PLAIN, label="JavaScript", extension="js", signs=(_SIGNS,), dialects=(_TYPED, TSX))
TYPESCRIPT = replace(_TYPED, label="TypeScript", extension="ts", signs=_TYPE_SIGNS, dialects=(TSX,))
