//! `layers`: no layer imports one that is listed before it, or one that stands beside it.

use std::sync::Arc;

use super::imports::one_for_each_statement;
use super::{CheckedFile, Checker, Flaw, Reads, Rules, Violation};
use crate::govern::catalog::{NoteRule, PathPattern};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Imports,
    files,
    violations,
    flaws,
};

/// One folder or glob, with the place of its row.
struct Layer {
    row: usize,
    pattern: PathPattern,
}

pub(super) struct Layers(Vec<Layer>);

impl Layers {
    /// A file belongs to the narrowest layer that has it.
    fn of(&self, path: &str) -> Option<usize> {
        let holding = (0..self.0.len()).filter(|&at| self.0[at].pattern.matches(path));
        holding.max_by_key(|&at| self.0[at].pattern.narrowness())
    }

    /// Whether the layer `own` must not import the file at `path`.
    fn bars(&self, own: usize, path: &str) -> bool {
        (self.of(path)).is_some_and(|other| other != own && self.0[other].row <= self.0[own].row)
    }
}

fn layers(rules: &Rules, rule: &NoteRule) -> Arc<Layers> {
    rules.layers.get_or(rule.identity(), || {
        let rows = rule.rule.values.iter().enumerate();
        let layers = rows
            .flat_map(|(row, it)| siblings(&it.value).map(move |pattern| Layer { row, pattern }));
        Arc::new(Layers(layers.collect()))
    })
}

fn siblings(row: &str) -> impl Iterator<Item = PathPattern> {
    row.split('|').map(|it| PathPattern::new(it.trim()))
}

/// With no `applies_to`, the layers themselves are governed.
fn is_governed(rules: &Rules, rule: &NoteRule, path: &str) -> bool {
    rules.governs_whole(rule, path) || (rule.paths.is_empty() && !rule.paths.excludes(path))
}

/// The layer of a governed file.
pub(super) fn layer_of(rules: &Rules, rule: &NoteRule, path: &str) -> Option<usize> {
    (layers(rules, rule).of(path)).filter(|_| is_governed(rules, rule, path))
}

fn files(rules: &Rules, rule: &NoteRule) -> Vec<Arc<str>> {
    let (layers, files) = (layers(rules, rule), rules.current.source.list());
    let members = layers.0.iter().flat_map(|it| it.pattern.select(&files));
    members
        .filter(|it| is_governed(rules, rule, it))
        .cloned()
        .collect()
}

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let (layers, graph) = (layers(rules, rule), &rules.current.graph);
    let Some(own) = layer_of(rules, rule, &file.path) else {
        return Vec::new();
    };
    let links = rules.links(rule, file);
    let upward = links
        .iter()
        .filter(|it| layers.bars(own, graph.path(it.to)));
    let direct = upward.map(|link| {
        let path = graph.path(link.to);
        let what = format!(
            "imports {path}, which is not below {}",
            layers.0[own].pattern.text()
        );
        rules.import_violation(rule, file, link.span, &what, path)
    });
    let mut found = one_for_each_statement(direct.collect());
    if rule.invariant.modifiers.indirect {
        let barred = |between: &CheckedFile<'_>| {
            let links = rules.links(rule, between);
            let mut paths = links.iter().map(|it| graph.path(it.to));
            paths.find(|path| layers.bars(own, path)).map(str::to_owned)
        };
        let routes = rules.routes(rule, own, |path| layers.of(path).is_none(), barred);
        found.extend(rules.indirect_violations(rule, file, links.iter().copied(), &routes));
    }
    found
}

fn flaws<'a>(rules: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let (files, graph) = (rules.current.source.list(), &rules.current.graph);
    let mut flaws = Vec::new();
    for written in &rule.rule.values {
        let empty = siblings(&written.value)
            .filter(|it| it.select(&files).all(|path| graph.file(path).is_none()));
        flaws.extend(empty.map(|layer| Flaw {
            written,
            message: format!("the layer `{}` has no source file", layer.text()),
            help: "write a folder or glob from the root of the repository",
        }));
    }
    if layers(rules, rule).0.len() < 2 {
        flaws.push(Flaw {
            written: &rule.rule.key,
            message: "one layer alone can never fail".to_owned(),
            help: "list the layers from the top down",
        });
    }
    flaws
}
