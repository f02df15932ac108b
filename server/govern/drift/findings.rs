//! Says what needs review, and what to do about it.

use std::sync::Arc;

use super::DriftCheck;
use super::review::TargetState;
use crate::govern::baselines::{Baseline, NoteChange, Record, record_path};
use crate::govern::{Anchor, AnchorKind, Code, Finding, Place, Review, Severity, Target};
use crate::notes::Note;
use crate::revision::{CodeVersion, Diff, Location};

#[derive(PartialEq)]
pub(in crate::govern) enum Alteration {
    None,
    Added,
    /// With the dependencies that changed, if its own code did not.
    Changed(Vec<String>),
    /// The old code could not be read.
    Unknown,
}

impl DriftCheck {
    /// The drift under some anchors, in one file or in all. With a diff, only what it adds.
    pub(in crate::govern) fn drift_findings(
        &self,
        anchors: &[Arc<Anchor>],
        path: Option<&str>,
        diff: Option<&Diff>,
    ) -> Vec<Finding> {
        // A scope has a target for any path that it matches, even that of a deleted file.
        let is_wanted = |it: &&Target| {
            path.is_none_or(|path| *it.path == *path && self.current.source.contains(path))
        };
        let mut findings = Vec::new();
        for anchor in anchors {
            for target in anchor.targets.iter().filter(is_wanted) {
                findings.extend(self.drift_finding(anchor, target, diff));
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
                    .flat_map(|it| self.deletion_findings(it, diff)),
            );
        }
        findings
    }

