//! The findings that a diff adds: the one answer for `check --base`, `review`, the editor and the hooks.

mod hidden;
mod relaxations;
mod verdict;
mod weakening;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::relaxations::{Relaxation, RelaxationKind};
pub(crate) use self::verdict::Verdict;
use super::baselines::dependents;
use super::catalog::{Form, is_about_calls};
use super::{AnchorKind, Finding, Governance, RECORDS_FOLDER, record_path};
use crate::files::{CONFIG_PATH, Change};
use crate::graph::FileId;
use crate::notes::RuleKind;
use crate::revision::{ChangeKind, Diff, FileChange, Location};
use crate::syntax::Name;

pub(crate) struct DiffCheck<'a> {
    pub diff: &'a Diff,
    pub new: &'a Governance,
    /// Indexes the old revision, which is asked for only when it is needed.
    pub old: &'a (dyn Fn() -> Result<&'a Governance> + Sync),
}

impl DiffCheck<'_> {
    /// The most severe first.
    pub(crate) fn findings(&self) -> Result<Vec<Finding>> {
        let (files, touched) = (self.diff.files()?, self.diff.touched()?);
        let mut findings = self.in_code(files, touched)?;
        findings.extend(self.in_notes(files, touched)?);
        findings.extend(self.drift(files)?);
        Finding::sort(&mut findings);
        findings.dedup();
        Ok(findings)
    }

    /// Violations, waivers and citations.
    fn in_code(&self, files: &[FileChange], touched: &[Change]) -> Result<Vec<Finding>> {
        let has_notes = self.touches_notes(touched);
        // An edit within the bodies of definitions cannot redirect an import, or move a rule.
        let is_local = files.iter().all(is_within_bodies);
        let is_relisted = touched.iter().any(|it| it.old != it.new);
        let may_change = |kind: RuleKind| {
            has_notes
                || is_relisted
                || is_about_calls(kind)
                || (!is_local && kind != RuleKind::ForbidPattern)
        };
        // A change to comments alone has no fingerprint, but may drop a waiver or add a citation.
        let find = |view: &Governance| {
            let mut files = files_at(view, touched);
            files.extend(view.rules.files_under_rules(&may_change));
            files.extend(
                has_notes
                    .then(|| view.anchors.files_with_remarks())
                    .into_iter()
                    .flatten(),
            );
            [view.code_findings(files), view.rules.unchecked_files()].concat()
        };
        self.not_among(find(self.new), find)
    }

    /// Unreadable notes, rules that cannot work, anchors that broke, and lints.
    fn in_notes(&self, files: &[FileChange], touched: &[Change]) -> Result<Vec<Finding>> {
        let has_notes = self.touches_notes(touched);
        if !has_notes && files.iter().all(is_within_bodies) && self.new.anchors.lost().is_empty() {
            return Ok(Vec::new());
        }
        let paths: FxHashSet<&str> = touched
            .iter()
            .flat_map(|it| [&it.old, &it.new])
            .flatten()
            .map(|it| &**it)
            .collect();
        let keys = self.anchors_at_risk(files, touched);
        let has_lints = has_notes || touched.iter().any(|it| it.old != it.new);
        let has_config = paths.contains(CONFIG_PATH);
        let find = |view: &Governance, notes: Option<&FxHashSet<String>>| {
            let all: Vec<_> = view.current.notes.iter().collect();
            let of_note = |note: &Arc<_>| {
                let note: &Arc<crate::notes::Note> = note;
                let is_edited = has_config
                    || paths.contains(&*note.path)
                    || paths.contains(&*record_path(note));
                // A note that another has stopped superseding is back with all its anchors.
                let is_wanted = |key: &str| {
                    is_edited
                        || (has_notes
                            && !note.relations.is_empty()
                            && note
                                .all_symbols()
                                .chain(note.all_applies_to())
                                .any(|it| it.value == key))
                        || keys.contains(key)
                };
                match notes.is_none_or(|wanted| is_edited || wanted.contains(&note.key)) {
                    true => view.note_findings(note, &is_wanted),
                    false => Vec::new(),
                }
            };
            let mut found: Vec<_> = all.into_par_iter().flat_map_iter(of_note).collect();
            found.extend(has_lints.then(|| view.lints()).into_iter().flatten());
            found
        };
        let new = find(self.new, None);
        let notes = new.iter().filter_map(|it| it.note_key.clone()).collect();
        self.not_among(new, |old| find(old, Some(&notes)))
    }

    /// The spellings of the anchors that may name something else now. To look at every anchor would
    /// take a search of history for each word in the notes that only looks like code.
    fn anchors_at_risk(&self, files: &[FileChange], touched: &[Change]) -> FxHashSet<Arc<str>> {
        let catalog = &self.new.catalog;
        let mut entries = self.new.anchors.lost().to_vec();
        for file in files {
            let has_moved = file.kind == ChangeKind::Renamed;
            let symbols = file
                .symbols
                .iter()
                .filter(|it| it.kind != ChangeKind::Modified);
            let names = symbols
                .flat_map(|it| [Some(&it.name), it.old.as_ref().map(|it| &it.name)])
                .flatten();
            for name in names.filter_map(|it| it.rsplit('.').next()) {
                entries.extend(catalog.naming(Name::of(name)));
            }
            let moved = self
                .new
                .current
                .graph
                .file(&file.path)
                .filter(|_| has_moved);
            entries.extend(
                moved
                    .into_iter()
                    .flat_map(|it| self.new.anchors.entries_naming(it)),
            );
        }
        let relisted = touched.iter().filter(|it| it.old != it.new);
        for path in relisted.flat_map(|it| [&it.old, &it.new]).flatten() {
            entries.extend(catalog.near(path));
        }
        entries
            .into_iter()
            .map(|id| catalog.entries[id].key.clone())
            .collect()
    }

    fn drift(&self, files: &[FileChange]) -> Result<Vec<Finding>> {
        let (governance, diff) = (self.new, self.diff);
        let Governance {
            drift,
            anchors,
            catalog,
            current,
            ..
        } = governance;
        let graph = &current.graph;
        let changed = files
            .iter()
            .flat_map(|it| &it.symbols)
            .filter_map(|it| it.symbol);
        let changed = changed.filter(|_| catalog.has_symbols).collect();
        let has_symbol_anchor = |&file: &FileId| {
            anchors
                .entries_naming(file)
                .any(|id| matches!(catalog.entries[id].form, Form::Symbol))
                || !anchors.lost().is_empty()
        };
        let mut paths: Vec<&str> = files.iter().map(|it| &*it.path).collect();
        // An import belongs to no symbol, and may be one that a helper of another file's symbol uses.
        let with_new_imports = files
            .iter()
            .filter(|it| catalog.has_symbols && it.top_level_changed && it.old_facts.is_some());
        let in_those = with_new_imports
            .filter_map(|it| graph.file(&it.path))
            .flat_map(|it| graph.symbols(it));
        let changed: Vec<_> = [changed, in_those.map(|it| it.id).collect::<Vec<_>>()].concat();
        paths.extend(
            dependents(current, changed)
                .into_iter()
                .filter(has_symbol_anchor)
                .map(|it| graph.path(it)),
        );
        paths.sort_unstable();
        paths.dedup();
        let mut findings: Vec<_> = (paths.par_iter())
            .flat_map_iter(|path| governance.new_drift_in(diff, path))
            .collect();
        findings.par_extend(
            files
                .par_iter()
                .flat_map_iter(|it| drift.scope_findings(it, diff)),
        );

        let records: FxHashSet<&str> = files
            .iter()
            .map(|it| &*it.path)
            .filter(|it| it.starts_with(RECORDS_FOLDER))
            .collect();
        let has_left = files
            .iter()
            .any(|it| matches!(it.kind, ChangeKind::Removed | ChangeKind::Renamed));
        for note in current.notes.iter() {
            if !records.is_empty() && records.contains(&*record_path(note)) {
                findings.extend(drift.drift_findings(
                    &drift.tracked_anchors(note),
                    None,
                    Some(diff),
                ));
            } else if has_left && AnchorKind::Scope.drift_severity(note).is_some() {
                let scopes = drift.tracked_anchors(note);
                findings.extend(
                    scopes
                        .iter()
                        .flat_map(|it| drift.deletion_findings(it, Some(diff))),
                );
            }
        }
        // A symbol that has lost its part in one file is reported on what is left of it.
        let removed = files
            .iter()
            .flat_map(|it| &it.symbols)
            .filter(|it| it.kind != ChangeKind::Modified);
        let names = removed
            .filter_map(|it| it.old.as_ref())
            .flat_map(|it| it.name.split('.'));
        let entries: FxHashSet<_> = names.flat_map(|it| catalog.naming(Name::of(it))).collect();
        let declared = entries
            .into_iter()
            .filter(|&&id| matches!(catalog.entries[id].form, Form::Symbol));
        let spanning: Vec<_> = declared
            .filter_map(|&id| anchors.anchor(id))
            .filter(|it| it.drift_severity().is_some())
            .collect();
        findings.extend(drift.drift_findings(&spanning, None, Some(diff)));
        Ok(findings)
    }

    /// Whether the notes, or which of them are in force, may differ.
    fn touches_notes(&self, touched: &[Change]) -> bool {
        let notes = &self.new.current.notes;
        let mut paths = touched.iter().flat_map(|it| [&it.old, &it.new]).flatten();
        paths.any(|path| notes.is_note_path(path) || path.starts_with(".precedent/"))
            // The last note of a folder takes the folder's standing with it.
            || touched.iter().any(|it| it.old != it.new && it.old.as_deref().is_some_and(crate::notes::is_page))
    }

    /// Leaves out what `find` gives for the old revision. Findings are matched by code, note, symbol and matched text, never by line. Each old one
    /// accounts for one new one; it may have moved only if its symbol or file has gone.
    fn not_among(
        &self,
        mut new: Vec<Finding>,
        find: impl FnOnce(&Governance) -> Vec<Finding>,
    ) -> Result<Vec<Finding>> {
        // Most changes leave no finding where they could have caused one, and need no old index.
        if new.is_empty() {
            return Ok(new);
        }
        let base = (self.old)()?;
        let old = find(base);
        let identity = |view: &Governance, it: &Finding| {
            // A numbered record keeps its label when its file is renamed.
            let note = it
                .note_key
                .as_ref()
                .and_then(|key| view.current.notes.get(key));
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
        let has_moved = |old: &Finding, _: &Finding| {
            !self.new.current.has(&Location {
                path: old.path.clone(),
                name: old.symbol.clone(),
            })
        };
        for is_same in [&is_here as &dyn Fn(&Finding, &Finding) -> bool, &has_moved] {
            new.retain(|finding| {
                let Some(olds) = by_identity.get_mut(&identity(self.new, finding)) else {
                    return true;
                };
                let at = olds.iter().position(|old| is_same(old, finding));
                at.map(|at| olds.swap_remove(at)).is_none()
            });
        }
        Ok(new)
    }
}

impl Governance {
    /// The drift that a diff adds in one file. The editor asks for this alone, after each key press.
    pub(crate) fn new_drift_in(&self, diff: &Diff, path: &str) -> Vec<Finding> {
        (self.drift).drift_findings(&self.anchors.in_file(path).tracked, Some(path), Some(diff))
    }
}

fn is_within_bodies(file: &FileChange) -> bool {
    file.kind == ChangeKind::Modified
        && !file.top_level_changed
        && file
            .symbols
            .iter()
            .all(|it| it.kind == ChangeKind::Modified)
}

/// The source files that one side has at the old or new paths of some changes.
fn files_at(view: &Governance, changes: &[Change]) -> Vec<FileId> {
    let paths = changes.iter().flat_map(|it| [&it.old, &it.new]).flatten();
    paths
        .filter_map(|path| view.current.graph.file(path))
        .collect()
}
