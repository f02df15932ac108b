//! The words in which hooks give notes and findings to an agent, and which notes an edit calls for.

use anyhow::Result;

use super::conversation::Conversation;
use crate::api::brief::NoteBrief;
use crate::api::{Page, some_of};
use crate::govern::{Code, Finding};
use crate::links::Ranker;
use crate::workspace::{Comparison, Snapshot};

/// Tokens for one reply, which keeps it within the 10,000 characters that Claude Code passes on.
pub(crate) const BUDGET: usize = 1_500;
/// The rest wait for the next edit, so that a dozen notes on `src/**` are no wall of text.
const NOTES_AT_ONCE: usize = 5;

/// Adds the notes on the code that an edit changes, but for those given before.
pub(crate) fn add(
    page: &mut Page,
    conversation: &Conversation,
    comparison: &Comparison,
    after: &Snapshot,
) -> Result<()> {
    let changes = comparison.diff.files()?;
    let mut links = Ranker::hurried(after).on_change(changes, &comparison.diff.old, &[]);
    links.retain(|it| it.is_strong);
    let mut notes = NoteBrief::all_without_review(after, &links);
    notes.extend(NoteBrief::of_removed(comparison, after, changes)?);
    let mut notes = NoteBrief::ranked(notes);
    notes.retain(|note| facts(note).any(|fact| !conversation.was_told(&fact)));
    let waiting = notes.split_off(notes.len().min(NOTES_AT_ONCE)).len();
    // A hook that runs beside this one may have told it meanwhile.
    notes.retain(|note| facts(note).filter(|fact| conversation.tell(fact)).count() > 0);

    page.list("Precedent: notes that govern the code of this edit", notes);
    if waiting > 0 {
        page.line(format!(
            "{waiting} more apply; `precedent review {}` lists them",
            changes[0].path
        ));
    }
    Ok(())
}

/// A note is given again when an invariant applies that did not before.
fn facts(note: &NoteBrief) -> impl Iterator<Item = String> {
    let sentences = note
        .invariants
        .iter()
        .map(|it| &it.rule)
        .chain([&note.title]);
    sentences.map(|sentence| format!("{} {} {sentence}", note.path, note.id))
}

pub(crate) fn finding(finding: &Finding) -> String {
    let Finding {
        path,
        line,
        severity,
        code,
        message,
        ..
    } = finding;
    let users = finding
        .related
        .iter()
        .filter(|_| *code == Code::BlastRadius);
    let users: Vec<_> = users.map(|it| format!("{}:{}", it.path, it.line)).collect();
    let users = (!users.is_empty()).then(|| format!(" ({})", some_of(&users, 5)));
    format!(
        "{path}:{line}: {severity}[{code}]: {message}{}",
        users.unwrap_or_default()
    )
}

/// What a finding is known by, wherever its line moves.
pub(crate) fn identity(finding: &Finding) -> String {
    let Finding {
        code,
        note_key,
        path,
        symbol,
        matched,
        ..
    } = finding;
    format!("{code} {note_key:?} {path} {symbol:?} {matched}")
}

/// One line for each thing that could not be read.
pub(crate) fn problems(snapshot: &Snapshot) -> String {
    let line = |problem: &String| format!("Precedent: {}\n", crate::text::printable(problem));
    snapshot.problems().iter().map(line).collect()
}
