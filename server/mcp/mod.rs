//! The door for agents: MCP on stdio, and on the socket of an editor's server.
//!
//! Both serve the same tools. The stdio server decides at each call whether to pass it to an
//! editor, which knows of unsaved text, or to answer from an index of its own.

mod arguments;
mod forward;
mod indexes;
mod schema;
mod server;
mod sidecar;
mod stdio;
mod tool;
mod tools;

pub(crate) use sidecar::Sidecar;
pub(crate) use stdio::serve;
