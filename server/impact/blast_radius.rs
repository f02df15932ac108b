//! How many others depend on each changed symbol, and whether they have kept up with it.

use rustc_hash::FxHashSet;

use super::fallout::{User, related};
use crate::govern::{Code, Finding, Severity, Target};
use crate::graph::reach::{Link, Place, Reach, Via};
use crate::graph::{Edge, Graph, SymbolId};
use crate::revision::{ChangeKind, FileChange, SymbolChange};
use crate::syntax::{Kind, Term, UnwrittenConstructor, Usage};
use crate::text::counted;

/// One finding for each modified symbol that has dependents, and for each new constructor that its
/// callers do not fit. A new signature is a warning while any dependent has not changed too.
pub(crate) fn blast_radius(
    graph: &Graph,
    reach: &Reach<'_>,
    file: &FileChange,
    is_changed: &dyn Fn(SymbolId) -> bool,
) -> Vec<Finding> {
    let is_wanted = |change: &&SymbolChange| match change.kind {
        ChangeKind::Added => change
            .symbol
            .is_some_and(|it| graph.symbol(it).kind() == Kind::Constructor),
        kind => kind == ChangeKind::Modified,
    };
    let changes = file.symbols.iter().filter(is_wanted);
    reach.learn(
        &changes
            .clone()
            .filter_map(|it| it.symbol)
            .collect::<Vec<_>>(),
    );
    let finding = |change: &SymbolChange| {
        let (id, is_new) = (change.symbol?, change.kind == ChangeKind::Added);
        let mut links = reach.links(id).iter().copied().collect::<Vec<_>>();
        if is_new {
            let fewest = fewest_arguments(graph, id)?;
            links.retain(|it| {
                it.is_call() && arguments_at(graph, &it.edge).is_some_and(|given| given < fewest)
            });
        }
        let mut seen = FxHashSet::from_iter([Place::Symbol(id)]);
        links.retain(|link| seen.insert(link.place()));
        links.first()?;
        links.sort_by_cached_key(|link| link.place().is_test_code(graph));
        let is_behind =
            |link: &Link| link.via != Via::Type && !link.edge.from.is_some_and(is_changed);
        let noun = if links.iter().all(Link::is_call) {
            "caller"
        } else {
            "user"
        };
        let (name, users) = (&change.name, counted(links.len(), noun));
        let (severity, message) = if is_new {
            (
                Severity::Warning,
                format!("`{name}` is new, and gets too few arguments from {users}"),
            )
        } else if change.signature_changed && links.iter().any(is_behind) {
            (
                Severity::Warning,
                format!("the signature of `{name}` changed, and it has {users}"),
            )
        } else {
            (
                Severity::Info,
                format!("`{name}` changed, and it has {users}"),
            )
        };
        let place = Target::of_symbol(graph.symbol(id)).place(message);
        Some(Finding {
            symbol: Some(name.clone()),
            related: related(links.iter().map(|it| User::of_edge(graph, &it.edge))),
            ..Finding::new(Code::BlastRadius, severity, place)
        })
    };
    changes.filter_map(finding).collect()
}

/// The fewest arguments with which the class of a constructor can be made, if it takes any.
fn fewest_arguments(graph: &Graph, constructor: SymbolId) -> Option<usize> {
    let symbol = graph.symbol(constructor);
    let class = graph.symbol(graph.owner(constructor)?);
    let hands_over = || {
        let mut inside = symbol
            .facts
            .references
            .iter()
            .filter(|it| symbol.definition.span.contains(it.span));
        inside.any(|it| it.usage == Usage::Call && symbol.facts.text(it.name) == "this")
    };
    // There may be another that is no symbol: a primary one, or one that the compiler writes.
    let unwritten = &symbol.dialect().types.unwritten_constructors;
    let keeps_implicit = unwritten.iter().any(|when| match when {
        UnwrittenConstructor::InExtension => symbol.definition.extension.is_some(),
        UnwrittenConstructor::InStruct => class.kind() == Kind::Struct,
        UnwrittenConstructor::Delegating => hands_over(),
    });
    let required = |id: SymbolId| {
        let symbol = graph.symbol(id);
        let parameters = symbol.facts.parameters(symbol.definition).iter();
        parameters
            .filter(|it| !it.is_optional && !it.is_variadic)
            .count()
    };
    let fewest = graph.constructors(class.id).into_iter().map(required).min();
    fewest.filter(|_| !keeps_implicit)
}

/// `None` where the site is no call, or spreads a list.
fn arguments_at(graph: &Graph, edge: &Edge) -> Option<usize> {
    let facts = graph.facts(edge.file);
    let (Term::Call { arguments, .. } | Term::New { arguments, .. }) =
        facts.term(facts.first_reference_in(edge.span)?.term)
    else {
        return None;
    };
    let arguments = facts.list(arguments);
    arguments
        .iter()
        .all(|&it| facts.term(it) != Term::Spread)
        .then_some(arguments.len())
}
