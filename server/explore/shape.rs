//! A snapshot's topology and where its notes lie on it, for the questions about the whole project.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::govern::Review;
use crate::graph::FileId;
use crate::graph::reach::{Extent, Reach};
use crate::graph::site::{Site, TOP_LEVEL};
use crate::graph::topology::{Network, Node, Topology};
use crate::links::{Link, Ranker};
use crate::notes::Note;
use crate::notes::vocabulary::MENTIONS;
use crate::workspace::Snapshot;

/// How many of the most central symbols are expected to have a note and a test.
const EXPECTED_COVERED: usize = 20;

pub(crate) fn topology(snapshot: &Snapshot) -> Arc<Topology> {
    snapshot.memo(|| Topology::of(snapshot.graph()))
}

pub(crate) fn site(network: &Network, node: Node) -> Site {
    network.symbol(node).map_or_else(
        || Site {
            path: network.graph().path(network.file(node)).to_owned(),
            line: 1,
            symbol: TOP_LEVEL.to_owned(),
        },
        Site::of_symbol,
    )
}

/// A note, and the nodes that it governs, each with whether it has drifted.
pub(crate) struct PlacedNote {
    pub note: Arc<Note>,
    pub governs: BTreeMap<Node, bool>,
}

/// Every note, in the order of the note set.
pub(crate) fn placed_notes(snapshot: &Snapshot, network: &Network) -> Vec<PlacedNote> {
    let (graph, governance) = (network.graph(), snapshot.governance());
    let mut by_key: FxHashMap<String, BTreeMap<Node, bool>> = FxHashMap::default();
    let ranker = Ranker::new(snapshot);
    ranker.prepare();
    let files: Vec<_> = graph.files().collect();
    let of_file = |&file: &FileId| (file, ranker.on_file(graph.path(file)));
    for (file, links) in files.par_iter().map(of_file).collect::<Vec<_>>() {
        for link in links {
            let nodes = by_key.entry(link.note.key.clone()).or_default();
            if link.anchors.is_empty() {
                nodes.entry(file.0).or_default();
            }
            for anchor in &link.anchors {
                let node = anchor.symbol.map_or(file.0, |it| network.node(it));
                let has_drifted = governance.drift.review_of(anchor) == Review::NeedsReview;
                *nodes.entry(node).or_default() |= has_drifted;
            }
        }
    }
    let place = |note: &Arc<Note>| PlacedNote {
        note: note.clone(),
        governs: by_key.remove(&note.key).unwrap_or_default(),
    };
    snapshot.notes().iter().map(place).collect()
}

/// The most central code that lacks something.
pub(crate) struct Gaps {
    /// No note is about it or its file; a folder's scope is too wide to count.
    pub unnoted: Vec<Node>,
    pub untested: Vec<Node>,
}

/// Whether a note is about some code itself, and not about its folder or something that it uses.
pub(crate) fn is_about_the_code(link: &Link) -> bool {
    !(link.is_scope() || link.is_indirect() || link.is_through_package())
}

pub(crate) fn gaps(snapshot: &Snapshot, network: &Network, central: &[Node]) -> Gaps {
    let mut gaps = Gaps {
        unnoted: Vec::new(),
        untested: Vec::new(),
    };
    let reach = Reach::new(network.graph());
    let symbols = central
        .iter()
        .filter_map(|&node| Some((node, network.symbol(node)?)));
    for (node, symbol) in symbols
        .filter(|(_, symbol)| symbol.kind().is_function() || symbol.kind().is_type())
        .take(EXPECTED_COVERED)
    {
        let links = Ranker::new(snapshot).on_symbol(symbol.id);
        if !links.iter().any(is_about_the_code) {
            gaps.unnoted.push(node);
        }
        let is_used_by_test = network
            .links_to(node)
            .iter()
            .any(|link| network.is_test(link.from));
        if symbol.kind().is_function()
            && !is_used_by_test
            && reach.tests(&[symbol.id], Extent::Nearest).found.is_empty()
        {
            gaps.untested.push(node);
        }
    }
    gaps
}

/// Each relation between two notes, by their places in the note set.
pub(crate) fn note_links(snapshot: &Snapshot) -> Vec<(u32, u32, &str)> {
    let notes = snapshot.notes();
    let places: FxHashMap<&str, u32> = notes
        .iter()
        .map(|note| note.key.as_str())
        .zip(0..)
        .collect();
    let mut links = Vec::new();
    for (note, from) in notes.iter().zip(0..) {
        for relation in note.edges() {
            let target = notes.resolve(&relation.target.value, &note.path).found();
            links.extend(
                target.map(|target| (from, places[target.key.as_str()], relation.name.as_str())),
            );
        }
    }
    // A plain link adds nothing beside a typed one.
    links.sort_unstable_by_key(|&(from, to, name)| (from, to, name == MENTIONS, name));
    links.dedup_by(|next, kept| next == kept || *next == (kept.0, kept.1, MENTIONS));
    links
}
