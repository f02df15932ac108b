; The grammar reuses the field `name` for types, so most rules here go by position.

(import_declaration (identifier) @source) @import

; Definitions

(attribute (user_type) @type (_)* @item) @attribute
[(directive) (value_binding_pattern) (parameter_modifiers) (type_modifiers) (try_operator) (as_operator) (bang) (capture_list)
 (key_path_expression) (availability_condition) (operator_declaration) (throws)] @ignore

[(function_declaration "func" . _ @name (type_parameters)? @type_parameters (parameter)* @item "->" . (_) @type (type_constraints)? @type_parameters body: (_)? @body)
 (function_declaration "func" . _ @name (type_parameters)? @type_parameters (parameter)* @item (type_constraints)? @type_parameters body: (_)? @body)
 (protocol_function_declaration "func" . _ @name (type_parameters)? @type_parameters (parameter)* @item "->" . (_) @type)
 (protocol_function_declaration "func" . _ @name (type_parameters)? @type_parameters (parameter)* @item)] @definition.function
(init_declaration "init" @name (type_parameters)? @type_parameters (parameter)* @item body: (_)? @body) @definition.constructor
(deinit_declaration "deinit" @name body: (_) @body) @definition.method
(subscript_declaration "subscript" @name (type_parameters)? @type_parameters (parameter)* @item "->" . (_) @type (computed_property)? @body) @definition.method

(class_declaration "extension" . (_) @owner body: (_) @body) @extension
(class_declaration "struct" . (_) @name (type_parameters)? @type_parameters body: (_) @body) @definition.struct
(class_declaration "enum" . (_) @name (type_parameters)? @type_parameters body: (_) @body) @definition.enum
(class_declaration (type_identifier) @name (type_parameters)? @type_parameters body: (_) @body) @definition.class
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface
(typealias_declaration (type_identifier) @name (type_parameters)? @type_parameters (_) @type .) @definition.type
(associatedtype_declaration (type_identifier) @name (user_type)? @type) @definition.type
(enum_entry (simple_identifier) @name data_contents: (_)? @type) @definition.variant
(enum_type_parameters [(user_type) (optional_type) (array_type) (dictionary_type) (existential_type) (function_type)]* @item) @tuple
(inheritance_specifier inherits_from: (_) @supertype) @base

(property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type (computed_property) @body) @definition.property
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type) @definition.property

(type_parameter (type_identifier) @name (_)? @type) @type_parameter
(inheritance_constraint constrained_type: (identifier . (_) @name .) (_) @type .) @type_parameter @bounds_only
(equality_constraint (_) @annotation .) @literal
(parameter external_name: (_)? @alias (simple_identifier) @pattern (_) @type . "..." @variadic) @parameter
(parameter external_name: (_)? @alias (simple_identifier) @pattern (_) @type .) @parameter
(lambda_parameter . (simple_identifier) @pattern (_)? @type .) @parameter

; Bindings

(property_declaration (modifiers)? @before (pattern) @pattern (type_annotation)? @type value: (_)? @value (willset_didset_block)? @body) @binding
(pattern (pattern) @item (pattern)+ @item) @tuple
(pattern (simple_identifier) (pattern)+ @item) @pattern.variant
(assignment target: (_) @pattern result: (_) @value) @assignment
(for_statement item: (_) @pattern collection: (_) @value (_)* @body) @iteration @scope
(guard_statement bound_identifier: (_)* @pattern) @conditions
[(if_statement bound_identifier: (_)* @pattern) (while_statement bound_identifier: (_)* @pattern)] @conditions @scope
(switch_statement expr: (_) @value (switch_entry)* @item) @match
(switch_entry (switch_pattern)* @pattern (statements)? @item) @arm @scope
(control_transfer_statement "return" result: (_) @value) @return

(statements) @block @scope
(catch_block) @branch

; Expressions

[(simple_identifier) (type_identifier)] @identifier
(self_expression) @this
(super_expression) @super
(navigation_expression target: (_) @object suffix: (navigation_suffix (_) @name)) @member
(prefix_expression "." target: (simple_identifier) @name) @member.expected

(call_expression . (_) @object (call_suffix (value_arguments "[") @items)) @index
; The grammar reads `a + b()` as `(a + b)()`, and `!a()` as `(!a)()`.
(call_expression
  . [(additive_expression lhs: (_) @before rhs: (_) @callee)
     (multiplicative_expression lhs: (_) @before rhs: (_) @callee)
     (prefix_expression [(bang) "-"] target: (_) @callee)
     (_) @callee]
  (call_suffix (value_arguments)? @items (lambda_literal)* @item)) @call
(constructor_expression constructed_type: (_) @type (constructor_suffix (value_arguments)? @items (lambda_literal)* @item)) @new
(macro_invocation (call_suffix) @item) @literal
(value_argument name: (value_argument_label)? @name value: (_) @value) @argument
(value_argument) @ignore

(lambda_literal type: (lambda_function_type (lambda_function_type_parameters)? @parameters)? (statements)? @body) @lambda

[(try_expression expr: (_) @value) (await_expression expr: (_) @value) (postfix_expression target: (_) @value)] @same
(as_expression expr: (_) @value (_) @type .) @cast
(check_expression target: (_) @item (_) @annotation .) @literal.boolean
(nil_coalescing_expression) @either @items
(ternary_expression condition: (_) @before if_true: (_) @item if_false: (_) @item) @either
[(comparison_expression) (equality_expression) (conjunction_expression) (disjunction_expression)] @literal.boolean @items
(array_literal) @list @items
(tuple_expression value: (_)* @item) @tuple @grouping

[(line_string_literal interpolation: (_)* @item) (multi_line_string_literal interpolation: (_)* @item) (raw_string_literal)] @literal.string
(integer_literal) @literal.integer
(real_literal) @literal.float
(boolean_literal) @literal.boolean

; Types

(user_type (type_identifier)+ @item (type_arguments)? @type_arguments) @qualified
(array_type (_) @item .) @list
(dictionary_type) @map @items
(protocol_composition_type) @all @items
(tuple_type) @tuple @items @grouping
[(tuple_type_item (_) @value .) (type_annotation (_) @value .)] @same
(metatype (_) @type) @type_of
(function_type . (tuple_type) @parameters (_) @type .) @function_type
