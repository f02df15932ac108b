; Imports

(package_declaration [(identifier) (scoped_identifier)] @name) @package
(import_declaration [(identifier) (scoped_identifier)] @path (asterisk)) @import.wildcard
(import_declaration [(identifier) (scoped_identifier)] @path) @import
[(module_declaration) (break_statement) (continue_statement) (dimensions) (receiver_parameter)] @ignore

; Definitions

[(marker_annotation name: (_) @type) (annotation name: (_) @type arguments: (_) @items)] @attribute
(element_value_pair key: (_) @name value: (_) @value) @argument
(element_value_array_initializer) @list @items

(method_declaration type_parameters: (_)? @type_parameters type: (_) @type name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.method
(annotation_type_element_declaration type: (_) @type name: (_) @name) @definition.method
(constructor_declaration type_parameters: (_)? @type_parameters name: (_) @name parameters: (_) @parameters body: (_) @body) @definition.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @definition.constructor

(class_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body) @definition.class
(record_declaration name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters body: (_) @body) @definition.class
[(interface_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body)
 (annotation_type_declaration name: (_) @name body: (_) @body)] @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_constant name: (_) @name arguments: (_)? @items body: (_)? @body) @definition.variant

[(superclass (_) @supertype) (super_interfaces (type_list (_)+ @supertype)) (extends_interfaces (type_list (_)+ @supertype))] @base
[(throws (_)+ @annotation) (permits (_) @annotation)] @literal

(type_parameter (type_identifier) @name (type_bound (_)+ @type)?) @type_parameter
(formal_parameter (modifiers)? @before type: (_) @type name: (_) @pattern dimensions: (_)? @array) @parameter
(spread_parameter (modifiers)? @before . (_) @type (variable_declarator name: (_) @pattern)) @parameter @variadic

; Bindings

[(field_declaration (modifiers)? @before type: (_) @type declarator: (_)+ @item)
 (constant_declaration (modifiers)? @before type: (_) @type declarator: (_)+ @item)
 (local_variable_declaration type: (_) @type declarator: (_)+ @item)] @declaration
(variable_declarator name: (_) @pattern dimensions: (_)? @array value: (_)? @value) @binding
(resource type: (_) @type name: (_) @pattern value: (_) @value) @binding
(catch_formal_parameter (catch_type) @type name: (_) @pattern) @binding
[(type_pattern . (_) @type (identifier) @pattern) (record_pattern_component . (_) @type (identifier) @pattern)] @binding
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(enhanced_for_statement type: (_) @type name: (_) @pattern value: (_) @value body: (_) @body) @iteration @scope
(instanceof_expression left: (_) @value right: (_) @type name: (_) @pattern) @narrow
(instanceof_expression left: (_) @item right: (_)? @annotation pattern: (_)? @item) @literal.boolean
(labeled_statement (identifier) (_) @value) @same
(return_statement (_) @value) @return

[(block) (constructor_body) (try_with_resources_statement)] @block @scope
(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
[(for_statement) (switch_block) (catch_clause)] @branch @scope

; Expressions

((type_identifier) @ignore @_ (#eq? @_ "var"))
[(identifier) (type_identifier) (integral_type) (floating_point_type) (boolean_type)] @identifier
(this) @this
(super) @super
(field_access object: (_) @type field: (this)) @cast
(field_access object: (_) @object field: (_) @name) @member
(scoped_identifier scope: (_) @object name: (_) @name) @member
(scoped_type_identifier . (_) @object (type_identifier) @name .) @member
(method_reference . (_) @object (identifier) @name .) @member

(method_invocation object: (_)? @object name: (_) @name arguments: (_) @items) @call
(explicit_constructor_invocation constructor: (_) @callee arguments: (_) @items) @call
(object_creation_expression type: (_) @type arguments: (_) @items (class_body)? @body) @new
(lambda_expression parameters: [(identifier) @item (_) @parameters] body: (_) @body) @lambda

(cast_expression type: (_) @type value: (_) @value) @cast
(class_literal (_) @type) @type_of
(array_access array: (_) @object index: (_) @item) @index
(array_creation_expression type: (_) @type dimensions: (_)+ @visit value: (_)? @visit) @list
(array_initializer) @list @items
(ternary_expression condition: (_) @before consequence: (_) @item alternative: (_) @item) @either
(binary_expression left: (_) @item operator: ["+" "-" "*" "/" "%"] right: (_) @item) @sum
(binary_expression operator: ["&" "|" "^" "<<" ">>" ">>>"]) @literal.integer @items
[(binary_expression) (unary_expression operator: "!")] @literal.boolean @items

(string_literal) @literal.string
(character_literal) @literal.character
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)] @literal.integer
[(decimal_floating_point_literal) (hex_floating_point_literal)] @literal.float
[(true) (false)] @literal.boolean
(null_literal) @literal.null

; Types

(generic_type . (_) @value (type_arguments) @type_arguments) @generic
(array_type element: (_) @item) @list
[(annotated_type (_) @value .) (wildcard (_) @value .)] @same
(catch_type) @all @items
(void_type) @literal
