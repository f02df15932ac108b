//! Lowers a file's markup as one function, which is what using the component calls.

use super::Lowering;
use super::definitions::Outline;
use super::scopes::{FrameKind, LocalKind};
use super::tags::{Match, Slot};
use crate::syntax::tree::{NodeId, Tree};
use crate::syntax::{Kind, Scope, TEMPLATE, Term};

impl Lowering<'_> {
    pub(super) fn is_template(&self, block: NodeId) -> bool {
        self.dialect.markup.is_some() && self.tree.node(block).parent == Tree::ROOT
    }

    pub(super) fn define_template(&mut self, block: NodeId) {
        let outline = Outline {
            node: block,
            name: None,
            body: Some(block),
            doc: None,
        };
        let index = self.open_definition(outline, Kind::Function, true);
        self.facts.definitions[index as usize].name = self.intern(TEMPLATE);
        if self.dialect.scoping.explicit_exports {
            let template = self.push(Term::Definition(index));
            self.export_as("default", template, self.facts.definition(index).name_span);
        }
        self.inside(index, FrameKind::Function, |this| this.children(block));
    }

    pub(super) fn template_locals(&mut self, found: &Match) {
        for item in self.items(found) {
            let item = self.matched(item);
            let default = self.visit_slot(&item, Slot::Value);
            if let Some(name) = item.get(Slot::Name).map(|it| self.name_of(it)) {
                self.declare(name, default, LocalKind::Inferred);
            }
        }
    }

    /// Whether this is directly in the options of a component, which are read as a class.
    pub(super) fn is_in_options(&self) -> bool {
        self.dialect.markup.is_some()
            && self.scopes.holds_members()
            && self.context.scope != Scope::FILE
    }
}
