//! Lowers type parameters and their bounds.

use super::scopes::{FrameKind, LocalKind};
use super::tags::{Match, Role, Slot};
use super::{Lowering, Nodes, Terms};
use crate::syntax::{List, NameId, Term, TermId};

impl Lowering<'_> {
    /// C++ writes type parameters above the definition that has them.
    pub(super) fn template(&mut self, found: &Match) {
        self.open_frame(if self.scopes.holds_members() {
            FrameKind::Members
        } else {
            FrameKind::Block
        });
        self.template = self.type_parameters(found);
        self.visit_items(found);
        self.template = List::EMPTY;
        self.close_frame();
    }

    /// Declares the type parameters, and applies any `where` clause to them.
    pub(super) fn type_parameters(&mut self, found: &Match) -> List {
        let tree = self.tree;
        let mut declared = Terms::from_slice(self.facts.list(std::mem::take(&mut self.template)));
        for node in found
            .all(Slot::TypeParameters)
            .flat_map(|list| tree.named_children(list))
        {
            let parameter = self.matched(self.unwrapped(node));
            if matches!(parameter.role, Role::TypeParameter | Role::Identifier) {
                let terms = self.type_parameter(&parameter);
                declared.extend(terms);
            } else if parameter.role == Role::Base {
                self.base(&parameter);
            }
        }
        self.list(&declared)
    }

    /// A type parameter that is a value, as `TypeVar("T", bound=B)` is, or a clause on its own.
    pub(super) fn type_variable(&mut self, found: &Match) -> TermId {
        if !self.dialect.members.explicit_self {
            self.type_parameter(found);
            return TermId::UNKNOWN;
        }
        let name = found
            .get(Slot::Name)
            .map_or(NameId::EMPTY, |it| self.name_of(it));
        let bound = found
            .get(Slot::Type)
            .map_or(TermId::UNKNOWN, |it| self.visit_type(it));
        self.push(Term::TypeParameter { name, bound })
    }

    pub(super) fn type_parameter(&mut self, found: &Match) -> Terms {
        let names: Nodes = if found.role == Role::Identifier {
            [found.node].into_iter().collect()
        } else {
            found.all(Slot::Name).collect()
        };
        let mut terms = Terms::new();
        for name in names {
            let name = self.name_of(name);
            let known = self
                .scopes
                .local(name)
                .filter(|it| it.kind == LocalKind::TypeParameter)
                .map(|it| it.term);
            if found.has(Slot::BoundsOnly) {
                terms.extend(known);
            } else {
                terms.push(self.push(Term::TypeParameter {
                    name,
                    bound: TermId::UNKNOWN,
                }));
                self.declare(name, terms[terms.len() - 1], LocalKind::TypeParameter);
            }
        }
        let mut bounds: Terms = found
            .all(Slot::Type)
            .map(|bound| self.visit_type(bound))
            .collect();
        for &term in &terms {
            if let Term::TypeParameter { name, bound } = self.facts.term(term) {
                bounds.push(bound);
                self.facts.terms[term.0 as usize] = Term::TypeParameter {
                    name,
                    bound: self.join(&bounds, Term::All),
                };
            }
        }
        if found.has(Slot::BoundsOnly) {
            Terms::new()
        } else {
            terms
        }
    }
}
