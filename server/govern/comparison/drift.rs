//! The drift that a diff adds, looked for only under the anchors that it can reach.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::DiffCheck;
use crate::govern::baselines::dependents;
use crate::govern::catalog::{EntryId, Form};
use crate::govern::{Anchor, AnchorKind, Finding, Governance, RECORDS_FOLDER, record_path};
use crate::revision::{ChangeKind, Diff, FileChange};
use crate::syntax::Name;

impl Governance {
    /// The drift that a diff adds in one file. The editor asks for this alone, after each key press.
    pub(crate) fn new_drift_in(&self, diff: &Diff, path: &str) -> Vec<Finding> {
        let anchors = &self.anchors.in_file(path).tracked;
        self.drift.drift_findings(anchors, Some(path), Some(diff))
    }
}

impl DiffCheck<'_> {
    pub(super) fn drift(&self, files: &[FileChange]) -> Vec<Finding> {
        let (drift, diff) = (&self.new.drift, self.diff);
        let mut paths = self.dependent_files(files);
        paths.extend(files.iter().map(|it| &*it.path));
        paths.sort_unstable();
        paths.dedup();
        let in_file = |path| self.new.new_drift_in(diff, path);
        let mut findings: Vec<_> = paths.into_par_iter().flat_map_iter(in_file).collect();
        findings.par_extend(
            files
                .par_iter()
                .flat_map_iter(|it| drift.scope_findings(it, diff)),
        );
        // A symbol that has lost its part in one file is reported on what is left of it.
        findings.extend(drift.drift_findings(&self.anchors_with_losses(files), None, Some(diff)));

        let records = files
            .iter()
            .map(|it| &*it.path)
            .filter(|it| it.starts_with(RECORDS_FOLDER));
        let records: FxHashSet<&str> = records.collect();
        let has_left =
            |it: &FileChange| matches!(it.kind, ChangeKind::Removed | ChangeKind::Renamed);
        let may_shrink_scopes = files.iter().any(has_left);
        for note in self.new.current.notes.iter() {
            if !records.is_empty() && records.contains(&*record_path(note)) {
                findings.extend(drift.drift_findings(
                    &drift.tracked_anchors(note),
                    None,
                    Some(diff),
                ));
            } else if may_shrink_scopes && AnchorKind::Scope.drift_severity(note).is_some() {
                for anchor in drift.tracked_anchors(note) {
                    findings.extend(drift.deletion_findings(&anchor, Some(diff)));
                }
            }
        }
        findings
    }

    /// The files in which a declared symbol may rest on something that changed.
    fn dependent_files(&self, files: &[FileChange]) -> Vec<&str> {
        let Governance {
            anchors,
            catalog,
            current,
            ..
        } = self.new;
        let (graph, mut changed) = (&current.graph, Vec::new());
        for file in files.iter().filter(|_| catalog.has_symbols) {
            changed.extend(file.symbols.iter().filter_map(|it| it.symbol));
            // An import belongs to no symbol, so any symbol of its file may use it.
            if let (true, Some(id)) = (file.top_level_changed, graph.file(&file.path)) {
                changed.extend(graph.symbols(id).map(|it| it.id));
            }
        }
        let mut users = dependents(current, changed);
        users.retain(|&file| {
            !anchors.lost().is_empty()
                || anchors
                    .entries_naming(file)
                    .any(|id| self.is_declared_symbol(id))
        });
        users.into_iter().map(|file| graph.path(file)).collect()
    }

    /// The declared symbols that a removed or moved definition was, or was a member of.
    fn anchors_with_losses(&self, files: &[FileChange]) -> Vec<Arc<Anchor>> {
        let symbols = files.iter().flat_map(|it| &it.symbols);
        let gone = symbols
            .filter(|it| it.kind != ChangeKind::Modified)
            .filter_map(|it| it.old.as_ref());
        let names: FxHashSet<_> = gone
            .flat_map(|it| it.name.split('.'))
            .map(Name::of)
            .collect();
        (names
            .into_iter()
            .flat_map(|name| self.new.catalog.naming(name)))
        .filter(|&&id| self.is_declared_symbol(id))
        .filter_map(|&id| self.new.anchors.anchor(id))
        .filter(|anchor| anchor.drift_severity().is_some())
        .collect()
    }

    fn is_declared_symbol(&self, id: EntryId) -> bool {
        matches!(self.new.catalog.entries[id].form, Form::Symbol)
    }
}
