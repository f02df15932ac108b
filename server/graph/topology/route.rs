//! The shortest chain of uses from some symbols to others. It resolves only the files it passes.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Confidence, Edge, EdgeKind, Graph, SymbolId};

#[derive(Clone, Copy, Debug)]
pub(crate) enum StepKind {
    /// The symbol before uses this one.
    Uses(Edge),
    /// A call to the method before may run this override.
    Dispatches,
    /// Calling the class before runs this constructor.
    Constructs,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: StepKind,
}

/// A chain of certain calls if there is one, else of any uses. It is empty if the two ends meet.
pub(crate) fn route(graph: &Graph, from: &[SymbolId], to: &[SymbolId]) -> Option<Vec<Step>> {
    let is_certain_call = |edge: &Edge| {
        matches!(edge.kind, EdgeKind::Calls | EdgeKind::Sends)
            && edge.confidence == Confidence::Exact
    };
    search(graph, from, to, is_certain_call).or_else(|| search(graph, from, to, |_| true))
}

fn search(
    graph: &Graph,
    from: &[SymbolId],
    to: &[SymbolId],
    follows: fn(&Edge) -> bool,
) -> Option<Vec<Step>> {
    let goals: FxHashSet<SymbolId> = to.iter().copied().collect();
    let mut came_by: FxHashMap<SymbolId, Option<Step>> =
        from.iter().map(|&start| (start, None)).collect();
    let mut queue: VecDeque<SymbolId> = from.iter().copied().collect();
    while let Some(at) = queue.pop_front() {
        if goals.contains(&at) {
            let mut steps: Vec<Step> =
                std::iter::successors(came_by[&at], |step| came_by[&step.from]).collect();
            steps.reverse();
            return Some(steps);
        }
        for step in steps_from(graph, at, follows) {
            came_by.entry(step.to).or_insert_with(|| {
                queue.push_back(step.to);
                Some(step)
            });
        }
    }
    None
}

fn steps_from(graph: &Graph, from: SymbolId, follows: fn(&Edge) -> bool) -> Vec<Step> {
    let is_type = graph.symbol(from).kind().is_type();
    // To use a type is not to run its methods.
    let is_own = |edge: &Edge| !is_type || edge.from == Some(from);
    let uses = graph
        .edges_from(from)
        .into_iter()
        .chain(graph.sent_from(from))
        .filter(|edge| is_own(edge) && follows(edge));
    let (implied, kind) = if is_type {
        (graph.constructors(from), StepKind::Constructs)
    } else {
        (graph.overriders(from), StepKind::Dispatches)
    };
    let implied = implied
        .into_iter()
        .filter(|&to| !graph.symbol(to).is_test_code());
    (uses.map(|edge| Step {
        from,
        to: edge.to,
        kind: StepKind::Uses(edge),
    }))
    .chain(implied.map(|to| Step { from, to, kind }))
    .collect()
}
