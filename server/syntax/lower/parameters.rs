//! Lowers parameter lists and receivers.

use super::bindings::How;
use super::definitions::Outline;
use super::scopes::LocalKind;
use super::signatures::passing;
use super::tags::{Match, Role, Slot};
use super::{Lowering, Nodes, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{Field, Kind, List, Modifiers, NameId, Parameter, Scope, Term, TermId};

impl Lowering<'_> {
    /// The parameters in a class's header, which its members can see.
    pub(super) fn primary_constructor(&mut self, index: u32, content: &Match) {
        let mut parameters = Vec::new();
        for node in content
            .all(Slot::Parameters)
            .flat_map(|list| self.tree.named_children(list))
            .collect::<Nodes>()
        {
            let parameter = self.matched(node);
            if parameter.role != Role::Parameter {
                self.visit_match(&parameter);
                continue;
            }
            let outline = Outline {
                name: parameter.get(Slot::Pattern),
                ..Outline::of(&parameter)
            };
            self.define_as(outline, &parameter, Kind::Field, true);
            let field = self
                .facts
                .definitions
                .iter()
                .rfind(|it| it.parent == Scope::of(index));
            parameters.extend(field.map(|field| Parameter {
                passing: passing(&parameter),
                type_span: field.type_span,
                name: field.name,
                annotation: field.value,
                takes_temporary: false,
                is_optional: parameter.has(Slot::Value) || parameter.has(Slot::Optional),
                is_variadic: parameter.has(Slot::Variadic),
            }));
        }
        self.set_parameters(index, &parameters);
    }

    pub(super) fn parameter_nodes(&self, found: &Match) -> Nodes {
        let mut nodes = self.items(found);
        nodes.extend(
            found
                .all(Slot::Parameters)
                .flat_map(|list| self.tree.named_children(list)),
        );
        let mut parameters = Nodes::new();
        for node in nodes.into_iter().map(|it| self.matched(it)) {
            match node.role {
                Role::Ignore => {}
                Role::List if node.has(Slot::Optional) => parameters.extend(self.items(&node)),
                _ => parameters.push(node.node),
            }
        }
        parameters
    }

    /// Binds the receiver, where it is written as a parameter, and takes it off the list.
    pub(super) fn take_receiver(&mut self, index: u32, content: &Match, written: &mut Nodes) {
        let definition = self.facts.definition(index);
        let (scope, modifiers) = (Scope::of(index), definition.modifiers);
        let is_method = definition.kind != Kind::Function && !modifiers.has(Modifiers::STATIC);
        let is_implied = self.dialect.members.explicit_self && is_method;
        let first = written.first().map(|&it| self.matched(it));
        let receiver = match first
            .filter(|it| it.has(Slot::Receiver) || (is_implied && !it.has(Slot::Variadic)))
        {
            Some(first) => {
                written.remove(0);
                first
            }
            None => match content.get(Slot::Receiver) {
                Some(node) => self.matched(node),
                None => return,
            },
        };
        let declared = self.annotation(&receiver);
        if receiver
            .get(Slot::Pattern)
            .is_some_and(|it| self.role(it) == Role::This)
        {
            return self.declare_this(declared);
        }
        if let (Term::Instance(target), false, None) = (
            self.facts.term(declared),
            is_implied,
            self.facts.definition(index).extension,
        ) {
            let extension = self.extend_term(target);
            let definition = &mut self.facts.definitions[index as usize];
            (definition.extension, definition.kind) = (Some(extension), Kind::Method);
        }
        // `def copy(self: T) -> T` makes `T` mean the receiver's own type.
        if let Some(word) = receiver
            .get(Slot::Type)
            .and_then(|it| self.tree.words(it).next_back())
            .filter(|&it| is_implied && self.role(it) == Role::Identifier)
        {
            let (name, own_type) = (self.name_of(word), self.push(Term::SelfType(scope)));
            self.declare(name, own_type, LocalKind::TypeParameter);
        }
        let value = self.push(if modifiers.has(Modifiers::CLASS_METHOD) {
            Term::SelfType(scope)
        } else {
            Term::This(scope)
        });
        let pattern = if receiver.role == Role::Parameter {
            receiver.get(Slot::Pattern)
        } else {
            Some(receiver.node)
        };
        if let Some(pattern) = pattern {
            self.bind(pattern, value, How::Annotate);
        }
    }

    pub(super) fn declare_this(&mut self, value: TermId) {
        let name = self.intern("this");
        if value.is_known() {
            self.declare(name, value, LocalKind::Declared);
        }
    }

    pub(super) fn parameters(&mut self, written: &[NodeId], function: TermId) -> Vec<Parameter> {
        let mut parameters = Vec::with_capacity(written.len());
        let mut listed = TermId::UNKNOWN;
        for &node in written {
            let position = parameters.len() as u32;
            let expected = self.wrap(function, |function| Term::ParameterOf {
                function,
                position,
            });
            let found = self.matched(node);
            match found.role {
                Role::Parameter => self.parameter(&found, expected, &mut parameters),
                Role::Attribute => _ = self.visit_match(&found),
                // Some grammars put a default value, or `vararg` or `params`, beside its parameter.
                Role::Spread => {}
                _ if self.tree.is_preceded_by(node, "=") => _ = self.visit_match(&found),
                _ if self.tree.is_preceded_by(node, "params") => listed = self.visit_type(node),
                _ if listed.is_known() => {
                    let list = self.push(Term::Instance(listed));
                    self.bind(node, list, How::Annotate);
                    let (name, annotation) = (self.name_of(node), self.push(Term::Element(list)));
                    parameters.push(Parameter {
                        name,
                        annotation,
                        is_variadic: true,
                        ..Parameter::default()
                    });
                }
                role => {
                    self.bind(node, expected, How::Declare);
                    let name = if role == Role::Identifier {
                        self.name_of(node)
                    } else {
                        NameId::EMPTY
                    };
                    parameters.push(Parameter {
                        name,
                        ..Parameter::default()
                    });
                }
            }
        }
        parameters
    }

    pub(super) fn parameter(
        &mut self,
        found: &Match,
        expected: TermId,
        parameters: &mut Vec<Parameter>,
    ) {
        let annotation = self.annotation(found);
        let default = found
            .get(Slot::Value)
            .map_or(TermId::UNKNOWN, |it| self.visit_expecting(it, annotation));
        let is_variadic =
            found.has(Slot::Variadic) || self.tree.is_preceded_by(found.node, "vararg");
        let is_optional = found.has(Slot::Optional)
            || found.has(Slot::Value)
            || (self
                .matched(self.tree.node(found.node).parent)
                .has(Slot::Optional)
                && !self.tree.is_preceded_by(found.node, "required"))
            || self.tree.is_followed_by(found.node, "=");
        // A default hints at the type, but a function there says nothing of which one is called.
        let is_object = matches!(
            self.facts.term(default),
            Term::Call { .. } | Term::New { .. }
        );
        let value = match is_variadic && !found.has(Slot::TypedAsList) {
            true => self.push(Term::Sequence(annotation)),
            false => annotation
                .or(expected)
                .or(if is_object { default } else { TermId::UNKNOWN }),
        };
        let nameless = Parameter {
            name: NameId::EMPTY,
            annotation,
            is_optional,
            is_variadic,
            passing: passing(found),
            takes_temporary: found
                .get(Slot::Pattern)
                .is_some_and(|it| self.tree.text(it).starts_with("&&")),
            type_span: self.parameter_type_span(found),
        };
        let value = self.read_only_if(found, value);
        let before = parameters.len();
        for pattern in found.all(Slot::Pattern) {
            self.bind(
                pattern,
                value,
                if annotation.is_known() {
                    How::Annotate
                } else {
                    How::Declare
                },
            );
            let name = self.name_of(found.get(Slot::Alias).unwrap_or(self.unwrapped(pattern)));
            parameters.push(Parameter { name, ..nameless });
            let class = self.facts.ancestry(self.context.scope).nth(1);
            if let Some(owner) = class.filter(|_| found.has(Slot::Field)) {
                let name = self.intern(self.tree.text(pattern).trim_start_matches('$'));
                self.facts.fields.push(Field {
                    owner,
                    name,
                    value,
                    is_annotated: false,
                });
            }
        }
        if parameters.len() == before {
            parameters.push(nameless);
        }
    }

    /// A pytest test or fixture names the fixtures that it needs as its parameters.
    pub(super) fn ask_for_fixtures(
        &mut self,
        index: u32,
        written: &[NodeId],
        parameters: &[Parameter],
    ) {
        let modifiers = self.facts.definition(index).modifiers;
        if !self.dialect.members.explicit_self
            || !modifiers.has(Modifiers::TEST_NAME.with(Modifiers::FIXTURE))
        {
            return;
        }
        for (&node, parameter) in written
            .iter()
            .zip(parameters)
            .filter(|(_, it)| it.is_required())
        {
            let fixture = self.push(Term::Fixture {
                name: parameter.name,
                scope: Scope::of(index),
            });
            let word = self.tree.words(node).next().unwrap_or(node);
            self.refer(parameter.name, self.tree.span(word), fixture);
            if !parameter.annotation.is_known() {
                self.declare(parameter.name, fixture, LocalKind::Inferred);
            }
        }
    }

    pub(super) fn set_parameters(&mut self, index: u32, parameters: &[Parameter]) {
        if parameters.is_empty() {
            return;
        }
        self.facts.definitions[index as usize].parameters =
            (self.facts.parameters.len() as u32, parameters.len() as u32);
        self.facts.parameters.extend_from_slice(parameters);
    }

    pub(super) fn annotations(&mut self, parameters: &[Parameter]) -> List {
        let annotations: Terms = parameters.iter().map(|it| it.annotation).collect();
        self.list(&annotations)
    }
}
