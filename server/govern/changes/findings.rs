//! What a change adds: findings that its base does not have, and violations in a proposed edit.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::govern::rules::{is_about_calls, split_by_age, waive};
use crate::govern::{
    AnchorKind, ChangeKind, Code, FileChange, Finding, Governance, RECORDS_FOLDER, Relaxation,
    record_path, weakened,
};
use crate::graph::FileId;
use crate::notes::RuleKind;
use crate::syntax::{FileFacts, Language};

/// What an edit that is not yet written would do.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The violations that it adds. A waiver that the edit itself adds does not count.
    pub violations: Vec<Finding>,
    /// The notes that it weakens.
    pub weakened: Vec<Relaxation>,
    /// The rules that need the whole index, which is not there; each as `ADR-0007: must_call`.
    pub put_off: Vec<String>,
}

impl Governance {
    /// The findings that `base`, the view of a commit, does not have.
    pub fn findings_since(&self, base: &Governance) -> Result<Vec<Finding>> {
        let changes = self.changes(base.head())?;
        // An edit within the bodies of definitions cannot break an anchor or redirect an import.
        let is_local = changes.iter().all(|change| {
            let is_modified = |kind: ChangeKind| kind == ChangeKind::Modified;
            is_modified(change.kind)
                && !change.top_level_changed
                && change.symbols.iter().all(|it| is_modified(it.kind))
        });
        // A change to comments alone has no fingerprint, but may drop a waiver or add a citation.
        let touched = self.touched(base.head())?;
        let standing = |view: &Governance| match is_local {
            true => {
                let touched = touched.iter().filter_map(|it| view.graph().file(it.path()));
                view.code_findings(
                    touched
                        .chain(view.files_under_rules(is_about_calls))
                        .collect(),
                )
            }
            false => view.standing_findings(),
        };
        let mut findings = standing(self);
        if !findings.is_empty() {
            findings = self.not_among(findings, base, standing(base));
        }
        findings.par_extend(
            changes
                .par_iter()
                .flat_map_iter(|change| self.drift_since(change, base)),
        );
        Finding::sort(&mut findings);
        findings.dedup();
        Ok(findings)
    }

    fn drift_since(&self, change: &FileChange, base: &Governance) -> Vec<Finding> {
        if change.path.starts_with(RECORDS_FOLDER) {
            let note = self
                .notes()
                .iter()
                .find(|note| *record_path(note) == *change.path);
            let anchors = note
                .map(|note| self.tracked_anchors(note))
                .unwrap_or_default();
            return self.drift_findings(&anchors, None, Some(base));
        }
        let mut findings = self.drift_findings(
            &self.links(&change.path).tracked,
            Some(&change.path),
            Some(base),
        );
        findings.extend(self.scope_findings(change, Some(base)));
        // A symbol that has lost its part in this file is reported on what is left of it.
        if let Some(old_path) = change.old_path.as_ref().filter(|_| {
            change.symbols.iter().any(|it| it.symbol.is_none())
                || change.kind == ChangeKind::Renamed
        }) {
            let links = base.links(old_path);
            let spanning = links
                .tracked
                .iter()
                .filter(|it| it.kind == AnchorKind::Symbol && it.targets.len() > 1);
            let today: Vec<_> = spanning
                .filter_map(|it| self.anchor(self.catalog().find(&it.note, it.key())?))
                .collect();
            findings.extend(self.drift_findings(&today, None, Some(base)));
        }
        findings
    }

