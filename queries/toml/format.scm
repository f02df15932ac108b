((string) @string @raw @_ (#match? @_ "^'"))
(string) @string
(quoted_key) @unquoted
