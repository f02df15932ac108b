//! Walks a syntax tree that lies in one array, in source order.

use super::Span;
use super::flatten::Flat;

pub(crate) type NodeId = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: u16,
    /// The field that the node fills in its parent, or zero.
    pub field: u16,
    pub is_named: bool,
    pub is_comment: bool,
    pub span: Span,
    pub parent: NodeId,
    /// The first node after this one's descendants.
    pub after: NodeId,
}

impl Node {
    /// Whether it holds code that the parser skipped.
    pub(super) fn is_error(&self) -> bool {
        self.kind == u16::MAX
    }
}

pub(crate) struct Tree<'t> {
    pub source: &'t str,
    pub errors: u32,
    nodes: &'t [Node],
}

impl<'t> Tree<'t> {
    pub(crate) const ROOT: NodeId = 0;

    pub(crate) fn new(flat: &'t Flat, source: &'t str) -> Self {
        Self {
            source,
            errors: flat.errors,
            nodes: &flat.nodes,
        }
    }

    pub(crate) fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(crate) fn span(&self, id: NodeId) -> Span {
        self.node(id).span
    }

    pub(crate) fn text(&self, id: NodeId) -> &'t str {
        self.span(id).slice(self.source)
    }

    pub(crate) fn is_leaf(&self, id: NodeId) -> bool {
        self.node(id).after == id + 1
    }

    /// Whether the parser skipped or invented a token in some siblings.
    pub(crate) fn has_error_within(&self, first: NodeId, last: NodeId) -> bool {
        let is_error = |node: &Node| node.is_error() || node.span.start == node.span.end;
        self.errors > 0
            && self.nodes[first as usize..self.node(last).after as usize]
                .iter()
                .any(is_error)
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub(crate) fn holds(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer..self.node(outer).after).contains(&inner)
    }

    /// The children of `parent` from `first` on, comments included.
    pub(crate) fn children_from(
        &self,
        parent: NodeId,
        first: NodeId,
    ) -> impl Iterator<Item = NodeId> + '_ {
        let end = self.node(parent).after;
        let within = move |id: NodeId| (id < end).then_some(id);
        std::iter::successors(within(first), move |&id| within(self.node(id).after))
    }

    /// The children that are not comments.
    pub(crate) fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.children_from(parent, parent + 1)
            .filter(|&id| !self.node(id).is_comment)
    }

    pub(crate) fn named_children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.children(parent).filter(|&id| self.node(id).is_named)
    }

    /// The named leaves under a node: the parts of a dotted path.
    pub(crate) fn words(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        (id..self.node(id).after)
            .filter(|&it| self.is_leaf(it) && self.node(it).is_named && !self.node(it).is_comment)
    }

    /// The siblings before a node, nearest first, comments included.
    pub(crate) fn preceding(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let parent = self.node(id).parent;
        let previous = move |id: NodeId| {
            let before = id.checked_sub(1).filter(|&before| before != parent)?;
            self.ancestry(before)
                .find(|&it| self.node(it).parent == parent)
        };
        std::iter::successors(previous(id), move |&id| previous(id))
    }

    /// A node and those around it, innermost first.
    pub(crate) fn ancestry(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(id), |&id| {
            (id != Self::ROOT).then(|| self.node(id).parent)
        })
    }

    /// The innermost node that holds an offset.
    pub(crate) fn at(&self, offset: u32) -> Option<NodeId> {
        let last = self
            .nodes
            .partition_point(|node| node.span.start <= offset)
            .checked_sub(1)?;
        self.ancestry(last as NodeId)
            .find(|&id| offset < self.span(id).end)
    }

    /// Whether `later` starts on the line where `earlier` ends, or on the next.
    pub(crate) fn adjoins(&self, earlier: NodeId, later: NodeId) -> bool {
        let gap = Span {
            start: self.span(earlier).end,
            end: self.span(later).start,
        }
        .slice(self.source);
        let breaks = gap.matches('\n').count() + usize::from(self.text(earlier).ends_with('\n'));
        breaks <= 1 && gap.trim().is_empty()
    }

    pub(crate) fn is_preceded_by(&self, id: NodeId, token: &str) -> bool {
        let before = Span {
            start: 0,
            end: self.span(id).start,
        };
        before.slice(self.source).trim_end().ends_with(token)
    }

    pub(crate) fn is_followed_by(&self, id: NodeId, token: &str) -> bool {
        self.source
            .get(self.span(id).end as usize..)
            .is_some_and(|after| after.trim_start().starts_with(token))
    }

    /// Whether only white space comes before a node on its line.
    pub(crate) fn starts_line(&self, id: NodeId) -> bool {
        let before = Span {
            start: 0,
            end: self.span(id).start,
        }
        .slice(self.source);
        let before = before.trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }
}
