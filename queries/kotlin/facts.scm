; Imports

(package_header (_) @name) @package
(import (qualified_identifier) @path "*") @import.wildcard
(import . (_) @path (identifier)? @alias) @import

; Definitions

(annotation [(user_type) @type (constructor_invocation . (_) @type (value_arguments) @items)]) @attribute
[(file_annotation) (label) (type_modifiers) (variance_modifier) (type_parameter_modifiers)] @ignore

(function_declaration
  (type_parameters)? @type_parameters
  [(user_type) (nullable_type)] @owner . name: (_) @name
  (function_value_parameters) @parameters . [(user_type) (nullable_type) (function_type)]? @type
  (type_constraints)? @type_parameters
  (function_body)? @body) @definition.function
(function_declaration
  (type_parameters)? @type_parameters
  name: (_) @name
  (function_value_parameters) @parameters . [(user_type) (nullable_type) (function_type)]? @type
  (type_constraints)? @type_parameters
  (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (function_value_parameters) @parameters (block)? @body) @definition.constructor @complete

(class_declaration "interface" name: (_) @name (type_parameters)? @type_parameters (class_body)? @body) @definition.interface @complete
(class_declaration name: (_) @name (primary_constructor (class_parameters) @parameters)? (enum_class_body) @body) @definition.enum
(class_declaration
  name: (_) @name
  (type_parameters)? @type_parameters
  (primary_constructor (class_parameters) @parameters)?
  (class_body)? @body) @definition.class @complete
(object_declaration name: (_) @name (class_body)? @body) @definition.class @complete
(companion_object name: (_)? @name (class_body)? @body) @definition.class @singleton
(object_literal (class_body) @body) @definition.class
(enum_entry (identifier) @name (value_arguments)? @items (class_body)? @body) @definition.variant
(type_alias type: (_) @name (type_parameters)? @type_parameters (_) @type .) @definition.type
(anonymous_initializer) @block @scope

(delegation_specifier (constructor_invocation) @supertype) @base
(delegation_specifier (explicit_delegation . (_) @supertype (_) @visit)) @base
(delegation_specifier (_) @supertype .) @base

(property_declaration
  (type_parameters)? @type_parameters
  [(user_type) (nullable_type)]? @owner
  (variable_declaration (identifier) @name (_)? @type)
  (getter (function_body) @body)) @definition.property

(type_parameter (identifier) @name (_)? @type) @type_parameter
(type_constraint (identifier) @name (_) @type) @type_parameter @bounds_only
(class_parameter (modifiers)? @before (identifier) @pattern . (_) @type (_)? @value) @parameter
(parameter (identifier) @pattern (_) @type) @parameter
((parameter_modifiers) @spread @_ (#match? @_ "vararg"))
(parameter_modifiers) @ignore

; Bindings

(property_declaration (modifiers)? @before (variable_declaration (identifier) @pattern (_)? @type) (property_delegate (_) @value)) @binding @entered
(property_declaration (modifiers)? @before (variable_declaration (identifier) @pattern (_)? @type) "=" (_) @value (setter)? @body) @binding
(property_declaration (modifiers)? @before (variable_declaration (identifier) @pattern (_)? @type) (setter)? @body) @binding
(property_declaration (multi_variable_declaration) @pattern "=" (_) @value) @binding
(setter (identifier)? @item (function_body)? @body) @lambda
(variable_declaration (identifier) @pattern (_)? @type) @parameter
(multi_variable_declaration) @tuple @items
(assignment left: (_) @pattern right: (_) @value) @assignment
(for_statement [(variable_declaration) (multi_variable_declaration)] @pattern . (_) @value (_)* @body) @iteration @scope
(catch_block (identifier) @pattern . (_) @type (block) @body) @iteration @scope
(when_expression (when_subject (variable_declaration) @pattern (_) @value) (when_entry)* @item) @match @scope
(when_expression (when_subject (_) @value)? (when_entry)* @item) @match
(when_entry condition: (type_test (_) @type) (_) @item .) @arm @scope
(when_entry) @block
(return_expression (_) @value .) @return

(block) @block @scope
(if_expression condition: (_) @before (_)* @item) @either
(while_statement condition: (_) @before) @branch
(try_expression) @either @items

; Expressions

((identifier) @literal.boolean @_ (#any-of? @_ "true" "false"))
((identifier) @literal.null @_ (#eq? @_ "null"))
(identifier) @identifier
(this_expression) @this
(super_expression) @super
(navigation_expression . (_) @object (identifier) @name .) @member
(callable_reference . (_) @object (identifier) @name .) @member
(callable_reference (identifier) @name) @identifier

(call_expression
  . (call_expression . (_) @callee (type_arguments)? @type_arguments (value_arguments) @items .)
  . (annotated_lambda (lambda_literal) @item)) @call
(call_expression . (_) @callee (type_arguments)? @type_arguments (value_arguments)? @items (annotated_lambda (lambda_literal) @item)?) @call
(infix_expression . (_) @object . (identifier) @name . (_) @item) @call
(constructor_invocation . (_) @type (value_arguments) @items) @new
(constructor_delegation_call ["this" "super"] @callee (value_arguments) @items) @call
"this" @this
"super" @super
(value_argument (identifier) @name "=" (_) @value) @argument
(spread_expression (_) @value) @spread

(lambda_literal (lambda_parameters)? @parameters (_)* @body) @lambda
(anonymous_function (function_value_parameters) @parameters (function_body)? @body) @lambda

(as_expression left: (_) @value right: (_) @type) @cast
(is_expression left: (_) @value right: (_) @type) @narrow
(index_expression . (_) @object (_)* @item) @index
(binary_expression left: (_) @item operator: "?:" right: (_) @item) @either
(binary_expression left: (_) @item operator: ["+" "-" "*" "/" "%"] right: (_) @item) @sum
[(binary_expression) (in_expression) (unary_expression operator: "!")] @literal.boolean @items
[(annotated_expression (_) @value .) (labeled_expression (_) @value .)] @same

[(string_literal (interpolation)* @item) (multiline_string_literal (interpolation)* @item)] @literal.string
(character_literal) @literal.character
(number_literal) @literal.integer
(float_literal) @literal.float

; Types

(user_type (identifier)+ @item (type_arguments)? @type_arguments) @qualified
[(nullable_type (_) @value .) (type_projection (_) @value .)] @same
(function_type (function_type_parameters) @parameters (_) @type .) @function_type
