//! The order in which symbols are best documented.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{FileId, Graph, Symbol, SymbolId};
use crate::syntax::Modifiers;

fn deserves_a_page(symbol: &Symbol<'_>) -> bool {
    (symbol.kind().is_function() || symbol.kind().is_type())
        && !symbol.is_test_code()
        && !symbol.definition.modifiers.has(Modifiers::LOCAL)
}

/// Each symbol after those that it calls, and a type after its members. A cycle is cut where the
/// walk, which goes by path and position, closes it.
pub(super) fn callees_first(graph: &Graph, files: &[FileId]) -> Vec<SymbolId> {
    let symbols: BTreeSet<SymbolId> = files
        .iter()
        .flat_map(|&file| graph.symbols(file))
        .filter(deserves_a_page)
        .map(|it| it.id)
        .collect();
    let calls: Vec<_> = files
        .par_iter()
        .flat_map_iter(|&file| graph.calls_in(file))
        .collect();
    let listed = |id: SymbolId| {
        std::iter::successors(Some(id), |&id| graph.symbol(id).parent())
            .find(|id| symbols.contains(id))
    };
    let calls = calls
        .iter()
        .filter_map(|call| Some((listed(call.from?)?, call.to)));
    let members = symbols
        .iter()
        .filter_map(|&member| Some((graph.owner(member)?, member)));
    let mut needs: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
    for (symbol, needed) in calls
        .chain(members)
        .filter(|(_, needed)| symbols.contains(needed))
    {
        needs.entry(symbol).or_default().push(needed);
    }

    let (mut order, mut entered) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(SymbolId, bool)> = symbols.iter().rev().map(|&id| (id, false)).collect();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if entered.insert(id) {
            pending.push((id, true));
            pending.extend(
                needs
                    .get(&id)
                    .into_iter()
                    .flatten()
                    .rev()
                    .map(|&needed| (needed, false)),
            );
        }
    }
    order
}
