; C uses these queries too; rules for nodes that its grammar lacks never match.

(preproc_include path: [(string_literal) (system_lib_string)] @source) @require
(using_declaration "namespace" (_) @path) @import.wildcard
(using_declaration (_) @path) @import
(namespace_alias_definition name: (_) @alias (_) @path) @import

[(preproc_call) (type_qualifier) (storage_class_specifier) (friend_declaration) (lambda_capture_specifier) (attribute_specifier)
 (placeholder_type_specifier) (field_designator)] @ignore

; Definitions

(attribute_declaration) @attribute
(template_declaration parameters: (_) @type_parameters (_)+ @item) @wrapper
(preproc_function_def name: (_) @name value: (_)? @body) @definition.macro @complete
(preproc_def name: (_) @name value: (_) @body) @definition.macro
(preproc_def) @ignore
(preproc_arg) @text

((function_definition
   !type
   declarator: (function_declarator
     declarator: (identifier) @_
     parameters: (parameter_list . (parameter_declaration type: (_) @owner) . (parameter_declaration type: (_) @name)))
   body: (_) @body) @definition.test
  (#match? @_ "^(TYPED_)?TEST(_[FP])?$"))
((function_definition
   type: (type_identifier) @_ declarator: (parenthesized_declarator (identifier) @name) body: (_) @body) @definition.test
  (#match? @_ "TEST"))
((function_definition
   !type declarator: (function_declarator declarator: (identifier) @_ parameters: (parameter_list . (_) @name .)) body: (_) @body) @definition.test
  (#match? @_ "^[A-Z_]*TEST[A-Z_]*$"))

(function_definition type: (_)? @type declarator: (_) @item (field_initializer_list)? @body body: (_)? @body) @declaration
(function_declarator declarator: (parenthesized_declarator (_) @value)) @same
(function_declarator declarator: [(template_function name: (_) @name) (_) @name] parameters: (_) @parameters (type_qualifier "const")? @read_only (trailing_return_type)? @type) @definition.function

(namespace_definition name: (_) @name body: (_) @body) @definition.module
(class_specifier name: [(template_type name: (_) @name) (_) @name]? body: (_) @body) @definition.class
[(struct_specifier name: [(template_type name: (_) @name) (_) @name]? body: (_) @body) (union_specifier name: (_)? @name body: (_) @body)] @definition.struct
(enum_specifier name: (_)? @name body: (_) @body) @definition.enum
[(class_specifier name: (_) @value) (struct_specifier name: (_) @value) (union_specifier name: (_) @value) (enum_specifier name: (_) @value)] @same
(enumerator name: (_) @name value: (_)? @visit) @definition.variant
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)]+ @supertype) @base

(type_definition
  type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)]
  . declarator: (type_identifier) @name .) @definition.struct
(type_definition type: (_) @type declarator: (_)+ @item) @declaration @typedef
(alias_declaration name: (_) @name type: (_) @type) @definition.type

[(type_parameter_declaration (type_identifier) @name) (optional_type_parameter_declaration name: (_) @name)] @type_parameter
((parameter_declaration type: (primitive_type) @_ !declarator) @ignore (#eq? @_ "void"))
; A pointer has the type that it points to, except that `char *` is no `char`.
((parameter_declaration type: (primitive_type) @type
   declarator: [(pointer_declarator) (abstract_pointer_declarator) (array_declarator) (abstract_array_declarator)] @pattern) @parameter @array
  (#eq? @type "char"))
((optional_parameter_declaration type: (primitive_type) @type
   declarator: [(pointer_declarator) (abstract_pointer_declarator)] @pattern default_value: (_) @value) @parameter @array
  (#eq? @type "char"))
(parameter_declaration (type_qualifier "const") @read_only type: (_) @type declarator: (_)? @pattern) @parameter
(parameter_declaration type: (_) @type declarator: (_)? @pattern) @parameter
(optional_parameter_declaration type: (_) @type declarator: (_)? @pattern default_value: (_) @value) @parameter
(variadic_parameter_declaration) @parameter @variadic

; Bindings

(declaration type: (_) @type declarator: (_) @pattern value: (_) @value) @binding
(declaration (type_qualifier "const") @read_only type: (_) @type declarator: (_)+ @item) @declaration
[(declaration type: (_)? @type declarator: (_)+ @item) (field_declaration type: (_) @type declarator: (_)* @item default_value: (_)? @visit)] @declaration
(init_declarator declarator: (_) @pattern "=" value: (_) @value) @binding
(init_declarator declarator: (_) @pattern value: (_) @items) @binding
[(pointer_declarator declarator: (_) @value) (reference_declarator (_) @value) (array_declarator declarator: (_) @value)
 (parenthesized_declarator (_) @value .) (attributed_declarator . (_) @value)] @same
(structured_binding_declarator) @tuple @items
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(for_range_loop type: (_) @type declarator: (_) @pattern right: (_) @value body: (_) @body) @iteration @scope
(return_statement (_) @value) @return

(compound_statement) @block @scope
[(if_statement condition: (_) @before) (while_statement condition: (_) @before)] @branch @scope
[(for_statement) (case_statement) (catch_clause)] @branch

; Expressions

[(identifier) (type_identifier) (namespace_identifier) (primitive_type)] @identifier
[(field_identifier) (operator_name) (destructor_name)] @label
(this) @this
(qualified_identifier !scope name: (_) @item) @qualified @rooted
(qualified_identifier scope: (_) @item name: (_) @item) @qualified
(field_expression argument: (_) @object field: [(template_method name: (_) @name) (dependent_name (template_method name: (_) @name)) (_) @name]) @member

((call_expression function: (template_function name: (_) @_ arguments: (_ (_) @type)) arguments: (_) @visit) @cast (#match? @_ "_cast$"))
(call_expression function: (_) @callee arguments: (_) @items) @call
(new_expression type: (_) @type arguments: (_)? @items) @new
(compound_literal_expression type: (_) @type value: (_) @items) @new
(field_initializer . [(field_identifier) @type (template_method name: (_) @type) (qualified_identifier) @type] [(argument_list) (initializer_list)] @items) @new
(initializer_list) @aggregate @items
(initializer_pair . (field_designator (_) @name) . value: (_) @value) @initializer
(initializer_pair . (subscript_designator) @before . value: (_) @value) @initializer
(lambda_expression declarator: (abstract_function_declarator parameters: (_) @parameters)? body: (_) @body) @lambda

(cast_expression type: (_) @type value: (_) @value) @cast
(subscript_expression argument: (_) @object (_) @item) @index
(conditional_expression condition: (_) @before consequence: (_)? @item alternative: (_) @item) @either
(binary_expression left: (_) @item operator: ["+" "-" "*" "/" "%"] right: (_) @item) @sum
(binary_expression) @literal @items
[(string_literal) (concatenated_string) (raw_string_literal)] @literal.string
(char_literal) @literal.character
(number_literal) @literal.integer
[(true) (false)] @literal.boolean
(null) @literal.null

; Types

[(template_type name: (_) @value arguments: (_) @type_arguments) (template_method name: (_) @value arguments: (_) @type_arguments)
 (template_function name: (_) @value arguments: (_) @type_arguments)] @generic
(type_descriptor type: (_) @value) @same
(sized_type_specifier) @literal.integer
