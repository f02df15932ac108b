//! The graph flattened into numbered nodes and distinct links, for algorithms that visit all of it.

use std::ops::Range;

use rayon::prelude::*;

use super::is_incidental;
use crate::graph::{Confidence, EdgeKind, FileId, Graph, Symbol, SymbolId};
use crate::syntax::{FileFacts, Kind, Modifiers};

/// A file's top level, or a unit with its overloads. The files come first, in path order, then the units of each.
pub(crate) type Node = u32;

/// All the edges from one node to another, as the strongest of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: Node,
    pub to: Node,
    pub confidence: Confidence,
    pub kind: EdgeKind,
}

pub(crate) struct Network {
    graph: Graph,
    units: Vec<SymbolId>,
    /// By file, the node of each definition.
    nodes: Vec<Vec<Node>>,
    is_test: Vec<bool>,
    /// By file.
    is_incidental: Vec<bool>,
    /// Sorted by `from`.
    links: Vec<Link>,
    /// The same, sorted by `to`.
    reversed: Vec<Link>,
}

/// For each definition, the *unit* that it counts as: itself, or for a local, a field or a
/// nameless one the definition around it. `None` stands for the file's top level.
pub(crate) fn units(facts: &FileFacts) -> Vec<Option<u32>> {
    let mut units: Vec<Option<u32>> = Vec::with_capacity(facts.definitions.len());
    for (index, definition) in (0..).zip(&facts.definitions) {
        let around = (definition.parent.definition()).and_then(|parent| units[parent as usize]);
        let around_kind = around.map(|unit| facts.definition(unit).kind);
        let is_data = matches!(
            definition.kind,
            Kind::Field | Kind::Variant | Kind::Variable
        );
        let is_part = facts.text(definition.name).is_empty()
            || around_kind
                .is_some_and(|kind| kind.is_function() || (is_data && kind != Kind::Module));
        units.push(if is_part { around } else { Some(index) });
    }
    units
}

impl Network {
    pub(crate) fn of(graph: &Graph) -> Self {
        let files: Vec<FileId> = graph.files().collect();
        let by_file: Vec<_> = files
            .par_iter()
            .map(|&file| units(graph.facts(file)))
            .collect();
        let mut network = Self {
            graph: graph.clone(),
            units: Vec::new(),
            nodes: Vec::new(),
            is_test: files.iter().map(|&file| graph.is_test_file(file)).collect(),
            is_incidental: files
                .iter()
                .map(|&file| is_incidental(graph.path(file)))
                .collect(),
            links: Vec::new(),
            reversed: Vec::new(),
        };
        for (&file, units) in files.iter().zip(by_file) {
            network.number(file, &units);
        }
        network.links = files
            .par_iter()
            .flat_map_iter(|&file| network.links_in(file))
            .collect();
        network.links.par_sort_unstable();
        network.reversed = network.links.clone();
        network
            .reversed
            .par_sort_unstable_by_key(|link| (link.to, link.from));
        network
    }

    fn number(&mut self, file: FileId, units: &[Option<u32>]) {
        let mut nodes: Vec<Node> = Vec::with_capacity(units.len());
        for (index, &unit) in (0..).zip(units) {
            nodes.push(match unit {
                None => file.0,
                Some(outer) if outer != index => nodes[outer as usize],
                Some(_) => self.add_unit(SymbolId { file, index }),
            });
        }
        self.nodes.push(nodes);
    }

    /// Overloads that follow each other share a node, which stands at the first with a body.
    fn add_unit(&mut self, id: SymbolId) -> Node {
        let symbol = self.graph.symbol(id);
        let last = self
            .units
            .last()
            .filter(|last| last.file == id.file)
            .map(|&last| self.graph.symbol(last));
        match last.filter(|last| last.is_overload_of(symbol)) {
            Some(last) if last.definition.modifiers.has(Modifiers::DECLARATION) => {
                self.units.pop();
                self.units.push(id);
            }
            Some(_) => {}
            None => {
                self.units.push(id);
                self.is_test.push(symbol.is_test_code());
            }
        }
        self.is_test.len() as Node - 1
    }

    fn links_in(&self, file: FileId) -> Vec<Link> {
        let mut links: Vec<Link> = (self.graph.edges_in(file).into_iter())
            .chain(self.graph.sent_in(file))
            .map(|edge| Link {
                from: edge.from.map_or(file.0, |from| self.node(from)),
                to: self.node(edge.to),
                confidence: edge.confidence,
                kind: edge.kind,
            })
            .filter(|link| link.from != link.to)
            .collect();
        links.sort_unstable();
        links.dedup_by_key(|link| (link.from, link.to));
        links
    }

    /// The graph that the nodes belong to.
    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn nodes(&self) -> Range<Node> {
        0..self.is_test.len() as Node
    }

    /// The nodes that are not files.
    pub(crate) fn symbols(&self) -> Range<Node> {
        self.nodes.len() as Node..self.nodes().end
    }

    pub(crate) fn product_symbols(&self) -> impl Iterator<Item = Node> {
        self.symbols().filter(|&node| !self.is_aside(node))
    }

    pub(crate) fn node(&self, symbol: SymbolId) -> Node {
        self.nodes[symbol.file.0 as usize][symbol.index as usize]
    }

    fn unit(&self, node: Node) -> Option<SymbolId> {
        Some(self.units[(node as usize).checked_sub(self.nodes.len())?])
    }

    /// `None` for a file's top level.
    pub(crate) fn symbol(&self, node: Node) -> Option<Symbol<'_>> {
        self.unit(node).map(|id| self.graph.symbol(id))
    }

    pub(crate) fn file(&self, node: Node) -> FileId {
        self.unit(node).map_or(FileId(node), |id| id.file)
    }

    pub(crate) fn is_test(&self, node: Node) -> bool {
        self.is_test[node as usize]
    }

    /// Tests and incidental code are in the network, but do not shape it.
    pub(crate) fn is_aside(&self, node: Node) -> bool {
        self.is_test(node) || self.is_incidental[self.file(node).0 as usize]
    }

    pub(crate) fn links(&self) -> &[Link] {
        &self.links
    }

    /// Whether a link is a use, rather than a bare import, with neither end aside.
    pub(crate) fn is_product(&self, link: &Link) -> bool {
        link.kind != EdgeKind::Imports && !self.is_aside(link.from) && !self.is_aside(link.to)
    }

    pub(crate) fn product_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| self.is_product(link))
    }

    pub(crate) fn links_from(&self, node: Node) -> &[Link] {
        run_of(&self.links, node, |link| link.from)
    }

    pub(crate) fn links_to(&self, node: Node) -> &[Link] {
        run_of(&self.reversed, node, |link| link.to)
    }
}

fn run_of(links: &[Link], node: Node, end: impl Fn(&Link) -> Node) -> &[Link] {
    let rest = &links[links.partition_point(|link| end(link) < node)..];
    &rest[..rest.partition_point(|link| end(link) == node)]
}
