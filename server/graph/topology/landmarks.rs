//! What stands out in a topology: bridges, surprising couplings and the main flows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Link, Node, Topology};
use crate::files::paths;
use crate::graph::{Confidence, EdgeKind};
use crate::syntax::Modifiers;

/// A coupling is surprising when at most this many links go its way...
const FEW_LINKS: usize = 3;
/// ...and at least this many times more go the other.
const AGAINST_THE_GRAIN: usize = 4;
const FLOW_STEPS: usize = 6;
/// A flow from an entry point ranks as if it reached this many times as far.
const ENTRY_WEIGHT: usize = 4;
/// Each start costs a walk, so only those that call most are tried.
const FLOW_STARTS: usize = 200;

/// A symbol that some communities use, and that uses others.
pub(crate) struct Bridge {
    pub node: Node,
    pub communities: usize,
}

/// One of the few links from one community to another that mostly depends on it.
pub(crate) struct Coupling {
    pub link: Link,
    pub this_way: usize,
    pub other_way: usize,
}

pub(crate) struct Flow {
    /// From the start, each time into the callee that leads to most.
    pub steps: Vec<Node>,
    pub reached: usize,
    /// False when it starts at a public function that nothing calls, as in a library.
    pub is_entry_point: bool,
}

impl Topology {
    /// Those that carry paths between the most pairs of communities come first.
    pub(crate) fn bridges(&self) -> Vec<Bridge> {
        let communities = |links: &[Link], end: fn(&Link) -> Node| -> BTreeSet<usize> {
            let uses = links.iter().filter(|link| self.network.is_product(link));
            uses.map(|link| self.community(end(link))).collect()
        };
        let mut found = Vec::new();
        for node in self.central() {
            let users = communities(self.network.links_to(node), |link| link.from);
            let used = communities(self.network.links_from(node), |link| link.to);
            let pairs = users.len() * used.len() - users.intersection(&used).count();
            let communities = users.union(&used).count();
            if pairs > 0 && used.iter().any(|&other| other != self.community(node)) {
                // A helper that everything uses is central, but it leads nowhere.
                found.push((
                    (users.len().min(used.len()), pairs),
                    Bridge { node, communities },
                ));
            }
        }
        found.sort_by_key(|(strength, _)| Reverse(*strength));
        found.into_iter().map(|(_, bridge)| bridge).collect()
    }

    /// The most lopsided first.
    pub(crate) fn couplings(&self) -> Vec<Coupling> {
        let mut between: BTreeMap<(usize, usize), Vec<Link>> = BTreeMap::new();
        for &link in self.network.product_links() {
            let pair = (self.community(link.from), self.community(link.to));
            between.entry(pair).or_default().push(link);
        }
        let folder = |node| paths::parent(self.network.graph().path(self.network.file(node)));
        let mut found = Vec::new();
        for (&(from, to), links) in &between {
            let (this_way, other_way) = (links.len(), between.get(&(to, from)).map_or(0, Vec::len));
            if this_way <= FEW_LINKS && other_way >= this_way * AGAINST_THE_GRAIN {
                let telling = |link: &&Link| {
                    link.confidence == Confidence::Exact && folder(link.from) != folder(link.to)
                };
                found.extend(links.iter().find(telling).map(|&link| Coupling {
                    link,
                    this_way,
                    other_way,
                }));
            }
        }
        found.sort_by_key(|coupling| Reverse(coupling.other_way / coupling.this_way));
        found
    }

    /// The flows that start in `scope`: the farthest-reaching first.
    pub(crate) fn flows(&self, scope: impl Fn(Node) -> bool) -> Vec<Flow> {
        let mut starts: Vec<(bool, Node)> = (self.network.product_symbols())
            .filter(|&node| scope(node) && self.callees(node).next().is_some())
            .filter_map(|node| Some((self.start_kind(node)?, node)))
            .collect();
        starts.sort_by_cached_key(|&(is_entry, node)| {
            Reverse((is_entry, self.callees(node).count()))
        });
        starts.truncate(FLOW_STARTS);
        let mut flows: Vec<Flow> = starts
            .into_par_iter()
            .map(|(is_entry, node)| self.flow(node, is_entry))
            .collect();
        flows.sort_by_key(|flow| {
            Reverse(flow.reached * if flow.is_entry_point { ENTRY_WEIGHT } else { 1 })
        });
        // Many starts soon run into one chain, which is worth showing once.
        let mut shown = FxHashSet::default();
        flows.retain(|flow| {
            let news = flow
                .steps
                .iter()
                .filter(|step| !shown.contains(*step))
                .count();
            let is_new = 2 * news > flow.steps.len();
            shown.extend(flow.steps.iter().copied().filter(|_| is_new));
            is_new
        });
        flows
    }

    /// Whether a start is an entry point; `None` if no flow starts at this node.
    fn start_kind(&self, node: Node) -> Option<bool> {
        let symbol = self.network.symbol(node)?;
        let is_root = || {
            symbol.kind().is_function()
                && !symbol.definition.modifiers.has(Modifiers::PRIVATE)
                && !symbol.name().starts_with('_')
                && !self
                    .network
                    .links_to(node)
                    .iter()
                    .any(|link| self.network.is_product(link))
        };
        (symbol.is_entry_point() || is_root()).then(|| symbol.is_entry_point())
    }

    fn callees(&self, node: Node) -> impl Iterator<Item = Node> {
        let calls = |link: &&Link| link.kind == EdgeKind::Calls && self.network.is_product(link);
        self.network
            .links_from(node)
            .iter()
            .filter(calls)
            .map(|link| link.to)
            .filter(|&callee| {
                self.network
                    .symbol(callee)
                    .is_some_and(|it| it.kind().is_function())
            })
    }

    fn flow(&self, start: Node, is_entry_point: bool) -> Flow {
        // A breadth-first tree: each node with the place of its parent.
        let mut tree = vec![(start, 0)];
        let mut seen = FxHashSet::from_iter([start]);
        let mut at = 0;
        while let Some(&(node, _)) = tree.get(at) {
            let fresh = self.callees(node).filter(|&callee| seen.insert(callee));
            tree.extend(fresh.map(|callee| (callee, at)));
            at += 1;
        }
        let mut sizes = vec![1; tree.len()];
        let mut heaviest_child: Vec<Option<usize>> = vec![None; tree.len()];
        for (at, &(_, parent)) in tree.iter().enumerate().skip(1).rev() {
            sizes[parent] += sizes[at];
            if heaviest_child[parent].is_none_or(|other| sizes[other] <= sizes[at]) {
                heaviest_child[parent] = Some(at);
            }
        }
        let chain = std::iter::successors(Some(0), |&at| heaviest_child[at]);
        Flow {
            steps: chain.take(FLOW_STEPS).map(|at| tree[at].0).collect(),
            reached: tree.len() - 1,
            is_entry_point,
        }
    }
}
