//! `map` and `path`: how the code or the notes hang together.

mod chain;
mod code;

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::chain::Chain;
pub(crate) use self::chain::verb;
use self::code::CodeMap;
use super::notes::{self, NoteMap, NotePath};
use super::target::{self, ResolvedName};
use super::{Answer, Page, Question};
use crate::explore::shape;
use crate::files::paths;
use crate::graph::topology::Topology;
use crate::notes::Direction;
use crate::workspace::Snapshot;

/// Communities, central symbols, flows and couplings, or a note's relations
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Map {
    /// A community number, path, symbol or note
    #[serde(default)]
    pub target: Option<String>,
    /// How target connects to this symbol or note
    #[arg(skip)]
    #[serde(default)]
    pub to: Option<String>,
    #[arg(long, help = "For a note: how many relations away")]
    #[serde(default)]
    pub depth: Option<u32>,
    /// For a note; in is what depends on it
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    pub direction: Direction,
}

/// How one symbol leads to another, or how two notes are related
#[derive(Debug, clap::Args)]
pub(crate) struct Path {
    /// A symbol or a note
    pub from: String,
    /// A symbol or a note
    pub to: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum MapAnswer {
    Code(Box<CodeMap>),
    Chain(Chain),
    Notes(Box<NoteMap>),
    NotePath(NotePath),
}

impl Question for Map {
    type Answer = MapAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<MapAnswer> {
        let written = self
            .target
            .as_deref()
            .map(str::trim)
            .filter(|target| !target.is_empty());
        if let Some(to) = self.to.filter(|to| !to.is_empty()) {
            let from = written
                .context("`to` needs a `target` to start from")?
                .to_owned();
            return Path { from, to }.answer(snapshot);
        }
        let topology = || shape::topology(snapshot);
        let Some(written) = written else {
            return Ok(MapAnswer::Code(Box::new(CodeMap::new(
                snapshot,
                &topology(),
                None,
                &|_| true,
            ))));
        };
        if let Ok(number) = written.parse()
            && !written.starts_with('0')
        {
            return map_community(snapshot, &topology(), number);
        }
        match target::resolve(snapshot, written)? {
            ResolvedName::Note(note) => Ok(MapAnswer::Notes(Box::new(notes::map_note(
                snapshot,
                &note,
                self.depth,
                self.direction,
            )?))),
            ResolvedName::Symbol(symbols) => {
                let topology = topology();
                map_community(
                    snapshot,
                    &topology,
                    topology.communities.of_file(symbols[0].file) + 1,
                )
            }
            ResolvedName::File(scope) | ResolvedName::Folder(scope) => {
                let holds = |file| paths::is_within(snapshot.graph().path(file), &scope);
                let name = (!scope.is_empty()).then(|| scope.clone());
                Ok(MapAnswer::Code(Box::new(CodeMap::new(
                    snapshot,
                    &topology(),
                    name,
                    &holds,
                ))))
            }
        }
    }
}

fn map_community(snapshot: &Snapshot, topology: &Topology, number: usize) -> Result<MapAnswer> {
    let count = topology.communities.all.len();
    if !(1..=count).contains(&number) {
        bail!("there is no community {number}; map with no target lists all {count}");
    }
    let holds = |file| topology.communities.of_file(file) + 1 == number;
    Ok(MapAnswer::Code(Box::new(CodeMap::new(
        snapshot,
        topology,
        Some(format!("community {number}")),
        &holds,
    ))))
}

impl Question for Path {
    type Answer = MapAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<MapAnswer> {
        match (
            target::resolve(snapshot, &self.from)?,
            target::resolve(snapshot, &self.to)?,
        ) {
            (ResolvedName::Note(from), ResolvedName::Note(to)) => Ok(MapAnswer::NotePath(
                notes::path_between_notes(snapshot, &from, &to)?,
            )),
            (from, to) => {
                let ends = [
                    (&*self.from, symbols(snapshot, from)),
                    (&*self.to, symbols(snapshot, to)),
                ];
                Ok(MapAnswer::Chain(Chain::between(snapshot.graph(), ends)))
            }
        }
    }
}

/// The symbols that a target stands for: a type's members too, and for a note what it governs.
fn symbols(snapshot: &Snapshot, target: ResolvedName) -> Vec<crate::graph::SymbolId> {
    let graph = snapshot.graph();
    let in_scope = |scope: &str| -> Vec<_> {
        let files = graph
            .files()
            .filter(|&file| paths::is_within(graph.path(file), scope));
        files
            .flat_map(|file| graph.symbols(file))
            .map(|symbol| symbol.id)
            .collect()
    };
    let with_members = |symbol| {
        std::iter::once(symbol)
            .chain(graph.members(symbol))
            .collect::<Vec<_>>()
    };
    match target {
        ResolvedName::Symbol(symbols) => symbols.into_iter().flat_map(with_members).collect(),
        ResolvedName::File(scope) | ResolvedName::Folder(scope) => in_scope(&scope),
        ResolvedName::Note(note) => {
            let anchors = snapshot
                .notes()
                .named(&note)
                .map(|note| snapshot.governance().anchors.of_note(note))
                .unwrap_or_default();
            let targets = anchors.iter().flat_map(|anchor| anchor.governed());
            targets
                .flat_map(|target| {
                    target
                        .symbol
                        .map_or_else(|| in_scope(&target.path), with_members)
                })
                .collect()
        }
    }
}

impl Answer for MapAnswer {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Code(map) => map.render(page),
            Self::Chain(chain) => chain.render(page),
            Self::Notes(map) => map.render(page),
            Self::NotePath(path) => path.render(page),
        }
    }
}
