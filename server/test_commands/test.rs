//! One test, with the files around it that say how it is run.

use std::sync::Arc;

use crate::files::paths;
use crate::graph::reach::lineage;
use crate::graph::{Graph, Symbol, SymbolId};
use crate::syntax::Kind;
use crate::workspace::Snapshot;

/// The most classes in which one inherited test is run.
const MAX_CLASSES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    pub snapshot: &'a Snapshot,
    pub symbol: Symbol<'a>,
    /// The class in which it runs, which may inherit it.
    pub class: Option<Symbol<'a>>,
}

impl<'a> Test<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, symbol: Symbol<'a>) -> Self {
        let graph = snapshot.graph();
        let class = graph.owner(symbol.id).map(|it| graph.symbol(it));
        Self {
            snapshot,
            symbol,
            class: class.filter(|it| it.kind() != Kind::Suite),
        }
    }

    pub(super) fn graph(&self) -> &'a Graph {
        self.snapshot.graph()
    }

    /// The file that a runner must load.
    pub(super) fn path(&self) -> &'a str {
        self.class.unwrap_or(self.symbol).path
    }

    pub(super) fn qualified_name(&self) -> String {
        match self.class {
            Some(class) => format!("{}.{}", class.qualified_name(), self.symbol.name()),
            None => self.symbol.qualified_name(),
        }
    }

    /// Empty if there is no such file.
    pub(super) fn read(&self, path: &str) -> Arc<str> {
        self.snapshot.source().read(path).unwrap_or_default()
    }

    pub(super) fn has(&self, folder: &str, name: &str) -> bool {
        self.snapshot.source().contains(&paths::child(folder, name))
    }

    /// The nearest folder above the test that holds a file with one of `names`.
    pub(super) fn nearest(&self, names: &[&str]) -> Option<&'a str> {
        paths::folders_above(self.path())
            .find(|folder| names.iter().any(|name| self.has(folder, name)))
    }

    pub(super) fn imports(&self, specifier: &str) -> bool {
        let imports = self.graph().dependencies(self.symbol.id.file);
        imports.iter().any(|it| it.specifier == specifier)
    }

    /// A definition's text up to its body, with its attributes.
    pub(super) fn header(&self, symbol: Symbol<'_>) -> String {
        let definition = symbol.definition;
        let end = definition.signature.end.max(definition.name_span.end);
        let text = self.read(symbol.path);
        text.get(definition.span.start as usize..end as usize)
            .unwrap_or_default()
            .to_owned()
    }

    /// The test as each class runs it: its own, unless that is only a base, and those that inherit it.
    pub(super) fn in_concrete_classes(&self, is_run: impl Fn(Symbol<'a>) -> bool) -> Vec<Self> {
        let (graph, Some(own)) = (self.graph(), self.class) else {
            return vec![*self];
        };
        let overrides = |class: SymbolId| {
            let mut members = graph.members(class).into_iter();
            members.any(|it| graph.symbol(it).name() == self.symbol.name())
        };
        let heirs = |class: SymbolId| {
            let mut heirs = graph.subtypes(class);
            heirs.retain(|&it| !overrides(it));
            heirs
        };
        let classes = lineage(own.id, heirs).map(|it| graph.symbol(it));
        let concrete = classes.filter(|&it| !self.is_only_a_base(it) && is_run(it));
        let in_class = |class| Self {
            class: Some(class),
            ..*self
        };
        concrete.take(MAX_CLASSES).map(in_class).collect()
    }

    fn is_only_a_base(&self, class: Symbol<'_>) -> bool {
        let sounds_so = ["Mixin", "Base", "Abstract"]
            .iter()
            .any(|word| class.name().contains(word));
        let is_keyword = |word: &str| matches!(word, "abstract" | "interface" | "trait" | "module");
        self.header(class).split_whitespace().any(is_keyword)
            || (sounds_so && !self.graph().subtypes(class.id).is_empty())
    }
}
