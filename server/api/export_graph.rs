//! `export graph`: code and notes as Cytoscape JSON, DOT or Mermaid.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;

use super::map::verb;
use super::printable;
use crate::explore::shape;
use crate::files::paths;
use crate::graph::topology::{Node, Topology};
use crate::workspace::Snapshot;

#[derive(Debug, clap::Args)]
pub(crate) struct ExportGraph {
    /// Only the code in these files and folders, and the notes on it
    paths: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// What one node stands for
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// Include tests
    #[arg(long)]
    tests: bool,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "json")]
    Cytoscape,
    Dot,
    Mermaid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Level {
    Community,
    File,
    #[default]
    Symbol,
}

/// A node's sort, and its number among those: `s12`. Never a user's text, so it needs no quoting.
type Id = (char, u32);

#[derive(Serialize)]
struct Vertex {
    id: String,
    label: String,
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    community: Option<String>,
}

#[derive(Default)]
struct Drawing {
    vertices: BTreeMap<Id, Vertex>,
    /// How many links each arrow stands for.
    arrows: BTreeMap<(Id, Id, String), usize>,
}

const NOTE: char = 'n';

fn spelt((sort, number): Id) -> String {
    format!("{sort}{number}")
}

impl ExportGraph {
    pub(crate) fn text(&self, snapshot: &Snapshot) -> Result<String> {
        let drawing = self.drawing(snapshot, &self.scopes(snapshot)?);
        Ok(match self.format {
            Format::Cytoscape => drawing.cytoscape(),
            Format::Dot => drawing.dot(),
            Format::Mermaid => drawing.mermaid(),
        })
    }

    fn scopes(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let graph = snapshot.graph();
        let scope = |written: &String| match snapshot.locate(written) {
            Some(scope)
                if graph
                    .files()
                    .any(|file| paths::is_within(graph.path(file), &scope)) =>
            {
                Ok(scope)
            }
            _ => bail!("{written}: no source file is at or under this path"),
        };
        self.paths.iter().map(scope).collect()
    }

    fn drawing(&self, snapshot: &Snapshot, scopes: &[String]) -> Drawing {
        let topology = shape::topology(snapshot);
        let network = &topology.network;
        let is_wanted = |node: Node| {
            let path = network.graph().path(network.file(node));
            (self.tests || !network.is_test(node))
                && (scopes.is_empty() || scopes.iter().any(|scope| paths::is_within(path, scope)))
        };
        let mut drawing = Drawing::default();
        // Among symbols, a file is drawn only if its top level has a link or a note.
        let always = if self.level == Level::Symbol {
            network.symbols()
        } else {
            network.nodes()
        };
        for node in always.filter(|&node| is_wanted(node)) {
            drawing.add_code(&topology, self.level, node);
        }
        for link in network
            .links()
            .iter()
            .filter(|link| is_wanted(link.from) && is_wanted(link.to))
        {
            let from = drawing.add_code(&topology, self.level, link.from);
            let to = drawing.add_code(&topology, self.level, link.to);
            drawing.add_arrow(
                from,
                to,
                if self.level == Level::Symbol {
                    verb(link.kind)
                } else {
                    "uses"
                },
            );
        }
        let notes = shape::placed_notes(snapshot, network);
        for (number, placed) in (0..).zip(&notes) {
            let governed: Vec<_> = placed
                .governs
                .iter()
                .filter(|&(&node, _)| is_wanted(node))
                .collect();
            if !scopes.is_empty() && governed.is_empty() {
                continue;
            }
            let (id, note) = ((NOTE, number), &placed.note);
            let label = format!("{}: {}", note.label(), note.title.value);
            let vertex = Vertex {
                id: spelt(id),
                label,
                kind: note.kind.to_string(),
                path: Some(note.path.clone()),
                line: Some(note.title.line),
                community: None,
            };
            drawing.vertices.insert(id, vertex);
            for (&node, &has_drifted) in governed {
                let to = drawing.add_code(&topology, self.level, node);
                drawing.add_arrow(
                    id,
                    to,
                    if has_drifted {
                        "needs_review"
                    } else {
                        "governs"
                    },
                );
            }
        }
        for (from, to, relation) in shape::note_links(snapshot) {
            drawing.add_arrow((NOTE, from), (NOTE, to), relation);
        }
        drawing
    }
}

