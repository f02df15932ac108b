//! The edits that a note has had, followed through its moves.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use rustc_hash::FxHashSet;

use super::{NoteChange, RECORDS_FOLDER};
use crate::files::{BlobId, OtherCheckout, SOURCE_LIMIT, Step, Text, paths};
use crate::govern::catalog::{Catalog, folder_of};
use crate::notes::{Note, is_page};
use crate::revision::{IndexedRevision, Revision, Timeline, TimelineEdit};
use crate::store::{MemoryCache, try_once};
use crate::syntax::Fingerprint;

/// The share of their words that two pages have in common if one is a later version of the other.
const SIMILAR: f32 = 0.5;

pub(in crate::govern) struct NoteHistories {
    current: Arc<IndexedRevision>,
    catalog: Arc<Catalog>,
    timeline: OnceLock<Arc<Timeline>>,
    by_note: MemoryCache<String, Result<Arc<[NoteEdit]>, String>>,
}

pub(in crate::govern) struct NoteEdit {
    /// `None` for what is not committed yet.
    pub step: Option<Step>,
    /// The place of `step` in history.
    pub position: usize,
    pub before: Revision,
    pub after: Revision,
    path: Arc<str>,
    /// `None` for the edit that made the note's file.
    old: Option<Page>,
    /// `None` for what is not committed yet.
    new: Option<BlobId>,
    change: OnceLock<NoteChange>,
}

/// A note's file as git has it.
type Page = (Arc<str>, BlobId);

impl NoteHistories {
    pub(super) fn new(current: Arc<IndexedRevision>, catalog: Arc<Catalog>) -> Self {
        Self {
            current,
            catalog,
            timeline: OnceLock::new(),
            by_note: MemoryCache::default(),
        }
    }

    /// Newest first. The last is the edit that made the note, or the first that a shallow clone has.
    pub(crate) fn edits(&self, note: &Note) -> Result<Arc<[NoteEdit]>> {
        let read = || self.read(note).map(Arc::from).map_err(|it| it.to_string());
        (self.by_note.get_or(note.key.clone(), read)).map_err(|cause| anyhow!(cause))
    }

