//! A place in code, as every list of symbols gives it.

use std::fmt;

use serde::Serialize;

use super::{Edge, FileId, Graph, Symbol, SymbolId};

/// Stands for the symbol where code is outside every definition.
pub(crate) const TOP_LEVEL: &str = "(top level)";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Site {
    pub path: String,
    pub line: u32,
    /// The qualified name of the symbol that is defined here, or that the place is in.
    pub symbol: String,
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

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{} {}", self.path, self.line, self.symbol)
    }
}
