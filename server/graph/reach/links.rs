//! One step backwards: the written sites that depend on a symbol.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Reach;
use crate::graph::{Edge, EdgeKind, FileId, Graph, SymbolId};
use crate::syntax::Term;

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
    /// A call to a method that the symbol overrides or implements, or to a pointer that holds it,
    /// which is the edge's target.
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
            EdgeKind::Calls | EdgeKind::Sends => Some(Self::Call),
            EdgeKind::References => Some(Self::Reference),
            EdgeKind::Extends | EdgeKind::Implements => Some(Self::Inheritance),
            EdgeKind::UsesType => Some(Self::Type),
            EdgeKind::Imports => None,
        }
    }
}

/// The sites that depend on a symbol, each part by kind of dependence and then by position.
#[derive(Clone)]
pub(crate) struct Links {
    /// Those that name it.
    pub direct: Arc<[Link]>,
    /// Those that name a method which it overrides. Many methods may share one list.
    pub dispatched: Arc<[Link]>,
}

/// The uses of some base methods.
#[derive(Clone)]
pub(super) struct BaseUses {
    /// Kept so that its address, by which this is found, is not reused.
    _bases: Arc<[SymbolId]>,
    links: Arc<[Link]>,
    /// Whether any is on `self`, and so cannot reach every override.
    has_own_receiver: bool,
}

impl Links {
    /// Strongest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Link> {
        let calls = self.direct.partition_point(|it| it.via < Via::Dispatch);
        let (calls, others) = self.direct.split_at(calls);
        calls.iter().chain(self.dispatched.iter()).chain(others)
    }
}

/// What tells one shared list from another.
pub(crate) fn address<T>(list: &Arc<[T]>) -> usize {
    list.as_ptr().addr()
}

impl Reach<'_> {
    /// Every site that depends on a symbol.
    pub(crate) fn links(&self, symbol: SymbolId) -> Links {
        self.learn(&[symbol]);
        self.links.get(&symbol).expect("just learnt").clone()
    }

    /// Finds the links of several symbols in one pass over the graph.
    pub(crate) fn learn(&self, symbols: &[SymbolId]) {
        let graph = self.graph;
        let mut symbols = symbols.to_vec();
        symbols.retain(|it| !self.links.contains_key(it));
        if symbols.is_empty() {
            return;
        }
        let bases: Vec<_> = (symbols.iter().map(|&it| graph.shared_overridden(it))).collect();
        let mut seen = FxHashSet::default();
        let unknown: Vec<_> = (bases.iter())
            .filter(|it| seen.insert(address(it)) && !self.base_uses.contains_key(&address(it)))
            .collect();
        let mut asked = symbols.clone();
        asked.extend(unknown.iter().flat_map(|it| it.iter()));
        let mut edges = graph.edges_to_each(&asked);
        for (&symbol, edges) in asked.iter().zip(&mut edges) {
            edges.extend(graph.sent_to(symbol));
        }
        let mut of_bases = edges.split_off(symbols.len()).into_iter();
        for bases in unknown {
            let uses = BaseUses::new(graph, bases, of_bases.by_ref().take(bases.len()).flatten());
            self.base_uses.entry(address(bases)).or_insert(uses);
        }
        for ((symbol, own), bases) in symbols.into_iter().zip(edges).zip(&bases) {
            let link = |edge: Edge| Via::of(edge.kind).map(|via| Link { edge, via });
            let direct = sorted(own.into_iter().filter_map(link));
            let uses = self
                .base_uses
                .get(&address(bases))
                .expect("just learnt")
                .clone();
            let can_reach = |it: &Link| can_dispatch(graph, &it.edge, symbol);
            let dispatched = match uses.has_own_receiver {
                _ if bases.is_empty() => {
                    self.through_pointers(symbol, &direct).unwrap_or(uses.links)
                }
                true => uses.links.iter().copied().filter(can_reach).collect(),
                false => uses.links,
            };
            self.links.insert(symbol, Links { direct, dispatched });
        }
    }

    /// The calls of the fields and arrays in which a C function's `uses` store it, if there are any.
    fn through_pointers(&self, function: SymbolId, uses: &[Link]) -> Option<Arc<[Link]>> {
        let (graph, symbol) = (self.graph, self.graph.symbol(function));
        if !symbol.dialect().scoping.headers || !symbol.kind().is_function() {
            return None;
        }
        let stores = uses.iter().filter(|it| it.via == Via::Reference);
        let mut pointers: Vec<_> = stores
            .filter_map(|it| graph.pointer_set_by(&it.edge))
            .collect();
        pointers.retain(|&it| !graph.symbol(it).kind().is_function());
        pointers.sort_unstable();
        pointers.dedup();
        let uses: Vec<_> = pointers
            .into_iter()
            .map(|it| self.links(it).direct)
            .collect();
        let calls = uses
            .iter()
            .flat_map(|it| it.iter())
            .filter(|it| graph.calls_through(&it.edge));
        let via = Via::Dispatch;
        Some(sorted(calls.map(|&it| Link { via, ..it }))).filter(|it| !it.is_empty())
    }
}

impl BaseUses {
    fn new(graph: &Graph, bases: &Arc<[SymbolId]>, edges: impl Iterator<Item = Edge>) -> Self {
        let via = Via::Dispatch;
        let links = sorted(
            edges
                .filter(|it| {
                    matches!(
                        it.kind,
                        EdgeKind::Calls | EdgeKind::Sends | EdgeKind::References
                    )
                })
                .filter(|it| !matches!(receiver(graph, it), Some(Term::Super(_))))
                .map(|edge| Link { edge, via }),
        );
        let is_on_self = |it: &Link| matches!(receiver(graph, &it.edge), Some(Term::This(_)));
        Self {
            _bases: bases.clone(),
            has_own_receiver: links.iter().any(is_on_self),
            links,
        }
    }
}

fn sorted(links: impl Iterator<Item = Link>) -> Arc<[Link]> {
    let mut links: Vec<_> = links.collect();
    links.sort_by_key(|link| (link.via, link.edge.file, link.edge.span));
    links.into()
}

/// Whether a use of a base method can end in `method`. One on `self` cannot, in a class that is no
/// ancestor of the method's.
fn can_dispatch(graph: &Graph, edge: &Edge, method: SymbolId) -> bool {
    match receiver(graph, edge) {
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
    let reference = facts.first_reference_in(edge.span);
    let reference = reference.filter(|_| edge.kind != EdgeKind::Sends)?;
    Some(facts.term(facts.receiver(reference.term)?))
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
