//! Where the names that a symbol uses are imported from, read from its file alone.
//!
//! An origin is an import's path with `.` between its parts, such as `auth.safe.check`. A relative
//! path is taken from the root, so that it stays the same when the importing file moves.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files::paths;
use crate::graph::{Address, Graph};
use crate::revision::{CodeVersion, Extent, Location, Revision, SymbolParts};
use crate::syntax::{FileFacts, Import, ImportKind, Language, Scope, Term};

/// Stands for the names that may come from a library's wildcard, which the graph cannot list.
const ANY_NAME: &str = "*";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct UsedImports {
    /// The names that the symbol uses, each with its origin if it is imported by name.
    names: BTreeMap<String, Option<String>>,
    /// The origins of the imports that bring in every name of a module.
    wildcards: BTreeSet<String>,
}

impl UsedImports {
    pub(super) fn of(revision: &Revision, symbol: &Location) -> Result<Self> {
        revision.remember(
            || format!("imports {symbol:?}"),
            || {
                let facts = revision.file(&symbol.path)?.and_then(|it| it.facts.clone());
                Ok(facts
                    .and_then(|it| Self::read(&it, symbol))
                    .unwrap_or_default())
            },
        )
    }

    pub(super) fn uses(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// Each imported name with its origin. A wildcard counts for the names that `graph` has there.
    pub(super) fn with_wildcards_resolved(
        &self,
        graph: &Graph,
        path: &str,
    ) -> Vec<(String, String)> {
        let origins = self
            .names
            .keys()
            .map(|name| Some((name.clone(), self.origin(name, graph)?)));
        let libraries = Vec::from_iter(self.library_wildcards(graph, path)).join(" ");
        let unlisted = (!libraries.is_empty()).then(|| (ANY_NAME.to_owned(), libraries));
        origins.chain([unlisted]).flatten().collect()
    }

    /// The names that both use but import differently, with the origin on each side.
    /// `other` is the later, and `path` is its file in `graph`.
    pub(super) fn differences(
        &self,
        other: &Self,
        graph: &Graph,
        path: &str,
    ) -> Vec<(String, [Option<String>; 2])> {
        let mut found = Vec::new();
        for (name, own) in &self.names {
            let Some(theirs) = other.names.get(name) else {
                continue;
            };
            if own == theirs && (own.is_some() || self.wildcards == other.wildcards) {
                continue;
            }
            let origins = [self.origin(name, graph), other.origin(name, graph)];
            // The graph does not know what a library's wildcard holds, but a named import shows it.
            let is_spelt_out = |wide: &Self, origin: &Option<String>| {
                let module = origin
                    .as_deref()
                    .and_then(|it| it.strip_suffix(name)?.strip_suffix('.'));
                wide.names[name].is_none() && module.is_some_and(|it| wide.wildcards.contains(it))
            };
            if origins[0] != origins[1] && !is_spelt_out(self, theirs) && !is_spelt_out(other, own)
            {
                found.push((name.clone(), origins));
            }
        }
        let is_new = |it: &String| !self.wildcards.contains(it);
        if !self.wildcards.is_subset(&other.wildcards)
            && other.library_wildcards(graph, path).iter().any(is_new)
        {
            found.push((ANY_NAME.to_owned(), [None, None]));
        }
        found
    }

    /// The `*` imports from outside the project, if some name that is used can be from no other place.
    fn library_wildcards(&self, graph: &Graph, path: &str) -> BTreeSet<String> {
        let is_unknown = |(name, origin): (&String, &Option<String>)| {
            origin.is_none() && graph.find_address(Address { path: None, name }).is_empty()
        };
        let file = graph.file(path).filter(|&it| {
            !self.wildcards.is_empty()
                && graph.facts(it).language.dialect().scoping.star_imports
                && self.names.iter().any(is_unknown)
        });
        let Some(file) = file else {
            return BTreeSet::new();
        };
        let (facts, dependencies) = (graph.facts(file), graph.dependencies(file));
        let is_library = |import: &&Import| {
            (dependencies.iter()).any(|it| it.span == import.span && it.files.is_empty())
        };
        (facts.imports.iter())
            .filter(|it| it.kind == ImportKind::Wildcard)
            .filter(is_library)
            .map(|it| origin_of(it, facts, path))
            .filter(|it| self.wildcards.contains(it))
            .collect()
    }

    fn origin(&self, name: &str, graph: &Graph) -> Option<String> {
        self.names.get(name)?.clone().or_else(|| {
            let mut origins = self
                .wildcards
                .iter()
                .map(|module| format!("{module}.{name}"));
            origins.find(|it| !graph.find_address(address_of(it)).is_empty())
        })
    }

    fn read(facts: &FileFacts, symbol: &Location) -> Option<Self> {
        let parts = SymbolParts::named(facts, symbol.name.as_deref()?)?;
        let mut imports = Self::default();
        let mut scopes = vec![Scope::FILE];
        for &index in parts.definitions.iter().chain(&parts.members) {
            let definition = facts.definition(index);
            scopes.extend(facts.ancestry(definition.parent).map(Scope::of));
            let first = facts
                .references
                .partition_point(|it| it.span.start < definition.span.start);
            let inside = facts.references[first..]
                .iter()
                .take_while(|it| it.span.start < definition.span.end);
            for reference in inside {
                if let Term::Name { name, .. } =
                    facts.term(facts.root(facts.called(reference.term)))
                {
                    imports.names.insert(facts.text(name).to_owned(), None);
                }
            }
        }
        for import in facts.imports.iter().filter(|it| scopes.contains(&it.scope)) {
            let origin = || origin_of(import, facts, &symbol.path);
            match (
                import.kind,
                imports.names.get_mut(&bound_name(import, facts)),
            ) {
                (ImportKind::Wildcard, _) => drop(imports.wildcards.insert(origin())),
                (ImportKind::Named | ImportKind::Package | ImportKind::Dependency, Some(known)) => {
                    // One name can be imported twice, as in `try` and `except ImportError`.
                    *known = Some(
                        known
                            .take()
                            .map_or_else(origin, |first| format!("{first} {}", origin())),
                    );
                }
                _ => {}
            }
        }
        Some(imports)
    }
}

/// The one definition that `user` means by `name`: at its origin, or with none in the user's folder.
pub(super) fn definition_of(
    revision: &Revision,
    user: &Location,
    name: &str,
    origin: Option<&str>,
) -> Result<Option<CodeVersion>> {
    if let Some(origin) = origin {
        return revision.find_one(address_of(origin));
    }
    let in_file = Location::of_symbol(user.path.clone(), name.to_owned());
    if let Some(code) = revision.code(&in_file, Extent::Whole)? {
        return Ok(Some(code));
    }
    let found = revision.find_one(Address { path: None, name })?;
    Ok(found.filter(|it| paths::parent(&it.location.path) == paths::parent(&user.path)))
}

/// `module.name`. The parts before those depend on aliases and source roots.
fn address_of(origin: &str) -> Address<'_> {
    let start = origin
        .rmatch_indices('.')
        .nth(1)
        .map_or(0, |(at, _)| at + 1);
    Address {
        path: None,
        name: &origin[start..],
    }
}

