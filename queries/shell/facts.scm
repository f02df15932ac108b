; The folder of a sourced file is usually worked out as the script runs, so its last part is taken.
((command
   name: (_) @_
   . argument: [(word) @source (raw_string) @source (string (string_content) @source .) (concatenation (word) @source .)]) @import.wildcard
  (#any-of? @_ "source" "."))

(function_definition name: (_) @name body: (_) @body) @definition.function
(declaration_command . (variable_assignment) .) @wrapper
(variable_assignment name: (variable_name) @pattern value: (_)? @value) @assignment
(for_statement variable: (_) @pattern value: (_)* @before body: (_) @body) @iteration

[(if_statement condition: (_) @before) (while_statement condition: (_) @before) (list . (_) @before) (case_item)] @branch

((command name: (_) @_ . argument: (word) @name) @identifier (#eq? @_ "trap"))
(command (variable_assignment value: (_) @visit)* name: (command_name (word) @name) (_)* @item) @call
(variable_name) @identifier
[(word) (raw_string) (number)] @literal.string
