//! Lowers the keys of a data file.

use super::definitions::Outline;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Nodes};
use crate::syntax::{Kind, Modifiers, Scope};

impl Lowering<'_> {
    /// Each part of a name such as `tool.ruff` is a key, and all of them hold the whole node.
    pub(super) fn define_key(&mut self, found: &Match) {
        let parts = |name: Match| match name.role {
            Role::Qualified => self.path_parts(&name).0,
            _ => Nodes::from_slice(&[name.node]),
        };
        let names: Nodes = found
            .all(Slot::Name)
            .map(|it| self.matched(it))
            .flat_map(parts)
            .collect();
        let mut context = self.context;
        for name in names {
            let outline = Outline {
                name: Some(name),
                ..Outline::of(found)
            };
            let index = self.within(context, |this| {
                this.open_definition(outline, Kind::Key, true)
            });
            let key = &mut self.facts.definitions[index as usize];
            // A key has a value, not a signature.
            (key.modifiers, key.header) = (Modifiers::NONE, Default::default());
            context = Context {
                scope: Scope::of(index),
                ..context
            };
        }
        self.within(context, |this| this.visit_all(found, Slot::Body));
    }
}
