; Imports

(use_declaration (visibility_modifier)? @exported argument: (_) @item) @import
(scoped_use_list path: (_)? @path list: (_) @items) @import
(use_list) @import @items
(use_as_clause path: (_) @path alias: (_) @alias) @import
(use_wildcard (_)? @path) @import.wildcard
(extern_crate_declaration name: (_) @source alias: (_)? @alias) @import
(mod_item name: (_) @source @alias !body) @import @submodule @exported

; Definitions

(attribute_item) @attribute
[(inner_attribute_item) (lifetime) (label) (visibility_modifier) (mutable_specifier) (lifetime_parameter) (self_parameter)] @ignore

[(function_item name: (_) @name type_parameters: (_)? @type_parameters parameters: (parameters [(self_parameter) (parameter pattern: (self))]) @parameters return_type: (_)? @type (where_clause)? @type_parameters body: (_) @body)
 (function_signature_item name: (_) @name type_parameters: (_)? @type_parameters parameters: (parameters [(self_parameter) (parameter pattern: (self))]) @parameters return_type: (_)? @type (where_clause)? @type_parameters)] @definition.function
[(function_item name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type (where_clause)? @type_parameters body: (_) @body)
 (function_signature_item name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters return_type: (_)? @type (where_clause)? @type_parameters)] @definition.function @static

(struct_item name: (_) @name type_parameters: (_)? @type_parameters body: (ordered_field_declaration_list) @type) @definition.struct
(struct_item name: (_) @name type_parameters: (_)? @type_parameters (where_clause)? @type_parameters body: (_)? @body) @definition.struct
(union_item name: (_) @name type_parameters: (_)? @type_parameters body: (_) @body) @definition.struct
(enum_item name: (_) @name type_parameters: (_)? @type_parameters (where_clause)? @type_parameters body: (_) @body) @definition.enum
(enum_variant name: (_) @name body: [(ordered_field_declaration_list) @type (field_declaration_list) @body]?) @definition.variant
(trait_item name: (_) @name type_parameters: (_)? @type_parameters bounds: (trait_bounds (_)+ @supertype)? (where_clause)? @type_parameters body: (_) @body) @definition.interface
(type_item name: (_) @name type_parameters: (_)? @type_parameters type: (_) @type) @definition.type
(associated_type name: (_) @name bounds: (_)? @type) @definition.type
(mod_item name: (_) @name body: (_) @body) @definition.module
(macro_definition name: (_) @name (macro_rule right: (_) @body)*) @definition.macro
(impl_item type_parameters: (_)? @type_parameters trait: (_)? @supertype type: (_) @owner (where_clause)? @type_parameters body: (_)? @body) @extension

(field_declaration name: (_) @name type: (_) @type) @definition.field
(ordered_field_declaration_list type: (_)* @item) @tuple
[(const_item name: (_) @name type: (_) @type value: (_)? @value) (static_item name: (_) @name type: (_) @type value: (_)? @value)] @definition.variable

(type_parameter name: (_) @name bounds: (_)? @type) @type_parameter
(const_parameter name: (_) @name) @type_parameter
((where_predicate left: (_) @_ bounds: (trait_bounds (_)+ @supertype)) @base (#eq? @_ "Self"))
(where_predicate left: (_) @name bounds: (_) @type) @type_parameter @bounds_only
(parameter pattern: (self)) @ignore
(parameter pattern: (_) @pattern type: (_) @type) @parameter

; Bindings

(let_declaration pattern: (_) @pattern type: (_)? @type value: (_)? @value alternative: (_)? @before) @binding
(let_condition pattern: (_) @pattern value: (_) @value) @binding
(assignment_expression left: (_) @pattern right: (_) @value) @assignment
(for_expression pattern: (_) @pattern value: (_) @value body: (_) @body) @iteration @scope
(match_expression value: (_) @value body: (match_block (match_arm)* @item)) @match
(match_arm pattern: (match_pattern . (_)? @pattern condition: (_)? @item) value: (_) @item) @arm @scope
(tuple_struct_pattern type: (_) @type (_)* @item) @pattern.variant
(struct_pattern type: (_) @type (field_pattern)* @item) @pattern.record
(field_pattern name: (_) @name pattern: (_)? @pattern) @pattern.field
[(tuple_pattern) (slice_pattern)] @tuple @items
[(or_pattern) (captured_pattern)] @all @items
(return_expression (_) @value) @return

(block) @block @scope
(if_expression condition: (_) @before consequence: (_) @item alternative: (_)? @item) @either @scope
(while_expression condition: (_) @before) @branch @scope

; Expressions

[(identifier) (type_identifier) (primitive_type) (super) (crate)] @identifier
(self) @this
((metavariable) @identifier @_ (#eq? @_ "$crate"))
((scoped_identifier path: (identifier) @_ name: (_) @name) @member.expected (#eq? @_ "Default"))
[(scoped_identifier path: (self) @source name: (_) @name) (scoped_type_identifier path: (self) @source name: (_) @name)] @member
[(scoped_identifier path: (_) @owner name: (_) @name) (scoped_type_identifier path: (_) @owner name: (_) @name)] @member
(field_expression value: (_) @object field: (_) @name) @member

(call_expression function: (_) @callee arguments: (_) @items) @call
(generic_function function: (_) @value type_arguments: (_) @type_arguments) @generic
(macro_invocation macro: (_) @name (_) @value) @macro_call
(token_tree) @tokens
(token_repetition) @tokens
(closure_expression parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @lambda

(struct_expression name: (_) @type body: (_) @body) @cast
(field_initializer field: (_) @name value: (_) @value) @initializer
(type_cast_expression value: (_) @value type: (_) @type) @cast
(try_expression (_) @value) @unwrap
(base_field_initializer (_) @value) @initializer
(reference_expression value: (_) @value) @same
(index_expression . (_) @object . (range_expression) @visit) @index
(index_expression . (_) @object . (_) @item) @index
[(binary_expression) (range_expression) (compound_assignment_expr)] @literal @items
(array_expression) @list @items
(tuple_expression) @tuple @items
[(string_literal) (raw_string_literal)] @literal.string
[(char_literal) (integer_literal) (float_literal) (boolean_literal) (unit_expression) (unit_type)] @literal

; Types

[(generic_type type: (_) @value type_arguments: (_) @type_arguments)
 (generic_type_with_turbofish type: (_) @value type_arguments: (_) @type_arguments)] @generic
[(reference_type type: (_) @value) (pointer_type type: (_) @value) (type_binding type: (_) @value) (higher_ranked_trait_bound type: (_) @value)] @same
(qualified_type type: (_) @item alias: (_) @item) @all
[(trait_bounds) (bounded_type)] @all @items
(array_type element: (_) @item) @list
(tuple_type) @tuple @items
(function_type parameters: (_) @parameters return_type: (_)? @type) @function_type
