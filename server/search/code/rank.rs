//! Orders the code that matches a task: by name, by text, by standing, and by the company it keeps.
//!
//! It resolves no edge but those of the best few matches, so a command answers at once.
//!
//! The weights are rounded from a fit to Flask's commit messages (`bench/context.py`). Those for
//! tests and incidental code, which that benchmark leaves out, are set by judgement.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Match;
use super::{CodeIndex, Task, Worth};
use crate::files::paths::parent;
use crate::graph::topology::is_incidental;
use crate::graph::{Graph, Symbol, SymbolId};
use crate::search::words;
use crate::syntax::Span;

/// How many units go on from the text match to be weighed against the graph.
const SHORTLIST: usize = 300;
/// How many of the best lend weight to what they use, and to their folder.
const LEADERS: usize = 5;
const MOST_ANCHORS: usize = 3;
/// A name with more namesakes than this points at none of them.
const MOST_NAMESAKES: usize = 6;

pub(crate) struct Hit {
    pub symbol: SymbolId,
    /// One more means about e times as likely to be what the task is about.
    pub score: f32,
}

pub(crate) struct Ranking {
    /// The symbols that the task names, outright or by their parts.
    pub anchors: Vec<SymbolId>,
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many symbols matched at all.
    pub total: usize,
    pub worth: Worth,
}

struct Candidate {
    found: Match,
    score: f32,
}

/// How surely the task means each of the symbols that it writes as code.
type Named = FxHashMap<SymbolId, f32>;

pub(crate) fn rank(graph: &Graph, index: &CodeIndex, task: &Task) -> Ranking {
    let worth = index.worth(task);
    let matches = index.matches(&worth);
    let named = named_symbols(graph, task);
    let mut candidates = weigh_by_text(&matches, &named);
    keep_best(&mut candidates, SHORTLIST);
    weigh_by_graph(graph, &mut candidates, &named);
    keep_best(&mut candidates, SHORTLIST);
    let hit = |it: &Candidate| Hit {
        symbol: it.found.symbol,
        score: it.score,
    };
    Ranking {
        anchors: anchors(graph, &named, &candidates),
        hits: candidates.iter().map(hit).collect(),
        total: matches.len(),
        worth,
    }
}

fn weigh_by_text(matches: &[Match], named: &Named) -> Vec<Candidate> {
    let best = |field: fn(&Match) -> f32| matches.iter().map(field).fold(f32::EPSILON, f32::max);
    let (body, name) = (best(|it| it.body), best(|it| it.name));
    let (path, file) = (best(|it| it.path), best(|it| it.file));
    let candidate = |&found: &Match| {
        let evidence = [
            (4.5, found.body / body),
            (1.25, found.name / name),
            (1.75, found.path / path),
            (2.5, found.file / file),
            (1.75, named.get(&found.symbol).copied().unwrap_or(0.0)),
            (-4.0, f32::from(found.is_test)),
        ];
        Candidate {
            found,
            score: weighed(&evidence),
        }
    };
    matches.iter().map(candidate).collect()
}

fn weighed(evidence: &[(f32, f32)]) -> f32 {
    evidence.iter().map(|(weight, value)| weight * value).sum()
}

fn keep_best(candidates: &mut Vec<Candidate>, count: usize) {
    candidates.sort_unstable_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then(a.found.symbol.cmp(&b.found.symbol))
    });
    candidates.truncate(count);
}

fn named_symbols(graph: &Graph, task: &Task) -> Named {
    let mut named = FxHashMap::default();
    for name in &task.names {
        // `app.run` is written from the caller's side, where `app` is a variable or a module.
        let mut endings =
            std::iter::successors(Some(&**name), |name| Some(name.split_once('.')?.1));
        let mut found = endings
            .find_map(|name| Some(graph.find(name)).filter(|found| !found.is_empty()))
            .unwrap_or_default();
        if found
            .iter()
            .any(|&symbol| !graph.symbol(symbol).is_test_code())
        {
            found.retain(|&symbol| !graph.symbol(symbol).is_test_code());
        }
        let certainty = 1.0 / (found.len() as f32).sqrt();
        for symbol in found {
            let known = named.entry(symbol).or_insert(certainty);
            *known = certainty.max(*known);
        }
    }
    named
}

fn weigh_by_graph(graph: &Graph, candidates: &mut [Candidate], named: &Named) {
    let leaders: Vec<SymbolId> = candidates
        .iter()
        .take(LEADERS)
        .map(|it| it.found.symbol)
        .collect();
    let edges = leaders.iter().flat_map(|&leader| graph.edges_from(leader));
    let used: FxHashSet<SymbolId> = edges.map(|edge| edge.to).collect();
    for candidate in candidates {
        let symbol = graph.symbol(candidate.found.symbol);
        let fellows = leaders
            .iter()
            .filter(|leader| parent(graph.path(leader.file)) == parent(symbol.path));
        let evidence = [
            (0.5, graph.estimated_users(symbol).ln_1p()),
            (0.25, f32::from(used.contains(&symbol.id))),
            (0.25, fellows.count() as f32 / LEADERS as f32),
            (
                3.0,
                f32::from(
                    graph
                        .owner(symbol.id)
                        .is_some_and(|owner| named.contains_key(&owner)),
                ),
            ),
            (1.0, f32::from(symbol.kind().is_function())),
            (-2.0, f32::from(is_incidental(symbol.path))),
            (0.75, code_lines(symbol).ln()),
        ];
        candidate.score += weighed(&evidence);
    }
}

/// The length of a function without its docstring. A type counts as short: its members are apart.
fn code_lines(symbol: Symbol<'_>) -> f32 {
    let lines = |span: Span| symbol.facts.line(span.end) - symbol.facts.line(span.start);
    let (span, doc) = (symbol.definition.span, symbol.definition.doc);
    let code = lines(span) - if span.contains(doc) { lines(doc) } else { 0 };
    if symbol.kind().is_function() {
        code as f32 + 1.0
    } else {
        3.0
    }
}

/// What the task names outright, then the leaders whose every part it has, best first.
fn anchors(graph: &Graph, named: &Named, candidates: &[Candidate]) -> Vec<SymbolId> {
    let least_certainty = 1.0 / (MOST_NAMESAKES as f32).sqrt();
    let mut anchors: Vec<SymbolId> = named
        .iter()
        .filter(|&(_, &certainty)| certainty >= least_certainty)
        .map(|(&symbol, _)| symbol)
        .collect();
    let place = |symbol| {
        candidates
            .iter()
            .position(|it| it.found.symbol == symbol)
            .unwrap_or(usize::MAX)
    };
    anchors.sort_by_cached_key(|&symbol| (place(symbol), symbol));
    for Candidate { found, .. } in candidates.iter().take(LEADERS) {
        let has_parts = words::parts(graph.symbol(found.symbol).name())
            .nth(1)
            .is_some();
        if found.coverage == 1.0 && has_parts && !anchors.contains(&found.symbol) {
            anchors.push(found.symbol);
        }
    }
    anchors.truncate(MOST_ANCHORS);
    anchors
}
