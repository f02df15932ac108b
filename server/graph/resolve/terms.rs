//! Evaluates terms as values.

use std::rc::Rc;

use super::value::{BOX, Foreign, MAP, Named, SELF, SEQUENCE, Value};
use super::{Question, Resolver, Want};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Kind, Literal, Modifiers, Name, Scope, Term, TermId};

impl Resolver<'_> {
    /// What a term evaluates to, with variables and fields read.
    pub(super) fn value(&mut self, file: FileId, term: TermId) -> Value {
        let place = self.place(file, term, Want::Value);
        self.load(place)
    }

    /// What a term denotes: for a name or a member, the definitions themselves.
    pub(super) fn place(&mut self, file: FileId, term: TermId, want: Want) -> Value {
        match self.facts(file).term(term) {
            Term::Unknown | Term::Spread(_) | Term::Argument { .. } => Value::Unknown,
            Term::Text(_) => Value::Literal(Literal::String),
            Term::Literal(literal) => Value::Literal(literal),
            Term::Definition(index) => Value::symbol(SymbolId { file, index }),
            Term::Lambda { .. } => Value::Lambda(file, term),
            Term::Record(entries) => Value::Record(file, entries),
            Term::This(_) | Term::SelfType(_) => self.evaluate(file, term, want),
            Term::Name { .. } | Term::Member { .. } | Term::Generic { .. } | Term::Variable(_) => {
                self.answer(Question::Place(file, term, want), |this| {
                    this.evaluate(file, term, want)
                })
            }
            _ => self.answer(Question::Place(file, term, Want::Value), |this| {
                this.evaluate(file, term, want).bounded()
            }),
        }
    }

    fn evaluate(&mut self, file: FileId, term: TermId, want: Want) -> Value {
        let facts = self.facts(file);
        match facts.term(term) {
            Term::Name { name, scope } => self.lookup(file, term, facts.name(name), scope, want),
            Term::Macro { name, .. } => self.macro_named(file, facts.name(name)),
            Term::Fixture { name, scope } => self.fixture_value(file, facts.name(name), scope),
            Term::Module { specifier, scope } => self.module(file, facts.text(specifier), scope),
            Term::Member { object, name } => {
                let holder = self.value(file, object);
                let member = self.member(&holder, facts.name(name), want);
                match member {
                    Value::Named(_) => member,
                    _ => self
                        .in_merged_namespace(file, object, facts.name(name), want)
                        .unwrap_or(member),
                }
            }
            Term::Keyword { call, name } => self
                .field_set_by(file, call, facts.name(name))
                .unwrap_or_default(),
            Term::Qualifier(path) => self.qualifier(file, path),
            Term::Variable(inner)
            | Term::ReadOnly(inner)
            | Term::Named { value: inner, .. }
            | Term::Joined { value: inner, .. } => self.place(file, inner, want),
            Term::Call { .. } | Term::New { .. } => self.call(file, term),
            Term::This(scope) if self.is_static(file, scope) => self.enclosing_type(file, scope),
            Term::This(_) => Value::Parameter(SELF, file, term),
            Term::SelfType(scope) => self.enclosing_type(file, scope),
            Term::Super(scope) => self
                .enclosing_class(file, scope)
                .map_or(Value::Unknown, Value::Super),
            Term::Instance(written) => self.instance(file, written),
            Term::FunctionType { .. } | Term::TypeParameter { .. } => self.instance(file, term),
            Term::TypeOf(instance) => {
                let instance = self.value(file, instance);
                self.class_object(&instance)
            }
            Term::Generic { base, arguments } if !base.is_known() => {
                Value::Outside(MAP, self.each(file, facts.list(arguments), Self::value))
            }
            Term::Generic { base, arguments } => {
                let (base, arguments) = (
                    self.place(file, base, want),
                    self.each(file, facts.list(arguments), Self::instance),
                );
                self.with_type_arguments(base, arguments)
            }
            Term::Index { object, arguments } => match self.value(file, object) {
                generic @ Value::Type(..) => {
                    let arguments = self.each(file, facts.list(arguments), Self::instance);
                    self.with_type_arguments(generic, arguments)
                }
                object => self.indexed(&object),
            },
            Term::Element(collection) => self.derived(file, collection, Self::element),
            Term::Unwrap(boxed) => self.derived(file, boxed, Self::unwrapped),
            Term::Nth { tuple, position } => self.derived(file, tuple, |this, tuple| {
                this.nth(tuple, position as usize)
            }),
            Term::Sequence(element) => Value::holding(SEQUENCE, self.value(file, element)),
            Term::Yielded(element) => Value::holding(BOX, self.value(file, element)),
            Term::Tuple(items) => Value::Tuple(self.each(file, facts.list(items), Self::value)),
            Term::Union(choices) if let Some(versions) = facts.versions(choices) => Value::named(
                versions
                    .into_iter()
                    .map(|index| SymbolId { file, index })
                    .collect(),
                Default::default(),
            )
            .unwrap_or_default(),
            Term::Union(choices) => Value::union(
                self.each(file, facts.list(choices), Self::value)
                    .iter()
                    .cloned()
                    .map(Value::indirect),
            ),
            Term::All(parts) => Value::all(
                self.each(file, facts.list(parts), Self::value)
                    .iter()
                    .cloned(),
            ),
            Term::Sum(left, right) => self.sum(file, left, right),
            Term::Expected { call, argument } => self.expected(file, call, argument as usize),
            Term::ParameterOf { function, position } => {
                let function = self.value(file, function);
                self.signature(&function)
                    .and_then(|it| it.split_last()?.1.get(position as usize).cloned())
                    .unwrap_or_default()
            }
            Term::Unknown
            | Term::Spread(_)
            | Term::Stored { .. }
            | Term::Literal(_)
            | Term::Text(_)
            | Term::Argument { .. }
            | Term::Definition(_)
            | Term::Lambda { .. }
            | Term::Record(_) => Value::Unknown,
        }
    }

    /// A member of the namespace that shares its name with a class, a function or a constant.
    fn in_merged_namespace(
        &mut self,
        file: FileId,
        object: TermId,
        name: Name,
        want: Want,
    ) -> Option<Value> {
        let facts = self.facts(file);
        let is_path = self.dialect.scoping.explicit_exports
            && matches!(facts.term(object), Term::Name { .. });
        let written = facts.last_name_id(object).filter(|_| is_path)?;
        facts
            .text(written)
            .starts_with(char::is_uppercase)
            .then_some(())?;
        let Value::Named(named) = self.place(file, object, Want::Type) else {
            return None;
        };
        named.symbols.iter().find_map(|&it| {
            (self.definition(it).kind == Kind::Module)
                .then(|| self.exported(it.file, Scope::of(it.index), name, want))?
        })
    }

    /// Applies a step to each thing that a term may be.
    fn derived(
        &mut self,
        file: FileId,
        term: TermId,
        step: impl Fn(&mut Self, &Value) -> Value,
    ) -> Value {
        let source = self.value(file, term);
        Value::union(source.choices().iter().map(|choice| step(self, choice)))
    }

    /// A module or type, as it stands before `::`.
    fn qualifier(&mut self, file: FileId, path: TermId) -> Value {
        let place = self.place(file, path, Want::Type);
        match self.load(place) {
            module @ (Value::Module(_) | Value::Foreign(_)) => module,
            Value::Type(symbol, arguments) if self.definition(symbol).kind != Kind::Type => {
                Value::Type(symbol, arguments)
            }
            constant if self.is_dynamic() => constant,
            Value::Union(choices) if choices.iter().any(|it| matches!(it, Value::Module(_))) => {
                Value::Union(choices)
            }
            _ => self.instance(file, path),
        }
    }

    /// Reads what definitions hold. Functions stay as they are.
    pub(super) fn load(&mut self, place: Value) -> Value {
        match place {
            Value::Named(named) => {
                let first = self.definition(named.symbols[0]);
                match first.kind {
                    Kind::Property => self.held(named.symbols[0], &named),
                    kind if kind.is_function() || kind == Kind::Macro => Value::Named(named),
                    _ => Value::union(
                        named
                            .symbols
                            .iter()
                            .map(|&symbol| self.load_one(symbol, &named)),
                    ),
                }
            }
            Value::Union(choices) => {
                Value::union(choices.iter().map(|choice| self.load(choice.clone())))
            }
            other => other,
        }
    }

    fn load_one(&mut self, symbol: SymbolId, named: &Named) -> Value {
        let definition = self.definition(symbol);
        match definition.kind {
            Kind::Variable | Kind::Field => {
                let held = self.held(symbol, named).indirect();
                // A plain object can be given methods after it is made.
                let is_extended = self.is_dynamic() && !self.extensions(symbol).is_empty();
                if is_extended {
                    Value::all([Value::Instance(symbol, Default::default()), held])
                } else {
                    held
                }
            }
            Kind::Variant => Value::Instance(symbol, Default::default()),
            kind if kind.is_function() => Value::symbol(symbol),
            _ => Value::Type(symbol, Default::default()),
        }
    }

    /// What a variable holds or a function returns, as seen through its receiver.
    pub(super) fn held(&mut self, symbol: SymbolId, named: &Named) -> Value {
        let term = self.definition(symbol).value;
        self.answer(Question::Held(symbol), |this| {
            let held = this.value(symbol.file, term);
            this.or_manager(symbol, held)
        })
        .substitute(&named.bindings)
        .bounded()
    }

    fn with_type_arguments(&mut self, base: Value, arguments: super::Values) -> Value {
        match base {
            Value::Foreign(foreign) => Value::Foreign(Rc::new(Foreign {
                arguments,
                ..(*foreign).clone()
            })),
            Value::Type(class, _) => Value::Type(class, arguments),
            Value::Named(named) => {
                let mut named = (*named).clone();
                let own = self.bind_parameters(named.symbols[0], &arguments);
                named.bindings.insert_many(0, own);
                Value::Named(Rc::new(named))
            }
            other => other,
        }
    }

    fn sum(&mut self, file: FileId, left: TermId, right: TermId) -> Value {
        let sides = [left, right].map(|side| {
            let value = self.value(file, side);
            self.primitive(&value)
        });
        Value::Literal(match sides {
            [Some(Literal::String), _] | [_, Some(Literal::String)] => Literal::String,
            [Some(Literal::Float), Some(_)] | [Some(_), Some(Literal::Float)] => Literal::Float,
            [Some(_), Some(_)] => Literal::Integer,
            _ => Literal::Other,
        })
    }

    /// Whether `this` is the class itself here.
    fn is_static(&mut self, file: FileId, scope: Scope) -> bool {
        let Some(index) = scope.definition().filter(|_| self.is_dynamic()) else {
            return false;
        };
        let definition = self.facts(file).definition(index);
        definition.modifiers.has(Modifiers::STATIC)
            || definition.kind.is_type()
            || definition.kind == Kind::Module
    }

    /// A value's class, as the program sees it.
    pub(super) fn class_object(&mut self, instance: &Value) -> Value {
        match self.dialect.library.class_objects.iter().next() {
            Some(generic) => Value::holding(generic, instance.clone()),
            None => self.type_of(instance),
        }
    }

    pub(super) fn type_of(&mut self, instance: &Value) -> Value {
        match self.concrete(instance) {
            Value::Instance(class, arguments) => Value::Type(class, arguments),
            Value::Outside(name, _) if name != Name::EMPTY => Value::foreign(name, Name::EMPTY),
            Value::Union(choices) => Value::union(choices.iter().map(|it| self.type_of(it))),
            _ => Value::Unknown,
        }
    }

    fn enclosing_type(&mut self, file: FileId, scope: Scope) -> Value {
        let this = self.this(file, scope);
        self.type_of(&this).or_else(|| this)
    }

    fn enclosing_class(&mut self, file: FileId, scope: Scope) -> Option<SymbolId> {
        match self.this(file, scope) {
            Value::Instance(class, _) => Some(class),
            _ => None,
        }
    }

    /// The object that the code in a scope belongs to.
    pub(super) fn this(&mut self, file: FileId, scope: Scope) -> Value {
        let facts = self.facts(file);
        for index in facts.ancestry(scope) {
            let (symbol, definition) = (SymbolId { file, index }, facts.definition(index));
            let is_constructor = definition.kind == Kind::Function
                && facts.fields.iter().any(|it| it.owner == index);
            if let Some(extension) = facts.extension(definition) {
                return self.extended(file, extension.target);
            } else if definition.kind.is_type()
                || is_constructor
                || matches!(definition.kind, Kind::Module | Kind::Variant)
            {
                return Value::Instance(symbol, Default::default());
            } else if definition.kind == Kind::Variable
                && matches!(facts.term(definition.value), Term::Record(_))
            {
                return self.value(file, definition.value);
            }
        }
        Value::Unknown
    }
}
