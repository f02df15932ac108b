//! Expressions and types, reduced to what tells a receiver's type.
//!
//! Local variables are already substituted: a use of `x` is the term that `x` was bound to.

use serde::{Deserialize, Serialize};

use super::NameId;

/// An index into one file's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TermId(pub u32);

impl TermId {
    pub(crate) const UNKNOWN: TermId = TermId(0);

    pub(crate) fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    pub(crate) fn or(self, other: TermId) -> TermId {
        if self.is_known() { self } else { other }
    }
}

/// A run of terms in one file's lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct List(pub u32);

impl List {
    pub(crate) const EMPTY: List = List(0);
}

/// The definition in which a name is looked up, or the file itself.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Scope(u32);

impl Scope {
    pub(crate) const FILE: Scope = Scope(0);

    pub(crate) fn of(definition: u32) -> Self {
        Self(definition + 1)
    }

    pub(crate) fn definition(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Literal {
    String,
    Character,
    Integer,
    Float,
    Boolean,
    Null,
    /// Some other value that the language provides.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Term {
    Unknown,
    Literal(Literal),
    /// A short string with no spaces, which may be part of a URL.
    Text(NameId),
    /// A string made of parts, or the rows of a table. As far as types go, it is `value`.
    Joined {
        parts: List,
        value: TermId,
    },
    /// What a function's caller gives a parameter. It is only ever part of a URL, or a router.
    Argument {
        scope: Scope,
        position: u32,
    },
    /// A name that no enclosing function binds.
    Name {
        name: NameId,
        scope: Scope,
    },
    /// A definition of this file.
    Definition(u32),
    /// A local variable, where it is called or used above its binding.
    Variable(TermId),
    /// The module that a specifier names. The empty specifier is the root namespace.
    Module {
        specifier: NameId,
        scope: Scope,
    },
    Member {
        object: TermId,
        name: NameId,
    },
    Call {
        callee: TermId,
        arguments: List,
    },
    /// An argument passed by name or label.
    Named {
        name: NameId,
        value: TermId,
    },
    /// The field that a keyword of a call sets, if that constructs a class.
    Keyword {
        call: TermId,
        name: NameId,
    },
    /// A value through which only the `const` methods can be called.
    ReadOnly(TermId),
    /// An argument that stands for any number of them, and the value that holds those.
    Spread(TermId),
    /// A name is put in a field, so that a call of the field may run the function so named.
    Stored {
        field: TermId,
        value: TermId,
    },
    This(Scope),
    Super(Scope),
    /// The enclosing type itself: `Self`, `cls`, `static`.
    SelfType(Scope),
    /// A value of the given type.
    Instance(TermId),
    /// `a[b]`: an element, or in a type the generic `a` applied to `b`.
    Index {
        object: TermId,
        arguments: List,
    },
    /// `a<b>`; with no base, a map from the first argument to the second.
    Generic {
        base: TermId,
        arguments: List,
    },
    /// What iterating over a value yields.
    Element(TermId),
    /// What `await`, `?` or a `Some(_)` pattern takes out of a value.
    Unwrap(TermId),
    /// A module or type before `::`.
    Qualifier(TermId),
    /// What a generator of this value returns.
    Yielded(TermId),
    /// A list of this value or type.
    Sequence(TermId),
    Tuple(List),
    Nth {
        tuple: TermId,
        position: u32,
    },
    Union(List),
    /// The result of arithmetic or concatenation.
    Sum(TermId, TermId),
    /// A closure; its parameters are types where they are annotated.
    Lambda {
        parameters: List,
        result: TermId,
    },
    FunctionType {
        parameters: List,
        result: TermId,
    },
    /// What a call expects for one of its arguments.
    Expected {
        call: TermId,
        argument: u32,
    },
    /// What a function of the given type receives; types a closure's parameters.
    ParameterOf {
        function: TermId,
        position: u32,
    },
    New {
        class: TermId,
        arguments: List,
    },
    /// An object literal or an object type: a list of named values.
    Record(List),
    /// A value that is all of these at once, so that the first with a member provides it.
    All(List),
    /// A macro, whose name no function or variable hides.
    Macro {
        name: NameId,
        scope: Scope,
    },
    TypeParameter {
        name: NameId,
        bound: TermId,
    },
    /// The type of a value: `typeof a`.
    TypeOf(TermId),
    /// A parameter that a test framework fills by its name.
    Fixture {
        name: NameId,
        scope: Scope,
    },
}

/// The places in a term that point into its file's facts.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub name: Option<&'a mut NameId>,
    pub terms: [Option<&'a mut TermId>; 2],
    pub list: Option<&'a mut List>,
    pub scope: Option<&'a mut Scope>,
}

impl Term {
    #[inline]
    pub(super) fn parts(&mut self) -> Parts<'_> {
        let mut parts = Parts::default();
        match self {
            Self::Unknown | Self::Literal(_) | Self::Definition(_) => {}
            Self::Text(name) => parts.name = Some(name),
            Self::This(scope)
            | Self::Super(scope)
            | Self::SelfType(scope)
            | Self::Argument { scope, .. } => parts.scope = Some(scope),
            Self::Name { name, scope }
            | Self::Module {
                specifier: name,
                scope,
            }
            | Self::Macro { name, scope }
            | Self::Fixture { name, scope } => {
                (parts.name, parts.scope) = (Some(name), Some(scope))
            }
            Self::Member {
                object: inner,
                name,
            }
            | Self::Keyword { call: inner, name }
            | Self::Named { name, value: inner }
            | Self::TypeParameter { name, bound: inner } => {
                (parts.name, parts.terms[0]) = (Some(name), Some(inner))
            }
            Self::Variable(inner)
            | Self::Spread(inner)
            | Self::Instance(inner)
            | Self::Element(inner)
            | Self::Unwrap(inner)
            | Self::Sequence(inner)
            | Self::TypeOf(inner)
            | Self::ReadOnly(inner)
            | Self::Yielded(inner)
            | Self::Qualifier(inner)
            | Self::Nth { tuple: inner, .. }
            | Self::Expected { call: inner, .. }
            | Self::ParameterOf {
                function: inner, ..
            } => parts.terms[0] = Some(inner),
            Self::Call {
                callee: inner,
                arguments: list,
            }
            | Self::Joined {
                parts: list,
                value: inner,
            }
            | Self::New {
                class: inner,
                arguments: list,
            }
            | Self::Index {
                object: inner,
                arguments: list,
            }
            | Self::Generic {
                base: inner,
                arguments: list,
            }
            | Self::Lambda {
                parameters: list,
                result: inner,
            }
            | Self::FunctionType {
                parameters: list,
                result: inner,
            } => (parts.terms[0], parts.list) = (Some(inner), Some(list)),
            Self::Tuple(list) | Self::Union(list) | Self::All(list) | Self::Record(list) => {
                parts.list = Some(list)
            }
            Self::Sum(left, right)
            | Self::Stored {
                field: left,
                value: right,
            } => parts.terms = [Some(left), Some(right)],
        }
        parts
    }
}
