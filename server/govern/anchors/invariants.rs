//! Which of a note's invariants apply to a given piece of code.

use super::Anchors;
use crate::govern::Governing;
use crate::govern::catalog::Form;
use crate::graph::SymbolId;
use crate::notes::{Invariant, Located};

impl Anchors {
    /// The invariants of a governing note that apply to `symbol`, or with none to the code that the
    /// note was found for. An invariant's own `applies_to` and `symbols` replace the note's.
    pub(crate) fn invariants_on<'a>(
        &self,
        governing: &'a Governing,
        symbol: Option<SymbolId>,
    ) -> Vec<&'a Invariant> {
        let note = &governing.note;
        let has_own = |it: &Invariant| !it.applies_to.is_empty() || !it.symbols.is_empty();
        if !note.invariants.iter().any(has_own) {
            return note.invariants.iter().collect();
        }
        let symbol = symbol.filter(|_| !governing.indirect).or(governing.symbol);
        let covers = |paths: &[Located], symbols: &[Located]| {
            paths
                .iter()
                .chain(symbols)
                .any(|anchor| self.covers(governing, anchor, symbol))
        };
        let is_found_by_invariant = (note
            .invariants
            .iter()
            .flat_map(|it| it.applies_to.iter().chain(&it.symbols)))
        .any(|anchor| *anchor.value == *governing.anchor);
        let is_under_note = !is_found_by_invariant
            || (note.applies_to.is_empty() && note.symbols.is_empty())
            || covers(&note.applies_to, &note.symbols);
        let applies = |it: &&Invariant| {
            if has_own(it) {
                covers(&it.applies_to, &it.symbols)
            } else {
                is_under_note
            }
        };
        note.invariants.iter().filter(applies).collect()
    }

    fn covers(&self, governing: &Governing, anchor: &Located, symbol: Option<SymbolId>) -> bool {
        let Some(id) = self.catalog.find(&governing.note, &anchor.value) else {
            return false;
        };
        let entry = &self.catalog.entries[id];
        let path = symbol.map_or(&*governing.path, |it| self.current.graph.path(it.file));
        if let Form::Path(pattern) = &entry.form {
            return *entry.key == *governing.anchor
                || (pattern.matches(path) && !entry.within.excludes(path));
        }
        let mut around = symbol
            .into_iter()
            .flat_map(|it| self.current.graph.enclosing(it))
            .map(|it| self.current.graph.symbol(it));
        self.anchor(id).is_some_and(|anchor| {
            around.any(|it| {
                anchor.governed().iter().any(|target| {
                    *target.path == *it.path && target.name == Some(it.qualified_name())
                })
            })
        })
    }
}
