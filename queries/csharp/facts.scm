; Imports

(using_directive "global"? @exported name: (_) @alias [(identifier) (qualified_name)] @path) @import
(using_directive "global"? @exported [(identifier) (qualified_name)] @path) @import.wildcard
(file_scoped_namespace_declaration name: (_) @name (_)* @visit) @package
[(using_directive) (global_attribute) (modifier) (explicit_interface_specifier) (implicit_type) (discard) (array_rank_specifier)
 (preproc_region) (preproc_endregion) (preproc_pragma) (preproc_nullable) (preproc_define) (preproc_if) (preproc_endif)] @ignore

; Definitions

(attribute name: (_) @type (attribute_argument_list)? @items) @attribute
(attribute_argument name: (_)? @name (_) @value .) @argument
(interpolation . (interpolation_brace) . (_) @value) @same

(namespace_declaration name: (_) @name body: (_) @body) @definition.module
[(class_declaration name: (_) @name (type_parameter_list)? @type_parameters (parameter_list)? @parameters body: (_)? @body)
 (record_declaration name: (_) @name (type_parameter_list)? @type_parameters (parameter_list)? @parameters body: (_)? @body)] @definition.class @complete
(struct_declaration name: (_) @name (type_parameter_list)? @type_parameters (parameter_list)? @parameters body: (_)? @body) @definition.struct
(interface_declaration name: (_) @name type_parameters: (_)? @type_parameters body: (_)? @body) @definition.interface
(enum_declaration name: (_) @name body: (_)? @body) @definition.enum
(enum_member_declaration name: (_) @name) @definition.variant
(delegate_declaration type: (_) @type name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters) @definition.type @delegate
(base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)]+ @supertype (argument_list)? @visit) @base
(primary_constructor_base_type type: (_) @type (argument_list) @items) @new

(method_declaration
  returns: (_) @type (explicit_interface_specifier)? @explicit name: (_) @name
  type_parameters: (_)? @type_parameters parameters: (_) @parameters
  body: (_)? @body) @definition.method
(local_function_statement type: (_) @type name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.constructor
(destructor_declaration "~" @name parameters: (_) @parameters body: (_)? @body) @definition.method
(operator_declaration type: (_) @type operator: _ @name parameters: (_) @parameters body: (_)? @body) @definition.method
(conversion_operator_declaration "operator" @name type: (_) @type parameters: (_) @parameters body: (_)? @body) @definition.method
(indexer_declaration type: (_) @type "this" @name parameters: (_) @parameters [(accessor_list) (arrow_expression_clause)] @body) @definition.method

(property_declaration type: (_) @type (explicit_interface_specifier)? @explicit name: (_) @name [(accessor_list (accessor_declaration body: (_))) (arrow_expression_clause)] @body) @definition.property
(property_declaration (attribute_list)* @before type: (_) @type (explicit_interface_specifier)? @explicit name: (_) @name value: (_)? @value) @definition.field
(event_declaration type: (_) @type name: (_) @name accessors: (_)? @body) @definition.field
[(field_declaration) (event_field_declaration)] @wrapper

(type_parameter name: (_) @name) @type_parameter
(type_parameter_constraints_clause (identifier) @name (type_parameter_constraint type: (_) @type)*) @type_parameter @bounds_only
((parameter (modifier) @receiver type: (_) @type name: (_) @pattern) @parameter (#eq? @receiver "this"))
(parameter (attribute_list)* @before type: (_)? @type name: (_) @pattern (_)? @value) @parameter

; Bindings

(variable_declaration type: (_) @type (variable_declarator)+ @item) @declaration
(variable_declarator name: (_) @pattern (_)? @value .) @binding
(parenthesized_variable_designation) @tuple @items
(declaration_expression (parenthesized_variable_designation) @value) @same
[(declaration_expression type: (_) @type name: (_) @pattern)
 (declaration_pattern type: (_) @type name: (_) @pattern)
 (catch_declaration type: (_) @type name: (_)? @pattern)
 (recursive_pattern type: (_) @type name: (_)? @pattern)] @binding
(let_clause name: (_) @pattern (_) @value) @binding
[(from_clause name: (_) @pattern (_) @value) (join_clause name: (_) @pattern (_) @value (_)* @visit)] @iteration
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(foreach_statement type: (_)? @type left: (_) @pattern right: (_) @value body: (_) @body) @iteration @scope
(return_statement (_) @value) @return

(block) @block @scope
(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
[(for_statement) (switch_body) (catch_clause) (using_statement) (query_expression)] @branch @scope
(global_statement) @block
(preproc_else) @branch @scope

; Expressions

[(identifier) (predefined_type) (implicit_parameter)] @identifier
"this" @this
"base" @super
(member_access_expression expression: _ @object name: [(generic_name (identifier) @name (type_argument_list) @type_arguments) (_) @name]) @member
(member_binding_expression name: [(generic_name (identifier) @name (type_argument_list) @type_arguments) (_) @name]) @member.subject
(conditional_access_expression condition: _ @value (_) @item) @match
(qualified_name qualifier: (_) @item name: (_) @item) @qualified
(alias_qualified_name name: (_) @item) @qualified @rooted
(generic_name (identifier) @value (type_argument_list) @type_arguments) @generic

((invocation_expression function: (identifier) @_ arguments: (_) @items) @literal.string (#eq? @_ "nameof"))
(invocation_expression function: (_) @callee arguments: (_) @items) @call
(object_creation_expression type: (_) @type arguments: (_)? @items initializer: (_)? @value) @new
(implicit_object_creation_expression "new" @_ (argument_list) @items (initializer_expression)? @visit) @call
(constructor_initializer ["this" "base"] @callee (argument_list) @items) @call
(argument name: (_)? @name _ @value .) @argument
(initializer_expression (assignment_expression left: [(element_binding_expression) @item (_)] right: (_) @item)+) @literal
(initializer_expression) @list @items

((lambda_expression (modifier) @promised type: (_)? @type parameters: [(implicit_parameter) @item (parameter_list) @parameters] body: (_) @body) @lambda
  (#eq? @promised "async"))
(lambda_expression type: (_)? @type parameters: [(implicit_parameter) @item (parameter_list) @parameters] body: (_) @body) @lambda
(anonymous_method_expression parameters: (_)? @parameters (block) @body) @lambda

(cast_expression type: (_) @type value: _ @value) @cast
(as_expression left: _ @value right: (_) @type) @cast
(default_expression type: (_) @type) @cast
(is_expression left: (_) @item right: (_) @annotation) @literal.boolean
(typeof_expression type: (_) @annotation) @literal
(await_expression (_) @value) @unwrap
(element_access_expression expression: _ @object subscript: (_) @items) @index
(array_creation_expression type: (array_type type: (_) @type) (initializer_expression)? @visit) @list
[(implicit_array_creation_expression (initializer_expression) @items) (collection_expression (_)* @item)] @list
(conditional_expression condition: (_) @before consequence: _ @item alternative: _ @item) @either
(binary_expression left: _ @item operator: "??" right: _ @item) @either
(binary_expression left: _ @item operator: ["+" "-" "*" "/" "%"] right: _ @item) @sum
[(binary_expression) (is_pattern_expression)] @literal.boolean @items
(tuple_expression) @tuple @items

[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression (interpolation)* @item)] @literal.string
(character_literal) @literal.character
(integer_literal) @literal.integer
(real_literal) @literal.float
(boolean_literal) @literal.boolean
(null_literal) @literal.null

; Types

(array_type type: (_) @item) @list
(tuple_type) @tuple @items
(tuple_element type: (_) @value) @same
