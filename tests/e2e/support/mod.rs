//! What the tests share: a project in a temporary folder, and clients for the binary's doors.

mod fixtures;
mod lsp;
mod mcp;
mod project;

pub use fixtures::CHARGE_ONCE;
pub use lsp::Editor;
pub use mcp::McpClient;
pub use project::{Output, Project};
