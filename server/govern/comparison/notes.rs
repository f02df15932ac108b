//! What a diff breaks in the notes themselves: their headers, rules, anchors and links.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::DiffCheck;
use crate::files::{CONFIG_PATH, Change};
use crate::govern::catalog::Entry;
use crate::govern::rules::Reads;
use crate::govern::{Finding, Governance, record_path};
use crate::notes::Note;
use crate::revision::{ChangeKind, FileChange};
use crate::syntax::Name;

impl DiffCheck<'_> {
    pub(super) fn in_notes(
        &self,
        files: &[FileChange],
        touched: &[Change],
    ) -> Result<Vec<Finding>> {
        let has_notes = self.touches_notes(touched);
        let paths: FxHashSet<&str> = touched
            .iter()
            .flat_map(Change::paths)
            .map(|it| &**it)
            .collect();
        // Any edit can take away a value that a rule compares.
        let compared = (self.new.rules).files_under_rules(&|it| it.reads() == Reads::OtherFiles);
        let is_local = files.iter().all(FileChange::is_within_bodies)
            && !compared.iter().any(|it| paths.contains(&**it));
        if !has_notes && is_local && self.new.anchors.lost().is_empty() {
            return Ok(Vec::new());
        }
        let is_edited = |note: &Note| {
            [CONFIG_PATH, &note.path, &record_path(note)]
                .iter()
                .any(|it| paths.contains(it))
        };
        let at_risk = self.anchors_at_risk(files, touched);
        let has_lints = has_notes || touched.iter().any(Change::alters_listing);
        let find = |view: &Governance, is_wanted: &(dyn Fn(&Note) -> bool + Sync)| {
            let notes: Vec<_> = view
                .current
                .notes
                .iter()
                .filter(|it| is_wanted(it))
                .collect();
            let of_note = |note: &Arc<Note>| {
                let is_edited = is_edited(note);
                // An edit to one note can put another back in force.
                let may_differ = |it: &Entry| {
                    is_edited || (has_notes && !it.in_prose()) || at_risk.contains(&it.key)
                };
                view.note_findings(note, &may_differ)
            };
            let mut found: Vec<_> = notes.into_par_iter().flat_map_iter(of_note).collect();
            if has_lints {
                found.extend(view.lints());
            }
            found
        };
        let new = find(self.new, &|_| true);
        let faulty: FxHashSet<_> = new.iter().filter_map(|it| it.note_key.clone()).collect();
        self.not_among(new, |old| {
            find(old, &|it| faulty.contains(&it.key) || is_edited(it))
        })
    }

    /// The spellings of the anchors that may name something else now. To look at every anchor would
    /// take a search of history for each word in the notes that only looks like code.
    fn anchors_at_risk(&self, files: &[FileChange], touched: &[Change]) -> FxHashSet<Arc<str>> {
        let Governance {
            anchors,
            catalog,
            current,
            ..
        } = self.new;
        let mut entries = anchors.lost().to_vec();
        for file in files {
            for symbol in file
                .symbols
                .iter()
                .filter(|it| it.kind != ChangeKind::Modified)
            {
                let names = symbol.old.iter().map(|it| &it.name).chain([&symbol.name]);
                let last_names = names.filter_map(|it| it.rsplit('.').next());
                entries.extend(last_names.flat_map(|it| catalog.naming(Name::of(it))));
            }
            if let (ChangeKind::Renamed, Some(moved)) = (file.kind, current.graph.file(&file.path))
            {
                entries.extend(anchors.entries_naming(moved));
            }
        }
        let relisted = touched.iter().filter(|it| it.alters_listing());
        entries.extend(
            relisted
                .flat_map(Change::paths)
                .flat_map(|path| catalog.near(path)),
        );
        entries
            .into_iter()
            .map(|id| catalog.entries[id].key.clone())
            .collect()
    }
}
