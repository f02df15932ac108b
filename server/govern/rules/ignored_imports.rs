//! `ignore_imports`: imports that count neither by themselves nor as a link in a chain.

use std::sync::Arc;

use super::{CheckedFile, Flaw, Rules, manifests};
use crate::govern::catalog::{NoteRule, PathPattern};
use crate::govern::packages::is_in_package;
use crate::graph::FileId;
use crate::notes::Located;

pub(super) struct IgnoredImport {
    importer: PathPattern,
    /// Its text may also be a package.
    imported: PathPattern,
}

impl IgnoredImport {
    fn parse(written: &Located) -> Option<Self> {
        let (importer, imported) = written.value.split_once("->")?;
        let [importer, imported] = [importer, imported].map(str::trim);
        (!importer.is_empty() && !imported.is_empty()).then(|| Self {
            importer: PathPattern::new(importer),
            imported: PathPattern::new(imported),
        })
    }
}

impl Rules {
    /// Whether a rule ignores that `file` imports `specifier`, which leads to the files `targets`.
    pub(super) fn is_ignored(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        specifier: &str,
        targets: &[FileId],
    ) -> bool {
        let written = &rule.invariant.modifiers.ignore_imports;
        if written.is_empty() {
            return false;
        }
        let parse = || -> Arc<[_]> { written.iter().filter_map(IgnoredImport::parse).collect() };
        let ignored = self.ignored_imports.get_or(rule.identity(), parse);
        let mut own = ignored.iter().filter(|it| it.importer.matches(&file.path));
        own.any(|IgnoredImport { imported, .. }| {
            (targets.iter()).any(|&it| imported.matches(self.current.graph.path(it)))
                || self.names_package(file, specifier, imported.text())
        })
    }

    fn names_package(&self, file: &CheckedFile<'_>, specifier: &str, package: &str) -> bool {
        if manifests::is_manifest(&file.path) {
            return manifests::is_package(specifier, package);
        }
        file.language.is_some_and(|language| {
            let names = self.full_names(file, specifier);
            names.iter().any(|it| is_in_package(it, package, language))
        })
    }

    /// A note that `may_be_idle` is shared, and can exempt a file of another repository.
    pub(super) fn ignored_import_flaw<'a>(
        &self,
        written: &'a Located,
        may_be_idle: bool,
    ) -> Option<Flaw<'a>> {
        let files = self.current.source.list();
        let message = match IgnoredImport::parse(written) {
            Some(it) if may_be_idle || it.importer.select(&files).next().is_some() => return None,
            Some(it) => format!("`{}` matches no file", it.importer.text()),
            None => format!("`{}` is not `importer -> imported`", written.value),
        };
        Some(Flaw {
            written,
            message,
            help: "write a path or glob, then `->`, then a path, glob or package",
        })
    }
}
