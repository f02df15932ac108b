//! The sites that used a symbol which has been removed, renamed, hidden or moved.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fallout::{Stranded, User, former_place, with_old_versions};
use crate::govern::Target;
use crate::graph::reach::{self, Link, Reach};
use crate::graph::site::Site;
use crate::graph::{Edge, FileId, Graph, Symbol, SymbolId};
use crate::revision::{ChangeKind, FileChange, OldSymbol, SymbolChange};
use crate::syntax::{Definition, Modifiers, Span};

/// Today's graph, and the same with some changed files put back.
struct Versions<'a> {
    graph: &'a Graph,
    before: Graph,
    /// By their old paths.
    restored: FxHashMap<&'a str, &'a FileChange>,
}

/// The symbols that have gone, each with the sites that led to it and now lead nowhere.
pub(super) fn stranded(graph: &Graph, files: &[FileChange]) -> Vec<Stranded> {
    let of_file = |file| {
        departures(graph, file)
            .into_iter()
            .map(move |it| (file, it))
    };
    let mut gone: Vec<_> = files.iter().flat_map(of_file).collect();
    let Some(versions) = Versions::new(graph, files, gone.iter().map(|it| &it.1)) else {
        return Vec::new();
    };
    gone.retain(|it| versions.old_id(&it.1).is_some());
    let ids: Vec<_> = gone
        .iter()
        .filter_map(|it| versions.old_id(&it.1))
        .collect();
    let stranded = |((file, change), edges): ((&FileChange, SymbolChange), Vec<Edge>)| {
        let old = change.old?;
        let what = match change.kind {
            _ if old.name != change.name => format!("was renamed to `{}`", change.name),
            ChangeKind::Modified => "was made private".to_owned(),
            _ => "was moved".to_owned(),
        };
        Some(Stranded {
            place: match change.symbol {
                Some(symbol) => Target::of_symbol(graph.symbol(symbol)).place(what),
                None => former_place(graph, &file.path, old.line, "was removed"),
            },
            old_name: old.name,
            name: change.name,
            users: edges
                .iter()
                .flat_map(|it| versions.leading_nowhere(it))
                .collect(),
        })
    };
    gone.into_iter()
        .zip(versions.before.edges_to_each(&ids))
        .filter_map(stranded)
        .collect()
}

/// The sites that ran a removed function and now run another: the method that it overrode, an
/// inherited constructor or an overload.
pub(super) fn redirected(graph: &Graph, files: &[FileChange]) -> Vec<(String, User)> {
    let is_function = |file: &FileChange, old: &OldSymbol| {
        file.old_facts
            .as_ref()
            .is_some_and(|it| it.definition(old.index).kind.is_function())
    };
    let removed = files.iter().flat_map(|file| {
        file.symbols.iter().filter(move |it| {
            it.symbol.is_none() && it.old.as_ref().is_some_and(|old| is_function(file, old))
        })
    });
    let Some(versions) = Versions::new(graph, files, removed.clone()) else {
        return Vec::new();
    };
    let before = &versions.before;
    let symbols = files
        .iter()
        .flat_map(|it| &it.symbols)
        .filter(|it| it.symbol.is_none());
    let gone: FxHashSet<_> = symbols.filter_map(|it| versions.old_id(it)).collect();
    let mut ids: Vec<_> = removed.filter_map(|it| versions.old_id(it)).collect();
    // No call is dispatched to the methods of a class that is gone.
    ids.retain(|&id| before.owner(id).is_none_or(|it| !gone.contains(&it)));
    let reach = Reach::new(before);
    reach.learn(&ids);
    let mut found = Vec::new();
    for id in ids {
        let name = before.symbol(id).qualified_name();
        for &Link { edge, via } in reach.links(id).iter() {
            let mut sites = versions.sites_today(&edge);
            sites.retain(|it| !graph.edges_at(it.file, it.span.start).is_empty());
            found.extend(
                sites
                    .iter()
                    .map(|it| (name.clone(), User::at(graph, it.file, it.span, Some(via)))),
            );
        }
    }
    found
}