    /// Judges `after`, which is this view with the files `edited` replaced.
    pub fn judge_edit(&self, after: &Governance, edited: &[Arc<str>]) -> Verdict {
        let mut verdict = Verdict {
            weakened: weakened(self.notes(), after.notes()),
            ..Verdict::default()
        };
        // A new rule may well be broken by old code, which is no fault of the edit that writes it.
        let mut paths: Vec<Arc<str>> = edited
            .iter()
            .filter(|it| !after.notes().is_note_path(it))
            .cloned()
            .collect();
        if paths.iter().all(|path| Language::of_path(path).is_none()) {
            return verdict;
        }
        for rule in after
            .catalog()
            .rules
            .iter()
            .filter(|it| is_about_calls(it.rule.kind))
        {
            if !after.graph().is_complete() {
                verdict.put_off.push(format!(
                    "{}: {}",
                    rule.note.label(),
                    rule.rule.kind.as_str()
                ));
            } else if rule.rule.kind == RuleKind::MustCall {
                // A call can be lost anywhere on the way from the symbol that must make it.
                paths.extend(after.subjects(rule).into_iter().map(|it| it.path));
            }
        }
        verdict.put_off.dedup();
        paths.sort_unstable();
        paths.dedup();

        // With no cache, resolving imports means parsing every file that they name.
        let keeps_imports = paths.iter().all(|path| {
            let facts = |view: &Governance| {
                view.graph()
                    .file(path)
                    .map(|it| view.graph().facts(it).clone())
            };
            facts(self)
                .zip(facts(after))
                .is_some_and(|(old, new)| imports_alike(&old, &new))
        });
        let violations = |view: &Governance| -> Vec<Finding> {
            let in_file = |file: FileId| {
                let found = view.violations(file, &|kind| {
                    kind != RuleKind::ForbidImport || !keeps_imports
                });
                let old = self
                    .graph()
                    .file(view.graph().path(file))
                    .map(|it| self.waivers(it));
                waive(
                    found,
                    split_by_age(view.waivers(file), &old.unwrap_or_default()).0,
                )
                .0
            };
            let files = paths.iter().filter_map(|path| view.graph().file(path));
            files
                .flat_map(in_file)
                .filter(|it| it.code == Code::Violation)
                .collect()
        };
        let found = violations(after);
        if !found.is_empty() {
            verdict.violations = after.not_among(found, self, violations(self));
            Finding::sort(&mut verdict.violations);
        }
        verdict
    }

    /// Matches findings by code, note, symbol and matched text, never by line. Each old one
    /// accounts for one new one; it may have moved only if its symbol or file has gone.
    fn not_among(&self, mut new: Vec<Finding>, base: &Self, old: Vec<Finding>) -> Vec<Finding> {
        let identity = |view: &Self, it: &Finding| {
            // A numbered record keeps its label when its file is renamed.
            let note = it.note_key.as_ref().and_then(|key| view.notes().get(key));
            (
                it.code,
                note.map(|it| it.label()).or_else(|| it.note.clone()),
                it.matched.split_whitespace().collect::<String>(),
            )
        };
        let mut by_identity: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
        for finding in old {
            by_identity
                .entry(identity(base, &finding))
                .or_default()
                .push(finding);
        }
        let is_here =
            |old: &Finding, new: &Finding| old.path == new.path && old.symbol == new.symbol;
        let has_moved = |old: &Finding, _: &Finding| !self.exists(&old.path, old.symbol.as_deref());
        for is_same in [&is_here as &dyn Fn(&Finding, &Finding) -> bool, &has_moved] {
            new.retain(|finding| {
                let Some(olds) = by_identity.get_mut(&identity(self, finding)) else {
                    return true;
                };
                let at = olds.iter().position(|old| is_same(old, finding));
                at.map(|at| olds.swap_remove(at)).is_none()
            });
        }
        new
    }
}

/// Whether two versions of a file surely import the same, under the same waivers.
fn imports_alike(old: &FileFacts, new: &FileFacts) -> bool {
    let written = |facts: &FileFacts| -> Vec<String> {
        let imports = facts.imports.iter().map(|it| facts.written_path(it.target));
        let names = facts
            .imports
            .iter()
            .map(|it| facts.text(it.alias).to_owned());
        imports
            .chain(names)
            .chain(facts.remarks.iter().map(|it| it.text.clone()))
            .collect()
    };
    // In Rust and where there are namespaces, a name anywhere in the code may be an import too.
    let needs_imports =
        old.language != Language::Rust && !old.language.dialect().scoping.namespaces;
    needs_imports && written(old) == written(new)
}
