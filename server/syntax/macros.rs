//! Reads the input of a Rust macro as code.
//!
//! The grammar leaves it as bare tokens, but `assert_eq!(f(x), 1)` holds calls, `cfg_net! { ... }`
//! holds definitions, and rustfmt lays out both as it would any other code.

use tree_sitter::{Node, Tree};

use super::Language;
use super::parse::parse_well_formed;

/// Each level parses its text again, so deeper inputs stay tokens.
pub(crate) const MAX_NESTING: usize = 8;

pub(crate) struct MacroInput {
    tree: Tree,
    start: usize,
    end: usize,
}

/// `input` includes its delimiters. Gives nothing unless it is well-formed code that needs a parse
/// to be understood.
pub(crate) fn parse_input(language: Language, input: &str) -> Option<MacroInput> {
    let (before, after) = match input.as_bytes().first()? {
        b'(' => ("f", ";"),
        b'[' => ("", ";"),
        _ => ("", ""),
    };
    if !input[1..].contains(['(', '{', '|', ';']) {
        return None;
    }
    let text = [before, input, after].concat();
    let tree = parse_well_formed(language, text.as_bytes())?;
    let (start, end) = (before.len(), before.len() + input.len());
    Some(MacroInput { tree, start, end })
}

impl MacroInput {
    /// The argument list, array or block that spans the input.
    pub(crate) fn code(&self) -> Option<Node<'_>> {
        self.tree
            .root_node()
            .named_descendant_for_byte_range(self.start, self.end)
    }
}
