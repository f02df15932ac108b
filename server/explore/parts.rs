//! The map of the project: its communities, the files in each, and the links between those.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::layout;
pub(crate) use super::layout::Circle;
use crate::graph::topology::Topology;
use crate::graph::{EdgeKind, FileId};

pub(crate) struct Map<'s> {
    pub parts: Vec<Part<'s>>,
    /// Each within its part.
    pub circles: BTreeMap<FileId, Circle>,
    /// For each file, the files that it uses, each with the number of links.
    pub links: Vec<Vec<(u32, u32)>>,
}

#[derive(Serialize)]
pub(crate) struct Part<'s> {
    name: &'s str,
    cohesion: f32,
    /// Its symbols outside tests.
    size: usize,
    circle: Circle,
}

impl<'s> Map<'s> {
    pub(crate) fn new(topology: &'s Topology) -> Self {
        let network = &topology.network;
        let mut sizes = vec![0; network.graph().files().len()];
        for node in network.symbols() {
            sizes[network.file(node).0 as usize] += 1;
        }
        let mut links = vec![BTreeMap::new(); sizes.len()];
        for link in network.links() {
            let (from, to) = (network.file(link.from), network.file(link.to));
            if from != to && link.kind != EdgeKind::Imports {
                *links[from.0 as usize].entry(to.0).or_default() += 1;
            }
        }
        Self {
            parts: parts(topology, &sizes),
            circles: place_files(topology, &sizes),
            links: links.into_iter().map(Vec::from_iter).collect(),
        }
    }
}

fn parts<'s>(topology: &'s Topology, file_sizes: &[usize]) -> Vec<Part<'s>> {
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
        .map(|((community, size), circle)| Part {
            name: &community.name,
            cohesion: community.cohesion,
            size,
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
