//! Compares the definitions of two versions of a file, and pairs what went with what came.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChangeKind, FileChange, OldSymbol, SymbolChange};
use crate::graph::{FileId, Graph, SymbolId};
use crate::revision::SymbolParts;
use crate::syntax::{Definition, FileFacts, Fingerprint, Scope};

/// The added, modified and removed symbols. Overloads are told apart by their signatures.
pub(super) fn compare_symbols(
    graph: &Graph,
    file: Option<FileId>,
    old: Option<(&Arc<str>, &FileFacts)>,
) -> Vec<SymbolChange> {
    let old_symbols = old
        .map(|(_, facts)| SymbolParts::all(facts))
        .unwrap_or_default();
    let mut unmatched: FxHashMap<String, Vec<u32>> = old_symbols
        .into_iter()
        .map(|(name, parts)| (name, parts.definitions))
        .collect();
    let old_definition = |index: u32| old.expect("it has an old index").1.definition(index);
    let old_symbol = |name: &str, index: u32| {
        old.map(|(path, facts)| OldSymbol {
            path: path.clone(),
            name: name.to_owned(),
            index,
            line: facts.line(facts.definition(index).name_span.start),
        })
    };
    let mut changes = Vec::new();
    if let Some(file) = file {
        let facts = graph.facts(file);
        for (name, parts) in SymbolParts::all(facts) {
            let mut none = Vec::new();
            let olds = unmatched.get_mut(&name).unwrap_or(&mut none);
            let mut news = parts.definitions;
            let tests: [fn(&Definition, &Definition) -> bool; 3] = [
                |a, b| a.fingerprint == b.fingerprint,
                |a, b| a.header == b.header,
                |_, _| true,
            ];
            let mut pairs = Vec::new();
            for is_pair in tests {
                news.retain(|&new| {
                    let at = olds
                        .iter()
                        .position(|&old| is_pair(old_definition(old), facts.definition(new)));
                    pairs.extend(at.map(|at| (new, Some(olds.remove(at)))));
                    at.is_none()
                });
            }
            for (index, old) in pairs
                .into_iter()
                .chain(news.into_iter().map(|new| (new, None)))
            {
                let (now, then) = (facts.definition(index), old.map(old_definition));
                if then.is_none_or(|then| then.fingerprint != now.fingerprint) {
                    changes.push(SymbolChange {
                        kind: if old.is_some() {
                            ChangeKind::Modified
                        } else {
                            ChangeKind::Added
                        },
                        name: name.clone(),
                        symbol: Some(SymbolId { file, index }),
                        old: old.and_then(|old| old_symbol(&name, old)),
                        signature_changed: then.is_some_and(|then| then.header != now.header),
                    });
                }
            }
        }
        changes.sort_by_key(|change| change.symbol);
    }
    let mut removed: Vec<_> = unmatched
        .iter()
        .flat_map(|(name, olds)| olds.iter().map(move |&it| (it, name)))
        .collect();
    removed.sort_unstable();
    changes.extend(removed.iter().map(|&(index, name)| SymbolChange {
        kind: ChangeKind::Removed,
        name: name.clone(),
        symbol: None,
        old: old_symbol(name, index),
        signature_changed: false,
    }));
    if let Some((file, (_, old))) = file.zip(old) {
        drop_containers(graph.facts(file), old, &mut changes);
    }
    changes
}

/// Drops each type or module whose change is explained by a change in one of its members.
fn drop_containers(facts: &FileFacts, old: &FileFacts, changes: &mut Vec<SymbolChange>) {
    let around = |facts: &FileFacts, index: u32| -> Vec<u32> {
        facts.ancestry(Scope::of(index)).skip(1).collect()
    };
    let now: FxHashSet<u32> = changes
        .iter()
        .filter_map(|it| it.symbol)
        .flat_map(|it| around(facts, it.index))
        .collect();
    let then: FxHashSet<u32> = changes
        .iter()
        .filter_map(|it| it.old.as_ref())
        .flat_map(|it| around(old, it.index))
        .collect();
    changes.retain(|change| match change.symbol.zip(change.old.as_ref()) {
        Some((symbol, old)) => {
            let has_changed_member = now.contains(&symbol.index) || then.contains(&old.index);
            !has_changed_member
                || change.signature_changed
                || facts.definition(symbol.index).kind.is_function()
        }
        None => true,
    });
}

/// Turns a removed symbol and an added one into a rename, where no other has their shape.
pub(super) fn pair_moves(graph: &Graph, files: &mut [FileChange]) {
    /// The places, as a file and a position in its list, of the removed and the added.
    type Sides = [Vec<(usize, usize)>; 2];
    // Equal names pair first, so that two symbols of one shape that move together are told apart.
    for by_name in [true, false] {
        let mut sides: FxHashMap<(Fingerprint, &str), Sides> = FxHashMap::default();
        for (in_files, file) in files.iter().enumerate() {
            for (in_file, change) in file.symbols.iter().enumerate() {
                let (side, definition) = match (
                    change.symbol,
                    change.old.as_ref().zip(file.old_facts.as_ref()),
                ) {
                    (None, Some((old, facts))) => (0, facts.definition(old.index)),
                    (Some(symbol), _) if change.kind == ChangeKind::Added => {
                        (1, graph.symbol(symbol).definition)
                    }
                    _ => continue,
                };
                let name = change
                    .name
                    .rsplit('.')
                    .next()
                    .filter(|_| by_name)
                    .unwrap_or_default();
                sides.entry((definition.shape, name)).or_default()[side].push((in_files, in_file));
            }
        }
        let pairs: Vec<_> = (sides.into_values())
            .filter(|[removed, added]| removed.len() == 1 && added.len() == 1)
            .map(|[removed, added]| (removed[0], added[0]))
            .collect();
        for (from, to) in pairs {
            let old = files[from.0].symbols[from.1].old.take();
            let added = &mut files[to.0].symbols[to.1];
            (added.kind, added.old) = (ChangeKind::Renamed, old);
        }
        for file in files.iter_mut() {
            file.symbols
                .retain(|it| it.symbol.is_some() || it.old.is_some());
        }
    }
}
