//! Lowers whatever gives a name a value: declarations, assignments, loops and patterns.

use super::scopes::{FrameKind, LocalKind};
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Field, Kind, Literal, Name, NameId, Scope, Term, TermId, with_stack};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum How {
    /// A new variable that takes the type of its value.
    Declare,
    /// A new variable with a written type.
    Annotate,
    Assign,
}

impl Lowering<'_> {
    pub(super) fn binding(&mut self, found: &Match) -> TermId {
        let declares = found.role == Role::Binding || self.dialect.scoping.assignment_declares;
        let mut patterns = found.all(Slot::Pattern).map(|it| self.unwrapped(it));
        if let (Some(name), None, true) = (patterns.next(), patterns.next(), declares)
            && self.role(name).is_word()
            && !self.is_blank(name)
            && let Some(defined) = self.named_value(found, name)
        {
            return defined;
        }
        let (value, how) = self.bound_value(found);
        let how = if how == How::Declare && found.role == Role::Assignment {
            How::Assign
        } else {
            how
        };
        let is_split = found.has(Slot::Split) && found.all(Slot::Pattern).count() > 1;
        for (position, pattern) in (0..).zip(found.all(Slot::Pattern)) {
            let value = if is_split {
                self.wrap(value, |tuple| Term::Nth { tuple, position })
            } else {
                value
            };
            self.bind(pattern, value, how);
        }
        value
    }

    /// The written type of a binding, or else its value.
    pub(super) fn bound_value(&mut self, found: &Match) -> (TermId, How) {
        let mut declared = self.annotation(found).or(self.context.declared_type);
        if found.has(Slot::Variadic) || (found.has(Slot::Array) && !found.has(Slot::Type)) {
            declared = self.wrap(declared, Term::Sequence);
        }
        let context = Context {
            declared_type: TermId::UNKNOWN,
            is_type: false,
            ..self.context
        };
        let value = found
            .get(Slot::Value)
            .map(|value| self.within(context, |this| this.visit_expecting(value, declared)));
        match (declared.is_known(), value.unwrap_or_default()) {
            (true, value) => (self.declared_with(declared, value), How::Annotate),
            (false, value) if found.has(Slot::Entered) => {
                (self.wrap(value, Term::Unwrap), How::Declare)
            }
            (false, value) => (value, How::Declare),
        }
    }

    /// The node inside any that only wrap it, such as parentheses.
    pub(super) fn unwrapped(&self, mut node: NodeId) -> NodeId {
        loop {
            let found = self.matched(node);
            let mut children = self.tree.named_children(node);
            node = match (found.role, children.next(), children.next()) {
                (Role::Through, Some(only), None) => only,
                (Role::Tuple, Some(only), None) if found.has(Slot::Grouping) => only,
                (Role::Same, ..) => match found.get(Slot::Value) {
                    Some(inner) if inner != node => inner,
                    _ => return node,
                },
                _ => return node,
            };
        }
    }

    pub(super) fn iteration(&mut self, found: &Match) {
        let collection = self.visit_slot(found, Slot::Value);
        let element = self.wrap(collection, Term::Element);
        let declared = self.annotation(found);
        let (value, how) = if declared.is_known() {
            (declared, How::Annotate)
        } else {
            (element, How::Declare)
        };
        // A loop's variable is no member of the file, even at its top level.
        let needs_frame = self.scopes.holds_members();
        if needs_frame {
            self.open_frame(FrameKind::Block);
        }
        // Go's first variable is an index or a key, but over a channel the element.
        for key in found.all(Slot::Alias) {
            self.bind(
                key,
                if found.has(Slot::Pattern) {
                    TermId::UNKNOWN
                } else {
                    value
                },
                how,
            );
        }
        for pattern in found.all(Slot::Pattern) {
            self.bind(pattern, value, how);
        }
        for body in found.all(Slot::Body) {
            self.visit_branch(body);
        }
        if needs_frame {
            self.close_frame();
        }
    }

    pub(super) fn match_on(&mut self, found: &Match) -> TermId {
        let subject = self.visit_slot(found, Slot::Value);
        found
            .all(Slot::Pattern)
            .for_each(|name| self.bind(name, subject, How::Declare));
        self.within(
            Context {
                subject,
                ..self.context
            },
            |this| {
                let arms: Terms = this
                    .items(found)
                    .into_iter()
                    .map(|arm| this.visit_branch(arm))
                    .collect();
                match found.has(Slot::OnSubject) {
                    true => subject,
                    false => this.join(&arms, Term::Union),
                }
            },
        )
    }

    pub(super) fn arm(&mut self, found: &Match) -> TermId {
        let subject = self.annotation(found).or(self.context.subject);
        // In a type switch, each arm gives the switch's variable its own type.
        let header = self.tree.node(found.node).parent;
        let alias = found
            .has(Slot::Type)
            .then(|| self.matched(header).get(Slot::Alias))
            .flatten();
        // In Kotlin, the tested variable itself takes that type.
        let tested = self.matched(header).get(Slot::Value).filter(|&it| {
            found.has(Slot::Type)
                && self.role(it) == Role::Identifier
                && self.dialect.members.overloads
        });
        for pattern in found.all(Slot::Pattern).chain(alias.or(tested)) {
            self.bind(pattern, subject, How::Declare);
        }
        self.visit_items(found).last().copied().unwrap_or_default()
    }

    pub(super) fn bind(&mut self, pattern: NodeId, value: TermId, how: How) {
        self.depth += 1;
        with_stack(self.depth, || {
            self.bind_match(&self.matched(pattern), value, how)
        });
        self.depth -= 1;
    }

    fn bind_match(&mut self, pattern: &Match, value: TermId, how: How) {
        match pattern.role {
            Role::Identifier | Role::Constant | Role::Label => {
                self.bind_name(pattern.node, value, how)
            }
            Role::Member | Role::OwnField | Role::Qualified => {
                self.assign_member(pattern, value, how)
            }
            Role::Tuple | Role::List => self.bind_positions(pattern, value, how),
            Role::VariantPattern => self.bind_variant(pattern, value, how),
            Role::RecordPattern | Role::Either | Role::All => {
                let record = self.annotation(pattern).or(value);
                self.items(pattern)
                    .into_iter()
                    .for_each(|item| self.bind(item, record, how));
            }
            Role::FieldPattern => self.bind_field(pattern, value, how),
            Role::Parameter | Role::Binding => {
                let (own, own_how) = self.bound_value(pattern);
                let (value, how) = if own_how == How::Annotate {
                    (own, own_how)
                } else {
                    (value.or(own), how)
                };
                pattern
                    .all(Slot::Pattern)
                    .for_each(|inner| self.bind(inner, value, how));
            }
            Role::Same => pattern
                .all(Slot::Value)
                .for_each(|inner| self.bind(inner, value, how)),
            Role::Through | Role::Spread => {
                let tree = self.tree;
                let parts = tree
                    .named_children(pattern.node)
                    .filter(|&it| self.role(it) != Role::Ignore);
                let parts: super::Nodes = parts.collect();
                let value = if parts.len() == 1 && pattern.role != Role::Spread {
                    value
                } else {
                    TermId::UNKNOWN
                };
                parts
                    .into_iter()
                    .for_each(|part| self.bind(part, value, how));
            }
            _ => _ = self.visit_match(pattern),
        }
    }

    fn bind_positions(&mut self, pattern: &Match, value: TermId, how: How) {
        let items = self.items(pattern);
        if let ([only], true) = (&items[..], pattern.has(Slot::Grouping)) {
            return self.bind(*only, value, how);
        }
        for (position, item) in (0..).zip(items) {
            let part = self.wrap(value, |tuple| Term::Nth { tuple, position });
            self.bind(item, part, how);
        }
    }

    fn bind_variant(&mut self, pattern: &Match, value: TermId, how: How) {
        let variant = pattern
            .get(Slot::Type)
            .map(|it| Name::of(self.tree.text(it)));
        if variant.is_some_and(|name| self.dialect.library.some.has(name)) {
            let inner = self.wrap(value, Term::Unwrap);
            return self
                .items(pattern)
                .into_iter()
                .for_each(|item| self.bind(item, inner, how));
        }
        let payload = self.annotation(pattern);
        self.bind_positions(pattern, payload, how);
    }

    fn bind_field(&mut self, pattern: &Match, record: TermId, how: How) {
        let name_node = pattern.get(Slot::Name).unwrap_or(pattern.node);
        let field = self.member_of(record, name_node);
        self.visit_slot(pattern, Slot::Value);
        match pattern.get(Slot::Pattern) {
            Some(inner) => self.bind(inner, field, how),
            None => self.bind_name(name_node, field, how),
        }
    }

    /// `_` discards a value, except where it is an ordinary name.
    fn is_blank(&self, name: NodeId) -> bool {
        self.tree.text(name) == "_" && !self.dialect.members.assignment_adds_fields
    }

    fn bind_name(&mut self, node: NodeId, value: TermId, how: How) {
        if self.is_blank(node) {
            return;
        }
        let scoping = &self.dialect.scoping;
        if scoping.capitalised_patterns_match
            && self.tree.text(node).starts_with(char::is_uppercase)
        {
            self.identifier(node, true);
            return;
        }
        let name = self.name_of(node);
        if how == How::Assign && self.reassign(name, value) {
            return;
        }
        if how == How::Assign && !scoping.assignment_declares {
            self.identifier(node, false);
        } else if self.scopes.holds_members() {
            self.define_destructured(node, value);
        } else {
            self.declare(
                name,
                value,
                if how == How::Annotate {
                    LocalKind::Declared
                } else {
                    LocalKind::Inferred
                },
            );
        }
    }

    /// Gives a local a new value, and says whether there was one. After an assignment in another
    /// branch, it may hold either value.
    fn reassign(&mut self, name: NameId, value: TermId) -> bool {
        let (branch, is_null) = (
            self.context.branch,
            self.facts.term(value) == Term::Literal(Literal::Null),
        );
        let is_dynamic = self.dialect.members.assignment_adds_fields;
        let Some(local) = self.assignable(name) else {
            return false;
        };
        let before = local.term;
        if local.kind != LocalKind::Inferred || is_null || (before.is_known() && !is_dynamic) {
            return true;
        }
        let term = match std::mem::replace(&mut local.branch, branch) == branch {
            true => value,
            false => self.join(&[value, before], Term::Union),
        };
        if let Some(local) = self.assignable(name) {
            local.term = term;
        }
        true
    }

    fn assignable(&mut self, name: NameId) -> Option<&mut super::scopes::Local> {
        match self.dialect.scoping.assignment_declares {
            true => self.scopes.own_local(name),
            false => self.scopes.local(name),
        }
    }

    /// `self.name = value` also declares the field, where the language says so.
    fn assign_member(&mut self, target: &Match, value: TermId, how: How) {
        let member = self.visit_match(target);
        self.store(member, value);
        if let Term::Member { object, name } = self.facts.term(member)
            && let Term::This(scope) = self.facts.term(object)
            && self.dialect.members.assignment_adds_fields
            && let Some(owner) = self.field_owner(scope)
        {
            self.facts.fields.push(Field {
                owner,
                name,
                value,
                is_annotated: how == How::Annotate,
            });
        }
    }

    /// The class around a method, or else a function that is used as a constructor.
    fn field_owner(&self, scope: Scope) -> Option<u32> {
        let is_owner = |&index: &u32| {
            let definition = self.facts.definition(index);
            definition.kind.is_type()
                || definition.kind == Kind::Module
                || (definition.kind == Kind::Function
                    && self
                        .facts
                        .text(definition.name)
                        .starts_with(char::is_uppercase))
        };
        self.facts.ancestry(scope).find(is_owner)
    }
}
