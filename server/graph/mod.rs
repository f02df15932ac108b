//! Symbols and the edges between them.
//!
//! Nothing is linked ahead of time. A question finds the files that could answer it by their
//! summaries, resolves just the references of the right name, and remembers them file by file.

mod address;
mod core;
mod dependencies;
mod edges;
mod frameworks;
mod hierarchy;
mod index;
mod links;
mod model;
mod modules;
pub(crate) mod reach;
mod resolve;
pub(crate) mod site;
mod source;
mod structural;
mod symbol;
mod table;
pub(crate) mod topology;
mod unread;

pub(crate) use self::core::Graph;
pub(crate) use address::Address;
pub(crate) use model::{Confidence, Dependency, Edge, EdgeKind, FileId, SymbolId};
pub(crate) use modules::is_manifest;
pub(crate) use source::{Changes, FactsLoader, Manifests, SourceFile};
pub(crate) use symbol::Symbol;
pub(crate) use symbol::{is_test_path, prefer};
pub(crate) use unread::{Cause, Gap, Unread};
