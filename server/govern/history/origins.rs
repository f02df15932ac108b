//! What git knows: when each note last changed, and what the code was then.

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::files::{
    BlobId, Change, Commit, CommitId, Git, NOTE_LIMIT, ReadError, SOURCE_LIMIT, Text,
};
use crate::govern::print::Print;
use crate::govern::{AnchorKind, Governance};
use crate::graph::FileId;
use crate::notes::Note;
use crate::syntax::{FileFacts, Language};

/// The last commit that changed each committed note; `None` where a shallow clone hides it.
pub type Origins = FxHashMap<String, Option<CommitId>>;

pub enum Origin {
    Commit(CommitId),
    Uncommitted,
    /// Says why.
    Unknown(&'static str),
}

/// A file as git has it.
pub struct OldFile {
    pub blob: BlobId,
    /// `None` for a file with no grammar.
    pub facts: Option<Arc<FileFacts>>,
    whole: Print,
}

impl OldFile {
    /// Of the symbol `name`, or with no name of the file.
    pub fn print(&self, name: Option<&str>, kind: AnchorKind) -> Option<Print> {
        match name {
            Some(_) => Print::of(self.facts.as_ref()?, name, kind),
            None => Some(self.whole),
        }
    }
}

impl Governance {
    /// The last commit that changed a note.
    pub(in crate::govern) fn origin(&self, note: &Note) -> Origin {
        let Some(git) = self.git() else {
            return Origin::Unknown("this is not a git repository");
        };
        let Some(head) = self.head() else {
            return Origin::Uncommitted;
        };
        let catalog = self.catalog();
        let folders = catalog
            .folders_hash
            .get_or_init(|| FxBuildHasher.hash_one(&catalog.folders));
        let cell = self
            .memo()
            .origins
            .get_or_insert((head.clone(), *folders, self.is_shallow()));
        let Some(origins) = cell.get_or_init(|| self.origins(git, head)) else {
            return Origin::Unknown("git cannot read the history");
        };
        match origins.get(&note.path) {
            Some(Some(commit)) => Origin::Commit(commit.clone()),
            Some(None) => Origin::Unknown("the clone is shallow"),
            None => Origin::Uncommitted,
        }
    }

    /// A file of a commit; `None` if the commit has no such file.
    pub(in crate::govern) fn old_file(
        &self,
        commit: &CommitId,
        path: &str,
    ) -> Result<Option<Arc<OldFile>>> {
        let git = self.git().context("this is not a git repository")?;
        self.memo()
            .old_files
            .try_get_or((commit.clone(), path.into()), || {
                match git.blob_at(commit, path, SOURCE_LIMIT) {
                    Ok((blob, bytes)) => Ok(Some(Arc::new(self.read_old(path, blob, &bytes)))),
                    // A partial clone knows the name, but has not fetched the content.
                    Err(ReadError::NotFound)
                        if is_partial(git) && !list(git, commit, [path])?.is_empty() =>
                    {
                        bail!(
                            "this partial clone lacks {path} as it was in {}",
                            commit.short()
                        )
                    }
                    Err(ReadError::NotFound | ReadError::Outside) => Ok(None),
                    Err(error) => bail!("{path} in {}: {error}", commit.short()),
                }
            })
    }

    pub(in crate::govern) fn old_blob(&self, blob: &BlobId, path: &str) -> Option<Arc<OldFile>> {
        let read = || {
            let bytes = self
                .git()
                .ok_or(ReadError::NotFound)?
                .blob(blob, SOURCE_LIMIT)?;
            Ok::<_, ReadError>(Some(Arc::new(self.read_old(path, blob.clone(), &bytes))))
        };
        self.memo()
            .old_files
            .try_get_or((blob.clone(), path.into()), read)
            .ok()?
    }

    fn read_old(&self, path: &str, blob: BlobId, bytes: &[u8]) -> OldFile {
        let facts = self.facts_of(path, bytes);
        let whole = match &facts {
            Some(facts) => Print::of_file(facts.fingerprint),
            None => Print::of_bytes(bytes),
        };
        OldFile { blob, facts, whole }
    }

