//! Lowers object literals and object types, whose functions are definitions.

use super::definitions::Outline;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::{Kind, Modifiers, NameId, Term, TermId};

/// A larger object is data, and only its functions are kept.
const MOST_ENTRIES: usize = 64;

impl Lowering<'_> {
    pub(super) fn record(&mut self, found: &Match, expected: TermId) -> TermId {
        let mut entries = Terms::new();
        for item in self.items(found) {
            let item = self.matched(item);
            let (name, value) = self.record_item(&item, expected);
            let is_function = matches!(self.facts.term(value), Term::Definition(_));
            if is_function || entries.len() < MOST_ENTRIES {
                entries.push(self.push(Term::Named { name, value }));
            }
        }
        let entries = self.list(&entries);
        self.push(Term::Record(entries))
    }

    /// A spread or a call signature has no name.
    fn record_item(&mut self, item: &Match, record: TermId) -> (NameId, TermId) {
        let name = item
            .get(Slot::Name)
            .or(item.get(Slot::Pattern))
            .map_or(NameId::EMPTY, |it| self.name_of(it));
        let expected = match self.takes_a_type(item) {
            true => self.wrap(record, |object| Term::Member { object, name }),
            false => TermId::UNKNOWN,
        };
        self.expected = expected;
        match item.role {
            Role::Identifier => {
                let value = self.visit_match(item);
                if let Term::Definition(index) = self.facts.term(value) {
                    self.facts.definitions[index as usize]
                        .modifiers
                        .set(Modifiers::HANDED_OUT);
                }
                (self.name_of(item.node), value)
            }
            Role::Spread => (name, self.visit_slot(item, Slot::Value)),
            Role::CallSignature => (name, self.function_type(item)),
            Role::Binding if self.is_in_type_alias() => {
                let outline = Outline {
                    name: item.get(Slot::Pattern),
                    ..Outline::of(item)
                };
                (name, self.define_as(outline, item, Kind::Field, true))
            }
            Role::Binding => (name, self.bound_value(item).0),
            Role::Definition(_) if self.context.is_argument => {
                self.expected = TermId::UNKNOWN;
                (name, self.lambda(item, expected))
            }
            Role::Definition(kind) => (
                name,
                self.define_as(Outline::of(item), item, as_member(kind), false),
            ),
            _ => (name, self.visit_match(item)),
        }
    }

    /// Whether an entry is or may hold a function, whose parameters have the types that its place expects.
    fn takes_a_type(&self, item: &Match) -> bool {
        let value = item.get(Slot::Value).filter(|_| item.role == Role::Entry);
        matches!(
            value.map_or(item.role, |it| self.role(it)),
            Role::Lambda | Role::Record | Role::List | Role::Definition(Kind::Method)
        )
    }

    fn is_in_type_alias(&self) -> bool {
        let around = self
            .context
            .scope
            .definition()
            .map(|it| self.facts.definition(it).kind);
        around == Some(Kind::Type) && self.scopes.holds_members()
    }

    /// The value of `key: value`.
    pub(super) fn entry(&mut self, found: &Match, expected: TermId) -> TermId {
        let Some(written) = found.get(Slot::Value) else {
            return TermId::UNKNOWN;
        };
        let value = self.matched(self.unwrapped(written));
        match self
            .literal_kind(&value)
            .filter(|_| found.has(Slot::Name) && !self.context.is_argument)
        {
            Some(kind) => {
                let kind = as_member(kind);
                self.define_literal(
                    Outline::of(found),
                    &value,
                    kind,
                    expected,
                    self.is_in_options(),
                )
            }
            None if self.is_in_options() => {
                let context = Context {
                    is_argument: true,
                    ..self.context
                };
                self.within(context, |this| this.visit(written))
            }
            None => self.visit_expecting(written, expected),
        }
    }
}

fn as_member(kind: Kind) -> Kind {
    match kind {
        Kind::Function => Kind::Method,
        other => other,
    }
}
