//! The sites whose names a file no longer imports or exports as it did, in it and in its importers.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::breakage::{Breakage, Missing, User, former_place};
use super::versions::Versions;
use crate::graph::reach::Via;
use crate::graph::{FileId, Graph, SymbolId};
use crate::revision::FileChange;
use crate::syntax::{
    Definition, FileFacts, Import, ImportKind, Modifiers, NameId, Reference, Scope, Term, Usage,
};

/// A name that one of a file's old imports brought in.
struct Dropped {
    name: String,
    line: u32,
    /// Other files could import it from here, and nothing here gives it any more.
    is_withdrawn: bool,
}

/// A file in which some names may have changed their meaning.
struct Visit {
    file: FileId,
    /// Each as it is written here, with its position among the dropped.
    names: FxHashMap<String, usize>,
    /// The names that an import of this file binds to a dropped one, even if that is no symbol.
    bound: FxHashSet<String>,
    /// The names that it hands on to its own importers.
    exported: FxHashMap<String, usize>,
}

/// The uses of one name by one symbol, as the symbol, the start of the path and its last name.
type Uses<'g> = BTreeMap<(String, &'g str, &'g str), (&'g Reference, Vec<SymbolId>)>;

struct Search<'a> {
    graph: &'a Graph,
    before: &'a Graph,
    versions: &'a Versions<'a>,
}

/// The exports that are gone but still used, and the sites that now lead elsewhere.
pub(super) fn breakage<'a>(
    versions: &Versions<'_>,
    files: &'a [FileChange],
    wants_redirected: bool,
) -> Breakage {
    let graph = versions.after;
    let of_file = |change: &'a FileChange| {
        let file = graph.file(&change.path)?;
        let now = graph.facts(file);
        let old = change.old_facts.as_ref()?;
        let mut imports = dropped_imports(old, now);
        let may_be_missed = |it: &Import| {
            it.is_exported && (it.alias == NameId::EMPTY || !gives(now, old.text(it.alias)))
        };
        imports.retain(|it| wants_redirected || may_be_missed(it));
        (!imports.is_empty()).then_some((change, file, imports))
    };
    let changed: Vec<_> = files.iter().filter_map(of_file).collect();
    if changed.is_empty() || !graph.is_complete() {
        return Breakage::default();
    }
    let search = Search {
        graph,
        before: versions.before(),
        versions,
    };
    let found = changed
        .par_iter()
        .filter_map(|(change, file, imports)| search.starting_at(change, *file, imports));
    found.reduce(Breakage::default, |mut all, more| {
        all.missing.extend(more.missing);
        all.redirected.extend(more.redirected);
        all
    })
}

