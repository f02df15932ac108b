; Imports and exports

(import_statement (import_require_clause (identifier) @alias source: (_) @source)) @import
(import_statement "type"? @type_only (import_clause (identifier) @alias .) source: (_) @source) @import.default
(import_statement "type"? @type_only (import_clause)? @item source: (_) @source) @import
(import_clause (identifier)? @alias (_)? @item) @import.default
(named_imports) @import @items
(namespace_import (identifier) @alias) @import
(import_specifier "type"? @type_only name: (_) @path alias: (_)? @alias) @import

(export_statement (namespace_export (_) @alias) source: (_) @source) @import @exported
(export_statement "type"? @type_only (export_clause) @items source: (_) @source) @import @exported
(export_statement source: (_) @source) @import.wildcard @exported
(export_statement declaration: (_)) @wrapper
(export_statement "default" @_ value: (_) @value) @export
(export_statement "=" (_) @value) @export
(export_specifier name: (_) @name alias: (_)? @alias) @export

((call_expression function: (_) @_ arguments: (arguments . (string) @source .)) @require (#eq? @_ "require"))
((call_expression function: (import) @promised arguments: (arguments . [(string) (template_string)] @source)) @require
  (#match? @source "^[^`]|^[^$]*$"))
((assignment_expression left: (member_expression object: (_) @_ property: (_) @alias) right: (_) @value) @export
  (#any-of? @_ "exports" "module.exports"))
((assignment_expression left: (member_expression object: (identifier) @object property: (_) @_) right: (_) @value) @export
  (#eq? @object "module") (#eq? @_ "exports"))

; Definitions

(ambient_declaration) @wrapper
(lexical_declaration . (variable_declarator) .) @wrapper
(variable_declaration . (variable_declarator) .) @wrapper
(decorator [(identifier) (member_expression)] @callee) @attribute
(decorator (_) @item) @attribute

[(function_declaration name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (generator_function_declaration name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (function_signature name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type)] @definition.function

[(method_definition ["get" "set"] name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (method_signature ["get" "set"] name: (_) @name parameters: (_) @parameters return_type: (_)? @type)
 (abstract_method_signature ["get" "set"] name: (_) @name parameters: (_) @parameters return_type: (_)? @type)] @definition.property

[(method_definition name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (method_signature name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type)
 (abstract_method_signature name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type)] @definition.method

[(class_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body)
 (abstract_class_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body)
 (class name: (_)? @name type_parameters: (_)? @type_parameters body: (_) @body)] @definition.class
(interface_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body) @definition.interface
(type_alias_declaration name: (_) @name type_parameters: (_)? @type_parameters value: (_) @type) @definition.type
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_assignment name: (_) @name value: (_) @visit) @definition.variant
[(internal_module name: (_) @name body: (_) @body) (module name: (_) @name body: (_) @body)] @definition.module

(extends_clause value: (_) @supertype type_arguments: (_)? @type_arguments) @base
[(implements_clause (_)+ @supertype) (extends_type_clause (_)+ @supertype)] @base

(public_field_definition (decorator)* @before name: (_) @pattern type: (_)? @type value: (_)? @value) @binding
(property_signature name: (_) @pattern type: (_)? @type) @binding
(call_signature type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type) @call_signature
[(construct_signature parameters: (_) @parameters type: (_)? @type)] @function_type

((assignment_expression
   left: (member_expression object: (member_expression object: (_) @owner property: (_) @_) property: (_) @name)
   right: (function_expression parameters: (_) @parameters body: (_) @body)) @definition.method
  (#eq? @_ "prototype"))
(assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: (function_expression parameters: (_) @parameters body: (_) @body)) @definition.method @top_level

((call_expression
   function: [(identifier) @_ (member_expression object: (identifier) @_) (call_expression function: (member_expression object: (identifier) @_))] @callee
   arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)] @body)) @definition.suite
  (#any-of? @_ "describe" "context" "suite" "fdescribe" "test" "it")
  (#match? @callee "^(f?describe|context|suite|test\\.describe)\\b"))
((call_expression
   function: [(identifier) @_ (member_expression object: (identifier) @_) (call_expression function: (member_expression object: (identifier) @_))]
   arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)] @body)) @definition.test
  (#any-of? @_ "it" "test" "specify" "fit" "Deno"))

(type_parameter name: (_) @name constraint: (_)? @type) @type_parameter
(required_parameter pattern: (this) @pattern type: (_)? @type) @parameter @receiver
(required_parameter pattern: (rest_pattern (_) @pattern) type: (_)? @type) @parameter @variadic @typed_as_list
(required_parameter (decorator)* @before [(accessibility_modifier) "readonly"]? @field pattern: (_) @pattern type: (_)? @type value: (_)? @value) @parameter
(optional_parameter (decorator)* @before [(accessibility_modifier) "readonly"]? @field pattern: (_) @pattern type: (_)? @type) @parameter @optional
(rest_pattern (_) @pattern) @parameter @variadic
(assignment_pattern left: (_) @pattern right: (_) @value) @parameter

; Bindings

(variable_declarator name: (_) @pattern type: (_)? @type value: (_)? @value) @binding
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(augmented_assignment_expression left: (_) @pattern operator: ["??=" "||="] right: (_) @value) @assignment
(for_in_statement left: (_) @pattern right: (_) @value body: (_) @body) @iteration @scope
(catch_clause parameter: (_)? @pattern body: (_) @body) @iteration @scope
(object_pattern) @pattern.record @items
(array_pattern) @tuple @items
(shorthand_property_identifier_pattern) @pattern.field
(object_assignment_pattern left: (_) @name right: (_) @value) @pattern.field
(pair_pattern key: (_) @name value: (_) @pattern) @pattern.field
(return_statement (_) @value) @return
(yield_expression (_) @value) @yield

(statement_block) @block @scope
(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
(for_statement) @branch @scope
(switch_body) @branch @scope

; Expressions

[(identifier) (shorthand_property_identifier) (type_identifier)] @identifier
[(property_identifier) (private_property_identifier)] @label
(this) @this
(super) @super
(this_type) @self_type
[(member_expression object: (_) @object property: (_) @name)
 (nested_identifier object: (_) @object property: (_) @name)
 (nested_type_identifier module: (_) @object name: (_) @name)] @member

((call_expression function: (_) @_ arguments: (arguments . [(arrow_function) (function_expression)] @value (_)* @visit)) @same
  (#any-of? @_ "useCallback" "React.useCallback"))

; A guard's result stands for the type that it proves.
((call_expression function: [(identifier) @_ (member_expression property: (_) @_)] @callee arguments: (arguments . (identifier) @value .) @items) @narrow
  (#match? @_ "^(is|assert)[A-Z]"))
; The grammar reads `await f<T>()` as a call of `await f`.
(call_expression function: (await_expression (_) @callee) type_arguments: (_) @type_arguments arguments: (arguments) @items) @call @entered
(call_expression function: (_) @callee type_arguments: (_)? @type_arguments arguments: [(arguments) @items (template_string) @item]) @call
(new_expression constructor: (_) @type type_arguments: (_)? @type_arguments arguments: (_)? @items) @new
([(jsx_opening_element name: (_) @callee attribute: (_)* @visit) (jsx_self_closing_element name: (_) @callee attribute: (_)* @visit)] @call
  (#match? @callee "^[^a-z]|\\."))
[(jsx_opening_element attribute: (_)* @item) (jsx_self_closing_element attribute: (_)* @item)] @literal
[(jsx_closing_element) (import) (jsx_namespace_name)] @ignore
(spread_element (_) @value) @spread

(arrow_function type_parameters: (_)? @type_parameters parameter: (_)? @item parameters: (_)? @parameters return_type: (_)? @type body: (_) @body) @lambda
[(function_expression name: (_)? @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (generator_function name: (_)? @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type body: (_) @body)] @lambda

(as_expression . (_) @value "const") @same
(as_expression . (_) @value . (_) @type) @cast
(satisfies_expression . (_) @value . (_) @annotation) @same
(non_null_expression (_) @value) @same
(await_expression (_) @value) @unwrap
(subscript_expression object: (_) @object index: (_) @item) @index
(ternary_expression condition: (_) @before consequence: (_) @item alternative: (_) @item) @either
(binary_expression left: (_) @value operator: "instanceof" right: (_) @type) @narrow
(binary_expression left: (_) @item operator: ["||" "??"] right: (_) @item) @either
(binary_expression left: (_) @before operator: "&&" right: (_) @item) @either
(binary_expression left: (_) @item operator: "+" right: (_) @item) @literal @joins
[(binary_expression) (unary_expression) (update_expression)] @literal @items

[(object) (object_type)] @record @items
(pair key: [(property_identifier) (string)] @name value: (_) @value) @entry
(array) @list @items
(string) @literal.string
(template_string (template_substitution)* @item) @literal.string
(number) @literal.float
[(true) (false)] @literal.boolean
[(null) (undefined)] @literal.null
(regex) @literal

; Types

(generic_type name: (_) @value type_arguments: (_) @type_arguments) @generic
(instantiation_expression . (_) @value type_arguments: (_) @type_arguments) @generic
(array_type (_) @item) @list
(tuple_type) @tuple @items
(union_type) @either @items
(intersection_type) @all @items
(conditional_type left: (_) @before right: (_) @before consequence: (_) @item alternative: (_) @item) @either
(lookup_type . (_) @object . (_) @item) @index
(function_type type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_) @type) @function_type
(constructor_type type_parameters: (_)? @type_parameters parameters: (_) @parameters type: (_) @type) @function_type
(type_query (_) @value) @type_of
(type_predicate type: (_) @value) @same
(index_signature type: (_) @value) @spread
((predefined_type) @literal @_ (#not-any-of? @_ "any" "unknown" "object"))
(index_type_query) @literal @items
(asserts) @ignore
