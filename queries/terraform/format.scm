(object ","+ @ignore)
[(string_lit) (quoted_template)] @verbatim
(heredoc_template) @lines
