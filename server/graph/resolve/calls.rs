//! Works out what a call returns, and what it expects of its arguments.

use super::heritage::class_of;
use super::value::{Bindings, Named, Value, Values};
use super::{Resolver, Want};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Definition, Kind, Modifiers, Name, Scope, Term, TermId, Words};

/// A call as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Call<'g> {
    pub file: FileId,
    pub callee: TermId,
    pub arguments: &'g [TermId],
    pub is_new: bool,
}

impl<'g> Resolver<'g> {
    pub(super) fn written_call(&mut self, file: FileId, term: TermId) -> Option<Call<'g>> {
        let facts = self.facts(file);
        match facts.term(term) {
            Term::Call { callee, arguments } => Some(Call {
                file,
                callee,
                arguments: facts.list(arguments),
                is_new: false,
            }),
            Term::New { class, arguments } => Some(Call {
                file,
                callee: class,
                arguments: facts.list(arguments),
                is_new: true,
            }),
            _ => None,
        }
    }

    /// What a call's callee denotes.
    pub(super) fn callee(&mut self, call: Call) -> Value {
        let facts = self.facts(call.file);
        if let Term::Member { object, name } = facts.term(call.callee)
            && self.dialect.members.factory.has(facts.name(name))
        {
            match self.value(call.file, object) {
                class @ (Value::Type(..) | Value::Super(_)) => return class,
                this @ Value::Parameter(..) if !self.is_dynamic() => return self.type_of(&this),
                _ => {}
            }
        }
        // Ruby's `new` inside a class method.
        if let Term::Name { name, scope } = facts.term(call.callee)
            && self.dialect.members.factory.has(facts.name(name))
        {
            let this = self.this(call.file, scope);
            return self.type_of(&this);
        }
        let place = self.place(
            call.file,
            call.callee,
            if call.is_new && !self.is_dynamic() {
                Want::Type
            } else {
                Want::Callable
            },
        );
        self.default_export(&place)
    }

    pub(super) fn call(&mut self, file: FileId, term: TermId) -> Value {
        let Some(call) = self.written_call(file, term) else {
            return Value::Unknown;
        };
        if call.is_new && !self.is_dynamic() {
            return match self.instance(file, call.callee) {
                Value::Outside(name, arguments) if arguments.is_empty() => {
                    self.call_foreign(&Value::foreign(name, Name::EMPTY), call)
                }
                made => made,
            };
        }
        if let Some(member) = self.model_member(call) {
            return member;
        }
        let callee = self.callee(call);
        let is_ours =
            |it: &Value| !matches!(it, Value::Unknown | Value::Outside(..) | Value::Literal(_));
        if !callee.choices().iter().any(is_ours)
            && let Some(result) =
                (self.generated_result(call)).or_else(|| self.call_library_method(call))
        {
            return result;
        }
        let result = Value::union(
            callee
                .choices()
                .iter()
                .map(|choice| self.apply(choice, call)),
        );
        self.or_narrowed(call, result)
    }

    fn apply(&mut self, callee: &Value, call: Call) -> Value {
        match callee {
            Value::Named(named) if self.is_code(named.symbols[0]) => {
                let chosen = self.choose(named, call);
                Value::union(
                    chosen
                        .into_iter()
                        .take(3)
                        .map(|function| self.returned(function, named, call)),
                )
            }
            Value::Named(named) => {
                let loaded = self.load(callee.clone());
                let results = loaded.choices().iter().map(|it| match it {
                    Value::Type(class, _) => self.construct(*class, named, call),
                    Value::Named(function) if self.is_code(function.symbols[0]) => {
                        self.apply(it, call)
                    }
                    Value::Named(_) => Value::Unknown,
                    other => self.apply(other, call),
                });
                Value::union(results)
            }
            Value::Type(class, arguments) if arguments.is_empty() => {
                self.construct(*class, &Named::default(), call)
            }
            Value::Foreign(_) => self.call_foreign(callee, call),
            Value::Outside(Name::EMPTY, _) => self.outside_result(call),
            Value::Instance(variant, _) if self.definition(*variant).kind == Kind::Variant => {
                callee.clone()
            }
            Value::Super(class) => {
                let method = self.overridden_by_caller(*class, call);
                method.map_or(Value::Unknown, |it| self.apply(&it, call))
            }
            other => self.result_of(other),
        }
    }

    pub(super) fn is_code(&mut self, symbol: SymbolId) -> bool {
        matches!(
            self.definition(symbol).kind,
            Kind::Function | Kind::Method | Kind::Constructor | Kind::Macro
        )
    }

    /// What a bare `super` calls in Ruby: the method of the caller's own name.
    pub(super) fn overridden_by_caller(&mut self, class: SymbolId, call: Call) -> Option<Value> {
        let Term::Super(scope) = self.facts(call.file).term(call.callee) else {
            return None;
        };
        let caller = SymbolId {
            file: call.file,
            index: scope
                .definition()
                .filter(|_| self.dialect.scoping.bare_calls)?,
        };
        let name = self.name_of(caller);
        self.find_member(&Value::Super(class), name, Want::Callable)
    }

    fn returned(&mut self, function: SymbolId, named: &Named, call: Call) -> Value {
        let definition = self.definition(function);
        if definition.kind == Kind::Constructor
            || (call.is_new && definition.kind == Kind::Function)
        {
            return Value::Instance(self.owner(function).unwrap_or(function), Values::default());
        }
        let result = self.value(function.file, definition.value).indirect();
        if !result.has_parameters() {
            return result;
        }
        let mut bindings = named.bindings.clone();
        if result.substitute(&bindings).has_parameters() {
            self.infer(function, call, &mut bindings, true);
        }
        result.substitute(&bindings)
    }

    /// An instance, with the type arguments that are written or that its constructor is given.
    fn construct(&mut self, class: SymbolId, named: &Named, call: Call) -> Value {
        let names = self.parameter_names(class);
        let mut bindings = named.bindings.clone();
        if !names.is_empty() {
            let constructor = self
                .constructors_of(class)
                .and_then(|it| it.symbols.first().copied());
            self.infer(constructor.unwrap_or(class), call, &mut bindings, false);
        }
        let argument = |name: &Name| {
            bindings
                .iter()
                .find(|(bound, _)| bound == name)
                .map(|(_, value)| value.clone())
                .unwrap_or_default()
        };
        self.instantiate(
            &Value::Type(class, names.iter().map(argument).collect()),
            &Values::default(),
        )
    }

    /// The field that a keyword names, unless a written constructor has a parameter of that name.
    pub(super) fn field_set_by(&mut self, file: FileId, call: TermId, name: Name) -> Option<Value> {
        let call = self.written_call(file, call)?;
        let callee = self.callee(call);
        let Value::Type(class, _) = self.load(callee) else {
            return None;
        };
        let field = self.find_member(
            &Value::Instance(class, Values::default()),
            name,
            Want::Value,
        )?;
        let is_parameter = |this: &mut Self, it: SymbolId| {
            this.parameters(it)
                .iter()
                .any(|parameter| this.graph.facts(it.file).name(parameter.name) == name)
        };
        let constructors = self.constructors_of(class).unwrap_or_default().symbols;
        (!constructors.into_iter().any(|it| is_parameter(self, it))).then_some(field)
    }

    pub(super) fn constructors_of(&mut self, class: SymbolId) -> Option<Named> {
        let lineage = std::iter::once(class).chain(self.ancestors(class));
        let constructors = |class: SymbolId| {
            let (facts, scope) = (self.facts(class.file), Scope::of(class.index));
            let inside = (class.index + 1..facts.definitions.len() as u32).take_while(|&it| {
                facts
                    .definition(class.index)
                    .span
                    .contains(facts.definition(it).span)
            });
            let own = inside.filter(|&it| {
                facts.definition(it).parent == scope
                    && facts.definition(it).kind == Kind::Constructor
            });
            Named {
                symbols: own.map(|index| SymbolId { index, ..class }).collect(),
                ..Named::default()
            }
        };
        lineage.map(constructors).find(|it| !it.symbols.is_empty())
    }

    /// Binds type parameters from the arguments; from closures' results too if `reads_closures`.
    fn infer(
        &mut self,
        function: SymbolId,
        call: Call,
        bindings: &mut Bindings,
        reads_closures: bool,
    ) {
        for (position, &argument) in call.arguments.iter().enumerate() {
            let Some(parameter) = self.parameter_for(function, call, position) else {
                continue;
            };
            let pattern = self.value(function.file, parameter.annotation);
            if pattern.has_parameters()
                && (reads_closures || !self.waits_for_callee(call.file, argument))
            {
                let actual = self.value(call.file, argument);
                self.unify(&pattern, &actual, bindings);
            }
        }
    }

    /// Whether an argument's own type depends on what the call expects of it.
    pub(super) fn waits_for_callee(&mut self, file: FileId, argument: TermId) -> bool {
        let facts = self.facts(file);
        match facts.term(facts.root(facts.called(argument))) {
            Term::Named { value, .. } => self.waits_for_callee(file, value),
            Term::TypeOf(inner) => matches!(facts.term(inner), Term::Expected { .. }),
            term => matches!(term, Term::Lambda { .. }),
        }
    }

    /// The type that a call expects for one of its arguments.
    pub(super) fn expected(&mut self, file: FileId, term: TermId, position: usize) -> Value {
        let Some(call) = self.written_call(file, term) else {
            return Value::Unknown;
        };
        let callee = self.callee(call);
        let Some(Value::Named(named)) = callee.choices().first() else {
            return self.expected_by_library(call);
        };
        let functions = match self.load(Value::Named(named.clone())) {
            Value::Named(functions) => Some((*functions).clone()),
            Value::Type(class, _) => self
                .constructors_of(class)
                .map(|it| Named {
                    bindings: named.bindings.clone(),
                    ..it
                })
                .or(Some(Named {
                    symbols: [class].into_iter().collect(),
                    ..Named::default()
                })),
            other => {
                return self
                    .signature(&other)
                    .and_then(|it| it.split_last()?.1.get(position).cloned())
                    .unwrap_or_default();
            }
        };
        let Some(functions) = functions else {
            return Value::Unknown;
        };
        let Some(&function) = self.choose(&functions, call).first() else {
            return Value::Unknown;
        };
        let Some(parameter) = self.parameter_for(function, call, position) else {
            return Value::Unknown;
        };
        let expected = self
            .value(function.file, parameter.annotation)
            .substitute(&functions.bindings);
        let mut inferred = Bindings::new();
        if expected.has_parameters() {
            self.infer(function, call, &mut inferred, false);
        }
        expected.substitute(&inferred)
    }

    /// The parameters and then the result of a value that can be called.
    pub(super) fn signature(&mut self, function: &Value) -> Option<Values> {
        match &self.concrete(function) {
            Value::Signature(parts) => Some(parts.clone()),
            Value::Union(choices) | Value::All(choices) => {
                choices.iter().find_map(|it| self.signature(it))
            }
            Value::Outside(name, parts) if self.dialect.library.functions.has(*name) => {
                Some(parts.iter().chain(parts.last()).cloned().collect())
            }
            Value::Named(named) => Some(self.declared_signature(named)),
            object @ (Value::Instance(..) | Value::Record(..)) => self.call_operator(object),
            _ => None,
        }
    }

    fn declared_signature(&mut self, function: &Named) -> Values {
        let symbol = function.symbols[0];
        let (facts, definition) = (self.facts(symbol.file), self.definition(symbol));
        let terms = facts
            .parameters(definition)
            .iter()
            .map(|it| it.annotation)
            .chain([definition.value]);
        terms
            .map(|term| self.value(symbol.file, term).substitute(&function.bindings))
            .collect()
    }

    /// What calling an object runs: its call signature or operator, what its type is defined as,
    /// or the one method of its interface.
    fn call_operator(&mut self, object: &Value) -> Option<Values> {
        let mut operators =
            std::iter::once(Name::EMPTY).chain(self.dialect.members.call_operator.iter());
        let found = operators
            .find_map(|name| self.find_member(object, name, Want::Callable))
            .or_else(|| {
                let class = class_of(object)?;
                let (facts, definition) = (self.facts(class.file), self.definition(class));
                if definition.kind == Kind::Type {
                    return Some(self.value(class.file, definition.value));
                }
                let is_abstract = |it: &&Definition| {
                    it.parent.definition() == Some(class.index)
                        && it.modifiers.has(Modifiers::DECLARATION)
                };
                let method = facts
                    .definitions
                    .iter()
                    .find(is_abstract)
                    .filter(|_| definition.kind == Kind::Interface && !self.is_dynamic())?;
                self.find_member(object, facts.name(method.name), Want::Callable)
            })?;
        match found.choices().first()? {
            Value::Signature(parts) => Some(parts.clone()),
            Value::Named(named) => Some(self.declared_signature(named)),
            _ => None,
        }
    }

    /// What calling a value gives, whatever the arguments.
    pub(super) fn result_of(&mut self, function: &Value) -> Value {
        match function {
            Value::Lambda(file, term) => match self.facts(*file).term(*term) {
                Term::Lambda { result, .. } => self.value(*file, result),
                _ => Value::Unknown,
            },
            Value::Type(..) => self.instantiate(function, &Values::default()),
            Value::Outside(Self::METATYPE, inner) => inner[0].clone(),
            _ => self
                .signature(function)
                .and_then(|parts| parts.last().cloned())
                .unwrap_or_default(),
        }
    }

    /// What the first of some methods that an object has returns.
    pub(super) fn returned_by_any(&mut self, object: &Value, methods: &Words) -> Option<Value> {
        let method = methods
            .iter()
            .find_map(|name| self.find_member(object, name, Want::Callable))?;
        Some(Value::union(
            method.choices().iter().map(|it| self.result_of(it)),
        ))
    }
}
