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

/// A text with some of `pieces` in place of a few of its parts.
pub fn mangle(text: &str, pieces: &[&str], rng: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..6) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let start = if rng.bool() {
            start
        } else {
            text[..start].rfind('\n').map_or(0, |at| at + 1)
        };
        let reach = [0, 0, 1, 8, 200][rng.usize(..5)];
        let end = text.floor_char_boundary(start + rng.usize(..=reach));
        text.replace_range(start..end, pieces[rng.usize(..pieces.len())]);
    }
    text
}
