//! Lowers functions, closures and function types, and what they return.

use super::scopes::{FrameKind, LocalKind};
use super::tags::{Match, Role, Slot};
use super::{Context, Lowering};
use crate::syntax::tree::Tree;
use crate::syntax::{Field, Kind, Modifiers, NameId, Parameter, Term, TermId};

impl Lowering<'_> {
    pub(super) fn function(&mut self, index: u32, content: &Match) {
        let expected = std::mem::take(&mut self.expected);
        let is_outermost = self.scopes.holds_only_members();
        let value = self.inside(index, FrameKind::Function, |this| {
            this.facts.definitions[index as usize].type_parameters = this.type_parameters(content);
            let mut written = this.parameter_nodes(content);
            this.take_receiver(index, content, &mut written);
            let mut parameters = this.parameters(&written, expected);
            if content
                .get(Slot::Parameters)
                .is_some_and(|list| this.tree.text(list).ends_with("...)"))
            {
                parameters.push(Parameter {
                    is_variadic: true,
                    ..Parameter::default()
                });
            }
            this.apply_separators(content, &mut parameters);
            this.ask_for_fixtures(index, &written, &parameters);
            this.set_parameters(index, &parameters);
            let declared = this.function_header(content);
            let mut bodies = content.all(Slot::Body).filter(|_| is_outermost);
            match (bodies.next(), bodies.next()) {
                (Some(body), None) => {
                    this.outermost_body(body, |this| this.function_body(content, declared))
                }
                _ => this.function_body(content, declared),
            }
        });
        let definition = &mut self.facts.definitions[index as usize];
        definition.value = value;
        if !content.has(Slot::Body) && !content.has(Slot::Complete) {
            definition.modifiers.set(Modifiers::DECLARATION);
        }
    }

    pub(super) fn lambda(&mut self, found: &Match, expected: TermId) -> TermId {
        self.open_frame(FrameKind::Closure);
        let is_test_body = self.context.scope.definition().is_some_and(|index| {
            let definition = self.facts.definition(index);
            matches!(definition.kind, Kind::Test | Kind::Suite)
                && definition.span.end.abs_diff(self.tree.span(found.node).end) < 16
        });
        let branch = if is_test_body { Tree::ROOT } else { found.node };
        let context = Context {
            scope: self.context.scope,
            branch,
            ..Context::default()
        };
        let (parameters, result) = self.within(context, |this| {
            this.type_parameters(found);
            if let Some(own_name) = found
                .get(Slot::Name)
                .filter(|_| found.role == Role::Lambda)
                .map(|it| this.name_of(it))
            {
                this.declare(own_name, TermId::UNKNOWN, LocalKind::Declared);
            }
            let mut written = this.parameter_nodes(found);
            if let Some(receiver) = written
                .first()
                .map(|&it| this.matched(it))
                .filter(|it| it.has(Slot::Receiver))
            {
                written.remove(0);
                let declared = this.annotation(&receiver);
                this.declare_this(declared);
            }
            if written.is_empty() && !this.dialect.scoping.implicit_parameter.is_empty() {
                let name = this.intern(&this.dialect.scoping.implicit_parameter);
                let value = this.wrap(expected, |function| Term::ParameterOf {
                    function,
                    position: 0,
                });
                this.declare(name, value, LocalKind::Declared);
            }
            let parameters = this.parameters(&written, expected);
            let declared = this.function_header(found);
            (parameters, this.function_body(found, declared))
        });
        self.close_frame();
        let parameters = self.annotations(&parameters);
        let result = match found.has(Slot::Promised) {
            true => self.push(Term::Yielded(result)),
            false => result,
        };
        self.push(Term::Lambda { parameters, result })
    }

    /// Visits what lies between the parameters and the body, and gives the written result.
    fn function_header(&mut self, content: &Match) -> TermId {
        let declared = self.annotation(content);
        self.context.result = declared;
        self.visit_rest(content);
        self.scopes.start_body();
        declared
    }

    /// What a function returns: its written type, or else the values that its body gives.
    fn function_body(&mut self, content: &Match, declared: TermId) -> TermId {
        let outer_results = std::mem::take(&mut self.results);
        let mut last = TermId::UNKNOWN;
        for body in content.all(Slot::Body) {
            last = self.visit_expecting(body, declared);
        }
        let mut results = std::mem::replace(&mut self.results, outer_results);
        if declared.is_known() {
            return self.declared_with(declared, results.last().map_or(last, |&it| it));
        }
        results.push(last);
        self.join(&results, Term::Union)
    }

    pub(super) fn result(&mut self, found: &Match) {
        let Some(value) = found.get(Slot::Value) else {
            return;
        };
        let mut value = self.visit_expecting(value, self.context.result);
        if found.role == Role::Yield {
            value = self.wrap(value, Term::Yielded);
        }
        self.results.push(value);
    }

    pub(super) fn function_type(&mut self, found: &Match) -> TermId {
        self.open_frame(FrameKind::Closure);
        self.type_parameters(found);
        let mut parameters = Vec::new();
        for node in self.parameter_nodes(found) {
            let parameter = self.matched(node);
            if parameter.has(Slot::Receiver) {
                self.annotation(&parameter);
            } else if parameter.role == Role::Parameter {
                self.parameter(&parameter, TermId::UNKNOWN, &mut parameters);
            } else {
                let written = self.visit_type(node);
                parameters.push(Parameter {
                    annotation: self.wrap(written, Term::Instance),
                    ..Parameter::default()
                });
            }
        }
        let result = self.annotation(found);
        self.close_frame();
        let parameters = self.annotations(&parameters);
        self.push(Term::FunctionType { parameters, result })
    }

    /// `(a: A): B` in an interface, kept as a field with no name.
    pub(super) fn call_signature(&mut self, found: &Match) {
        let value = self.function_type(found);
        if let Some(owner) = self.context.scope.definition() {
            self.facts.fields.push(Field {
                owner,
                name: NameId::EMPTY,
                value,
                is_annotated: false,
            });
        }
    }
}
