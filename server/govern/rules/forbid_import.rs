//! `forbid_import`: a governed file imports a matching file or outside package.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cues::has_word;
use super::{CheckedFile, Checker, Flaw, Reads, Rules, Violation, manifests};
use crate::files::paths;
use crate::govern::catalog::{NoteRule, PathPattern};
use crate::govern::packages::is_in_package;
use crate::graph::{Dependency, Symbol};
use crate::notes::{Located, RuleKind, closest};
use crate::syntax::{Language, ModuleSystem};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Imports,
    files,
    violations,
    flaws: |rules, rule| {
        rule.rule
            .values
            .iter()
            .filter_map(|it| rules.import_flaw(it))
            .collect()
    },
};

/// The name of an outside package or header can end as a source file does.
const PACKAGE_ENDINGS: [&str; 7] = [".js", ".mjs", ".cjs", ".h", ".hh", ".hpp", ".hxx"];

fn files(rules: &Rules, rule: &NoteRule) -> Vec<Arc<str>> {
    let mut paths = rules.governed_paths(rule);
    paths.retain(|it| manifests::is_manifest(it) || rules.code_at(it).is_some());
    paths
}

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if rules.governed_spans(rule, file).is_empty() || rules.cannot_import_listed(rule, file) {
        return Vec::new();
    }
    if manifests::is_manifest(&file.path) {
        return rules.dependency_violations(rule, file, true);
    }
    let mut found = rules.forbidden_imports(rule, file);
    if rule.invariant.modifiers.indirect {
        // A governed file on the way has a violation of its own.
        let is_between =
            |path: &str| !rules.governs_whole(rule, path) && !rule.values.contains(path);
        let routes = rules.routes(rule, 0, is_between, |between| {
            Some(
                rules
                    .forbidden_imports(rule, between)
                    .into_iter()
                    .next()?
                    .finding
                    .matched,
            )
        });
        let links = rules.links(rule, file);
        let is_new = |span| found.iter().all(|it| it.finding.span != span);
        let links = links.iter().copied().filter(|it| is_new(it.span));
        let indirect = rules.indirect_violations(rule, file, links, &routes);
        found.extend(indirect);
    }
    found
}

impl Rules {
    /// Saves parsing a Python file, which must write a module's last name to import it from outside.
    pub(super) fn cannot_import_listed(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> bool {
        let (source, modules) = (
            &self.current.source,
            file.language.map(|it| it.dialect().imports.modules),
        );
        let is_unnamed = |written: &Located| {
            let pattern = PathPattern::new(&written.value);
            let (base, files) = (pattern.base(), source.list());
            let module = match base.strip_suffix(".py") {
                Some(module) if source.contains(base) => module.trim_end_matches("/__init__"),
                _ if source.contains(&paths::child(base, "__init__.py")) => base,
                _ if !pattern.is_glob() && pattern.select(&files).next().is_none() => base,
                _ => return false,
            };
            let name = module.rsplit(['/', '.']).next().unwrap_or_default();
            !file.path.contains(name) && !has_word(file.text(), name)
        };
        let mut listed = (rule.rule.values.iter()).filter(|it| !it.value.starts_with('!'));
        rule.rule.kind == RuleKind::ForbidImport
            && modules == Some(ModuleSystem::Python)
            && !rule.invariant.modifiers.indirect
            && listed.all(is_unnamed)
    }

    fn forbidden_imports(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
        let imports: Vec<_> = (self.counted_imports(rule, file))
            .filter_map(|it| Some((self.listed_as(rule, file, it)?, it)))
            .collect();
        let mut found: Vec<_> = (imports.iter())
            .map(|(name, it)| {
                self.import_violation(rule, file, it.span, &format!("imports {name}"), name)
            })
            .collect();
        // One statement is one violation, however many names it takes.
        found.dedup_by_key(|it| (it.finding.matched.clone(), *it.lines.start()));
        let reported: Vec<_> = imports.iter().map(|it| it.1).collect();
        found.extend(self.forbidden_uses(rule, file, &reported));
        for package in &rule.rule.values {
            let name = format!("`{}`", package.value);
            let mut uses = self.uses_of_package(rule, file, &package.value).into_iter();
            if let Some((span, used)) = uses.find(|it| {
                !is_excepted(rule, file, &it.1) && !self.is_ignored(rule, file, &it.1, &[])
            }) && found.iter().all(|it| it.finding.matched != name)
            {
                found.push(self.violation(rule, file, span, &format!("uses `{used}`"), &name));
            }
        }
        found
    }

    /// The dependencies of a manifest that the rule lists, or those that it does not.
    pub(super) fn dependency_violations(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        listed: bool,
    ) -> Vec<Violation> {
        let is_listed = |name: &str| {
            let values = || rule.rule.values.iter().map(|it| it.value.as_str());
            values().any(|it| manifests::is_package(name, it))
                && !(values().filter_map(|it| it.strip_prefix('!')))
                    .any(|it| manifests::is_package(name, it))
        };
        let dependencies = manifests::dependencies(file).into_iter().flatten();
        dependencies
            .filter(|it| rule.invariant.modifiers.counts(it.style) && is_listed(&it.name) == listed)
            .filter(|it| !self.is_ignored(rule, file, &it.name, &[]))
            .map(|manifests::Declared { span, name, .. }| {
                let what = format!("depends on `{name}`");
                self.violation(rule, file, span, &what, &name)
                    .advising("drop the dependency")
            })
            .collect()
    }

    /// The first use of each forbidden file that none of `imports` brings in.
    fn forbidden_uses(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        imports: &[&Dependency],
    ) -> Vec<Violation> {
        let (graph, mut edges) = (&self.current.graph, self.unimported_uses(rule, file));
        edges.retain(|edge| rule.values.contains(graph.path(edge.to.file)));
        let Some(first) = edges.first() else {
            return Vec::new();
        };
        // A reopened class or module belongs to no one file.
        let is_forbidden = |used: Symbol<'_>| {
            let parts = graph
                .named(used.name())
                .into_iter()
                .map(|it| graph.symbol(it));
            (parts.filter(|it| it.is_overload_of(used))).all(|it| rule.values.contains(it.path))
        };
        let imported = imports
            .iter()
            .flat_map(|it| graph.edges_within(first.file, it.span));
        let files = imports.iter().flat_map(|it| it.files.iter().copied());
        let mut reported: FxHashSet<_> = files.chain(imported.map(|it| it.to.file)).collect();
        edges.retain(|edge| {
            !reported.contains(&edge.to.file)
                && is_forbidden(graph.symbol(edge.to))
                && reported.insert(edge.to.file)
        });
        let violations = edges.into_iter().map(|edge| {
            let used = graph.symbol(edge.to);
            let what = format!("uses `{}` from {}", used.qualified_name(), used.path);
            self.violation(rule, file, edge.span, &what, used.path)
        });
        violations.collect()
    }

