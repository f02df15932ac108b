//! What a term is known to stand for.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::graph::{FileId, SymbolId};
use crate::syntax::{List, Literal, Name, TermId};

pub(crate) type Symbols = SmallVec<[SymbolId; 2]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Unknown,
    Literal(Literal),
    /// Definitions that a name denotes; loading them gives what they hold.
    Named(Rc<Named>),
    Module(Module),
    /// A type of the project, or an inline module, with its type arguments.
    Type(SymbolId, Values),
    Instance(SymbolId, Values),
    /// An instance, seen from above its own class.
    Super(SymbolId),
    /// Something named outside the project: its name, and the name before that in its path.
    Foreign(Rc<Foreign>),
    /// A value of a type from outside the project, with that type's arguments.
    Outside(Name, Values),
    Tuple(Values),
    Record(FileId, List),
    Lambda(FileId, TermId),
    /// A function type: its parameters, then its result.
    Signature(Values),
    /// A type parameter or `Self`, and the term that declares it.
    Parameter(Name, FileId, TermId),
    Union(Values),
    All(Values),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Named {
    pub symbols: Symbols,
    /// The receiver, and what its type arguments make of type parameters.
    pub bindings: Bindings,
    /// Reached through a variable or field, so that the site does not name it.
    pub is_indirect: bool,
    /// Reached through an object's key that only repeats its name, as in `{ save }`.
    pub is_by_key: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Foreign {
    pub name: Name,
    pub parent: Name,
    pub arguments: Values,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Module {
    File(FileId),
    Folder(Arc<str>),
    /// The Go package that this file is in.
    Package(FileId),
    Namespace(Name),
    /// All that this file could use without importing it.
    AutoImports(FileId),
}

pub(crate) type Bindings = SmallVec<[(Name, Value); 2]>;

/// A shared list that costs nothing while empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Values(Option<Rc<[Value]>>);

impl std::ops::Deref for Values {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl FromIterator<Value> for Values {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let values: SmallVec<[Value; 4]> = values.into_iter().collect();
        Self((!values.is_empty()).then(|| values.into_iter().collect()))
    }
}

/// Names for types that the language writes without one.
pub(crate) const SEQUENCE: Name = Name::known("[]");
/// Some collection or iterator of the standard library.
pub(crate) const COLLECTION: Name = Name::known("[..]");
pub(crate) const MAP: Name = Name::known("{}");
pub(crate) const BOX: Name = Name::known("?");
pub(crate) const SELF: Name = Name::known("Self");

impl Value {
    /// More choices than this say too little to be worth keeping.
    const MOST_CHOICES: usize = 8;

    pub(crate) fn outside() -> Self {
        Self::Outside(Name::EMPTY, Values::default())
    }

    pub(crate) fn holding(container: Name, element: Value) -> Self {
        Self::Outside(container, Values::from_iter([element]))
    }

    pub(crate) fn foreign(name: Name, parent: Name) -> Self {
        Self::Foreign(Rc::new(Foreign {
            name,
            parent,
            arguments: Values::default(),
        }))
    }

    pub(crate) fn named(symbols: Symbols, bindings: Bindings) -> Option<Self> {
        (!symbols.is_empty()).then(|| {
            Self::Named(Rc::new(Named {
                symbols,
                bindings,
                ..Named::default()
            }))
        })
    }

    pub(crate) fn symbol(symbol: SymbolId) -> Self {
        Self::Named(Rc::new(Named {
            symbols: [symbol].into_iter().collect(),
            ..Named::default()
        }))
    }

    pub(crate) fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Literal(Literal::Null))
    }

    pub(crate) fn or_else(self, other: impl FnOnce() -> Value) -> Value {
        if self.is_known() { self } else { other() }
    }

    pub(crate) fn union(choices: impl IntoIterator<Item = Value>) -> Value {
        let mut distinct: SmallVec<[Value; 4]> = SmallVec::new();
        for choice in choices {
            for choice in choice.choices().iter().filter(|it| it.is_known()) {
                if distinct.len() < Self::MOST_CHOICES && !distinct.contains(choice) {
                    distinct.push(choice.clone());
                }
            }
        }
        Self::joined(distinct, Self::Union)
    }

    pub(crate) fn all(parts: impl IntoIterator<Item = Value>) -> Value {
        // A test that proves no type gives only its truth value.
        let says_more = |it: &Value| it.is_known() && !matches!(it, Self::Literal(_));
        Self::joined(
            parts
                .into_iter()
                .filter(says_more)
                .take(Self::MOST_CHOICES)
                .collect(),
            Self::All,
        )
    }

    fn joined(mut parts: SmallVec<[Value; 4]>, join: fn(Values) -> Value) -> Value {
        if parts.len() > 1 {
            join(parts.into_iter().collect())
        } else {
            parts.pop().unwrap_or_default()
        }
    }

    /// The members of a union, or else the value itself.
    pub(crate) fn choices(&self) -> &[Value] {
        match self {
            Self::Union(choices) => choices,
            other => std::slice::from_ref(other),
        }
    }

    /// The values inside a generic type, tuple, union or function type.
    pub(crate) fn inner(&self) -> &[Value] {
        match self {
            Self::Type(_, inner)
            | Self::Instance(_, inner)
            | Self::Outside(_, inner)
            | Self::Tuple(inner)
            | Self::Signature(inner)
            | Self::Union(inner)
            | Self::All(inner) => inner,
            _ => &[],
        }
    }

    /// The same value, where the site does not name the functions in it.
    pub(crate) fn indirect(self) -> Value {
        match self {
            Self::Named(named) if !named.is_indirect => Self::Named(Rc::new(Named {
                is_indirect: true,
                ..(*named).clone()
            })),
            Self::Union(choices) => {
                Self::Union(choices.iter().cloned().map(Value::indirect).collect())
            }
            other => other,
        }
    }

    pub(crate) fn by_key(self) -> Value {
        match self {
            Self::Named(named) => Self::Named(Rc::new(Named {
                is_by_key: true,
                ..(*named).clone()
            })),
            Self::Union(choices) => {
                Self::Union(choices.iter().cloned().map(Value::by_key).collect())
            }
            other => other,
        }
    }

    /// A union or intersection without the type parameters among its parts, which could lead back to it.
    pub(crate) fn without_parameters(self) -> Value {
        let rest = |parts: &Values| -> Vec<Value> {
            parts
                .iter()
                .filter(|it| !matches!(it, Self::Parameter(..)))
                .cloned()
                .map(Self::without_parameters)
                .collect()
        };
        match &self {
            Self::Union(choices) => Self::union(rest(choices)),
            Self::All(parts) => Self::all(rest(parts)),
            _ => self,
        }
    }

    pub(crate) fn has_parameters(&self) -> bool {
        matches!(self, Self::Parameter(..)) || self.inner().iter().any(Value::has_parameters)
    }

    /// Whether it has at most `budget` parts, taking them from the budget.
    fn fits(&self, budget: &mut usize) -> bool {
        budget.checked_sub(1).map(|left| *budget = left).is_some()
            && self.inner().iter().all(|it| it.fits(budget))
    }

    /// Unknown if it is larger than any type that people write, so that no input makes values grow
    /// without bound.
    pub(crate) fn bounded(self) -> Value {
        if self.fits(&mut 96) {
            self
        } else {
            Self::Unknown
        }
    }

    /// Replaces the type parameters that have a binding.
    pub(crate) fn substitute(&self, bindings: &[(Name, Value)]) -> Value {
        if bindings.is_empty() || !self.has_parameters() {
            return self.clone();
        }
        let each = |inner: &Values| {
            inner
                .iter()
                .map(|it| it.substitute(bindings))
                .collect::<Values>()
        };
        match self {
            Self::Parameter(name, ..) => bindings
                .iter()
                .find(|(bound, _)| bound == name)
                .map_or(self, |(_, value)| value)
                .clone(),
            Self::Type(class, inner) => Self::Type(*class, each(inner)),
            Self::Instance(class, inner) => Self::Instance(*class, each(inner)),
            Self::Outside(name, inner) => Self::Outside(*name, each(inner)),
            Self::Tuple(inner) => Self::Tuple(each(inner)),
            Self::Signature(inner) => Self::Signature(each(inner)),
            Self::Union(inner) => Self::union(each(inner).iter().cloned()),
            Self::All(inner) => Self::all(each(inner).iter().cloned()),
            other => other.clone(),
        }
    }
}
