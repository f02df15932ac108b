//! A linked note in brief, as answers about code give it.

use std::cmp::Reverse;
use std::fmt;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};

use super::{one_line, some_of};
use crate::govern::{AnchorKind, Governing, Review};
use crate::graph::SymbolId;
use crate::links::{Evidence, Link, Ranker, Sentence};
use crate::notes::{Invariant, Kind, Severity, Status};
use crate::revision::FileChange;
use crate::workspace::{Comparison, Snapshot};

/// The most characters that a summary or an invariant takes in text.
const SENTENCE: usize = 240;
/// The most invariants that a note shows in text.
const INVARIANTS: usize = 5;
/// A dozen notes may all say `src/**`, so only this many of the narrowest scopes are spelt out.
const NEAREST_SCOPES: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NoteBrief {
    pub id: String,
    /// Whether it is put before the reader. The others are only the next best.
    pub strong: bool,
    pub declared: bool,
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
    /// The closest way in which it names the code, if it does.
    #[serde(serialize_with = "kind_or_inferred")]
    pub anchor: Option<AnchorKind>,
    pub reason: String,
    pub sentence: Option<Sentence>,
    /// The symbols, files and scopes that it is on.
    pub on: Vec<String>,
    pub review: Review,
    /// Those that apply to the code, the most severe first.
    pub invariants: Vec<InvariantBrief>,
    score: f32,
    evidence: Evidence,
    #[serde(skip)]
    is_near: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct InvariantBrief {
    pub rule: String,
    #[serde(skip)]
    pub is_markdown: bool,
    pub severity: Severity,
}

impl NoteBrief {
    /// In the ranker's order, but for the most urgent: recurring incidents, blocking notes and other
    /// incidents.
    pub(crate) fn all(snapshot: &Snapshot, links: &[Link]) -> Vec<Self> {
        Self::gather(snapshot, links, &|it| {
            snapshot.governance().drift.review_of(it)
        })
    }

    /// As [`Self::all`], without asking git whether the notes need review.
    pub(crate) fn all_without_review(snapshot: &Snapshot, links: &[Link]) -> Vec<Self> {
        Self::gather(snapshot, links, &|_| Review::Untracked)
    }

    /// The strong links of some symbols.
    pub(crate) fn on_symbols(snapshot: &Snapshot, symbols: &[SymbolId]) -> Vec<Self> {
        let mut links = Ranker::new(snapshot).on_code(&[], symbols);
        links.retain(|it| it.is_strong);
        Self::all(snapshot, &links)
    }

    /// The notes still in force that governed the symbols which a change removes.
    pub(crate) fn of_removed(
        comparison: &Comparison,
        after: &Snapshot,
        changes: &[FileChange],
    ) -> Result<Vec<Self>> {
        let (notes, mut symbols) = (after.notes(), changes.iter().flat_map(|it| &it.symbols));
        if notes.is_empty() || symbols.all(|it| it.symbol.is_some()) {
            return Ok(Vec::new());
        }
        let before = comparison.old()?;
        let mut links = Ranker::hurried(before).on_removed(changes);
        links.retain(|it| notes.get(&it.note.key).is_some_and(|it| notes.governs(it)));
        Ok(Self::all_without_review(before, &links))
    }

    fn gather(
        snapshot: &Snapshot,
        links: &[Link],
        review_of: &dyn Fn(&Governing) -> Review,
    ) -> Vec<Self> {
        let brief = |link: &Link| {
            let mut brief = Self::new(snapshot, link);
            for anchor in &link.anchors {
                let review = link.is_strong.then(|| review_of(anchor));
                brief.add(snapshot, anchor, review.unwrap_or(Review::Untracked));
            }
            let mut seen = FxHashSet::default();
            brief.on.retain(|it| seen.insert(it.clone()));
            brief
        };
        let mut briefs: Vec<_> = links.iter().map(brief).collect();
        let scopes = briefs.iter_mut().filter(|it| it.is_background());
        scopes.take(NEAREST_SCOPES).for_each(|it| it.is_near = true);
        Self::ranked(briefs)
    }

    /// Each note once, in the order of [`Self::all`].
    pub(crate) fn ranked(mut briefs: Vec<Self>) -> Vec<Self> {
        briefs.sort_by_key(|it| {
            let is_incident = it.kind == Kind::Incident;
            let urgency = (
                it.indirect,
                !it.is_recurring(),
                !it.is_blocking(),
                !is_incident,
            );
            (!it.strong, it.strong.then_some(urgency))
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
            .rposition(|it| !it.indirect && it.anchor.is_some_and(|it| it < AnchorKind::File));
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

    /// The summary, the sentence that bears on the code, the reason and the invariants, a line each.
    pub(crate) fn details(&self) -> Vec<String> {
        let is_remote = self.is_plain() && (self.indirect || !self.is_near);
        let has_summary = !self.summary.is_empty() && !is_remote;
        let summary = has_summary.then(|| one_line(&self.summary, SENTENCE));
        let rules = (self.invariants.iter().take(INVARIANTS))
            .map(|it| format!("{}: {}", it.severity, one_line(&it.rule, SENTENCE)));
        let rest = self.invariants.len().saturating_sub(INVARIANTS);
        let rest = (rest > 0).then(|| format!("and {rest} more in the note"));
        // An anchor speaks for itself, but an inferred link must show its grounds.
        let is_explained = !self.declared && !self.indirect;
        let sentence = (self.sentence.iter().map(|it| &it.text))
            .filter(|_| !is_remote)
            .map(|it| format!("on this code: {it}"));
        let reason = is_explained.then(|| format!("why: {}", self.reason));
        let lines = summary.into_iter().chain(sentence).chain(reason);
        lines.chain(rules).chain(rest).collect()
    }

    fn new(snapshot: &Snapshot, link: &Link) -> Self {
        let (note, explanation) = (&link.note, link.explain(snapshot.graph()));
        let is_anchored = !link.anchors.is_empty();
        let mut brief = Self {
            id: note.id.clone(),
            strong: link.is_strong,
            declared: link.is_declared,
            indirect: link.is_indirect(),
            label: note.label(),
            title: note.title.value.clone(),
            kind: note.kind,
            status: snapshot.notes().status(note),
            path: note.path.clone(),
            summary: note.summary.clone(),
            recurrences: note.recurrences,
            recurrence_mark: note.recurrence_mark(),
            anchor: link.anchor_kind(),
            reason: explanation.reason,
            sentence: explanation.sentence,
            on: explanation
                .on
                .into_iter()
                .filter(|_| !is_anchored)
                .collect(),
            review: Review::Untracked,
            invariants: Vec::new(),
            score: link.score,
            evidence: link.evidence,
            is_near: !link.is_scope(),
        };
        if !is_anchored && !note.declares_anchors() {
            brief.add_invariants(&note.invariants);
        }
        brief
    }

    fn add(&mut self, snapshot: &Snapshot, governing: &Governing, review: Review) {
        let on = match (governing.symbol, governing.kind) {
            (Some(symbol), _) => snapshot.graph().symbol(symbol).qualified_name(),
            (None, AnchorKind::Scope) => governing.anchor.to_string(),
            (None, _) => governing.path.to_string(),
        };
        self.on.push(on);
        self.review = self.review.max(review);
        self.add_invariants(snapshot.governance().anchors.invariants_on(governing, None));
    }

    fn add_invariants<'n>(&mut self, invariants: impl IntoIterator<Item = &'n Invariant>) {
        for invariant in invariants {
            let brief = InvariantBrief {
                rule: invariant.text.value.clone(),
                is_markdown: invariant.is_markdown,
                severity: invariant.severity,
            };
            if !self.invariants.contains(&brief) {
                self.invariants.push(brief);
            }
        }
        self.invariants.sort_by_key(|it| Reverse(it.severity));
    }
}

fn kind_or_inferred<S: Serializer>(kind: &Option<AnchorKind>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(kind.map_or("inferred", AnchorKind::as_str))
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
