; Imports

(package_clause (_) @name) @package
(import_spec name: (dot) path: (_) @source) @import.wildcard
(import_spec name: (_)? @alias path: (_) @source) @import

; Definitions

((const_declaration (const_spec) (const_spec)) @counted @_ (#match? @_ "iota"))
[(type_declaration . (_) .) (var_declaration . (var_spec) .) (const_declaration . (_) .)] @wrapper
((comment) @attribute @_ (#match? @_ "^//go:"))

(function_declaration name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters result: (_)? @type body: (_)? @body) @definition.function
(method_declaration receiver: (parameter_list (_) @receiver) name: (_) @name parameters: (_) @parameters result: (_)? @type body: (_)? @body) @definition.method
(method_elem name: (_) @name parameters: (_) @parameters result: (_)? @type) @definition.method

(type_spec name: (_) @name type_parameters: (_)? @type_parameters type: (struct_type (_) @body)) @definition.struct
(type_spec name: (_) @name type_parameters: (_)? @type_parameters type: (interface_type (type_elem . (_) @supertype .)*) @body) @definition.interface
(type_spec name: (_) @name type_parameters: (_)? @type_parameters type: (_) @type) @definition.type @singleton
(type_alias name: (_) @name type: (_) @type) @definition.type

(field_declaration !name type: (_) @supertype) @base
(field_declaration name: (_)+ @pattern type: (_) @type) @binding
(struct_type (field_declaration_list) @items) @record
(interface_type) @ignore

(type_parameter_declaration name: (_)+ @name type: (_) @type) @type_parameter
(parameter_declaration name: (_)* @pattern type: (_) @type) @parameter
(variadic_parameter_declaration name: (_)? @pattern type: (_) @type) @parameter @variadic
(parameter_list (_ type: (_) @item)*) @tuple @grouping

; Bindings

[(var_spec name: (_)+ @pattern type: (_) @type value: (_)? @value) (const_spec name: (_)+ @pattern type: (_) @type value: (_)? @value)] @binding
[(var_spec name: (_)+ @pattern value: (_)? @value) (const_spec name: (_)+ @pattern value: (_)? @value)] @binding @split
(short_var_declaration left: (_) @pattern right: (_) @value) @binding
(assignment_statement left: (_) @pattern right: (_) @value) @assignment
(receive_statement left: (_) @pattern right: (_) @value) @binding
(for_statement (range_clause left: (expression_list . (_) @alias (_)? @pattern)? right: (_) @value) body: (_) @body) @iteration @scope
(type_switch_statement initializer: (_)? @before alias: (_)? @alias value: (_) @value [(type_case) (default_case)]* @item) @match @scope
(type_case . type: (_) @type . (statement_list) @item) @arm @scope
(return_statement (_) @value) @return

(block) @block @scope
(if_statement initializer: (_)? @before condition: (_) @before) @branch @scope
[(for_statement) (expression_switch_statement) (select_statement)] @branch @scope
[(expression_case) (default_case) (communication_case) (type_case)] @block @scope

; Expressions

[(identifier) (type_identifier) (package_identifier)] @identifier
(field_identifier) @label
(selector_expression operand: (_) @object field: (_) @name) @member
(qualified_type package: (_) @object name: (_) @name) @member

((call_expression function: (identifier) @_ arguments: (argument_list . (_) @type (_)* @visit)) @cast (#any-of? @_ "new" "make"))
(call_expression function: (_) @callee type_arguments: (_)? @type_arguments arguments: (_) @items) @call
(variadic_argument (_) @value) @spread
(func_literal parameters: (_) @parameters result: (_)? @type body: (_) @body) @lambda

(literal_element (literal_value) @body) @cast
(composite_literal type: (_) @type body: (_) @body) @cast
(keyed_element key: (literal_element (identifier) @name) value: (_) @value) @initializer
[(type_assertion_expression operand: (_) @value type: (_) @type) (type_conversion_expression type: (_) @type operand: (_) @value)] @cast
(unary_expression operator: "<-" operand: (_) @value) @element
(index_expression operand: (_) @object index: (_) @item) @index
(slice_expression operand: (_) @value (_)* @visit) @same
(expression_list) @tuple @items @grouping
(binary_expression left: (_) @item operator: "+" right: (_) @item) @literal @joins
(binary_expression) @literal @items
[(interpreted_string_literal) (raw_string_literal)] @literal.string
[(int_literal) (float_literal) (rune_literal) (true) (false)] @literal
(nil) @literal.null

; Types

(generic_type type: (_) @value type_arguments: (_) @type_arguments) @generic
[(slice_type element: (_) @item) (array_type element: (_) @item) (implicit_length_array_type element: (_) @item) (channel_type value: (_) @item)] @list
(map_type key: (_) @item value: (_) @item) @map
(function_type parameters: (_) @parameters result: (_)? @type) @function_type
