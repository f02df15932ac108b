//! Evaluates terms as types. A type is represented by a value of it.

use super::value::{MAP, SELF, SEQUENCE, Value, Values};
use super::{Question, Resolver, Want};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Kind, Literal, Modifiers, Name, Term, TermId};

impl Resolver<'_> {
    /// A value of the type that a term names.
    pub(super) fn instance(&mut self, file: FileId, term: TermId) -> Value {
        match self.facts(file).term(term) {
            Term::Unknown => Value::Unknown,
            Term::SelfType(_) => Value::Parameter(SELF, file, term),
            Term::TypeParameter { name, .. } => {
                Value::Parameter(self.facts(file).name(name), file, term)
            }
            _ => self.answer(Question::Type(file, term), |this| {
                this.evaluate_type(file, term).bounded()
            }),
        }
    }

    fn evaluate_type(&mut self, file: FileId, term: TermId) -> Value {
        let facts = self.facts(file);
        match facts.term(term) {
            Term::Instance(inner)
            | Term::Variable(inner)
            | Term::Qualifier(inner)
            | Term::Nth { tuple: inner, .. } => self.instance(file, inner),
            Term::TypeOf(value) => self.value(file, value).indirect(),
            Term::Generic { base, arguments } if !base.is_known() => {
                Value::Outside(MAP, self.each(file, facts.list(arguments), Self::instance))
            }
            Term::Generic { base, arguments }
            | Term::Index {
                object: base,
                arguments,
            } => {
                let (base, arguments) = (
                    self.place(file, base, Want::Type),
                    self.each(file, facts.list(arguments), Self::instance),
                );
                self.instantiate(&base, &arguments)
            }
            Term::Sequence(element) => Value::holding(SEQUENCE, self.instance(file, element)),
            Term::Tuple(items) => Value::Tuple(self.each(file, facts.list(items), Self::instance)),
            Term::Union(choices) => Value::union(
                self.each(file, facts.list(choices), Self::instance)
                    .iter()
                    .cloned(),
            ),
            Term::All(parts) => Value::all(
                self.each(file, facts.list(parts), Self::instance)
                    .iter()
                    .cloned(),
            ),
            Term::FunctionType { parameters, result } => Value::Signature(
                facts
                    .list(parameters)
                    .iter()
                    .chain([&result])
                    .map(|&it| self.value(file, it))
                    .collect(),
            ),
            Term::Call { callee, .. } | Term::New { class: callee, .. } => {
                // A base class that is called for, as a mixin or a superclass constructor is.
                let made = self.value(file, term);
                if matches!(made, Value::Instance(..)) {
                    made
                } else {
                    self.instantiate(&made, &Values::default())
                        .or_else(|| self.instance(file, callee))
                }
            }
            _ => {
                let named = self.place(file, term, Want::Type);
                self.instantiate(&named, &Values::default())
            }
        }
    }

    /// A value of a named type, given its type arguments.
    pub(super) fn instantiate(&mut self, named: &Value, arguments: &Values) -> Value {
        match named {
            Value::Named(named) => {
                let each = self
                    .of_arity(named, arguments.len())
                    .into_iter()
                    .map(|symbol| self.instantiate_symbol(symbol, arguments));
                Value::union(each).substitute(&named.bindings)
            }
            Value::Type(class, own) => {
                self.instantiate_symbol(*class, if arguments.is_empty() { own } else { arguments })
            }
            Value::Foreign(foreign) => self.instantiate_foreign(
                foreign.name,
                if arguments.is_empty() {
                    &foreign.arguments
                } else {
                    arguments
                },
            ),
            Value::Union(choices) => Value::union(
                choices
                    .iter()
                    .map(|choice| self.instantiate(choice, arguments)),
            ),
            Value::Module(_) | Value::Super(_) => Value::Unknown,
            other => other.clone(),
        }
    }

    fn instantiate_symbol(&mut self, symbol: SymbolId, arguments: &Values) -> Value {
        let definition = self.definition(symbol);
        match definition.kind {
            Kind::Type if !definition.modifiers.has(Modifiers::SINGLETON) => {
                let bindings = self.bind_parameters(symbol, arguments);
                self.value(symbol.file, definition.value)
                    .substitute(&bindings)
            }
            Kind::Variable | Kind::Field => match self.instance(symbol.file, definition.value) {
                Value::Instance(class, own) if own.is_empty() => {
                    Value::Instance(class, arguments.clone())
                }
                aliased => aliased,
            },
            Kind::Method | Kind::Property | Kind::Macro => Value::Unknown,
            _ => Value::Instance(symbol, arguments.clone()),
        }
    }

    pub(super) fn instantiate_foreign(&mut self, name: Name, arguments: &Values) -> Value {
        let library = &self.dialect.library;
        let first = || arguments.first().cloned().unwrap_or_default();
        match () {
            () if library.transparent.has(name) => first(),
            () if library.any.has(name) => Value::Outside(Self::ANY, Values::default()),
            () if library.results_of.has(name) => self.result_of(&first()),
            () if library.unions.has(name) => Value::union(arguments.iter().cloned()),
            () if library.tuples.has(name) && arguments.iter().all(Value::is_known) => {
                Value::Tuple(arguments.clone())
            }
            () if library.metatypes.has(name) && !arguments.is_empty() => match first() {
                parameter @ Value::Parameter(..) => Value::holding(Self::METATYPE, parameter),
                instance => self.type_of(&instance),
            },
            () => Value::Outside(name, arguments.clone()),
        }
    }

    /// The name of `any` and `Object`: written down, but saying nothing.
    pub(super) const ANY: Name = Name::known("any type");
    /// The name of `Class<T>` while `T` is unknown.
    pub(super) const METATYPE: Name = Name::known("type of");

    /// A type parameter's bound, or else the value itself.
    pub(super) fn concrete(&mut self, value: &Value) -> Value {
        let mut value = value.clone();
        for _ in 0..4 {
            let Value::Parameter(_, file, term) = value else {
                return value;
            };
            value = match self.facts(file).term(term) {
                Term::TypeParameter { bound, .. } => {
                    self.instance(file, bound).without_parameters()
                }
                Term::This(scope) | Term::SelfType(scope) => self.this(file, scope),
                _ => Value::Unknown,
            };
        }
        Value::Unknown
    }

    /// The type that an extension adds to. In JavaScript that can be a function or a plain object.
    pub(super) fn extended(&mut self, file: FileId, target: TermId) -> Value {
        if !self.is_dynamic() {
            return self.instance(file, target);
        }
        match self.place(file, target, Want::Value) {
            Value::Named(named) => Value::Instance(named.symbols[0], Values::default()),
            other => self.instantiate(&other, &Values::default()),
        }
    }

    /// Which kind of literal a value is, or has the type of.
    pub(super) fn primitive(&self, value: &Value) -> Option<Literal> {
        match value {
            Value::Literal(literal) if *literal != Literal::Other => Some(*literal),
            Value::Outside(name, _) => self
                .dialect
                .library
                .literals
                .iter()
                .find(|(_, names)| names.has(*name))
                .map(|(&kind, _)| kind.into()),
            Value::Union(choices) => choices.iter().find_map(|it| self.primitive(it)),
            _ => None,
        }
    }
}
