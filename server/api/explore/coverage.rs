//! The code that most wants a note, as `map` and `status` name it.

use serde::Serialize;

use crate::api::coverage;
use crate::explore::shape;
use crate::graph::site::Site;
use crate::graph::topology::{Node, Topology};
use crate::workspace::Snapshot;

#[derive(Serialize)]
pub(super) struct Coverage {
    #[serde(flatten)]
    history: coverage::Coverage,
    unnoted: Vec<Site>,
    untested: Vec<Site>,
    /// The code that no answer takes into account.
    unread: Vec<String>,
}

impl Coverage {
    pub(super) fn new(snapshot: &Snapshot, topology: &Topology) -> Self {
        let network = &topology.network;
        let mut used = topology.central();
        used.retain(|&node| {
            network
                .links_to(node)
                .iter()
                .any(|it| network.is_product(it))
        });
        let gaps = shape::gaps(snapshot, network, &used);
        let sites = |nodes: &[Node]| nodes.iter().map(|&it| shape::site(network, it)).collect();
        Self {
            history: coverage::Coverage::of(snapshot),
            unnoted: sites(&gaps.unnoted),
            untested: sites(&gaps.untested),
            unread: snapshot
                .unread()
                .all()
                .iter()
                .map(ToString::to_string)
                .collect(),
        }
    }
}
