//! Finds the line of a change on which a note bears most.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;
use similar::{DiffTag, TextDiff};

use crate::api::brief::NoteBrief;
use crate::files::paths;
use crate::govern::PathPattern;
use crate::revision::{FileChange, Revision};
use crate::search::phrases::terms;
use crate::store::MemoryCache;
use crate::syntax::FileFacts;
use crate::workspace::Snapshot;

/// How many of the files under a scope are read.
const MOST_FILES: usize = 30;
/// After this, a diff of a huge file makes do with a rougher answer.
const PATIENCE: Duration = Duration::from_secs(1);
const COMMENT_MARKS: [&str; 7] = ["//", "# ", "/*", "* ", "-- ", "\"\"\"", "<!--"];

#[derive(Clone)]
pub(super) struct ChangedLine {
    pub path: Arc<str>,
    /// In the new text; for a removed line, the one that is now in its place.
    pub line: u32,
    pub text: String,
    pub is_removed: bool,
    /// Whether it defines, imports or uses a name, as no comment or doc string does.
    has_name: bool,
    is_test: bool,
}

pub(super) struct ChangedLines<'a> {
    snapshot: &'a Snapshot,
    old: Option<Revision>,
    changes: Vec<FileChange>,
    by_file: MemoryCache<Arc<str>, Arc<[ChangedLine]>>,
}

impl<'a> ChangedLines<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        old: Option<Revision>,
        changes: Vec<FileChange>,
    ) -> Self {
        Self {
            snapshot,
            old,
            changes,
            by_file: MemoryCache::default(),
        }
    }

    /// Among the changed lines of the code that a note is on, the one with most words of `sentence`.
    pub(super) fn under(&self, note: &NoteBrief, sentence: &str) -> Option<ChangedLine> {
        // Code that is reviewed as it stands has no changed lines.
        self.old.as_ref()?;
        let words = terms(&format!("{} {sentence}", note.title));
        let mut places: Vec<_> = note
            .on
            .iter()
            .flat_map(|it| self.places(note, it))
            .collect();
        places.sort_by_key(|it| self.is_test(it.0));
        let lines = places
            .into_iter()
            .take(MOST_FILES)
            .flat_map(|(change, range)| {
                let mut lines = self.of_file(change).to_vec();
                lines.retain(|it| {
                    range.contains(&it.line) || (it.is_removed && range.contains(&(it.line - 1)))
                });
                lines
            });
        let worth = |it: &ChangedLine| {
            let shared = terms(&it.text).intersection(&words).count();
            let is_code = !COMMENT_MARKS.iter().any(|mark| it.text.starts_with(mark));
            (!it.is_test, it.has_name, is_code, shared, !it.is_removed)
        };
        lines.min_by_key(|it| std::cmp::Reverse(worth(it)))
    }

    /// The lines of the changed symbols that `on` names or holds, or else the files that it matches.
    fn places(&self, note: &NoteBrief, on: &str) -> Vec<(&FileChange, RangeInclusive<u32>)> {
        let (graph, anchors) = (self.snapshot.graph(), &self.snapshot.governance().anchors);
        let mut symbols = Vec::new();
        for change in &self.changes {
            for id in change
                .symbols
                .iter()
                .filter(|it| is_or_holds(on, &it.name))
                .map(|it| it.symbol)
            {
                let lines = id.map(|it| graph.symbol(it)).map(|symbol| {
                    let (first, last) = symbol.facts.lines_with_doc(symbol.definition);
                    first..=last
                });
                let governing = id.map(|it| anchors.on_symbol(it)).unwrap_or_default();
                let is_governed = governing.iter().any(|it| it.note.path == note.path);
                let place = (change, lines.unwrap_or(0..=u32::MAX));
                symbols.push((is_governed, id.is_none(), place));
            }
        }
        // Another changed symbol may have the same name. One that was removed has no notes left.
        crate::graph::prefer(&mut symbols, |it| it.0);
        crate::graph::prefer(&mut symbols, |it| it.1);
        if !symbols.is_empty() {
            return symbols.into_iter().map(|it| it.2).collect();
        }
        let pattern = PathPattern::new(on);
        let files = self
            .changes
            .iter()
            .filter(|it| pattern.matches(&it.path) || paths::ends_with(&it.path, on));
        files.map(|it| (it, 0..=u32::MAX)).collect()
    }

    fn is_test(&self, change: &FileChange) -> bool {
        let graph = self.snapshot.graph();
        graph
            .file(&change.path)
            .is_some_and(|it| graph.is_test_file(it))
    }

    /// The lines that are added or removed, without those that are only indented anew.
    fn of_file(&self, change: &FileChange) -> Arc<[ChangedLine]> {
        self.by_file.get_or(change.path.clone(), || {
            let old = self.old.as_ref().zip(change.old_path.as_ref());
            let old = old
                .and_then(|(old, path)| old.text(path).ok()?)
                .unwrap_or_default();
            let new = self
                .snapshot
                .source()
                .read(&change.path)
                .unwrap_or_default();
            let [old, new] = [&old, &new].map(|it| it.lines().map(str::trim).collect::<Vec<_>>());
            let diff = TextDiff::configure()
                .timeout(PATIENCE)
                .diff_slices(&old, &new);
            let graph = self.snapshot.graph();
            let new_names = lines_with_names(graph.file(&change.path).map(|it| &**graph.facts(it)));
            let old_names = lines_with_names(change.old_facts.as_deref());
            let line = |at: usize, text: &str, has_name: bool, is_removed: bool| ChangedLine {
                path: change.path.clone(),
                line: (at + 1).min(new.len().max(1)) as u32,
                text: text.to_owned(),
                is_removed,
                has_name,
                is_test: self.is_test(change),
            };
            let mut lines = Vec::new();
            for edit in diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal) {
                let (added, removed) = (edit.new_range(), edit.old_range());
                let start = added.start;
                lines.extend(added.map(|at| line(at, new[at], new_names.contains(&at), false)));
                lines.extend(removed.map(|at| line(start, old[at], old_names.contains(&at), true)));
            }
            lines.retain(|it| !it.text.is_empty());
            lines.into()
        })
    }
}

/// Whether a qualified name is that of `symbol`, or of one of its members.
pub(super) fn is_or_holds(symbol: &str, name: &str) -> bool {
    let rest = name.strip_prefix(symbol);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Counted from 0.
fn lines_with_names(facts: Option<&FileFacts>) -> FxHashSet<usize> {
    let Some(facts) = facts else {
        return FxHashSet::default();
    };
    let names = (facts.definitions.iter().map(|it| it.name_span))
        .chain(facts.references.iter().map(|it| it.span))
        .chain(facts.imports.iter().map(|it| it.span));
    names.map(|it| facts.line(it.start) as usize - 1).collect()
}
