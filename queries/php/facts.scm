; Imports

(namespace_definition name: (_) @name body: (_) @body) @definition.module
(namespace_definition name: (_) @name) @package
(namespace_use_declaration (namespace_name) @path body: (_) @items) @import
(namespace_use_declaration (namespace_use_clause)+ @item) @import
(namespace_use_clause . (_) @path alias: (_)? @alias) @import
[(require_expression [(string) @source (encapsed_string) @source (binary_expression right: [(string) (encapsed_string)] @source)])
 (require_once_expression [(string) @source (encapsed_string) @source (binary_expression right: [(string) (encapsed_string)] @source)])
 (include_expression [(string) @source (encapsed_string) @source (binary_expression right: [(string) (encapsed_string)] @source)])
 (include_once_expression [(string) @source (encapsed_string) @source (binary_expression right: [(string) (encapsed_string)] @source)])] @require

; Definitions

(attribute . (_) @type parameters: (_)? @items) @attribute
[(declare_directive) (use_list) (anonymous_function_use_clause) (named_label_statement) (goto_statement) (global_declaration)] @ignore

[(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (method_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_)? @body)] @definition.function
[(class_declaration name: (_) @name body: (_) @body) (trait_declaration name: (_) @name body: (_) @body) (anonymous_class body: (_) @body)] @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_case name: (_) @name value: (_)? @visit) @definition.variant
[(base_clause (_)+ @supertype) (class_interface_clause (_)+ @supertype) (use_declaration [(name) (qualified_name)]+ @supertype)] @base

(property_declaration attributes: (_)? @before type: (_)? @type (property_element)+ @item) @declaration
(property_element name: (_) @pattern default_value: (_)? @value) @binding
(const_declaration (const_element)+ @item) @declaration
(const_element . (name) @name (_) @value) @definition.variable

(simple_parameter type: (_)? @type name: (_) @pattern default_value: (_)? @value) @parameter
(property_promotion_parameter type: (_)? @type name: (_) @pattern default_value: (_)? @value) @parameter @field
(variadic_parameter type: (_)? @type name: (_) @pattern) @parameter @variadic

; Bindings

(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(augmented_assignment_expression left: (_) @pattern operator: "??=" right: (_) @value) @assignment
(foreach_statement . (_) @value . [(pair . (_) @alias (_) @pattern) (_) @pattern] body: (_)? @body) @iteration
(catch_clause type: (_) @type name: (_)? @pattern body: (_) @body) @iteration
(list_literal) @tuple @items
(return_statement (_) @value) @return

(compound_statement) @block
(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
[(for_statement) (switch_block) (match_block)] @branch

; Expressions

((variable_name) @this @_ (#eq? @_ "$this"))
((relative_scope) @super @_ (#eq? @_ "parent"))
(relative_scope) @self_type
[(variable_name) (name)] @identifier
((primitive_type) @self_type @_ (#eq? @_ "static"))
((primitive_type) @literal @_ (#not-any-of? @_ "mixed" "object" "null" "callable" "array" "iterable"))
((qualified_name (namespace_name (name)+ @item)? (name) @item) @qualified @rooted @_ (#match? @_ "^\\\\"))
(qualified_name (namespace_name (name)+ @item)? (name) @item) @qualified

[(member_access_expression object: (_) @object name: (name) @name)
 (nullsafe_member_access_expression object: (_) @object name: (name) @name)] @member
(scoped_property_access_expression scope: (_) @owner name: (variable_name (name) @name)) @member
((class_constant_access_expression . (_) @type (name) @_) @type_of (#eq? @_ "class"))
(class_constant_access_expression . (_) @owner (name) @name) @member

(function_call_expression function: (_) @callee arguments: (_) @items) @call
[(member_call_expression object: (_) @object name: (name) @name arguments: (_) @items)
 (nullsafe_member_call_expression object: (_) @object name: (name) @name arguments: (_) @items)
 (scoped_call_expression scope: (_) @object name: (name) @name arguments: (_) @items)] @call
(object_creation_expression . [(name) (qualified_name) (variable_name)] @type (arguments)? @items) @new
(argument (variadic_unpacking (_) @value)) @spread
(argument name: (_)? @name (_) @value .) @argument

[(anonymous_function parameters: (_) @parameters return_type: (_)? @type body: (_) @body)
 (arrow_function parameters: (_) @parameters return_type: (_)? @type body: (_) @body)] @lambda

(binary_expression left: (_) @value operator: "instanceof" right: (_) @type) @narrow
(binary_expression left: (_) @item operator: "??" right: (_) @item) @either
(conditional_expression condition: (_) @before body: (_)? @item alternative: (_) @item) @either
(binary_expression left: (_) @item operator: "." right: (_) @item) @literal @joins
[(string) (encapsed_string [(variable_name) (member_access_expression) (member_call_expression) (subscript_expression)]* @item)] @literal.string
[(binary_expression) (cast_expression)] @literal @items
(subscript_expression . (_) @object (_)? @item) @index
(array_creation_expression) @list @items
(array_element_initializer . (_) @before (_) @value) @same
[(integer) (float) (boolean)] @literal
(null) @literal.null

; Types

[(union_type) (type_list)] @either @items
(intersection_type) @all @items
