//! The commits that cited a note or edited it, and the files that they changed.
//!
//! Each commit is read once, and what it said is kept in the cache. A root commit, and the one at
//! which a shallow clone stops, seem to write every file, and so say nothing.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::subject::lines_only_in;
use crate::files::{Commit, CommitId, Git, ReadError, SOURCE_LIMIT};
use crate::govern::cited_numbers;
use crate::notes::{Note, NoteSet, is_page};
use crate::store::Key;
use crate::workspace::Snapshot;

/// How far back history is read, and how far by someone who cannot wait.
const COMMITS: usize = 5_000;
const COMMITS_IN_A_HURRY: usize = 50;
/// A commit about more notes, or with more files, is a sweep.
const MOST_NOTES: usize = 8;
const MOST_FILES: usize = 100;
/// A commit with more files than this says less of each.
const FEW_FILES: f32 = 4.0;
/// A note's activity is halved this many commits after it was last spoken of, and ends at the second.
const HALF_ACTIVE: f32 = 5.0;
const LAST_ACTIVE: u32 = 300;
/// A shorter line, such as a bracket, could be any commit's.
const SHORTEST_LINE: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    head: Option<CommitId>,
    /// The hash of the folders of notes, and of where a shallow clone stops.
    setting: u64,
    is_whole: bool,
    /// The hashes of the ids of all the commits that were read, newest first.
    read: Vec<u64>,
    /// Those of them that speak of a note.
    commits: Vec<NoteCommit>,
    /// Why it could not be read. Such a history is never stored.
    #[serde(skip)]
    pub problem: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NoteCommit {
    pub id: CommitId,
    parent: CommitId,
    pub subject: String,
    /// How many commits have followed it.
    age: u32,
    cited: Vec<u32>,
    /// The paths of the notes that it wrote.
    edited: Vec<Arc<str>>,
    /// The hashes of the paths of the other files that it wrote, sorted.
    files: Vec<u64>,
}

/// A commit that ties a note to a file.
pub(super) struct Tie<'a> {
    pub commit: &'a NoteCommit,
    pub note: &'a Arc<Note>,
    /// Whether its message cites the note; else it edited it.
    pub is_cited: bool,
    /// 1 for a small commit about this note alone.
    pub weight: f32,
}

#[derive(Default)]
struct Latest {
    history: Mutex<Option<Arc<History>>>,
    /// Held while old commits are read, so that they are read once.
    reading: Mutex<()>,
}

impl History {
    /// In a hurry, only the newest of the commits that are not in the cache are read.
    pub(super) fn of(snapshot: &Snapshot, folders: &[String], hurries: bool) -> Arc<Self> {
        let Some((git, head)) = snapshot.git().zip(snapshot.head()) else {
            return Arc::default();
        };
        let setting = snapshot.memo(|| Setting::of(git, folders)).0;
        let is_current = |it: &Self| {
            it.setting == setting && it.head.as_ref() == Some(head) && (it.is_whole || hurries)
        };
        let latest = snapshot.shared::<Latest>();
        let known = || Self::latest(snapshot).filter(|it| is_current(it));
        if let Some(known) = known() {
            return known;
        }
        let _turn = (!hurries).then(|| latest.reading.lock());
        if let Some(known) = known() {
            return known;
        }
        let key = Key::new("linked", &[snapshot.root().as_os_str().as_encoded_bytes()]);
        let stored = snapshot.store().get::<Self>(key);
        let mut history = stored
            .filter(|it| it.setting == setting)
            .unwrap_or_default();
        if !is_current(&history) {
            let limit = if hurries { COMMITS_IN_A_HURRY } else { COMMITS };
            match history.updated(git, head, limit, snapshot.notes(), folders) {
                Ok(updated) => {
                    history = Self { setting, ..updated };
                    snapshot.store().put(key, &history);
                }
                // It is only evidence, so the answer goes on without it, and says so.
                Err(error) => {
                    history = Self {
                        head: Some(head.clone()),
                        setting,
                        is_whole: true,
                        problem: Some(format!("{error:#}")),
                        ..Self::default()
                    };
                }
            }
        }
        let history = Arc::new(history);
        *latest.history.lock() = Some(history.clone());
        history
    }

