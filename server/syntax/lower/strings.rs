//! Keeps the strings that may be part of a URL or the name of a route, and how they are put together.

use super::tags::{Match, Role};
use super::{Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Literal, Methods, Purpose, Span, Term, TermId, literals};

/// A longer string is prose or data.
const LONGEST: usize = 160;

impl Lowering<'_> {
    /// `values` are those of the items that it interpolates.
    pub(super) fn string(&mut self, found: &Match, values: &[TermId]) -> TermId {
        let (tree, whole) = (self.tree, self.tree.span(found.node));
        let written = tree.text(found.node).trim_start_matches(['$', '@']);
        let content = literals::open(written, false).1;
        if !written.ends_with(['"', '\'', '`']) || written.len() < 2 {
            return self.push(Term::Literal(Literal::String));
        }
        let (start, tick) = (
            whole.end - written.len() as u32,
            u32::from(written.starts_with('`')),
        );
        let (mut from, end) = (
            start + content.start as u32 + tick,
            start + content.end as u32 - tick,
        );
        if values.is_empty() {
            let text = self.text_term(Span { start: from, end }.slice(tree.source));
            return text.unwrap_or_else(|| self.push(Term::Literal(Literal::String)));
        }
        let value = self.push(Term::Literal(Literal::String));
        if written.len() > 2 * LONGEST {
            return value;
        }
        let mut parts = Terms::new();
        for (item, &item_value) in self.items(found).into_iter().zip(values) {
            let before = Span {
                start: from,
                end: tree.span(item).start,
            }
            .slice(tree.source);
            // PHP's braces lie outside the item.
            let Some(text) = self.text_term(before.trim_start_matches('}').trim_end_matches('{'))
            else {
                return value;
            };
            parts.extend([text, self.argument_or(item, item_value)]);
            from = tree.span(item).end;
        }
        let rest = Span { start: from, end }.slice(tree.source);
        parts.push(
            self.text_term(rest.trim_start_matches('}'))
                .unwrap_or_default(),
        );
        let parts = self.list(&parts);
        self.push(Term::Joined { parts, value })
    }

    /// `a + b`, which otherwise stands for `value`, if it may join two strings.
    pub(super) fn concatenation(
        &mut self,
        found: &Match,
        sides: &[TermId],
        value: TermId,
    ) -> TermId {
        let &[left, right] = sides else {
            return value;
        };
        let is_named = |it| matches!(self.facts.term(it), Term::Name { .. } | Term::Member { .. });
        let is_path = is_named(right) || self.is_string_type(right);
        if !(self.is_text(left) || self.is_text(right) || (is_named(left) && is_path)) {
            return value;
        }
        let nodes = self.items(found);
        let parts = [
            self.argument_or(nodes[0], left),
            self.argument_or(nodes[1], right),
        ];
        let parts = self.list(&parts);
        self.push(Term::Joined { parts, value })
    }

    /// A written type hides the value, so this keeps a string or a router beside it.
    pub(super) fn declared_with(&mut self, declared: TermId, value: TermId) -> TermId {
        let last = self.facts.wirings.last().filter(|it| it.call == value);
        let is_router = last.is_some_and(|it| self.facts.rule_of(it).role == Purpose::Router);
        let is_string = || match self.facts.last_name_id(declared) {
            Some(_) => self.is_string_type(declared),
            // Some languages' own types have no name.
            None => {
                matches!(self.facts.term(declared), Term::Instance(it) if matches!(self.facts.term(it), Term::Literal(_)))
            }
        };
        if !value.is_known() || !(self.is_text(value) || is_router || is_string()) {
            return declared;
        }
        let parts = self.list(&[value]);
        self.push(Term::Joined {
            parts,
            value: declared,
        })
    }

    fn is_string_type(&self, term: TermId) -> bool {
        let name = self.facts.last_name_id(term).map(|it| self.facts.text(it));
        matches!(name, Some("str" | "string" | "String"))
    }

    pub(super) fn text_term(&mut self, text: &str) -> Option<TermId> {
        let is_kept = text.len() <= LONGEST && !Methods::split_off(text).1.contains([' ', '\n']);
        let name = is_kept.then(|| self.intern(text))?;
        Some(self.push(Term::Text(name)))
    }

    pub(super) fn is_text(&self, term: TermId) -> bool {
        matches!(self.facts.term(term), Term::Text(_) | Term::Joined { .. })
    }

    /// Stands for what the caller passes, if the node is a parameter of the current function.
    pub(super) fn argument_or(&mut self, node: NodeId, value: TermId) -> TermId {
        let (scope, word) = (self.context.scope, self.unwrapped(node));
        let (Some(function), Role::Identifier) = (scope.definition(), self.role(word)) else {
            return value;
        };
        let mut parameters = self
            .facts
            .parameters(self.facts.definition(function))
            .iter();
        match parameters.position(|it| self.facts.text(it.name) == self.tree.text(word)) {
            Some(at) if !self.is_text(value) => self.push(Term::Argument {
                scope,
                position: at as u32,
            }),
            _ => value,
        }
    }
}
