";" @ignore
(parenthesized_expression) @bare
(block) @bare
(import_declaration) @unordered
(namespace_selectors (_)+ @unordered)
(namespace_selectors ","+ @ignore)
(interpolated_string) @string
(interpolation) @code