    /// The one that the last ranking used.
    pub(super) fn latest(snapshot: &Snapshot) -> Option<Arc<Self>> {
        snapshot.shared::<Latest>().history.lock().clone()
    }

    /// The commits that changed a file while they spoke of a note, newest first.
    pub(super) fn ties<'a>(&'a self, notes: &'a NoteSet, path: &str) -> Vec<Tie<'a>> {
        let file = xxh3_64(path.as_bytes());
        let commits = self.commits.iter();
        let mut ties = Vec::new();
        for commit in commits.filter(|it| it.files.binary_search(&file).is_ok()) {
            let about = commit.notes(notes, path);
            let size = (commit.files.len() as f32 / FEW_FILES).max(1.0);
            let weight = 1.0 / (about.len() as f32 * size);
            ties.extend(about.into_iter().map(|(note, is_cited)| Tie {
                commit,
                note,
                is_cited,
                weight,
            }));
        }
        ties
    }

    /// How much the latest commits have spoken of each note, by its key. Work on a decision goes on
    /// for some commits after it is written or cited.
    pub(super) fn activity<'n>(&self, notes: &'n NoteSet, near: &str) -> FxHashMap<&'n str, f32> {
        let mut activity: FxHashMap<&str, f32> = FxHashMap::default();
        for commit in self.commits.iter().take_while(|it| it.age < LAST_ACTIVE) {
            let about = commit.notes(notes, near);
            let share = 1.0 / (about.len() as f32 * (1.0 + commit.age as f32 / HALF_ACTIVE));
            for (note, _) in about {
                *activity.entry(&note.key).or_default() += share;
            }
        }
        activity
            .values_mut()
            .for_each(|it| *it = (3.0 * *it).ln_1p());
        activity
    }

    fn updated(
        self,
        git: &Git,
        head: &CommitId,
        limit: usize,
        notes: &NoteSet,
        folders: &[String],
    ) -> Result<Self> {
        let listed = git.ordinary_commits(head, limit)?;
        let hash = |id: &CommitId| xxh3_64(id.as_str().as_bytes());
        let mut read: Vec<u64> = listed.iter().map(hash).collect();
        let known: FxHashMap<u64, usize> = self.read.iter().copied().zip(0..).collect();
        let is_whole = limit == COMMITS || listed.len() < limit;
        // What an earlier reading found beyond the end of a short one is taken to hold still.
        if let Some(&at) = read
            .last()
            .and_then(|it| known.get(it))
            .filter(|_| !is_whole)
        {
            read.extend(self.read.iter().skip(at + 1).take(COMMITS - limit));
        }
        let unread = listed.iter().filter(|id| !known.contains_key(&hash(id)));
        let mut commits = read_commits(git, &unread.collect::<Vec<_>>(), notes, folders)?;
        commits.extend(self.commits);
        let ages: FxHashMap<u64, u32> = read.iter().copied().zip(0..).collect();
        commits.retain_mut(|it| ages.get(&hash(&it.id)).map(|&age| it.age = age).is_some());
        commits.sort_by_key(|it| it.age);
        Ok(Self {
            head: Some(head.clone()),
            setting: self.setting,
            is_whole,
            read,
            commits,
            problem: None,
        })
    }
}

/// Only the folders of notes are compared at first, which is quick, and then all of the few commits
/// that speak of a note.
fn read_commits(
    git: &Git,
    ids: &[&CommitId],
    notes: &NoteSet,
    folders: &[String],
) -> Result<Vec<NoteCommit>> {
    tracing::debug!("commits to read: {}", ids.len());
    let folders: Vec<_> = folders.iter().map(String::as_str).collect();
    let mut telling = git.commits(ids, &folders)?;
    telling.retain(|it| spoken_of(it, notes).is_some());
    let telling: Vec<_> = telling.iter().map(|it| &it.id).collect();
    let commits = git.commits(&telling, &[])?;
    Ok(commits
        .iter()
        .filter_map(|it| NoteCommit::new(it, notes))
        .collect())
}

