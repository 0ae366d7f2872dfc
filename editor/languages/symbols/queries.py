"""The `names` queries of the languages whose imports and types are followed."""

PYTHON_NAMES = """
(module) @throughout
(identifier) @variable
((type (string (string_content) @variable)) (#match? @variable "^\\\\w+$"))
((expression_statement (_ left: (identifier) @_all right: (_ (string (string_content) @variable))))
  (#eq? @_all "__all__"))
[(function_definition name: (_) @hoisted) (class_definition name: (_) @hoisted @owner body: (_) @members @closed)]
[(parameters (_) @declared) (lambda_parameters (_) @declared) (as_pattern_target) @declared]
[
  (assignment left: (_) @declared) (augmented_assignment left: (_) @declared)
  (type_alias_statement left: (_ (_) @declared))
]
[(for_statement left: (_) @declared) (for_in_clause left: (_) @declared) (named_expression name: (_) @declared @lifted)]
[(case_pattern (dotted_name . (_) @declared .)) (keyword_pattern (dotted_name . (_) @declared .))]
[(splat_pattern (_) @declared) (case_pattern (as_pattern (identifier) @declared))]
(_ type_parameters: (_ (type (identifier) @declared)))
[
  (pattern_list) (tuple_pattern) (list_pattern) (list_splat_pattern) (dictionary_splat_pattern) (as_pattern_target)
  (typed_parameter) (default_parameter) (typed_default_parameter) (tuple) (list)
] @pattern
(_ value: (_) @value)
[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension)
  (generator_expression)] @scope
(class_definition type_parameters: (_)) @scope
[(default_parameter value: (_) @outside) (typed_default_parameter value: (_) @outside)]
(function_definition !type_parameters return_type: (_) @outside)
(function_definition !type_parameters parameters: (_ (_ type: (_) @outside)))
(_ body: (_) . (for_in_clause right: (_) @outside))
[(global_statement (_) @global) (nonlocal_statement (_) @nonlocal)]
((decorated_definition (decorator) @_decorator definition: (_ name: (_) @injected)) (#match? @_decorator "fixture"))

(import_from_statement module_name: (_) @receiver @source name: (dotted_name (_) @member @declared @imported))
(import_from_statement module_name: (_) @receiver @source name: (_ name: (_ (_) @member @key @held) alias: (_) @holder))
(import_from_statement module_name: (_) @source @wildcard (wildcard_import))
(import_statement (dotted_name . (_) @declared @source))
(import_statement (dotted_name . (_) @holder @held))
(import_statement (dotted_name . (_) @imported .))
(import_statement (dotted_name . (_) @other . (_)))
(import_statement (aliased_import name: (_) @source @held alias: (_) @holder))
(aliased_import alias: (_) @declared)

(call function: (_) @receiver arguments: (_ (keyword_argument name: (_) @keyword)))
(class_pattern . (_) @receiver (_ (keyword_pattern . (_) @member)))
[(keyword_argument name: (_) @key) (keyword_pattern . (_) @key)]
((assignment left: [(attribute object: (_) @_self attribute: (_) @field)
  (_ (attribute object: (_) @_self attribute: (_) @field))])
  (#any-of? @_self "self" "cls"))
((identifier) @self (#any-of? @self "self" "cls" "Self"))
((call function: (_) @_super) @parent (#eq? @_super "super"))
(class_definition name: (_) @derived
  superclasses: (_ [(identifier) @base (attribute) @base (subscript value: (_) @base)]))
((class_definition superclasses: (_) @_bases body: (_) @structural) (#match? @_bases "Protocol"))

[(typed_parameter . (identifier) @holder type: (_) @typed) (typed_default_parameter name: (_) @holder type: (_) @typed)]
(function_definition name: (_) @holder return_type: (_) @typed)
(assignment left: [(identifier) @holder (attribute attribute: (_) @holder)] type: (_) @typed)
(assignment left: [(identifier) @holder (attribute attribute: (_) @holder)] right: (_) @held)
(named_expression name: (_) @holder value: (_) @held)
(with_item (as_pattern . (_) @entered alias: (_ (identifier) @holder)))
(except_clause (as_pattern . (_) @held alias: (_ (identifier) @holder)))
((call function: (_) @_asks arguments: (_ . (_) @narrowed)) (#any-of? @_asks "isinstance" "hasattr"))
[(for_statement left: (_) @holder right: (_) @each) (for_in_clause left: (_) @holder right: (_) @each)]
[
  (type (_) @same) (parenthesized_expression (_) @same) (await (_) @same)
  (binary_operator left: (_) @same right: (none))
  (union_type . (_) @same . (type (none)) .) (call function: (_) @called) (subscript value: (_) @element)
] @whole
(type (string (string_content) @same) @whole)
((generic_type . (_) @_kind (_ . (_) @same .)) @whole (#any-of? @_kind "Optional" "type" "Type" "ClassVar" "Final"))
((generic_type . (_) @_kind (_ (_) @many .)) @whole (#match? @_kind "^([lL]ist|[sS]et|Sequence|Iterable|Iterator)$"))
(generic_type . (_) @called) @whole
((call function: (subscript value: (identifier) @instance)) @whole (#match? @instance "^[A-Z][a-z]"))
((generic_type . (_) @_kind (_ (type (string (string_content) @key)))) (#eq? @_kind "Literal"))
((generic_type . (_) @_kind) @foreign (#match? @_kind "^([dD]ict|[tT]uple|Mapping)$"))
[(string) (list) (dictionary) (set) (list_comprehension) (dictionary_comprehension) (set_comprehension)] @foreign
((identifier) @vague (#any-of? @vague "Any" "object"))
(none) @nothing
((call function: (_) @_getter arguments: (_ . (_) @searched . (_) @_name)) (#eq? @_getter "getattr")
  (#not-match? @_name "^[\\"']\\\\w+[\\"']$"))
"""

