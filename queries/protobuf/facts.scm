[(message (message_name) @name (message_body) @body)
 (enum (enum_name) @name (enum_body) @body)
 (service (service_name) @name (rpc)* @body)
 (rpc (rpc_name) @name)
 (field (identifier) @name)
 (map_field (identifier) @name)
 (oneof_field (identifier) @name)
 (enum_field (identifier) @name)] @definition.key
