";" @ignore
((comment) @keep (#match? @keep "^#!"))
(function_definition ["function" "(" ")"]+ @ignore)

(string) @string
(string (command_substitution)+ @code)
(heredoc_body) @verbatim
