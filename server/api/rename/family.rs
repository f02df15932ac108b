//! The definitions that a rename must take along.

use crate::graph::reach::lineage;
use crate::graph::{Graph, SymbolId};
use crate::syntax::Kind;

/// The definitions that must keep one name: overloads, all methods tied by overriding, and
/// constructors that are named after their class.
pub(super) fn family(graph: &Graph, mut family: Vec<SymbolId>) -> Vec<SymbolId> {
    let name = graph.symbol(family[0]).name();
    let namesakes = graph.named(name);
    let mut visited = 0;
    while let Some(&id) = family.get(visited) {
        let symbol = graph.symbol(id);
        let mut tied = match symbol.kind().is_type() {
            true => graph
                .members(id)
                .into_iter()
                .filter(|&it| graph.symbol(it).kind() == Kind::Constructor)
                .collect(),
            false => [graph.overridden(id), graph.overriders(id)].concat(),
        };
        tied.extend(
            namesakes
                .iter()
                .filter(|&&it| graph.symbol(it).is_overload_of(symbol)),
        );
        tied.extend(members_in_lineage(graph, id));
        for other in tied {
            if graph.symbol(other).name() == name && !family.contains(&other) {
                family.push(other);
            }
        }
        visited += 1;
    }
    family
}

/// The members of the types above and below a member's own, in the languages where a name is one
/// slot, be it a field or a method.
fn members_in_lineage(graph: &Graph, member: SymbolId) -> Vec<SymbolId> {
    let types = &graph.symbol(member).dialect().types;
    let owner = graph
        .owner(member)
        .filter(|_| types.fields_override_methods);
    let related = |owner| {
        lineage(owner, |it| graph.supertypes(it)).chain(lineage(owner, |it| graph.subtypes(it)))
    };
    owner
        .into_iter()
        .flat_map(related)
        .flat_map(|it| graph.members(it))
        .collect()
}