_LOADED = "[(call_expression function: (_) @_load) (await_expression (call_expression function: (_) @_load))]"
_LOADS = '(#any-of? @_load "require" "import")'
_TAKEN = "[(shorthand_property_identifier_pattern) @member (_ left: (shorthand_property_identifier_pattern) @member)]"
_SHARED_NAMES = f"""
(program) @throughout
[(identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @variable
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
[(property_identifier) (private_property_identifier) (statement_identifier)] @key
[(function_declaration name: (_) @hoisted) (generator_function_declaration name: (_) @hoisted)]
[(function_expression name: (_) @declared) (generator_function name: (_) @declared)]
(class_declaration name: (_) @hoisted @owner body: (_) @members)
[(formal_parameters (_) @declared) (arrow_function parameter: (_) @declared) (catch_clause parameter: (_) @declared)]
[(variable_declarator name: (_) @declared) (for_in_statement kind: _ left: (_) @declared) (class name: (_) @declared)]
[(variable_declaration (_ name: (_) @lifted)) (for_in_statement kind: "var" left: (_) @lifted)]
[
  (object_pattern) (array_pattern) (pair_pattern) (rest_pattern) (assignment_pattern) (object_assignment_pattern)
] @pattern
[(_ right: (_) @value) (pair_pattern key: (_) @value)]
[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function)
  (method_definition) (statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body) (class)
] @scope

(_ source: (string) @source)
((call_expression function: (_) @_load arguments: (_ . (string) @source @same .)) @whole {_LOADS})
(import_statement (_ (_ (import_specifier name: (_) @member @declared @imported !alias))) source: (_) @receiver)
(import_statement (_ (_ (import_specifier name: (_) @member @key @held alias: (_) @declared @holder)))
  source: (_) @receiver)
(import_statement (_ (namespace_import (_) @declared @holder)) source: (_) @held)
(import_statement (import_clause (identifier) @declared @holder) source: (_) @default_of)
(variable_declarator name: (object_pattern {_TAKEN}) value: (_) @receiver)
(variable_declarator name: (object_pattern (pair_pattern key: (_) @member)) value: (_) @receiver)
((variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @imported) value: {_LOADED})
  {_LOADS})
(export_statement declaration: [(_ name: (_) @export) (_ (variable_declarator name: (_) @export))])
(export_statement "default" [(identifier) @default (_ name: (_) @default)])
(export_statement (export_clause (export_specifier name: (_) @export @exported !alias)) !source)
(export_statement (export_clause (export_specifier name: (_) @member @key)) source: (_) @receiver)
[
  (export_specifier name: (_) @export !alias) (export_specifier alias: (_) @export @key)
  (namespace_export (_) @export @key)
]
(export_statement "*" source: (_) @wildcard)
((assignment_expression left: (_) @_all
  right: (object [(shorthand_property_identifier) @export (pair key: (_) @export)]))
  (#eq? @_all "module.exports"))
((assignment_expression left: (member_expression object: (_) @_all property: (_) @export))
  (#any-of? @_all "exports" "module.exports"))

(class_body) @members @closed
(class_body (method_definition name: (_) @field))
(variable_declarator name: (_) . value: (object) @members @closed @literal)
(variable_declarator name: (_) . value: (object
  [(method_definition name: (_) @field) (pair key: (property_identifier) @field)]))
(assignment_expression left: (member_expression object: (this) property: (_) @field))
[(this) @self (super) @parent]
[(function_declaration) @selfless (function_expression) @selfless (object (method_definition) @selfless)]
(variable_declarator name: (identifier) @holder value: (_) @held)
(assignment_expression left: (member_expression object: (this) property: (_) @holder) right: (_) @held)
(for_in_statement left: (identifier) @holder operator: "of" right: (_) @each)
[
  (parenthesized_expression . (_) @same .) (await_expression (_) @same) (new_expression constructor: (_) @instance)
  (call_expression function: (_) @called) (subscript_expression object: (_) @element)
] @whole
[(string) (template_string) (array) (regex)] @foreign
[(null) (undefined)] @nothing
(subscript_expression object: (this) @searched)
(binary_expression left: (_) @narrowed operator: "instanceof")
"""
JAVASCRIPT_NAMES = f"""{_SHARED_NAMES}
(field_definition property: (_) @field)
(field_definition property: (_) @holder value: (_) @held)
(class_declaration name: (_) @derived (class_heritage (_) @base))
"""
TAG_NAMES = """
([(jsx_opening_element name: (identifier) @key) (jsx_closing_element name: (identifier) @key)
  (jsx_self_closing_element name: (identifier) @key)] (#match? @key "^[a-z]"))
(jsx_text) @prose
"""
TYPESCRIPT_NAMES = f"""{_SHARED_NAMES}
(type_identifier) @variable
[(required_parameter) (optional_parameter)] @pattern
[(required_parameter value: (_) @value) (optional_parameter value: (_) @value)]
(_ [(accessibility_modifier) "readonly"] pattern: (_) @field)
[
  (function_signature name: (_) @hoisted) (type_alias_declaration name: (_) @hoisted)
  (internal_module name: (_) @hoisted)
]
[
  (abstract_class_declaration name: (_) @hoisted @owner body: (_) @members)
  (interface_declaration name: (_) @hoisted @owner body: (_) @members)
  (enum_declaration name: (_) @hoisted @owner body: (_) @members @closed)
]
[(type_parameter name: (_) @declared) (infer_type . (_) @declared) (mapped_type_clause name: (_) @declared)]
[(index_signature name: (_) @key) (tuple_type (_ name: (_) @key))]
[
  (function_signature) (method_signature) (abstract_method_signature) (call_signature) (construct_signature)
  (function_type) (constructor_type) (type_alias_declaration) (interface_declaration) (class_declaration)
  (abstract_class_declaration) (index_signature)
] @scope
[(interface_body) (object_type)] @members @closed @structural
[
  (public_field_definition name: (_) @field) (property_signature name: (_) @field) (method_signature name: (_) @field)
  (abstract_method_signature name: (_) @field) (enum_body name: (_) @field) (enum_assignment name: (_) @field)
]
(_ name: (_) @derived (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)]))
(_ name: (_) @derived (extends_type_clause type: (_) @base))
(intersection_type (_) @base) @derived
[(_ name: (_) @holder type: (type_annotation) @typed) (_ pattern: (identifier) @holder type: (_) @typed)]
[
  (_ name: (_) @holder return_type: (_) @typed)
  (variable_declarator name: (_) @holder value: (_ return_type: (_) @typed))
]
[
  (public_field_definition name: (_) @holder value: (_) @held)
  (type_alias_declaration name: (_) @holder value: (_) @typed)
]
(_ pattern: (object_pattern {_TAKEN}) type: (_) @receiver)
[
  (type_annotation (_) @same) (non_null_expression (_) @same) (parenthesized_type (_) @same) (readonly_type (_) @same)
  (union_type . (_) @same . (literal_type [(undefined) (null)]) .) (as_expression (_) (_) @instance)
  (array_type (_) @many) (generic_type name: (_) @called)
] @whole
((generic_type name: (_) @_kind (_ . (_) @same .)) @whole (#any-of? @_kind "Promise" "Readonly" "Partial" "Required"))
((generic_type name: (_) @_kind (_ . (_) @many .)) @whole (#eq? @_kind "Array"))
((generic_type name: (_) @_kind) @foreign (#any-of? @_kind "Map" "Set" "WeakMap" "WeakSet"))
((predefined_type) @foreign (#eq? @foreign "string"))
(this_type) @self
"""

