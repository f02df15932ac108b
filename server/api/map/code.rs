//! The map of the code: of all of it, or of one community, folder or file.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::api::site::Site;
use crate::api::{Answer, Page, counted};
use crate::explore::shape::{self, site};
use crate::graph::FileId;
use crate::graph::topology::{Node, Topology};
use crate::workspace::Snapshot;

/// How many of each ranked list make the answer; the ranking goes on, but says less and less.
const MOST_CENTRAL: usize = 20;
const MOST_LANDMARKS: usize = 8;

#[derive(Serialize)]
pub(crate) struct CodeMap {
    /// What is mapped, unless that is everything.
    scope: Option<String>,
    files: usize,
    /// Outside tests.
    symbols: usize,
    communities: Vec<Community>,
    central: Vec<Central>,
    bridges: Vec<Bridge>,
    flows: Vec<Flow>,
    couplings: Vec<Coupling>,
    /// The communities that a scope uses and is used by.
    neighbours: Vec<Neighbour>,
    unnoted: Vec<Site>,
    untested: Vec<Site>,
}

#[derive(Serialize)]
struct Community {
    id: usize,
    name: String,
    cohesion: f32,
    /// Most central first.
    files: Vec<String>,
    test_files: usize,
}

#[derive(Serialize)]
struct Central {
    #[serde(flatten)]
    site: Site,
    rank: f32,
    users: usize,
    community: usize,
}

#[derive(Serialize)]
struct Bridge {
    #[serde(flatten)]
    site: Site,
    communities: usize,
}

#[derive(Serialize)]
struct Flow {
    entry_point: bool,
    reaches: usize,
    steps: Vec<Site>,
}

#[derive(Serialize)]
struct Coupling {
    from: Site,
    to: Site,
    links: usize,
    links_back: usize,
}

#[derive(Serialize)]
struct Neighbour {
    id: usize,
    name: String,
    links_in: usize,
    links_out: usize,
}

impl CodeMap {
    /// `holds` says which files are in the scope.
    pub(crate) fn new(
        snapshot: &Snapshot,
        topology: &Topology,
        scope: Option<String>,
        holds: &dyn Fn(FileId) -> bool,
    ) -> Self {
        let network = &topology.network;
        let inside = |node: Node| holds(network.file(node));
        let sites = |nodes: &[Node]| nodes.iter().map(|&node| site(network, node)).collect();
        let mut central = topology.central();
        central.retain(|&node| inside(node));
        let users = |node: Node| {
            network
                .links_to(node)
                .iter()
                .filter(|link| network.is_product(link))
                .count()
        };
        let symbols = central.len();
        central.retain(|&node| users(node) > 0);
        let gaps = shape::gaps(snapshot, network, &central);
        Self {
            scope,
            files: network.graph().files().filter(|&file| holds(file)).count(),
            symbols,
            communities: communities(topology, holds),
            central: (central.iter().take(MOST_CENTRAL))
                .map(|&node| Central {
                    site: site(network, node),
                    rank: topology.rank(node),
                    users: users(node),
                    community: topology.community(node) + 1,
                })
                .collect(),
            bridges: (topology
                .bridges()
                .into_iter()
                .filter(|it| inside(it.node))
                .take(MOST_LANDMARKS))
            .map(|it| Bridge {
                site: site(network, it.node),
                communities: it.communities,
            })
            .collect(),
            flows: (topology.flows(inside).into_iter().take(MOST_LANDMARKS))
                .map(|it| Flow {
                    entry_point: it.is_entry_point,
                    reaches: it.reached,
                    steps: sites(&it.steps),
                })
                .collect(),
            couplings: (topology
                .couplings()
                .into_iter()
                .filter(|it| inside(it.link.from) || inside(it.link.to))
                .take(MOST_LANDMARKS))
            .map(|it| Coupling {
                from: site(network, it.link.from),
                to: site(network, it.link.to),
                links: it.this_way,
                links_back: it.other_way,
            })
            .collect(),
            neighbours: neighbours(topology, &inside),
            unnoted: sites(&gaps.unnoted),
            untested: sites(&gaps.untested),
        }
    }
}

