//! A note's rules hold inside a nested workspace too, whose files are then listed in both.

use std::sync::Arc;

use super::Reads;
use crate::files::{Source, paths};
use crate::govern::catalog::{Catalog, NoteRule};
use crate::notes::{NoteSet, RuleKind};

/// The nested workspaces of `source` that some rule has to read.
pub(crate) fn workspaces_under_rules(notes: &NoteSet, source: &dyn Source) -> Vec<Arc<str>> {
    let catalog = Catalog::new(notes, source.list(), None);
    let mut folders = source.nested_workspaces().to_vec();
    folders.retain(|folder| catalog.rules.iter().any(|it| it.reaches_into(folder)));
    folders
}

impl NoteRule {
    pub(super) fn reaches_into(&self, folder: &str) -> bool {
        let written = self.rule.values.iter().map(|it| &it.value);
        let symbols = self.note.all_symbols().map(|it| &it.value);
        let paths = written.flat_map(|it| it.split('|'));
        let mut paths = paths.chain(symbols.map(String::as_str));
        let takes_paths = !matches!(self.reads(), Reads::Text | Reads::Code);
        self.paths.reaches_into(folder)
            // A caller may be anywhere.
            || (self.rule.kind == RuleKind::OnlyCalledBy && !self.paths.excludes(&paths::child(folder, "*")))
            || (takes_paths && self.values.reaches_into(folder))
            || paths.any(|it| paths::is_within(it.trim(), folder))
    }
}
