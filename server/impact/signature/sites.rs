//! Finds what has become of the sites that used a symbol.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::arguments::Arguments;
use super::call_text::CallText;
use crate::graph::{Edge, FileId, Graph, Symbol, SymbolId};
use crate::impact::versions::Versions;
use crate::syntax::{Fingerprint, Kind, Reference};

/// A use in today's code, and the old one that it stands for.
pub(super) struct UseSite<'a> {
    /// Its target is still a symbol of the old graph.
    pub edge: Edge,
    pub text: Arc<str>,
    /// `None` where it is no call.
    pub arguments: Option<Arguments<'a>>,
    pub old_arguments: Option<Arguments<'a>>,
    /// Its receiver and its arguments are written as they were.
    pub is_same_call: bool,
    /// So is all the code around it.
    pub is_same_caller: bool,
}

impl UseSite<'_> {
    pub(super) fn written(&self) -> CallText<'_> {
        CallText::at(&self.text, self.edge.span)
    }
}

/// `edges` are of the old graph, and `symbol` is what they led to, as it is today.
pub(super) fn today<'a>(
    versions: &'a Versions<'_>,
    edges: Vec<Edge>,
    symbol: Symbol<'_>,
) -> Vec<UseSite<'a>> {
    let mut by_file: BTreeMap<FileId, Vec<Edge>> = BTreeMap::new();
    edges
        .into_iter()
        .for_each(|it| by_file.entry(it.file).or_default().push(it));
    let in_file = |(file, edges): (FileId, Vec<Edge>)| in_file(versions, file, &edges, symbol);
    by_file.into_iter().filter_map(in_file).flatten().collect()
}

fn in_file<'a>(
    versions: &'a Versions<'_>,
    old_file: FileId,
    edges: &[Edge],
    symbol: Symbol<'_>,
) -> Option<Vec<UseSite<'a>>> {
    let (before, after) = (versions.before(), versions.after);
    let old_path = before.path(old_file);
    let file = versions
        .file_today(old_file)
        .filter(|_| !versions.is_added(old_path))?;
    let (old_facts, facts) = (before.facts(old_file), after.facts(file));
    let text = versions.new_text(after.path(file))?;
    let olds = edges
        .iter()
        .filter_map(|it| Some((it, old_facts.first_reference_in(it.span)?)));
    let site = |(edge, old): (&Edge, &Reference), new: &Reference, is_same_call: bool| {
        let today = versions.edge_today(edge, file, new.span);
        UseSite {
            text: text.clone(),
            arguments: Arguments::of(facts, new.term),
            old_arguments: Arguments::of(old_facts, old.term),
            is_same_call,
            is_same_caller: is_same_call && code_around(before, edge) == code_around(after, &today),
            edge: today,
        }
    };
    if !versions.is_restored(old_path) {
        return Some(olds.map(|old| site(old, old.1, true)).collect());
    }
    let old_text = versions.old_text(old_path)?;
    let spelling = |text: &str, it: &Reference| {
        let call = CallText::at(text, it.span);
        (call.receiver(), call.arguments())
    };
    let olds: Vec<_> = olds.map(|old| (old, spelling(&old_text, old.1))).collect();
    let is_alike = |old: &Reference, new: &Reference| {
        old_facts.name(old.name) == facts.name(new.name) && old.usage == new.usage
    };
    let mut sites = Vec::new();
    for new in &facts.references {
        let alike = || olds.iter().filter(|(old, _)| is_alike(old.1, new));
        let Some(((first, _), _)) = alike().next() else {
            continue;
        };
        let (receiver, arguments) = spelling(&text, new);
        let targets = after.edges_at(file, new.span.start);
        let names = [
            symbol.qualified_name(),
            before.symbol(first.to).qualified_name(),
        ];
        let is_ours = |edge: &Edge| {
            let is_its_class =
                symbol.kind() == Kind::Constructor && after.symbol(edge.to).kind().is_type();
            is_its_class
                || (names.contains(&after.symbol(edge.to).qualified_name())
                    && (edge.to.file == symbol.id.file
                        || after.path(edge.to.file) == before.path(first.to.file)))
        };
        let on_same_receiver = || alike().filter(|(_, old)| old.0 == receiver);
        let around =
            |graph: &Graph, id: Option<SymbolId>| id.map(|it| graph.symbol(it).qualified_name());
        let here = around(after, after.symbol_at(file, new.span.start));
        let is_here = |it: &&((&Edge, &Reference), _)| around(before, it.0.0.from) == here;
        let is_meant = match targets.is_empty() {
            true => on_same_receiver().any(|it| is_here(&it)),
            false => targets.iter().any(is_ours),
        };
        let twins = || on_same_receiver().filter(|(_, old)| old.1 == arguments);
        match twins().find(is_here).or(twins().next()) {
            _ if !is_meant => {}
            Some((old, _)) => sites.push(site(*old, new, true)),
            None => sites.extend(
                alike()
                    .find(is_here)
                    .or(alike().next())
                    .map(|(old, _)| site(*old, new, false)),
            ),
        }
    }
    Some(sites)
}

fn code_around(graph: &Graph, edge: &Edge) -> Fingerprint {
    let top_level = graph.facts(edge.file).top_level_fingerprint;
    edge.from
        .map_or(top_level, |it| graph.symbol(it).definition.fingerprint)
}
