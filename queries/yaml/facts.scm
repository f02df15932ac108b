[(block_mapping_pair key: (_) @name value: (_)? @body) (flow_pair key: (_) @name value: (_)? @body)] @definition.key
