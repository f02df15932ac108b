//! All that is known of a language beyond its queries, from `queries/<language>/dialect.toml`.
//!
//! A dialect must state every key of its [`conventions`](super::conventions). The tables in this
//! file list features, of which a language has only those that it names.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use regex::RegexSet;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::conventions::{Imports, Parsing, Patterns, Tests, Types};
use super::markup::Markup;
use super::{Calls, Language, Literal, Modifiers, Name};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dialect {
    pub parsing: Parsing,
    pub imports: Imports,
    pub types: Types,
    pub tests: Tests,
    pub patterns: Patterns,
    /// For a component or template, where its code is.
    pub markup: Option<Markup>,
    pub scoping: Scoping,
    pub members: Members,
    pub library: Library,
    pub calls: Calls,
    /// Patterns over an attribute's text, without its `@` or `#[`.
    pub(super) attributes: Marks,
    /// Patterns over a function's name.
    pub(super) functions: Marks,
}

/// How names are bound and found.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scoping {
    /// A variable is in scope above its binding.
    pub hoists: bool,
    /// Assigning to a new name declares it.
    pub assignment_declares: bool,
    /// `f()` never means a variable called `f`.
    pub calls_skip_variables: bool,
    /// A block's value is that of its last statement.
    pub blocks_have_values: bool,
    /// A capitalised name in a pattern is compared, not bound.
    pub capitalised_patterns_match: bool,
    /// The parameter of a closure that declares none.
    pub implicit_parameter: String,
    /// Other files see only what is marked `export`.
    pub explicit_exports: bool,
    /// Top-level names live in packages or namespaces that span files.
    pub namespaces: bool,
    /// A namespace sees the names of those around it.
    pub namespaces_nest: bool,
    /// Words that start a path at a module, such as `crate`.
    pub path_keywords: Words,
    /// To import every name of a module is a choice, written with `*`, and not how all imports work.
    pub star_imports: bool,
    /// An import without a name binds the name that its package declares.
    pub imports_bind_packages: bool,
    /// A bare name is a call if it names a method.
    pub bare_calls: bool,
    /// Headers declare what is defined elsewhere, and only `static` hides a name from other files.
    pub headers: bool,
    /// Other packages see only the names that start with a capital.
    pub capitals_export: bool,
}

/// How types get and find their members.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Members {
    /// A method's first parameter is its receiver.
    pub explicit_self: bool,
    /// A method names its type's members without a receiver.
    pub implicit_this: bool,
    /// Assigning to an attribute of the receiver declares it.
    pub assignment_adds_fields: bool,
    /// Functions of one name differ by their parameters, and each is its own symbol.
    pub overloads: bool,
    /// Every definition of a class with one qualified name adds to the same class.
    pub open_classes: bool,
    /// A type implements an interface by having its methods, and a named type is not an alias.
    pub structural: bool,
    /// `a.f()` never means a field called `f`.
    pub separate_fields: bool,
    /// An argument must carry its parameter's label, unless that is `_`.
    pub labels: bool,
    /// A member that an extension adds is also a name in the extension's package.
    pub imported_extensions: bool,
    /// An extension of an outside type is likely meant on any other outside type.
    pub extensions_by_name: bool,
    /// A field is declared with this before its name, but read without it.
    pub field_sigil: String,
    pub constructors: Words,
    /// Calling this on a class constructs it.
    pub factory: Words,
    /// What runs when an object is called.
    pub call_operator: Words,
    /// Methods that give a value whose members the object shares.
    pub dereference: Words,
    /// Methods that give what a loop over the object yields, perhaps in a collection.
    pub iteration: Words,
    /// What runs when an object is indexed.
    pub indexing: Words,
    /// Methods that give what a `with` statement binds.
    pub entering: Words,
}

