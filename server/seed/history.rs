//! Reads the log for fixes and reverts, and finds which of today's functions each one changed.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::message::Message;
use super::prose::NAME;
use super::{Age, anchor, is_product_code};
use crate::files::{Change, Commit, CommitId, SOURCE_LIMIT, Text};
use crate::graph::{Graph, Symbol};
use crate::syntax::{Fingerprint, Kind};
use crate::workspace::Snapshot;

/// A commit that changes more than this says little about any one function.
const MAX_FILES: usize = 4;
const MAX_FUNCTIONS: usize = 6;
const SHORT_HISTORY: usize = 50;

/// A commit that changed product code.
#[derive(Debug)]
pub(super) struct Event {
    pub id: CommitId,
    pub date: Date,
    pub message: Message,
    /// Today's paths of the files that it changed.
    pub paths: Vec<Arc<str>>,
    /// The anchors of the functions that it changed; in a mature history, only if it tells of a
    /// failure.
    pub symbols: Vec<String>,
    pub has_test: bool,
    /// Whether it left a comment in one of those functions.
    pub has_comment: bool,
}

/// Newest first. Only commits to product code count, so committing the drafts changes nothing.
pub(super) fn read(snapshot: &Snapshot, max_commits: usize) -> Result<(Vec<Event>, Age)> {
    let (Some(git), Some(head)) = (snapshot.git(), snapshot.head()) else {
        return Ok((Vec::new(), Age::Young));
    };
    let graph = snapshot.graph();
    let mut present: FxHashMap<Arc<str>, Arc<str>> = FxHashMap::default();
    let mut commits = Vec::new();
    git.log(head, &[], |mut commit| {
        let (mut paths, mut has_test) = (Vec::new(), false);
        commit.changes.retain(|change| {
            let now = present.get(change.path()).unwrap_or(change.path()).clone();
            present.extend(change.rename().map(|(old, _)| (old.clone(), now.clone())));
            has_test |= graph.file(&now).is_some_and(|it| graph.is_test_file(it));
            let counts = is_product_code(graph, &now);
            paths.extend(counts.then_some(now));
            counts
        });
        if !paths.is_empty() && commits.len() < max_commits {
            commits.push((commit, paths, has_test));
        }
        if commits.len() < max_commits {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    let age = if commits.len() < SHORT_HISTORY.min(max_commits) {
        Age::Young
    } else {
        Age::Mature
    };
    let events = commits.into_par_iter().map(|(commit, paths, has_test)| {
        let message = Message::read(&commit.message);
        let is_read = paths.len() <= MAX_FILES && (age == Age::Young || message.is_telling());
        let edits = is_read.then(|| edits(snapshot, &commit, &paths, age));
        let edits = edits
            .filter(|it| it.len() <= MAX_FUNCTIONS)
            .unwrap_or_default();
        let time = jiff::Timestamp::from_second(commit.time).unwrap_or_default();
        Event {
            id: commit.id,
            date: jiff::tz::Offset::UTC.to_datetime(time).date(),
            has_test,
            has_comment: edits.values().any(|it| it.has_comment),
            symbols: central(&edits, &commit.message),
            message,
            paths,
        }
    });
    Ok((events.collect(), age))
}

/// What a commit did to one function.
struct Edit {
    /// A fix to code that has since been rewritten, or a revert of what came back, warns of nothing.
    has_lasted: bool,
    has_comment: bool,
    lines: usize,
}

/// The edits to functions that are still there, by anchor.
fn edits(
    snapshot: &Snapshot,
    commit: &Commit,
    paths: &[Arc<str>],
    age: Age,
) -> BTreeMap<String, Edit> {
    let mut changed_lines = 0;
    let in_file = |(change, now): (&Change, &Arc<str>)| {
        let before = functions_at(snapshot, commit.parents.first()?, change.old.as_ref()?)?;
        let after = functions_at(snapshot, &commit.id, change.new.as_ref()?)?;
        let today = Functions::of(snapshot, now, &snapshot.source().read(now).ok()?)?;
        let graph = snapshot.graph();
        let line_count = |(name, function): (&String, &Function)| {
            let (added, removed) = function.changed_lines(before.0.get(name)?)?;
            Some(added.len() + removed.len())
        };
        changed_lines += after.0.iter().filter_map(line_count).sum::<usize>();
        let edits = graph.symbols(graph.file(now)?).filter_map(|symbol| {
            let name = symbol.qualified_name();
            let edit = (after.0.get(&name)?).edit(before.0.get(&name)?, today.0.get(&name)?)?;
            let counts = is_subject(graph, symbol) && (edit.has_lasted || age == Age::Young);
            Some((anchor(graph, symbol).filter(|_| counts)?, edit))
        });
        Some(edits.collect::<Vec<_>>())
    };
    let files = commit.changes.iter().zip(paths);
    let mut edits: BTreeMap<_, Edit> = files.filter_map(in_file).flatten().collect();
    // With the heart of a change gone, what is left is not what its message speaks of.
    if edits.values().map(|it| it.lines).sum::<usize>() * 2 < changed_lines {
        edits.clear();
    }
    edits
}

/// The anchors of `edits`, the largest first; only those that the message names, if it names any.
fn central(edits: &BTreeMap<String, Edit>, message: &str) -> Vec<String> {
    let is_named = |anchor: &String| {
        let name = anchor.rsplit(['#', '.']).next().unwrap_or(anchor);
        // A plain word, such as `read`, is in many a message by chance.
        NAME.is_in(name)
            && message
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| it == name)
    };
    let mut anchors: Vec<String> = edits.keys().cloned().collect();
    if anchors.iter().any(is_named) {
        anchors.retain(is_named);
    }
    anchors.sort_by_key(|it| std::cmp::Reverse(edits[it].lines));
    anchors
}

fn functions_at(snapshot: &Snapshot, commit: &CommitId, path: &str) -> Option<Functions> {
    let bytes = snapshot.git()?.file_at(commit, path, SOURCE_LIMIT).ok()?;
    Functions::of(snapshot, path, &Text::decode(&bytes).ok()?.text)
}

/// The functions of one version of a file, by qualified name, overloads together.
struct Functions(FxHashMap<String, Function>);

#[derive(Default)]
struct Function {
    fingerprints: Vec<Fingerprint>,
    /// Its lines, without what a formatter changes.
    lines: Vec<String>,
}

impl Functions {
    fn of(snapshot: &Snapshot, path: &str, text: &str) -> Option<Self> {
        let facts = snapshot.facts_of(path, text)?;
        let mut functions: FxHashMap<String, Function> = FxHashMap::default();
        for (index, definition) in (0..)
            .zip(&facts.definitions)
            .filter(|it| it.1.kind.is_function())
        {
            let function = functions.entry(facts.qualified_name(index)).or_default();
            function.fingerprints.push(definition.fingerprint);
            let bare = |line: &str| line.replace([' ', '\t', '"', '\'', ',', ';'], "");
            function
                .lines
                .extend(definition.span.slice(text).lines().map(bare));
        }
        Some(Self(functions))
    }
}

impl Function {
    /// How this version came from `before`, if it differs, and what is left of that `today`.
    fn edit(&self, before: &Self, today: &Self) -> Option<Edit> {
        let (added, removed) = self.changed_lines(before)?;
        let joined = today.lines.concat();
        let kept = added.iter().filter(|it| joined.contains(**it)).count();
        let back = removed
            .iter()
            .filter(|it| today.lines.iter().any(|line| line == **it));
        let lines = added.len() + removed.len();
        Some(Edit {
            has_lasted: lines > 0 && kept * 2 >= added.len() && back.count() * 2 <= removed.len(),
            has_comment: (added.iter()).any(|it| {
                ["//", "/*", "#"]
                    .iter()
                    .any(|marker| it.starts_with(marker))
            }),
            lines,
        })
    }

    /// The lines added and removed since `before`; `None` if the code is the same.
    fn changed_lines<'a>(&'a self, before: &'a Self) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
        (self.fingerprints != before.fingerprints)
            .then(|| (self.lines_not_in(before), before.lines_not_in(self)))
    }

    /// Short lines are left out, since every function has them.
    fn lines_not_in(&self, other: &Self) -> Vec<&str> {
        let lines = self
            .lines
            .iter()
            .filter(|it| it.len() > 8 && !other.lines.contains(it));
        lines.map(String::as_str).collect()
    }
}

/// Whether a fix to a function is told of it.
fn is_subject(graph: &Graph, symbol: Symbol) -> bool {
    let is_nested = symbol
        .parent()
        .is_some_and(|parent| graph.symbol(parent).kind().is_function());
    // A constructor changes with every fix that adds a field.
    let is_constructor = symbol.kind() == Kind::Constructor || symbol.name() == "new";
    symbol.kind().is_function() && !is_nested && !is_constructor
}
