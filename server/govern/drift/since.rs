//! Anchored code as it was at its review, beside what it is now.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::baseline::Baseline;
use super::record::Reviewed;
use crate::govern::print::Unit;
use crate::govern::{Governance, Review, Target};
use crate::notes::Note;
use crate::syntax::{FileFacts, Span};

#[derive(Clone, Debug)]
pub(crate) struct SinceReview {
    pub target: Target,
    /// The whole file at the review, and the anchored part of it.
    pub before: Arc<str>,
    pub before_span: Span,
    pub after: Arc<str>,
    pub after_span: Span,
}

impl SinceReview {
    /// The anchored part alone, as a unified diff.
    pub(crate) fn unified(&self) -> String {
        let before = whole_lines(&self.before, self.before_span);
        let after = whole_lines(&self.after, self.after_span);
        let address = self.target.address();
        similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .header(
                &format!("{address} (reviewed)"),
                &format!("{address} (now)"),
            )
            .to_string()
    }
}

impl Governance {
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
            .catalog()
            .find(note, anchor)
            .and_then(|id| self.anchor(id));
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
        let old = match anchor
            .drift_severity()
            .map(|_| self.baseline(&anchor, target))
        {
            Some(Baseline::Recorded(old) | Baseline::Committed(old)) => Some(old),
            Some(Baseline::Unknown(why)) => {
                bail!("{label} has no baseline for {}: {why}", target.label())
            }
            Some(Baseline::Damaged(how)) => bail!("the review record of {label} {how}"),
            Some(Baseline::Absent) if self.is_new_part(&anchor, target) => None,
            Some(Baseline::Absent) | None => {
                let old = self
                    .head()
                    .and_then(|head| self.target_in(head, &anchor, target).ok()?);
                Some(old.with_context(|| format!("{} is newer than {label}", target.label()))?)
            }
        };
        let as_reviewed = |old: Reviewed| {
            let read = |blob| Some((self.old_text(blob)?, self.old_blob(blob, &old.path)?));
            let gone = || {
                format!(
                    "git does not have {} as it was at the review of {label}",
                    old.path
                )
            };
            let (text, file) = old.blob.as_ref().and_then(read).with_context(gone)?;
            let span = span_of(&text, file.facts.as_deref(), old.name.as_deref());
            anyhow::Ok((text, span))
        };
        let (before, before_span) = old.map(as_reviewed).transpose()?.unwrap_or_default();
        let after = self
            .source()
            .read(&target.path)
            .with_context(|| target.path.to_string())?;
        let facts = target.symbol.map(|it| &**self.graph().facts(it.file));
        Ok(SinceReview {
            after_span: span_of(&after, facts, target.name.as_deref()),
            target: target.clone(),
            before,
            before_span,
            after,
        })
    }
}

fn span_of(text: &str, facts: Option<&FileFacts>, name: Option<&str>) -> Span {
    let of_symbol = facts
        .zip(name)
        .and_then(|(facts, name)| Some(Unit::named(facts, name)?.span(facts)));
    of_symbol.unwrap_or(Span::new(0, text.len()))
}

/// The lines that a span touches, each ended by `\n`.
fn whole_lines(text: &str, span: Span) -> String {
    let before = text.get(..span.start as usize).unwrap_or_default();
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let lines = Span::new(start, span.end as usize).slice(text).lines();
    lines.flat_map(|line| [line, "\n"]).collect()
}
