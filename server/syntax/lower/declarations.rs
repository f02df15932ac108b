//! Lowers declarations in which several names share a type, as in Java and C.

use super::bindings::How;
use super::definitions::Outline;
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Kind, List, Scope, Span, Term, TermId, Usage};

impl Lowering<'_> {
    pub(super) fn declaration(&mut self, found: &Match) {
        let declarators: Vec<Match> = self
            .items(found)
            .into_iter()
            .map(|it| self.matched(self.unwrapped(it)))
            .collect();
        let names_types = found.has(Slot::Typedef);
        let is_function = |it: &Match| matches!(it.role, Role::Definition(Kind::Function));
        if let [only] = &declarators[..]
            && is_function(only)
            && !names_types
            && (self.scopes.holds_members() || found.has(Slot::Body))
        {
            // The declarator has the name and parameters; the declaration has the rest.
            let whole = only.with(found, &[Slot::Type, Slot::Body]);
            self.definition(&whole, Kind::Function);
            return;
        }
        let since = self.facts.references.len();
        let written = self.annotation(found);
        let is_local = !self.scopes.holds_members();
        let declared_type = if is_local {
            self.read_only_if(found, written)
        } else {
            written
        };
        self.within(
            Context {
                declared_type,
                ..self.context
            },
            |this| {
                for declarator in &declarators {
                    let name = if is_function(declarator) {
                        declarator.get(Slot::Name)
                    } else {
                        declarator.role.is_word().then_some(declarator.node)
                    };
                    match name {
                        Some(name) if names_types => this.type_alias(name, declared_type),
                        Some(name) => this.bind(name, declared_type, How::Annotate),
                        None => _ = this.visit_match(declarator),
                    }
                    // In a function, `A a(b);` constructs an object though it reads as a prototype.
                    if declarator.has(Slot::Items)
                        || (is_function(declarator) && !names_types && !this.scopes.holds_members())
                    {
                        this.construct_declared(declarator, since, written);
                    }
                }
            },
        );
        for body in found.all(Slot::Body) {
            self.visit(body);
        }
    }

    pub(super) fn read_only_if(&mut self, found: &Match, value: TermId) -> TermId {
        match found.has(Slot::ReadOnly) {
            true => self.wrap(value, Term::ReadOnly),
            false => value,
        }
    }

    fn construct_declared(&mut self, declarator: &Match, since: usize, declared: TermId) {
        let Term::Instance(class) = self.facts.term(declared) else {
            self.visit_items(declarator);
            return;
        };
        let site = self.reuse_reference(since, class, Usage::Call);
        let call = self.push(Term::Unknown);
        let arguments = match declarator.get(Slot::Parameters) {
            Some(list) => self.parameters_as_arguments(list),
            None => self.arguments(declarator, call),
        };
        self.facts.terms[call.0 as usize] = Term::New { class, arguments };
        if let Some(site) = site {
            self.facts.references[site].term = call;
        }
    }

    /// `ASSIGN(auto a, b());`, which the grammar can read only as a stray prototype.
    pub(super) fn assigning_macro(&mut self, found: &Match) -> Option<TermId> {
        let is_stray =
            self.dialect.scoping.headers && !self.scopes.holds_members() && !found.has(Slot::Body);
        let list = found.get(Slot::Parameters).filter(|_| is_stray)?;
        let since = self.facts.references.len();
        let callee = self.visit_slot(found, Slot::Name);
        let arguments = self.parameters_as_arguments(list);
        let variable = self
            .tree
            .named_children(list)
            .next()
            .map(|it| self.matched(it));
        if let (Some(variable), &[_, value]) = (variable, self.facts.list(arguments)) {
            self.bind(variable.node, value, How::Declare);
        }
        Some(self.mark_call(since, callee, Term::Call { callee, arguments }))
    }

    /// The arguments of `A a(b, c());`, which the grammar reads as the types of parameters.
    fn parameters_as_arguments(&mut self, list: NodeId) -> List {
        let (tree, mut arguments) = (self.tree, Terms::new());
        for node in tree.named_children(list) {
            let (parameter, since) = (self.matched(node), self.facts.references.len());
            let named = self.visit_slot(&parameter, Slot::Type);
            arguments.push(match parameter.get(Slot::Pattern).map(|it| tree.text(it)) {
                None => named,
                Some(rest) if rest.starts_with('(') => {
                    let unknown = self.push(Term::Spread(TermId::UNKNOWN));
                    let arguments = if rest == "()" {
                        List::EMPTY
                    } else {
                        self.list(&[unknown])
                    };
                    self.mark_call(
                        since,
                        named,
                        Term::Call {
                            callee: named,
                            arguments,
                        },
                    )
                }
                Some(_) => TermId::UNKNOWN,
            });
        }
        self.list(&arguments)
    }

    /// `typedef T name;`, unless it only repeats the tag of a struct.
    fn type_alias(&mut self, name: NodeId, aliased: TermId) {
        if self.facts.last_name_id(aliased) != Some(self.name_of(name)) {
            let index = self.open_definition(Outline::named(name), Kind::Type, true);
            self.facts.definitions[index as usize].value = aliased;
        }
    }

    /// Ruby's `attr_reader :a`: a method that returns what `@a` holds.
    pub(super) fn accessors(&mut self, found: &Match) {
        for symbol in self.items(found) {
            let object = self.push(Term::This(Scope::of(self.facts.definitions.len() as u32)));
            let name = self.intern(&self.tree.text(symbol).replacen(':', "@", 1));
            let index = self.open_definition(Outline::named(symbol), Kind::Method, true);
            self.facts.definitions[index as usize].value = self.push(Term::Member { object, name });
        }
    }

    /// Ruby's `before_action :a`, where a symbol names a method.
    pub(super) fn callbacks(&mut self, found: &Match) {
        for symbol in self.items(found) {
            let (name, span) = (self.name_of(symbol), self.tree.span(symbol));
            self.use_name(
                name,
                Span {
                    start: span.start + 1,
                    ..span
                },
                true,
            );
        }
    }

    /// Swift's `if let a = b, c { ... }`, whose parts are all children of the statement.
    pub(super) fn conditions(&mut self, found: &Match) {
        let tree = self.tree;
        let mut waiting: Option<NodeId> = None;
        for child in tree.named_children(found.node) {
            if found.all(Slot::Pattern).any(|name| name == child) {
                waiting = Some(child);
            } else if let Some(name) = waiting.take_if(|_| tree.is_preceded_by(child, "=")) {
                let value = self.visit(child);
                self.bind(name, value, How::Declare);
            } else if self.role(child) == Role::Block {
                waiting = None;
                self.visit_branch(child);
            } else {
                self.visit(child);
            }
        }
    }
}