impl Search<'_> {
    fn starting_at(
        &self,
        change: &FileChange,
        file: FileId,
        imports: &[&Import],
    ) -> Option<Breakage> {
        let (old_file, now) = (
            self.before.file(change.old_path.as_ref()?)?,
            self.graph.facts(file),
        );
        let old = self.before.facts(old_file);
        let has_new_wildcard = dropped_imports(now, old)
            .iter()
            .any(|it| it.kind == ImportKind::Wildcard);
        let mut start = Visit::new(file);
        let mut dropped = Vec::new();
        for import in imports {
            for name in names_from(self.before, old_file, import) {
                start.names.insert(name.clone(), dropped.len());
                start
                    .bound
                    .extend((import.alias != NameId::EMPTY).then(|| name.clone()));
                start
                    .exported
                    .extend(import.is_exported.then(|| (name.clone(), dropped.len())));
                let is_withdrawn = import.is_exported && !has_new_wildcard && !gives(now, &name);
                dropped.push(Dropped {
                    name,
                    line: old.line(import.span.start),
                    is_withdrawn,
                });
            }
        }
        let (mut lost, mut redirected) = (BTreeMap::<usize, Vec<User>>::new(), Vec::new());
        let (mut visits, mut seen) = (vec![start], FxHashSet::from_iter([file]));
        while let Some(visit) = visits.pop() {
            for (at, user, leads_nowhere) in self.affected(&visit) {
                match leads_nowhere && visit.file != file && dropped[at].is_withdrawn {
                    true => lost.entry(at).or_default().push(user),
                    false => redirected.push((dropped[at].name.clone(), user)),
                }
            }
            if !visit.exported.is_empty() {
                let importers = self.importers_of(&visit).into_iter();
                visits.extend(
                    importers
                        .filter_map(|it| self.importer(it, &visit))
                        .filter(|it| seen.insert(it.file)),
                );
            }
        }
        let missing = lost.into_iter().map(|(at, users)| Missing {
            old_name: dropped[at].name.clone(),
            name: dropped[at].name.clone(),
            place: former_place(
                self.graph,
                &change.path,
                dropped[at].line,
                "is no longer exported",
            ),
            users,
        });
        Some(Breakage {
            missing: missing.collect(),
            redirected,
            misfits: Vec::new(),
        })
    }

    /// Those that may take one of the names. To resolve the others would slow each key press.
    fn importers_of(&self, source: &Visit) -> Vec<FileId> {
        let graph = self.graph;
        let users: FxHashSet<_> = source
            .exported
            .keys()
            .flat_map(|it| graph.files_mentioning(it))
            .collect();
        let hands_on_all = |it: &Import| it.is_exported && it.kind == ImportKind::Wildcard;
        graph.importers_among(&[source.file], |file| {
            users.contains(&file) || graph.facts(file).imports.iter().any(hands_on_all)
        })
    }

    /// What becomes of the names that `source` exports in a file that imports it.
    fn importer(&self, file: FileId, source: &Visit) -> Option<Visit> {
        let facts = self.graph.facts(file);
        let mut dependencies = self.graph.dependencies(file).to_vec();
        dependencies.retain(|it| it.files.contains(&source.file));
        let mut visit = Visit {
            names: source.exported.clone(),
            ..Visit::new(file)
        };
        for import in &facts.imports {
            if !dependencies.iter().any(|it| it.span == import.span) {
                continue;
            }
            let (taken, alias) = (
                facts
                    .last_name_id(import.target)
                    .map_or("", |it| facts.text(it)),
                facts.text(import.alias),
            );
            if import.kind == ImportKind::Wildcard && import.is_exported {
                visit.exported.extend(source.exported.clone());
            } else if let Some(&at) = source.exported.get(taken) {
                visit.names.insert(alias.to_owned(), at);
                visit.bound.insert(alias.to_owned());
                let is_handed_on = |it: &&Import| {
                    it.is_exported
                        && (*it == import
                            || (it.kind == ImportKind::Alias
                                && facts.last_name_id(it.target) == Some(import.alias)))
                };
                visit.exported.extend(
                    facts
                        .imports
                        .iter()
                        .filter(is_handed_on)
                        .map(|it| (facts.text(it.alias).to_owned(), at)),
                );
            }
        }
        // What the file has itself taken from elsewhere since is its own change.
        let old = self
            .versions
            .old_file(file)
            .map(|it| self.before.facts(it))?;
        for import in dropped_imports(old, facts) {
            if !visit.bound.contains(old.text(import.alias)) {
                visit.names.remove(old.text(import.alias));
            }
        }
        Some(visit)
    }

    /// Each use that has changed its meaning: which dropped name, where, and whether it now has none.
    fn affected(&self, visit: &Visit) -> Vec<(usize, User, bool)> {
        let (graph, before) = (self.graph, self.before);
        let now = uses(graph, visit.file, &visit.names);
        let old_file = self
            .versions
            .old_file(visit.file)
            .filter(|_| !now.is_empty());
        let then = old_file
            .map(|it| uses(before, it, &visit.names))
            .unwrap_or_default();
        let is_same = |old: &SymbolId, new: &SymbolId| {
            let (old, new) = (before.symbol(*old), graph.symbol(*new));
            old.definition.fingerprint == new.definition.fingerprint
                || (old.path == new.path && old.qualified_name() == new.qualified_name())
        };
        let resolved = now
            .iter()
            .chain(&then)
            .filter(|(_, (_, targets))| !targets.is_empty());
        let resolved: FxHashSet<_> = resolved.map(|((_, root, _), _)| *root).collect();
        let mut found = Vec::new();
        for (key @ (_, root, name), (reference, targets)) in &now {
            let Some((_, old_targets)) = then.get(key) else {
                continue;
            };
            let differs = match (&old_targets[..], &targets[..]) {
                // Outside the project, only the import tells.
                ([], []) => visit.bound.contains(*root) && !resolved.contains(root),
                ([], _) => visit.bound.contains(*root),
                (old, new) => !new
                    .iter()
                    .any(|new| old.iter().any(|old| is_same(old, new))),
            };
            if let Some(&at) = visit
                .names
                .get(*root)
                .or(visit.names.get(*name))
                .filter(|_| differs)
            {
                found.push((
                    at,
                    User::at(graph, visit.file, reference.span, via(reference.usage)),
                    targets.is_empty(),
                ));
            }
        }
        found
    }
}

