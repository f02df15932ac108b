//! Carries the project's types through the standard library's collections and wrappers, as each
//! language's `dialect.toml` describes them.

use super::Resolver;
use super::calls::Call;
use super::heritage::class_of;
use super::value::{BOX, COLLECTION, Value, Values};
use crate::syntax::{Literal, Name, Term};

impl Resolver<'_> {
    /// A member that the project does not define, read without a call.
    pub(super) fn library_member(&mut self, object: &Value, name: Name) -> Value {
        let library = &self.dialect.library;
        let is_readable = self.dialect.members.overloads;
        match () {
            () if library.contents.has(name) || (is_readable && library.element.has(name)) => {
                let container = self.container(object);
                self.content(&container)
            }
            () if library.firsts.has(name) => self
                .container(object)
                .inner()
                .first()
                .cloned()
                .unwrap_or_default(),
            () if is_readable && library.values.has(name) => {
                Value::holding(COLLECTION, self.indexed(object))
            }

            () => self.primitive_result(name).unwrap_or_else(Value::outside),
        }
    }

    fn primitive_result(&self, method: Name) -> Option<Value> {
        self.dialect
            .library
            .results
            .iter()
            .find(|(_, methods)| methods.has(method))
            .map(|(&kind, _)| Value::Literal(Literal::from(kind)))
    }

    /// The receiver and name of a method call.
    fn receiver(&mut self, call: Call) -> Option<(Value, Name)> {
        let facts = self.facts(call.file);
        let Term::Member { object, name } = facts.term(facts.called(call.callee)) else {
            return None;
        };
        Some((self.value(call.file, object), facts.name(name)))
    }

    fn argument(&mut self, call: Call, position: usize) -> Value {
        call.arguments
            .get(position)
            .map_or(Value::Unknown, |&it| self.value(call.file, it))
    }

    /// What a method that the project does not define returns.
    pub(super) fn call_library_method(&mut self, call: Call) -> Option<Value> {
        let (receiver, method) = self.receiver(call)?;
        if let Some(converted) = self.converted(method, call) {
            return Some(converted);
        }
        let results: Vec<Value> = receiver
            .choices()
            .iter()
            .filter_map(|it| self.library_result(it, method, call))
            .collect();
        (!results.is_empty())
            .then(|| Value::union(results))
            .or_else(|| self.primitive_result(method))
    }

    /// The result that a call's type argument names.
    fn converted(&mut self, function: Name, call: Call) -> Option<Value> {
        let facts = self.facts(call.file);
        let Term::Generic { arguments, .. } = facts.term(call.callee) else {
            return None;
        };
        let named = self.instance(call.file, *facts.list(arguments).first()?);
        if self.dialect.library.converters.has(function) {
            return Some(Value::holding(BOX, named));
        }
        let holds_ours = named.inner().iter().any(|it| class_of(it).is_some());
        (holds_ours && matches!(named, Value::Outside(..))).then_some(named)
    }

    /// The listed method that an unlisted one is a variant of, as `shift_remove` is of `remove`.
    fn base_method(&mut self, method: Name, call: Call) -> Name {
        let (facts, library) = (self.facts(call.file), &self.dialect.library);
        let is_listed = |name: &Name| {
            library.opaque.has(*name)
                || library.touches_elements(*name)
                || [
                    &library.values,
                    &library.keys,
                    &library.mapping,
                    &library.flat_mapping,
                    &library.pairing,
                ]
                .iter()
                .any(|it| it.has(*name))
        };
        let written = facts
            .last_name_id(call.callee)
            .map_or("", |name| facts.text(name));
        let words = written
            .split('_')
            .take(1)
            .chain(written.rsplit('_').take(1))
            .map(Name::of);
        std::iter::once(method)
            .chain(words)
            .find(is_listed)
            .unwrap_or(method)
    }

    fn library_result(&mut self, receiver: &Value, method: Name, call: Call) -> Option<Value> {
        let library = &self.dialect.library;
        if library.metatype_methods.has(method) {
            return Some(self.class_object(receiver));
        }
        if library.passing.has(method) {
            return Some(self.closure_result(call));
        }
        let container = self.container(receiver);
        let is_container = match container {
            Value::Outside(Name::EMPTY | Self::ANY, _) => false,
            Value::Outside(..) => self.primitive(&container).is_none(),
            Value::Tuple(_) => true,
            _ => false,
        };
        if library.iterators.has(method) && is_container {
            return Some(match &container {
                Value::Outside(name, _) if self.is_map(*name) => container,
                _ => self.content(&container),
            });
        }
        if library.same_value.has(method) && (!is_container || !library.touches_elements(method)) {
            return Some(self.instantiate(receiver, &Values::default()));
        }
        if !is_container {
            let is_iterator = class_of(&container).is_some() && library.same_elements.has(method);
            return is_iterator
                .then(|| Value::holding(COLLECTION, self.element(&container)))
                .filter(|it| it.inner()[0].is_known());
        }
        let Value::Outside(name, inner) = &container else {
            return library
                .element
                .has(method)
                .then(|| self.content(&container));
        };
        let method = self.base_method(method, call);
        let outer = if *name == BOX || library.boxes.has(*name) {
            BOX
        } else {
            COLLECTION
        };
        Some(match () {
            () if library.element.has(method) => self.content(&container),
            () if library.boxed_element.has(method) => {
                Value::holding(BOX, self.content(&container))
            }
            () if library.same_elements.has(method) && self.is_map(*name) => {
                Value::holding(COLLECTION, Value::Tuple(inner.clone()))
            }
            () if library.same_elements.has(method)
                && matches!(receiver, Value::All(_))
                && outer == COLLECTION =>
            {
                receiver.clone()
            }
            () if library.same_elements.has(method) => Value::Outside(outer, inner.clone()),
            () if library.values.has(method) => {
                Value::holding(COLLECTION, self.content(&container))
            }
            () if library.keys.has(method) && self.is_map(*name) => {
                Value::holding(COLLECTION, inner.first().cloned().unwrap_or_default())
            }
            () if library.pairing.has(method) => self.paired(&container),
            () if library.mapping.has(method) => Value::holding(outer, self.closure_result(call)),
            () if library.flat_mapping.has(method) => self.closure_result(call),
            // Some other method may well hand back one of the project's own values.
            () if inner
                .iter()
                .any(|it| !matches!(it, Value::Outside(..) | Value::Literal(_))) =>
            {
                return self.primitive_result(method).or(Some(Value::Unknown));
            }
            () => return None,
        })
    }

    fn closure_result(&mut self, call: Call) -> Value {
        let function = self.argument(call, call.arguments.len().saturating_sub(1));
        self.result_of(&function)
    }

    /// Some value from outside, which may be an instance of the class that it was asked for by, as
    /// `container.get(Service)` is.
    pub(super) fn outside_result(&mut self, call: Call) -> Value {
        let facts = self.facts(call.file);
        let asked = match (
            facts.term(call.callee),
            call.arguments.first().map(|&it| facts.term(it)),
        ) {
            (Term::Generic { arguments, .. }, _) => facts
                .list(arguments)
                .first()
                .map(|&it| self.instance(call.file, it)),
            (_, Some(Term::TypeOf(instance))) => Some(self.value(call.file, instance)),
            (_, Some(Term::Name { .. } | Term::Definition(_))) => Some(self.argument(call, 0))
                .filter(|it| matches!(it, Value::Type(..)))
                .map(|it| self.result_of(&it)),
            _ => None,
        };
        Value::all(
            [Value::outside()]
                .into_iter()
                .chain(asked.filter(|it| class_of(it).is_some())),
        )
    }

    fn paired(&mut self, container: &Value) -> Value {
        if let Value::Outside(name, pair) = container
            && self.is_map(*name)
            && pair.len() == 2
        {
            return Value::holding(COLLECTION, Value::Tuple(pair.clone()));
        }
        Value::holding(
            COLLECTION,
            Value::Tuple(Values::from_iter([
                Value::outside(),
                self.content(container),
            ])),
        )
    }

    /// The closure that a library method takes: one that receives an element.
    pub(super) fn expected_by_library(&mut self, call: Call) -> Value {
        let Some((receiver, method)) = self.receiver(call) else {
            return Value::Unknown;
        };
        let received = receiver
            .choices()
            .iter()
            .map(|receiver| match self.container(receiver) {
                _ if self.dialect.library.same_value.has(method)
                    || self.dialect.library.passing.has(method) =>
                {
                    receiver.clone()
                }
                Value::Outside(name, _) if self.is_map(name) => Value::Unknown,
                container @ (Value::Outside(..) | Value::Instance(..)) => self.element(&container),
                _ => Value::Unknown,
            });
        let first = Value::union(received);
        let second = if self.dialect.library.comparing.has(method) {
            first.clone()
        } else {
            Value::Unknown
        };
        Value::Signature(Values::from_iter([first, second, Value::Unknown]))
    }

    /// What a function or constructor from outside the project returns.
    pub(super) fn call_foreign(&mut self, callee: &Value, call: Call) -> Value {
        let Value::Foreign(foreign) = callee else {
            return Value::Unknown;
        };
        let (library, name, parent) = (&self.dialect.library, foreign.name, foreign.parent);
        if let Some(converted) = self
            .converted(name, call)
            .filter(|_| library.converters.has(name))
        {
            return converted;
        }
        if !foreign.arguments.is_empty() {
            return if library.extractors.has(name) {
                foreign.arguments[0].clone()
            } else {
                self.instantiate_foreign(name, &foreign.arguments)
            };
        }
        match () {
            () if library.some.has(name) => Value::holding(BOX, self.argument(call, 0)),
            () if library.transparent.has(parent) || library.identities.has(name) => {
                match self.argument(call, 0) {
                    Value::Unknown if call.arguments.is_empty() => {
                        Value::Outside(name, Values::default())
                    }
                    same => same,
                }
            }
            () if library.mergers.has(name) => Value::all(
                (0..call.arguments.len())
                    .rev()
                    .map(|at| self.argument(call, at)),
            ),
            () if library.collectors.has(name) || library.collectors.has(parent) => {
                Value::holding(COLLECTION, self.argument(call, 0))
            }
            () if library.extractors.has(name) => match self.argument(call, 0) {
                class @ Value::Type(..) => self.result_of(&class),
                collection => self.element(&collection),
            },
            () if library.pairing.has(name) || library.values.has(name) => {
                let collection = self.argument(call, 0);
                let container = self.container(&collection);
                if library.values.has(name) {
                    Value::holding(COLLECTION, self.content(&container))
                } else {
                    self.paired(&container)
                }
            }
            () if library.opaque.has(name) => Value::Unknown,
            () if call.is_new
                || library.literals.values().any(|it| it.has(name))
                    && self.dialect.scoping.headers =>
            {
                Value::Outside(name, Values::default())
            }
            () if library.maps.has(parent) || library.collections.has(parent) => {
                Value::Outside(parent, Values::default())
            }
            () if library.evaluators.has(name) => self.closure_result(call),
            () => self
                .primitive_result(name)
                .unwrap_or_else(|| self.outside_result(call)),
        }
    }
}
