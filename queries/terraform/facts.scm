; A resource is `type.name`, as Terraform writes it. Every other block starts with its keyword.
((block . (identifier) @_ (string_lit)+ @name (body)? @body) @definition.key (#eq? @_ "resource"))
(block [(identifier) (string_lit)]+ @name (body)? @body) @definition.key
[(attribute . (identifier) @name (_) @body) (object_elem key: (_) @name val: (_) @body)] @definition.key
