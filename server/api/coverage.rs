//! Where notes and code meet, and where they do not: for `status` and the explorer.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Page, counted, some_of};
use crate::links::Ranker;
use crate::notes::Note;
use crate::workspace::Snapshot;

/// How far back changes are counted.
const COMMITS: usize = 500;
/// A commit with more files is a sweep, such as a run of a formatter.
const MOST_FILES: usize = 100;
/// A file with fewer commits is not changed often.
const OFTEN: usize = 3;
/// How many of the most changed files are ranked against the notes, and how many are listed.
const RANKED: usize = 50;
const LISTED: usize = 10;

#[derive(Debug, Serialize)]
pub(crate) struct Coverage {
    /// How many notes in force name code that exists, or are cited by it.
    pub notes_with_code: usize,
    /// The keys of the others, which only an inferred link can show.
    pub notes_without_code: Vec<String>,
    /// Among the most changed files, those with no strong link to any note.
    pub often_changed_without_notes: Vec<ChangeCount>,
    pub commits_read: usize,
    /// Why no change could be counted.
    pub history_problem: Option<String>,
    /// Every file of product code that those commits changed, the most changed first.
    #[serde(skip)]
    pub commits_by_file: Vec<ChangeCount>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ChangeCount {
    pub path: Arc<str>,
    pub commits: usize,
}

impl Coverage {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        let notes = snapshot.notes();
        let in_force: Vec<_> = notes.iter().filter(|it| notes.governs(it)).collect();
        let without_code = in_force.par_iter().filter(|it| !reaches_code(snapshot, it));
        let notes_without_code: Vec<_> = without_code.map(|it| it.key.clone()).collect();
        let counts = count_changes(snapshot);
        let history_problem = counts.as_ref().err().map(|error| format!("{error:#}"));
        let (commits_read, commits_by_file) = counts.unwrap_or_default();
        let mut coverage = Self {
            notes_with_code: in_force.len() - notes_without_code.len(),
            notes_without_code,
            often_changed_without_notes: Vec::new(),
            commits_read,
            history_problem,
            commits_by_file,
        };
        coverage.often_changed_without_notes = coverage.bare_files(snapshot);
        coverage
    }

    pub(super) fn render(&self, page: &mut Page) {
        match (self.notes_with_code, &self.notes_without_code[..]) {
            (0, []) => {}
            (reaching, []) => page.line(format!("reach code: {reaching} of {reaching}")),
            (reaching, others) => page.line(format!(
                "reach code: {reaching} of {}; `note suggest` may find anchors for {}",
                reaching + others.len(),
                some_of(others, 3)
            )),
        }
        let files = (self.often_changed_without_notes.iter())
            .map(|it| format!("{} ({})", it.path, counted(it.commits, "commit")));
        let commits = counted(self.commits_read, "commit");
        page.list(
            format!("no note, though often changed in the last {commits}"),
            files,
        );
        if let Some(problem) = &self.history_problem {
            page.line(format!("often changed: not known, as {problem}"));
        }
    }

    fn bare_files(&self, snapshot: &Snapshot) -> Vec<ChangeCount> {
        let often = self.commits_by_file.iter().take(RANKED);
        let has_no_note = |it: &&ChangeCount| {
            let links = Ranker::new(snapshot).on_file(&it.path);
            links.iter().all(|link| link.is_indirect())
        };
        (often.take_while(|it| it.commits >= OFTEN))
            .filter(has_no_note)
            .take(LISTED)
            .cloned()
            .collect()
    }
}

fn reaches_code(snapshot: &Snapshot, note: &Arc<Note>) -> bool {
    let anchors = &snapshot.governance().anchors;
    let is_code = |path: &str| !crate::notes::is_page(path);
    (anchors.of_note(note).iter())
        .any(|anchor| (anchor.governed().iter()).any(|it| !anchor.in_prose || is_code(&it.path)))
        || !anchors.citations_of(note).is_empty()
}

/// How many commits were read, and how many of them changed each file.
fn count_changes(snapshot: &Snapshot) -> Result<(usize, Vec<ChangeCount>)> {
    let (git, graph) = (snapshot.require_git()?, snapshot.graph());
    let head = snapshot.head().context("there is no commit yet")?;
    let ids = git.ordinary_commits(head, COMMITS)?;
    anyhow::ensure!(
        !git.is_shallow() || ids.len() == COMMITS,
        "the clone is shallow"
    );
    let mut counts: FxHashMap<Arc<str>, usize> = FxHashMap::default();
    for commit in git.commits(&ids.iter().collect::<Vec<_>>(), &[])? {
        if commit.changes.len() <= MOST_FILES {
            for path in commit.changes.into_iter().filter_map(|it| it.new) {
                *counts.entry(path).or_default() += 1;
            }
        }
    }
    let is_product = |path: &str| {
        let file = snapshot.source_graph().file(path).and(graph.file(path));
        file.is_some_and(|it| !graph.is_test_file(it))
    };
    let mut counts: Vec<_> = (counts.into_iter().filter(|it| is_product(&it.0)))
        .map(|(path, commits)| ChangeCount { path, commits })
        .collect();
    counts.sort_by_key(|it| (Reverse(it.commits), it.path.clone()));
    Ok((ids.len(), counts))
}
