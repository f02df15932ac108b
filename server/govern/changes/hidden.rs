//! Finds the files that a change takes from under a note by leaving them out of the index.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files::{CONFIG_PATH, Change, NOTE_LIMIT, paths};
use crate::govern::{Governance, Relaxation, RelaxationKind};

impl Governance {
    /// One relaxation for each note that loses files to a new line of `.gitignore` or `exclude`.
    pub(super) fn newly_hidden(&self, changes: &[Change], base: &Governance) -> Vec<Relaxation> {
        let mut found = Vec::new();
        for path in changes.iter().filter_map(|it| it.new.as_ref()) {
            let Some(added) = self.added_patterns(path, base) else {
                continue;
            };
            let folder = match &**path {
                CONFIG_PATH => String::new(),
                _ => paths::child(paths::parent(path), ""),
            };
            let is_hidden = |file: &str| {
                let matches = |rest| added.matched_path_or_any_parents(rest, false).is_ignore();
                file.strip_prefix(&folder).is_some_and(matches) && !self.source().contains(file)
            };
            // Every view is under today's patterns, so only git still lists such a file.
            let tracked = self.git().and_then(|git| git.staged_files().ok());
            let mut files: Vec<_> = tracked.iter().flat_map(|it| it.keys()).collect();
            files.retain(|it| is_hidden(it));
            let mut by_note = BTreeMap::new();
            for file in files {
                let rules = base.catalog().rules.iter();
                let ruling = rules.filter(|it| it.paths.contains(file));
                let governing = base.governing_file(file).into_iter().map(|it| it.note);
                for note in governing.chain(ruling.map(|it| it.note.clone())) {
                    by_note.entry(note.key.clone()).or_insert((note, file));
                }
            }
            found.extend(by_note.into_values().map(|(note, file)| {
                let how = format!("no longer covers {file}, which {path} now leaves out");
                Relaxation::new(RelaxationKind::WeakenedNote, &note, &how)
            }));
        }
        found
    }

    /// The patterns that a file has gained since `base`, if it is one that can hide others.
    fn added_patterns(&self, path: &str, base: &Governance) -> Option<Gitignore> {
        (path == CONFIG_PATH || paths::file_name(path) == ".gitignore").then_some(())?;
        let old = base.hiding_patterns(path).unwrap_or_default();
        let mut added = GitignoreBuilder::new(".");
        for pattern in self
            .hiding_patterns(path)?
            .iter()
            .filter(|it| !old.contains(it))
        {
            // Like git, pass over a pattern that does not parse.
            added.add_line(None, pattern).ok();
        }
        added.build().ok()
    }

    fn hiding_patterns(&self, path: &str) -> Option<Vec<String>> {
        let text = self.source().read_even_ignored(path, NOTE_LIMIT).ok()?.text;
        if path != CONFIG_PATH {
            return Some(text.lines().map(str::to_owned).collect());
        }
        match text.parse::<toml::Table>().ok()?.remove("exclude")? {
            toml::Value::String(one) => Some(vec![one]),
            many => many.try_into().ok(),
        }
    }
}
