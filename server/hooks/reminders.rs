//! The words in which hooks give notes and findings to an agent, and which notes an edit calls for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::conversation::Conversation;
use crate::api::Page;
use crate::api::brief::NoteBrief;
use crate::govern::Finding;
use crate::graph::Symbol;
use crate::notes::Kind;
use crate::workspace::Snapshot;

/// Tokens for one reply, which keeps it within the 10,000 characters that Claude Code passes on.
pub(crate) const BUDGET: usize = 1_500;
/// The rest wait for the next edit, so that a dozen notes on `src/**` are no wall of text.
const NOTES_AT_ONCE: usize = 5;

/// Adds the notes on the code that differs between two snapshots, but for those given before.
pub(crate) fn add(
    page: &mut Page,
    conversation: &Conversation,
    before: &Snapshot,
    after: &Snapshot,
    edited: &[Arc<str>],
) {
    let on_changed_code = |(this, other): (&Snapshot, &Snapshot)| {
        let governance = this.governance();
        let has_incidents = this.notes().iter().any(|note| note.kind == Kind::Incident);
        // A bug usually returns through a caller of the code that was mended.
        let on_symbol = |symbol: Symbol<'_>| {
            let indirect = has_incidents.then(|| governance.anchors.governing_callees(symbol.id));
            let incidents = indirect
                .into_iter()
                .flatten()
                .filter(|it| it.note.kind == Kind::Incident);
            governance
                .anchors
                .governing(symbol.id)
                .into_iter()
                .chain(incidents)
        };
        let governing = edited.iter().flat_map(|path| {
            let touched = symbols_only_in(this, other, path);
            touched
                .flat_map(on_symbol)
                .chain(governance.anchors.governing_file(path))
        });
        NoteBrief::all_without_review(this, governing)
    };
    let mut notes = NoteBrief::ranked(
        [(before, after), (after, before)]
            .map(on_changed_code)
            .concat(),
    );
    notes.retain(|note| facts(note).any(|fact| !conversation.was_told(&fact)));
    let waiting = notes.split_off(notes.len().min(NOTES_AT_ONCE)).len();
    // A hook that runs beside this one may have told it meanwhile.
    notes.retain(|note| facts(note).filter(|fact| conversation.tell(fact)).count() > 0);

    page.list("Precedent: notes that govern the code of this edit", notes);
    if waiting > 0 {
        page.line(format!(
            "{waiting} more apply; `precedent review {}` lists them",
            edited[0]
        ));
    }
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

/// The symbols of a file that `other` lacks, or has with other code.
fn symbols_only_in<'a>(
    this: &'a Snapshot,
    other: &Snapshot,
    path: &str,
) -> impl Iterator<Item = Symbol<'a>> {
    let identity = |symbol: Symbol<'_>| (symbol.qualified_name(), symbol.definition.fingerprint);
    let theirs: FxHashSet<_> = symbols(other, path).map(identity).collect();
    symbols(this, path).filter(move |&symbol| !theirs.contains(&identity(symbol)))
}

fn symbols<'a>(snapshot: &'a Snapshot, path: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
    let graph = snapshot.graph();
    graph
        .file(path)
        .into_iter()
        .flat_map(|file| graph.symbols(file))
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
    format!("{path}:{line}: {severity}[{code}]: {message}")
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
