//! How much a walk may follow beyond the symbols that it starts from.

use rustc_hash::FxHashSet;

use super::{Extent, Reach};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Kind, Modifiers};

/// Following a symbol means searching every file that uses its name, so a walk is bounded by those
/// files as well as by its symbols. One common name, such as `get`, would cost more than all the
/// others; it is passed over, and the others go on.
pub(super) struct Allowance {
    extent: Extent,
    symbols: usize,
    files: FxHashSet<FileId>,
    /// Whether anything was passed over.
    pub is_exceeded: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub symbols: usize,
    pub files: usize,
}

impl Allowance {
    pub(crate) fn new(extent: Extent) -> Self {
        Self {
            extent,
            symbols: 0,
            files: FxHashSet::default(),
            is_exceeded: false,
        }
    }

    /// Whether a symbol can still be followed. If so, it is counted.
    pub(crate) fn admits(&mut self, reach: &Reach, id: SymbolId, limit: Limit) -> bool {
        let graph = reach.graph;
        // Only its own file is searched for a local symbol.
        if self.extent == Extent::All || graph.symbol(id).definition.modifiers.has(Modifiers::LOCAL)
        {
            return true;
        }
        let files = (self.symbols < limit.symbols)
            .then(|| self.further_files(reach, id, limit))
            .flatten();
        match files.filter(|files| self.files.len() + files.len() <= limit.files) {
            Some(files) => {
                self.symbols += 1;
                self.files.extend(files);
                true
            }
            None => {
                self.is_exceeded = true;
                false
            }
        }
    }

    /// `None` for a name that is by itself beyond the limit.
    fn further_files(&self, reach: &Reach, id: SymbolId, limit: Limit) -> Option<Vec<FileId>> {
        let (graph, symbol) = (reach.graph, reach.graph.symbol(id));
        let class = (symbol.kind() == Kind::Constructor).then(|| graph.owner(id));
        let mut files = Vec::new();
        for named in class.flatten().into_iter().chain([id]) {
            let mentioning = reach.files_mentioning(graph.symbol(named).name());
            if mentioning.len() > limit.files {
                return None;
            }
            files.extend(mentioning.iter().filter(|it| !self.files.contains(it)));
        }
        Some(files)
    }
}
