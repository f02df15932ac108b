//! What a Decisions view and a status item list.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::AnchorRef;
use super::drift::Drift;
use super::subject::extent;
use crate::govern::{Code, Governing, Review, Severity};
use crate::links::{Link, Ranker};
use crate::notes::{Note, Status};
use crate::syntax::Span;
use crate::workspace::Snapshot;

#[derive(Debug)]
pub(crate) struct NoteRow {
    pub note: Arc<Note>,
    pub status: Status,
    /// Why an inferred link is shown.
    pub reason: Option<String>,
    pub anchors: Vec<AnchorRow>,
}

#[derive(Debug)]
pub(crate) struct AnchorRow {
    /// The symbol's name, or the file's path.
    pub label: String,
    /// The anchored code, in the file of `at`.
    pub span: Span,
    pub needs_review: bool,
    /// Whether its drift fails a check. Lesser drift is only a notice.
    pub is_warning: bool,
    pub at: AnchorRef,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Health {
    pub files: usize,
    pub notes: usize,
    pub drifted_notes: usize,
    pub violations: usize,
}

/// The notes that govern anything in a file, best first, with their anchors there.
pub(crate) fn governing_notes(snapshot: &Snapshot, path: &str) -> Vec<NoteRow> {
    let row = |link: &Link| NoteRow {
        reason: (!link.is_declared).then(|| link.explain(snapshot.graph()).reason),
        anchors: link
            .anchors
            .iter()
            .map(|it| AnchorRow::new(snapshot, path, it))
            .collect(),
        ..NoteRow::new(snapshot, &link.note)
    };
    Ranker::new(snapshot)
        .on_file(path)
        .iter()
        .map(row)
        .collect()
}

/// Every note that needs review, with its drifted anchors.
pub(crate) fn drifted_notes(snapshot: &Snapshot) -> Vec<NoteRow> {
    let mut rows = BTreeMap::new();
    let governance = snapshot.governance();
    for finding in governance
        .findings()
        .iter()
        .filter(|it| it.code == Code::NeedsReview)
    {
        let Some(Drift { note, at }) = Drift::of(snapshot, finding) else {
            continue;
        };
        let label = finding
            .symbol
            .clone()
            .unwrap_or_else(|| finding.path.to_string());
        let anchor = AnchorRow {
            label,
            span: extent(snapshot, &finding.path, finding.span),
            needs_review: true,
            is_warning: finding.severity >= Severity::Warning,
            at,
        };
        rows.entry(&note.key)
            .or_insert_with(|| NoteRow::new(snapshot, note))
            .anchors
            .push(anchor);
    }
    rows.into_values().collect()
}

/// Drift and violations are counted only once the index is whole.
pub(crate) fn health(snapshot: &Snapshot) -> Health {
    let sizes = Health {
        files: snapshot.graph().files().len(),
        notes: snapshot.notes().len(),
        ..Health::default()
    };
    if !snapshot.graph().is_complete() {
        return sizes;
    }
    let violations = snapshot
        .governance()
        .findings()
        .iter()
        .filter(|it| it.code == Code::Violation)
        .count();
    Health {
        drifted_notes: drifted_notes(snapshot).len(),
        violations,
        ..sizes
    }
}

impl NoteRow {
    fn new(snapshot: &Snapshot, note: &Arc<Note>) -> Self {
        Self {
            note: note.clone(),
            status: snapshot.notes().status(note),
            reason: None,
            anchors: Vec::new(),
        }
    }
}

impl AnchorRow {
    fn new(snapshot: &Snapshot, path: &str, governing: &Governing) -> Self {
        let symbol = governing.symbol.map(|it| snapshot.graph().symbol(it));
        let needs_review = snapshot.governance().drift.review_of(governing) == Review::NeedsReview;
        let can_warn = !governing.in_prose
            && governing.note.status != Status::Proposed
            && governing.kind.drift_severity(&governing.note) >= Some(Severity::Warning);
        Self {
            label: symbol.map_or_else(|| path.to_owned(), |it| it.qualified_name()),
            span: symbol.map(|it| it.definition.span).unwrap_or_default(),
            needs_review,
            is_warning: needs_review && can_warn,
            at: AnchorRef {
                note: governing.note.key.clone(),
                anchor: governing.anchor.to_string(),
                path: path.into(),
            },
        }
    }
}