impl Drawing {
    fn add_code(&mut self, topology: &Topology, level: Level, node: Node) -> Id {
        let network = &topology.network;
        let (file, community) = (network.file(node), topology.community(node));
        let symbol = network.symbol(node).filter(|_| level == Level::Symbol);
        let id = match level {
            Level::Community => ('c', community as u32 + 1),
            _ if symbol.is_some() => ('s', node),
            _ => ('f', file.0),
        };
        self.vertices.entry(id).or_insert_with(|| {
            let (name, path) = (
                topology.communities.all[community].name.clone(),
                network.graph().path(file),
            );
            if level == Level::Community {
                return Vertex {
                    id: spelt(id),
                    label: name,
                    kind: "community".to_owned(),
                    path: None,
                    line: None,
                    community: None,
                };
            }
            Vertex {
                id: spelt(id),
                label: symbol.map_or_else(|| path.to_owned(), |symbol| symbol.qualified_name()),
                kind: symbol
                    .map_or("file", |symbol| symbol.kind().label())
                    .to_owned(),
                path: Some(path.to_owned()),
                line: symbol.map(|symbol| symbol.line()),
                community: Some(name),
            }
        });
        id
    }

    fn add_arrow(&mut self, from: Id, to: Id, kind: &str) {
        if from != to && self.vertices.contains_key(&from) && self.vertices.contains_key(&to) {
            *self.arrows.entry((from, to, kind.to_owned())).or_default() += 1;
        }
    }

    fn cytoscape(&self) -> String {
        let nodes: Vec<_> = self
            .vertices
            .values()
            .map(|vertex| json!({ "data": vertex }))
            .collect();
        let edges: Vec<_> = (self.arrows.iter().enumerate())
            .map(|(number, ((from, to, kind), weight))| {
                json!({ "data": { "id": format!("e{number}"), "source": spelt(*from), "target": spelt(*to), "kind": kind, "weight": weight } })
            })
            .collect();
        json!({ "elements": { "nodes": nodes, "edges": edges } }).to_string() + "\n"
    }

    fn dot(&self) -> String {
        // Graphviz also reads HTML entities in plain labels.
        let quoted = |text: &str| {
            printable(text)
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
                .replace('\n', " ")
        };
        let mut text = String::from(
            "digraph precedent {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n",
        );
        for (&(sort, _), vertex) in &self.vertices {
            let shape = if sort == NOTE {
                ", shape=note, style=solid"
            } else {
                ""
            };
            text += &format!(
                "  {} [label=\"{}\"{shape}];\n",
                vertex.id,
                quoted(&vertex.label)
            );
        }
        for (&(from, to, ref kind), &weight) in &self.arrows {
            let style = if from.0 == NOTE { ", style=dashed" } else { "" };
            text += &format!(
                "  {} -> {} [label=\"{}\"{style}];\n",
                spelt(from),
                spelt(to),
                quoted(&arrow_label(kind, weight))
            );
        }
        text + "}\n"
    }

    fn mermaid(&self) -> String {
        let mut text = String::from("flowchart LR\n");
        for (&(sort, _), vertex) in &self.vertices {
            let (open, close) = if sort == NOTE {
                ("{{", "}}")
            } else {
                ("[", "]")
            };
            text += &format!(
                "  {}{open}\"{}\"{close}\n",
                vertex.id,
                mermaid_text(&vertex.label)
            );
        }
        for (&(from, to, ref kind), &weight) in &self.arrows {
            let arrow = if from.0 == NOTE { "-.->" } else { "-->" };
            text += &format!(
                "  {} {arrow}|\"{}\"| {}\n",
                spelt(from),
                mermaid_text(&arrow_label(kind, weight)),
                spelt(to)
            );
        }
        text
    }
}

fn arrow_label(kind: &str, weight: usize) -> String {
    if weight == 1 {
        kind.to_owned()
    } else {
        format!("{kind} ({weight})")
    }
}

/// Mermaid reads labels as Markdown and HTML, so all but plain punctuation goes in as `#code;`.
fn mermaid_text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_alphanumeric() || " .,/-()".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().map(escape).collect()
}
