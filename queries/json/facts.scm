(pair key: (_) @name value: (_) @body) @definition.key
