//! Anchored code as it was at its review, beside what it is now.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, DiffTag, TextDiff};

use super::DriftCheck;
use super::review::TargetState;
use crate::govern::baselines::Baseline;
use crate::govern::{Anchor, AnchorKind, Review, Target};
use crate::graph::Address;
use crate::notes::Note;
use crate::revision::{CodeVersion, Extent, Location, Revision, SymbolParts};
use crate::syntax::{FileFacts, Span};

const CONTEXT_LINES: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct SinceReview {
    pub target: Target,
    /// The whole file at the review, and the anchored part of it.
    pub before: Arc<str>,
    pub before_span: Span,
    pub after: Arc<str>,
    pub after_span: Span,
    /// The lines of doc comments, counted from 0, before and after.
    doc_lines: [Vec<Range<usize>>; 2],
}

impl SinceReview {
    /// The anchored part alone, as a unified diff to be read. Hunks that change only a doc comment come
    /// last, so that they do not push the code out of sight.
    pub(crate) fn unified(&self) -> String {
        let before = whole_lines(&self.before, self.before_span);
        let after = whole_lines(&self.after, self.after_span);
        let diff = TextDiff::from_lines(&before, &after);
        let above = [
            lines_above(&self.before, self.before_span),
            lines_above(&self.after, self.after_span),
        ];
        let is_in_doc = |side: usize, mut lines: Range<usize>| {
            lines.all(|line| {
                self.doc_lines[side]
                    .iter()
                    .any(|it| it.contains(&(above[side] + line)))
            })
        };
        let is_doc_only = |it: &DiffOp| {
            it.tag() == DiffTag::Equal
                || (is_in_doc(0, it.old_range()) && is_in_doc(1, it.new_range()))
        };
        let mut hunks = String::new();
        let mut groups = diff.grouped_ops(CONTEXT_LINES);
        groups.sort_by_key(|hunk| hunk.iter().all(is_doc_only));
        for hunk in groups {
            let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
            // The lines are numbered as in their files.
            let header = UnifiedHunkHeader::new(&[DiffOp::Replace {
                old_index: above[0] + first.old_range().start,
                old_len: last.old_range().end - first.old_range().start,
                new_index: above[1] + first.new_range().start,
                new_len: last.new_range().end - first.new_range().start,
            }]);
            hunks += &format!("{header}\n");
            let changes = hunk.iter().flat_map(|it| diff.iter_changes(it));
            hunks.extend(changes.map(|it| format!("{}{}", it.tag(), it.value())));
        }
        let address = self.target.address();
        match hunks.is_empty() {
            true => hunks,
            false => format!("--- {address} (reviewed)\n+++ {address} (now)\n{hunks}"),
        }
    }
}

impl DriftCheck {
    /// The code under an anchor then and now. `path` picks among the files of one anchor; without
    /// it, the first that needs review is taken. A scope is compared with HEAD.
    pub(crate) fn since_review(
        &self,
        note: &Arc<Note>,
        anchor: &str,
        path: Option<&str>,
    ) -> Result<SinceReview> {
        let label = note.label();
        let found = self
            .catalog
            .find(note, anchor)
            .and_then(|id| self.anchors.anchor(id));
        let anchor = found.with_context(|| format!("{label} has no anchor `{anchor}`"))?;
        let targets = anchor.governed();
        let target = (targets.iter().find(|it| Some(&*it.path) == path))
            .or_else(|| {
                targets
                    .iter()
                    .find(|it| self.review(&anchor, it) == Review::NeedsReview)
            })
            .or(targets.first())
            .with_context(|| {
                format!(
                    "`{}` in {label} does not name one piece of code",
                    anchor.key()
                )
            })?;
        let baseline = anchor
            .drift_severity()
            .map(|_| self.compare(&anchor, target));
        if let Some(state) = baseline.as_ref().filter(|it| !it.has_changed)
            && let Some(since) = self.since_dependency(&anchor, target, state)
        {
            return Ok(since);
        }
        let old = match baseline.map(|it| it.baseline) {
            Some(Baseline::Recorded(old, _) | Baseline::Committed(old, _)) => Some(old),
            Some(Baseline::Unknown(why)) => {
                bail!("{label} has no baseline for {}: {why}", target.label())
            }
            Some(Baseline::Damaged(how)) => bail!("the review record of {label} {how}"),
            Some(Baseline::New) if self.is_new_part(&anchor, target) => None,
            Some(Baseline::New) | None => {
                let old =
                    self.baselines()
                        .target_in(&self.anchors.uncommitted.old, &anchor, target)?;
                Some(old.with_context(|| format!("{} is newer than {label}", target.label()))?)
            }
        };
        self.side_by_side(old, target).with_context(|| {
            format!(
                "git does not have {} as it was at the review of {label}",
                target.path
            )
        })
    }

