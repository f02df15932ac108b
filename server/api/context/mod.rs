//! `context`: the code and notes that a task needs, or with no task a map of the repository.

mod text;

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief::NoteBrief;
use super::excerpt::Lines;
use super::site::Site;
use super::{Question, one_line};
use crate::explore::shape;
use crate::graph::{Edge, EdgeKind, FileId, Symbol, SymbolId};
use crate::notes::Note;
use crate::search::code::{self, CodeIndex, Task, Worth};
use crate::search::notes::NoteIndex;
use crate::syntax::Kind;
use crate::workspace::Snapshot;

const MOST_HITS: usize = 80;
/// A hit that scores this much below the best is noise.
const SCORE_RANGE: f32 = 7.0;
/// How many of the best symbols bring their notes along.
const NOTED: usize = 5;
const MOST_RELATED_NOTES: usize = 3;
const MOST_USES: usize = 40;
const MOST_CENTRAL: usize = 400;
const SIGNATURE_CHARACTERS: usize = 400;

/// The code and notes that a task needs; with no task, a map of the repository
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Context {
    /// In plain words, with any identifiers you know
    #[serde(default)]
    pub task: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct ContextAnswer {
    /// How many symbols matched; with no task, how many there are outside tests.
    total: usize,
    /// Those that govern the best symbols.
    notes: Vec<NoteBrief>,
    /// Other notes in force whose subject is the task's.
    related_notes: Vec<RelatedNote>,
    /// Those that the task names, then the rest, best first.
    symbols: Vec<Found>,
    /// `None` with no task.
    #[serde(skip)]
    worth: Option<Worth>,
}

#[derive(Serialize)]
struct RelatedNote {
    id: String,
    title: String,
    path: String,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    site: Site,
    end_line: u32,
    kind: Kind,
    signature: String,
    score: f32,
    /// Set when the task names the symbol.
    #[serde(flatten)]
    anchor: Option<Anchor>,
    #[serde(skip)]
    lines: Lines,
    #[serde(skip)]
    outline: Outline,
}

/// Where the parts of a definition lie.
struct Outline {
    /// The names of the types around it, and its own.
    headers: Vec<u32>,
    signature: RangeInclusive<u32>,
    /// Its doc comment's first line and its code, without the functions of a type.
    body: Vec<u32>,
}

#[derive(Serialize)]
struct Anchor {
    total_uses: usize,
    uses: Vec<Use>,
}

#[derive(Serialize)]
struct Use {
    #[serde(flatten)]
    site: Site,
    #[serde(rename = "test")]
    is_test: bool,
    /// The line that names the symbol around the use.
    #[serde(skip)]
    header: Option<u32>,
    #[serde(skip)]
    lines: Lines,
}

#[derive(Default)]
struct LatestIndex(Mutex<Option<Arc<CodeIndex>>>);

impl Question for Context {
    type Answer = ContextAnswer;
    const BUDGET: usize = 2_000;

    fn answer(self, snapshot: &Snapshot) -> Result<ContextAnswer> {
        let mut gatherer = Gatherer {
            snapshot,
            texts: FxHashMap::default(),
        };
        match self.task.filter(|task| !task.trim().is_empty()) {
            Some(task) => gatherer.for_task(&task),
            None => Ok(gatherer.repository_map()),
        }
    }
}

fn code_index(snapshot: &Snapshot) -> Arc<CodeIndex> {
    let make = || {
        let latest = snapshot.shared::<LatestIndex>();
        let (store, root) = (snapshot.store(), snapshot.root());
        let before = latest.0.lock().clone();
        let before = before.unwrap_or_else(|| Arc::new(CodeIndex::restore(store, root)));
        let mut index = before.updated(snapshot.graph(), &**snapshot.source());
        index.save(store, root);
        let index = Arc::new(index);
        *latest.0.lock() = Some(index.clone());
        index
    };
    snapshot.memo(make).as_ref().clone()
}

fn related_notes(
    snapshot: &Snapshot,
    written: &str,
    task: &Task,
    listed: &[NoteBrief],
) -> Result<Vec<RelatedNote>> {
    let notes = snapshot.notes();
    let mut found = snapshot.shared::<NoteIndex>().search(notes, written)?;
    found.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.key.cmp(&b.0.key)));
    // One shared word in a title, or two with the summary, is more than chance.
    let is_on_subject =
        |note: &Note| 2 * task.terms_in(&note.title.value) + task.terms_in(&note.summary) >= 2;
    let best = found
        .iter()
        .map(|(note, _)| note)
        .filter(|note| notes.governs(note))
        .take(MOST_RELATED_NOTES);
    Ok(best
        .filter(|note| is_on_subject(note) && listed.iter().all(|it| it.id != note.id))
        .map(|note| RelatedNote {
            id: note.id.clone(),
            title: note.title.value.clone(),
            path: note.path.clone(),
        })
        .collect())
}

struct Gatherer<'s> {
    snapshot: &'s Snapshot,
    texts: FxHashMap<FileId, Lines>,
}

