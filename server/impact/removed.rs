//! The sites that used a symbol which has been removed, renamed, hidden or moved.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::breakage::{Missing, User, former_place};
use super::versions::Versions;
use crate::cancel::Token;
use crate::govern::Target;
use crate::graph::reach::{self, Link, Reach};
use crate::graph::site::Site;
use crate::graph::{Edge, EdgeKind, FileId, Graph, Symbol, SymbolId};
use crate::revision::{ChangeKind, FileChange, OldSymbol, SymbolChange};
use crate::syntax::{Definition, Field, Modifiers};

/// The symbols that have gone, each with the sites that led to it and now lead nowhere.
pub(super) fn missing(versions: &Versions<'_>, files: &[FileChange]) -> Vec<Missing> {
    let graph = versions.after;
    let of_file = |file| {
        departures(graph, file)
            .into_iter()
            .map(move |it| (file, it))
    };
    let mut gone: Vec<_> = files.iter().flat_map(of_file).collect();
    gone.retain(|(file, it)| !is_respelt(graph, file, it) && versions.old_symbol(it).is_some());
    // A member that only goes along with its type breaks nothing that the type's new name does not.
    let departed: FxHashSet<_> = gone.iter().filter_map(|it| it.1.symbol).collect();
    gone.retain(|(_, it)| {
        let member = it
            .symbol
            .map(|id| graph.symbol(id))
            .zip(versions.old_symbol(it));
        !member.is_some_and(|(now, then)| {
            it.kind == ChangeKind::Renamed
                && now.name() == versions.before().symbol(then).name()
                && now.parent().is_some_and(|it| departed.contains(&it))
        })
    });
    if gone.is_empty() {
        return Vec::new();
    }
    let ids: Vec<_> = gone
        .iter()
        .filter_map(|it| versions.old_symbol(&it.1))
        .collect();
    let token = Token::current();
    let missing = |((file, change), edges): ((&FileChange, SymbolChange), Vec<Edge>)| {
        let old = change.old?;
        let what = match change.kind {
            _ if old.name != change.name => format!("was renamed to `{}`", change.name),
            ChangeKind::Modified => "was made private".to_owned(),
            _ => "was moved".to_owned(),
        };
        Some(Missing {
            place: match change.symbol {
                Some(symbol) => Target::of_symbol(graph.symbol(symbol)).place(what),
                None => former_place(graph, &file.path, old.line, "was removed"),
            },
            old_name: old.name,
            name: change.name,
            users: edges
                .par_chunk_by(|a, b| a.file == b.file)
                .flat_map_iter(|in_file| {
                    token.check();
                    in_file.iter().flat_map(|it| versions.leading_nowhere(it))
                })
                .collect(),
        })
    };
    gone.into_iter()
        .zip(versions.before().edges_to_each(&ids))
        .filter_map(missing)
        .collect()
}

/// The sites that ran a removed function and now run another: the method that it overrode, an
/// inherited constructor or an overload.
pub(super) fn redirected(versions: &Versions<'_>, files: &[FileChange]) -> Vec<(String, User)> {
    let graph = versions.after;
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
    if removed.clone().next().is_none() {
        return Vec::new();
    }
    let before = versions.before();
    let symbols = files
        .iter()
        .flat_map(|it| &it.symbols)
        .filter(|it| it.symbol.is_none());
    let gone: FxHashSet<_> = symbols.filter_map(|it| versions.old_symbol(it)).collect();
    let mut ids: Vec<_> = removed.filter_map(|it| versions.old_symbol(it)).collect();
    // No call is dispatched to the methods of a class that is gone.
    ids.retain(|&id| before.owner(id).is_none_or(|it| !gone.contains(&it)));
    let reach = Reach::new(before);
    reach.learn(&ids);
    let mut found = Vec::new();
    for id in ids {
        let name = before.symbol(id).qualified_name();
        let links = reach.links(id);
        for &Link { edge, via } in links.iter().filter(|it| it.edge.kind != EdgeKind::Sends) {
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

impl Versions<'_> {
    fn old_symbol(&self, change: &SymbolChange) -> Option<SymbolId> {
        self.old_id(change.old.as_ref()?)
    }

    /// What is left of an old edge, if it now leads nowhere.
    fn leading_nowhere(&self, old: &Edge) -> Vec<User> {
        let graph = self.after;
        // A prototype that has lost its body compiles, but does not link.
        let is_prototype = |it: Symbol<'_>| {
            it.dialect().scoping.headers && it.definition.modifiers.has(Modifiers::DECLARATION)
        };
        let had_body = !is_prototype(self.before().symbol(old.to));
        let is_void = |it: &Edge| had_body && is_prototype(graph.symbol(it.to));
        let mut sites = self.sites_today(old);
        sites.retain(|it| graph.edges_at(it.file, it.span.start).iter().all(is_void));
        sites.iter().map(|it| User::of_edge(graph, it)).collect()
    }

    /// What has become of an old edge's site.
    fn sites_today(&self, old: &Edge) -> Vec<Edge> {
        let (graph, before) = (self.after, self.before());
        let Some(file) = self.file_today(old.file) else {
            return Vec::new();
        };
        if !self.is_restored(before.path(old.file)) {
            return vec![self.edge_today(old, file, old.span)];
        }
        // The file's text has moved, so the site is known by its name, its receiver and its symbol.
        let (facts, old_facts) = (graph.facts(file), before.facts(old.file));
        let name =
            (old_facts.first_reference_in(old.span)).map_or("", |it| old_facts.text(it.name));
        let receiver =
            |graph, edge: &Edge| reach::receiver(graph, edge).map(|it| std::mem::discriminant(&it));
        let around = Site::of_edge(before, old).symbol;
        let is_in_its_symbol = |edge: &Edge| {
            let symbol = Site::of_edge(graph, edge).symbol;
            let is_new = || {
                before
                    .symbols(old.file)
                    .all(|it| it.qualified_name() != symbol)
            };
            symbol == around || (edge.from.is_some() && is_new())
        };
        let same_name = facts
            .references
            .iter()
            .filter(|it| facts.text(it.name) == name);
        let mut sites: Vec<_> = (same_name.map(|it| self.edge_today(old, file, it.span)))
            .filter(|it| receiver(graph, it) == receiver(before, old) && is_in_its_symbol(it))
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

/// Whether a symbol that seems to have gone is only written another way: a field that its
/// constructor now declares, or a member of a namespace that now covers the whole file.
fn is_respelt(graph: &Graph, file: &FileChange, change: &SymbolChange) -> bool {
    let (Some(id), Some(old)) = (graph.file(&file.path), &change.old) else {
        return false;
    };
    let facts = graph.facts(id);
    let is_field = |it: &Field| {
        old.name == format!("{}.{}", facts.qualified_name(it.owner), facts.text(it.name))
    };
    let in_package =
        (old.name.strip_prefix(facts.text(facts.package))).and_then(|it| it.strip_prefix('.'));
    let is_defined = |name: &str| {
        graph
            .symbols(id)
            .any(|it| name.ends_with(it.name()) && it.qualified_name() == name)
    };
    (change.symbol.is_none() && facts.fields.iter().any(is_field))
        || in_package.is_some_and(is_defined)
}

/// The module from which a file imports a name, as written.
fn origin(graph: &Graph, file: FileId, name: &str) -> Option<String> {
    let facts = graph.facts(file);
    let import = facts
        .imports
        .iter()
        .find(|it| facts.text(it.alias) == name)?;
    (graph.dependencies(file).iter())
        .find(|it| it.span == import.span)
        .map(|it| it.specifier.clone())
}
