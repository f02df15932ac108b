//! `note link`: one relation, or both sides of a succession.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::notes::Note;
use crate::notes::vocabulary::{SUPERSEDED_BY, SUPERSEDES};
use crate::transaction::Transaction;

pub(super) fn link(
    transaction: &mut Transaction,
    from: &str,
    relation: &str,
    to: &str,
) -> Result<Arc<Note>> {
    ensure!(!relation.is_empty(), "a relation needs a name");
    let from = transaction.notes.named(from)?.clone();
    let to = match transaction.notes.resolve(to, &from.path).found() {
        Some(found) => found.clone(),
        None => transaction.notes.named(to)?.clone(),
    };
    ensure!(from.key != to.key, "a note cannot link to itself");
    let (new, old) = match relation {
        SUPERSEDES => (&from, &to),
        SUPERSEDED_BY => (&to, &from),
        _ => return transaction.edit(&from.key, |draft, notes| draft.link(notes, relation, &to)),
    };
    let is_cycle = transaction
        .notes
        .successors(new)
        .iter()
        .any(|it| it.key == old.key);
    ensure!(
        !is_cycle,
        "{} is itself superseded by {}, so neither would be in force",
        new.id,
        old.id
    );
    if new.read_only && relation == SUPERSEDED_BY {
        return transaction.edit(&old.key, |draft, notes| draft.retire(notes, new));
    }
    let new = transaction.edit(&new.key, |draft, notes| draft.link(notes, SUPERSEDES, old))?;
    retire_predecessors(transaction, &new)?;
    transaction.notes.named(&from.key).cloned()
}

/// Refuses while a superseded note says so itself, since it would stay retired.
pub(super) fn unlink(
    transaction: &mut Transaction,
    from: &str,
    relation: &str,
    to: &str,
) -> Result<Arc<Note>> {
    let note = transaction.edit(from, |draft, notes| draft.unlink(notes, relation, to))?;
    let notes = &transaction.notes;
    let target = notes.meaning(to, &note.path);
    let mut backlinks = notes.backlinks(&note);
    let other_side =
        backlinks.find(|it| it.from.key == target && it.relation.name == SUPERSEDED_BY);
    if let Some(other) = other_side.filter(|_| relation == SUPERSEDES) {
        bail!(
            "not changed, as {}:{} says that it is superseded by {}\n  help: first take that out, and give it another status",
            other.from.path,
            other.relation.target.line,
            note.id
        );
    }
    Ok(note)
}

/// Writes the other side of `supersedes`, once the note is more than a proposal.
pub(super) fn retire_predecessors(transaction: &mut Transaction, new: &Note) -> Result<()> {
    if !new.status.can_supersede() {
        return Ok(());
    }
    for relation in new.edges().filter(|relation| relation.name == SUPERSEDES) {
        let old = transaction
            .notes
            .resolve(&relation.target.value, &new.path)
            .found();
        if let Some(key) = old.filter(|old| !old.read_only).map(|old| old.key.clone()) {
            transaction.edit(&key, |draft, notes| draft.retire(notes, new))?;
        }
    }
    Ok(())
}
