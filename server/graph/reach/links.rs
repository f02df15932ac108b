//! One step backwards: the written sites that depend on a symbol.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Reach;
use crate::graph::{Edge, EdgeKind, FileId, Graph, SymbolId};
use crate::syntax::{Kind, Term};

/// Somewhere that code is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Place {
    Symbol(SymbolId),
    TopLevel(FileId),
}

impl Place {
    pub(crate) fn of(edge: &Edge) -> Self {
        edge.from.map_or(Self::TopLevel(edge.file), Self::Symbol)
    }

    pub(crate) fn symbol(self) -> Option<SymbolId> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            Self::TopLevel(_) => None,
        }
    }

    pub(crate) fn is_test_code(self, graph: &Graph) -> bool {
        match self {
            Self::Symbol(symbol) => graph.symbol(symbol).is_test_code(),
            Self::TopLevel(file) => graph.is_test_file(file),
        }
    }
}

/// How a site depends on a symbol, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Via {
    Call,
    /// A call to a method that the symbol overrides or implements, which is the edge's target.
    Dispatch,
    /// A use as a value.
    Reference,
    Inheritance,
    Type,
}

/// A site that depends on a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub edge: Edge,
    pub via: Via,
}

impl Link {
    pub(crate) fn place(&self) -> Place {
        Place::of(&self.edge)
    }

    pub(crate) fn is_call(&self) -> bool {
        matches!(self.via, Via::Call | Via::Dispatch)
    }
}

impl Via {
    /// `None` for an import, which runs nothing.
    pub(crate) fn of(kind: EdgeKind) -> Option<Self> {
        match kind {
            EdgeKind::Calls => Some(Self::Call),
            EdgeKind::References => Some(Self::Reference),
            EdgeKind::Extends | EdgeKind::Implements => Some(Self::Inheritance),
            EdgeKind::UsesType => Some(Self::Type),
            EdgeKind::Imports => None,
        }
    }
}

impl Reach<'_> {
    /// Every site that depends on a symbol, by kind of dependence and then by position.
    pub(crate) fn links(&self, symbol: SymbolId) -> Arc<[Link]> {
        self.learn(&[symbol]);
        self.links.get(&symbol).expect("just learnt").clone()
    }

    /// Finds the links of several symbols in one pass over the graph.
    pub(crate) fn learn(&self, symbols: &[SymbolId]) {
        let graph = self.graph;
        let families: Vec<Vec<SymbolId>> = (symbols.iter())
            .filter(|symbol| !self.links.contains_key(symbol))
            .map(|&symbol| [vec![symbol], overridden(graph, symbol)].concat())
            .collect();
        if families.is_empty() {
            return;
        }
        let mut edges = graph.edges_to_each(&families.concat()).into_iter();
        for family in families {
            let symbol = family[0];
            let mut edges = edges.by_ref().take(family.len());
            let own = edges.next().unwrap_or_default();
            let direct = |edge: Edge| Via::of(edge.kind).map(|via| Link { edge, via });
            let mut links: Vec<_> = own.into_iter().filter_map(direct).collect();
            let via = Via::Dispatch;
            links.extend(
                (edges.flatten())
                    .filter(|edge| can_dispatch(graph, edge, symbol))
                    .map(|edge| Link { edge, via }),
            );
            links.sort_by_key(|link| (link.via, link.edge.file, link.edge.span));
            self.links.insert(symbol, links.into());
        }
    }
}

fn overridden(graph: &Graph, symbol: SymbolId) -> Vec<SymbolId> {
    match graph.symbol(symbol).kind() {
        Kind::Method | Kind::Property => graph.overridden(symbol),
        _ => Vec::new(),
    }
}

/// Whether a use of a base method can end in `method`. One on `super` cannot, nor one on `self` in
/// a class that is no ancestor of the method's.
fn can_dispatch(graph: &Graph, edge: &Edge, method: SymbolId) -> bool {
    if !matches!(edge.kind, EdgeKind::Calls | EdgeKind::References) {
        return false;
    }
    match receiver(graph, edge) {
        Some(Term::Super(_)) => false,
        Some(Term::This(_)) => {
            let here = edge.from.and_then(|from| enclosing_type(graph, from));
            (here.zip(graph.owner(method))).is_none_or(|(here, owner)| {
                lineage(owner, |it| graph.supertypes(it)).any(|it| it == here)
            })
        }
        _ => true,
    }
}

/// What the name at an edge's site is a member of.
pub(crate) fn receiver(graph: &Graph, edge: &Edge) -> Option<Term> {
    let facts = graph.facts(edge.file);
    let at = (facts.references).partition_point(|it| it.span.start < edge.span.start);
    let mut term = facts.term(facts.references.get(at)?.term);
    if let Term::Call { callee, .. } = term {
        term = facts.term(callee);
    }
    match term {
        Term::Member { object, .. } => Some(facts.term(object)),
        _ => None,
    }
}

fn enclosing_type(graph: &Graph, symbol: SymbolId) -> Option<SymbolId> {
    std::iter::successors(Some(symbol), |&inner| graph.symbol(inner).parent())
        .find_map(|outer| graph.owner(outer))
}

/// A type, then those that `next` leads to at any depth, nearest first and only as they are read.
pub(crate) fn lineage(
    first: SymbolId,
    next: impl Fn(SymbolId) -> Vec<SymbolId>,
) -> impl Iterator<Item = SymbolId> {
    let (mut types, mut seen) = (vec![first], FxHashSet::from_iter([first]));
    let (mut given, mut expanded) = (0, 0);
    std::iter::from_fn(move || {
        while given == types.len() {
            let further = next(*types.get(expanded)?);
            types.extend(further.into_iter().filter(|&it| seen.insert(it)));
            expanded += 1;
        }
        given += 1;
        Some(types[given - 1])
    })
}
