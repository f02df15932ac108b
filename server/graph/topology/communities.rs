//! Groups files that use each other, by the Leiden algorithm.
//!
//! Only the project's own code shapes the groups. A test file then joins the group that it uses most,
//! and a file with no links joins its folder's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig};

use super::Network;
use super::names::names;
use crate::files::paths;
use crate::graph::{FileId, Graph};

const SEED: u64 = 1;
/// How strongly a folder holds on to each of its linked files, beside one link's 1.
const FOLDER_PULL: f64 = 1.5;

pub(crate) struct Community {
    /// What most of it is called, then its main parts: `db/models: query, expressions`.
    pub name: String,
    /// Most central first; tests and incidental code last.
    pub files: Vec<FileId>,
    /// The share of its files' links to other files that stay inside it.
    pub cohesion: f32,
}

pub(crate) struct Communities {
    /// Largest first.
    pub all: Vec<Community>,
    by_file: Vec<usize>,
}

/// A group's number before the groups are put in order; `None` while a file has no group.
type Labels = Vec<Option<usize>>;

impl Communities {
    pub(super) fn of(network: &Network, ranks: &[f32]) -> Self {
        let graph = network.graph();
        let mut labels = cluster(network);
        follow_links(network, &mut labels);
        follow_folders(graph, &mut labels);

        let mut groups: BTreeMap<Option<usize>, Vec<FileId>> = BTreeMap::new();
        for file in graph.files() {
            groups
                .entry(labels[file.0 as usize])
                .or_default()
                .push(file);
        }
        let mut groups: Vec<Vec<FileId>> = groups.into_values().collect();
        let is_aside = |file: &FileId| network.is_aside(file.0);
        let rank = |file: &FileId| ranks[file.0 as usize];
        for files in &mut groups {
            files.sort_by(|a, b| {
                is_aside(a)
                    .cmp(&is_aside(b))
                    .then(rank(b).total_cmp(&rank(a)))
            });
        }
        groups.sort_by_cached_key(|files| {
            let product = files.iter().filter(|file| !is_aside(file));
            let size: usize = product
                .map(|&file| graph.facts(file).definitions.len())
                .sum();
            (Reverse(size), files[0])
        });

        let mut by_file = vec![0; labels.len()];
        for (index, files) in groups.iter().enumerate() {
            files
                .iter()
                .for_each(|file| by_file[file.0 as usize] = index);
        }
        let cohesions = cohesions(network, &by_file, groups.len());
        let names = names(network, &groups, ranks);
        let all = (groups.into_iter().zip(names).zip(cohesions))
            .map(|((files, name), cohesion)| Community {
                name,
                files,
                cohesion,
            })
            .collect();
        Self { all, by_file }
    }

    pub(crate) fn of_file(&self, file: FileId) -> usize {
        self.by_file[file.0 as usize]
    }
}

/// Labels the files that have a link to another, outside tests.
fn cluster(network: &Network) -> Labels {
    let graph = network.graph();
    let mut counts: BTreeMap<(usize, usize), f64> = BTreeMap::new();
    for link in network.product_links() {
        let (a, b) = (
            network.file(link.from).0 as usize,
            network.file(link.to).0 as usize,
        );
        if a != b {
            *counts.entry((a.min(b), a.max(b))).or_default() += 1.0;
        }
    }
    let mut is_linked = vec![false; graph.files().len()];
    let mut weighted = Vec::new();
    for ((a, b), count) in counts {
        (is_linked[a], is_linked[b]) = (true, true);
        weighted.push((a, b, count.sqrt()));
    }
    // Each folder is one more node, which keeps the edges linear in the number of files.
    let mut folders: BTreeMap<&str, usize> = BTreeMap::new();
    for file in graph.files().filter(|file| is_linked[file.0 as usize]) {
        let next = is_linked.len() + folders.len();
        let folder = *folders
            .entry(paths::parent(graph.path(file)))
            .or_insert(next);
        weighted.push((file.0 as usize, folder, FOLDER_PULL));
    }
    let membership = leiden(is_linked.len() + folders.len(), &weighted).unwrap_or_default();
    let label = |file: usize| membership.get(file).copied().filter(|_| is_linked[file]);
    (0..is_linked.len()).map(label).collect()
}

fn leiden(nodes: usize, edges: &[(usize, usize, f64)]) -> leiden_rs::LeidenResult<Vec<usize>> {
    let mut builder = GraphDataBuilder::new(nodes);
    for &(a, b, weight) in edges {
        builder.add_edge(a, b, weight)?;
    }
    // Plain modularity, at 1, leaves a large project in a handful of lumps.
    let resolution = ((edges.len() as f64).log10() - 1.25).max(1.0);
    let config = LeidenConfig {
        seed: Some(SEED),
        resolution,
        ..LeidenConfig::default()
    };
    Ok(Leiden::new(config)
        .run(&builder.build()?)?
        .partition
        .as_slice()
        .to_vec())
}

/// Gives each file without a group the one that it links to most.
fn follow_links(network: &Network, labels: &mut Labels) {
    let mut votes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for link in network.links() {
        let (from, to) = (
            network.file(link.from).0 as usize,
            network.file(link.to).0 as usize,
        );
        if let (None, Some(label)) = (labels[from], labels[to]) {
            votes.entry(from).or_default().push(label);
        }
    }
    for (file, votes) in votes {
        labels[file] = commonest(votes);
    }
}

/// Gives each file still without a group the commonest one in the nearest folder that has any.
fn follow_folders(graph: &Graph, labels: &mut Labels) {
    let mut votes: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for file in graph.files() {
        if let Some(label) = labels[file.0 as usize] {
            paths::folders_above(graph.path(file))
                .for_each(|folder| votes.entry(folder).or_default().push(label));
        }
    }
    let winners: BTreeMap<&str, Option<usize>> = votes
        .into_iter()
        .map(|(folder, votes)| (folder, commonest(votes)))
        .collect();
    for file in graph.files() {
        let label = &mut labels[file.0 as usize];
        *label = label.or_else(|| {
            paths::folders_above(graph.path(file)).find_map(|folder| *winners.get(folder)?)
        });
    }
}

fn commonest(mut labels: Vec<usize>) -> Option<usize> {
    labels.sort_unstable();
    Some(labels.chunk_by(PartialEq::eq).max_by_key(|run| run.len())?[0])
}

fn cohesions(network: &Network, by_file: &[usize], count: usize) -> Vec<f32> {
    let (mut inside, mut crossing) = (vec![0.0_f32; count], vec![0.0_f32; count]);
    for link in network.product_links() {
        let (from, to) = (network.file(link.from), network.file(link.to));
        let (a, b) = (by_file[from.0 as usize], by_file[to.0 as usize]);
        if a != b {
            crossing[a] += 0.5;
            crossing[b] += 0.5;
        } else if from != to {
            inside[a] += 1.0;
        }
    }
    let share = |(inside, crossing): (f32, f32)| {
        if crossing == 0.0 {
            1.0
        } else {
            inside / (inside + crossing)
        }
    };
    inside.into_iter().zip(crossing).map(share).collect()
}