impl Visit {
    fn new(file: FileId) -> Self {
        Self {
            file,
            names: FxHashMap::default(),
            bound: FxHashSet::default(),
            exported: FxHashMap::default(),
        }
    }
}

/// The imports outside functions that `old` has and `new` does not.
fn dropped_imports<'a>(old: &'a FileFacts, new: &FileFacts) -> Vec<&'a Import> {
    if std::ptr::eq(old, new) {
        return Vec::new();
    }
    let written = |facts: &FileFacts, it: &Import| {
        let names = (facts.name(it.alias), facts.last_name(it.target));
        (
            it.kind,
            it.is_exported,
            names,
            facts.written_path(it.target),
        )
    };
    let kept: FxHashSet<_> = new.imports.iter().map(|it| written(new, it)).collect();
    let is_outside = |it: &&Import| {
        old.ancestry(it.scope)
            .all(|it| !old.definition(it).kind.is_function())
    };
    old.imports
        .iter()
        .filter(is_outside)
        .filter(|it| !kept.contains(&written(old, it)))
        .collect()
}

/// The name that an import binds, or else all that the files which it leads to give.
fn names_from(graph: &Graph, file: FileId, import: &Import) -> Vec<String> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::from_iter([file]));
    let mut waiting = vec![(file, import)];
    while let Some((file, import)) = waiting.pop() {
        if import.alias != NameId::EMPTY {
            names.push(graph.facts(file).text(import.alias).to_owned());
            continue;
        }
        let dependencies = graph.dependencies(file);
        for source in (dependencies.iter().filter(|it| it.span == import.span))
            .flat_map(|it| it.files.iter().copied())
            .filter(|&it| seen.insert(it))
        {
            let outermost = graph
                .symbols(source)
                .filter(|it| !it.facts.is_in_type(it.definition));
            names.extend(outermost.map(|it| it.name().to_owned()));
            waiting.extend(
                graph
                    .facts(source)
                    .imports
                    .iter()
                    .filter(|it| it.is_exported)
                    .map(|it| (source, it)),
            );
        }
    }
    names
}

/// Whether a file defines or exports a name.
fn gives(facts: &FileFacts, name: &str) -> bool {
    let is_defined = |it: &Definition| {
        it.parent == Scope::FILE
            && !it.modifiers.has(Modifiers::PRIVATE)
            && facts.text(it.name) == name
    };
    facts
        .imports
        .iter()
        .any(|it| it.is_exported && facts.text(it.alias) == name)
        || facts.definitions.iter().any(is_defined)
}

/// The references of a file that start or end with one of `names`, and where they lead.
fn uses<'g>(graph: &'g Graph, file: FileId, names: &FxHashMap<String, usize>) -> Uses<'g> {
    let facts = graph.facts(file);
    let mut uses = Uses::new();
    for reference in &facts.references {
        let root = match facts.term(facts.root(facts.called(reference.term))) {
            Term::Name { name, .. } => facts.text(name),
            _ => "",
        };
        let name = facts.text(reference.name);
        if names.contains_key(root) || names.contains_key(name) {
            let within = graph.symbol_at(file, reference.span.start);
            let within = within
                .map(|it| graph.symbol(it).qualified_name())
                .unwrap_or_default();
            let (_, targets) = uses
                .entry((within, root, name))
                .or_insert((reference, Vec::new()));
            let edges = graph.edges_at(file, reference.span.start).into_iter();
            targets.extend(edges.filter(|it| it.span == reference.span).map(|it| it.to));
        }
    }
    uses
}

fn via(usage: Usage) -> Option<Via> {
    match usage {
        Usage::Call => Some(Via::Call),
        Usage::Value => Some(Via::Reference),
        Usage::Type => Some(Via::Type),
        Usage::Base => Some(Via::Inheritance),
        Usage::Import => None,
    }
}
