//! The findings that only changed code gets, in the editor and in a review: the invariants to keep
//! in mind, and the code that the change can break.

mod blast_radius;
mod breakage;
mod imports;
mod removed;
mod routes;
mod signature;
mod versions;

use std::sync::Arc;

use anyhow::Result;

pub(crate) use self::blast_radius::blast_radius;
pub(crate) use self::breakage::{Breakage, User};
use crate::govern::{Code, Finding, Place, Severity, Target};
use crate::graph::Graph;
use crate::graph::reach::Reach;
use crate::notes::{Invariant, Note};
use crate::revision::{ChangeKind, FileChange};
use crate::syntax::{Kind, Modifiers};
use crate::workspace::Snapshot;

/// The `invariant` and `blast_radius` findings of one file, against HEAD.
pub(crate) fn findings(snapshot: &Snapshot, path: &str) -> Vec<Finding> {
    let Some(change) = uncommitted(snapshot, path) else {
        return Vec::new();
    };
    let (graph, files) = (snapshot.graph(), std::slice::from_ref(&change));
    let mut findings = invariants(snapshot, &change);
    match Breakage::for_findings(&snapshot.governance().uncommitted, files) {
        Ok(breakage) => {
            findings.extend(blast_radius(graph, &Reach::new(graph), files, &breakage));
            findings.extend(breakage.findings(graph));
        }
        Err(error) => {
            let message = format!("cannot tell what this change breaks: {error:#}");
            let place = Target::of_file(path.into()).place(message);
            findings.push(Finding::new(Code::BlastRadius, Severity::Warning, place));
        }
    }
    findings
}

/// The warnings among the [`findings`] of some files.
pub(crate) fn warnings(snapshot: &Snapshot, paths: &[Arc<str>]) -> Result<Vec<Finding>> {
    let files: Vec<_> = paths
        .iter()
        .filter_map(|it| uncommitted(snapshot, it))
        .collect();
    let breakage = Breakage::for_findings(&snapshot.governance().uncommitted, &files)?;
    Ok(breakage.findings(snapshot.graph()))
}

fn uncommitted(snapshot: &Snapshot, path: &str) -> Option<FileChange> {
    let mut change = Arc::unwrap_or_clone(snapshot.governance().uncommitted.file(path)?);
    leave_out_locals(snapshot.graph(), &mut change);
    Some(change)
}

/// A change to a local function is one to the function around it, which is listed too. Tests and
/// the handlers of routes stand for themselves.
pub(crate) fn leave_out_locals(graph: &Graph, file: &mut FileChange) {
    let old_facts = file.old_facts.as_deref();
    file.symbols.retain(|change| {
        let old = || Some(old_facts?.definition(change.old.as_ref()?.index));
        let definition = change
            .symbol
            .map(|it| graph.symbol(it).definition)
            .or_else(old);
        definition.is_none_or(|it| {
            !it.modifiers.has(Modifiers::LOCAL)
                || it.modifiers.has(Modifiers::ENTRY)
                || it.kind == Kind::Test
        })
    });
}

/// One finding for each invariant on each changed symbol, or on a file that changed elsewhere.
pub(crate) fn invariants(snapshot: &Snapshot, file: &FileChange) -> Vec<Finding> {
    let governance = snapshot.governance();
    let mut governed: Vec<_> = (file.symbols.iter().filter_map(|it| it.symbol))
        .map(|it| {
            (
                Target::of_symbol(snapshot.graph().symbol(it)),
                governance.anchors.governing(it),
            )
        })
        .collect();
    if governed.is_empty() && file.kind != ChangeKind::Removed {
        governed.push((
            Target::of_file(file.path.clone()),
            governance.anchors.governing_file(&file.path),
        ));
    }
    let mut findings = Vec::new();
    for (target, notes) in &governed {
        for governing in notes {
            let invariants = governance
                .anchors
                .invariants_on(governing, target.symbol)
                .into_iter();
            findings
                .extend(invariants.map(|invariant| reminder(target, &governing.note, invariant)));
        }
    }
    findings
}

fn reminder(target: &Target, note: &Note, invariant: &Invariant) -> Finding {
    let message = format!(
        "{} ({}): {}",
        note.label(),
        invariant.severity,
        invariant.text.value
    );
    Finding {
        symbol: target.name.clone(),
        related: vec![Place::in_note(note, &invariant.text, "the invariant")],
        ..Finding::new(Code::Invariant, Severity::Info, target.place(message)).of_note(note)
    }
}
