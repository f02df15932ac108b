//! Lowers the bodies of types and modules, their bases, and extensions of them.

use super::scopes::FrameKind;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Extension, Modifiers, Term, TermId, Usage};

impl Lowering<'_> {
    /// A named function type.
    pub(super) fn delegate(&mut self, index: u32, content: &Match) {
        self.inside(index, FrameKind::Members, |this| {
            this.facts.definitions[index as usize].type_parameters = this.type_parameters(content);
            this.facts.definitions[index as usize].value = this.function_type(content);
        });
    }

    pub(super) fn type_definition(&mut self, index: u32, content: &Match) {
        let outer_bases = std::mem::take(&mut self.bases);
        self.inside(index, FrameKind::Members, |this| {
            this.facts.definitions[index as usize].type_parameters = this.type_parameters(content);
            this.base(content);
            this.visit_rest(content);
            this.primary_constructor(index, content);
            this.facts.definitions[index as usize].value = this.annotation(content);
            this.visit_items(content);
            for body in content.all(Slot::Body) {
                this.children(body);
            }
        });
        let bases = std::mem::replace(&mut self.bases, outer_bases);
        let bases = self.list(&bases);
        let definition = &mut self.facts.definitions[index as usize];
        definition.bases = bases;
        if ![Slot::Body, Slot::Type, Slot::Parameters, Slot::Complete]
            .into_iter()
            .any(|slot| content.has(slot))
        {
            definition.modifiers.set(Modifiers::DECLARATION);
        }
    }

    /// Adds the `@supertype` nodes to the current type's bases.
    pub(super) fn base(&mut self, found: &Match) {
        for written in found.all(Slot::Supertype) {
            let since = self.facts.references.len();
            let base = self.within(
                Context {
                    is_type: !self.dialect.scoping.explicit_exports,
                    ..self.context
                },
                |this| this.visit(written),
            );
            let base = if found.role == Role::Base {
                self.apply_type_arguments(base, found)
            } else {
                base
            };
            if self.facts.references[since..]
                .iter()
                .all(|it| it.usage != Usage::Call)
            {
                self.reuse_reference(since, base, Usage::Base);
            }
            match self.facts.term(base) {
                Term::Unknown | Term::Named { .. } => {}
                // A mixin is searched before the superclass.
                _ if self.dialect.members.open_classes => self.bases.insert(0, base),
                _ => self.bases.push(base),
            }
        }
    }

    /// An `impl` block or extension: members that belong to a type defined elsewhere.
    pub(super) fn extension(&mut self, found: &Match) {
        let outer_bases = std::mem::take(&mut self.bases);
        self.open_frame(FrameKind::Members);
        self.type_parameters(found);
        let extension = found.get(Slot::Owner).map(|owner| self.extend(owner));
        self.base(found);
        self.visit_rest(found);
        let context = Context {
            extension,
            is_static: found.has(Slot::Static),
            ..self.context
        };
        for body in found.all(Slot::Body) {
            self.within(context, |this| this.children(body));
        }
        self.within(context, |this| this.visit_items(found));
        self.close_frame();
        let bases: Terms = std::mem::replace(&mut self.bases, outer_bases);
        if let Some(index) = extension {
            self.facts.extensions[index as usize].bases = self.list(&bases);
        }
    }

    pub(super) fn extend(&mut self, owner: NodeId) -> u32 {
        let target = self.visit_type(owner);
        self.extend_term(target)
    }

    pub(super) fn extend_term(&mut self, target: TermId) -> u32 {
        let name = self.facts.last_name_id(target).unwrap_or_default();
        // Go repeats the receiver on every method.
        let is_plain = |term| matches!(self.facts.term(term), Term::Name { .. });
        if let Some(last) = self
            .facts
            .extensions
            .last()
            .filter(|_| self.dialect.members.structural)
            && last.name == name
            && is_plain(last.target)
            && is_plain(target)
        {
            return self.facts.extensions.len() as u32 - 1;
        }
        self.facts.extensions.push(Extension {
            name,
            target,
            bases: Default::default(),
        });
        self.facts.extensions.len() as u32 - 1
    }

    pub(super) fn package(&mut self, found: &Match) {
        let Some(path) = found.get(Slot::Name) else {
            return;
        };
        let outer = self.facts.text(self.facts.package).to_owned();
        let outer = Some(&*outer).filter(|it| !it.is_empty() && found.has(Slot::Submodule));
        let words = self.tree.words(path).map(|word| self.tree.text(word));
        let parts: Vec<&str> = outer.into_iter().chain(words).collect();
        self.facts.package = self.intern(&parts.join("."));
    }
}
