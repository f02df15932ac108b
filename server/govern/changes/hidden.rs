//! Finds the files that a change takes from under a note by leaving them out of the index.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files::{CONFIG_PATH, Change, NOTE_LIMIT};
use crate::govern::{Governance, Relaxation, RelaxationKind};

impl Governance {
    /// One relaxation for each note that loses files to a new pattern of `exclude`.
    pub(super) fn newly_hidden(&self, changes: &[Change], base: &Governance) -> Vec<Relaxation> {
        let is_config = |change: &Change| change.new.as_deref() == Some(CONFIG_PATH);
        let added = changes
            .iter()
            .any(is_config)
            .then(|| self.added_exclusions(base));
        let Some(added) = added.flatten() else {
            return Vec::new();
        };
        // Every view is under today's patterns, so only git still lists such a file.
        let tracked = self.git().and_then(|git| git.staged_files().ok());
        let mut files: Vec<_> = tracked.iter().flat_map(|it| it.keys()).collect();
        files.retain(|file| {
            added
                .matched_path_or_any_parents(&***file, false)
                .is_ignore()
                && !self.source().contains(file)
        });
        let mut by_note = BTreeMap::new();
        for file in files {
            let rules = base.catalog().rules.iter();
            let ruling = rules.filter(|it| it.paths.contains(file));
            let governing = base.governing_file(file).into_iter().map(|it| it.note);
            for note in governing.chain(ruling.map(|it| it.note.clone())) {
                by_note.entry(note.key.clone()).or_insert((note, file));
            }
        }
        by_note
            .into_values()
            .map(|(note, file)| {
                let how = format!("no longer covers {file}, which {CONFIG_PATH} now leaves out");
                Relaxation::new(RelaxationKind::WeakenedNote, &note, &how)
            })
            .collect()
    }

    fn added_exclusions(&self, base: &Governance) -> Option<Gitignore> {
        let (old, new) = (
            base.written_exclusions().unwrap_or_default(),
            self.written_exclusions()?,
        );
        let mut added = GitignoreBuilder::new(".");
        for pattern in new.iter().filter(|it| !old.contains(it)) {
            // Like git, pass over a pattern that does not parse.
            added.add_line(None, pattern).ok();
        }
        added.build().ok()
    }

    /// `exclude` as this view's own config has it.
    fn written_exclusions(&self) -> Option<Vec<String>> {
        let config = self
            .source()
            .read_even_ignored(CONFIG_PATH, NOTE_LIMIT)
            .ok()?;
        match config.text.parse::<toml::Table>().ok()?.remove("exclude")? {
            toml::Value::String(one) => Some(vec![one]),
            many => many.try_into().ok(),
        }
    }
}
