//! Copies tree-sitter's tree into one array.
//!
//! Its cursor is walked once; matching, lowering and fingerprinting then index the array, which
//! costs a fraction of calling into the library for each step. After an edit, only what changed
//! is walked again.

use std::ops::Range;

use tree_sitter::InputEdit;

use super::grammar::Grammar;
use super::parse::parse_well_formed;
use super::tree::{Node, NodeId};
use super::{MAX_DEPTH, Span, SyntaxError, macros};

/// A smaller node is as quick to walk as to find.
const SMALLEST_REUSED: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Flat {
    pub nodes: Vec<Node>,
    /// How often the parser skipped or invented something.
    pub errors: u32,
}

/// The array before an edit, and the bytes of the new text whose syntax may differ.
pub(crate) struct Earlier<'a> {
    pub flat: &'a Flat,
    pub edit: InputEdit,
    pub changed: Range<usize>,
}

pub(crate) fn flatten(
    grammar: &Grammar,
    tree: &tree_sitter::Tree,
    source: &str,
    earlier: Option<Earlier>,
) -> Result<Flat, SyntaxError> {
    let root = tree.root_node();
    let capacity = root
        .descendant_count()
        .max(earlier.as_ref().map_or(0, |it| it.flat.nodes.len() + 64));
    let mut writer = Writer {
        grammar,
        source,
        earlier,
        flat: Flat {
            nodes: Vec::with_capacity(capacity),
            errors: 0,
        },
    };
    writer.append(root, Placement::default())?;
    Ok(writer.flat)
}

struct Writer<'a> {
    grammar: &'a Grammar,
    source: &'a str,
    earlier: Option<Earlier<'a>>,
    flat: Flat,
}

/// Where a parsed tree goes in the array.
#[derive(Clone, Copy, Default)]
struct Placement {
    parent: NodeId,
    depth: usize,
    /// Added to the parsed offsets.
    shift: isize,
    /// How many macros' inputs lie around it.
    macros: usize,
}

impl Writer<'_> {
    fn append(&mut self, root: tree_sitter::Node, mut at: Placement) -> Result<(), SyntaxError> {
        let has_errors = root.has_error();
        let mut cursor = root.walk();
        loop {
            let node = cursor.node();
            let (kind, id) = (node.kind_id(), self.flat.nodes.len() as NodeId);
            let traits = self.grammar.kind(kind);
            let offset = |byte: usize| byte.wrapping_add_signed(at.shift);
            self.flat.errors += u32::from(has_errors && (node.is_error() || node.is_missing()));
            self.flat.nodes.push(Node {
                kind,
                field: cursor.field_id().map_or(0, u16::from),
                is_named: traits.is_named,
                is_comment: traits.is_comment,
                span: Span::new(offset(node.start_byte()), offset(node.end_byte())),
                parent: at.parent,
                after: id + 1,
            });
            let is_done = traits.is_comment
                || (traits.is_macro_input && self.expand(id, at)?)
                || (traits.is_skipped_branch && self.expand_branch(id, at)?)
                || (self.earlier.is_some()
                    && at.macros == 0
                    && !node.has_error()
                    && self.reuse(id).is_some());
            if !is_done && cursor.goto_first_child() {
                (at.parent, at.depth) = (id, at.depth + 1);
                if at.depth > MAX_DEPTH {
                    return Err(SyntaxError::TooDeep);
                }
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                let after = self.flat.nodes.len() as NodeId;
                let finished = &mut self.flat.nodes[at.parent as usize];
                finished.after = after;
                (at.parent, at.depth) = (finished.parent, at.depth - 1);
            }
        }
    }

    /// Replaces a macro's input with the code that it holds, if it is code.
    fn expand(&mut self, input: NodeId, at: Placement) -> Result<bool, SyntaxError> {
        let span = self.flat.nodes[input as usize].span;
        let is_call = |node: NodeId| {
            self.grammar
                .kind(self.flat.nodes[node as usize].kind)
                .is_macro_call
        };
        // Where the whole input is not code, its blocks can be: `cfg_if! { if #[a] { fn f() {} } }`.
        let is_block = span.slice(self.source).starts_with('{')
            && is_call(self.flat.nodes[at.parent as usize].parent);
        let is_input = is_call(at.parent) || is_block;
        let parsed = (is_input && at.macros < macros::MAX_NESTING)
            .then(|| macros::parse_input(self.grammar.language, span.slice(self.source)))
            .flatten();
        let Some(code) = parsed.as_ref().and_then(macros::MacroInput::code) else {
            return Ok(false);
        };
        self.flat.nodes.pop();
        self.append(
            code,
            Placement {
                shift: span.start as isize - code.start_byte() as isize,
                macros: at.macros + 1,
                ..at
            },
        )?;
        Ok(true)
    }

    /// Gives a skipped `#else` branch its code as a child, if that is whole statements or members.
    fn expand_branch(&mut self, branch: NodeId, at: Placement) -> Result<bool, SyntaxError> {
        let span = self.flat.nodes[branch as usize].span;
        let blanked = |line: &str| match line.trim_start().starts_with('#') {
            true => " ".repeat(line.len()),
            false => line.to_owned(),
        };
        let code: String = span
            .slice(self.source)
            .split_inclusive('\n')
            .map(blanked)
            .collect();
        let Some(tree) = parse_well_formed(self.grammar.language, code.as_bytes()) else {
            return Ok(false);
        };
        let inside = Placement {
            parent: branch,
            depth: at.depth + 1,
            shift: span.start as isize,
            macros: at.macros + 1,
        };
        self.append(tree.root_node(), inside)?;
        self.flat.nodes[branch as usize].after = self.flat.nodes.len() as NodeId;
        Ok(true)
    }

    /// Copies a node's descendants from the earlier array, if the edit did not touch it.
    fn reuse(&mut self, id: NodeId) -> Option<()> {
        let (
            Earlier {
                flat,
                edit,
                changed,
            },
            node,
        ) = (self.earlier.as_ref()?, self.flat.nodes[id as usize]);
        let range = node.span.range();
        let shift = match () {
            () if range.len() < SMALLEST_REUSED => return None,
            () if range.end < changed.start => 0,
            () if range.start > changed.end => {
                (edit.new_end_byte as u32).wrapping_sub(edit.old_end_byte as u32)
            }
            () => return None,
        };
        let moved = |span: Span| Span {
            start: span.start.wrapping_add(shift),
            end: span.end.wrapping_add(shift),
        };
        let start = node.span.start.wrapping_sub(shift);
        let first = flat.nodes.partition_point(|it| it.span.start < start);
        let mut twins = (first..flat.nodes.len())
            .take_while(|&it| flat.nodes[it].span.start == start)
            .filter(|&it| {
                (flat.nodes[it].kind, moved(flat.nodes[it].span)) == (node.kind, node.span)
            });
        let (Some(twin), None) = (twins.next(), twins.next()) else {
            return None;
        };
        let renumbered = |old: NodeId| old - twin as NodeId + id;
        let descendants = &flat.nodes[twin + 1..flat.nodes[twin].after as usize];
        self.flat.nodes.extend(descendants.iter().map(|it| Node {
            span: moved(it.span),
            parent: renumbered(it.parent),
            after: renumbered(it.after),
            ..*it
        }));
        self.flat.nodes[id as usize].after = self.flat.nodes.len() as NodeId;
        Some(())
    }
}
