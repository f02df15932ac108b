//! All that the explorer page knows, as the JSON that `page/model.js` reads.
//!
//! Edges and notes refer to code by its topology node: the files first, then the symbols.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::layout::{self, Circle};
use super::shape::{self, PlacedNote};
use crate::govern::Finding;
use crate::graph::topology::{Network, Node, Topology};
use crate::graph::{EdgeKind, FileId, SymbolId};
use crate::notes::{self, Status};
use crate::syntax::Kind;
use crate::workspace::Snapshot;

#[derive(Serialize)]
pub(crate) struct Atlas<'s> {
    name: String,
    communities: Vec<Community<'s>>,
    files: Vec<File<'s>>,
    symbols: Vec<Symbol>,
    edges: Vec<(Node, Node, EdgeKind)>,
    /// A method, and one that overrides it.
    overrides: Vec<(Node, Node)>,
    notes: Vec<Note<'s>>,
    /// From a note, to a note, by name.
    links: Vec<(u32, u32, &'s str)>,
    unnoted: Vec<Node>,
    untested: Vec<Node>,
    /// What the index left out or took from an editor.
    caveats: Vec<String>,
}

#[derive(Serialize)]
struct Community<'s> {
    name: &'s str,
    cohesion: f32,
    rank: usize,
    circle: Circle,
}

#[derive(Serialize)]
struct File<'s> {
    path: &'s str,
    community: usize,
    rank: f32,
    test: bool,
    /// A test, an example or someone else's code.
    aside: bool,
    /// Within its community.
    circle: Circle,
}

#[derive(Serialize)]
struct Symbol {
    file: u32,
    name: String,
    kind: Kind,
    /// The kind filter that shows it.
    group: &'static str,
    line: u32,
    start: u32,
    end: u32,
    rank: f32,
    test: bool,
    aside: bool,
}

#[derive(Serialize)]
struct Note<'s> {
    id: String,
    title: String,
    kind: notes::Kind,
    status: Status,
    path: String,
    summary: String,
    invariants: Vec<serde_json::Value>,
    anchors: Vec<String>,
    governs: Vec<Node>,
    drifted: Vec<Node>,
    findings: Vec<&'s Finding>,
}

impl<'s> Atlas<'s> {
    pub(crate) fn new(
        snapshot: &'s Snapshot,
        topology: &'s Topology,
        caveats: Vec<String>,
    ) -> Self {
        let network = &topology.network;
        let graph = network.graph();
        let mut sizes = vec![0; graph.files().len()];
        network
            .symbols()
            .for_each(|node| sizes[network.file(node).0 as usize] += 1);
        let circles = place_files(topology, &sizes);
        let file = |file: FileId| File {
            path: graph.path(file),
            community: topology.community(file.0),
            rank: topology.rank(file.0),
            test: network.is_test(file.0),
            aside: network.is_aside(file.0),
            circle: circles[&file],
        };
        let mut used = topology.central();
        used.retain(|&node| topology.rank(node) > 1.0);
        let gaps = shape::gaps(snapshot, network, &used);
        Self {
            name: snapshot
                .root()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            communities: communities(topology, &sizes),
            files: graph.files().map(file).collect(),
            symbols: network
                .symbols()
                .filter_map(|node| symbol(topology, node))
                .collect(),
            edges: network
                .links()
                .iter()
                .map(|link| (link.from, link.to, link.kind))
                .collect(),
            overrides: overrides(network),
            notes: notes(snapshot, shape::placed_notes(snapshot, network)),
            links: shape::note_links(snapshot),
            unnoted: gaps.unnoted,
            untested: gaps.untested,
            caveats,
        }
    }
}

fn symbol(topology: &Topology, node: Node) -> Option<Symbol> {
    let network = &topology.network;
    let symbol = network.symbol(node)?;
    let kind = symbol.kind();
    let later = (symbol.id.index..).zip(&symbol.facts.definitions[symbol.id.index as usize..]);
    let overloads =
        later.take_while(|&(index, _)| network.node(SymbolId { index, ..symbol.id }) == node);
    let end = overloads
        .map(|(_, it)| symbol.facts.lines_with_doc(it).1)
        .max()?;
    let group = match kind {
        _ if kind.is_function() || kind == Kind::Macro => "functions",
        _ if kind.is_type() => "types",
        _ => "values",
    };
    Some(Symbol {
        file: symbol.id.file.0,
        name: symbol.qualified_name(),
        kind,
        group,
        line: symbol.line(),
        start: symbol.facts.lines_with_doc(symbol.definition).0,
        end,
        rank: topology.rank(node),
        test: network.is_test(node),
        aside: network.is_aside(node),
    })
}

