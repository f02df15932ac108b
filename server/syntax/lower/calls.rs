//! Lowers calls, constructions, macro calls and decorators.

use super::scopes::FrameKind;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Kind, List, Term, TermId, Usage};

impl Lowering<'_> {
    pub(super) fn call(&mut self, found: &Match, expected: TermId) -> TermId {
        let since = self.facts.references.len();
        let callee = self.callee(found, expected);
        let callee = self.apply_type_arguments(callee, found);
        let site = self.call_site(found, since, callee);

        let call = self.push(Term::Unknown);
        let name = site.map(|it| self.facts.references[it].span);
        let arguments = self.wired_arguments(found, name, callee, call);
        self.facts.terms[call.0 as usize] = match found.role {
            Role::New => Term::New {
                class: callee,
                arguments,
            },
            _ => Term::Call { callee, arguments },
        };
        if let Some(site) = site {
            self.facts.references[site].term = call;
        }
        self.refer_to_keywords(found, callee, call);
        if let Some(initializer) = found.get(Slot::Value).filter(|_| found.role == Role::New) {
            self.visit_expecting(initializer, call);
        }
        match found.get(Slot::Body) {
            Some(body) => self.anonymous_class(body, callee),
            None if found.has(Slot::Entered) => self.push(Term::Unwrap(call)),
            None => call,
        }
    }

    /// In `Parcel(grams=5)`, the keyword may name a field.
    fn refer_to_keywords(&mut self, found: &Match, callee: TermId, call: TermId) {
        let class = self
            .facts
            .last_name_id(callee)
            .map(|it| self.facts.text(it));
        if !class.is_some_and(|it| it.starts_with(char::is_uppercase)) {
            return;
        }
        for item in self.items(found) {
            let argument = self.matched(item);
            if let (Role::Argument, Some(keyword)) = (argument.role, argument.get(Slot::Name)) {
                let name = self.name_of(keyword);
                let term = self.push(Term::Keyword { call, name });
                self.refer_as(Usage::Value, name, self.tree.span(keyword), term);
            }
        }
    }

    /// In Ruby, a word that is no variable is a call without arguments.
    pub(super) fn bare_word(&mut self, word: NodeId) -> TermId {
        let since = self.facts.references.len();
        let callee = self.identifier(word, false);
        match self.facts.references.len() > since {
            true => self.mark_call(
                since,
                callee,
                Term::Call {
                    callee,
                    arguments: List::EMPTY,
                },
            ),
            false => callee,
        }
    }

    /// Makes a call of the reference that produced `callee`.
    pub(super) fn mark_call(&mut self, since: usize, callee: TermId, call: Term) -> TermId {
        let call = self.push(call);
        if let Some(site) = self.reuse_reference(since, callee, Usage::Call) {
            self.facts.references[site].term = call;
        }
        call
    }

    fn callee(&mut self, found: &Match, expected: TermId) -> TermId {
        if let Some(class) = found.get(Slot::Type) {
            return self.within(
                Context {
                    is_type: !self.dialect.members.assignment_adds_fields,
                    ..self.context
                },
                // C++ names a base to construct as it would a field.
                |this| match this.role(class) {
                    Role::Label => this.identifier(class, true),
                    _ => this.visit(class),
                },
            );
        }
        if let Some(callee) = found.get(Slot::Callee) {
            return self.visit_expecting(callee, expected);
        }
        match (found.get(Slot::Object), found.get(Slot::Name)) {
            (Some(object), Some(name)) => {
                let object = self.visit(object);
                self.member_of(object, name)
            }
            (None, Some(name)) if found.has(Slot::OnSubject) => {
                self.member_of(self.context.subject, name)
            }
            (None, Some(name)) => self.identifier(name, self.dialect.scoping.calls_skip_variables),
            _ if self.dialect.scoping.bare_calls => self.push(Term::Super(self.context.scope)),
            _ => self.wrap(expected, Term::TypeOf),
        }
    }

    /// Turns the callee's reference into a call. A variable, `this` or `super` has none yet.
    fn call_site(&mut self, found: &Match, since: usize, callee: TermId) -> Option<usize> {
        if let Some(site) = self.reuse_reference(since, callee, Usage::Call) {
            return Some(site);
        }
        let written = [Slot::Callee, Slot::Name, Slot::Type]
            .into_iter()
            .find_map(|slot| found.get(slot));
        let first_token = (found.node..)
            .find(|&it| self.tree.is_leaf(it))
            .unwrap_or(found.node);
        let word = written.unwrap_or(first_token);
        // Through a local variable, the edge is the reference that gave it its value.
        let is_named = matches!(
            self.facts.term(callee),
            Term::This(_) | Term::Super(_) | Term::SelfType(_) | Term::TypeOf(_)
        ) || matches!(
            self.facts.term(self.facts.root(callee)),
            Term::Module { .. }
        );
        // `const { save } = store` keeps the member's name.
        let is_member = matches!(self.facts.term(callee), Term::Member { name, .. } if self.facts.text(name) == self.tree.text(word));
        if !(is_named || is_member) || !self.tree.is_leaf(word) {
            return None;
        }
        let name = self.name_of(word);
        self.refer_as(Usage::Call, name, self.tree.span(word), callee);
        self.facts.references.last_mut()?.is_destructured = is_member;
        Some(self.facts.references.len() - 1)
    }

    pub(super) fn arguments(&mut self, found: &Match, call: TermId) -> List {
        let is_argument = self.context.is_argument || !self.scopes.holds_members();
        let mut arguments = Terms::new();
        self.within(
            Context {
                is_type: false,
                is_argument,
                ..self.context
            },
            |this| {
                for (index, item) in this.items(found).into_iter().enumerate() {
                    let item = this.matched(item);
                    if matches!(
                        item.role,
                        Role::Lambda | Role::Argument | Role::Through | Role::Record
                    ) {
                        this.expected = this.push(Term::Expected {
                            call,
                            argument: index as u32,
                        });
                    }
                    arguments.push(this.visit_match(&item));
                }
            },
        );
        self.list(&arguments)
    }

    /// `new Base() { ... }`: a nameless class, whose value is still typed as its base.
    fn anonymous_class(&mut self, body: NodeId, base: TermId) -> TermId {
        let index = self.define_nameless(body, Kind::Class);
        self.facts.definitions[index as usize].bases = self.list(&[base]);
        self.inside(index, FrameKind::Members, |this| this.children(body));
        self.wrap(base, Term::Instance)
    }

    pub(super) fn macro_call(&mut self, found: &Match) -> TermId {
        let word = found
            .get(Slot::Name)
            .and_then(|path| self.tree.words(path).next_back());
        let (Some(word), Some(input)) = (word, found.get(Slot::Value)) else {
            return TermId::UNKNOWN;
        };
        let name = self.name_of(word);
        let callee = self.push(Term::Macro {
            name,
            scope: self.context.scope,
        });
        self.refer_as(Usage::Call, name, self.tree.span(word), callee);
        let value = self.macro_input(input);
        if self.tree.text(word).ends_with("vec") {
            value
        } else {
            self.push(Term::Call {
                callee,
                arguments: List::EMPTY,
            })
        }
    }

    /// Items in a macro's braces belong to the module around it.
    pub(super) fn macro_input(&mut self, input: NodeId) -> TermId {
        match self.role(input) {
            Role::Block if self.scopes.holds_members() => {
                let is_fallback = ["else", "_ =>"]
                    .iter()
                    .any(|word| self.tree.is_preceded_by(input, word));
                self.within(
                    Context {
                        is_fallback,
                        ..self.context
                    },
                    |this| this.children(input),
                )
            }
            _ => self.visit(input),
        }
    }

    pub(super) fn attribute(&mut self, found: &Match) {
        self.within(
            Context {
                is_argument: true,
                ..self.context
            },
            |this| {
                if found.has(Slot::Callee) {
                    this.call(found, TermId::UNKNOWN);
                } else {
                    this.annotation(found);
                    let arguments = this.visit_items(found);
                    this.wire_annotation(found, &arguments);
                }
            },
        );
    }
}
