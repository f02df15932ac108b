//! `symbol`, `callers`, `callees`, `usages` and `tests`: one symbol and its neighbours.
//!
//! A name that a few symbols share is answered for each of them, apart.

mod neighbours;
mod text;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::neighbours::Neighbours;
pub(crate) use self::neighbours::user_edges;
use super::brief::NoteBrief;
use super::site::Site;
use super::{Question, lookup, one_line};
use crate::graph::SymbolId;
use crate::graph::reach::{Extent, Reach};
use crate::syntax::Kind;
use crate::workspace::Snapshot;

/// The most symbols of one name that are each answered for.
const CANDIDATES: usize = 5;
/// The most characters of a signature or a doc comment that are given.
const EXCERPT: usize = 300;

/// A symbol's definition, notes, callers, callees and tests; a partial name searches
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Symbol {
    #[command(flatten)]
    #[serde(flatten)]
    pub subject: Subject,
    #[arg(long, value_enum, default_value_t, help = "Give one list alone")]
    #[serde(default)]
    pub show: Show,
}

#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(about = None, long_about = None)]
pub(crate) struct Subject {
    #[arg(help = "name, Class.name, path#Class.name or path:line")]
    pub symbol: String,
    /// Answer for this git revision
    #[arg(long, value_name = "REV")]
    #[serde(default)]
    pub at: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Show {
    #[default]
    Overview,
    Callers,
    Callees,
    Usages,
    Tests,
    Search,
}

/// The calls to a symbol, those through an interface or a base method apart
#[derive(Debug, clap::Args)]
pub(crate) struct Callers {
    #[command(flatten)]
    subject: Subject,
}

/// What a symbol calls
#[derive(Debug, clap::Args)]
pub(crate) struct Callees {
    #[command(flatten)]
    subject: Subject,
}

/// Every use of a symbol, with its implementors apart
#[derive(Debug, clap::Args)]
pub(crate) struct Usages {
    #[command(flatten)]
    subject: Subject,
}

/// The tests to run first after changing a symbol, nearest first
#[derive(Debug, clap::Args)]
pub(crate) struct Tests {
    #[command(flatten)]
    subject: Subject,
    /// Also list the tests that are far away
    #[arg(long)]
    all: bool,
}

#[derive(Debug)]
pub(crate) struct SymbolAnswer {
    written: String,
    show: Show,
    /// For a search, there are no neighbours.
    found: Vec<(Definition, Option<Neighbours>)>,
}

#[derive(Debug, Serialize)]
struct Definition {
    #[serde(flatten)]
    site: Site,
    kind: Kind,
    end_line: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    signatures: Vec<String>,
    /// The routes that it handles, as `GET /orders/{id}`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    doc: String,
    #[serde(skip)]
    notes: Vec<NoteBrief>,
}

impl Question for Symbol {
    type Answer = SymbolAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<SymbolAnswer> {
        self.subject.ask(snapshot, self.show, Extent::Nearest)
    }
}

impl Question for Callers {
    type Answer = SymbolAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<SymbolAnswer> {
        self.subject.ask(snapshot, Show::Callers, Extent::Nearest)
    }
}

impl Question for Callees {
    type Answer = SymbolAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<SymbolAnswer> {
        self.subject.ask(snapshot, Show::Callees, Extent::Nearest)
    }
}

impl Question for Usages {
    type Answer = SymbolAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<SymbolAnswer> {
        self.subject.ask(snapshot, Show::Usages, Extent::Nearest)
    }
}

impl Question for Tests {
    type Answer = SymbolAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<SymbolAnswer> {
        let extent = if self.all {
            Extent::All
        } else {
            Extent::Nearest
        };
        self.subject.ask(snapshot, Show::Tests, extent)
    }
}

impl Subject {
    fn ask(self, snapshot: &Snapshot, show: Show, extent: Extent) -> Result<SymbolAnswer> {
        let past = self.at.as_deref().map(|it| snapshot.at(it)).transpose()?;
        let snapshot = past.as_ref().unwrap_or(snapshot);
        let with_data = snapshot.with_data_for(&self.symbol);
        let snapshot = with_data.as_ref().unwrap_or(snapshot);
        let candidates = match show {
            Show::Search => Vec::new(),
            Show::Overview => lookup::candidates(snapshot, &self.symbol),
            _ => lookup::at_most(snapshot, &self.symbol, CANDIDATES)?,
        };
        if candidates.is_empty() || candidates.len() > CANDIDATES {
            return self.list(snapshot, &candidates);
        }
        let reach = Reach::new(snapshot.graph());
        let describe = |ids: &lookup::Candidate| {
            let neighbours = Neighbours::of(snapshot, &reach, ids, show, extent);
            (Definition::whole(snapshot, ids), Some(neighbours))
        };
        let found = candidates.iter().map(describe).collect();
        Ok(SymbolAnswer {
            written: self.symbol,
            show,
            found,
        })
    }

    /// Lists the many symbols of this name or, if there are none, those that it is a part of.
    fn list(self, snapshot: &Snapshot, candidates: &[lookup::Candidate]) -> Result<SymbolAnswer> {
        let symbols = match candidates {
            [] => lookup::search(snapshot.graph(), &self.symbol),
            _ => candidates.iter().map(|it| it[0]).collect(),
        };
        if symbols.is_empty() {
            bail!(lookup::not_found(snapshot, &self.symbol));
        }
        let found = symbols
            .into_iter()
            .map(|it| (Definition::new(snapshot, it), None));
        Ok(SymbolAnswer {
            written: self.symbol,
            show: Show::Search,
            found: found.collect(),
        })
    }
}

impl Definition {
    fn new(snapshot: &Snapshot, id: SymbolId) -> Self {
        let symbol = snapshot.graph().symbol(id);
        Self {
            site: Site::of_symbol(symbol),
            kind: symbol.kind(),
            end_line: symbol
                .facts
                .line(symbol.definition.span.end.saturating_sub(1)),
            signatures: Vec::new(),
            routes: Vec::new(),
            doc: String::new(),
            notes: Vec::new(),
        }
    }

    fn whole(snapshot: &Snapshot, overloads: &[SymbolId]) -> Self {
        let mut whole = Self::new(snapshot, overloads[0]);
        for symbol in overloads.iter().map(|&it| snapshot.graph().symbol(it)) {
            let text = snapshot.source().read(symbol.path).unwrap_or_default();
            whole
                .signatures
                .push(one_line(symbol.definition.signature.slice(&text), EXCERPT));
            let routes = snapshot.graph().routes_of(symbol.id);
            whole.routes.extend(routes.iter().map(ToString::to_string));
            if whole.doc.is_empty() {
                whole.doc = first_paragraph(symbol.definition.doc.slice(&text));
            }
        }
        whole.notes = NoteBrief::on_symbols(snapshot, overloads);
        whole
    }
}

/// The opening of a doc comment or docstring, without the marks that make it one.
fn first_paragraph(doc: &str) -> String {
    let is_mark = |char: char| "/*#\"'!".contains(char);
    let lines = doc.lines().map(|line| {
        line.trim()
            .trim_start_matches(is_mark)
            .trim_end_matches(['/', '*', '"'])
            .trim()
    });
    let paragraph: Vec<_> = lines
        .skip_while(|it| it.is_empty())
        .take_while(|it| !it.is_empty())
        .collect();
    one_line(&paragraph.join(" "), EXCERPT)
}
