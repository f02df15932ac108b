//! How one symbol leads to another.

use serde::Serialize;

use crate::api::site::{Site, doubt};
use crate::api::{Answer, Page, counted};
use crate::graph::topology::{Step, StepKind, route};
use crate::graph::{Confidence, EdgeKind, Graph, SymbolId};

#[derive(Serialize)]
pub(crate) struct Chain {
    from: String,
    to: String,
    found: bool,
    /// No chain leads from `from` to `to`, and this one leads back.
    reversed: bool,
    steps: Vec<Hop>,
}

#[derive(Serialize)]
struct Hop {
    /// For a use, its line is that of the use.
    from: Site,
    relation: &'static str,
    to: Site,
    confidence: Confidence,
}

impl Chain {
    /// Each end is what the user wrote, and the symbols that it stands for.
    pub(crate) fn between(
        graph: &Graph,
        [(from, starts), (to, ends)]: [(&str, Vec<SymbolId>); 2],
    ) -> Self {
        let forward = route(graph, &starts, &ends);
        let backward = if forward.is_none() {
            route(graph, &ends, &starts)
        } else {
            None
        };
        Self {
            from: from.to_owned(),
            to: to.to_owned(),
            found: forward.is_some() || backward.is_some(),
            reversed: backward.is_some(),
            steps: forward
                .or(backward)
                .iter()
                .flatten()
                .map(|step| hop(graph, step))
                .collect(),
        }
    }
}

fn hop(graph: &Graph, step: &Step) -> Hop {
    let mut from = Site::of_symbol(graph.symbol(step.from));
    let (relation, confidence) = match step.kind {
        StepKind::Dispatches => ("is overridden by", Confidence::Exact),
        StepKind::Constructs => ("is constructed by", Confidence::Exact),
        StepKind::Uses(edge) => {
            from.line = edge.line;
            (verb(edge.kind), edge.confidence)
        }
    };
    Hop {
        from,
        relation,
        to: Site::of_symbol(graph.symbol(step.to)),
        confidence,
    }
}

/// What an edge does, as in `a calls b`.
pub(crate) fn verb(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Calls => "calls",
        EdgeKind::Sends => "sends",
        EdgeKind::References => "references",
        EdgeKind::Imports => "imports",
        EdgeKind::Extends => "extends",
        EdgeKind::Implements => "implements",
        EdgeKind::UsesType => "uses_type",
    }
}

impl Answer for Chain {
    fn render(&self, page: &mut Page) {
        let (from, to) = (&self.from, &self.to);
        let steps = counted(self.steps.len(), "step");
        page.line(match (self.found, self.reversed) {
            (false, _) => format!("no chain of uses found between {from} and {to}, either way; calls that the index cannot resolve may still join them"),
            _ if self.steps.is_empty() => format!("{from} and {to} are the same code, or overlap"),
            (true, false) => format!("{from} reaches {to} in {steps}:"),
            (true, true) => format!("no chain found from {from} to {to}, but {to} reaches {from} in {steps}:"),
        });
        if let Some(last) = self.steps.last() {
            let hops = self.steps.iter().map(|hop| {
                format!(
                    "  {} {} {}{}",
                    hop.from,
                    hop.relation,
                    hop.to.symbol,
                    doubt(hop.confidence)
                )
            });
            page.items(hops.chain([format!("  {}", last.to)]));
        }
    }
}
