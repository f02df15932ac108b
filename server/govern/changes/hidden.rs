//! Finds the files that a change takes from under a note by leaving them out of the index.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files::{CONFIG_PATH, Change, Ignores, NOTE_LIMIT, paths};
use crate::govern::{Governance, Relaxation, RelaxationKind};

impl Governance {
    /// One relaxation for each note that loses files to `exclude`, or to a marker in their folder.
    /// Every view is under today's patterns and markers, so only git still lists such a file.
    pub(super) fn newly_hidden(&self, changes: &[Change], base: &Governance) -> Vec<Relaxation> {
        let mut found = Vec::new();
        if changes
            .iter()
            .any(|it| it.new.as_deref() == Some(CONFIG_PATH))
        {
            found.extend(self.losses(base, CONFIG_PATH, self.newly_excluded(base)));
        }
        let markers = base
            .head()
            .map(|commit| self.inputs.host.added_markers(commit));
        for marker in markers.unwrap_or_default() {
            found.extend(self.losses(base, &marker, base.hidden_by(&marker)));
        }
        found
    }

    fn losses(
        &self,
        base: &Governance,
        cause: &str,
        files: Option<Vec<String>>,
    ) -> Vec<Relaxation> {
        let mut by_note = BTreeMap::new();
        for file in files
            .iter()
            .flatten()
            .filter(|it| !self.source().contains(it))
        {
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
                let how = format!("no longer covers {file}, which {cause} now leaves out");
                Relaxation::new(RelaxationKind::WeakenedNote, &note, &how)
            })
            .collect()
    }

    /// This commit's files in the folder of `marker`; `None` if they were left out already.
    fn hidden_by(&self, marker: &str) -> Option<Vec<String>> {
        let files = self
            .git()?
            .files_under(self.head()?, paths::parent(marker))
            .ok()?;
        let is_as_high = |old: &str| !paths::is_under(paths::parent(old), paths::parent(marker));
        let was_marked = files
            .iter()
            .filter_map(|file| Ignores::marker_in(file))
            .any(is_as_high);
        (!was_marked).then_some(files)
    }

    fn newly_excluded(&self, base: &Governance) -> Option<Vec<String>> {
        let added = self.added_exclusions(base)?;
        let mut files = self.git()?.tracked_files().ok()?;
        files.retain(|file| added.matched_path_or_any_parents(file, false).is_ignore());
        Some(files)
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