    /// `None` for a file with no grammar, or past a limit.
    pub(in crate::govern) fn facts_of(&self, path: &str, bytes: &[u8]) -> Option<Arc<FileFacts>> {
        let (graph, text) = (self.graph(), Text::decode(bytes).ok()?.text);
        let is_same = |&file: &FileId| {
            graph.source_file(file).hash == *blake3::hash(text.as_bytes()).as_bytes()
        };
        match graph.file(path).filter(is_same) {
            Some(file) => Some(graph.facts(file).clone()),
            None => self.inputs.host.facts_of(path, &text),
        }
    }

    fn origins(&self, git: &Git, head: &CommitId) -> Option<Origins> {
        let folders: Vec<&str> = self.catalog().folders.iter().map(String::as_str).collect();
        let walk = || walk_log(git, head, &folders);
        // A shallow clone can be deepened without HEAD moving.
        match self.is_shallow() {
            true => walk().ok(),
            false => self
                .stored(head, &format!("origins {folders:?}"), walk)
                .ok(),
        }
    }

    pub(in crate::govern) fn is_shallow(&self) -> bool {
        let has_file = || {
            self.git()
                .is_some_and(|git| git.common_dir().join("shallow").exists())
        };
        *self.known.is_shallow.get_or_init(has_file)
    }
}

/// Finds the origins of all notes in one walk, which ends at the oldest of them.
fn walk_log(git: &Git, head: &CommitId, folders: &[&str]) -> Result<Origins> {
    let mut origins = Origins::default();
    let is_note = |path: &String| Language::of_path(path).is_none();
    let notes = list(git, head, folders.iter().copied())?
        .into_iter()
        .filter(is_note);
    // From the name that a note has at this point of the walk, to its name today.
    let mut wanted: FxHashMap<String, String> = notes.map(|path| (path.clone(), path)).collect();
    if wanted.is_empty() {
        return Ok(origins);
    }
    git.log(head, folders, |commit| {
        let is_cut = commit.parents.is_empty() && git.is_shallow_boundary(&commit.id);
        for change in &commit.changes {
            let Some(today) = change.new.as_deref().and_then(|path| wanted.remove(path)) else {
                continue;
            };
            match only_moved(git, &commit, change) {
                Some(old) => drop(wanted.insert(old.to_owned(), today)),
                None => drop(origins.insert(today, (!is_cut).then(|| commit.id.clone()))),
            }
        }
        if wanted.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    // The log lists no files for a merge, so it misses a note that only a merge added.
    for (path, today) in wanted {
        let last = git.run(["rev-list", "-1", head.as_str(), "--", &path])?;
        origins.insert(
            today,
            CommitId::parse(String::from_utf8_lossy(&last).trim()),
        );
    }
    Ok(origins)
}

/// The old path of a note that a commit renamed without changing it, which is no review.
fn only_moved<'a>(git: &Git, commit: &Commit, change: &'a Change) -> Option<&'a str> {
    let (old, new) = change.rename()?;
    let before = git.blob_at(commit.parents.first()?, old, NOTE_LIMIT).ok()?;
    let after = git.blob_at(&commit.id, new, NOTE_LIMIT).ok()?;
    (before.0 == after.0).then_some(old)
}

/// The files of a commit under some paths.
fn list<'a>(
    git: &Git,
    commit: &'a CommitId,
    under: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<String>> {
    let options = ["ls-tree", "-r", "-z", "--name-only", commit.as_str(), "--"];
    let output = git.run(options.into_iter().chain(under))?;
    Ok(String::from_utf8_lossy(&output)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}

fn is_partial(git: &Git) -> bool {
    let packs = git
        .common_dir()
        .join("objects/pack")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    packs
        .into_iter()
        .any(|pack| pack.path().extension().is_some_and(|it| it == "promisor"))
}
