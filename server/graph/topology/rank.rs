//! PageRank over uses. Tests cast no vote, or the test helpers would win.

use super::{Link, Network};
use crate::graph::{Confidence, EdgeKind};

const DAMPING: f32 = 0.85;
const ROUNDS: usize = 20;
/// A node splits its rank at least this many ways, so that the one private helper of a popular
/// function does not inherit all of its standing.
const FEWEST_SHARES: f32 = 3.0;

/// The rank of each node. One that nothing uses has 1.
pub(crate) fn page_rank(network: &Network) -> Vec<f32> {
    let count = network.nodes().len();
    let mut votes: Vec<(usize, usize, f32)> = (network.product_links())
        .map(|link| (link.from as usize, link.to as usize, weight(network, link)))
        .collect();
    let mut totals = vec![0.0; count];
    for &(from, _, weight) in &votes {
        totals[from] += weight;
    }
    for (from, _, weight) in &mut votes {
        *weight *= DAMPING / f32::max(totals[*from], FEWEST_SHARES);
    }
    let mut ranks = vec![1.0; count];
    for _ in 0..ROUNDS {
        let mut next = vec![1.0; count];
        for &(from, to, share) in &votes {
            next[to] += ranks[from] * share;
        }
        ranks = next;
    }
    with_parts(network, &ranks)
}

/// Adds to each file and each type what its symbols have gained.
fn with_parts(network: &Network, own: &[f32]) -> Vec<f32> {
    let mut ranks = own.to_vec();
    for node in network.symbols().filter(|&node| own[node as usize] > 1.0) {
        let owner = network
            .symbol(node)
            .and_then(|symbol| network.graph().owner(symbol.id));
        let wholes = owner
            .map(|owner| network.node(owner))
            .into_iter()
            .chain([network.file(node).0]);
        wholes.for_each(|whole| ranks[whole as usize] += own[node as usize] - 1.0);
    }
    ranks
}

fn weight(network: &Network, link: &Link) -> f32 {
    let kind = if link.kind == EdgeKind::UsesType {
        0.5
    } else {
        1.0
    };
    let certainty = if link.confidence == Confidence::Exact {
        1.0
    } else {
        0.5
    };
    let reach = if network.file(link.from) == network.file(link.to) {
        0.4
    } else {
        1.0
    };
    kind * certainty * reach
}
