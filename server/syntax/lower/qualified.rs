//! Lowers qualified names such as `a::b<T>::c` and `\A\B`, however their grammar nests them.

use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Nodes};
use crate::syntax::tree::NodeId;
use crate::syntax::{Term, TermId};

impl Lowering<'_> {
    pub(super) fn qualified(&mut self, found: &Match) -> TermId {
        let (parts, is_rooted) = self.path_parts(found);
        let term = self.qualified_path(&parts, is_rooted);
        let term = self.apply_type_arguments(term, found);
        if self.dialect.members.open_classes {
            self.wrap(term, Term::Qualifier)
        } else {
            term
        }
    }

    /// The parts from left to right, and whether the path starts at the root.
    pub(super) fn path_parts(&self, found: &Match) -> (Nodes, bool) {
        let (mut parts, mut is_rooted) = (Nodes::new(), found.has(Slot::Rooted));
        let mut waiting: Nodes = self.items(found).into_iter().rev().collect();
        while let Some(node) = waiting.pop() {
            let part = self.matched(node);
            if part.role == Role::Qualified {
                is_rooted |= parts.is_empty() && part.has(Slot::Rooted);
                waiting.extend(self.items(&part).into_iter().rev());
            } else {
                parts.push(node);
            }
        }
        (parts, is_rooted)
    }

    pub(super) fn qualified_path(&mut self, parts: &[NodeId], is_rooted: bool) -> TermId {
        let mut path = is_rooted.then(|| self.root_namespace());
        for (position, &node) in parts.iter().enumerate() {
            let is_type = self.context.is_type
                || position + 1 < parts.len()
                || self.dialect.members.open_classes;
            path = Some(self.within(
                Context {
                    is_type,
                    ..self.context
                },
                |this| this.path_step(path, node),
            ));
        }
        path.unwrap_or_default()
    }

    fn path_step(&mut self, path: Option<TermId>, node: NodeId) -> TermId {
        let Some(path) = path else {
            return self.visit(node);
        };
        let part = self.matched(node);
        let holder = self.wrap(path, Term::Qualifier);
        let member = self.member_of(
            holder,
            part.get(Slot::Value)
                .filter(|_| part.role == Role::Generic)
                .unwrap_or(node),
        );
        self.apply_type_arguments(member, &part)
    }
}
