; A template holds plain Ruby.
