//! `only_import`: governed files import nothing but one another and what is listed.

use rustc_hash::FxHashSet;

use super::imports::imports_namespaces;
use super::{CheckedFile, Checker, Reads, Rules, Violation, forbid_import, manifests};
use crate::govern::catalog::NoteRule;
use crate::graph::{Dependency, FileId};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Imports,
    files: forbid_import::CHECKER.files,
    violations,
    flaws: forbid_import::CHECKER.flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if rules.governed_spans(rule, file).is_empty() {
        return Vec::new();
    }
    if manifests::is_manifest(&file.path) {
        return rules.dependency_violations(rule, file, false);
    }
    let graph = &rules.current.graph;
    let is_own = |&id: &FileId| rules.governs_whole(rule, graph.path(id));
    let is_allowed = |it: &Dependency| {
        rules.listed_as(rule, file, it).is_some()
            || it.files.iter().any(is_own)
            || rules
                .asset(file, it)
                .is_some_and(|it| rules.governs_whole(rule, &it))
    };
    let imports: Vec<_> = rules
        .counted_imports(rule, file)
        .filter(|it| !is_allowed(it))
        .collect();
    let mut found: Vec<_> = (imports.iter())
        .map(|it| {
            let what = format!("imports `{}`, which is not listed", it.specifier);
            rules.import_violation(rule, file, it.span, &what, &it.specifier)
        })
        .collect();
    found.dedup_by_key(|it| *it.lines.start());
    if file.language.is_some_and(imports_namespaces) {
        let mut judged: FxHashSet<_> = file
            .dependencies()
            .iter()
            .flat_map(|it| &it.files)
            .copied()
            .collect();
        for edge in rules.unimported_uses(rule, file) {
            let used = graph.symbol(edge.to);
            if judged.insert(edge.to.file)
                && !is_own(&edge.to.file)
                && !rule.values.contains(used.path)
            {
                let what = format!(
                    "uses `{}` from {}, which is not listed",
                    used.qualified_name(),
                    used.path
                );
                found.push(rules.violation(rule, file, edge.span, &what, used.path));
            }
        }
    }
    found
}
