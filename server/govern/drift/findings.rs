//! Says what needs review, and what to do about it.

use std::sync::Arc;

use super::baseline::Baseline;
use super::record::{Reviewed, record_path};
use crate::govern::{
    Anchor, AnchorKind, Code, Finding, Governance, Place, Review, Severity, Target,
};
use crate::notes::Note;

impl Governance {
    /// The drift under some anchors, in one file or in all. With a base, only what is new since.
    pub(in crate::govern) fn drift_findings(
        &self,
        anchors: &[Arc<Anchor>],
        path: Option<&str>,
        base: Option<&Self>,
    ) -> Vec<Finding> {
        // A scope has a target for any path that it matches, even that of a deleted file.
        let is_wanted = |it: &&Target| {
            path.is_none_or(|path| *it.path == *path && self.source().contains(path))
        };
        let mut findings = Vec::new();
        for anchor in anchors {
            for target in anchor.targets.iter().filter(is_wanted) {
                findings.extend(self.drift_finding(anchor, target, base));
            }
        }
        // A note that names the same code twice needs one review.
        findings.sort_by(|a, b| {
            (&a.path, &a.symbol, &a.note_key, b.severity).cmp(&(
                &b.path,
                &b.symbol,
                &b.note_key,
                a.severity,
            ))
        });
        findings.dedup_by(|a, b| {
            (&a.path, &a.symbol, &a.note_key) == (&b.path, &b.symbol, &b.note_key)
        });
        if path.is_none() {
            findings.extend(
                anchors
                    .iter()
                    .flat_map(|it| self.deletion_findings(it, base)),
            );
        }
        findings
    }

    /// One for each file that a scope has lost, on the scope in its note.
    pub(in crate::govern) fn deletion_findings(
        &self,
        anchor: &Anchor,
        base: Option<&Self>,
    ) -> Vec<Finding> {
        let note = &anchor.note;
        let mut deleted = self.deleted_files(anchor);
        deleted.retain(|path| base.is_none_or(|base| base.source().contains(path)));
        let finding = |path: Arc<str>| {
            let message = format!(
                "{path} has left `{}`, the scope of {}: {}",
                anchor.key(),
                note.label(),
                note.title.value
            );
            let place = Place::in_note(note, &anchor.written, message);
            let finding =
                Finding::new(Code::NeedsReview, self.severity_since(anchor, base)?, place);
            Some(Finding {
                matched: path.to_string(),
                ..self.on_anchor(finding, anchor)
            })
        };
        deleted.into_iter().filter_map(finding).collect()
    }

    fn drift_finding(
        &self,
        anchor: &Anchor,
        target: &Target,
        base: Option<&Self>,
    ) -> Option<Finding> {
        let note = &anchor.note;
        let severity = self.severity_since(anchor, base)?;
        let (mut review, baseline) = self.compare(anchor, target);
        if review == Review::Current {
            return None;
        }
        if let Some(base) = base {
            let is_newly_damaged =
                self.record(note).fault.is_some() && base.record(note).fault.is_none();
            if !is_newly_damaged && !self.differs_from(base, anchor, target) {
                return None;
            }
            review = Review::NeedsReview;
        }
        let (label, subject) = (note.label(), subject(anchor, target));
        let message = match &baseline {
            Baseline::Damaged(how) => {
                format!("the review record of {label}, {}, {how}", record_path(note))
            }
            Baseline::Unknown(why) if review == Review::Unconfirmed => {
                format!("{label} was never confirmed for {subject}, and {why}")
            }
            Baseline::Absent => format!(
                "{subject} has members here that are newer than {label}: {}",
                note.title.value
            ),
            Baseline::Committed(_) => format!(
                "{subject} has changed since {label} was written: {}",
                note.title.value
            ),
            _ => format!(
                "{subject} has changed since {label} was reviewed: {}",
                note.title.value
            ),
        };
        let (code, severity) = match (review, severity) {
            (Review::NeedsReview, _) => (Code::NeedsReview, severity),
            (_, Severity::Warning) => (Code::Unconfirmed, severity),
            _ => (Code::Unconfirmed, Severity::Hint),
        };
        let finding = Finding::new(code, severity, target.place(message));
        Some(Finding {
            symbol: target.name.clone(),
            ..self.on_anchor(finding, anchor)
        })
    }

    /// To edit the note in the same change is the only answer that a teammate without the tool has.
    fn severity_since(&self, anchor: &Anchor, base: Option<&Self>) -> Option<Severity> {
        let (note, severity) = (&anchor.note, anchor.drift_severity()?);
        let is_same = |old: &Arc<Note>| {
            old.slice(old.span)
                .lines()
                .eq(note.slice(note.span).lines())
        };
        let is_edited = base.is_some_and(|base| !self.note_in(base, note).is_some_and(is_same));
        Some(if is_edited {
            severity.min(Severity::Info)
        } else {
            severity
        })
    }

    /// Ties drift to its anchor, and adds the next step.
    fn on_anchor(&self, finding: Finding, anchor: &Anchor) -> Finding {
        let note = &anchor.note;
        let otherwise = match finding.code {
            Code::NeedsReview => "; if not, change the code or the note",
            _ if self.is_shallow() => {
                " and commit the record, or fetch the history with `git fetch --unshallow`"
            }
            _ => "",
        };
        let help = format!(
            "if the note still holds, run `precedent confirm {}`{otherwise}",
            self.argument_for(note)
        );
        let label = format!("anchored by {}", note.label());
        Finding {
            anchor: Some(anchor.key().to_owned()),
            related: vec![Place::in_note(note, &anchor.written, label)],
            ..finding.of_note(note).with_help(help)
        }
    }

    fn differs_from(&self, base: &Self, anchor: &Anchor, target: &Target) -> bool {
        let old = base
            .head()
            .and_then(|commit| self.target_in(commit, anchor, target).ok()?);
        let was_in_base = |part: &Reviewed| base.exists(&part.path, part.name.as_deref());
        !old.is_some_and(|old| self.is_unchanged(&old, target, anchor.kind))
            || self.lost_parts(anchor, target).iter().any(was_in_base)
    }

    /// The note as a user would name it in a shell.
    fn argument_for(&self, note: &Note) -> String {
        let name = self.short_name(note, "");
        shlex::try_quote(&name).map_or_else(|_| name.clone(), Into::into)
    }
}

fn subject(anchor: &Anchor, target: &Target) -> String {
    match &target.name {
        Some(name) => format!("`{name}`"),
        None if anchor.kind == AnchorKind::Scope => {
            format!("{}, in `{}`,", target.path, anchor.key())
        }
        None => target.path.to_string(),
    }
}
