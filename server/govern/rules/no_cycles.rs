//! `no_cycles`: the governed files, or their folders, import one another in no circle.
//!
//! Every import in a circle is a violation, so that a change is blamed only for those that it adds.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::imports::one_for_each_statement;
use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::files::paths;
use crate::govern::catalog::NoteRule;
use crate::graph::FileId;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Imports,
    files: Rules::governed_code,
    violations,
    flaws: |_, _| Vec::new(),
};

/// A node is a file, or the first file of a folder.
pub(super) struct Importers {
    node_of: FxHashMap<FileId, FileId>,
    /// Without the nodes from which no circle can be reached.
    of_node: FxHashMap<FileId, Vec<FileId>>,
}

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if !rules.governs_whole(rule, &file.path) {
        return Vec::new();
    }
    let graph = &rules.current.graph;
    let importers = rules
        .importers
        .get_or(rule.identity(), || Arc::new(importers(rules, rule)));
    let Some(&own) = file.id.and_then(|it| importers.node_of.get(&it)) else {
        return Vec::new();
    };
    let (mut next_step, mut pending) = (FxHashMap::default(), VecDeque::from([own]));
    while let Some(next) = pending.pop_front() {
        for &importer in importers.of_node.get(&next).into_iter().flatten() {
            if importer != own && !next_step.contains_key(&importer) {
                next_step.insert(importer, next);
                pending.push_back(importer);
            }
        }
    }
    let (links, name) = (rules.links(rule, file), |node| {
        name_of_node(rule, graph.path(node))
    });
    let closing = links.iter().filter_map(|link| {
        let first = *importers.node_of.get(&link.to).filter(|it| {
            next_step.contains_key(it) && rules.governs_whole(rule, graph.path(link.to))
        })?;
        let circle = std::iter::successors(Some(first), |it| next_step.get(it).copied());
        let circle = Vec::from_iter(circle.map(name)).join(" -> ");
        let what = format!("imports in a circle ({} -> {circle})", name(own));
        Some(rules.import_violation(rule, file, link.span, &what, name(first)))
    });
    one_for_each_statement(closing.collect())
}

fn name_of_node<'a>(rule: &NoteRule, path: &'a str) -> &'a str {
    match rule.rule.values.iter().any(|it| it.value == "folders") {
        true => Some(paths::parent(path))
            .filter(|it| !it.is_empty())
            .unwrap_or("."),
        false => path,
    }
}

fn importers(rules: &Rules, rule: &NoteRule) -> Importers {
    let (graph, paths) = (&rules.current.graph, rules.governed_code(rule));
    let mut files: Vec<_> = paths.iter().filter_map(|it| graph.file(it)).collect();
    files.sort_unstable();
    let mut by_name = FxHashMap::default();
    let mut node = |file| {
        *by_name
            .entry(name_of_node(rule, graph.path(file)))
            .or_insert(file)
    };
    let node_of: FxHashMap<_, _> = files.iter().map(|&it| (it, node(it))).collect();
    let edges = files.par_iter().with_min_len(64).flat_map_iter(|file| {
        let links = rules.links(rule, &CheckedFile::of(rules, *file));
        let imported = links.iter().filter_map(|it| node_of.get(&it.to));
        Vec::from_iter(imported.map(|&to| (node_of[file], to)))
    });
    let mut edges: Vec<_> = edges.filter(|(from, to)| from != to).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut of_node = FxHashMap::<FileId, Vec<FileId>>::default();
    let mut imports = FxHashMap::<FileId, usize>::default();
    for &(from, to) in &edges {
        of_node.entry(to).or_default().push(from);
        *imports.entry(from).or_default() += 1;
    }
    let mut ends = Vec::from_iter(of_node.keys().copied());
    ends.retain(|it| !imports.contains_key(it));
    while let Some(end) = ends.pop() {
        for importer in of_node.remove(&end).unwrap_or_default() {
            if let Some(left) = imports.get_mut(&importer) {
                *left -= 1;
                ends.extend((*left == 0).then_some(importer));
            }
        }
    }
    Importers { node_of, of_node }
}
