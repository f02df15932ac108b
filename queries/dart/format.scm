(parenthesized_expression) @bare
[(if_statement (block)+ @bare) (for_statement (block) @bare) (while_statement (block) @bare)]
(import_or_export) @unordered

[(string_literal_single_quotes) (string_literal_double_quotes)] @string
(template_substitution) @code
