; A template holds only expressions, which the TypeScript queries read.
