//! The files and symbols of the page, and the numbers by which its other blocks refer to them.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::links::Links;
use super::sources::Sources;
use crate::api::lookup::{self, Candidate};
use crate::explore::parts::{Circle, Map};
use crate::graph::topology::{Topology, units};
use crate::graph::{Address, Edge, FileId, Graph, Symbol, SymbolId};
use crate::syntax::Kind;
use crate::workspace::Snapshot;

pub(super) struct Code<'s> {
    pub graph: &'s Graph,
    topology: &'s Topology,
    /// The graph's files in its own order, then all others.
    pub paths: Vec<Arc<str>>,
    by_path: FxHashMap<Arc<str>, usize>,
    /// Each is what `path#name` names, in the order of the files.
    pub symbols: Vec<Candidate>,
    /// For each file of the graph, its part of `symbols`.
    ranges: Vec<Range<usize>>,
    /// For each of its definitions, the symbol of that name, counted from the file's first.
    by_definition: Vec<Vec<Option<usize>>>,
}

#[derive(Serialize)]
pub(super) struct File<'a> {
    path: &'a str,
    /// The notes that `why` gives for it.
    notes: &'a [usize],
    /// Whether one of those is about more than a folder that it is in, or a package that it uses.
    named: bool,
    /// The block that holds its text.
    source: Option<usize>,
    #[serde(flatten)]
    code: Option<SourceFile>,
}

#[derive(Serialize)]
struct SourceFile {
    part: usize,
    circle: Circle,
    rank: u32,
    test: bool,
    /// A test, an example or someone else's code.
    aside: bool,
    symbols: usize,
}

/// One list for each property, which packs far smaller than one record for each symbol.
#[derive(Default, Serialize)]
pub(super) struct Symbols {
    name: Vec<String>,
    kind: Vec<Kind>,
    /// The switch that shows it.
    group: Vec<&'static str>,
    line: Vec<u32>,
    /// How many lines of it, with its comment, stand above `line` and below.
    above: Vec<u32>,
    below: Vec<u32>,
    rank: Vec<u32>,
    /// From the lowest bit: test code; a field or local.
    flags: Vec<u8>,
}

impl<'s> Code<'s> {
    pub(super) fn new(snapshot: &'s Snapshot, topology: &'s Topology) -> Self {
        let graph = snapshot.graph();
        let files: Vec<FileId> = graph.files().collect();
        let mut paths: Vec<_> = files
            .iter()
            .map(|&it| graph.source_file(it).path.clone())
            .collect();
        let is_other = |path: &&Arc<str>| graph.file(path).is_none();
        paths.extend(snapshot.source().list().iter().filter(is_other).cloned());
        let mut code = Self {
            graph,
            topology,
            by_path: paths.iter().cloned().zip(0..).collect(),
            paths,
            symbols: Vec::new(),
            ranges: Vec::new(),
            by_definition: Vec::new(),
        };
        let named: Vec<_> = files
            .par_iter()
            .map(|&it| symbols_by_name(graph, it))
            .collect();
        for (symbols, by_definition) in named {
            let first = code.symbols.len();
            code.symbols.extend(symbols);
            code.ranges.push(first..code.symbols.len());
            code.by_definition.push(by_definition);
        }
        code
    }