    /// The file or package by which a rule lists an import.
    pub(super) fn listed_as(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        dependency: &Dependency,
    ) -> Option<String> {
        let mut files = dependency
            .files
            .iter()
            .map(|&it| self.current.graph.path(it));
        let language = file.language?;
        let is_certain = !language.dialect().imports.are_lazy
            || files.clone().all(|path| rule.values.contains(path));
        if let Some(path) = files
            .clone()
            .find(|path| is_certain && rule.values.contains(path))
        {
            // A package of many files is one thing to import.
            let is_package = dependency.files.len() > 1;
            return Some(
                if is_package {
                    paths::parent(path)
                } else {
                    path
                }
                .to_owned(),
            );
        }
        if let Some(asset) = self
            .asset(file, dependency)
            .filter(|it| rule.values.contains(it))
        {
            return Some(asset);
        }
        let names = self.full_names(file, &dependency.specifier);
        let mut values = rule.rule.values.iter().map(|it| it.value.as_str());
        let package =
            values.find(|it| names.iter().any(|name| is_in_package(name, it, language)))?;
        let is_excepted = files.any(|path| rule.values.excludes(path))
            || names.iter().any(|it| is_excepted(rule, file, it));
        (!is_excepted).then(|| format!("`{package}`"))
    }

    /// Data and styles are imported too, but are no part of the graph.
    pub(super) fn asset(&self, file: &CheckedFile<'_>, dependency: &Dependency) -> Option<String> {
        let specifier = &dependency.specifier;
        (specifier.starts_with("./") || specifier.starts_with("../"))
            .then(|| paths::child(paths::parent(&file.path), specifier))
            .and_then(|path| paths::normalize(&path))
            .filter(|path| self.current.source.contains(path))
    }

    /// A package that nothing imports is what a rule hopes for; a path that matches nothing is not.
    fn import_flaw<'a>(&self, written: &'a Located) -> Option<Flaw<'a>> {
        let value = written.value.trim_start_matches('!');
        let (pattern, files) = (PathPattern::new(value), self.current.source.list());
        if pattern.select(&files).next().is_some() {
            return None;
        }
        let (first, _) = value.split_once('/')?;
        let top_folders = files
            .iter()
            .filter_map(|path| Some(path.split_once('/')?.0));
        let is_package = first.starts_with('@') || first.trim_start_matches('.').contains('.');
        let is_path = matches!(first, "." | "**")
            || value.ends_with("/**")
            || (Language::of_path(value).is_some()
                && !PACKAGE_ENDINGS.iter().any(|it| value.ends_with(it)))
            || closest(first, top_folders).is_some_and(|folder| folder == first || first.len() > 2);
        (is_path && !is_package).then(|| Flaw {
            written,
            message: match pattern.error() {
                Some(error) => format!("`{value}` is not a glob: {error}"),
                None => format!("`{value}` matches no file, so it can never be imported"),
            },
            help: "write a path from the root of the repository, or a package by its name",
        })
    }
}

fn is_excepted(rule: &NoteRule, file: &CheckedFile<'_>, name: &str) -> bool {
    let mut exceptions = rule
        .rule
        .values
        .iter()
        .filter_map(|it| it.value.strip_prefix('!'));
    file.language
        .is_some_and(|language| exceptions.any(|it| is_in_package(name, it, language)))
}
