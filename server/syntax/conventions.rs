//! The part of a [`Dialect`](super::Dialect) that has no defaults, so that no language can be left
//! out of a feature in silence.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use super::repair::Repair;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parsing {
    pub(super) repairs: Vec<Repair>,
    /// The node kinds of a macro call and of its input, if that input is read as code.
    pub(super) macros: Option<[String; 2]>,
    /// The node kind in which the grammar leaves an `#else` branch as one token.
    pub(super) skipped_branch: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Imports {
    pub modules: ModuleSystem,
    /// What joins the parts of a path. Empty where a quoted specifier stands alone.
    pub separator: String,
    /// To import a folder or a namespace is not yet to import any one file of it.
    pub are_lazy: bool,
    /// The statements that also run code or publish a name.
    pub with_effect: Pattern,
}

/// The rules for which file an import names. `graph/modules/` has each.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ModuleSystem {
    Python,
    Node,
    Cargo,
    Go,
    Ruby,
    Swift,
    Pub,
    /// A specifier, if there is any, is a path beside the file or on a search path.
    Paths,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Types {
    /// Other files can add members to a type.
    pub span_files: bool,
    /// A literal or a declaration makes a value, with no call.
    pub need_no_constructor: bool,
    /// Each literal names every field, so a new field breaks it.
    pub literals_are_exhaustive: bool,
    /// An object literal can fit an interface without naming it.
    pub literals_fit_interfaces: bool,
    /// A field and a method of one name override each other.
    pub fields_override_methods: bool,
    pub unwritten_constructors: Vec<UnwrittenConstructor>,
    /// The names of the methods that the language calls by itself.
    pub called_implicitly: Pattern,
}

/// When a class with a written constructor may have another that is no symbol.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UnwrittenConstructor {
    InExtension,
    InStruct,
    /// The written one calls `this(...)`.
    Delegating,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tests {
    pub runner: TestRunner,
    /// Whether names such as `tests/` and `*_spec` mark a test file.
    pub usual_paths: bool,
    /// The paths of the other test files.
    pub paths: Pattern,
    /// The names of the files whose set-up serves their whole folder.
    pub shared_set_up: Pattern,
    /// The names of the tests that a plain run leaves out.
    pub not_run: Pattern,
}

/// The family of commands that run a language's tests.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestRunner {
    None,
    Python,
    Node,
    Cargo,
    Go,
    Jvm,
    Dotnet,
    Swift,
    Ruby,
    Phpunit,
}

/// How a rule's pattern is read, and how else code may spell it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patterns {
    /// Code in which a pattern, put in place of `…`, parses as it really would. Likeliest first.
    pub contexts: Vec<String>,
    /// Variables of the language that look like metavariables.
    pub variables: Vec<String>,
    /// What may stand before a name with no import.
    pub prefixes: Vec<String>,
    pub quotes_are_alike: bool,
    /// What opens a call's type arguments.
    pub type_arguments: String,
    /// The node kinds of an argument list and of a generator, if one can stand for the other.
    pub generators: Option<[String; 2]>,
    /// Where the grammar leaves code as bare tokens.
    pub macros: Option<Macros>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Macros {
    /// The node kinds of a macro's use or definition.
    pub kinds: Vec<String>,
    /// The node kind of the code in them.
    pub input: String,
}

/// A regular expression that is compiled on first use. The empty one matches nothing.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(crate) fn is_empty(&self) -> bool {
        self.source.is_empty()
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        !self.is_empty() && self.regex().is_match(text)
    }

    /// As a condition, where the empty pattern is none.
    pub(crate) fn allows(&self, text: &str) -> bool {
        self.is_empty() || self.matches(text)
    }

    pub(crate) fn groups<'t>(&self, text: &'t str) -> Option<regex::Captures<'t>> {
        self.matches(text).then(|| self.regex().captures(text))?
    }

    fn regex(&self) -> &Regex {
        let compile = || Regex::new(&self.source).expect("a test compiles every pattern");
        self.compiled.get_or_init(compile)
    }
}
