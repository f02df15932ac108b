//! A class's first constructor takes the place of the one that the language gave it.

use super::Misfit;
use super::arguments::{Arguments, Reading};
use crate::graph::{EdgeKind, Symbol};
use crate::impact::breakage::User;
use crate::impact::versions::Versions;
use crate::revision::{ChangeKind, FileChange};
use crate::syntax::{Kind, UnwrittenConstructor, Usage};
use crate::text::counted;

/// The new constructors of old classes, each with the calls that no constructor fits.
pub(super) fn misfits(versions: &Versions<'_>, file: &FileChange) -> Vec<Misfit> {
    let graph = versions.after;
    let added = || {
        file.symbols
            .iter()
            .filter(|it| it.kind == ChangeKind::Added)
            .filter_map(|it| it.symbol)
    };
    let misfit = |constructor: Symbol<'_>| {
        let class = graph
            .owner(constructor.id)
            .filter(|&it| added().all(|new| new != it))?;
        if keeps_unwritten(constructor, graph.symbol(class)) {
            return None;
        }
        let all = graph.constructors(class);
        let mut edges = graph.edges_to(class);
        edges.retain(|edge| {
            let facts = graph.facts(edge.file);
            let arguments = facts
                .first_reference_in(edge.span)
                .and_then(|it| Arguments::of(facts, it.term));
            let is_short = |arguments: Arguments<'_>| {
                let fits = |&it: &_| {
                    arguments
                        .bind(graph.symbol(it), Reading::TrailingClosure)
                        .is_ok()
                };
                let required = |&it: &_| {
                    let symbol = graph.symbol(it);
                    symbol.facts.required_count(symbol.definition)
                };
                !all.iter().any(fits)
                    && all
                        .iter()
                        .map(required)
                        .all(|it| arguments.terms.len() < it)
            };
            edge.kind == EdgeKind::Calls && arguments.is_some_and(is_short)
        });
        edges.dedup_by_key(|it| (it.file, it.from));
        let (name, callers) = (constructor.qualified_name(), counted(edges.len(), "caller"));
        (!edges.is_empty()).then(|| Misfit {
            symbol: constructor.id,
            message: format!("`{name}` is new, and gets too few arguments from {callers}"),
            users: edges.iter().map(|it| User::of_edge(graph, it)).collect(),
        })
    };
    let constructors = added()
        .map(|it| graph.symbol(it))
        .filter(|it| it.kind() == Kind::Constructor);
    constructors.filter_map(misfit).collect()
}

/// Whether the class may have another that is no symbol: a primary one, or one that the compiler writes.
fn keeps_unwritten(constructor: Symbol<'_>, class: Symbol<'_>) -> bool {
    let Symbol {
        facts, definition, ..
    } = constructor;
    let holds = |case: &UnwrittenConstructor| match case {
        UnwrittenConstructor::InExtension => definition.extension.is_some(),
        UnwrittenConstructor::InStruct => class.kind() == Kind::Struct,
        UnwrittenConstructor::Delegating => {
            let mut inside = facts
                .references
                .iter()
                .filter(|it| definition.span.contains(it.span));
            inside.any(|it| it.usage == Usage::Call && facts.text(it.name) == "this")
        }
    };
    facts
        .language
        .dialect()
        .types
        .unwritten_constructors
        .iter()
        .any(holds)
}
