; Imports. A part and its library each see the other's names.

(import_specification uri: (_ . (uri) @source) alias: (_) @alias) @import
(import_specification uri: (_ . (uri) @source)) @import.wildcard
[(library_export uri: (_ . (uri) @source)) (part_directive uri: (_) @source)] @import.wildcard @exported
(part_of_directive (uri) @source) @import.wildcard
[(library_name) (part_of_directive) (label) (void_type)] @ignore

; Definitions

(member_declaration) @wrapper
(annotation name: (_) @callee (annotation_arguments) @items) @attribute
(annotation) @attribute

[(function_declaration signature: (function_signature return_type: (_)? @type name: (_) @name parameters: (type_parameters)? @type_parameters parameters: (formal_parameter_list) @parameters) body: (_) @body)
 (local_function_declaration (function_signature return_type: (_)? @type name: (_) @name parameters: (type_parameters)? @type_parameters parameters: (formal_parameter_list) @parameters) (function_body) @body)
 (method_declaration signature: (_ (function_signature return_type: (_)? @type name: (_) @name parameters: (type_parameters)? @type_parameters parameters: (formal_parameter_list) @parameters)) body: (_) @body)
 (declaration (function_signature return_type: (_)? @type name: (_) @name parameters: (type_parameters)? @type_parameters parameters: (formal_parameter_list) @parameters))
 (method_declaration signature: (_ (operator_signature return_type: (_)? @type operator: (_) @name parameters: (_) @parameters)) body: (_) @body)] @definition.function

[(getter_declaration signature: (_ return_type: (_)? @type name: (_) @name) body: (_) @body)
 (method_declaration signature: (_ (getter_signature return_type: (_)? @type name: (_) @name)) body: (_) @body)
 (method_declaration signature: (_ (setter_signature name: (_) @name parameters: (_) @parameters)) body: (_) @body)
 (declaration (getter_signature return_type: (_)? @type name: (_) @name))] @definition.property

; A named constructor is called as a static method is, and gives its class.
[(declaration
   [(constructor_signature name: (identifier) @type name: (identifier) @name parameters: (_) @parameters)
    (constant_constructor_signature name: (identifier) @type name: (identifier) @name parameters: (_) @parameters)
    (redirecting_factory_constructor_signature name: (identifier) @type name: (identifier) @name parameters: (_) @parameters)])
 (method_declaration
   signature: (_ [(constructor_signature name: (identifier) @type name: (identifier) @name parameters: (_) @parameters)
                  (factory_constructor_signature name: (identifier) @type name: (identifier) @name parameters: (_) @parameters)]
                 (initializers)? @body)
   body: (_) @body)] @definition.method @static @complete
[(declaration
   [(constructor_signature name: (_) @name parameters: (_) @parameters)
    (constant_constructor_signature name: (_) @name parameters: (_) @parameters)
    (redirecting_factory_constructor_signature name: (_) @name parameters: (_) @parameters)])
 (method_declaration
   signature: (_ [(constructor_signature name: (_) @name parameters: (_) @parameters)
                  (factory_constructor_signature name: (_) @name parameters: (_) @parameters)]
                 (initializers)? @body)
   body: (_) @body)] @definition.constructor @complete

(class_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body) @definition.class
(mixin_declaration name: (_) @name (type_parameters)? @type_parameters (type)* @supertype body: (_) @body) @definition.class
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_entry name: (_) @name) @definition.variant
(extension_declaration (type_parameters)? @type_parameters class: (_) @owner body: (_) @body) @extension
(type_alias (type_identifier) @name (type_parameters)? @type_parameters (type) @type .) @definition.type
(superclass type: (_)? @supertype (mixins (_)+ @supertype)?) @base
[(interfaces (_)+ @supertype) (mixins (_)+ @supertype)] @base

(type_parameter name: (_) @name bound: (_)? @type) @type_parameter
(optional_formal_parameters) @list @items @optional
(formal_parameter [(field_formal_parameter name: (_) @pattern) (super_formal_parameter name: (_) @pattern)]) @parameter
(formal_parameter (type)? @type (identifier) @pattern) @parameter
(typed_identifier type: (_) @type name: (_) @pattern) @parameter
(normal_parameter_type (typed_identifier type: (_) @type)) @parameter

; Bindings

[(top_level_variable_declaration type: (_)? @type [(static_final_declaration_list) (initialized_identifier_list)] @items)
 (declaration (type)? @type [(static_final_declaration_list) (initialized_identifier_list)] @items)] @declaration
[(static_final_declaration name: (_) @pattern value: (_) @value) (initialized_identifier name: (_) @pattern value: (_)? @value)] @binding
(initialized_variable_declaration (type)? @type name: (_) @pattern value: (_)? @value (initialized_identifier)* @visit) @binding
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(field_initializer value: (_) @value) @same
(for_statement (type)? @type name: (_) @pattern value: (_) @value body: (_) @body) @iteration @scope
(catch_clause exception: (_) @pattern) @binding
(return_statement (_) @value) @return

(block) @block @scope
(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
[(for_statement) (switch_statement)] @branch @scope

; Expressions

((call_expression function: (identifier) @_ arguments: (_ . (string_literal) @name (function_expression) @body)) @definition.test
  (#any-of? @_ "test" "testWidgets"))
((call_expression function: (identifier) @_ arguments: (_ . (string_literal) @name (function_expression) @body)) @definition.suite
  (#eq? @_ "group"))

[(identifier) (type_identifier) (identifier_dollar_escaped)] @identifier
"this" @this
"super" @super
[(member_expression object: _ @object property: (_) @name)
 (null_aware_member_expression object: _ @object property: (_) @name)
 (assignable_expression object: _ @object property: (_) @name)] @member

(call_expression function: _ @callee arguments: (_) @items) @call
[(initializer_list_entry "super" @callee . (arguments) @items) (redirection "this" @callee . (arguments) @items)] @call
[(new_expression type: (_) @type arguments: (_) @items) (const_object_expression type: (_) @type arguments: (_) @items)] @new
(named_argument (label (_) @name) _ @value) @argument
(instantiation_expression function: (_) @value type_arguments: (_) @type_arguments) @generic

; Each section of a cascade is a member of the same value.
(cascade . (_) @value (cascade_section)+ @item) @match @on_subject
(cascade_call_expression property: (_) @name arguments: (_) @items) @call @on_subject

(function_expression parameters: (formal_parameter_list) @parameters body: (_) @body) @lambda

(await_expression (_) @value) @unwrap
(null_assertion_expression value: (_) @value) @same
(type_cast_expression . (_) @value (type_cast (type) @type)) @cast
(type_test_expression . (_) @value (type_test (type) @type)) @narrow
(index_expression object: (_) @object index: (_) @item) @index
(conditional_expression . (_) @before consequence: (_) @item alternative: (_) @item) @either
(if_null_expression) @either @items
(list_literal (type_arguments (_) @type) (_)* @item) @list
(list_literal) @list @items
(string_literal (_ (template_substitution)* @item)*) @literal.string
(decimal_integer_literal) @literal.integer
[(true) (false)] @literal.boolean
(null_literal) @literal.null

; Types

(type (type_identifier) @item (type_identifier) @item (type_arguments)? @type_arguments) @qualified
(type (type_identifier) @value (type_arguments) @type_arguments) @generic
(function_type (type)? @type (parameter_type_list) @parameters) @function_type
