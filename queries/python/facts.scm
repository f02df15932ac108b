; Definitions

(decorated_definition) @wrapper
(expression_statement . (assignment) .) @wrapper
((decorator (attribute attribute: (_) @_)) @attribute (#any-of? @_ "setter" "getter" "deleter"))
(decorator [(identifier) (attribute)] @callee) @attribute
(decorator (_) @item) @attribute

(function_definition
  name: (_) @name
  type_parameters: (_)? @type_parameters
  parameters: (_) @parameters
  return_type: (_)? @type
  body: (block . (expression_statement . (string) @doc .)?) @body) @definition.function

(class_definition
  name: (_) @name
  type_parameters: (_)? @type_parameters
  superclasses: (argument_list (_)* @supertype)?
  body: (block . (expression_statement . (string) @doc .)?) @body) @definition.class

(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name (type_parameter) @type_parameters)])
  right: (_) @type) @definition.type

(constrained_type . (type (identifier) @name) (_) @type) @type_parameter

(typed_parameter [(list_splat_pattern (_) @pattern) (dictionary_splat_pattern (_) @pattern) @by_name] @variadic type: (_) @type) @parameter
(typed_parameter (identifier) @pattern type: (_) @type) @parameter
(default_parameter name: (_) @pattern value: (_) @value) @parameter
(typed_default_parameter name: (_) @pattern type: (_) @type value: (_) @value) @parameter
[(list_splat_pattern (identifier) @pattern) (dictionary_splat_pattern (identifier) @pattern) @by_name] @parameter @variadic
[(keyword_separator) @by_name (positional_separator) @by_position (future_import_statement) (line_continuation)] @ignore

; Imports

(import_statement name: (_)+ @item) @import.root
(import_from_statement module_name: (_) @source (wildcard_import)) @import.wildcard
(import_from_statement module_name: (_) @source name: (_)+ @item) @import
(aliased_import name: (_) @path alias: (_) @alias) @import

; Bindings

(assignment left: (_) @pattern type: (_)? @type right: (_)? @value) @assignment
(named_expression name: (_) @pattern value: (_) @value) @assignment
(for_statement left: (_) @pattern right: (_) @value body: (_) @body alternative: (_)? @body) @iteration
(for_in_clause left: (_) @pattern right: (_) @value) @iteration
(with_item value: (as_pattern . (_) @value alias: (_) @pattern)) @assignment @entered
(except_clause value: (as_pattern . (_) @type alias: (_) @pattern) (block) @visit) @assignment
(return_statement (_) @value) @return
(yield (_) @value) @yield
(match_statement subject: (_) @value body: (_) @items) @match
(case_clause (case_pattern)+ @pattern guard: (_)? @item consequence: (_) @item) @arm
(class_pattern (dotted_name) @type (case_pattern)* @item) @pattern.record
(keyword_pattern . (identifier) @name . (_) @pattern) @pattern.field

(if_statement condition: (_) @before) @branch
(while_statement condition: (_) @before) @branch
(except_clause) @branch

; Expressions

(identifier) @identifier
(attribute object: (_) @object attribute: (_) @name) @member
(member_type (_) @object (identifier) @name) @member
(dotted_name . (identifier) @object . (identifier) @name .) @member

((call function: (identifier) @_) @super (#eq? @_ "super"))
((call function: (identifier) @_ arguments: (argument_list . (_) @value . (_) @type .)) @narrow (#eq? @_ "isinstance"))
((call function: (_) @_ arguments: (argument_list . (_) @type . (_) @value .)) @cast (#any-of? @_ "cast" "t.cast" "typing.cast"))
((call function: (identifier) @_ arguments: (argument_list . (_) @value .)) @type_of (#eq? @_ "type"))
((call function: (_) @_ arguments: (argument_list . (string (string_content) @name) (keyword_argument value: (_) @type)?)) @type_parameter
  (#any-of? @_ "TypeVar" "t.TypeVar" "typing.TypeVar"))
; Django's relations may name their model in a string.
((call function: [(identifier) @_ (attribute attribute: (_) @_)] @callee arguments: (argument_list . (string) @annotation) @items) @call
  (#any-of? @_ "ForeignKey" "OneToOneField" "ManyToManyField"))
(call function: (_) @callee arguments: [(argument_list) @items (generator_expression) @item]) @call
(keyword_argument name: (_) @name value: (_) @value) @argument
[(list_splat (_) @value) (dictionary_splat (_) @value)] @spread

(lambda parameters: (_)? @parameters body: (_) @body) @lambda
(subscript value: (_) @object subscript: (_)+ @item) @index
(generic_type (identifier) @object (type_parameter) @items) @index
(await (_) @value) @same
(conditional_expression . (_) @item . (_) @before . (_) @item) @either
(boolean_operator left: (_) @item right: (_) @item) @either
(binary_operator left: (_) @item operator: "|" right: (_) @item) @either
(binary_operator left: (_) @item operator: "+" right: (_) @item) @concatenation
(union_type) @either @items
[(comparison_operator) (not_operator)] @literal.boolean @items

[(list) (set)] @list @items
[(tuple) (expression_list) (pattern_list) (tuple_pattern) (list_pattern)] @tuple @items
(dictionary . (pair key: (_) @item value: (_) @item) (_)* @visit) @map
(dictionary) @list
[(list_comprehension body: (_) @item (_)+ @before)
 (set_comprehension body: (_) @item (_)+ @before)
 (generator_expression body: (_) @item (_)+ @before)] @list @scope
(dictionary_comprehension body: (pair key: (_) @item value: (_) @item) (_)+ @before) @map @scope

(string (interpolation)* @item) @literal.string
(concatenated_string) @literal @items
(integer) @literal.integer
(float) @literal.float
[(true) (false)] @literal.boolean
(none) @literal.null
