//! Finds the files that a change takes from under a note by leaving them out of the index.
//!
//! Both sides are indexed under today's patterns and markers, so only git still lists such a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use ignore::gitignore::GitignoreBuilder;

use super::DiffCheck;
use crate::files::{CONFIG_PATH, Change, Config, Ignores, paths};
use crate::govern::catalog::{Entry, Form};
use crate::govern::{Governance, Relaxation, RelaxationKind};
use crate::graph::Address;
use crate::notes::Note;
use crate::revision::Effort;

impl DiffCheck<'_> {
    /// One relaxation for each note that loses files to `exclude`, or to a marker in their folder.
    pub(super) fn newly_hidden(
        &self,
        changes: &[Change],
        markers: &[String],
        base: &Governance,
    ) -> Result<Vec<Relaxation>> {
        let mut found = Vec::new();
        if changes
            .iter()
            .any(|it| it.new.as_deref() == Some(CONFIG_PATH))
        {
            found.extend(self.losses(base, CONFIG_PATH, &self.newly_excluded(base)?));
        }
        for marker in markers {
            let folder = paths::parent(marker);
            let files = self.diff.old.files_under(folder)?;
            let was_marked = (files.iter().filter_map(|file| Ignores::marker_in(file)))
                .any(|old| !paths::is_under(paths::parent(old), folder));
            if !was_marked {
                found.extend(self.losses(base, marker, &files));
            }
        }
        Ok(found)
    }

    fn losses(&self, base: &Governance, cause: &str, files: &[Arc<str>]) -> Vec<Relaxation> {
        let mut by_note = BTreeMap::new();
        for file in files
            .iter()
            .filter(|it| !self.new.current.source.contains(it))
        {
            let ruling = base
                .catalog
                .rules
                .iter()
                .filter(|it| it.paths.contains(file));
            let governing = base
                .anchors
                .governing_file(file)
                .into_iter()
                .map(|it| it.note);
            for note in governing
                .chain(ruling.map(|it| it.note.clone()))
                .chain(self.naming(base, file))
            {
                by_note.entry(note.key.clone()).or_insert((note, file));
            }
        }
        by_note
            .into_values()
            .map(|(note, file)| {
                let how = format!("no longer covers {file}, which {cause} now leaves out");
                Relaxation::new(RelaxationKind::WeakenedNote, &note, &how)
            })
            .collect()
    }

    /// The notes that list a symbol which only a hidden file defines.
    fn naming(&self, base: &Governance, file: &Arc<str>) -> Vec<Arc<Note>> {
        let lost = base
            .anchors
            .lost()
            .iter()
            .map(|&id| &base.catalog.entries[id]);
        let was_here = |entry: &&Arc<Entry>| {
            let address = Address::parse(&entry.key);
            let here = Address {
                path: Some(file),
                ..address
            };
            // What cannot be read may have held it.
            let found = || {
                self.diff
                    .old
                    .find(here, Effort::Thorough, |it| !it.is_empty())
            };
            matches!(entry.form, Form::Symbol) && address.allows(file) && found().unwrap_or(true)
        };
        lost.filter(was_here).map(|it| it.note.clone()).collect()
    }

    fn newly_excluded(&self, base: &Governance) -> Result<Vec<Arc<str>>> {
        let [old, new] = [base, self.new].map(|view| Config::load(&*view.current.source).exclude);
        let mut added = GitignoreBuilder::new(".");
        for pattern in new.iter().filter(|it| !old.contains(it)) {
            // Like git, pass over a pattern that does not parse.
            added.add_line(None, pattern).ok();
        }
        let (added, mut files) = (added.build()?, self.diff.old.files_under("")?);
        files.retain(|file| {
            added
                .matched_path_or_any_parents(&**file, false)
                .is_ignore()
        });
        Ok(files)
    }
}
