(double_quote_scalar) @string
(single_quote_scalar) @string @raw
(plain_scalar) @words
(block_scalar) @lines
(stream . (document "---" @ignore))
