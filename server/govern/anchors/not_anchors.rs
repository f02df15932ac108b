//! The names and paths that a note says it does not govern.

use crate::files::paths;
use crate::govern::catalog::PathPattern;
use crate::graph::{Address, Graph, SymbolId};
use crate::notes::Note;

pub(crate) struct NotAnchors<'n>(&'n Note);

impl<'n> NotAnchors<'n> {
    pub(crate) fn of(note: &'n Note) -> Option<Self> {
        (!note.not_anchors.is_empty()).then_some(Self(note))
    }

    /// Whether it has the file, or the symbol in it.
    pub(crate) fn has(&self, graph: &Graph, path: &str, symbol: Option<SymbolId>) -> bool {
        self.has_file(path) || symbol.is_some_and(|it| self.has_symbol(graph, it))
    }

    /// By its path, a glob, its name, or the name of the type that it is named after.
    pub(crate) fn has_file(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        self.values().any(|it| {
            it == name || Some(it) == name.split('.').next() || PathPattern::new(it).matches(path)
        })
    }

    /// By its own name, or that of a definition around it.
    pub(crate) fn has_symbol(&self, graph: &Graph, symbol: SymbolId) -> bool {
        let mut around = graph.enclosing(symbol).map(|it| graph.symbol(it));
        around.any(|symbol| {
            let mut addresses = self.values().map(Address::parse);
            addresses.any(|it| it.allows(symbol.path) && !it.select(vec![symbol]).is_empty())
        })
    }

    pub(crate) fn has_package(&self, package: &str) -> bool {
        let name = package.rsplit(['.', '/']).next().unwrap_or(package);
        self.values()
            .any(|it| it == package || it.eq_ignore_ascii_case(name))
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        self.0.not_anchors.iter().map(|it| it.value.as_str())
    }
}
