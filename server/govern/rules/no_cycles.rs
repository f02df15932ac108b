//! `no_cycles`: the governed files, or their folders, import one another in no circle.
//!
//! Every import in a circle is a violation, so that a change is blamed only for those that it adds.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::one_for_each_statement;
use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::files::paths;
use crate::govern::catalog::NoteRule;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Imports,
    files: Rules::governed_code,
    violations,
    flaws: |_, _| Vec::new(),
};

/// Who imports each file or folder, without those from which no circle can be reached.
pub(super) type Importers = FxHashMap<String, Vec<String>>;

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if !rules.governs_whole(rule, &file.path) {
        return Vec::new();
    }
    let graph = &rules.current.graph;
    let importers = rules
        .importers
        .get_or(rule.identity(), || Arc::new(importers(rules, rule)));
    let own = node(rule, &file.path);
    let (mut next_step, mut pending) = (FxHashMap::default(), VecDeque::from([own]));
    while let Some(next) = pending.pop_front() {
        for importer in importers.get(next).into_iter().flatten() {
            if importer != own && !next_step.contains_key(&**importer) {
                next_step.insert(&**importer, next);
                pending.push_back(importer);
            }
        }
    }
    let links = rules.links(rule, file);
    let closing = links.iter().filter_map(|link| {
        let path = graph.path(link.to);
        let first = Some(node(rule, path))
            .filter(|it| next_step.contains_key(it) && rules.governs_whole(rule, path))?;
        let circle: Vec<_> =
            std::iter::successors(Some(first), |it| next_step.get(it).copied()).collect();
        let what = format!("imports in a circle ({own} -> {})", circle.join(" -> "));
        Some(rules.import_violation(rule, file, link.span, &what, first))
    });
    one_for_each_statement(closing.collect())
}

fn node<'a>(rule: &NoteRule, path: &'a str) -> &'a str {
    match rule.rule.values.iter().any(|it| it.value == "folders") {
        true => Some(paths::parent(path))
            .filter(|it| !it.is_empty())
            .unwrap_or("."),
        false => path,
    }
}

fn importers(rules: &Rules, rule: &NoteRule) -> Importers {
    let (graph, files) = (&rules.current.graph, rules.governed_code(rule));
    let governed: FxHashSet<&str> = files.iter().map(|it| &**it).collect();
    let edges = files.par_iter().flat_map_iter(|path| {
        let links = rules.links(rule, &CheckedFile::new(rules, path.clone()));
        let imported = links
            .iter()
            .map(|it| graph.path(it.to))
            .filter(|it| governed.contains(it));
        imported
            .map(|to| (node(rule, path), node(rule, to)))
            .collect::<Vec<_>>()
    });
    let mut edges: Vec<_> = edges.filter(|(from, to)| from != to).collect();
    edges.sort_unstable();
    edges.dedup();
    let (mut importers, mut imports) = (Importers::default(), FxHashMap::<&str, usize>::default());
    for &(from, to) in &edges {
        importers
            .entry(to.to_owned())
            .or_default()
            .push(from.to_owned());
        *imports.entry(from).or_default() += 1;
    }
    let mut ends: Vec<_> = importers
        .keys()
        .filter(|it| !imports.contains_key(it.as_str()))
        .cloned()
        .collect();
    while let Some(end) = ends.pop() {
        for importer in importers.remove(&end).unwrap_or_default() {
            if let Some(left) = imports.get_mut(importer.as_str()) {
                *left -= 1;
                ends.extend((*left == 0).then_some(importer));
            }
        }
    }
    importers
}
