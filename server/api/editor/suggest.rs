//! The anchors that the editor offers to add to a note.

use anyhow::Result;

use crate::api::notes::add_anchors;
use crate::links::{Suggestion, suggestions};
use crate::workspace::Snapshot;

pub(crate) fn suggested_anchors(snapshot: &Snapshot, note: &str) -> Result<Vec<Suggestion>> {
    let note = snapshot.notes().named(note)?;
    Ok(suggestions(snapshot, std::slice::from_ref(note)).remove(0))
}

pub(crate) fn accept_anchors(
    snapshot: &Snapshot,
    note: &str,
    anchors: &[Suggestion],
) -> Result<()> {
    add_anchors(snapshot, snapshot.notes().named(note)?, anchors)
}