GO_NAMES = """
[(identifier) (type_identifier) (package_identifier)] @variable
[(field_identifier) @key (label_name) @key (package_clause (_) @key @package)]
[(function_declaration name: (_) @hoisted) (type_alias name: (_) @hoisted) (type_spec name: (_) @hoisted @owner)]
[(parameter_declaration (identifier) @declared) (variadic_parameter_declaration name: (_) @declared)]
[(var_spec (identifier) @declared) (const_spec (identifier) @declared) (type_switch_statement alias: (_) @declared)]
[
  (short_var_declaration left: (_) @declared) (range_clause left: (_) @declared ":=")
  (receive_statement left: (_) @declared ":=")
]
(type_parameter_declaration (identifier) @declared)
(expression_list) @pattern
[
  (function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (type_spec) (block)
  (for_statement) (if_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case)
  (default_case) (communication_case)
] @scope

(import_spec path: (_) @source)
[
  (import_spec name: (package_identifier) @key @nickname path: (_) @package_at)
  (import_spec !name path: (_) @package_at)
]
(import_spec name: (dot) path: (_) @wildcard)

[(struct_type) (interface_type)] @members @closed
(interface_type) @satisfied
(type_spec name: (_) @owner type: [(struct_type) (interface_type)] @members)
[(field_declaration (field_identifier) @field) (method_elem name: (_) @field)]
(field_declaration !name type: [(type_identifier) @field (qualified_type name: (_) @field)])
(method_declaration receiver: (_ (_ type: (_) @receiver)) name: (_) @field)
(type_spec name: (_) @derived type: [(_ (_ (field_declaration !name type: (_) @base))) (_ (type_elem (_) @base))])
(literal_value (keyed_element key: (_ (identifier) @member @maybe_key))) @receiver
(composite_literal type: (_) @instance body: (_) @whole)
(literal_value [(literal_element (literal_value) @whole) (keyed_element value: (_ (literal_value) @whole))]) @element

[(parameter_declaration (identifier) @holder type: (_) @typed) (var_spec (identifier) @holder type: (_) @typed)]
[(field_declaration (field_identifier) @holder type: (_) @typed) (type_alias name: (_) @holder type: (_) @typed)]
[
  (field_declaration !name type: (type_identifier) @holder @typed)
  (field_declaration !name type: (_ name: (_) @holder) @typed)
]
(_ name: (_) @holder result: (_) @typed)
[(short_var_declaration left: (_ . (_) @holder) right: (_ . (_) @held)) (var_spec . (_) @holder value: (_ . (_) @held))]
(range_clause left: (_ . (_) . (_) @holder) right: (_) @each)
(type_spec name: (_) @owner type: (_) @underlying)
[
  (pointer_type (_) @same) (parenthesized_expression (_) @same)
  (unary_expression operator: ["&" "*"] operand: (_) @same)
  (generic_type type: (_) @same) (parameter_list . (_) @same) (parameter_declaration type: (_) @same)
  (slice_expression operand: (_) @same) (index_expression operand: (_) @element) (call_expression function: (_) @called)
  (composite_literal type: (_) @instance) (type_assertion_expression type: (_) @instance)
  (slice_type element: (_) @many) (array_type element: (_) @many) (implicit_length_array_type element: (_) @many)
  (map_type value: (_) @many) (func_literal result: (_) @instance) (function_type result: (_) @instance)
] @whole
((call_expression function: (_) @_maker arguments: (_ . (_) @instance)) @whole (#any-of? @_maker "new" "make"))
"""
