//! Opens definitions of every kind, and lowers variables.

use super::bindings::How;
use super::scopes::FrameKind;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering};
use crate::syntax::tree::NodeId;
use crate::syntax::{Definition, Kind, Modifiers, NameId, Scope, Term, TermId};

/// The nodes that make up a definition.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    /// The declaration, without the wrappers and attributes around it.
    pub node: NodeId,
    pub name: Option<NodeId>,
    pub body: Option<NodeId>,
    pub doc: Option<NodeId>,
}

impl Outline {
    pub(crate) fn named(name: NodeId) -> Self {
        Self {
            node: name,
            name: Some(name),
            body: None,
            doc: None,
        }
    }

    pub(crate) fn of(found: &Match) -> Self {
        let body = found.get(Slot::Body).or(found.get(Slot::Value));
        Self {
            node: found.node,
            name: found.get(Slot::Name),
            body,
            doc: found.get(Slot::Doc),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn definition(&mut self, found: &Match, kind: Kind) -> TermId {
        // A skipped branch is one token in fingerprints, so only its calls are taken.
        if self.is_in_skipped_branch(found.node) {
            return self.lambda(found, TermId::UNKNOWN);
        }
        if kind == Kind::Function
            && let Some(call) = self.assigning_macro(found)
        {
            return call;
        }
        if found.has(Slot::TopLevel) && !self.scopes.holds_members() {
            self.visit_slot(found, Slot::Owner);
            return self.lambda(found, TermId::UNKNOWN);
        }
        let name = found
            .get(Slot::Name)
            .map(|it| self.matched(it))
            .filter(|it| {
                it.role == Role::Qualified
                    && kind != Kind::Suite
                    && (kind != Kind::Module || self.dialect.members.open_classes)
            });
        match name.as_ref().map(|it| self.path_parts(it).0).as_deref() {
            Some([owner @ .., name]) => self.define_within(owner, *name, found, kind),
            _ => self.define_as(Outline::of(found), found, kind, true),
        }
    }

    fn is_in_skipped_branch(&self, node: NodeId) -> bool {
        let is_branch = |it| self.grammar.kind(self.tree.node(it).kind).is_skipped_branch;
        self.dialect.parsing.skipped_branch.is_some() && self.tree.ancestry(node).any(is_branch)
    }

    /// `void A::f() {}` adds to `A`, and `class A::B` is a class inside it.
    fn define_within(
        &mut self,
        owner: &[NodeId],
        name: NodeId,
        found: &Match,
        kind: Kind,
    ) -> TermId {
        let outline = Outline {
            name: Some(name),
            ..Outline::of(found)
        };
        let mut context = self.context;
        if self.dialect.members.open_classes {
            for &part in owner {
                let index = self.within(context, |this| {
                    this.open_definition(
                        Outline {
                            name: Some(part),
                            ..outline
                        },
                        Kind::Module,
                        true,
                    )
                });
                self.facts.definitions[index as usize]
                    .modifiers
                    .set(Modifiers::DECLARATION);
                context.scope = Scope::of(index);
            }
        } else {
            let target = self.within(
                Context {
                    is_type: true,
                    ..context
                },
                |this| this.qualified_path(owner, false),
            );
            context.extension = Some(self.extend_term(target));
        }
        self.within(context, |this| this.define_as(outline, found, kind, true))
    }

    /// Defines what `content` holds under the name and extent in `outline`; the two differ in
    /// `const f = () => {}`. Unless `is_bound`, no scope gets the name.
    pub(super) fn define_as(
        &mut self,
        outline: Outline,
        content: &Match,
        kind: Kind,
        is_bound: bool,
    ) -> TermId {
        let extension = content.get(Slot::Owner).map(|owner| self.extend(owner));
        let context = Context {
            extension: extension.or(self.context.extension),
            ..self.context
        };
        let index = self.within(context, |this| {
            this.open_definition(outline, kind, is_bound)
        });
        let type_span = self.definition_type_span(content);
        let definition = &mut self.facts.definitions[index as usize];
        definition.type_span = type_span;
        for (slot, modifier) in [
            (Slot::Static, Modifiers::STATIC),
            (Slot::Singleton, Modifiers::SINGLETON),
            (Slot::ReadOnly, Modifiers::READ_ONLY),
            (Slot::Explicit, Modifiers::EXPLICIT),
        ] {
            if content.has(slot) {
                definition.modifiers.set(modifier);
            }
        }
        let term = self.push(Term::Definition(index));
        if is_bound
            && extension.is_none()
            && outline.name.is_some()
            && !self.scopes.holds_members()
            && !matches!(kind, Kind::Test | Kind::Suite)
        {
            self.declare_definition(self.facts.definition(index).name, term);
        }
        match kind {
            Kind::Test | Kind::Suite => self.inside(index, FrameKind::Function, |this| {
                this.visit_all(content, Slot::Body)
            }),
            Kind::Variable | Kind::Field => self.variable(index, content),
            Kind::Type if content.has(Slot::Delegate) => self.delegate(index, content),
            _ if kind.is_function() || kind == Kind::Macro => self.function(index, content),
            _ => self.type_definition(index, content),
        }
        // A class without a name is its one instance, except where classes are values.
        let is_object = kind == Kind::Class
            && outline.name.is_none()
            && !self.dialect.scoping.explicit_exports
            && !self.context.is_type;
        if is_object {
            self.push(Term::Instance(term))
        } else {
            term
        }
    }

    pub(super) fn open_definition(&mut self, outline: Outline, kind: Kind, is_bound: bool) -> u32 {
        let mut definition = Definition {
            name: outline
                .name
                .map_or(NameId::EMPTY, |name| self.definition_name(name)),
            kind,
            parent: self.context.scope,
            extension: self.context.extension,
            ..Definition::default()
        };
        let index = self.facts.definitions.len() as u32;
        self.measure(&mut definition, outline, index);
        if !is_bound
            || matches!(kind, Kind::Test | Kind::Suite)
            || (!self.scopes.holds_members() && definition.extension.is_none())
        {
            definition.modifiers.set(Modifiers::LOCAL);
        }
        if self.context.is_fallback {
            definition.modifiers.set(Modifiers::FALLBACK);
        }
        if self.context.is_static {
            definition.modifiers.set(Modifiers::STATIC);
        }
        definition.kind = self.refined_kind(&definition);
        match definition.kind {
            Kind::Test => definition.modifiers.set(Modifiers::TEST),
            Kind::Function | Kind::Method | Kind::Suite => {
                definition
                    .modifiers
                    .set(self.dialect.functions.of(self.facts.text(definition.name)));
            }
            _ => {}
        }
        self.facts.definitions.push(definition);
        index
    }

    fn definition_name(&mut self, node: NodeId) -> NameId {
        let name = self.name_of(node);
        let sigil = &self.dialect.members.field_sigil;
        match self.tree.text(node).strip_prefix(sigil) {
            Some(bare) if !sigil.is_empty() && self.context.scope != Scope::FILE => {
                self.intern(bare)
            }
            _ => name,
        }
    }

    /// A function in a type is a method, and a variable there a field.
    fn refined_kind(&self, definition: &Definition) -> Kind {
        let is_local = definition.modifiers.has(Modifiers::LOCAL);
        let is_in_mixin = self.dialect.members.open_classes
            && definition.parent != Scope::FILE
            && definition.kind.is_function();
        let is_member = !is_local
            && (is_in_mixin || self.facts.is_in_type(definition) || definition.extension.is_some());
        let is_constructor = || {
            let owner = self.facts.extension(definition).map(|it| it.name);
            let owner = owner.or(definition
                .parent
                .definition()
                .map(|it| self.facts.definition(it).name));
            let members = &self.dialect.members;
            members.constructors.has(self.facts.name(definition.name))
                || (members.overloads && owner == Some(definition.name))
        };
        match definition.kind {
            Kind::Function | Kind::Method if is_member && is_constructor() => Kind::Constructor,
            Kind::Function | Kind::Method
                if is_member && definition.modifiers.has(Modifiers::PROPERTY) =>
            {
                Kind::Property
            }
            Kind::Function if is_member => Kind::Method,
            Kind::Variable if is_member => Kind::Field,
            kind => kind,
        }
    }

    pub(super) fn define_nameless(&mut self, body: NodeId, kind: Kind) -> u32 {
        self.open_definition(
            Outline {
                node: body,
                name: None,
                body: Some(body),
                doc: None,
            },
            kind,
            false,
        )
    }

    /// Defines `name = value` if it is a member of a file or type, or if it names a function or class.
    pub(super) fn named_value(&mut self, binding: &Match, name: NodeId) -> Option<TermId> {
        let value = binding
            .get(Slot::Value)
            .map(|it| self.matched(self.unwrapped(it)));
        let outline = Outline {
            name: Some(name),
            ..Outline::of(binding)
        };
        if let Some(content) = &value
            && let Some(kind) = self
                .literal_kind(content)
                .filter(|_| self.dialect.scoping.explicit_exports)
        {
            let expected = self.annotation(binding);
            return Some(self.define_literal(outline, content, kind, expected, true));
        }
        let is_import = value.is_some_and(|value| self.is_required(value));
        (self.scopes.holds_members() && !is_import)
            .then(|| self.define_as(outline, binding, Kind::Variable, true))
    }

    /// The kind of definition that a function or class expression makes once it has a name.
    pub(super) fn literal_kind(&self, value: &Match) -> Option<Kind> {
        match value.role {
            Role::Lambda => Some(Kind::Function),
            Role::Definition(Kind::Class) => Some(Kind::Class),
            _ => None,
        }
    }

    pub(super) fn define_literal(
        &mut self,
        outline: Outline,
        content: &Match,
        kind: Kind,
        expected: TermId,
        is_bound: bool,
    ) -> TermId {
        self.expected = expected;
        self.define_as(
            Outline {
                body: content.get(Slot::Body),
                ..outline
            },
            content,
            kind,
            is_bound,
        )
    }

    /// One of the names in `a, b = value` at the top of a file or type.
    pub(super) fn define_destructured(&mut self, name: NodeId, value: TermId) {
        if matches!(self.facts.term(self.facts.root(value)), Term::Module { .. }) {
            return self.import_required(name, value);
        }
        let is_own =
            |&it: &NodeId| it != name && !matches!(self.role(it), Role::Through | Role::Same);
        let parent = self
            .tree
            .ancestry(name)
            .find(is_own)
            .filter(|&it| matches!(self.role(it), Role::Declaration | Role::Binding));
        let is_alone = |&it: &NodeId| {
            let found = self.matched(it);
            self.items(&found).len() + found.all(Slot::Pattern).count() == 1
        };
        let node = parent.filter(is_alone).unwrap_or(name);
        let index = self.open_definition(
            Outline {
                node,
                name: Some(name),
                body: None,
                doc: None,
            },
            Kind::Variable,
            true,
        );
        self.facts.definitions[index as usize].value = value;
    }

    fn variable(&mut self, index: u32, content: &Match) {
        let context = Context {
            scope: Scope::of(index),
            extension: None,
            is_static: false,
            ..self.context
        };
        let (value, how) = self.within(context, |this| {
            this.open_frame(FrameKind::Block);
            let bound = this.bound_value(content);
            this.visit_all(content, Slot::Body);
            this.close_frame();
            bound
        });
        let definition = &mut self.facts.definitions[index as usize];
        definition.value = value;
        if how == How::Annotate {
            definition.modifiers.set(Modifiers::ANNOTATED);
        }
    }

    /// Visits the children that hold nothing of a slot: attributes, `throws`, initialisers.
    pub(super) fn visit_rest(&mut self, found: &Match) {
        let tree = self.tree;
        for child in tree.named_children(found.node) {
            if !found.slots().any(|(slot, node)| {
                tree.holds(child, node) || (slot == Slot::Items && node == found.node)
            }) {
                self.visit(child);
            }
        }
    }
}
