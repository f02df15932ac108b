//! Completes the name of a symbol, from a table of names that outlives each snapshot.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Completion, CompletionKind, MOST};
use crate::files::paths::parent;
use crate::graph::{FileId, Graph, SymbolId};
use crate::syntax::{Kind, Modifiers};
use crate::workspace::Snapshot;

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// `path#Class.name`, which stays unambiguous as the project grows.
    Anchor,
    /// `Class.name()`, as prose would have it.
    Mention,
}

/// The symbols of one version of a file that a note can name.
pub(super) struct FileNames {
    hash: [u8; 32],
    /// Their qualified names in lower case, each ended by a line feed: one search covers them all.
    text: String,
    entries: Vec<Entry>,
}

struct Entry {
    /// Where its name starts in `text`.
    start: u32,
    /// Where the last part of its name starts in that name.
    own: u32,
    definition: u32,
    is_minor: bool,
    is_test_code: bool,
}

/// By path, for the last graph asked about.
#[derive(Default)]
struct Known(Mutex<FxHashMap<Arc<str>, Arc<FileNames>>>);

/// Of equal matches, those near the code that the text `note` already names come first.
pub(super) fn complete(
    snapshot: &Snapshot,
    note: &str,
    typed: &str,
    style: Style,
) -> Vec<Completion> {
    let graph = snapshot.graph();
    let (file, name) = typed
        .split_once('#')
        .map_or((None, typed), |(path, name)| (Some(graph.file(path)), name));
    let name = name.replace("::", ".").to_lowercase();
    let (names, written) = (names(snapshot), written_places(note));
    let files = names.par_iter().with_min_len(256).filter(|(id, names)| {
        file.is_none_or(|only| only == Some(*id)) && names.text.contains(&name)
    });
    let add = |mut found: Vec<_>, (file, names): &(FileId, Arc<FileNames>)| {
        let path = graph.path(*file);
        let remoteness = [path, parent(path)].map(|place| !written.contains(place));
        found.extend(names.matches(*file, &name, remoteness));
        if found.len() > 8 * MOST {
            keep_best(&mut found);
        }
        found
    };
    let mut found: Vec<_> = files.fold(Vec::new, add).flatten_iter().collect();
    keep_best(&mut found);
    found.sort_unstable();
    let mut items: Vec<_> = found
        .iter()
        .map(|&(_, symbol)| item(graph, symbol, style))
        .collect();
    items.dedup_by(|a, b| a.text == b.text);
    items
}

fn keep_best<T: Ord>(found: &mut Vec<T>) {
    if found.len() > MOST {
        found.select_nth_unstable(MOST);
        found.truncate(MOST);
    }
}

/// The paths in a note, and their folders. It is read as words, since it may be half-typed.
fn written_places(note: &str) -> FxHashSet<&str> {
    let words = note.split(|it: char| it.is_whitespace() || "[],#`\"'".contains(it));
    words
        .filter(|word| word.contains('/'))
        .flat_map(|path| [path, parent(path)])
        .collect()
}

fn item(graph: &Graph, symbol: SymbolId, style: Style) -> Completion {
    let symbol = graph.symbol(symbol);
    let name = symbol.qualified_name();
    let text = match style {
        Style::Anchor => format!("{}#{name}", symbol.path),
        Style::Mention if symbol.kind().is_function() => format!("{name}()"),
        Style::Mention => name.clone(),
    };
    Completion::new(
        &name,
        symbol.path,
        text,
        CompletionKind::Symbol(symbol.kind()),
    )
}

/// The names of every file that has been read. Only files that changed are looked at again.
pub(super) fn names(snapshot: &Snapshot) -> Vec<(FileId, Arc<FileNames>)> {
    let graph = snapshot.graph();
    let known = snapshot.shared::<Known>();
    let mut known = known.0.lock();
    let read = || {
        graph
            .files()
            .map(|id| (id, graph.source_file(id)))
            .filter(|(_, file)| file.summary.is_some())
    };
    let changed: Vec<_> = read()
        .filter(|(_, file)| known.get(&file.path).is_none_or(|it| it.hash != file.hash))
        .collect();
    let learnt: Vec<_> = changed
        .par_iter()
        .map(|&(id, file)| (file.path.clone(), Arc::new(FileNames::of(graph, id))))
        .collect();
    known.extend(learnt);
    if known.len() > graph.files().len() {
        known.retain(|path, _| graph.file(path).is_some());
    }
    read()
        .map(|(id, file)| (id, known[&file.path].clone()))
        .collect()
}

impl FileNames {
    fn of(graph: &Graph, file: FileId) -> Self {
        let mut names = Self {
            hash: graph.source_file(file).hash,
            text: String::new(),
            entries: Vec::new(),
        };
        for symbol in graph.symbols(file) {
            let kind = symbol.kind();
            if !symbol.definition.modifiers.has(Modifiers::LOCAL)
                && !matches!(kind, Kind::Test | Kind::Suite)
            {
                let name = symbol.qualified_name().to_lowercase();
                names.entries.push(Entry {
                    start: names.text.len() as u32,
                    own: name.rfind('.').map_or(0, |dot| dot as u32 + 1),
                    definition: symbol.id.index,
                    is_minor: !kind.is_function() && !kind.is_type(),
                    is_test_code: symbol.is_test_code(),
                });
                names.text.extend([&name, "\n"]);
            }
        }
        names
    }

    /// Each symbol whose name holds `typed`, with a rank that is lower for the likelier.
    fn matches<'a>(
        &'a self,
        file: FileId,
        typed: &'a str,
        remoteness: [bool; 2],
    ) -> impl Iterator<Item = (impl Ord + Copy + use<>, SymbolId)> + 'a {
        let entries = &self.entries;
        entries.iter().enumerate().filter_map(move |(at, entry)| {
            let end = entries
                .get(at + 1)
                .map_or(self.text.len(), |next| next.start as usize);
            let name = &self.text[entry.start as usize..end - 1];
            let own = &name[entry.own as usize..];
            let distance = match () {
                () if own == typed || name == typed => 0_u8,
                () if own.starts_with(typed)
                    || (typed.contains('.') && name.starts_with(typed)) =>
                {
                    1
                }
                () if own.contains(typed) => 2,
                () if name.contains(typed) => 3,
                () => return None,
            };
            let rank = (
                entry.is_test_code,
                distance,
                remoteness,
                entry.is_minor,
                name.len() as u32,
            );
            Some((
                rank,
                SymbolId {
                    file,
                    index: entry.definition,
                },
            ))
        })
    }
}
