//! Finds the fields and tables in which C stores a function.

use super::heritage::class_of;
use super::value::Value;
use super::{Resolver, Want};
use crate::graph::{Edge, EdgeKind, Graph, SymbolId};
use crate::syntax::{Kind, Scope, Term, TermId};

impl Graph {
    /// The field or the array in which a use of a function stores it.
    pub(crate) fn pointer_set_by(&self, edge: &Edge) -> Option<SymbolId> {
        let facts = self.facts(edge.file);
        let name = facts.first_reference_in(edge.span)?.term;
        let field = facts.terms_after(name).find_map(|it| match it {
            Term::Stored { field, value } if value == name => Some(field),
            _ => None,
        })?;
        let array = edge
            .from
            .filter(|&it| self.symbol(it).kind() == Kind::Variable);
        Resolver::new(self, edge.file).field(field).or(array)
    }

    /// Whether a use of a field or an array calls what it holds.
    pub(crate) fn calls_through(&self, edge: &Edge) -> bool {
        let facts = self.facts(edge.file);
        let is_called = |array: TermId| {
            facts.terms_after(array).any(|it| match it {
                Term::Call { callee, .. } => matches!(
                    facts.term(callee),
                    Term::Index { object, .. } | Term::Nth { tuple: object, .. } if object == array
                ),
                _ => false,
            })
        };
        edge.kind == EdgeKind::Calls
            || facts
                .first_reference_in(edge.span)
                .is_some_and(|it| is_called(it.term))
    }
}

impl Resolver<'_> {
    /// A field that is given by its name, or by its position in a struct.
    fn field(&mut self, term: TermId) -> Option<SymbolId> {
        let (tuple, position) = match self.facts(self.file).term(term) {
            Term::Nth { tuple, position } => (tuple, position),
            Term::Member { .. } => match self.place(self.file, term, Want::Value) {
                Value::Named(named) => return Some(named.symbols[0]),
                _ => return None,
            },
            _ => return None,
        };
        let holder = match self.facts(self.file).term(tuple) {
            Term::Nth { .. } => self.field(tuple).map(|it| self.load(Value::symbol(it)))?,
            _ => self.value(self.file, tuple),
        };
        let class = class_of(&holder)?;
        let members = self
            .graph
            .symbols(class.file)
            .filter(|it| it.definition.parent == Scope::of(class.index));
        let mut fields = members.filter(|it| it.kind() == Kind::Field);
        fields.nth(position as usize).map(|it| it.id)
    }
}
