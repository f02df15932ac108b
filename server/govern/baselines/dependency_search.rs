//! Finds in today's graph the constants and private helpers that a symbol rests on, and the reverse.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::graph::{Confidence, Edge, EdgeKind, FileId, Symbol, SymbolId};
use crate::revision::IndexedRevision;
use crate::syntax::{Kind, Modifiers, Scope, Span, Visibility};

/// The files with code that may rest on one of the `changed` symbols.
pub(in crate::govern) fn dependents(
    current: &IndexedRevision,
    mut changed: Vec<SymbolId>,
) -> Vec<FileId> {
    let graph = &current.graph;
    let (mut files, mut seen) = (Vec::new(), FxHashSet::default());
    loop {
        let around = changed.iter().flat_map(|&it| graph.enclosing(it));
        let is_dependency = |&it: &SymbolId| {
            is_constant(current, graph.symbol(it)) || is_private_function(current, graph.symbol(it))
        };
        let next: Vec<_> = around
            .filter(|it| seen.insert(*it) && is_dependency(it))
            .collect();
        if next.is_empty() {
            files.sort_unstable();
            files.dedup();
            return files;
        }
        let uses = graph.edges_to_each(&next).concat();
        files.extend(uses.iter().map(|it| it.file));
        changed = uses.iter().filter_map(|it| it.from).collect();
    }
}

/// The constants and helpers of `own`, and theirs in turn.
pub(super) fn dependencies_of(current: &IndexedRevision, own: Vec<SymbolId>) -> Vec<SymbolId> {
    let graph = &current.graph;
    let mut covered: FxHashSet<SymbolId> = own.iter().copied().collect();
    let is_covered = |covered: &FxHashSet<SymbolId>, symbol: SymbolId| {
        let mut around = graph.facts(symbol.file).ancestry(Scope::of(symbol.index));
        around.any(|index| covered.contains(&SymbolId { index, ..symbol }))
    };
    let is_use = |edge: &Edge| matches!(edge.kind, EdgeKind::Calls | EdgeKind::References);
    // An anchored variable rests on the statements that alter it.
    let is_variable = |&it: &SymbolId| {
        let symbol = graph.symbol(it);
        symbol.kind() == Kind::Variable && symbol.parent().is_none() && is_constant(current, symbol)
    };
    let mut found: Vec<_> = own.iter().copied().filter(is_variable).collect();
    let mut unread = own;
    // Each helper waits here until all of its callers are covered.
    let mut helpers: Vec<(SymbolId, Vec<Edge>)> = Vec::new();
    while !unread.is_empty() {
        let edges = unread.drain(..).flat_map(|it| graph.edges_from(it));
        let edges: Vec<_> = edges
            .filter(|it| is_use(it) && it.confidence == Confidence::Exact)
            .collect();
        for used in edges.into_iter().map(|it| graph.symbol(it.to)) {
            if is_covered(&covered, used.id) || helpers.iter().any(|it| it.0 == used.id) {
                continue;
            }
            if is_constant(current, used) {
                covered.insert(used.id);
                unread.push(used.id);
            } else if graph.is_complete() && is_private_function(current, used) {
                helpers.push((used.id, graph.edges_to(used.id)));
            }
        }
        helpers.retain(|(helper, callers)| {
            let is_allowed = |edge: &Edge| match edge.from {
                Some(from) => {
                    from == *helper
                        || is_covered(&covered, from)
                        || graph.symbol(from).is_test_code()
                }
                None => graph.is_test_file(edge.file),
            };
            let is_only_ours = callers.iter().filter(|it| is_use(it)).all(is_allowed);
            unread.extend(is_only_ours.then_some(*helper));
            !is_only_ours
        });
        covered.extend(&unread);
        found.extend(&unread);
    }
    found
}

/// A value that is written outside any function, and holds no function.
fn is_constant(current: &IndexedRevision, symbol: Symbol<'_>) -> bool {
    let (definition, facts) = (symbol.definition, symbol.facts);
    let is_shouted = !symbol.name().contains(char::is_lowercase);
    let has_initial_value = || {
        let text = current.source.read(symbol.path).unwrap_or_default();
        let rest = Span {
            start: definition.name_span.end,
            ..definition.span
        };
        rest.slice(&text).contains('=')
    };
    let is_value = match symbol.kind() {
        Kind::Variable | Kind::Variant => true,
        Kind::Field => {
            is_shouted || definition.modifiers.has(Modifiers::STATIC) || has_initial_value()
        }
        Kind::Macro => is_shouted,
        _ => false,
    };
    let following = facts.definitions[symbol.id.index as usize + 1..].iter();
    let mut inside = following.take_while(|it| definition.span.contains(it.span));
    is_value
        && !definition.modifiers.has(Modifiers::LOCAL)
        && !inside.any(|it| it.kind.is_function())
}

fn is_private_function(current: &IndexedRevision, symbol: Symbol<'_>) -> bool {
    let is_private = |text: Arc<str>| match symbol.facts.visibility(symbol.id.index, &text) {
        Visibility::Type | Visibility::File | Visibility::Module => true,
        // Ruby's `private` lets a subclass call, as other languages' `protected` does.
        Visibility::Subtypes => symbol.facts.language.dialect().members.open_classes,
        _ => false,
    };
    matches!(
        symbol.kind(),
        Kind::Function | Kind::Method | Kind::Property
    ) && current.source.read(symbol.path).is_ok_and(is_private)
}