    pub(super) fn file_index(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    pub(super) fn is_source(&self, file: usize) -> bool {
        file < self.ranges.len()
    }

    pub(super) fn symbols_of(&self, file: usize) -> Range<usize> {
        self.ranges.get(file).cloned().unwrap_or_default()
    }

    /// `None` for a definition that has no name and is in none that has.
    pub(super) fn symbol_index(&self, id: SymbolId) -> Option<usize> {
        let file = id.file.0 as usize;
        Some(self.ranges[file].start + self.by_definition[file][id.index as usize]?)
    }

    /// Where an edge is written: a file's number or, after those, a symbol's.
    pub(super) fn user_number(&self, edge: &Edge) -> usize {
        let symbol = edge.from.and_then(|it| self.symbol_index(it));
        symbol.map_or(edge.file.0 as usize, |it| self.paths.len() + it)
    }

    /// The source files, the project's own first and of those the most central.
    pub(super) fn central_first(&self) -> Vec<usize> {
        let (topology, mut files) = (self.topology, Vec::from_iter(self.graph.files()));
        files.sort_by(|a, b| topology.by_rank(a.0, b.0));
        files.sort_by_key(|it| topology.network.is_aside(it.0));
        files.into_iter().map(|it| it.0 as usize).collect()
    }

    pub(super) fn files<'a>(
        &'a self,
        map: &Map,
        links: &'a Links,
        sources: &Sources,
    ) -> Vec<File<'a>> {
        let topology = self.topology;
        let source_file = |file: FileId| SourceFile {
            part: topology.community(file.0),
            circle: map.circles[&file],
            rank: rounded(topology.rank(file.0)),
            test: topology.network.is_test(file.0),
            aside: topology.network.is_aside(file.0),
            symbols: self.symbols_of(file.0 as usize).len(),
        };
        let file = |(index, path): (usize, &'a Arc<str>)| File {
            path,
            notes: &links.files[index].notes,
            named: links.files[index].is_named,
            source: sources.block_of(index),
            code: self.graph.file(path).map(source_file),
        };
        self.paths.iter().enumerate().map(file).collect()
    }

    pub(super) fn symbols(&self) -> Symbols {
        let (graph, mut all) = (self.graph, Symbols::default());
        for file in graph.files() {
            let units = units(graph.facts(file));
            for index in self.symbols_of(file.0 as usize) {
                let overloads = &self.symbols[index];
                let symbol = graph.symbol(overloads[0]);
                let (id, kind, line) = (symbol.id, symbol.kind(), symbol.line());
                let extent =
                    |id: &SymbolId| symbol.facts.lines_with_doc(graph.symbol(*id).definition);
                let (first, last) = (overloads.iter().map(extent))
                    .fold((line, line), |all, it| (all.0.min(it.0), all.1.max(it.1)));
                let is_part = units[id.index as usize] != Some(id.index);
                let rank = self.topology.rank(self.topology.network.node(id));
                all.name.push(symbol.qualified_name());
                all.kind.push(kind);
                all.group.push(match kind {
                    _ if kind.is_function() || kind == Kind::Macro => "functions",
                    _ if kind.is_type() => "types",
                    _ => "values",
                });
                all.line.push(line);
                all.above.push(line - first);
                all.below.push(last - line);
                all.rank.push(if is_part { 0 } else { rounded(rank) });
                all.flags
                    .push(u8::from(symbol.is_test_code()) | u8::from(is_part) << 1);
            }
        }
        all
    }
}

/// Ranks only put things in order, and whole numbers pack well.
fn rounded(rank: f32) -> u32 {
    (rank.ln().max(0.0) * 16.0) as u32 + 1
}

/// A file's symbols as `callers` finds them by name, and which of them each definition counts as.
fn symbols_by_name(graph: &Graph, file: FileId) -> (Vec<Candidate>, Vec<Option<usize>>) {
    let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<(String, Vec<_>)>::new());
    for symbol in graph.symbols(file) {
        let number = *numbers
            .entry(symbol.qualified_name())
            .or_insert_with_key(|name| {
                groups.push((name.clone(), Vec::new()));
                groups.len() - 1
            });
        groups[number].1.push(symbol);
    }
    let candidate = |(name, namesakes): (String, Vec<Symbol>)| {
        let (path, first) = (Some(graph.path(file)), namesakes[0].id);
        let found = Address { path, name: &name }.select(namesakes);

        let mut found = lookup::by_overloads(graph, found.iter().map(|it| it.id).collect());
        // The name of a test may read as some other address, such as a line.
        found.pop().unwrap_or_else(|| vec![first])
    };
    let facts = graph.facts(file);
    let definitions = 0..facts.definitions.len() as u32;
    let number = |index| numbers.get(&facts.qualified_name(index)).copied();
    (
        groups.into_iter().map(candidate).collect(),
        definitions.map(number).collect(),
    )
}
