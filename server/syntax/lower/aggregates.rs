//! Lowers the fields of struct literals and C's initialiser lists, and notes the functions that C
//! stores in fields.

use super::tags::{Match, Role, Slot};
use super::{Context, Lowering};
use crate::syntax::{Term, TermId, Usage};

impl Lowering<'_> {
    /// `name: value` in a struct literal.
    pub(super) fn initializer(&mut self, found: &Match) -> TermId {
        let field = found.get(Slot::Name).map_or(self.context.subject, |name| {
            self.member_of(self.context.subject, name)
        });
        let since = self.facts.references.len();
        let value = found
            .get(Slot::Value)
            .map_or(TermId::UNKNOWN, |value| self.visit_expecting(value, field));
        if let Some(name) = self.name_since(since) {
            self.store(field, name);
        }
        value
    }

    /// An array has the type of its elements, so only what a list holds tells it from a struct.
    pub(super) fn aggregate(&mut self, found: &Match, subject: TermId) -> TermId {
        let items = self.items(found);
        let is_struct = items
            .iter()
            .any(|&it| matches!(self.role(it), Role::Identifier | Role::Literal(_)));
        let mut last = TermId::UNKNOWN;
        for (position, &item) in (0..).zip(&items) {
            let (item, since) = (self.matched(item), self.facts.references.len());
            let field = Term::Nth {
                tuple: subject,
                position,
            };
            if item.role == Role::Aggregate {
                self.expected = if is_struct { self.push(field) } else { subject };
            }
            last = self.within(
                Context {
                    subject,
                    ..self.context
                },
                |this| this.visit_match(&item),
            );
            if !matches!(item.role, Role::Aggregate | Role::Initializer)
                && let Some(name) = self.name_since(since)
            {
                let field = self.push(field);
                self.store(field, name);
            }
        }
        if items.len() == 1 {
            last
        } else {
            TermId::UNKNOWN
        }
    }

    pub(super) fn store(&mut self, field: TermId, value: TermId) {
        if self.dialect.scoping.headers && matches!(self.facts.term(value), Term::Name { .. }) {
            self.push(Term::Stored { field, value });
        }
    }

    /// The one value that was named since there were this many references, perhaps in a cast.
    fn name_since(&self, count: usize) -> Option<TermId> {
        let mut uses = self.facts.references[count..]
            .iter()
            .filter(|it| it.usage != Usage::Type);
        let only = uses.next().filter(|it| it.usage == Usage::Value)?;
        uses.next().is_none().then_some(only.term)
    }
}