    /// If only what a target rests on has changed: its first such constant or helper. For an import,
    /// or a statement that alters a constant, it is the whole file.
    fn since_dependency(
        &self,
        anchor: &Anchor,
        target: &Target,
        state: &TargetState,
    ) -> Option<SinceReview> {
        let first = state.dependencies.changed.first()?;
        let (graph, old) = (&self.current.graph, state.baseline.code()?);
        let whole_file = |old: &CodeVersion, path: &Arc<str>| {
            let old = CodeVersion {
                location: Location::of_file(old.location.path.clone()),
                ..old.clone()
            };
            self.side_by_side(Some(old), &Target::of_file(path.clone()))
                .ok()
        };
        let Some(location) = self.baselines().dependencies.labelled(target, first) else {
            return whole_file(old, &target.path);
        };
        let revision = match &old.blob {
            Some(blob) if location.path == old.location.path => {
                self.current.revision().of_blob(blob)
            }
            _ => self
                .baselines()
                .revision_of(&anchor.entry, &state.baseline)
                .ok()?,
        };
        let address = Address {
            path: Some(&location.path),
            name: location.name.as_deref()?,
        };
        let then = revision.code(&location, Extent::Whole).ok()?;
        let now = self
            .current
            .revision()
            .code(&location, Extent::Whole)
            .ok()??;
        if then
            .as_ref()
            .is_some_and(|it| it.fingerprints == now.fingerprints)
        {
            return whole_file(&then?, &location.path);
        }
        let today = Target::of_symbol(graph.symbol(*graph.find_address(address).first()?));
        self.side_by_side(then, &today).ok()
    }

    fn side_by_side(&self, old: Option<CodeVersion>, target: &Target) -> Result<SinceReview> {
        let today = self.current.revision();
        let read = |revision: &Revision, Location { path, name }: &Location| {
            let (text, file) = revision
                .text(path)?
                .zip(revision.file(path)?)
                .context("no such file")?;
            let span = span_of(&text, file.facts.as_deref(), name.as_deref());
            anyhow::Ok((
                text,
                span,
                file.facts.as_deref().map(doc_lines).unwrap_or_default(),
            ))
        };
        let as_reviewed = |old: CodeVersion| {
            read(
                &old.blob.map_or(today.clone(), |it| today.of_blob(&it)),
                &old.location,
            )
        };
        ensure!(
            old.as_ref().is_none_or(|it| it.blob.is_some()
                || self.current.has(&it.location)
                    && self
                        .baselines()
                        .is_unchanged(it, target, AnchorKind::Symbol)),
            "its text was never stored"
        );
        let (before, before_span, docs_before) =
            old.map(as_reviewed).transpose()?.unwrap_or_default();
        let (after, after_span, docs_after) = read(&today, &target.location())?;
        Ok(SinceReview {
            target: target.clone(),
            before,
            before_span,
            after,
            after_span,
            doc_lines: [docs_before, docs_after],
        })
    }
}

fn span_of(text: &str, facts: Option<&FileFacts>, name: Option<&str>) -> Span {
    let of_symbol = facts
        .zip(name)
        .and_then(|(facts, name)| Some(SymbolParts::named(facts, name)?.span(facts)));
    of_symbol.unwrap_or(Span::new(0, text.len()))
}

fn doc_lines(facts: &FileFacts) -> Vec<Range<usize>> {
    let docs = facts.definitions.iter().map(|it| it.doc);
    let lines = |doc: Span| facts.line(doc.start) as usize - 1..facts.line(doc.end - 1) as usize;
    docs.filter(|it| !it.range().is_empty())
        .map(lines)
        .collect()
}

fn lines_above(text: &str, span: Span) -> usize {
    let above = text.get(..span.start as usize).unwrap_or_default();
    above.matches('\n').count()
}

/// The lines that a span touches, each ended by `\n`.
fn whole_lines(text: &str, span: Span) -> String {
    let before = text.get(..span.start as usize).unwrap_or_default();
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let lines = Span::new(start, span.end as usize).slice(text).lines();
    lines.flat_map(|line| [line, "\n"]).collect()
}
