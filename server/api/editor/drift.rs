//! What an editor does about drift: shows the changes since a review, and confirms it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::api::counted;
use crate::files::Writer;
use crate::govern::{Code, Finding, SinceReview};
use crate::notes::Note;
use crate::workspace::Snapshot;

/// One anchor of one note, in one of the files that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AnchorRef {
    /// The note's key.
    pub note: String,
    pub anchor: String,
    pub path: Arc<str>,
}

pub(crate) struct Diff {
    pub title: String,
    pub texts: SinceReview,
}

/// A finding that a confirmation would clear.
pub(super) struct Drift<'s> {
    pub note: &'s Arc<Note>,
    pub at: AnchorRef,
}

impl<'s> Drift<'s> {
    /// `None` for other findings, and for a change under a scope, which keeps no record.
    pub(crate) fn of(snapshot: &'s Snapshot, finding: &Finding) -> Option<Self> {
        let is_drift = matches!(finding.code, Code::NeedsReview | Code::Unconfirmed);
        let key = finding.anchor.as_ref().filter(|_| is_drift)?;
        let note = snapshot.notes().get(finding.note_key.as_ref()?)?;
        let is_in_note = *finding.path == note.path;
        let path = finding
            .related
            .first()
            .filter(|_| is_in_note)
            .map_or(&finding.path, |code| &code.path);
        Some(Self {
            note,
            at: AnchorRef {
                note: note.key.clone(),
                anchor: key.clone(),
                path: path.clone(),
            },
        })
    }
}

pub(crate) fn diff_since_review(snapshot: &Snapshot, at: &AnchorRef) -> Result<Diff> {
    let note = snapshot.notes().named(&at.note)?;
    let texts = snapshot
        .governance()
        .drift
        .since_review(note, &at.anchor, Some(&at.path))?;
    Ok(Diff {
        title: format!(
            "{} since the review of {}",
            texts.target.label(),
            note.label()
        ),
        texts,
    })
}

/// Confirms one anchor of a note, or all of them, and says what was done.
pub(crate) fn confirm(
    snapshot: &Snapshot,
    note: &str,
    anchor: Option<&str>,
    reason: &str,
) -> Result<String> {
    let note = snapshot.notes().named(note)?;
    let remark = confirm_or_hold(snapshot, note, anchor, reason)?;
    let subject = anchor.map(|it| format!(" for {it}")).unwrap_or_default();
    Ok(format!("confirmed {}{subject}{remark}", note.label()))
}

/// Confirms whatever needs review in one file of code or notes, and says what was done.
pub(crate) fn confirm_file(snapshot: &Snapshot, path: &str, reason: &str) -> Result<String> {
    let findings = snapshot.governance().findings_in(path);
    let mut drifts: Vec<_> = findings
        .iter()
        .filter_map(|it| Drift::of(snapshot, it))
        .collect();
    ensure!(!drifts.is_empty(), "nothing in {path} needs review");
    drifts.sort_by(|a, b| (&a.at.note, &a.at.anchor).cmp(&(&b.at.note, &b.at.anchor)));
    drifts.dedup_by(|a, b| (&a.at.note, &a.at.anchor) == (&b.at.note, &b.at.anchor));
    let mut remarks = BTreeSet::new();
    for Drift { note, at } in &drifts {
        remarks.insert(confirm_or_hold(snapshot, note, Some(&at.anchor), reason)?);
    }
    let mut labels: Vec<_> = drifts.iter().map(|it| it.note.label()).collect();
    labels.dedup();
    let (labels, remarks) = (labels.join(", "), String::from_iter(remarks));
    Ok(format!("confirmed {labels} for {path}{remarks}"))
}

/// Writes the confirmations that were waiting for a file which has now been saved.
pub(crate) fn record_held_confirmations(snapshot: &Snapshot) -> Result<()> {
    // The lock comes first, so that a shutdown waits for the records that a save is writing.
    let (writer, drift) = (Writer::lock(snapshot.root())?, &snapshot.governance().drift);
    let mut outcome = Ok(());
    for (anchor, reason) in drift.take_due_confirmations() {
        let confirmed = drift.confirm(&writer, &anchor.note, Some(anchor.key()), &reason);
        outcome = outcome.and(confirmed.map(drop));
    }
    outcome
}

/// Gives what the user must still do, if anything, as the end of a sentence.
fn confirm_or_hold(
    snapshot: &Snapshot,
    note: &Arc<Note>,
    anchor: Option<&str>,
    reason: &str,
) -> Result<String> {
    let drift = &snapshot.governance().drift;
    if let Some(unsaved) = drift.hold_if_unsaved(note, anchor, reason)? {
        return Ok(format!("; save {unsaved} to record it"));
    }
    let confirmed = drift.confirm(&Writer::lock(snapshot.root())?, note, anchor, reason)?;
    Ok(match confirmed.unresolved.len() {
        0 => String::new(),
        count => format!(", but {} must still be mended", counted(count, "anchor")),
    })
}
