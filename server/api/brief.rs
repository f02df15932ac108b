//! A governing note in brief, as answers about code give it.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{one_line, some_of};
use crate::govern::{AnchorKind, Governing, Review};
use crate::notes::{Kind, Severity, Status};
use crate::workspace::Snapshot;

/// The most characters that a summary or an invariant takes in text.
const SENTENCE: usize = 240;
/// The most invariants that a note shows in text.
const INVARIANTS: usize = 5;
/// A dozen notes may all say `src/**`, so only this many of the narrowest scopes are spelt out.
const NEAREST_SCOPES: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NoteBrief {
    pub id: String,
    /// It governs what the code calls, not the code itself.
    pub indirect: bool,
    #[serde(skip)]
    pub label: String,
    pub title: String,
    pub kind: Kind,
    pub status: Status,
    pub path: String,
    pub summary: String,
    pub recurrences: u32,
    #[serde(skip)]
    recurrence_mark: Option<String>,
    /// The closest way in which it names the code.
    pub anchor: AnchorKind,
    /// The symbols, files and scopes that it is on.
    pub on: Vec<String>,
    pub review: Review,
    /// Those that apply to the code, the most severe first.
    pub invariants: Vec<InvariantBrief>,
    #[serde(skip)]
    is_near: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct InvariantBrief {
    pub rule: String,
    pub severity: Severity,
}

impl NoteBrief {
    /// Each note once: direct before indirect, then recurring incidents, blocking notes and other
    /// incidents, and otherwise the closest first.
    pub(crate) fn all(
        snapshot: &Snapshot,
        governing: impl IntoIterator<Item = Governing>,
    ) -> Vec<Self> {
        Self::gather(snapshot, governing, &|it| {
            snapshot.governance().drift.review_of(it)
        })
    }

    /// As [`Self::all`], without asking git whether the notes need review.
    pub(crate) fn all_without_review(
        snapshot: &Snapshot,
        governing: impl IntoIterator<Item = Governing>,
    ) -> Vec<Self> {
        Self::gather(snapshot, governing, &|_| Review::Untracked)
    }

    fn gather(
        snapshot: &Snapshot,
        governing: impl IntoIterator<Item = Governing>,
        review_of: &dyn Fn(&Governing) -> Review,
    ) -> Vec<Self> {
        let mut governing: Vec<_> = governing.into_iter().collect();
        let graph = snapshot.graph();
        let is_product = |path: &str| graph.file(path).is_some_and(|it| !graph.is_test_file(it));
        governing.sort_by_cached_key(|it| {
            (
                it.indirect,
                it.kind,
                !is_product(&it.path),
                Reverse(it.narrowness),
            )
        });
        let (mut briefs, mut places) = (Vec::<Self>::new(), FxHashMap::default());
        let mut seen = FxHashSet::default();
        for governing in &governing {
            let place = *places.entry(&governing.note.key).or_insert_with(|| {
                briefs.push(Self::new(snapshot, governing));
                briefs.len() - 1
            });
            if governing.indirect == briefs[place].indirect
                && seen.insert((place, &governing.path, governing.symbol, &governing.anchor))
            {
                briefs[place].add(snapshot, governing, review_of(governing));
            }
        }
        for brief in &mut briefs {
            let mut seen = FxHashSet::default();
            brief.on.retain(|it| seen.insert(it.clone()));
        }
        let scopes = briefs.iter_mut().filter(|it| it.is_background());
        scopes.take(NEAREST_SCOPES).for_each(|it| it.is_near = true);
        Self::ranked(briefs)
    }

    /// Each note once, in the order of [`Self::all`].
    pub(crate) fn ranked(mut briefs: Vec<Self>) -> Vec<Self> {
        briefs.sort_by_key(|it| {
            (
                it.indirect,
                !it.is_recurring(),
                !it.is_blocking(),
                it.kind != Kind::Incident,
            )
        });
        let mut seen = FxHashSet::default();
        briefs.retain(|it| seen.insert((it.path.clone(), it.id.clone())));
        briefs
    }

    /// How many of some ranked notes to put above an answer that is about something else: a few,
    /// and all up to the last that names the code itself.
    pub(crate) fn worth_listing(briefs: &[Self]) -> usize {
        let last_close = briefs
            .iter()
            .rposition(|it| !it.indirect && it.anchor < AnchorKind::File);
        last_close.map_or(0, |at| at + 1).max(NEAREST_SCOPES)
    }

    pub(crate) fn is_blocking(&self) -> bool {
        self.invariants
            .iter()
            .any(|it| it.severity == Severity::Blocking)
    }

    pub(crate) fn is_recurring(&self) -> bool {
        self.recurrence_mark.is_some()
    }

    /// Whether it is one of many that only cover a folder that the code is in, and asks nothing definite.
    pub(crate) fn is_background(&self) -> bool {
        !self.is_near && self.is_plain()
    }

    fn is_plain(&self) -> bool {
        self.invariants.is_empty() && self.kind != Kind::Incident
    }

    /// What sets it apart from an accepted, current decision, as ` [incident, needs review]`.
    pub(crate) fn marks(&self) -> String {
        let marks = [
            self.indirect.then(|| "indirect".to_owned()),
            (self.kind != Kind::Decision).then(|| self.kind.to_string()),
            self.recurrence_mark.clone(),
            (self.status != Status::Accepted).then(|| self.status.to_string()),
            (self.review == Review::NeedsReview).then(|| "needs review".to_owned()),
        ];
        let marks: Vec<_> = marks.into_iter().flatten().collect();
        if marks.is_empty() {
            String::new()
        } else {
            format!(" [{}]", marks.join(", "))
        }
    }

    /// The summary and the invariants, a line each.
    pub(crate) fn details(&self) -> Vec<String> {
        let is_remote = self.is_plain() && (self.indirect || !self.is_near);
        let has_summary = !self.summary.is_empty() && !is_remote;
        let summary = has_summary.then(|| one_line(&self.summary, SENTENCE));
        let rules = (self.invariants.iter().take(INVARIANTS))
            .map(|it| format!("{}: {}", it.severity, one_line(&it.rule, SENTENCE)));
        let rest = self.invariants.len().saturating_sub(INVARIANTS);
        let rest = (rest > 0).then(|| format!("and {rest} more in the note"));
        summary.into_iter().chain(rules).chain(rest).collect()
    }

    fn new(snapshot: &Snapshot, governing: &Governing) -> Self {
        let note = &governing.note;
        Self {
            id: note.id.clone(),
            indirect: governing.indirect,
            label: note.label(),
            title: note.title.value.clone(),
            kind: note.kind,
            status: snapshot.notes().status(note),
            path: note.path.clone(),
            summary: note.summary.clone(),
            recurrences: note.recurrences,
            recurrence_mark: note.recurrence_mark(),
            anchor: governing.kind,
            on: Vec::new(),
            review: Review::Untracked,
            invariants: Vec::new(),
            is_near: governing.kind != AnchorKind::Scope,
        }
    }

    fn add(&mut self, snapshot: &Snapshot, governing: &Governing, review: Review) {
        let on = match (governing.symbol, governing.kind) {
            (Some(symbol), _) => snapshot.graph().symbol(symbol).qualified_name(),
            (None, AnchorKind::Scope) => governing.anchor.to_string(),
            (None, _) => governing.path.to_string(),
        };
        self.on.push(on);
        self.review = self.review.max(review);
        for invariant in snapshot.governance().anchors.invariants_on(governing, None) {
            let brief = InvariantBrief {
                rule: invariant.text.value.clone(),
                severity: invariant.severity,
            };
            if !self.invariants.contains(&brief) {
                self.invariants.push(brief);
            }
        }
        self.invariants.sort_by_key(|it| Reverse(it.severity));
    }
}

impl fmt::Display for NoteBrief {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, on) = (one_line(&self.title, SENTENCE), some_of(&self.on, 3));
        write!(out, "{}: {title}{}, on {on}", self.label, self.marks())?;
        if !self.is_background() {
            write!(out, " ({})", self.path)?;
        }
        self.details()
            .iter()
            .try_for_each(|line| write!(out, "\n  {line}"))
    }
}
