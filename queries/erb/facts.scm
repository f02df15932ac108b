; ERB uses Ruby's queries. These rules come first.

((call !receiver method: (_) @_ arguments: (_) @items) @locals (#eq? @_ "locals"))
