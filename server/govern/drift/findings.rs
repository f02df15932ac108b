//! Compares anchored code with its baseline, and says what needs review.

use std::sync::Arc;

use super::baseline::Baseline;
use super::record::{Reviewed, record_path};
use crate::govern::history::origins::Origin;
use crate::govern::{
    Anchor, AnchorKind, ChangeKind, Code, FileChange, Finding, Governance, Governing, Place,
    Review, Severity, Target,
};
use crate::notes::{Drift, Note};

/// A scope that more notes than this share says little of any one, so one finding speaks for all.
const MAX_TIED: usize = 3;

impl Governance {
    pub fn review(&self, anchor: &Anchor, target: &Target) -> Review {
        match anchor.drift_severity() {
            Some(_) => self.compare(anchor, target).0,
            None => Review::Untracked,
        }
    }

    /// The review state behind a `Governing`. The first call may ask git.
    pub fn review_of(&self, governing: &Governing) -> Review {
        let links = self.links(&governing.path);
        let is_behind = |it: &&Arc<Anchor>| {
            Arc::ptr_eq(&it.note, &governing.note) && *it.key() == *governing.anchor
        };
        let anchor = links.tracked.iter().find(is_behind);
        let target = anchor.and_then(|it| {
            it.targets
                .iter()
                .find(|target| target.path == governing.path)
        });
        anchor
            .zip(target)
            .map_or(Review::Untracked, |(anchor, target)| {
                self.review(anchor, target)
            })
    }

    /// The most urgent state among a note's anchors.
    pub fn review_of_note(&self, note: &Arc<Note>) -> Review {
        let anchors = self.tracked_anchors(note);
        let reviews = anchors
            .iter()
            .flat_map(|it| it.targets.iter().map(|target| self.review(it, target)));
        reviews.max().unwrap_or(Review::Untracked)
    }

    /// The anchors of a note that keep a baseline. Unlike `anchors`, it lists no other scope's files.
    pub fn tracked_anchors(&self, note: &Note) -> Vec<Arc<Anchor>> {
        let catalog = self.catalog();
        let tracks_scopes = AnchorKind::Scope.drift_severity(note).is_some();
        let entries = catalog
            .of_note(note)
            .filter(|&id| tracks_scopes || !self.is_wide(&catalog.entries[id]));
        let anchors = entries.filter_map(|id| self.anchor(id));
        anchors.filter(|it| it.drift_severity().is_some()).collect()
    }

    fn compare(&self, anchor: &Anchor, target: &Target) -> (Review, Baseline) {
        let baseline = self.baseline(anchor, target);
        let review = match &baseline {
            Baseline::Recorded(old) | Baseline::Committed(old, _)
                if !self.is_unchanged(old, target, anchor.kind) =>
            {
                Review::NeedsReview
            }
            Baseline::Damaged(_) => Review::NeedsReview,
            Baseline::Unknown(_) => Review::Unconfirmed,
            _ if !self.lost_parts(anchor, target).is_empty() => Review::NeedsReview,
            _ => Review::Current,
        };
        (review, baseline)
    }

