//! Shares the ancestors of open classes among resolvers.
//!
//! Where every constant is looked up through ancestors, a line of mixins costs too much to work out
//! again for each file.

use std::sync::Arc;

use super::Resolver;
use super::value::{Value, Values};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Key, Name};

/// A class's ancestors as its own file sees them, and what was read to find them.
pub(crate) struct Ancestry {
    ancestors: Vec<Ancestor>,
    files: Vec<FileId>,
    keys: Vec<Key>,
}

enum Ancestor {
    Class(SymbolId),
    Outside(Name),
    Unknown,
}

impl Resolver<'_> {
    /// The [`Self::lineage`] of an open class in another file.
    pub(super) fn shared_lineage(&mut self, class: SymbolId) -> Values {
        let memo = &self.graph.hierarchy().ancestries;
        let known = memo.get(&class).map(|it| it.clone());
        let Some(ancestry) = known.or_else(|| self.find_ancestry(class)) else {
            return Values::default();
        };
        self.read_files.extend(&ancestry.files);
        self.read_keys.extend(&ancestry.keys);
        let value = |ancestor: &Ancestor| match *ancestor {
            Ancestor::Class(class) => Value::Instance(class, Values::default()),
            Ancestor::Outside(name) => Value::Outside(name, Values::default()),
            Ancestor::Unknown => Value::Unknown,
        };
        ancestry.ancestors.iter().map(value).collect()
    }

    fn find_ancestry(&mut self, class: SymbolId) -> Option<Arc<Ancestry>> {
        if self.waiting.contains(&class) {
            self.cycles += 1;
            return None;
        }
        let mut home = Resolver {
            waiting: [&self.waiting[..], &[class]].concat(),
            cycles: self.cycles,
            depth: self.depth,
            ..Resolver::new(self.graph, class.file)
        };
        let ancestor = |value: &Value| match *value {
            Value::Instance(class, _) => Ancestor::Class(class),
            Value::Outside(name, _) => Ancestor::Outside(name),
            _ => Ancestor::Unknown,
        };
        let ancestry = Arc::new(Ancestry {
            ancestors: home.lineage(class).iter().map(ancestor).collect(),
            files: home
                .read_files
                .iter()
                .copied()
                .chain([class.file])
                .collect(),
            keys: home.read_keys.iter().copied().collect(),
        });
        if home.is_settled(self.cycles) {
            let memo = &self.graph.hierarchy().ancestries;
            memo.insert(class, ancestry.clone());
        }
        self.cycles = home.cycles;
        Some(ancestry)
    }
}
