[(pair . (_) @name (_) @body)
 (table . (_) @name (pair)* @body)
 (table_array_element . (_) @name (pair)* @body)] @definition.key
(dotted_key) @qualified @items
