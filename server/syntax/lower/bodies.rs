//! After an edit inside one function, copies what the other functions' bodies gave before.
//!
//! Invariant: the body of an outermost function only appends to the facts, and changes nothing that
//! the code after it can see. So an edit inside one only moves what comes later.

use tree_sitter::InputEdit;

use super::Lowering;
use super::moves::{Moves, Shift, Sizes};
use crate::syntax::tokens::{Tokens, Written};
use crate::syntax::tree::{NodeId, Tree};
use crate::syntax::{FileFacts, TermId};

/// What a lowering leaves for the next one.
#[derive(Clone)]
pub(crate) struct Lowered {
    /// As they were appended, before any is sorted or dropped.
    pub(super) facts: FileFacts,
    pub(super) tokens: Tokens,
    pub(super) bodies: Vec<Body>,
}

/// The body of an outermost function, and what it added to the facts.
#[derive(Clone, Copy)]
pub(super) struct Body {
    node: NodeId,
    start: Sizes,
    end: Sizes,
    value: TermId,
}

/// An earlier lowering of a tree that differs from this one only inside one body.
#[derive(Clone, Copy)]
pub(crate) struct Earlier<'a> {
    pub(super) lowered: &'a Lowered,
    edited: usize,
    bytes: Shift,
    nodes: Shift,
}

impl<'a> Earlier<'a> {
    /// `lowered` is that of `old`, which `edit` made into `new`.
    pub(crate) fn new(
        lowered: &'a Lowered,
        old: &Tree,
        edit: &InputEdit,
        new: &Tree,
    ) -> Option<Self> {
        let holds_edit = |body: &Body| {
            let after = old.node(body.node).after;
            old.span(body.node - 1).end as usize <= edit.start_byte
                && (after == old.len() || edit.old_end_byte <= old.span(after).start as usize)
        };
        let edited = lowered.bodies.iter().position(holds_edit)?;
        let body = lowered.bodies[edited].node;
        let nodes = Shift {
            old: old.node(body).after,
            new: (body < new.len()).then(|| new.node(body).after)?,
        };
        let bytes = Shift {
            old: edit.old_end_byte as u32,
            new: edit.new_end_byte as u32,
        };
        let is_kept = |id: NodeId| {
            let (was, now) = (old.node(id), new.node(nodes.of(id)));
            (was.kind, was.field, nodes.of(was.after)) == (now.kind, now.field, now.after)
                && (old.holds(id, body) || bytes.span(was.span) == now.span)
        };
        let is_alike = (nodes.of(old.len()), old.errors) == (new.len(), new.errors)
            && (0..=body).chain(nodes.old..old.len()).all(is_kept);
        is_alike.then_some(Self {
            lowered,
            edited,
            bytes,
            nodes,
        })
    }

    /// The tokens of the bodies that did not change, under their new nodes.
    pub(super) fn tokens(&self) -> impl Iterator<Item = (NodeId, Written<'a>)> {
        let Lowered { tokens, bodies, .. } = self.lowered;
        let edited = bodies[self.edited].node;
        let kept = bodies.iter().filter(move |body| body.node != edited);
        kept.map(|body| (self.nodes.of(body.node), tokens.written(body.node)))
    }
}

impl Lowering<'_> {
    /// Has `lower` give the value of an outermost function's body, unless an earlier lowering did.
    pub(super) fn outermost_body(
        &mut self,
        node: NodeId,
        lower: impl FnOnce(&mut Self) -> TermId,
    ) -> TermId {
        let start = Sizes::of(&self.facts);
        let value = self.copy_body(node, start).unwrap_or_else(|| {
            let outer = (
                std::mem::take(&mut self.bases),
                std::mem::take(&mut self.narrowings),
            );
            let value = lower(self);
            (self.bases, self.narrowings) = outer;
            value
        });
        self.bodies.push(Body {
            node,
            start,
            end: Sizes::of(&self.facts),
            value,
        });
        value
    }

    fn copy_body(&mut self, node: NodeId, start: Sizes) -> Option<TermId> {
        let position = self.bodies.len();
        let earlier = self.earlier.filter(|it| it.edited != position)?;
        let Lowered { facts, bodies, .. } = earlier.lowered;
        let old_end = bodies[earlier.edited].end;
        let new_end = self.bodies.get(earlier.edited).map_or(old_end, |it| it.end);
        let moves = Moves {
            old: old_end,
            new: new_end,
            bytes: earlier.bytes,
        };
        let is_in_step =
            |body: &&Body| earlier.nodes.of(body.node) == node && moves.sizes(body.start) == start;
        // A rule of the query can look into a body, and so give the code around it another role.
        let Some(body) = bodies.get(position).filter(is_in_step) else {
            self.earlier = None;
            return None;
        };
        moves.copy(facts, body.start, body.end, &mut self.facts);
        Some(moves.term(body.value))
    }

    /// Whether each body whose tokens were copied had its facts copied too.
    pub(super) fn has_kept_step(&self) -> bool {
        self.earlier
            .is_some_and(|it| it.lowered.bodies.len() == self.bodies.len())
    }
}