/// The numbers that a commit cites and the notes that it edits, unless it has none or is a sweep.
fn spoken_of(commit: &Commit, notes: &NoteSet) -> Option<(Vec<u32>, Vec<Arc<str>>)> {
    let edited: Vec<_> = written(commit)
        .filter(|it| notes.is_note_path(it))
        .cloned()
        .collect();
    let mut cited: Vec<_> = cited_numbers(&commit.message).collect();
    cited.sort_unstable();
    cited.dedup();
    let count = cited.len().max(edited.len());
    (1..=MOST_NOTES).contains(&count).then_some((cited, edited))
}

fn written(commit: &Commit) -> impl Iterator<Item = &Arc<str>> {
    commit.changes.iter().filter_map(|it| it.new.as_ref())
}

impl NoteCommit {
    /// The lines that it added to a file, as hashes.
    pub(super) fn lines(&self, snapshot: &Snapshot, path: &str) -> Result<Vec<u64>> {
        let root = snapshot.root().as_os_str().as_encoded_bytes();
        let key = Key::new(
            "lines",
            &[root, self.id.as_str().as_bytes(), path.as_bytes()],
        );
        if let Some(lines) = snapshot.store().get(key) {
            return Ok(lines);
        }
        let git = snapshot.require_git()?;
        let text = |commit| match git.file_at(commit, path, SOURCE_LIMIT) {
            Err(ReadError::NotFound) => Ok(String::new()),
            bytes => bytes.map(|it| String::from_utf8_lossy(&it).into_owned()),
        };
        let added = lines_only_in(&text(&self.id)?, &text(&self.parent)?);
        let lines: Vec<_> = added.lines().filter_map(line_hash).collect();
        snapshot.store().put(key, &lines);
        Ok(lines)
    }

    fn new(commit: &Commit, notes: &NoteSet) -> Option<Self> {
        let (cited, edited) = spoken_of(commit, notes)?;
        let others = || written(commit).filter(|it| !is_page(it) && !notes.is_note_path(it));
        let mut files = Vec::new();
        if others().nth(MOST_FILES).is_none() {
            files.extend(others().map(|it| xxh3_64(it.as_bytes())));
        }
        files.sort_unstable();
        Some(Self {
            id: commit.id.clone(),
            parent: commit.parents.first()?.clone(),
            subject: commit.message.lines().next().unwrap_or_default().to_owned(),
            age: 0,
            cited,
            edited,
            files,
        })
    }

    /// Each note that it speaks of, and whether it cites it. A number means the record nearest a file.
    fn notes<'n>(&self, notes: &'n NoteSet, near: &str) -> Vec<(&'n Arc<Note>, bool)> {
        let numbered = |number| notes.resolve(&format!("adr-{number}"), near).found();
        let cited = self.cited.iter().filter_map(numbered);
        let mut about: Vec<_> = cited.map(|note| (note, true)).collect();
        for path in &self.edited {
            // Of a file that holds many notes, it is not known which was edited.
            if let [note] = notes.in_file(path)
                && about.iter().all(|(known, _)| known.key != note.key)
            {
                about.push((note, false));
            }
        }
        about
    }
}

pub(super) fn line_hash(line: &str) -> Option<u64> {
    let line = line.trim();
    (line.len() >= SHORTEST_LINE).then(|| xxh3_64(line.as_bytes()))
}

struct Setting(u64);

impl Setting {
    fn of(git: &Git, folders: &[String]) -> Self {
        Self(xxh3_64(
            (git.shallow_boundary() + &folders.join("\n")).as_bytes(),
        ))
    }
}