    /// What an edit did to a note.
    pub(crate) fn change<'a>(&self, note: &Note, edit: &'a NoteEdit) -> Result<&'a NoteChange> {
        let is_cut = |step: &Step| {
            step.parent.is_none()
                && (self.current.commits.as_ref())
                    .is_some_and(|it| it.git.is_shallow_boundary(&step.commit))
        };
        try_once(&edit.change, || {
            ensure!(
                !edit.step.as_ref().is_some_and(is_cut),
                "the clone is shallow"
            );
            let Some((old_path, old_blob)) = &edit.old else {
                return Ok(NoteChange::creation());
            };
            let question = || {
                format!(
                    "change {} {} {old_blob} {:?}",
                    edit.path,
                    id_in_file(note),
                    edit.new
                )
            };
            edit.after.remember(question, || {
                let version =
                    |path, blob| anyhow::Ok(self.version(note, path, &self.text(path, blob)?));
                let old = version(old_path, old_blob)?;
                let new = match &edit.new {
                    Some(blob) => version(&edit.path, blob)?,
                    None => Some(note.clone()),
                };
                Ok(match old.zip(new) {
                    // Until it is committed, nobody can tell which change to the code it belongs with.
                    Some((old, new)) if edit.step.is_none() => NoteChange::in_anchors(&old, &new),
                    Some((old, new)) => NoteChange::between(&old, &new),
                    None => NoteChange::creation(),
                })
            })
        })
    }

    /// Where a note has been moved from, the latest first, unless another note is there now.
    pub(crate) fn former_paths(&self, note: &Note) -> Vec<Arc<str>> {
        let edits = self.edits(note).unwrap_or_default();
        let mut paths: Vec<_> = (edits.iter())
            .filter_map(|edit| Some(edit.old.as_ref()?.0.clone()))
            .filter(|path| self.current.notes.in_file(path).is_empty())
            .collect();
        paths.dedup();
        paths
    }

    /// A note as another revision has it, perhaps at a former path.
    pub(crate) fn note_in(&self, revision: &Revision, note: &Note) -> Result<Option<Note>> {
        if self.current.is_unversioned(note) {
            return Ok(Some(note.clone()));
        }
        let Some(path) = self.path_in(revision, note) else {
            return Ok(None);
        };
        let text = revision
            .text(&path)?
            .with_context(|| format!("git lacks {path}"))?;
        Ok(self.version(note, &path, &text))
    }

    pub(crate) fn path_in(&self, revision: &Revision, note: &Note) -> Option<Arc<str>> {
        let former = || {
            self.former_paths(note)
                .into_iter()
                .find(|it| revision.may_have(it))
        };
        let is_there = self.current.is_unversioned(note) || revision.may_have(&note.path);
        is_there.then(|| note.path.as_str().into()).or_else(former)
    }

    /// The edits to all notes and review records.
    pub(super) fn timeline(&self) -> Result<&Arc<Timeline>> {
        let folders = self.catalog.folders.iter().map(String::as_str);
        try_once(&self.timeline, || {
            self.timeline_of(&folders.chain([RECORDS_FOLDER]).collect::<Vec<_>>())
        })
    }

    pub(crate) fn timeline_of(&self, paths: &[&str]) -> Result<Arc<Timeline>> {
        let commits = self.current.require_commits()?;
        (self.current.head()).map_or(Ok(Arc::default()), |head| commits.timeline(head, paths))
    }

    fn read(&self, note: &Note) -> Result<Vec<NoteEdit>> {
        let today = self.current.revision();
        let mut edits = Vec::from_iter(self.uncommitted_edit(note)?);
        // The path that the note had before the edits that are known, and the oldest of those.
        let mut next = match edits.first() {
            Some(edit) => edit.old.as_ref().map(|it| (it.0.clone(), usize::MAX)),
            None => Some((note.path.as_str().into(), usize::MAX)),
        };
        while let Some((path, limit)) = next.take() {
            let timeline = self.timeline_with(note, &path)?;
            let all = timeline.files.get(&path).map_or(&[][..], Vec::as_slice);
            let all = &all[..all.partition_point(|it| it.position < limit)];
            for (at, edit) in all.iter().enumerate().rev().filter(|it| it.1.new.is_some()) {
                let old = match &edit.old {
                    Some(blob) => Some((path.clone(), blob.clone())),
                    None => self.earlier_page(&path, edit, &timeline, &all[..at])?,
                };
                let ends_here = old.as_ref().is_none_or(|it| it.0 != path);
                next = (old.as_ref().filter(|_| ends_here)).map(|it| (it.0.clone(), edit.position));
                edits.push(NoteEdit {
                    before: today.at(edit.step.parent.as_ref()),
                    after: today.at(Some(&edit.step.commit)),
                    step: Some(edit.step.clone()),
                    position: edit.position,
                    path: path.clone(),
                    new: edit.new.clone(),
                    change: OnceLock::new(),
                    old,
                });
                if ends_here {
                    break;
                }
            }
        }
        Ok(edits)
    }

    /// `None` if the note is as it was last committed.
    fn uncommitted_edit(&self, note: &Note) -> Result<Option<NoteEdit>> {
        let (path, today) = (
            Arc::<str>::from(note.path.as_str()),
            self.current.revision(),
        );
        let timeline = self.timeline_with(note, &path)?;
        let committed = timeline.files.get(&path).map_or(&[][..], Vec::as_slice);
        let last = committed.last().and_then(|it| it.new.as_ref());
        if let Some(blob) = last {
            let fingerprint = || Ok(Fingerprint::of_plain_text(&self.text(&path, blob)?));
            let step = committed.last().map(|it| &it.step.commit);
            let then = today
                .at(step)
                .remember(|| format!("text {blob}"), fingerprint)?;
            if then == Fingerprint::of_plain_text(&note.text) {
                return Ok(None);
            }
        }
        let head = today.at(self.current.head());
        let page = |path: Arc<str>| {
            anyhow::Ok(
                head.file(&path)?
                    .and_then(|it| Some((path, it.blob.clone()?))),
            )
        };
        let mut old = match self.checkout_of(&path) {
            Some(_) => last.map(|blob| (path.clone(), blob.clone())),
            None => page(path.clone())?,
        };
        if old.is_none() {
            let changes = self.current.changes_since(self.current.head())?;
            ensure!(
                changes.iter().any(|it| it.new.as_ref() == Some(&path)),
                "git keeps no history of the note here"
            );
            let left = changes
                .into_iter()
                .filter(|it| it.alters_listing())
                .filter_map(|it| it.old);
            let removed = left
                .filter(|it| is_page(it))
                .filter_map(|it| page(it).transpose());
            old = self.most_like(
                &path,
                &note.text,
                removed.collect::<Result<_>>()?,
                committed,
            )?;
        }
        Ok(Some(NoteEdit {
            step: None,
            position: usize::MAX,
            before: head,
            after: today,
            change: OnceLock::new(),
            path,
            old,
            new: None,
        }))
    }

    /// The page that a commit moved to `path`, or brought back there.
    fn earlier_page(
        &self,
        path: &Arc<str>,
        edit: &TimelineEdit,
        timeline: &Timeline,
        earlier: &[TimelineEdit],
    ) -> Result<Option<Page>> {
        let (commits, Step { commit, parent, .. }) = (self.current.require_commits()?, &edit.step);
        let Some((parent, blob)) = parent.as_ref().zip(edit.new.as_ref()) else {
            return Ok(None);
        };
        let choose = |removed: Vec<Page>| {
            let same: Vec<_> = removed.iter().filter(|it| it.1 == *blob).collect();
            match same[..] {
                [same] => Ok(Some(same.clone())),
                _ if removed.is_empty() && earlier.is_empty() => Ok(None),
                _ => self.most_like(path, &self.text(path, blob)?, removed, earlier),
            }
        };
        if self.checkout_of(path).is_some() {
            let removed = timeline.files.iter().filter_map(|(path, edits)| {
                let removal = edits
                    .iter()
                    .find(|it| it.position == edit.position && it.new.is_none());
                Some((path.clone(), removal?.old.clone()?))
            });
            return choose(removed.collect());
        }
        commits.remember(commit, &format!("earlier page {path}"), || {
            let changes = commits.changes(parent, commit)?;
            let removed = changes
                .iter()
                .filter(|it| it.new.is_none() && is_page(&it.path));
            choose(
                removed
                    .filter_map(|it| Some((it.path.clone(), it.old.clone()?)))
                    .collect(),
            )
        })
    }

    /// Which of some `removed` pages `text` is a version of. The page that the `earlier` edits of its
    /// path deleted may be that too. Words are compared, since a move often comes with reformatting.
    fn most_like(
        &self,
        path: &Arc<str>,
        text: &str,
        mut removed: Vec<Page>,
        earlier: &[TimelineEdit],
    ) -> Result<Option<Page>> {
        removed.extend(
            earlier
                .last()
                .and_then(|it| Some((path.clone(), it.old.clone()?))),
        );
        let words = |text: &str| -> FxHashSet<String> {
            let words = text.split(|it: char| !it.is_alphanumeric());
            words
                .filter(|it| !it.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let own = words(text);
        // Trying the same file name first keeps the move of a whole folder linear.
        let (same_name, others): (Vec<_>, _) =
            (removed.into_iter()).partition(|it| paths::file_name(&it.0) == paths::file_name(path));
        for pages in [same_name, others] {
            let mut best = (SIMILAR, None);
            for page in pages {
                let theirs = words(&self.text(&page.0, &page.1)?);
                let shared = own.intersection(&theirs).count() as f32;
                let likeness = 2.0 * shared / (own.len() + theirs.len()).max(1) as f32;
                if likeness > best.0 || (best.1.is_none() && likeness == best.0) {
                    best = (likeness, Some(page));
                }
            }
            if best.1.is_some() {
                return Ok(best.1);
            }
        }
        Ok(None)
    }

    /// The edits to the file at `path`, where `note` is or was, among others.
    fn timeline_with(&self, note: &Note, path: &str) -> Result<Arc<Timeline>> {
        if let Some((checkout, head)) = self.checkout_of(path).zip(self.current.head()) {
            let commits = self.current.require_commits()?;
            let folder = &self.current.notes.layout().home_of(&note.path).folder;
            return match self.current.submodules()?.contains_key(&*checkout.folder) {
                true => commits.submodule_timeline(head, &checkout),
                false => commits.dated_timeline(head, &checkout, folder),
            };
        }
        match self.catalog.folders.contains(folder_of(path)) {
            true => self.timeline().cloned(),
            false if note.is_external() => Ok(Arc::default()),
            false => self.timeline_of(&[folder_of(path)]),
        }
    }

    /// The other repository that holds a page.
    fn checkout_of(&self, path: &str) -> Option<OtherCheckout> {
        let git = self.current.checkout.git()?;
        (!self.current.source.contains(path)).then(|| git.checkout_of_note(path))?
    }

    fn text(&self, path: &str, blob: &BlobId) -> Result<Arc<str>> {
        let Some(checkout) = self.checkout_of(path) else {
            let text = self.current.require_commits()?.text(path, blob);
            return text.with_context(|| format!("git does not have {path} as it was"));
        };
        let bytes = checkout
            .git
            .blob_of(checkout.inner(path), blob, SOURCE_LIMIT);
        Ok(Text::decode(&bytes.with_context(|| checkout.lacks_history())?)?.text)
    }

    /// The note in another version of its file, which may hold many.
    fn version(&self, note: &Note, path: &str, text: &str) -> Option<Note> {
        // Read as if at today's path, so that a former folder's format makes no difference.
        let is_same_markup = path.rsplit('.').next() == note.path.rsplit('.').next();
        let path = if is_same_markup { &note.path } else { path };
        let mut notes = self.current.notes.parse(path, text).into_iter();
        notes.find(|it| id_in_file(it) == id_in_file(note))
    }
}

/// Empty for a note that has a file to itself.
fn id_in_file(note: &Note) -> &str {
    note.key.strip_prefix(&note.path).unwrap_or_default()
}
