//! `forbid_import`: a governed file imports a matching file or outside package.

use rustc_hash::FxHashSet;

use super::Rules;
use super::{Flaw, Violation};
use crate::files::paths;
use crate::govern::catalog::NoteRule;
use crate::govern::catalog::PathPattern;
use crate::govern::packages::is_in_package;
use crate::graph::{Confidence, Dependency, EdgeKind, FileId, Symbol};
use crate::notes::{Located, closest};
use crate::syntax::{Kind, Language, Modifiers};

/// The name of an outside package or header can end as a source file does.
const PACKAGE_ENDINGS: [&str; 7] = [".js", ".mjs", ".cjs", ".h", ".hh", ".hpp", ".hxx"];

impl Rules {
    pub(super) fn forbidden_imports(&self, rule: &NoteRule, file: FileId) -> Vec<Violation> {
        let mut found: Vec<_> = (self.current.graph.dependencies(file).into_iter())
            .filter_map(|dependency| {
                Some((self.forbidden_as(rule, file, &dependency)?, dependency))
            })
            .collect();
        let reported: Vec<_> = found.iter().map(|it| &it.1).collect();
        let unimported = self.unimported_uses(rule, file, &reported);
        if found.is_empty() {
            return unimported;
        }
        let text = self
            .current
            .source
            .read(self.current.graph.path(file))
            .unwrap_or_default();
        // One statement is one violation, however many names it takes.
        found.dedup_by_key(|(name, dependency)| (name.clone(), statement_line(&text, dependency)));
        let violation = |(name, dependency): (String, Dependency)| {
            let mut violation = self.violation(
                rule,
                file,
                dependency.span,
                &format!("imports {name}"),
                &name,
            );
            violation.lines = statement_line(&text, &dependency)..=*violation.lines.end();
            violation
        };
        found.into_iter().map(violation).chain(unimported).collect()
    }

    /// The first use of each forbidden file that none of `imports` brings in, in the languages where a
    /// namespace or a full name reaches a file with no import of it.
    fn unimported_uses(
        &self,
        rule: &NoteRule,
        file: FileId,
        imports: &[&Dependency],
    ) -> Vec<Violation> {
        let graph = &self.current.graph;
        if !imports_namespaces(graph.source_file(file).language) || !graph.is_complete() {
            return Vec::new();
        }
        // A reopened class or module belongs to no one file.
        let is_forbidden = |used: Symbol<'_>| {
            let parts = graph
                .named(used.name())
                .into_iter()
                .map(|it| graph.symbol(it));
            (parts.filter(|it| it.is_overload_of(used))).all(|it| rule.values.contains(it.path))
        };
        let is_named_outright = |used: Symbol<'_>| match used.kind() {
            Kind::Module => false,
            Kind::Constructor | Kind::Function => true,
            kind => kind.is_type() || used.definition.modifiers.has(Modifiers::STATIC),
        };
        let mut edges = graph.edges_in(file);
        let imported = (edges.iter())
            .filter(|edge| imports.iter().any(|it| it.span.contains(edge.span)))
            .map(|edge| edge.to.file);
        let files = imports.iter().flat_map(|it| it.files.iter().copied());
        let mut reported: FxHashSet<_> = files.chain(imported).collect();
        edges.retain(|edge| {
            let used = graph.symbol(edge.to);
            edge.confidence == Confidence::Exact
                && edge.kind != EdgeKind::Imports
                && edge.to.file != file
                && !reported.contains(&edge.to.file)
                && rule.values.contains(used.path)
                && is_named_outright(used)
                && is_forbidden(used)
                && reported.insert(edge.to.file)
        });
        let violations = edges.into_iter().map(|edge| {
            let used = graph.symbol(edge.to);
            let what = format!("uses `{}` from {}", used.qualified_name(), used.path);
            self.violation(rule, file, edge.span, &what, used.path)
        });
        violations.collect()
    }

    /// The file or package by which a rule forbids an import.
    fn forbidden_as(
        &self,
        rule: &NoteRule,
        file: FileId,
        dependency: &Dependency,
    ) -> Option<String> {
        let mut files = dependency
            .files
            .iter()
            .map(|&file| self.current.graph.path(file));
        let language = self.current.graph.source_file(file).language;
        let is_certain = !language.dialect().imports.are_lazy
            || files.clone().all(|path| rule.values.contains(path));
        if let Some(path) = files
            .clone()
            .find(|path| is_certain && rule.values.contains(path))
        {
            // A package of many files is one thing to import.
            return Some(
                if dependency.files.len() > 1 {
                    paths::parent(path)
                } else {
                    path
                }
                .to_owned(),
            );
        }
        let specifier = &dependency.specifier;
        // Data and styles are imported too, but are no part of the graph.
        let asset = (specifier.starts_with("./") || specifier.starts_with("../"))
            .then(|| paths::child(paths::parent(self.current.graph.path(file)), specifier))
            .and_then(|path| paths::normalize(&path))
            .filter(|path| self.current.source.contains(path) && rule.values.contains(path));
        if asset.is_some() {
            return asset;
        }
        let values = || rule.rule.values.iter().map(|it| it.value.as_str());
        let is_excepted = files.any(|path| rule.values.excludes(path))
            || values()
                .filter_map(|it| it.strip_prefix('!'))
                .any(|it| is_in_package(specifier, it, language));
        let package = values().find(|package| is_in_package(specifier, package, language));
        package
            .filter(|_| !is_excepted)
            .map(|package| format!("`{package}`"))
    }

    /// A package that nothing imports is what a rule hopes for; a path that matches nothing is not.
    pub(super) fn import_flaw<'a>(&self, written: &'a Located) -> Option<Flaw<'a>> {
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

fn imports_namespaces(language: Language) -> bool {
    language.dialect().scoping.namespaces && !language.dialect().scoping.headers
}

/// The line on which the statement of an import starts, when it lists its names on later lines.
fn statement_line(text: &str, dependency: &Dependency) -> u32 {
    let is_start = |line: &str| {
        let mut words = line.split_whitespace().take(2);
        words.any(|word| matches!(word, "import" | "from" | "use" | "export" | "const"))
    };
    let before = text
        .get(..dependency.span.start as usize)
        .unwrap_or_default();
    for (above, line) in (0..).zip(before.rsplit('\n')) {
        let code = line.split(['#', '/']).next().unwrap_or_default().trim_end();
        let runs_on = above == 0 || code.is_empty() || code.ends_with([',', '(', '{', '\\']);
        if !runs_on {
            break;
        } else if is_start(code) {
            return dependency.line.saturating_sub(above);
        }
    }
    dependency.line
}