impl Gatherer<'_> {
    fn for_task(&mut self, written: &str) -> Result<ContextAnswer> {
        let (snapshot, task) = (self.snapshot, Task::parse(written));
        let ranking = code::rank(snapshot.graph(), &code_index(snapshot), &task);
        let least = ranking
            .hits
            .first()
            .map_or(0.0, |best| best.score - SCORE_RANGE);
        let score_of = |symbol| {
            ranking
                .hits
                .iter()
                .find(|hit| hit.symbol == symbol)
                .map_or(least, |hit| hit.score)
        };
        let others = ranking
            .hits
            .iter()
            .filter(|hit| hit.score >= least && !ranking.anchors.contains(&hit.symbol));
        let order: Vec<SymbolId> = ranking
            .anchors
            .iter()
            .copied()
            .chain(others.map(|hit| hit.symbol))
            .take(MOST_HITS)
            .collect();
        let mut symbols: Vec<Found> = order
            .iter()
            .map(|&symbol| self.found(symbol, score_of(symbol)))
            .collect();
        for (found, &symbol) in symbols.iter_mut().zip(&ranking.anchors) {
            found.anchor = Some(self.anchor(symbol));
        }
        let notes = self.notes(&order);
        let related_notes = related_notes(snapshot, written, &task, &notes)?;
        Ok(ContextAnswer {
            total: ranking.total.max(symbols.len()),
            notes,
            related_notes,
            symbols,
            worth: Some(ranking.worth),
        })
    }

    fn repository_map(&mut self) -> ContextAnswer {
        let topology = shape::topology(self.snapshot);
        let network = &topology.network;
        let central = topology.central();
        // Each further symbol of a file counts for less, so that the map covers the project.
        let mut taken: FxHashMap<FileId, f32> = FxHashMap::default();
        let mut scored: Vec<(f32, SymbolId)> = Vec::new();
        for (node, symbol) in central
            .iter()
            .filter_map(|&node| Some((node, network.symbol(node)?)))
        {
            let crowd = taken.entry(symbol.id.file).or_default();
            *crowd += 1.0;
            // A constant's declaration says less about the design than a signature does.
            let interest = if symbol.kind() == Kind::Variable {
                0.3
            } else {
                1.0
            };
            scored.push((interest * topology.rank(node) / crowd.sqrt(), symbol.id));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.truncate(MOST_CENTRAL);
        let order: Vec<SymbolId> = scored.iter().map(|&(_, symbol)| symbol).collect();
        let symbols = scored
            .into_iter()
            .map(|(score, symbol)| self.found(symbol, score))
            .collect();
        ContextAnswer {
            total: central.len(),
            notes: self.notes(&order),
            related_notes: Vec::new(),
            symbols,
            worth: None,
        }
    }

    fn notes(&self, symbols: &[SymbolId]) -> Vec<NoteBrief> {
        NoteBrief::on_symbols(self.snapshot, &symbols[..symbols.len().min(NOTED)])
    }

    fn lines(&mut self, file: FileId) -> Lines {
        let read = || {
            self.snapshot
                .source()
                .read(self.snapshot.graph().path(file))
                .unwrap_or_default()
        };
        self.texts
            .entry(file)
            .or_insert_with(|| Lines::new(read()))
            .clone()
    }

    fn found(&mut self, id: SymbolId, score: f32) -> Found {
        let symbol = self.snapshot.graph().symbol(id);
        let lines = self.lines(id.file);
        let outline = self.outline(symbol, &lines);
        let signature: Vec<&str> = outline
            .signature
            .clone()
            .map(|number| lines.get(number))
            .collect();
        Found {
            site: Site::of_symbol(symbol),
            end_line: symbol.facts.lines_with_doc(symbol.definition).1,
            kind: symbol.kind(),
            signature: one_line(&signature.join(" "), SIGNATURE_CHARACTERS),
            score,
            anchor: None,
            outline,
            lines,
        }
    }

    fn outline(&self, symbol: Symbol<'_>, lines: &Lines) -> Outline {
        let (graph, facts, definition) = (self.snapshot.graph(), symbol.facts, symbol.definition);
        let around =
            std::iter::successors(Some(symbol), |inner| Some(graph.symbol(inner.parent()?)));
        let (first, last) = facts.lines_with_doc(definition);
        let mut body: Vec<u32> = (first..=last).collect();
        if !definition.doc.range().is_empty() {
            let doc = facts.line(definition.doc.start)..=facts.line(definition.doc.end - 1);
            let summary = doc
                .clone()
                .find(|&number| lines.get(number).contains(char::is_alphanumeric));
            body.retain(|&number| {
                !doc.contains(&number) || Some(number) == summary || number == symbol.line()
            });
        }
        if !symbol.kind().is_function() {
            let members = graph
                .symbols(symbol.id.file)
                .filter(|it| it.parent() == Some(symbol.id) && it.kind().is_function());
            for member in members {
                let (first, last) = facts.lines_with_doc(member.definition);
                body.retain(|&number| !(first..=last).contains(&number) || number == member.line());
            }
        }
        Outline {
            headers: around.map(Symbol::line).collect(),
            signature: super::read::signature_range(facts, definition),
            body,
        }
    }

    /// Uses outside tests come first, and one in each function before a second in any.
    fn anchor(&mut self, symbol: SymbolId) -> Anchor {
        let graph = self.snapshot.graph();
        let mut edges = graph.edges_to(symbol);
        edges.retain(|edge| edge.kind != EdgeKind::Imports);
        edges.dedup_by_key(|edge| (edge.file, edge.line));
        let is_test = |edge: &Edge| {
            edge.from.map_or(graph.is_test_file(edge.file), |from| {
                graph.symbol(from).is_test_code()
            })
        };
        let mut seen: FxHashMap<(FileId, Option<SymbolId>), usize> = FxHashMap::default();
        edges.sort_by_cached_key(|edge| {
            let repeats = seen.entry((edge.file, edge.from)).or_default();
            *repeats += 1;
            (is_test(edge), *repeats, edge.confidence, edge.kind)
        });
        let describe = |edge: &Edge| Use {
            site: Site::of_edge(graph, edge),
            is_test: is_test(edge),
            header: edge.from.map(|from| graph.symbol(from).line()),
            lines: self.lines(edge.file),
        };
        Anchor {
            total_uses: edges.len(),
            uses: edges.iter().take(MOST_USES).map(describe).collect(),
        }
    }
}