/// A Go import with no alias binds its package, whose name is by custom the path's last word.
fn bound_name(import: &Import, facts: &FileFacts) -> String {
    let alias = facts.text(import.alias);
    if !alias.is_empty() || !facts.language.dialect().scoping.imports_bind_packages {
        return alias.to_owned();
    }
    let is_version = |word: &&str| {
        word.strip_prefix('v')
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let path = facts.written_path(import.target);
    let mut words = path
        .rsplit(['/', '.', '-'])
        .filter(|it| !is_version(it) && *it != "go");
    words.next().unwrap_or_default().to_owned()
}

fn origin_of(import: &Import, facts: &FileFacts, importer: &str) -> String {
    let mut written = facts.written_path(import.target);
    let folder = paths::parent(importer);
    if written.starts_with("./") || written.starts_with("../") {
        written = paths::normalize(&paths::child(folder, &written)).unwrap_or(written);
        if let Some((stem, _)) = written
            .rsplit_once('.')
            .filter(|_| Language::of_path(&written).is_some())
        {
            written.truncate(stem.len());
        }
    } else if written.starts_with('.') {
        // In Python, each dot after the first is one folder up.
        let rest = written.trim_start_matches('.');
        let above = std::iter::successors(Some(folder), |it| Some(paths::parent(it)));
        let base = above
            .take(written.len() - rest.len())
            .last()
            .unwrap_or_default();
        written = paths::child(base, rest);
    }
    let mut parts: Vec<&str> = written
        .split(['.', '/', ':', '\\'])
        .filter(|it| !it.is_empty())
        .collect();
    // A quoted specifier leaves out the name that is taken from the module.
    if let Term::Member { name, .. } = facts.term(import.target) {
        let is_quoted =
            facts.written_path(facts.root(import.target)) == facts.written_path(import.target);
        parts.extend(is_quoted.then(|| facts.text(name)));
    }
    parts.join(".")
}
