; A tag that names a component is written as `Name!`.
(expression_statement . (non_null_expression . [(identifier) (member_expression)] @callee)) @call
