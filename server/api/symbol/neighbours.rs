//! Gathers the lists around one symbol.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Show;
use crate::api::line_around;
use crate::api::site::{Site, TestSite};
use crate::graph::reach::{Extent, Links, Place, Reach, Via};
use crate::graph::{Confidence, Edge, EdgeKind, FileId, Gap, Graph, SymbolId};
use crate::test_commands;
use crate::workspace::Snapshot;

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    pub callers: Vec<Use>,
    /// Calls to a method that this one overrides.
    pub dispatched: Vec<Use>,
    /// Uses as a type, or as a value by which it may be called.
    pub references: Vec<Use>,
    pub callees: Vec<Callee>,
    pub usages: Vec<Use>,
    pub implementors: Vec<Site>,
    /// What it extends, implements or overrides.
    pub bases: Vec<Site>,
    pub members: Vec<Site>,
    pub tests: Vec<TestSite>,
    pub has_farther_tests: bool,
    pub commands: Vec<String>,
    /// The code that was not read, and that may add to these lists.
    pub unread: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub(super) struct Use {
    #[serde(flatten)]
    pub site: Site,
    pub confidence: Confidence,
    pub kind: EdgeKind,
    /// The base method that the site names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// The line of source.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

#[derive(Debug, Serialize)]
pub(super) struct Callee {
    /// The call's path and line, with the name of what it calls.
    #[serde(flatten)]
    pub site: Site,
    pub confidence: Confidence,
    pub definition: Site,
}

impl Neighbours {
    pub(crate) fn of(
        snapshot: &Snapshot,
        reach: &Reach<'_>,
        ids: &[SymbolId],
        show: Show,
        extent: Extent,
    ) -> Self {
        let graph = snapshot.graph();
        let mut all = Self::default();
        let wants = |part| show == part || show == Show::Overview;
        if wants(Show::Callers) || show == Show::Usages {
            reach.learn(ids);
            let by = |vias: &[Via]| user_edges(graph, reach, ids, vias);
            all.dispatched = uses(graph, &by(&[Via::Dispatch]), true);
            if show != Show::Usages {
                all.callers = uses(graph, &by(&[Via::Call]), false);
                all.references = uses(graph, &by(&[Via::Reference, Via::Type]), false);
            }
        }
        if wants(Show::Callees) {
            all.callees = callees(graph, ids);
        }
        if show == Show::Usages {
            all.usages = usages(snapshot, ids);
        }
        if wants(Show::Usages) {
            all.implementors = sites(graph, ids, Graph::subtypes, Graph::overriders);
        }
        if show == Show::Overview {
            all.bases = sites(graph, ids, Graph::supertypes, Graph::overridden);
            all.members = sites(graph, ids, Graph::members, |_, _| Vec::new());
        }
        if wants(Show::Tests) {
            let tests = reach.tests(ids, extent);
            all.tests = tests
                .found
                .iter()
                .map(|it| TestSite::new(graph, it))
                .collect();
            all.has_farther_tests = !tests.is_complete;
            all.commands = test_commands::to_run(snapshot, tests.found.iter().map(|it| it.symbol));
        }
        let symbol = graph.symbol(ids[0]);
        if show != Show::Callees {
            all.unread = snapshot
                .unread()
                .using([(symbol.name(), symbol.facts.language)]);
        }
        if wants(Show::Callees) {
            all.unread.extend(snapshot.unread().within(symbol));
        }
        all
    }
}

/// The sites that use a symbol, given with its overloads, in one of these ways.
pub(crate) fn user_edges(
    graph: &Graph,
    reach: &Reach<'_>,
    ids: &[SymbolId],
    vias: &[Via],
) -> Vec<Edge> {
    let links: Vec<_> = ids.iter().map(|&it| reach.links(it)).collect();
    let links = links.iter().flat_map(Links::iter);
    ordered(
        graph,
        links.filter(|it| vias.contains(&it.via)).map(|it| it.edge),
    )
}

/// Each site once, those outside tests first.
fn ordered(graph: &Graph, edges: impl Iterator<Item = Edge>) -> Vec<Edge> {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by_cached_key(|it| {
        (
            Place::of(it).is_test_code(graph),
            it.file,
            it.span,
            it.confidence,
        )
    });
    edges.dedup_by_key(|it| (it.file, it.line, it.from));
    edges
}

fn uses(graph: &Graph, edges: &[Edge], is_dispatched: bool) -> Vec<Use> {
    let through = |edge: &Edge| is_dispatched.then(|| graph.symbol(edge.to).qualified_name());
    edges
        .iter()
        .map(|edge| Use {
            through: through(edge),
            ..Use::new(graph, edge)
        })
        .collect()
}

fn usages(snapshot: &Snapshot, ids: &[SymbolId]) -> Vec<Use> {
    let graph = snapshot.graph();
    let sent = ids.iter().flat_map(|&it| graph.sent_to(it));
    let edges = graph.edges_to_each(ids).into_iter().flatten().chain(sent);
    let edges = edges.filter(|it| !matches!(it.kind, EdgeKind::Extends | EdgeKind::Implements));
    let mut texts = FxHashMap::<FileId, Arc<str>>::default();
    let quoted = |edge: &Edge| {
        let read = || {
            snapshot
                .source()
                .read(graph.path(edge.file))
                .unwrap_or_default()
        };
        let text = line_around(
            texts.entry(edge.file).or_insert_with(read),
            edge.span.start as usize,
        );
        Use {
            text,
            ..Use::new(graph, edge)
        }
    };
    ordered(graph, edges).iter().map(quoted).collect()
}

fn callees(graph: &Graph, ids: &[SymbolId]) -> Vec<Callee> {
    let edges = ids
        .iter()
        .flat_map(|&it| [graph.edges_from(it), graph.sent_from(it)].concat());
    let callee = |edge: Edge| {
        let definition = Site::of_symbol(graph.symbol(edge.to));
        let site = Site {
            symbol: definition.symbol.clone(),
            ..Site::of_edge(graph, &edge)
        };
        Callee {
            site,
            confidence: edge.confidence,
            definition,
        }
    };
    edges
        .filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::Sends))
        .map(callee)
        .collect()
}

type Relation = fn(&Graph, SymbolId) -> Vec<SymbolId>;

fn sites(graph: &Graph, ids: &[SymbolId], of_type: Relation, of_method: Relation) -> Vec<Site> {
    let relation = if graph.symbol(ids[0]).kind().is_type() {
        of_type
    } else {
        of_method
    };
    let mut related: Vec<_> = ids.iter().flat_map(|&it| relation(graph, it)).collect();
    related.sort_by_cached_key(|&it| (graph.symbol(it).is_test_code(), it));
    related.dedup();
    related
        .into_iter()
        .map(|it| Site::of_symbol(graph.symbol(it)))
        .collect()
}

impl Use {
    fn new(graph: &Graph, edge: &Edge) -> Self {
        Self {
            site: Site::of_edge(graph, edge),
            confidence: edge.confidence,
            kind: edge.kind,
            through: None,
            text: String::new(),
        }
    }
}
