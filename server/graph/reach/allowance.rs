//! How much a walk may follow beyond the symbols that it starts from.

use rustc_hash::FxHashSet;

use super::Extent;
use crate::graph::{FileId, Graph, SymbolId};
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
    pub(crate) fn admits(&mut self, graph: &Graph, id: SymbolId, limit: Limit) -> bool {
        // Only its own file is searched for a local symbol.
        if self.extent == Extent::All || graph.symbol(id).definition.modifiers.has(Modifiers::LOCAL)
        {
            return true;
        }
        let files = (self.symbols < limit.symbols).then(|| self.further_files(graph, id));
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

    fn further_files(&self, graph: &Graph, id: SymbolId) -> Vec<FileId> {
        let symbol = graph.symbol(id);
        let mut files = graph.files_mentioning(symbol.name());
        if let Some(class) = graph
            .owner(id)
            .filter(|_| symbol.kind() == Kind::Constructor)
        {
            files.extend(graph.files_mentioning(graph.symbol(class).name()));
        }
        files.retain(|file| !self.files.contains(file));
        files
    }
}
