//! Notes what only a comparison of two signatures needs: how types are written, and how each
//! parameter is passed.

use super::Lowering;
use super::tags::{Match, Role, Slot};
use crate::syntax::{Parameter, Passing, Span};

impl Lowering<'_> {
    /// With the marks that lie outside the type's own node: `ref`, `inout`, C's `*`.
    pub(super) fn parameter_type_span(&self, found: &Match) -> Span {
        let (tree, Some(written)) = (self.tree, found.get(Slot::Type)) else {
            return Span::default();
        };
        let is_mark = |&it: &u32| tree.node(it).is_named && self.role(it) == Role::Ignore;
        let mark = tree.preceding(written).next().filter(is_mark);
        let name = found
            .get(Slot::Pattern)
            .and_then(|it| tree.words(it).next_back());
        let end = name.map_or(tree.span(found.node).end, |it| tree.span(it).start);
        Span {
            start: tree.span(mark.unwrap_or(written)).start,
            end: end.max(tree.span(written).end),
        }
    }

    /// In Java and C, the type belongs to the declaration around the name.
    pub(super) fn definition_type_span(&self, found: &Match) -> Span {
        let of_declaration = || {
            let around = self.tree.ancestry(found.node).skip(1).take(3);
            let mut around = around.map(|it| self.matched(it));
            around
                .find(|it| it.role == Role::Declaration)?
                .get(Slot::Type)
        };
        let is_declared = self.context.declared_type.is_known();
        let written = (found.get(Slot::Type)).or_else(|| is_declared.then(of_declaration)?);
        written.map_or(Span::default(), |it| self.tree.span(it))
    }

    /// Applies the marks in a list of parameters, such as Python's `/` and `*`.
    pub(super) fn apply_separators(&self, function: &Match, parameters: &mut [Parameter]) {
        if !self.dialect.calls.separators {
            return;
        }
        let lists = function.all(Slot::Parameters);
        let written = lists.flat_map(|it| self.tree.named_children(it));
        let mut marks: Vec<Match> = written.map(|it| self.matched(it)).collect();
        // The receiver is written first but not listed, so count from the end.
        let mut at = parameters.len();
        while let Some(mark) = marks.pop() {
            let (before, after) = parameters.split_at_mut(at);
            if mark.has(Slot::ByPosition) {
                before
                    .iter_mut()
                    .for_each(|it| it.passing = Passing::ByPosition);
            } else if mark.has(Slot::ByName) || mark.has(Slot::Variadic) {
                after.iter_mut().for_each(|it| it.passing = Passing::ByName);
            }
            at = at.saturating_sub(usize::from(mark.role != Role::Ignore));
        }
    }
}

pub(super) fn passing(parameter: &Match) -> Passing {
    if parameter.has(Slot::ByName) {
        Passing::ByName
    } else if parameter.has(Slot::TakesBlock) {
        Passing::Block
    } else {
        Passing::Either
    }
}