/// What is known of the standard library, as far as it carries the project's own types.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Library {
    /// Generic types that stand for their first argument: `Box<T>`, `Optional[T]`.
    pub transparent: Words,
    /// Generic types that `await`, `?` or a pattern opens: `Option<T>`, `Promise<T>`.
    pub boxes: Words,
    /// Generic types whose element is their last argument.
    pub maps: Words,
    /// Generic types that are any one of their arguments.
    pub unions: Words,
    pub tuples: Words,
    /// Generic types that stand for a class itself: `type[T]`.
    pub metatypes: Words,
    /// Generic types of functions: parameters first, then the result.
    pub functions: Words,
    /// Types inside a collection that stand for its element: `vector<T>::iterator`.
    pub element_types: Words,
    /// Generic types that stand for what calling their argument gives: `ReturnType<typeof f>`.
    pub results_of: Words,
    /// For some global objects, the interface by which the project can give them members.
    pub global_objects: BTreeMap<String, String>,
    /// Types that say nothing: `any`, `Object`.
    pub any: Words,
    /// Names for the enclosing type.
    pub self_types: Words,
    /// Constructors of a box, and patterns that open one: `Some`, `Ok`.
    pub some: Words,
    /// Functions that return their argument, or a collection of the same elements.
    pub identities: Words,
    /// Functions that return a value with the members of all their arguments.
    pub mergers: Words,
    /// Methods that return an iterator, which stands for an element, or for a map's entries.
    pub iterators: Words,
    /// Properties that give the first of a pair, or the key of a map's entry.
    pub firsts: Words,
    /// Types to which no other converts.
    pub unconvertible: Words,
    /// Properties that give what a box holds.
    pub contents: Words,
    /// Functions that return an element of their argument, or an instance of it.
    pub extractors: Words,
    /// Methods of a map that return a collection of its values.
    pub values: Words,
    /// Functions that return a collection of their arguments.
    pub collectors: Words,
    /// Methods of a collection or box that return an element.
    pub element: Words,
    /// Methods that return an element in a box.
    pub boxed_element: Words,
    /// Methods that return a collection or box of the same elements.
    pub same_elements: Words,
    /// Methods that return a collection or box of what their closure returns.
    pub mapping: Words,
    /// Methods that return what their closure returns.
    pub flat_mapping: Words,
    /// Methods or functions that pair each element with its index or key.
    pub pairing: Words,
    /// Methods of every value that return the value itself, and pass it to their closure.
    pub same_value: Words,
    /// Methods of every value that pass it to their closure, and return something else.
    pub passing: Words,
    /// Functions that return what their closure returns.
    pub evaluators: Words,
    /// Members of every value that give its class.
    pub metatype_methods: Words,
    /// The generic type of a class as a value, where that is not the class itself: `Class<T>`.
    pub class_objects: Words,
    /// For some types, those that can be passed in their place.
    pub subtypes: BTreeMap<String, Words>,
    /// Methods whose closure takes two elements.
    pub comparing: Words,
    /// Functions and methods that return their type argument in a box: `parse::<T>()`.
    pub converters: Words,
    /// Methods of a map that return a collection of its keys.
    pub keys: Words,
    /// Collections that are made empty and then filled, so that their elements are unknown.
    pub collections: Words,
    /// Generic bases that make nothing a collection.
    pub markers: Words,
    /// Functions and methods that may return anything, the project's own values too.
    pub opaque: Words,
    /// Methods that return a string, a number or a truth value, for choosing among overloads.
    pub results: BTreeMap<LiteralName, Words>,
    /// The types of literals, likewise.
    pub literals: BTreeMap<LiteralName, Words>,
    /// Method names too common outside the project to link by name alone.
    pub common_methods: Words,
}

impl Library {
    /// Whether a method means something of its own on a collection or box.
    pub(crate) fn touches_elements(&self, method: Name) -> bool {
        [&self.element, &self.boxed_element, &self.same_elements]
            .iter()
            .any(|methods| methods.has(method))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LiteralName {
    String,
    Character,
    Integer,
    Float,
    Boolean,
}

impl From<LiteralName> for Literal {
    fn from(name: LiteralName) -> Self {
        match name {
            LiteralName::String => Self::String,
            LiteralName::Character => Self::Character,
            LiteralName::Integer => Self::Integer,
            LiteralName::Float => Self::Float,
            LiteralName::Boolean => Self::Boolean,
        }
    }
}

/// A set of names, written with spaces between them.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Words {
    in_order: Vec<Name>,
    set: FxHashSet<Name>,
}

impl Words {
    pub(crate) fn has(&self, name: Name) -> bool {
        self.set.contains(&name)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Name> + '_ {
        self.in_order.iter().copied()
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        let in_order: Vec<Name> = text.split_whitespace().map(Name::of).collect();
        Self {
            set: in_order.iter().copied().collect(),
            in_order,
        }
    }
}

/// Modifiers, each given to the texts that match its pattern.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Marks {
    patterns: BTreeMap<Mark, String>,
    #[serde(skip)]
    compiled: OnceLock<RegexSet>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Test,
    TestName,
    TestOnly,
    Fixture,
    Automatic,
    Entry,
    Property,
    Static,
    ClassMethod,
    Declaration,
    Fallback,
}

impl Marks {
    pub(crate) fn of(&self, text: &str) -> Modifiers {
        let compile =
            || RegexSet::new(self.patterns.values()).expect("the tests use every dialect");
        let patterns = self.compiled.get_or_init(compile);
        if !patterns.is_match(text) {
            return Modifiers::NONE;
        }
        let matched = patterns.matches(text);
        let marks = self
            .patterns
            .keys()
            .enumerate()
            .filter(|&(index, _)| matched.matched(index));
        marks.fold(Modifiers::NONE, |all, (_, mark)| all.with(mark.modifier()))
    }
}

impl Mark {
    fn modifier(self) -> Modifiers {
        match self {
            Self::Test => Modifiers::TEST,
            Self::TestName => Modifiers::TEST_NAME,
            Self::TestOnly => Modifiers::TEST_ONLY,
            Self::Fixture => Modifiers::FIXTURE,
            Self::Automatic => Modifiers::AUTOMATIC.with(Modifiers::FIXTURE),
            Self::Entry => Modifiers::ENTRY,
            Self::Property => Modifiers::PROPERTY,
            Self::Static => Modifiers::STATIC,
            Self::ClassMethod => Modifiers::CLASS_METHOD,
            Self::Declaration => Modifiers::DECLARATION,
            Self::Fallback => Modifiers::FALLBACK,
        }
    }
}

impl Language {
    pub(crate) fn dialect(self) -> &'static Dialect {
        static DIALECTS: [OnceLock<Dialect>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        DIALECTS[self.index()].get_or_init(|| {
            toml::from_str(self.sources().dialect).expect("a test reads every dialect")
        })
    }
}
