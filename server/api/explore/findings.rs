//! What `check` answers, each finding tied to its note, its rule and the diff that it is about.

use rayon::prelude::*;
use serde::Serialize;

use super::Disclosure;
use super::interner::Interner;
use super::notes::Notes;
use crate::api::check::diff_behind;
use crate::govern::{Code, Finding};
use crate::notes::Note;
use crate::workspace::Snapshot;

/// The most lines of one diff that the page holds.
const DIFF_LINES: usize = 2_000;

pub(super) struct Findings {
    pub all: Vec<Tied>,
    pub diffs: Interner<Diff>,
}

#[derive(Serialize)]
pub(super) struct Tied {
    #[serde(flatten)]
    pub finding: Finding,
    pub note_index: Option<usize>,
    pub invariant_index: Option<usize>,
    diff_index: Option<usize>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub(super) struct Diff {
    /// A unified diff, or why there is none.
    text: String,
    left_out: usize,
}

impl Findings {
    pub(super) fn new(snapshot: &Snapshot, notes: &Notes, disclosure: Disclosure) -> Self {
        let has_source = disclosure != Disclosure::NoSource;
        let findings = snapshot.governance().findings();
        let diff = |it: &Finding| has_source.then(|| diff_of(snapshot, it)).flatten();
        let found: Vec<_> = findings.par_iter().map(diff).collect();
        let mut diffs = Interner::default();
        let tie = |(finding, diff): (&Finding, Option<Diff>)| {
            let note = finding
                .note_key
                .as_ref()
                .and_then(|it| snapshot.notes().get(it));
            let invariant_index = note.and_then(|it| invariant_of(it, finding));
            let mut finding = finding.clone();
            if let Some(note) = note.filter(|_| !has_source) {
                drop_quotation(&mut finding, note);
            }
            Tied {
                finding,
                note_index: note.map(|it| notes.index(it)),
                invariant_index,
                diff_index: diff.map(|it| diffs.number(it)),
            }
        };
        let all = findings.iter().zip(found).map(tie).collect();
        Self { all, diffs }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|it| &*it.finding.path)
    }
}

fn diff_of(snapshot: &Snapshot, finding: &Finding) -> Option<Diff> {
    let whole = diff_behind(snapshot, finding)?;
    let mut lines = whole.split_inclusive('\n');
    Some(Diff {
        text: lines.by_ref().take(DIFF_LINES).collect(),
        left_out: lines.count(),
    })
}

/// The invariant whose rule a finding points back at.
fn invariant_of(note: &Note, finding: &Finding) -> Option<usize> {
    let place = finding.related.first().filter(|it| *it.path == note.path)?;
    let mut invariants = note.invariants.iter();
    invariants.position(|it| it.rules.iter().any(|rule| rule.key.span == place.span))
}

/// A rule's finding starts by quoting the code, and goes on with the rule.
fn drop_quotation(finding: &mut Finding, note: &Note) {
    if matches!(finding.code, Code::Violation | Code::Undetermined) {
        let against = format!(", against {}: ", note.label());
        let rule = finding.message.rsplit_once(&against).map_or("", |it| it.1);
        let verb = if finding.code == Code::Violation {
            "is"
        } else {
            "may be"
        };
        finding.message = format!("this code {verb} against {}: {rule}", note.label());
    }
}
