; A tag that names a component is written as `Name!`.
(expression_statement . (non_null_expression . [(identifier) (member_expression)] @callee)) @call

; `{#each list as item}` is written in its own order, as `for ((list) in item)`.
(for_in_statement left: (parenthesized_expression) @value right: (_) @pattern body: (_) @body) @iteration @scope
