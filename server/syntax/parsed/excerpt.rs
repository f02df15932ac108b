//! Cuts a file down to the code around an edit, inside all that encloses it.
//!
//! Parsing a large file with an open bracket in it is slow, and so is the parse after that. The
//! excerpt tells as much in a fraction of the time.

use std::ops::Range;

use tree_sitter::InputEdit;

use crate::syntax::tree::{NodeId, Tree};

/// This much code stays on each side of an edit, and no cut is smaller.
const MARGIN: usize = 1 << 10;

/// A text before and after an edit, less the same far parts.
pub(crate) struct Excerpt {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Excerpt {
    /// `tree` is that of the text `before`. Gives nothing unless most of the text can go.
    pub(crate) fn around(
        edit: &InputEdit,
        tree: &Tree,
        before: &[u8],
        after: &[u8],
    ) -> Option<Self> {
        let near = edit.start_byte.saturating_sub(MARGIN)..edit.old_end_byte + MARGIN;
        let mut cuts = cuts_outside(&near, tree);
        cuts.sort_by_key(|cut| cut.start);
        let mut kept = Vec::new();
        let (mut from, mut edit_start) = (0, edit.start_byte);
        for cut in cuts {
            kept.extend_from_slice(before.get(from..cut.start)?);
            from = cut.end;
            if cut.end <= edit.start_byte {
                edit_start -= cut.len();
            }
        }
        kept.extend_from_slice(&before[from..]);
        let edit_end = edit_start + edit.old_end_byte - edit.start_byte;
        let typed = &after[edit.start_byte..edit.new_end_byte];
        (kept.len() < before.len() / 4).then(|| Self {
            after: [&kept[..edit_start], typed, &kept[edit_end..]].concat(),
            before: kept,
        })
    }
}

/// Runs of siblings with their separators. A list that loses some is still a list.
fn cuts_outside(near: &Range<usize>, tree: &Tree) -> Vec<Range<usize>> {
    let (start, end) = (
        |node: NodeId| tree.span(node).start as usize,
        |node: NodeId| tree.span(node).end as usize,
    );
    let (mut cuts, mut parents) = (Vec::new(), vec![Tree::ROOT]);
    while let Some(parent) = parents.pop() {
        let children: Vec<NodeId> = tree.named_children(parent).collect();
        let are_alike = |a: &NodeId, b: &NodeId| tree.node(*a).field == tree.node(*b).field;
        for list in children.chunk_by(are_alike) {
            let started = list.partition_point(|&it| start(it) <= near.start);
            let ended = list.partition_point(|&it| end(it) < near.end);
            let first = started.saturating_sub(1);
            let last = ended.clamp(first, list.len() - 1);
            let far = [
                start(list[0])..start(list[first]),
                end(list[last])..end(list[list.len() - 1]),
            ];
            cuts.extend(far.into_iter().filter(|cut| cut.len() >= MARGIN));
            let is_large = |&it: &NodeId| end(it) - start(it) > MARGIN;
            parents.extend(list[first..=last].iter().copied().filter(is_large));
        }
    }
    cuts
}
