//! Shows the decisions that govern the code being edited.
//!
//! `docs/architecture.md` describes the layers; each folder imports only from those below it.

#![warn(unreachable_pub)]

mod api;
mod cancel;
mod cli;
mod docs;
mod explore;
mod files;
mod govern;
mod graph;
mod hooks;
mod impact;
mod links;
mod lsp;
mod mcp;
mod notes;
mod revision;
mod search;
mod seed;
mod setup;
mod spec;
mod store;
mod syntax;
mod test_commands;
mod text;
mod transaction;
mod verify;
mod workspace;

pub use cli::run;

/// The few internals that this package's own tests and benchmark call. They may change at any time.
#[doc(hidden)]
pub mod internals {
    pub use crate::api::tokens;
    pub use crate::cli::command;
    pub use crate::files::{Disk, SOURCE_LIMIT};
    pub use crate::notes::edit::{Draft, RootCause};
    pub use crate::notes::{Note, NoteSet, Settings, lint, today};
    pub use crate::syntax::Language;
    pub use crate::workspace::editor_socket::address as editor_socket_address;
}
