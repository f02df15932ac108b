(string) @string
(empty_statement) @ignore
(import) @unordered
