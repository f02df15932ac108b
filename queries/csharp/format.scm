(parenthesized_expression) @bare
(lambda_expression (parameter_list . (parameter !type) .) @bare)
[(if_statement (block)+ @bare) (for_statement (block) @bare) (foreach_statement (block) @bare) (while_statement (block) @bare)]
["#" (preproc_region) (preproc_endregion) (empty_statement)] @ignore
(preproc_else) @verbatim
(modifier) @unordered
(raw_string_content) @words
(using_directive) @unordered
