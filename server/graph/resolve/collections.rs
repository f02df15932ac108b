//! What collections, boxes and tuples hold.

use super::Resolver;
use super::heritage::class_of;
use super::value::{BOX, MAP, Value};
use crate::syntax::{Kind, Name};

impl Resolver<'_> {
    /// What a loop over a value yields.
    pub(super) fn element(&mut self, collection: &Value) -> Value {
        match &self.container(collection) {
            // Go's loops take the key apart from the value; Python's take only the key.
            Value::Outside(name, inner)
                if self.is_map(*name) && !self.dialect.members.structural =>
            {
                match self.dialect.members.explicit_self {
                    true => inner.first().cloned().unwrap_or_default(),
                    false if self.dialect.scoping.assignment_declares => {
                        inner.last().cloned().unwrap_or_default()
                    }
                    false => Value::Tuple(inner.clone()),
                }
            }
            object @ Value::Instance(..) => {
                match self.returned_by_any(object, &self.dialect.members.iteration) {
                    Some(wrapped @ Value::Outside(..)) if !wrapped.inner().is_empty() => {
                        self.content(&wrapped)
                    }
                    Some(Value::Parameter(..)) | None => Value::Unknown,
                    Some(element) => element,
                }
            }
            other => self.content(other),
        }
    }

    pub(super) fn indexed(&mut self, collection: &Value) -> Value {
        let each = collection.choices().iter().map(|choice| {
            let own = self.returned_by_any(choice, &self.dialect.members.indexing);
            own.unwrap_or_else(|| {
                match self.container(choice) {
                    // In C, an array or a pointer has the type of its elements.
                    element @ Value::Instance(..) if self.dialect.scoping.headers => element,
                    container => self.content(&container),
                }
            })
        });
        Value::union(each)
    }

    pub(super) fn unwrapped(&mut self, boxed: &Value) -> Value {
        match boxed {
            Value::Outside(name, inner)
                if *name == BOX || self.dialect.library.boxes.has(*name) =>
            {
                inner.first().cloned().unwrap_or_default()
            }
            _ => self
                .returned_by_any(boxed, &self.dialect.members.entering)
                .unwrap_or_default()
                .or_else(|| boxed.clone()),
        }
    }

    pub(super) fn nth(&mut self, tuple: &Value, position: usize) -> Value {
        match &self.concrete(tuple) {
            Value::Tuple(items) => items.get(position).cloned().unwrap_or_default(),
            Value::Instance(class, arguments)
                if matches!(self.definition(*class).kind, Kind::Struct | Kind::Variant)
                    && self.definition(*class).value.is_known() =>
            {
                let (fields, bindings) = (
                    self.definition(*class).value,
                    self.bind_parameters(*class, arguments),
                );
                self.value(class.file, fields)
                    .inner()
                    .get(position)
                    .map(|it| it.substitute(&bindings))
                    .unwrap_or_default()
            }
            // Go's `value, ok := ...`.
            single @ Value::Instance(class, _)
                if self.dialect.members.structural
                    && self.definition(*class).kind != Kind::Type =>
            {
                if position == 0 {
                    single.clone()
                } else {
                    Value::Unknown
                }
            }
            other => self.indexed(other),
        }
    }

    pub(super) fn is_map(&self, name: Name) -> bool {
        name == MAP || self.dialect.library.maps.has(name)
    }

    /// The collection that a value is, derives from or is defined as; or else the value.
    pub(super) fn container(&mut self, value: &Value) -> Value {
        let value = self.concrete(value);
        if let Value::All(parts) = &value {
            return parts
                .iter()
                .map(|it| self.container(it))
                .find(|it| !it.inner().is_empty())
                .unwrap_or_default();
        }
        let Some(class) = class_of(&value) else {
            return value;
        };
        let (definition, bindings) = (
            self.definition(class),
            self.bind_parameters(class, value.inner()),
        );
        if definition.kind == Kind::Type {
            return self
                .value(class.file, definition.value)
                .substitute(&bindings);
        }
        let is_collection = |it: &&Value| match it {
            Value::Outside(name, inner) => {
                !inner.is_empty() && !self.dialect.library.markers.has(*name)
            }
            _ => false,
        };
        let inherited = self
            .lineage(class)
            .iter()
            .find(is_collection)
            .map(|it| it.substitute(&bindings));
        let pointed_to = || {
            self.returned_by_any(&value, &self.dialect.members.dereference)
                .filter(|it| matches!(it, Value::Outside(..)))
        };
        inherited.or_else(pointed_to).unwrap_or(value)
    }

    /// An element of a collection, a value of a map, or what a box holds.
    pub(super) fn content(&mut self, container: &Value) -> Value {
        match container {
            Value::Outside(Name::EMPTY, _) | Value::Foreign(_) | Value::Literal(_) => {
                Value::outside()
            }
            Value::Outside(name, inner) if self.is_map(*name) => {
                // A comparison or a hasher may follow.
                inner.get(1).or(inner.last()).cloned().unwrap_or_default()
            }
            Value::Outside(_, inner) => inner.first().cloned().unwrap_or_default(),
            Value::Tuple(items) if self.dialect.members.overloads => {
                items.last().cloned().unwrap_or_default()
            }
            Value::Tuple(items) => Value::union(items.iter().cloned()),
            _ => Value::Unknown,
        }
    }
}
