//! The code that the ranker is asked about: a symbol, a file, or the lines that a change touches.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::files::paths;
use crate::govern::{Citation, is_incidental};
use crate::graph::{Graph, SymbolId};
use crate::notes::is_page;
use crate::store::MemoryCache;
use crate::workspace::Snapshot;

/// Only this many bytes of a file are compared with the notes.
const LONGEST_TEXT: usize = 256 << 10;
/// A change is near a line when it lies within this many lines of it.
const NEAR_LINES: usize = 12;

/// The symbols of a file are mostly asked about one after another.
#[derive(Default)]
struct LatestTexts(MemoryCache<Arc<str>, Arc<str>, 16>);

/// The part of a subject that lies in one file.
#[derive(Clone)]
pub(super) struct Excerpt {
    pub path: Arc<str>,
    /// The symbols asked about or changed.
    pub symbols: Vec<SymbolId>,
    /// Whether the file itself is asked about, and not only some symbols in it.
    pub is_whole_file: bool,
    /// The lines asked about, or those that the change adds.
    pub lines: String,
    /// The lines that the change takes away.
    pub removed: String,
    /// The text of the file.
    pub file: Arc<str>,
    /// Its text before the change, if that was read.
    old: Arc<str>,
    /// How much it counts beside product code.
    pub weight: f32,
}

impl Excerpt {
    pub(super) fn of_file(snapshot: &Snapshot, path: &str, symbols: Vec<SymbolId>) -> Self {
        let mut excerpt = Self::new(snapshot, path, symbols);
        excerpt.lines = head(&excerpt.file).to_owned();
        excerpt
    }

    /// Some symbols of one file, with their comments.
    pub(super) fn of_symbols(snapshot: &Snapshot, path: &str, symbols: Vec<SymbolId>) -> Self {
        let mut excerpt = Self::new(snapshot, path, symbols);
        excerpt.lines = head(&excerpt.text_of_symbols(snapshot.graph())).to_owned();
        excerpt
    }

    /// A line that only moved, or was indented anew, is no part of the change.
    pub(super) fn of_change(
        snapshot: &Snapshot,
        path: &str,
        symbols: Vec<SymbolId>,
        old: Arc<str>,
    ) -> Self {
        let mut excerpt = Self::new(snapshot, path, symbols);
        if excerpt.weight > 0.0 {
            excerpt.lines = head(&lines_only_in(&excerpt.file, &old)).to_owned();
            excerpt.removed = head(&lines_only_in(&old, &excerpt.file)).to_owned();
            excerpt.old = old;
        }
        excerpt
    }

    /// Without its text, for a ranking by anchors alone.
    pub(super) fn unread(path: &str, mut symbols: Vec<SymbolId>) -> Self {
        symbols.sort_unstable();
        Self {
            path: path.into(),
            symbols,
            is_whole_file: false,
            lines: String::new(),
            removed: String::new(),
            file: Arc::default(),
            old: Arc::default(),
            weight: 0.0,
        }
    }

    /// The lines asked about, added or removed.
    pub(super) fn all_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.lines.lines().chain(self.removed.lines());
        lines.map(str::trim).filter(|it| !it.is_empty())
    }

    /// Whether the change touches the lines around a citation, or the function that it documents.
    pub(super) fn is_near(&self, graph: &Graph, citation: &Citation) -> bool {
        let changed = citation.symbol.filter(|it| self.symbols.contains(it));
        let is_documented = changed.map(|it| graph.symbol(it)).is_some_and(|it| {
            let (start, definition) = (citation.place.span.start, it.definition);
            it.kind().is_function()
                && (start < definition.span.start || definition.doc.touches(start))
        });
        let [old, new] =
            [&self.old, &self.file].map(|it| Vec::from_iter(it.lines().map(str::trim)));
        let line = citation.place.line as usize;
        let around = new.get(line.saturating_sub(NEAR_LINES + 1)..new.len().min(line + NEAR_LINES));
        let is_as_it_was =
            |lines: &[&str]| !lines.is_empty() && old.windows(lines.len()).any(|it| it == lines);
        is_documented || !around.is_some_and(is_as_it_was)
    }

    /// The file's name without its extension.
    pub(super) fn stem(&self) -> &str {
        let name = paths::file_name(&self.path);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub(super) fn text_of_symbols(&self, graph: &Graph) -> String {
        let (mut text, mut reached) = (String::new(), 0);
        for symbol in self.symbols.iter().map(|&it| graph.symbol(it)) {
            let (first, _) = symbol.facts.lines_with_doc(symbol.definition);
            let start = symbol.facts.line_start(first).unwrap_or_default();
            let (start, end) = (start.max(reached), symbol.definition.span.end);
            if let Some(lines) = self.file.get(start as usize..end as usize) {
                text.extend([lines, "\n"]);
                reached = end;
            }
        }
        text
    }

    fn new(snapshot: &Snapshot, path: &str, symbols: Vec<SymbolId>) -> Self {
        let graph = snapshot.graph();
        // Prose is like a note in a way that says nothing of what governs it.
        let is_prose = is_page(path) || snapshot.notes().is_note_path(path);
        let weight = match graph.file(path) {
            _ if is_prose || is_incidental(path) => 0.0,
            Some(file) if !graph.is_test_file(file) => 1.0,
            _ => 0.5,
        };
        let read = || snapshot.source().read(path).unwrap_or_default();
        let text = || {
            snapshot
                .memo(LatestTexts::default)
                .0
                .get_or(path.into(), read)
        };
        Self {
            file: (weight > 0.0).then(text).unwrap_or_default(),
            weight,
            ..Self::unread(path, symbols)
        }
    }
}

pub(super) fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

/// The lines that `text` has more often than `other`.
pub(super) fn lines_only_in(text: &str, other: &str) -> String {
    let mut spare: FxHashMap<&str, u32> = FxHashMap::default();
    for line in other.lines() {
        *spare.entry(line.trim()).or_default() += 1;
    }
    let mut only = String::new();
    for line in text.lines().map(str::trim) {
        match spare.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => only.extend([line, "\n"]),
        }
    }
    only
}