fn communities(topology: &Topology, holds: &dyn Fn(FileId) -> bool) -> Vec<Community> {
    let graph = topology.network.graph();
    let mut found = Vec::new();
    for (id, community) in (1..).zip(&topology.communities.all) {
        let held = community.files.iter().copied().filter(|&file| holds(file));
        let (tests, files): (Vec<FileId>, Vec<FileId>) =
            held.partition(|&file| graph.is_test_file(file));
        if tests.len() + files.len() > 0 {
            let files = files
                .into_iter()
                .map(|file| graph.path(file).to_owned())
                .collect();
            found.push(Community {
                id,
                name: community.name.clone(),
                cohesion: community.cohesion,
                files,
                test_files: tests.len(),
            });
        }
    }
    found
}

fn neighbours(topology: &Topology, inside: &dyn Fn(Node) -> bool) -> Vec<Neighbour> {
    let mut counts: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    for link in topology.network.product_links() {
        match (inside(link.from), inside(link.to)) {
            (false, true) => counts.entry(topology.community(link.from)).or_default().0 += 1,
            (true, false) => counts.entry(topology.community(link.to)).or_default().1 += 1,
            _ => {}
        }
    }
    let neighbour = |(index, (links_in, links_out)): (usize, _)| Neighbour {
        id: index + 1,
        name: topology.communities.all[index].name.clone(),
        links_in,
        links_out,
    };
    let mut found: Vec<Neighbour> = counts.into_iter().map(neighbour).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.links_in + it.links_out));
    found
}

impl Answer for CodeMap {
    fn render(&self, page: &mut Page) {
        let scope = self
            .scope
            .as_ref()
            .map(|scope| format!("{scope}: "))
            .unwrap_or_default();
        let tests: usize = self.communities.iter().map(|it| it.test_files).sum();
        let of_tests = (tests > 0).then(|| format!(" ({tests} of tests)"));
        page.line(format!(
            "{scope}{}{}, {} outside tests",
            counted(self.files, "file"),
            of_tests.unwrap_or_default(),
            counted(self.symbols, "symbol")
        ));
        page.list(
            "communities; map NUMBER opens one",
            self.communities.iter().map(|it| {
                format!(
                    "{} {} ({}, cohesion {:.2})",
                    it.id,
                    it.name,
                    counted(it.files.len(), "file"),
                    it.cohesion
                )
            }),
        );
        page.list(
            "most central",
            self.central
                .iter()
                .map(|it| format!("{} ({})", it.site, counted(it.users, "user"))),
        );
        page.list(
            "main flows",
            self.flows.iter().map(|it| {
                let rest: Vec<&str> = it.steps[1..]
                    .iter()
                    .map(|step| step.symbol.as_str())
                    .collect();
                let start = if it.entry_point {
                    "entry point"
                } else {
                    "no caller found"
                };
                format!(
                    "{} > {} ({start}; reaches {})",
                    it.steps[0],
                    rest.join(" > "),
                    it.reaches
                )
            }),
        );
        page.list(
            "main bridges",
            self.bridges
                .iter()
                .map(|it| format!("{} (joins {} communities)", it.site, it.communities)),
        );
        page.list(
            "surprising couplings",
            self.couplings.iter().map(|it| {
                format!(
                    "{} > {} ({} this way, {} back)",
                    it.from,
                    it.to,
                    counted(it.links, "link"),
                    it.links_back
                )
            }),
        );
        page.list(
            "linked to",
            self.neighbours.iter().map(|it| {
                format!(
                    "{} {} ({} in, {} out)",
                    it.id, it.name, it.links_in, it.links_out
                )
            }),
        );
        page.list("central, with no test found", &self.untested);
        // The places of these stand in the list of central symbols.
        let unnoted: Vec<&str> = self
            .unnoted
            .iter()
            .map(|site| site.symbol.as_str())
            .collect();
        if !unnoted.is_empty() {
            page.line(format!(
                "central, with no note: {}",
                crate::api::some_of(&unnoted, 10)
            ));
        }
        if self.scope.is_some() {
            page.list(
                "files, most central first",
                self.communities
                    .iter()
                    .flat_map(|it| &it.files)
                    .collect::<Vec<_>>(),
            );
        }
    }
}
