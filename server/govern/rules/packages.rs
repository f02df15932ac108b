//! The uses of an outside package that no import line states as such.

use smallvec::SmallVec;

use super::annotations::is_exempt;
use super::imports::imports_namespaces;
use super::{CheckedFile, Rules};
use crate::files::paths;
use crate::govern::catalog::NoteRule;
use crate::govern::packages::is_in_package;
use crate::notes::ImportStyle;
use crate::syntax::{FileFacts, ImportKind, ModuleSystem, Span, Term, TermId, Usage};

impl Rules {
    /// A specifier as written, and the full names that a relative one has in Python.
    pub(super) fn full_names(&self, file: &CheckedFile<'_>, specifier: &str) -> Vec<String> {
        let mut names = vec![specifier.to_owned()];
        let rest = specifier.trim_start_matches('.');
        let modules = file.language.map(|it| it.dialect().imports.modules);
        if modules == Some(ModuleSystem::Python) && rest != specifier {
            let up = |folder, _| paths::parent(folder);
            let folder = (rest.len()..specifier.len()).fold(&*file.path, up);
            let is_package = |it: &str| {
                self.current
                    .source
                    .contains(&paths::child(it, "__init__.py"))
            };
            let mut root = folder;
            while !root.is_empty() && is_package(root) {
                root = paths::parent(root);
            }
            let packages = [folder, folder[root.len()..].trim_start_matches('/')];
            let packages = packages.into_iter().filter(|it| !it.is_empty());
            names.extend(packages.map(|it| format!("{}.{rest}", it.replace('/', "."))));
        }
        names
    }

    /// The full names by which a file reaches into `package` though no import names that: written
    /// out, through a wildcard, or as an attribute of an imported module.
    pub(super) fn uses_of_package(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        package: &str,
    ) -> Vec<(Span, String)> {
        let parts = package.split(['.', ':', '\\']);
        let parts: Vec<_> = parts
            .filter(|it| !it.is_empty() && !it.contains('*'))
            .collect();
        let (Some(id), Some(facts), [_, .., last]) = (file.id, file.facts(), &parts[..]) else {
            return Vec::new();
        };
        let separator = &*facts.language.dialect().imports.separator;
        if separator.is_empty()
            || package.contains('/')
            || !rule.invariant.modifiers.counts(ImportStyle::Static)
        {
            return Vec::new();
        }
        let is_within = |name: &str| is_in_package(name, package, facts.language);
        let mut found = Vec::new();
        for reference in facts
            .references
            .iter()
            .filter(|it| it.usage != Usage::Import)
        {
            let path = path_of(facts, facts.called(reference.term));
            if !path.contains(last) || is_exempt(rule, file, reference.span.start) {
                continue;
            }
            let written = path.join(separator);
            let mut imports = facts.imports.iter();
            let (mut prefixes, mut rest) = (Vec::new(), &written[..]);
            if let Some(import) = imports.find(|it| facts.text(it.alias) == path[0]) {
                prefixes.push(facts.written_path(import.target));
                rest = &written[path[0].len()..];
            } else {
                prefixes.extend(imports_namespaces(facts.language).then(String::new));
                // A name that the project defines does not come from a library's wildcard.
                if self
                    .current
                    .graph
                    .edges_at(id, reference.span.start)
                    .is_empty()
                {
                    let wildcards = facts
                        .imports
                        .iter()
                        .filter(|it| it.kind == ImportKind::Wildcard);
                    prefixes.extend(wildcards.map(|it| facts.written_path(it.target) + separator));
                }
            }
            let names = (prefixes.into_iter().filter(|it| !is_within(it))).map(|it| it + rest);
            found.extend(
                names
                    .filter(|it| is_within(it))
                    .map(|it| (reference.span, it)),
            );
        }
        found
    }
}

/// The parts of a dotted name; none if it starts with anything but a name.
fn path_of(facts: &FileFacts, mut term: TermId) -> SmallVec<[&str; 6]> {
    let mut path = SmallVec::new();
    loop {
        term = match facts.term(term) {
            Term::Member { object, name } => {
                path.push(facts.text(name));
                object
            }
            Term::Qualifier(inner) | Term::Generic { base: inner, .. } => inner,
            Term::Instance(inner) if path.is_empty() => inner,
            Term::Name { name, .. }
            | Term::Module {
                specifier: name, ..
            } => {
                path.extend(
                    facts
                        .text(name)
                        .rsplit(['.', '\\'])
                        .filter(|it| !it.is_empty()),
                );
                path.reverse();
                return path;
            }
            _ => return SmallVec::new(),
        };
    }
}
