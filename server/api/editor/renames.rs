//! Shows on code that was renamed or moved which notes still have its old name, with one fix for all.

use std::collections::BTreeMap;

use super::{Action, Edit, Offer};
use crate::api::{counted, some_of};
use crate::govern::{Code, Finding, Place};
use crate::workspace::Snapshot;

const NAMED_NOTES: usize = 3;

pub(super) struct Rename {
    /// On the code, pointing at each place in a note.
    pub finding: Finding,
    pub fix: Offer,
}

/// One for each definition of a file that a note has yet to follow, and for the file itself.
pub(super) fn renames(snapshot: &Snapshot, path: &str) -> Vec<Rename> {
    let mut by_code: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for moved in snapshot.governance().repairs_to(path) {
        let note = (moved.note_key.as_ref()).and_then(|key| snapshot.notes().get(key));
        if let Some(note) = note {
            let group = by_code.entry(moved.related[0].span).or_default();
            group.push((note.label(), moved));
        }
    }
    by_code.into_values().map(Rename::of).collect()
}

impl Rename {
    /// From the findings in notes on one piece of code, each with its note's label.
    fn of(moves: Vec<(String, Finding)>) -> Self {
        let (mut labels, moves): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
        labels.dedup();
        let (first, code) = (&moves[0], &moves[0].related[0]);
        let name = first.symbol.as_deref().unwrap_or(&code.path);
        let (notes, verb) = match &labels[..] {
            [only] => (only.clone(), "has"),
            several => (counted(several.len(), "note"), "have"),
        };
        let label = format!(
            "{} still {verb} the old name or path of `{name}`",
            some_of(&labels, NAMED_NOTES)
        );
        let in_note = |it: &Finding| Place {
            path: it.path.clone(),
            span: it.span,
            line: it.line,
            label: it.message.clone(),
        };
        let edits = |it: &Finding| Some(Edit::of_fix(it, it.repair()?));
        let mut edits: Vec<_> = moves.iter().filter_map(edits).flatten().collect();
        // Two fixes may cover one place, and edits must not overlap.
        edits.sort();
        edits.dedup_by(|a, b| a.path == b.path && a.span == b.span);
        let severity = moves
            .iter()
            .fold(first.severity, |most, it| most.max(it.severity));
        let place = Place {
            label,
            ..code.clone()
        };
        Self {
            finding: Finding {
                symbol: first.symbol.clone(),
                related: moves.iter().map(in_note).collect(),
                ..Finding::new(Code::MovedAnchor, severity, place)
            },
            fix: Offer::new(
                format!("Update {notes} to name {name}"),
                Action::Edit(edits),
            ),
        }
    }
}