    /// One for each file that a scope has lost, on the scope in its note.
    pub(in crate::govern) fn deletion_findings(
        &self,
        anchor: &Anchor,
        diff: Option<&Diff>,
    ) -> Vec<Finding> {
        let note = &anchor.note;
        let mut deleted = self.deleted_files(anchor);
        deleted.retain(|path| diff.is_none_or(|diff| diff.old.may_have(path)));
        let finding = |path: Arc<str>| {
            let message = format!(
                "{path} has left `{}`, the scope of {}: {}",
                anchor.key(),
                note.label(),
                note.title.value
            );
            let place = Place::in_note(note, &anchor.written, message);
            let finding =
                Finding::new(Code::NeedsReview, self.severity_since(anchor, diff)?, place);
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
        diff: Option<&Diff>,
    ) -> Option<Finding> {
        let note = &anchor.note;
        // This comes first because it needs no history.
        let alteration = diff.map(|diff| self.alteration(diff, anchor, target));
        if alteration == Some(Alteration::None)
            && !diff.is_some_and(|it| self.damages_record(it, note))
        {
            return None;
        }
        let mut state = self.compare(anchor, target);
        // A record of an earlier release, or of an earlier day, may not cover all that the anchor does.
        let is_beyond_record = state.review <= Review::Unconfirmed
            && (state.dependencies.unknown.is_some()
                || matches!(state.baseline, Baseline::Unknown(_)))
            && self
                .baselines()
                .records
                .of(note)
                .lines_of(anchor.key())
                .next()
                .is_some()
            && (anchor.kind == AnchorKind::Scope || state.baseline.code().is_some());
        if state.review == Review::Current && !is_beyond_record {
            return None;
        }
        if let Some(Alteration::Changed(dependencies)) = alteration
            && state.review == Review::Unconfirmed
        {
            (state.review, state.has_changed) = (Review::NeedsReview, dependencies.is_empty());
            state.dependencies.changed = dependencies;
        }
        let (code, severity) = match (state.review, self.severity_since(anchor, diff)?) {
            (Review::NeedsReview, severity) => (Code::NeedsReview, severity),
            (_, Severity::Warning) if !is_beyond_record => (Code::Unconfirmed, Severity::Warning),
            _ => (Code::Unconfirmed, Severity::Hint),
        };
        let finding = Finding::new(
            code,
            severity,
            target.place(message(anchor, target, &state)),
        );
        Some(Finding {
            symbol: target.name.clone(),
            ..self.on_anchor(finding, anchor)
        })
    }

    /// To edit the note in the same change is the only answer that a teammate without the tool has.
    fn severity_since(&self, anchor: &Anchor, diff: Option<&Diff>) -> Option<Severity> {
        let (note, severity) = (&anchor.note, anchor.drift_severity()?);
        let is_reworded = |diff: &Diff| match self.baselines().histories.note_in(&diff.old, note) {
            Ok(Some(old)) => old.text != note.text && NoteChange::between(&old, note).words_changed,
            Ok(None) => true,
            Err(_) => false,
        };
        Some(match diff.is_some_and(is_reworded) {
            true => severity.min(Severity::Info),
            false => severity,
        })
    }

    /// Ties drift to its anchor, and adds the next step.
    fn on_anchor(&self, finding: Finding, anchor: &Anchor) -> Finding {
        let note = &anchor.note;
        let otherwise = match finding.code {
            Code::NeedsReview => "; if not, change the code or the note",
            _ if (self.current.checkout.git()).is_some_and(|git| git.is_shallow()) => {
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

    /// What a diff does to a target.
    pub(in crate::govern) fn alteration(
        &self,
        diff: &Diff,
        anchor: &Anchor,
        target: &Target,
    ) -> Alteration {
        let moved_file = || {
            let mut changes = diff
                .touched()
                .ok()?
                .iter()
                .filter(|_| target.name.is_none());
            let old = changes
                .find(|it| it.new.as_ref() == Some(&target.path))?
                .old
                .clone()?;
            diff.old
                .code(&Location::of_file(old), anchor.kind.extent())
                .ok()?
        };
        let old = match self.baselines().target_in(&diff.old, anchor, target) {
            Ok(old) => old.or_else(moved_file),
            Err(_) => return Alteration::Unknown,
        };
        let Some(old) = old else {
            return Alteration::Added;
        };
        let was_there = |part: &CodeVersion| {
            matches!(
                diff.old.code(&part.location, anchor.kind.extent()),
                Ok(Some(_))
            )
        };
        if !self.baselines().is_unchanged(&old, target, anchor.kind)
            || self.lost_parts(anchor, target).iter().any(was_there)
        {
            return Alteration::Changed(Vec::new());
        }
        let baseline = Baseline::Committed(old, diff.old.clone());
        let dependencies = self
            .baselines()
            .changed_dependencies(anchor, target, &baseline);
        match (dependencies.changed.is_empty(), dependencies.unknown) {
            (false, _) => Alteration::Changed(dependencies.changed),
            (true, Some(_)) => Alteration::Unknown,
            (true, None) => Alteration::None,
        }
    }

    fn damages_record(&self, diff: &Diff, note: &Note) -> bool {
        let was_damaged = || matches!(diff.old.text(&record_path(note)), Ok(Some(text)) if Record::parse(&text).fault.is_some());
        self.baselines().records.of(note).fault.is_some() && !was_damaged()
    }

    /// The note as a user would name it in a shell.
    fn argument_for(&self, note: &Note) -> String {
        let name = self.catalog.short_name(note, "");
        shlex::try_quote(&name).map_or_else(|_| name.clone(), Into::into)
    }
}

fn message(anchor: &Anchor, target: &Target, state: &TargetState) -> String {
    let (note, subject) = (&anchor.note, subject(anchor, target));
    let (label, title) = (note.label(), &note.title.value);
    let since = match (&state.baseline, &state.dependencies.unknown) {
        (Baseline::Damaged(how), _) => {
            return format!("the review record of {label}, {}, {how}", record_path(note));
        }
        (Baseline::Unknown(why), _) if state.review != Review::NeedsReview => {
            return format!("{label} was never confirmed for {subject}, and {why}");
        }
        (_, Some(why)) if state.review != Review::NeedsReview => {
            return format!("{label} was never confirmed for what {subject} rests on, and {why}");
        }
        (Baseline::New, _) => {
            return format!("{subject} has members here that are newer than {label}: {title}");
        }
        (Baseline::Committed(..), _) => format!("since {label} was written: {title}"),
        _ => format!("since {label} was reviewed: {title}"),
    };
    let changed = &state.dependencies.changed;
    let dependencies = match &changed[..] {
        [] => return format!("{subject} has changed {since}"),
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        [first, second, rest @ ..] => format!("{first}, {second} and {} more", rest.len()),
    };
    match state.has_changed {
        true => format!("{subject} has changed, along with {dependencies}, {since}"),
        false => format!("{subject} rests on {dependencies}, which changed {since}"),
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
