; Imports

(package_clause name: (_) @name body: (_) @body) @definition.module
(package_clause name: (_) @name) @package @submodule
(import_declaration path: (identifier)+ @path (namespace_wildcard)) @import.wildcard
(import_declaration path: (identifier)+ @path [(namespace_selectors) @items (as_renamed_identifier) @item]?) @import
(namespace_wildcard) @import.wildcard
[(arrow_renamed_identifier name: (_) @path alias: (_) @alias) (as_renamed_identifier name: (_) @path alias: (_) @alias)] @import

; Definitions

(annotation name: (_) @type arguments: (_)? @items) @attribute
[(modifiers) (wildcard) (operator_identifier)] @ignore

((function_definition name: (_) @name parameters: (parameters) @parameters body: (_) @body) @definition.constructor (#eq? @name "this"))
[(function_definition name: (_) @name (type_parameters)? @type_parameters (parameters) @parameters return_type: (_)? @type body: (_) @body)
 (function_declaration name: (_) @name (type_parameters)? @type_parameters (parameters) @parameters return_type: (_)? @type)] @definition.function
; Without parameters, naming it calls it.
[(function_definition name: (_) @name (type_parameters)? @type_parameters return_type: (_)? @type body: (_) @body)
 (function_declaration name: (_) @name (type_parameters)? @type_parameters return_type: (_)? @type)] @definition.property

(class_definition name: (_) @name type_parameters: (_)? @type_parameters class_parameters: (_)* @parameters body: (_)? @body) @definition.class @complete
(object_definition name: (_) @name body: (_)? @body) @definition.class @complete
(trait_definition name: (_) @name type_parameters: (_)? @type_parameters body: (_)? @body) @definition.interface @complete
(package_object name: (_) @name body: (_) @body) @definition.module
(enum_definition name: (_) @name class_parameters: (_)? @parameters body: (_) @body) @definition.enum
[(simple_enum_case name: (_) @name) (full_enum_case name: (_) @name class_parameters: (_) @parameters)] @definition.variant @complete
(type_definition name: (_) @name type_parameters: (_)? @type_parameters type: (_)? @type) @definition.type
(extension_definition parameters: (parameters . (parameter type: (_) @owner)) body: (_)* @item) @extension
(extends_clause . type: (_) @supertype arguments: (_)? @visit type: (_)* @supertype) @base

(parameter name: (_) @pattern type: (repeated_parameter_type type: (_) @type)) @parameter @variadic
[(parameter name: (_) @pattern type: (_) @type default_value: (_)? @value)
 (class_parameter name: (_) @pattern type: (_) @type default_value: (_)? @value)
 (binding name: (_) @pattern type: (_)? @type)] @parameter
[(covariant_type_parameter name: (_) @name) (contravariant_type_parameter name: (_) @name)] @type_parameter

; Bindings

[(val_definition pattern: (_) @pattern type: (_)? @type value: (_) @value)
 (var_definition pattern: (_) @pattern type: (_)? @type value: (_) @value)
 (val_declaration name: (_) @pattern type: (_) @type)
 (var_declaration name: (_) @pattern type: (_) @type)
 (given_definition name: (_) @pattern return_type: (_) @type body: (_) @value)
 (typed_pattern pattern: (_) @pattern type: (_) @type)] @binding
(enumerator . (_) @pattern "<-" (_) @value (guard)* @visit) @iteration
(enumerator . (_) @pattern "=" (_) @value) @binding
(for_expression) @branch @scope
(match_expression value: (_) @value body: (_) @items) @match
(case_clause pattern: (_) @pattern (guard)? @item body: (_)* @item) @arm @scope
(case_class_pattern type: (_) @type pattern: (_)* @item) @pattern.variant
[(tuple_pattern) (tuple_expression) (tuple_type)] @tuple @items
(return_expression (_) @value) @return

[(block) (indented_block)] @block @scope
(if_expression condition: (_) @before consequence: (_) @item alternative: (_)? @item) @either
(while_expression condition: (_) @before) @branch

; Expressions

((call_expression function: (call_expression function: (identifier) @_ arguments: (arguments . (string) @name)) arguments: (_) @body) @definition.test
  (#any-of? @_ "test" "it" "property"))
((call_expression function: (call_expression function: (identifier) @_ arguments: (arguments . (string) @name)) arguments: (_) @body) @definition.suite
  (#eq? @_ "describe"))
((infix_expression left: [(string) @name (infix_expression right: (string) @name)] operator: (_) @_ right: (_) @body) @definition.test
  (#eq? @_ "in"))

((identifier) @this @_ (#eq? @_ "this"))
((identifier) @super @_ (#eq? @_ "super"))
[(identifier) (type_identifier)] @identifier
(field_expression value: (_) @object field: (_) @name) @member
(call_expression function: (_) @callee arguments: [(arguments) @items (block . (lambda_expression) @item .) (_) @item]) @call
(infix_expression left: (_) @object operator: (identifier) @name right: (_) @item) @call
(instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @type arguments: (_)? @items (template_body)? @body) @new
(assignment_expression left: (identifier) @name right: (_) @value) @argument
(generic_function function: (_) @value type_arguments: (_) @type_arguments) @generic
(lambda_expression parameters: [(bindings) @parameters (_) @item] (_)* @body) @lambda
(case_block) @branch

[(string) (interpolated_string_expression (interpolated_string (interpolation)* @item))] @literal.string
(integer_literal) @literal.integer
(floating_point_literal) @literal.float
(boolean_literal) @literal.boolean
(null_literal) @literal.null

; Types

(generic_type type: (_) @value type_arguments: (_) @type_arguments) @generic
[(stable_type_identifier) (stable_identifier)] @qualified @items
(function_type parameter_types: (_) @parameters return_type: (_) @type) @function_type
