//! What a change to a symbol can reach: its callers, their callers, and the tests among them.
//!
//! Every walk goes backwards from a symbol and resolves only the edges that it meets. Walks are
//! bounded by counts, never by time, so one graph always gives one answer, and an answer that a
//! bound cut says so.

mod allowance;
mod impact;
mod links;
mod steps;
mod tests;
mod unwritten;

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

pub(crate) use links::{Link, Place, Via, lineage, receiver};
pub(crate) use tests::ReachingTest;
pub(crate) use unwritten::is_protocol;

use super::{Graph, SymbolId};

/// No entry is held while another is worked out.
type Cache<K, V> = DashMap<K, V, FxBuildHasher>;

/// How far a walk goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Until there is more than a reader would use.
    Nearest,
    All,
}

/// Walks one graph. Ask one `Reach` related questions: it remembers the links that it has met.
pub(crate) struct Reach<'g> {
    graph: &'g Graph,
    links: Cache<SymbolId, Arc<[Link]>>,
    steps: Cache<Place, Arc<[steps::Step]>>,
    witnesses: Cache<steps::Need, Arc<tests::Makers>>,
    test_names: Cache<SymbolId, String>,
}

impl<'g> Reach<'g> {
    pub(crate) fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            links: Cache::default(),
            steps: Cache::default(),
            witnesses: Cache::default(),
            test_names: Cache::default(),
        }
    }

    /// Each call that can run a symbol: those that name it, then those through a base method.
    pub(crate) fn callers(&self, symbol: SymbolId) -> Vec<Link> {
        let links = self.links(symbol);
        links.iter().copied().filter(Link::is_call).collect()
    }
}
