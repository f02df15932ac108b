((call !receiver method: (_) @_ arguments: (argument_list . (string . (string_content) .) @source .)) @require
  (#any-of? @_ "require" "require_relative" "load"))
((call !receiver method: (_) @_ arguments: (argument_list (string . (string_content) .) @source .)) @require (#eq? @_ "autoload"))

; Definitions

(method name: (_) @name parameters: (_)? @parameters body: (_)? @body) @definition.function @complete
(singleton_method object: (_) @before name: (_) @name parameters: (_)? @parameters body: (_)? @body) @definition.method @static @complete
(class name: (_) @name superclass: (superclass (_) @supertype)? body: (_)? @body) @definition.class @complete
(module name: (_) @name body: (_)? @body) @definition.module @complete
(singleton_class body: (_)? @body) @block @static

((call !receiver method: (_) @_ arguments: (argument_list [(constant) (scope_resolution)]+ @supertype)) @base (#any-of? @_ "include" "extend" "prepend"))
((call !receiver method: (_) @_ arguments: (argument_list (simple_symbol)+ @item)) @accessor (#any-of? @_ "attr_reader" "attr_accessor"))
((call !receiver method: (_) @_ arguments: (argument_list (simple_symbol)+ @item)) @callbacks
  (#match? @_ "^((before|after|around)_|(alias_method|helper_method|validate|method)$)"))
[(call !receiver arguments: (argument_list . [(method) (singleton_method)] .)) (argument_list . [(method) (singleton_method)] .)] @wrapper
((call method: (_) @_ arguments: (argument_list . [(string) (constant) @visit (scope_resolution) @visit] @name) block: (_) @body) @definition.suite
  (#any-of? @_ "describe" "context" "feature" "shared_examples"))
((call !receiver method: (_) @_ arguments: (argument_list . (string) @name) block: (_) @body) @definition.test
  (#any-of? @_ "it" "specify" "test" "should" "scenario" "example"))
((call !receiver method: (_) @_ arguments: (argument_list . (simple_symbol) @name .) block: (_ body: (_) @body)) @definition.function
  (#any-of? @_ "let" "let!" "subject" "define_method"))

[(optional_parameter name: (_) @pattern value: (_) @value) (keyword_parameter name: (_) @pattern value: (_)? @value) @by_name] @parameter
[(splat_parameter name: (_)? @pattern) (hash_splat_parameter name: (_)? @pattern) @by_name (forward_parameter)] @parameter @variadic
(block_parameter name: (_)? @pattern) @parameter @optional @takes_block

; Bindings

(assignment left: (call receiver: (_) @item) right: (_) @item) @literal
(assignment left: (_) @pattern right: (_) @value) @assignment
(operator_assignment left: (_) @pattern operator: "||=" right: (_) @value) @assignment
[(left_assignment_list) (destructured_parameter) (right_assignment_list)] @tuple @items
(for pattern: (_) @pattern value: (_) @value body: (_) @body) @iteration
(rescue exceptions: (_)? @type variable: (_) @pattern body: (_)? @body) @iteration
(return (_) @value) @return

[(body_statement) (block_body) (then) (else) (begin) (parenthesized_statements)] @block
[(if condition: (_) @before consequence: (_)? @item alternative: (_)? @item)
 (unless condition: (_) @before consequence: (_)? @item alternative: (_)? @item)
 (elsif condition: (_) @before consequence: (_)? @item alternative: (_)? @item)
 (conditional condition: (_) @before consequence: (_) @item alternative: (_) @item)
 (if_modifier body: (_) @item condition: (_) @before)
 (unless_modifier body: (_) @item condition: (_) @before)] @either
[(while condition: (_) @before) (case) (rescue)] @branch

; Expressions

(identifier) @identifier
(constant) @constant
[(simple_symbol) (hash_key_symbol)] @literal
(self) @this
(super) @call
(instance_variable) @member.own
(scope_resolution !scope name: (_) @item) @qualified @rooted
(scope_resolution scope: (_) @item name: (_) @item) @qualified

(call method: (super) arguments: (_)? @items block: (_)? @item) @call
(call receiver: (_)? @object method: (_) @name arguments: (_)? @items block: (_)? @item) @call
(pair key: (hash_key_symbol) @name value: (_)? @value) @argument
[(splat_argument (_)? @value) (hash_splat_argument (_)? @value) (block_argument (_)? @value) (forward_argument)] @spread
[(block parameters: (_)? @parameters body: (_)? @body) (do_block parameters: (_)? @parameters body: (_)? @body)] @lambda
(lambda parameters: (_)? @parameters body: (_ body: (_)? @body)) @lambda

(element_reference object: (_) @object (_)* @item) @index
(binary left: (_) @item operator: ["||" "or"] right: (_) @item) @either
(array) @list @items
[(string (interpolation)* @item) (heredoc_beginning)] @literal.string
[(integer) (float) (true) (false) (regex (interpolation)* @item)] @literal
(nil) @literal.null
[(alias) (undef)] @ignore
