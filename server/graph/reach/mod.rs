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
use std::sync::atomic::{AtomicBool, Ordering};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use links::{Link, Links, Place, Via, address, lineage, receiver};
pub(crate) use tests::ReachingTest;
pub(crate) use unwritten::is_protocol;

use super::{FileId, Graph, SymbolId};
use crate::syntax::Name;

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
    links: Cache<SymbolId, Links>,
    /// By the [`address`] of the list of base methods.
    base_uses: Cache<usize, links::BaseUses>,
    files_by_name: Cache<Name, Arc<[FileId]>>,
    /// The most calls through a base method that a search for tests follows from one method.
    dispatch_limit: usize,
    is_dispatch_cut: AtomicBool,
    steps: Cache<Place, Arc<[steps::Step]>>,
    witnesses: Cache<steps::Need, Arc<tests::Makers>>,
    test_names: Cache<SymbolId, String>,
}

impl<'g> Reach<'g> {
    pub(crate) fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            links: Cache::default(),
            base_uses: Cache::default(),
            files_by_name: Cache::default(),
            dispatch_limit: usize::MAX,
            is_dispatch_cut: AtomicBool::new(false),
            steps: Cache::default(),
            witnesses: Cache::default(),
            test_names: Cache::default(),
        }
    }

    /// For finding the tests of each of many symbols, in time that is linear in their number.
    pub(crate) fn for_each_of(graph: &'g Graph, symbols: usize, extent: Extent) -> Self {
        /// The calls through a base method that the symbols share out, and the least that each gets.
        const SHARED: usize = 8_000;
        const LEAST: usize = 16;
        Self {
            dispatch_limit: match extent {
                Extent::Nearest => LEAST.max(SHARED / symbols.max(1)),
                Extent::All => usize::MAX,
            },
            ..Self::new(graph)
        }
    }

    /// Whether any search for tests so far has left out calls through a base method.
    pub(crate) fn is_dispatch_cut(&self) -> bool {
        self.is_dispatch_cut.load(Ordering::Relaxed)
    }

    fn files_mentioning(&self, name: &str) -> Arc<[FileId]> {
        let files = self.files_by_name.entry(Name::of(name));
        let find = || self.graph.files_mentioning(name).into();
        files.or_insert_with(find).clone()
    }

    /// The first call in each other place that can run a symbol: by its name, then through a base method.
    pub(crate) fn callers(&self, symbol: SymbolId) -> Vec<Link> {
        let links = self.links(symbol);
        let mut places = FxHashSet::from_iter([Place::Symbol(symbol)]);
        let calls = links.iter().copied().filter(Link::is_call);
        calls.filter(|it| places.insert(it.place())).collect()
    }
}
