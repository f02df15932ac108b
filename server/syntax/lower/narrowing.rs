//! Follows type tests such as `isinstance(a, B)`, which give a variable another type's members.

use super::Lowering;
use super::bindings::How;
use super::tags::{Match, Role, Slot};
use crate::syntax::tree::NodeId;
use crate::syntax::{Literal, NameId, Term, TermId};

/// A test whose branch has not ended yet.
pub(crate) struct Narrowing {
    test: NodeId,
    variable: NameId,
    before: TermId,
    proven: TermId,
    /// The variable's term within the branch.
    within: TermId,
}

impl Lowering<'_> {
    pub(super) fn narrow(&mut self, found: &Match) -> TermId {
        let proven = if found.has(Slot::Callee) {
            self.call(found, TermId::UNKNOWN)
        } else {
            self.visit_slot(found, Slot::Value);
            self.annotation(found)
        };
        let tested = found
            .get(Slot::Value)
            .filter(|&it| self.role(it) == Role::Identifier);
        if let Some(pattern) = found.get(Slot::Pattern) {
            self.bind(pattern, proven, How::Declare);
        } else if let Some(variable) = tested.map(|it| self.name_of(it))
            && let Some(before) = self
                .scopes
                .local(variable)
                .filter(|it| it.is_variable())
                .map(|it| it.term)
        {
            let within = self.join(&[proven, before], Term::All);
            self.retype(variable, before, within);
            self.narrowings.push(Narrowing {
                test: found.node,
                variable,
                before,
                proven,
                within,
            });
        }
        self.push(Term::Literal(Literal::Boolean))
    }

    /// Ends the tests in a statement. A proven type stays as a second choice, since the branch may
    /// have been the one that leaves when the test fails.
    pub(super) fn widen(&mut self, statement: NodeId) {
        while let Some(ended) = self
            .narrowings
            .pop_if(|it| self.tree.holds(statement, it.test))
        {
            let after = self.join(&[ended.before, ended.proven], Term::All);
            self.retype(ended.variable, ended.within, after);
        }
    }

    fn retype(&mut self, variable: NameId, from: TermId, to: TermId) {
        if let Some(local) = self.scopes.local(variable).filter(|it| it.term == from) {
            local.term = to;
        }
    }
}