    /// The drift under some anchors, in one file or in all. With a base, only what is new since.
    pub(in crate::govern) fn drift_findings(
        &self,
        anchors: &[Arc<Anchor>],
        path: Option<&str>,
        base: Option<&Self>,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for anchor in anchors {
            for target in anchor
                .targets
                .iter()
                .filter(|it| path.is_none_or(|path| *it.path == *path))
            {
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
        findings
    }

    fn drift_finding(
        &self,
        anchor: &Anchor,
        target: &Target,
        base: Option<&Self>,
    ) -> Option<Finding> {
        let note = &anchor.note;
        let mut severity = anchor.drift_severity()?;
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
            // A teammate without the tool has no other way to answer.
            let old = base.notes().get(&note.key);
            if old.is_none_or(|old| {
                !old.slice(old.span)
                    .lines()
                    .eq(note.slice(note.span).lines())
            }) {
                severity = severity.min(Severity::Info);
            }
        }
        let (label, subject) = (note.label(), subject(anchor, target));
        let message = match &baseline {
            Baseline::Damaged(how) => {
                format!("the review record of {label}, {}, {how}", record_path(note))
            }
            Baseline::Unknown(why) if review == Review::Unconfirmed => {
                format!("{label} was never confirmed for {subject}, and {why}")
            }
            Baseline::Committed(..) => format!(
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
        let mut help = format!(
            "if the note still holds, run `precedent confirm {}`",
            self.argument_for(note)
        );
        if code == Code::Unconfirmed && self.is_shallow() {
            help.push_str(
                " and commit the record, or fetch the history with `git fetch --unshallow`",
            );
        } else if code == Code::NeedsReview {
            help.push_str("; if not, change the code or the note");
        }
        let mut finding = Finding::new(code, severity, target.place(message))
            .of_note(note)
            .with_help(help);
        finding.symbol = target.name.clone();
        finding.anchor = Some(anchor.key().to_owned());
        finding.related.push(Place::in_note(
            note,
            &anchor.written,
            format!("anchored by {label}"),
        ));
        Some(finding)
    }

    fn differs_from(&self, base: &Self, anchor: &Anchor, target: &Target) -> bool {
        let old = base
            .head()
            .and_then(|commit| self.target_in(commit, anchor, target).ok()?);
        let was_in_base = |part: &Reviewed| base.exists(&part.path, part.name.as_deref());
        !old.is_some_and(|old| self.is_unchanged(&old, target, anchor.kind))
            || self.lost_parts(anchor, target).iter().any(was_in_base)
    }

    /// Reminds of the narrowest scope around a changed file. Nothing is stored, so the reminder
    /// goes with the change.
    pub(in crate::govern) fn scope_findings(
        &self,
        change: &FileChange,
        base: Option<&Self>,
    ) -> Vec<Finding> {
        let is_edit = change.top_level_changed || !change.symbols.is_empty();
        if matches!(change.kind, ChangeKind::Added | ChangeKind::Removed)
            || !is_edit
            || self.notes().is_note_path(&change.path)
        {
            return Vec::new();
        }
        let links = self.links(&change.path);
        let may_drift = |it: &&Governing| {
            it.kind == AnchorKind::Scope
                && it.note.drift != Some(Drift::Off)
                && !it.note.is_external()
        };
        let mut scopes = links.file.iter().filter(may_drift).peekable();
        let narrowest = scopes.peek().map(|it| it.narrowness);
        let is_older = |note: &Note| match base {
            Some(base) => base.notes().get(&note.key).is_some(),
            None => !matches!(self.origin(note), Origin::Uncommitted),
        };
        let tied: Vec<_> = scopes
            .take_while(|it| Some(it.narrowness) == narrowest)
            .filter(|it| is_older(&it.note))
            .collect();
        let findings = tied
            .iter()
            .filter_map(|scope| self.scope_finding(scope, change, &links.tracked));
        if tied.len() <= MAX_TIED {
            return findings.collect();
        }
        let for_all = |finding: Finding| Finding {
            message: format!(
                "{}; {} other notes have as narrow a scope",
                finding.message,
                tied.len() - 1
            ),
            help: Some(
                "`precedent review` lists them; there is nothing to confirm for a scope".to_owned(),
            ),
            ..finding
        };
        findings.take(1).map(for_all).collect()
    }

    /// On the first change that none of the note's tracked anchors answers for.
    fn scope_finding(
        &self,
        scope: &Governing,
        change: &FileChange,
        tracked: &[Arc<Anchor>],
    ) -> Option<Finding> {
        let note = &scope.note;
        let own = tracked
            .iter()
            .filter(|it| Arc::ptr_eq(&it.note, note))
            .flat_map(|anchor| {
                let here = anchor.targets.iter().filter(|it| it.path == change.path);
                here.map(|target| (anchor.kind, target.name.as_deref()))
            });
        let own: Vec<_> = own.collect();
        if own.iter().any(|(_, name)| name.is_none()) {
            return None;
        }
        let is_tracked = |changed: &str| {
            own.iter().any(
                |&(kind, name)| match name.and_then(|name| changed.strip_prefix(name)) {
                    Some(rest) => {
                        rest.is_empty() || (kind == AnchorKind::Symbol && rest.starts_with('.'))
                    }
                    None => false,
                },
            )
        };
        let first = change.symbols.iter().find(|it| !is_tracked(&it.name));
        if first.is_none() && !change.top_level_changed {
            return None;
        }
        let target = match first.and_then(|it| it.symbol) {
            Some(symbol) => Target::of_symbol(self.graph().symbol(symbol)),
            None => Target::of_file(change.path.clone()),
        };
        let message = format!(
            "this change is in the scope of {}: {}",
            note.label(),
            note.title.value
        );
        let mut finding = Finding::new(Code::NeedsReview, Severity::Info, target.place(message))
            .of_note(note)
            .with_help("check that it follows the note; there is nothing to confirm for a scope");
        finding.symbol = target.name;
        finding.matched = scope.anchor.to_string();
        let catalog = self.catalog();
        let written = catalog
            .find(note, &scope.anchor)
            .map(|id| &catalog.entries[id].written);
        finding.related.extend(
            written.map(|it| Place::in_note(note, it, format!("the scope of {}", note.label()))),
        );
        Some(finding)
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
