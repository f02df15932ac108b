//! The shape of the whole graph: what is central, what clusters, and what joins the clusters.
//!
//! Invariant: the same files give the same result, whatever the order of edits or of threads.

mod communities;
mod incidental;
mod landmarks;
mod names;
mod network;
mod rank;
mod route;

use std::cmp::Ordering;

pub(crate) use communities::Communities;
pub(crate) use incidental::is_incidental;
pub(crate) use network::{Link, Network, Node, units};
pub(crate) use route::{Step, StepKind, route};

use super::Graph;

pub(crate) struct Topology {
    pub network: Network,
    pub communities: Communities,
    ranks: Vec<f32>,
}

impl Topology {
    pub(crate) fn of(graph: &Graph) -> Self {
        let network = Network::of(graph);
        let ranks = rank::page_rank(&network);
        let communities = Communities::of(&network, &ranks);
        Self {
            network,
            communities,
            ranks,
        }
    }

    /// PageRank, scaled so that a symbol that nothing uses has 1. A file or type gains what its parts gain.
    pub(crate) fn rank(&self, node: Node) -> f32 {
        self.ranks[node as usize]
    }

    pub(crate) fn community(&self, node: Node) -> usize {
        self.communities.of_file(self.network.file(node))
    }

    /// Orders the more central first, then by path and position.
    pub(crate) fn by_rank(&self, a: Node, b: Node) -> Ordering {
        self.rank(b).total_cmp(&self.rank(a)).then(a.cmp(&b))
    }

    /// The project's own symbols, outside tests, most central first.
    pub(crate) fn central(&self) -> Vec<Node> {
        let mut nodes: Vec<Node> = self.network.product_symbols().collect();
        nodes.sort_unstable_by(|&a, &b| self.by_rank(a, b));
        nodes
    }
}
