; A tag that names a component is written as `Name!`.
(expression_statement . (non_null_expression . [(identifier) (member_expression)] @callee)) @call

; The options of a component are read as a class.
(export_statement
  "default" @name
  value: [(object) @body
          (call_expression function: (_) @before arguments: (arguments . (object) @body))]) @definition.class
((pair key: (_) @_ value: (object) @body) @block (#any-of? @_ "methods" "computed"))