impl<'a> Versions<'a> {
    /// Puts back the files that had these symbols; `None` if there are none.
    fn new<'c>(
        graph: &'a Graph,
        files: &'a [FileChange],
        symbols: impl Iterator<Item = &'c SymbolChange>,
    ) -> Option<Self> {
        let paths: FxHashSet<_> = symbols
            .filter_map(|it| Some(&*it.old.as_ref()?.path))
            .collect();
        let files = files
            .iter()
            .filter_map(|it| Some((it.old_path.as_deref()?, it)));
        let restored: FxHashMap<_, _> = files.filter(|it| paths.contains(it.0)).collect();
        (!restored.is_empty()).then(|| Self {
            graph,
            before: with_old_versions(graph, restored.values().copied()),
            restored,
        })
    }

    fn old_id(&self, change: &SymbolChange) -> Option<SymbolId> {
        let old = change
            .old
            .as_ref()
            .filter(|it| self.restored.contains_key(&*it.path))?;
        Some(SymbolId {
            file: self.before.file(&old.path)?,
            index: old.index,
        })
    }

    /// What is left of an old edge, if it now leads nowhere.
    fn leading_nowhere(&self, old: &Edge) -> Vec<User> {
        let graph = self.graph;
        // A prototype that has lost its body compiles, but does not link.
        let is_prototype = |it: Symbol<'_>| {
            it.dialect().scoping.headers && it.definition.modifiers.has(Modifiers::DECLARATION)
        };
        let had_body = !is_prototype(self.before.symbol(old.to));
        let is_void = |it: &Edge| had_body && is_prototype(graph.symbol(it.to));
        let mut sites = self.sites_today(old);
        sites.retain(|it| graph.edges_at(it.file, it.span.start).iter().all(is_void));
        sites.iter().map(|it| User::of_edge(graph, it)).collect()
    }

    /// An old edge with its start moved to today's graph; its target stays in the old one.
    fn sites_today(&self, old: &Edge) -> Vec<Edge> {
        let (graph, before) = (self.graph, &self.before);
        let changed = self.restored.get(before.path(old.file));
        let Some(file) = graph.file(changed.map_or(before.path(old.file), |it| &it.path)) else {
            return Vec::new();
        };
        let facts = graph.facts(file);
        let edge_at = |span: Span| Edge {
            file,
            span,
            line: facts.line(span.start),
            from: graph.symbol_at(file, span.start),
            ..*old
        };
        if changed.is_none() {
            return vec![edge_at(old.span)];
        }
        // The file's text has moved, so the site is known by how it is written.
        let old_facts = before.facts(old.file);
        let written = old_facts.references.iter().find(|it| it.span == old.span);
        let name = written.map_or("", |it| old_facts.text(it.name));
        let manner = |graph, edge: &Edge| {
            let receiver = reach::receiver(graph, edge).map(|it| std::mem::discriminant(&it));
            (Site::of_edge(graph, edge).symbol, receiver)
        };
        let (old_manner, namesakes) = (
            manner(before, old),
            facts
                .references
                .iter()
                .filter(|it| facts.text(it.name) == name),
        );
        let mut sites: Vec<_> = namesakes
            .map(|it| edge_at(it.span))
            .filter(|it| manner(graph, it) == old_manner)
            .collect();
        if !sites.is_empty() && origin(graph, file, name) != origin(before, old.file, name) {
            sites.clear();
        }
        sites
    }
}

/// The symbols that can no longer be reached as they were: removed, renamed, hidden, or carried off
/// with their file.
fn departures(graph: &Graph, file: &FileChange) -> Vec<SymbolChange> {
    let (Some(path), Some(facts)) = (&file.old_path, &file.old_facts) else {
        let moved_in = file.symbols.iter().filter(|it| it.old.is_some());
        return moved_in.cloned().collect();
    };
    let is_private = |it: &Definition| it.modifiers.has(Modifiers::PRIVATE);
    let has_left = |change: &&SymbolChange| match (change.kind, change.symbol, &change.old) {
        (ChangeKind::Modified, Some(symbol), Some(old)) => {
            is_private(graph.symbol(symbol).definition) && !is_private(facts.definition(old.index))
        }
        (kind, ..) => kind != ChangeKind::Added,
    };
    let mut gone: Vec<_> = file.symbols.iter().filter(has_left).cloned().collect();
    let Some(now) = graph.file(&file.path).filter(|_| *path != file.path) else {
        return gone;
    };
    let outermost = graph.symbols(now).filter(|it| it.parent().is_none());
    let mut carried: FxHashMap<_, _> = outermost.map(|it| (it.qualified_name(), it.id)).collect();
    carried.retain(|_, id| gone.iter().all(|it| it.symbol != Some(*id)));
    for (index, definition) in (0..).zip(&facts.definitions) {
        if let Some((name, symbol)) = carried.remove_entry(&facts.qualified_name(index)) {
            let old = OldSymbol {
                path: path.clone(),
                name: name.clone(),
                index,
                line: facts.line(definition.name_span.start),
            };
            gone.push(SymbolChange {
                kind: ChangeKind::Renamed,
                name,
                symbol: Some(symbol),
                old: Some(old),
                signature_changed: false,
            });
        }
    }
    gone
}

/// The module from which a file imports a name, as written.
fn origin(graph: &Graph, file: FileId, name: &str) -> Option<String> {
    let facts = graph.facts(file);
    let import = facts
        .imports
        .iter()
        .find(|it| facts.text(it.alias) == name)?;
    let mut dependencies = graph.dependencies(file).into_iter();
    dependencies
        .find(|it| it.span == import.span)
        .map(|it| it.specifier)
}
