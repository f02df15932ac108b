//! Which files import which.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::modules::Location;
use super::resolve::Resolver;
use super::{Dependency, FileId, Graph};
use crate::files::paths;
use crate::syntax::{FileFacts, ImportKind, Key, Name, Scope, Span, Term, TermId, Usage};

/// Where an import is taken to lead.
#[derive(Clone, Copy)]
enum Following {
    ToDefinition,
    ToModule,
}

impl Graph {
    /// Every import, and in Rust every path such as `std::fs::read` that needs none, and each name
    /// that a framework imports by itself.
    pub(crate) fn dependencies(&self, file: FileId) -> Arc<[Dependency]> {
        self.dependencies_by(file, Following::ToDefinition)
    }

    /// The same, but an import is of the module that it names, whatever that hands on.
    pub(crate) fn direct_dependencies(&self, file: FileId) -> Arc<[Dependency]> {
        self.dependencies_by(file, Following::ToModule)
    }

    /// The file that is the module of this name, as `from` would import it.
    pub(crate) fn module_file(&self, from: FileId, specifier: &str) -> Option<FileId> {
        match (self.layout()).locate(from, self.source_file(from).language, specifier)? {
            Location::File(file) => Some(file),
            Location::Folder(_) => None,
        }
    }

    /// It is the very same list for as long as nothing changes that it rests on.
    fn dependencies_by(&self, file: FileId, following: Following) -> Arc<[Dependency]> {
        let known = self.links(file).lock().clone();
        if let Some(known) = known.and_then(|it| it.dependencies[following as usize].clone()) {
            return known;
        }
        let facts = self.facts(file);
        let mut resolver = Resolver::new(self, file);
        let mut dependency = |target: TermId, span: Span, is_type_only: bool| {
            let mut files = match following {
                Following::ToDefinition => resolver.files_imported(target),
                Following::ToModule => resolver.files_named(target),
            };
            let is_itself = files == [file];
            files.retain(|&other| other != file);
            (!is_itself).then(|| Dependency {
                span,
                line: facts.line(span.start),
                specifier: facts.written_path(target),
                files,
                is_type_only,
            })
        };
        let imports = facts.imports.iter().filter(|it| {
            matches!(
                it.kind,
                ImportKind::Named | ImportKind::Wildcard | ImportKind::Dependency
            )
        });
        let mut found: Vec<Dependency> = imports
            .filter_map(|it| dependency(it.target, it.span, it.is_type_only))
            .collect();
        found.extend(
            qualified_paths(facts)
                .into_iter()
                .filter_map(|(target, span)| dependency(target, span, false)),
        );
        if self.has_auto_imports(file) {
            let mut seen = FxHashSet::default();
            let names = facts
                .references
                .iter()
                .map(|it| (facts.called(it.term), it));
            let names = names.filter(|&(term, it)| {
                matches!(facts.term(term), Term::Name { .. }) && seen.insert(it.name)
            });
            found.extend(names.filter_map(|(term, reference)| {
                Some(Dependency {
                    span: reference.span,
                    line: facts.line(reference.span.start),
                    files: vec![resolver.auto_import(term)?],
                    specifier: facts.text(reference.name).to_owned(),
                    is_type_only: reference.usage == Usage::Type,
                })
            }));
        }
        found.sort_by_key(|it| it.span);
        found.dedup();
        let found: Arc<[Dependency]> = found.into();
        self.remember(file, resolver.into_reads(), |it| {
            it.dependencies[following as usize] = Some(found.clone());
        });
        found
    }

    /// Whether any name in a file may be an import, by a framework's convention.
    pub(crate) fn has_auto_imports(&self, file: FileId) -> bool {
        self.source_file(file)
            .language
            .dialect()
            .scoping
            .explicit_exports
            && self.layout().has_auto_imports(file)
    }

    /// The wanted files that import any of `files`, which are sorted. Each is resolved once.
    pub(crate) fn importers_among(
        &self,
        files: &[FileId],
        is_wanted: impl Fn(FileId) -> bool,
    ) -> Vec<FileId> {
        let mut keys: Vec<Key> = files.iter().flat_map(|&it| self.import_keys(it)).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut candidates: Vec<FileId> = keys
            .into_iter()
            .flat_map(|key| self.files_using(key))
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&it| is_wanted(it));
        let imports_one = |&other: &FileId| {
            let dependencies = self.dependencies(other);
            let mut imported = dependencies.iter().flat_map(|it| &it.files);
            imported.any(|it| files.binary_search(it).is_ok())
        };
        candidates
            .into_par_iter()
            .with_min_len(4)
            .filter(imports_one)
            .collect()
    }

    /// An import of a file has one of these in its path.
    fn import_keys(&self, file: FileId) -> Vec<Key> {
        let (path, facts) = (self.path(file), self.facts(file));
        let stem = paths::file_name(path).split('.').next().unwrap_or_default();
        let scoping = &facts.language.dialect().scoping;
        let is_main = matches!(stem, "__init__" | "index" | "mod" | "lib" | "main");
        let mut keys = vec![Key::imported(Name::of(stem)), Key::name(Name::of(stem))];
        if is_main || scoping.imports_bind_packages {
            let folder = paths::file_name(paths::parent(path));
            keys.extend(Key::path_parts(folder).chain([Key::name(Name::of(folder))]));
        }
        if is_main || !scoping.path_keywords.is_empty() {
            keys.push(Key::imported(Name::EMPTY));
        }
        keys.extend(
            self.layout()
                .auto_import_names(file)
                .into_iter()
                .map(Key::name),
        );
        if self.layout().is_auto_imported(file, file) {
            let outermost = facts
                .definitions
                .iter()
                .filter(|it| it.parent == Scope::FILE);
            keys.extend(outermost.map(|it| Key::name(facts.name(it.name))));
        }
        if scoping.namespaces {
            let outermost = facts.definitions.iter().filter(|it| {
                !facts.is_in_type(it) && (it.kind.is_type() || it.parent == Scope::FILE)
            });
            let names = outermost
                .map(|it| facts.text(it.name))
                .chain([facts.text(facts.package)]);
            keys.extend(names.filter_map(|name| Key::path_parts(name).last()));
        }
        keys.extend(
            self.layout()
                .aliases(file, facts.language)
                .iter()
                .filter_map(|alias| Key::path_parts(alias).last()),
        );
        keys
    }
}

/// The paths outside imports that start at a module, each with its span.
fn qualified_paths(facts: &FileFacts) -> Vec<(TermId, Span)> {
    let mut paths: Vec<(TermId, Span)> = Vec::new();
    if facts.language.dialect().scoping.path_keywords.is_empty() {
        return paths;
    }
    for reference in facts
        .references
        .iter()
        .filter(|it| it.usage != Usage::Import)
    {
        let path = facts.called(reference.term);
        let Term::Member { object, .. } = facts.term(path) else {
            continue;
        };
        let Term::Qualifier(qualifier) = facts.term(object) else {
            continue;
        };
        let starts_at_module = match facts.term(facts.root(path)) {
            Term::Module { .. } => true,
            Term::Name { name, .. } => {
                facts.text(name).starts_with(char::is_lowercase)
                    && facts
                        .imports
                        .iter()
                        .all(|it| it.alias != name || it.kind == ImportKind::Submodule)
            }
            _ => false,
        };
        if starts_at_module {
            paths.pop_if(|(inner, _)| *inner == qualifier);
            let start = reference
                .span
                .end
                .saturating_sub(facts.written_path(path).len() as u32);
            paths.push((
                path,
                Span {
                    start,
                    ..reference.span
                },
            ));
        }
    }
    paths
}
