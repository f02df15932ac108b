//! A place in code, as every list of symbols gives it.

use std::fmt;

use serde::Serialize;

use crate::graph::reach::ReachingTest;
use crate::graph::{Confidence, Edge, FileId, Graph, Symbol, SymbolId};

/// Stands for the symbol where code is outside every definition.
pub(crate) const TOP_LEVEL: &str = "(top level)";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Site {
    pub path: String,
    pub line: u32,
    /// The qualified name of the symbol that is defined here, or that the place is in.
    pub symbol: String,
}

/// A test that reaches some code.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct TestSite {
    #[serde(flatten)]
    pub site: Site,
    pub confidence: Confidence,
    /// The number of steps from the test to the code.
    pub distance: u32,
    /// What the test uses on the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
}

impl Site {
    pub(crate) fn of_symbol(symbol: Symbol<'_>) -> Self {
        Self {
            path: symbol.path.to_owned(),
            line: symbol.line(),
            symbol: symbol.qualified_name(),
        }
    }

    /// Where an edge starts.
    pub(crate) fn of_edge(graph: &Graph, edge: &Edge) -> Self {
        Self::within(graph, edge.file, edge.line, edge.from)
    }

    /// A line of a symbol, or with none of a file's top level.
    pub(crate) fn within(graph: &Graph, file: FileId, line: u32, symbol: Option<SymbolId>) -> Self {
        let name = symbol.map(|it| graph.symbol(it).qualified_name());
        Self {
            path: graph.path(file).to_owned(),
            line,
            symbol: name
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| TOP_LEVEL.to_owned()),
        }
    }

    /// `path#Class.name`.
    pub(crate) fn address(&self) -> String {
        format!("{}#{}", self.path, self.symbol)
    }
}

impl TestSite {
    pub(crate) fn new(graph: &Graph, test: &ReachingTest) -> Self {
        let through = test.through.map(|it| graph.symbol(it).qualified_name());
        Self {
            site: Site::of_symbol(graph.symbol(test.symbol)),
            confidence: test.confidence,
            distance: test.distance,
            through: through.filter(|name| !name.is_empty()),
        }
    }

    /// How the test gets to the code, to follow its site.
    pub(crate) fn remark(&self) -> String {
        let through = self
            .through
            .as_ref()
            .map(|name| format!(" through `{name}`"));
        through.unwrap_or_default() + doubt(self.confidence)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{} {}", self.path, self.line, self.symbol)
    }
}

/// What to put after anything that rests on an uncertain edge.
pub(crate) fn doubt(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Exact => "",
        Confidence::Likely => " (likely)",
    }
}
