//! The ids and records in which the graph answers.

use serde::Serialize;

use crate::syntax::Span;

/// A source file. Ids hold for one graph, and for its successors until a file is added or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// A definition, by its index in its file's facts. Ordered by path, then position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SymbolId {
    pub file: FileId,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EdgeKind {
    /// Includes constructing a class, applying a decorator and reading a property.
    Calls,
    /// A request to a route, or a message to a listener. The site does not name its target.
    Sends,
    /// A use as a value, such as a function passed to another, or a fixture asked for by a test.
    References,
    Imports,
    Extends,
    Implements,
    UsesType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confidence {
    Exact,
    /// Only a unique, plausible name supports it.
    Likely,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub file: FileId,
    /// The name at the site, which may be an alias.
    pub span: Span,
    pub line: u32,
    /// The innermost definition around the site; `None` at a file's top level.
    pub from: Option<SymbolId>,
    pub to: SymbolId,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    /// In a branch, loop or closure, so that its function can run without reaching it.
    pub is_conditional: bool,
}

/// One import, and where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dependency {
    pub span: Span,
    pub line: u32,
    /// As written, with the imported name where that is part of the path: `os.path`, `@a/b/c`,
    /// `std::fs::File`.
    pub specifier: String,
    /// Empty for a module outside the project.
    pub files: Vec<FileId>,
    pub is_type_only: bool,
}
