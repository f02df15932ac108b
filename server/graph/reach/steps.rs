//! The places that may run a symbol, each with a cost: the less surely it does, the higher.
//!
//! The costs are set by kind of path against real coverage; `bench/accuracy` measures them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::links::{lineage, receiver};
use super::{Link, Place, Reach, Via, unwritten};
use crate::graph::{Confidence, Edge, Graph, Symbol, SymbolId};
use crate::syntax::{Kind, Modifiers, Term};

pub(super) type Cost = u32;

pub(super) const CALL: Cost = 1;
const DISPATCH: Cost = 2;
/// A test that passes a function means it to be called; other code may only be registering it.
const PASSED_BY_TEST: Cost = 4;
const PASSED: Cost = 12;
const DECLARED: Cost = 3;
const INHERITED: Cost = 6;
const NAMED_AS_TYPE: Cost = 13;
/// Added for a site in a branch, loop or closure of code that is no test.
const BRANCH: Cost = 5;
const LIKELY: Cost = 2;

/// With more subclasses than this, the class of an object says little about what a test runs.
const SUBCLASSES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub to: Place,
    pub cost: Cost,
    pub certainty: Certainty,
    pub need: Option<Need>,
    /// Whether an object that is made at this end is also made at the other.
    pub makes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Exact,
    Likely,
    /// No edge stands behind it.
    Guess,
}

/// The object that there must be for a step to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Need {
    /// One of this class, whose method is called through a base method.
    Dispatched(SymbolId),
    /// One of this class, whose method is called by name on something unknown.
    Named(SymbolId),
    /// One of a class that does not override this method.
    Inherited(SymbolId),
}

impl Reach<'_> {
    pub(super) fn learn_steps(&self, places: impl Iterator<Item = Place>) {
        let graph = self.graph;
        let places: Vec<_> = places.filter(|it| !self.steps.contains_key(it)).collect();
        self.learn(
            &places
                .iter()
                .filter_map(|it| it.symbol())
                .collect::<Vec<_>>(),
        );
        for place in places {
            let mut steps = match place {
                Place::TopLevel(file) => unwritten::from_top_level(graph, file),
                Place::Symbol(id) => self.steps_from(graph.symbol(id)),
            };
            steps.sort_by_key(|step| (step.to, step.makes, step.need, step.cost));
            steps.dedup_by_key(|step| (step.to, step.makes, step.need));
            self.steps.insert(place, steps.into());
        }
    }

    /// Of a place that has been learnt.
    pub(super) fn steps_at(&self, place: Place) -> Arc<[Step]> {
        self.steps.get(&place).expect("learnt first").clone()
    }

    /// Of too many calls through a base method, keeps those whose paths sort nearest to its own.
    fn followed_links(&self, symbol: SymbolId) -> Vec<Link> {
        let (mut links, limit) = (self.links(symbol), self.dispatch_limit);
        let all = &links.dispatched;
        if all.len() > limit {
            let here = all.partition_point(|it| it.edge.file < symbol.file);
            let first = here.saturating_sub(limit / 2).min(all.len() - limit);
            links.dispatched = all[first..][..limit].into();
            self.is_dispatch_cut.store(true, Ordering::Relaxed);
        }
        links.iter().copied().collect()
    }

    fn steps_from(&self, symbol: Symbol<'_>) -> Vec<Step> {
        let graph = self.graph;
        let (links, owner) = (self.followed_links(symbol.id), graph.owner(symbol.id));
        let mut steps = unwritten::from_symbol(self, symbol, owner, &links);
        let inherited = Some(Need::Inherited(symbol.id))
            .filter(|_| !links.is_empty() && is_overridden(graph, symbol));
        steps.extend(links.iter().map(|link| {
            let need = match link.via {
                Via::Dispatch => owner.map(Need::Dispatched),
                _ => inherited
                    .filter(|_| !matches!(receiver(graph, &link.edge), Some(Term::Super(_)))),
            };
            Step {
                need,
                ..written(graph, symbol, link)
            }
        }));
        if let Some(class) = owner.filter(|_| symbol.kind() == Kind::Constructor) {
            steps.extend(unwritten::from_class_as_value(&self.links(class).direct));
        }
        steps
    }
}

fn written(graph: &Graph, symbol: Symbol<'_>, link: &Link) -> Step {
    let is_in_test = link.place().is_test_code(graph);
    let is_data = matches!(symbol.kind(), Kind::Variable | Kind::Field | Kind::Variant);
    let cost = match link.via {
        Via::Call => CALL,
        Via::Dispatch => DISPATCH,
        Via::Reference if is_data || symbol.is_test_code() => CALL,
        Via::Reference if is_in_test && !unwritten::is_protocol(symbol) => PASSED_BY_TEST,
        Via::Reference => PASSED,
        Via::Inheritance => INHERITED,
        Via::Type if may_make(graph, &link.edge) => DECLARED,
        Via::Type => NAMED_AS_TYPE,
    };
    let is_likely = link.edge.confidence == Confidence::Likely;
    Step {
        to: link.place(),
        cost: cost
            + BRANCH * Cost::from(link.edge.is_conditional && !is_in_test)
            + LIKELY * Cost::from(is_likely),
        certainty: if is_likely {
            Certainty::Likely
        } else {
            Certainty::Exact
        },
        need: None,
        makes: match link.via {
            Via::Call | Via::Reference => true,
            Via::Dispatch | Via::Inheritance => false,
            Via::Type => may_make(graph, &link.edge),
        },
    }
}

/// Whether naming a type can make a value of it: a struct literal or a declaration can, in the
/// languages that need no constructor, but a function's signature cannot.
fn may_make(graph: &Graph, edge: &Edge) -> bool {
    let dialect = graph.source_file(edge.file).language.dialect();
    let function = edge
        .from
        .map(|it| graph.symbol(it))
        .filter(|it| it.kind().is_function());
    dialect.types.need_no_constructor
        && !function.is_some_and(|it| it.definition.signature.contains(edge.span))
}

/// Whether a method has a body that some subclass replaces.
fn is_overridden(graph: &Graph, method: Symbol<'_>) -> bool {
    let is_exempt = Modifiers::DECLARATION
        .with(Modifiers::STATIC)
        .with(Modifiers::CLASS_METHOD);
    let owner = (graph.owner(method.id))
        .filter(|_| method.kind() == Kind::Method && !method.definition.modifiers.has(is_exempt));
    owner.is_some_and(|owner| {
        let mut heirs = lineage(owner, |it| graph.subtypes(it))
            .skip(1)
            .take(SUBCLASSES);
        heirs.any(|class| defines(graph, class, method.name()))
    })
}

fn defines(graph: &Graph, class: SymbolId, name: &str) -> bool {
    (graph.members(class).into_iter()).any(|it| graph.symbol(it).name() == name)
}

impl Need {
    /// The classes that would do, and whether those are all.
    pub(crate) fn classes(self, graph: &Graph) -> (Vec<SymbolId>, bool) {
        let (class, method) = match self {
            Self::Dispatched(class) | Self::Named(class) => (class, None),
            Self::Inherited(method) => (
                graph.owner(method).unwrap_or(method),
                Some(graph.symbol(method).name()),
            ),
        };
        let heirs = |class| {
            let mut heirs = graph.subtypes(class);
            heirs.retain(|&it| method.is_none_or(|name| !defines(graph, it, name)));
            heirs
        };
        let classes: Vec<_> = lineage(class, heirs).take(SUBCLASSES + 1).collect();
        let is_complete = classes.len() <= SUBCLASSES;
        (classes, is_complete)
    }
}
