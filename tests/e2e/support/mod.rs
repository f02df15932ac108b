//! What the tests share: a project in a temporary folder, and clients for the binary's doors.

mod fixtures;
mod lsp;
mod mcp;
mod project;

pub use fixtures::CHARGE_ONCE;
pub use lsp::Editor;
pub use mcp::McpClient;
pub use project::{Output, Project};

/// The seeds of a property test: `PRECEDENT_TEST_SEEDS=0..100`, or else its usual few.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    std::env::var("PRECEDENT_TEST_SEEDS").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}