fn overrides(network: &Network) -> Vec<(Node, Node)> {
    let bases = |node: Node| {
        let method = network
            .symbol(node)
            .filter(|it| it.kind() == Kind::Method && !network.is_test(node));
        let bases = method
            .map(|method| network.graph().overridden(method.id))
            .unwrap_or_default();
        bases
            .into_iter()
            .map(move |base| (network.node(base), node))
    };
    network
        .symbols()
        .into_par_iter()
        .flat_map_iter(bases)
        .collect()
}

fn notes(snapshot: &Snapshot, placed: Vec<PlacedNote>) -> Vec<Note<'_>> {
    let mut findings: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in snapshot.governance().findings() {
        findings
            .entry(finding.note_key.as_deref().unwrap_or(&finding.path))
            .or_default()
            .push(finding);
    }
    let note = |PlacedNote { note, governs }| Note {
        id: note.label(),
        title: note.title.value.clone(),
        kind: note.kind,
        status: snapshot.notes().status(&note),
        path: note.path.clone(),
        summary: note.summary.clone(),
        invariants: note
            .invariants
            .iter()
            .map(|it| json!({"rule": it.text.value, "severity": it.severity}))
            .collect(),
        anchors: note
            .all_symbols()
            .chain(note.all_applies_to())
            .map(|it| it.value.clone())
            .collect(),
        drifted: governs
            .iter()
            .filter(|&(_, &has_drifted)| has_drifted)
            .map(|(&node, _)| node)
            .collect(),
        governs: governs.into_keys().collect(),
        findings: findings.remove(note.key.as_str()).unwrap_or_default(),
    };
    placed.into_iter().map(note).collect()
}

fn communities<'s>(topology: &'s Topology, file_sizes: &[usize]) -> Vec<Community<'s>> {
    let (network, all) = (&topology.network, &topology.communities.all);
    let size = |files: &[FileId]| {
        files
            .iter()
            .filter(|file| !network.is_aside(file.0))
            .map(|file| file_sizes[file.0 as usize])
            .sum()
    };
    let sizes: Vec<usize> = all.iter().map(|community| size(&community.files)).collect();
    let mut links = BTreeMap::new();
    for link in network.product_links() {
        let (from, to) = (topology.community(link.from), topology.community(link.to));
        if from != to {
            *links.entry((from, to)).or_default() += 1;
        }
    }
    let circles = layout::widened(layout::place(
        &layout::radii(&sizes, 14.0, 95.0),
        &links,
        42.0,
    ));
    (all.iter().zip(sizes).zip(circles))
        .map(|((community, rank), circle)| Community {
            name: &community.name,
            cohesion: community.cohesion,
            rank,
            circle,
        })
        .collect()
}

/// Lays out each community's files on their own, with tests and incidental code in rings around the rest.
fn place_files(topology: &Topology, sizes: &[usize]) -> BTreeMap<FileId, Circle> {
    let (network, all) = (&topology.network, &topology.communities.all);
    let mut seats = vec![0; sizes.len()];
    for (seat, file) in all
        .iter()
        .flat_map(|community| community.files.iter().enumerate())
    {
        seats[file.0 as usize] = seat;
    }
    let mut links = vec![BTreeMap::new(); all.len()];
    for link in network.product_links() {
        let (from, to, community) = (
            network.file(link.from),
            network.file(link.to),
            topology.community(link.from),
        );
        if from != to && community == topology.community(link.to) {
            *links[community]
                .entry((seats[from.0 as usize], seats[to.0 as usize]))
                .or_default() += 1;
        }
    }
    (all.par_iter().zip(links))
        .flat_map_iter(|(community, links)| {
            let product = community
                .files
                .iter()
                .take_while(|file| !network.is_aside(file.0));
            let sizes: Vec<usize> = product.map(|file| sizes[file.0 as usize]).collect();
            let mut circles = layout::place(&layout::radii(&sizes, 4.0, 28.0), &links, 17.0);
            circles.extend(layout::surround(
                &circles,
                community.files.len() - sizes.len(),
                7.0,
            ));
            community.files.iter().copied().zip(circles)
        })
        .collect()
}
