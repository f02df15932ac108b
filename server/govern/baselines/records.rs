//! Finds and reads the review record of each note.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};

use super::NoteHistories;
use super::record::{
    Fault, RECORDS_FOLDER, Record, plain_record_path, record_path, record_path_at,
};
use crate::files::{ReadError, SOURCE_LIMIT};
use crate::notes::Note;
use crate::revision::{CodeVersion, IndexedRevision, Revision};
use crate::store::MemoryCache;

pub(in crate::govern) struct Records {
    current: Arc<IndexedRevision>,
    histories: Arc<NoteHistories>,
    by_note: MemoryCache<String, Arc<Record>>,
    files: OnceLock<Vec<Arc<str>>>,
}

impl Records {
    pub(super) fn new(current: Arc<IndexedRevision>, histories: Arc<NoteHistories>) -> Self {
        Self {
            current,
            histories,
            by_note: MemoryCache::default(),
            files: OnceLock::new(),
        }
    }

    /// Empty for a note that has none.
    pub(crate) fn of(&self, note: &Note) -> Arc<Record> {
        self.by_note.get_or(note.key.clone(), || {
            let left_behind = || self.read(&self.left_behind(note)?);
            Arc::new(
                self.read(&record_path(note))
                    .or_else(left_behind)
                    .unwrap_or_default(),
            )
        })
    }

    /// The record that a note had at a former path. It stays in force while the note has no other.
    pub(crate) fn left_behind(&self, note: &Note) -> Option<String> {
        if self.files.get().is_some_and(Vec::is_empty) || self.read(&record_path(note)).is_some() {
            return None;
        }
        let paths = self.histories.former_paths(note).into_iter();
        // A shared note may have been read as the repository's own.
        let unshared = note
            .shared
            .iter()
            .map(|_| plain_record_path(note, &note.path));
        let mut former = paths.map(|it| record_path_at(note, &it)).chain(unshared);
        former.find(|path| self.read(path).is_some())
    }

    /// Every record's path. Once they are listed, no time is spent looking for one that is not there.
    pub(crate) fn files(&self) -> &[Arc<str>] {
        self.files.get_or_init(|| {
            let mut files = self.current.source.list_folder(RECORDS_FOLDER);
            files.retain(|path| path.ends_with(".review"));
            files
        })
    }

    /// The commit that put `code` into a note's record, or HEAD if none has yet.
    pub(super) fn written_in(&self, note: &Note, code: &CodeVersion) -> Result<Revision> {
        let commits = self.current.require_commits()?;
        let path = self.left_behind(note).unwrap_or_else(|| record_path(note));
        let (today, fingerprint) = (self.current.revision(), code.fingerprints.exact.to_string());
        let timeline = self.histories.timeline()?;
        let mut first = None;
        for edit in timeline.files.get(&*path).into_iter().flatten().rev() {
            let revision = today.at(Some(&edit.step.commit));
            let has_line = || {
                Ok(revision
                    .text(&path)?
                    .is_some_and(|it| it.contains(&fingerprint)))
            };
            if !revision.remember(|| format!("{fingerprint} in {path}"), has_line)? {
                break;
            }
            first = Some(&edit.step.commit);
        }
        let is_cut = first.is_some_and(|it| commits.git.is_shallow_boundary(it));
        ensure!(!is_cut, "the clone is shallow");
        Ok(today.at(first.or(self.current.head())))
    }

    fn read(&self, path: &str) -> Option<Record> {
        let is_absent =
            |files: &Vec<Arc<str>>| files.binary_search_by(|it| (**it).cmp(path)).is_err();
        if self.files.get().is_some_and(is_absent) {
            return None;
        }
        match self.current.source.read_even_ignored(path, SOURCE_LIMIT) {
            Ok(file) => Some(Record::parse(&file.text)),
            Err(ReadError::NotFound) => None,
            Err(error) => Some(Record::faulty(Fault::Damaged(format!(
                "cannot be read: {error}"
            )))),
        }
    }
}
