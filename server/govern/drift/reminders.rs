//! What a scope that keeps no baseline raises: a reminder, for as long as a change is in view.

use std::sync::Arc;

use super::DriftCheck;
use crate::govern::{Anchor, AnchorKind, Code, Finding, Governing, Place, Severity, Target};
use crate::notes::{Drift, Note};
use crate::revision::{ChangeKind, Diff, FileChange};

/// A scope that more notes than this share says little of any one, so one finding speaks for all.
const MAX_TIED: usize = 3;

impl DriftCheck {
    /// Reminds of the narrowest scope around a changed file. Nothing is stored, so the reminder
    /// goes with the change.
    pub(in crate::govern) fn scope_findings(
        &self,
        change: &FileChange,
        diff: &Diff,
    ) -> Vec<Finding> {
        let is_edit = change.top_level_changed || !change.symbols.is_empty();
        if matches!(change.kind, ChangeKind::Added | ChangeKind::Removed)
            || !is_edit
            || self.current.notes.is_note_path(&change.path)
        {
            return Vec::new();
        }
        let links = self.anchors.in_file(&change.path);
        let may_drift = |it: &&Governing| {
            it.kind == AnchorKind::Scope
                && it.note.drift != Some(Drift::Off)
                && !it.note.is_personal()
        };
        let mut scopes = links.file.iter().filter(may_drift).peekable();
        let narrowest = scopes.peek().map(|it| it.narrowness);
        let is_older = |note: &Note| {
            self.baselines()
                .histories
                .path_in(&diff.old, note)
                .is_some()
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
            Some(symbol) => Target::of_symbol(self.current.graph.symbol(symbol)),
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
        let catalog = &self.catalog;
        let written = catalog
            .find(note, &scope.anchor)
            .map(|id| &catalog.entries[id].written);
        finding.related.extend(
            written.map(|it| Place::in_note(note, it, format!("the scope of {}", note.label()))),
        );
        Some(finding)
    }
}
