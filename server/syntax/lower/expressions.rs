//! Lowers expressions and types, other than calls, closures and records.

use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{List, Literal, Term, TermId, Usage};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, found: &Match, expected: TermId) -> TermId {
        let scope = self.context.scope;
        match found.role {
            Role::Identifier if self.dialect.scoping.bare_calls => self.bare_word(found.node),
            Role::Identifier => self.identifier(
                found.get(Slot::Name).unwrap_or(found.node),
                self.context.is_type,
            ),
            Role::Constant => {
                let name = self.within(
                    Context {
                        is_type: true,
                        ..self.context
                    },
                    |this| this.identifier(found.node, true),
                );
                self.wrap(name, Term::Qualifier)
            }
            Role::Qualified => self.qualified(found),
            Role::Member | Role::OwnField | Role::ExpectedMember | Role::SubjectMember => {
                self.member(found, expected)
            }
            Role::Call | Role::New => self.call(found, expected),
            Role::MacroCall => self.macro_call(found),
            Role::Tokens => self.scan_tokens(found.node),
            Role::Argument => self.named_argument(found, expected),
            Role::Spread => {
                let value = self.visit_slot(found, Slot::Value);
                self.push(Term::Spread(value))
            }
            Role::This => self.this(),
            Role::Super => self.push(Term::Super(scope)),
            Role::SelfType => self.push(Term::SelfType(scope)),
            Role::Lambda => self.lambda_or_handler(found, expected),
            Role::FunctionType => self.function_type(found),
            Role::Record => self.record(found, expected),
            Role::Entry => self.entry(found, expected),
            Role::Narrow => self.narrow(found),
            Role::Cast => self.cast(found, expected),
            Role::Initializer => self.initializer(found),
            Role::Same => found
                .get(Slot::Value)
                .map_or(TermId::UNKNOWN, |it| self.visit_expecting(it, expected)),
            Role::Unwrap => self.wrap_slot(found, Term::Unwrap),
            Role::Element => self.wrap_slot(found, Term::Element),
            Role::TypeOf if found.has(Slot::Type) => {
                let instance = self.annotation(found);
                self.wrap(instance, Term::TypeOf)
            }
            Role::TypeOf => self.within(
                Context {
                    is_type: false,
                    ..self.context
                },
                |this| this.wrap_slot(found, Term::TypeOf),
            ),
            Role::Index => self.index(found),
            Role::Generic => self.generic(found),
            Role::Either => self.either(found, expected),
            Role::All => {
                let parts = self.visit_items(found);
                self.join(&parts, Term::All)
            }
            Role::Sum => self.sum(found),
            Role::Concatenation => {
                let sides = self.visit_items(found);
                self.concatenation(found, &sides, TermId::UNKNOWN)
            }
            Role::List | Role::Map => self.collection(found, expected),
            Role::Tuple => self.tuple(found),
            Role::Literal(literal) => self.literal(found, literal),
            _ => TermId::UNKNOWN,
        }
    }

    pub(super) fn identifier(&mut self, node: NodeId, skips_variables: bool) -> TermId {
        let name = self.name_of(node);
        self.use_name(name, self.tree.span(node), skips_variables)
    }

    /// TypeScript can declare `this` as a parameter.
    fn this(&mut self) -> TermId {
        let name = self.intern("this");
        let declared = self.scopes.own_local(name).map(|local| local.term);
        declared.unwrap_or_else(|| self.push(Term::This(self.context.scope)))
    }

    fn member(&mut self, found: &Match, expected: TermId) -> TermId {
        let object = match (found.role, found.get(Slot::Object)) {
            (Role::OwnField, _) => self.push(Term::This(self.context.scope)),
            (Role::ExpectedMember, _) => self.wrap(expected, Term::TypeOf),
            (Role::SubjectMember, _) => self.context.subject,
            (_, Some(object)) => self.visit(object),
            (_, None) => self.qualifier(found),
        };
        let member = self.member_of(object, found.get(Slot::Name).unwrap_or(found.node));
        self.apply_type_arguments(member, found)
    }

    /// What stands before `::`, which no variable can hide.
    fn qualifier(&mut self, found: &Match) -> TermId {
        if let Some(keyword) = found.get(Slot::Source) {
            return self.identifier(keyword, true);
        }
        let Some(owner) = found.get(Slot::Owner) else {
            return self.root_namespace();
        };
        let written = self.visit_type(owner);
        self.wrap(written, Term::Qualifier)
    }

    pub(super) fn member_of(&mut self, object: TermId, name_node: NodeId) -> TermId {
        if let Ok(position) = self.tree.text(name_node).parse() {
            return self.wrap(object, |tuple| Term::Nth { tuple, position });
        }
        let name = self.name_of(name_node);
        let term = self.push(Term::Member { object, name });
        self.refer(name, self.tree.span(name_node), term);
        term
    }

    fn wrap_slot(&mut self, found: &Match, wrapper: fn(TermId) -> Term) -> TermId {
        let inner = self.visit_slot(found, Slot::Value);
        self.wrap(inner, wrapper)
    }

    pub(super) fn visit_items(&mut self, found: &Match) -> Terms {
        self.items(found)
            .into_iter()
            .map(|item| self.visit(item))
            .collect()
    }

    fn named_argument(&mut self, found: &Match, expected: TermId) -> TermId {
        let value = found
            .get(Slot::Value)
            .map_or(TermId::UNKNOWN, |it| self.visit_expecting(it, expected));
        let Some(name) = found.get(Slot::Name).map(|it| self.name_of(it)) else {
            return value;
        };
        self.push(Term::Named { name, value })
    }

    /// A value of a written type. A struct literal has its fields in `@body`, and may leave its type to
    /// the collection around it.
    fn cast(&mut self, found: &Match, expected: TermId) -> TermId {
        let mut cast = self.annotation(found);
        if let Some(body) = found.get(Slot::Body) {
            if !found.has(Slot::Type) {
                cast = expected.or(self.wrap(self.context.subject, Term::Element));
            }
            self.within(
                Context {
                    subject: cast,
                    ..self.context
                },
                |this| this.visit(body),
            );
        }
        let value = found
            .get(Slot::Value)
            .map_or(TermId::UNKNOWN, |it| self.visit_expecting(it, cast));
        cast.or(value)
    }

    fn index(&mut self, found: &Match) -> TermId {
        let object = self.visit_slot(found, Slot::Object);
        let items = self.items(found);
        let arguments: Terms = items.iter().map(|&item| self.visit(item)).collect();
        if let [only] = items[..]
            && let Ok(position) = self.tree.text(only).parse()
        {
            return self.wrap(object, |tuple| Term::Nth { tuple, position });
        }
        if items.is_empty() {
            return object;
        }
        if let ([key], true) = (
            &items[..],
            self.context.is_type && self.dialect.scoping.explicit_exports,
        ) && self.tree.text(*key).starts_with(['"', '\''])
        {
            let (object, name) = (self.wrap(object, Term::Instance), self.name_of(*key));
            let member = self.push(Term::Member { object, name });
            return self.push(Term::TypeOf(member));
        }
        let arguments = self.list(&arguments);
        self.wrap(object, |object| Term::Index { object, arguments })
    }

    fn generic(&mut self, found: &Match) -> TermId {
        let base = self.visit_slot(found, Slot::Value);
        self.apply_type_arguments(base, found)
    }

    pub(super) fn apply_type_arguments(&mut self, base: TermId, found: &Match) -> TermId {
        let Some(list) = found.get(Slot::TypeArguments) else {
            return base;
        };
        let tree = self.tree;
        let written = tree
            .named_children(list)
            .filter(|&it| self.role(it) != Role::Ignore)
            .collect::<Vec<_>>();
        let arguments: Terms = written.into_iter().map(|it| self.visit_type(it)).collect();
        let arguments = self.list(&arguments);
        self.wrap(base, |base| Term::Generic { base, arguments })
    }

    fn either(&mut self, found: &Match, expected: TermId) -> TermId {
        let mut choices = Terms::new();
        for (index, item) in self.items(found).into_iter().enumerate() {
            self.expected = expected;
            let is_certain = index == 0 && !found.has(Slot::Before);
            choices.push(if is_certain {
                self.visit(item)
            } else {
                self.visit_branch(item)
            });
            if !is_certain {
                self.widen(found.node);
            }
        }
        self.join(&choices, Term::Union)
    }

    fn sum(&mut self, found: &Match) -> TermId {
        let [left, right] = self.visit_items(found)[..] else {
            return TermId::UNKNOWN;
        };
        let sum = self.push(Term::Sum(left, right));
        self.concatenation(found, &[left, right], sum)
    }

    /// A list or map, whose first element stands for all.
    fn collection(&mut self, found: &Match, expected: TermId) -> TermId {
        let expected = self.wrap(expected, Term::Element);
        let items = self.items(found).into_iter();
        let items: Terms = items.map(|it| self.visit_expecting(it, expected)).collect();
        let element = match found.role {
            Role::Map if items.len() == 2 => {
                let (base, arguments) = (TermId::UNKNOWN, self.list(&items));
                return self.push(Term::Generic { base, arguments });
            }
            _ if found.has(Slot::Type) => self.annotation(found),
            // The rows of a table may each mount a router.
            _ if items.len() > 1
                && items
                    .iter()
                    .all(|&it| matches!(self.facts.term(it), Term::Record(_))) =>
            {
                let (parts, value) = (self.list(&items), items[0]);
                self.push(Term::Joined { parts, value })
            }
            _ => items
                .into_iter()
                .find(|&it| !self.facts.is_spread(it))
                .unwrap_or_default(),
        };
        self.push(Term::Sequence(element))
    }

    fn tuple(&mut self, found: &Match) -> TermId {
        let items = self.visit_items(found);
        if let ([only], true) = (&items[..], found.has(Slot::Grouping)) {
            return *only;
        }
        let items = if items.len() > 16 {
            List::EMPTY
        } else {
            self.list(&items)
        };
        self.push(Term::Tuple(items))
    }

    fn literal(&mut self, found: &Match, literal: Literal) -> TermId {
        if literal == Literal::String && self.context.is_type && self.dialect.members.explicit_self
        {
            return self.quoted_type(found.node);
        }
        let items = self.visit_items(found);
        if literal == Literal::String && !self.context.is_type {
            return self.string(found, &items);
        }
        let value = self.push(Term::Literal(literal));
        match found.has(Slot::Joins) {
            true => self.concatenation(found, &items, value),
            false => value,
        }
    }

    /// Gives the reference that produced `term` another usage, and says which one it was.
    pub(super) fn reuse_reference(
        &mut self,
        since: usize,
        mut term: TermId,
        usage: Usage,
    ) -> Option<usize> {
        while let Term::Generic { base, .. } | Term::Qualifier(base) = self.facts.term(term) {
            term = base;
        }
        if usage == Usage::Base
            && let Term::Index { object: inner, .. } | Term::Call { callee: inner, .. } =
                self.facts.term(term)
            && self.facts.references[since..]
                .iter()
                .all(|it| it.term != term)
        {
            term = inner;
        }
        let index = since
            + self.facts.references[since..]
                .iter()
                .rposition(|it| it.term == term && it.usage != Usage::Call)?;
        self.facts.references[index].usage = usage;
        Some(index)
    }
}
