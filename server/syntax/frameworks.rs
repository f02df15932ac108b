//! What frameworks mean by some calls and annotations, from `queries/<language>/frameworks.toml`.
//!
//! `docs/adding-a-language.md` describes each key.

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conventions::Pattern;
use super::{FileFacts, Language, Name, NameId, Span, TermId, Words};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Frameworks {
    pub rules: Vec<Rule>,
    pub files: Vec<FileRule>,
    pub generated: Generated,
    /// The paths of the files whose handlers are named only in strings, or by convention.
    pub handler_paths: Pattern,
    /// The paths of the files whose methods no object of the application has.
    pub receiverless_paths: Pattern,
    /// A call whose name has one of these endings gives the URL of the route so named.
    pub route_helpers: Vec<String>,
    /// What a test imports to run a server in its own process.
    pub test_server: String,
    /// The positions of the rules for each name.
    #[serde(skip)]
    by_name: FxHashMap<Name, Vec<u16>>,
    /// Likewise for the names that are written `*Ending`.
    #[serde(skip)]
    by_ending: Vec<(String, u16)>,
}

/// Members that no source file has.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Generated {
    /// What a file must import to get accessors and builders.
    pub library: String,
    /// What the names of a field's accessors start with.
    pub accessors: Vec<String>,
    /// The methods that start and end a builder.
    pub builder: Option<[String; 2]>,
    /// The members of a class that are collections of its instances.
    pub managers: Words,
    /// The types whose objects are managers too, when a class holds them.
    pub manager_types: Words,
    /// The methods of such a type that make one.
    pub manager_makers: Words,
    /// The fields that hold an instance of the model in their first argument, and those that hold many.
    pub to_one: Words,
    pub to_many: Words,
    /// The module of an application that holds the models which `"app.Model"` names.
    pub models: String,
}

/// The first rule whose conditions hold says what a call or an annotation does.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rule {
    pub role: Purpose,
    names: String,

    // Conditions.
    pub annotation: bool,
    /// On the text before the name.
    pub receiver: Pattern,
    /// On the text after the name.
    pub text: Pattern,
    pub least_arguments: usize,
    /// It must lie in the arguments of a group.
    pub in_group: bool,
    /// A path that is written out must be empty, or start with `/`.
    pub rooted: bool,

    // Which argument holds what: names and positions, the first that is there.
    pub path: String,
    pub methods: String,
    pub target: String,
    pub name: String,
    pub class: String,
    pub action: String,

    /// The methods when neither the name nor an argument has any.
    pub default_method: String,
    /// The path, with `$` for the one that is written.
    pub template: String,
    /// What a missing path is taken from: the name of the handler.
    pub path_from_handler: bool,
    /// The path of a mount takes the place of the router's own.
    pub replaces_prefix: bool,
    /// A path that starts with `/` or `~/` ignores the prefixes.
    pub absolute_paths: bool,
    /// Finds the groups `class` and `action` in the text after the name.
    pub handler_text: Pattern,
    /// The ending of the classes that are named by convention.
    pub class_ending: String,
    /// The method that handles a message, or a request to a class.
    pub handler: String,
    /// The routes of a resource, each as its action, methods, path and name.
    pub actions: Vec<[String; 4]>,
    /// What a resource adds to its path for the routes inside it.
    pub nested: String,
}

/// Routes that a file's path declares, or puts a prefix on.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FileRule {
    /// Its group `path` is the route's.
    pub paths: Pattern,
    pub prefix: String,
    /// The exports that handle requests: `default`, or the names of methods.
    pub exports: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    /// Ties a path to a handler. As the annotation of a type, it is a group.
    #[default]
    Route,
    /// Declares several routes to the methods of a class, and is a group.
    Resource,
    /// Puts a prefix on the routes in its arguments, or in what it annotates.
    Group,
    /// Makes an object that puts a prefix on the routes declared with it.
    Router,
    /// Puts a prefix on a router, and is a group.
    Mount,
    /// Puts a prefix on every annotated route below its file's folder.
    GlobalPrefix,
    /// Gives methods or a name to the route that it is called on.
    Detail,
    Request,
    /// Gives the URL of a named route.
    Url,
    /// Sends its argument to the listeners for that type.
    Publish,
    Listener,
    /// Has a queue run one method of its receiver, or of its argument.
    Enqueue,
}

/// One call or annotation that a framework gives a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wiring {
    pub(super) rule: u16,
    pub methods: Methods,
    /// The called name.
    pub span: Span,
    /// Where its arguments end.
    pub end: u32,
    pub call: TermId,
    pub receiver: TermId,
    /// Unknown if none is written.
    pub path: TermId,
    /// The handler, the mounted router or the message.
    pub target: TermId,
    pub name: NameId,
    /// The handler, where it is written as text.
    pub class: NameId,
    pub action: NameId,
}

/// A set of HTTP methods. The empty set stands for any.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Methods(u8);

impl Methods {
    pub(crate) const ANY: Self = Self(0);
    pub(crate) const NAMES: [&str; 7] =
        ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

    /// Those that are words of a text, such as `MapGet` or `["GET", "POST"]`.
    pub(crate) fn in_text(text: &str) -> Self {
        let mut spaced = String::new();
        for character in text.chars() {
            if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(character);
        }
        let words = spaced.split(|it: char| !it.is_alphabetic());
        Self(words.fold(0, |all, word| all | Self::named(word).0))
    }

    pub(crate) fn named(word: &str) -> Self {
        let at = Self::NAMES
            .iter()
            .position(|it| it.eq_ignore_ascii_case(word));
        Self(at.map_or(0, |at| 1 << at))
    }

    /// The method that leads `GET /orders`, and the rest.
    pub(crate) fn split_off(text: &str) -> (Self, &str) {
        match text.split_once(' ') {
            Some((word, rest)) if word == "ANY" || Self::named(word) != Self::ANY => {
                (Self::named(word), rest)
            }
            _ => (Self::ANY, text),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self == Self::ANY { other } else { self }
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self == Self::ANY || other == Self::ANY || self.0 & other.0 != 0
    }

    /// Each alone; any is one.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        let bits = (0..Self::NAMES.len()).map(move |at| self.0 & (1 << at));
        let any = (self == Self::ANY).then_some(self);
        bits.filter(|&it| it != 0).map(Self).chain(any)
    }
}

impl fmt::Display for Methods {
    /// The first of them.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            Self::NAMES
                .get(self.0.trailing_zeros() as usize)
                .unwrap_or(&"ANY"),
        )
    }
}

impl Purpose {
    /// Whether it helps to say what handles something, rather than sending it.
    pub(crate) fn declares(self) -> bool {
        !matches!(
            self,
            Self::Request | Self::Url | Self::Publish | Self::Enqueue
        )
    }
}

impl Frameworks {
    /// The rules for a name, with their positions.
    pub(super) fn rules_for(
        &'static self,
        name: Name,
        text: &str,
    ) -> impl Iterator<Item = (u16, &'static Rule)> {
        let exact = self.by_name.get(&name).into_iter().flatten().copied();
        let endings = self.by_ending.iter().filter(|it| text.ends_with(&it.0));
        (exact.chain(endings.map(|it| it.1))).map(|at| (at, &self.rules[at as usize]))
    }

    fn read(text: &str) -> Self {
        let mut frameworks: Self = toml::from_str(text).expect("a test reads every framework");
        for (at, rule) in (0..).zip(&frameworks.rules) {
            for name in rule.names.split_whitespace() {
                match name.strip_prefix('*') {
                    Some(ending) => frameworks.by_ending.push((ending.to_owned(), at)),
                    None => frameworks
                        .by_name
                        .entry(Name::of(name))
                        .or_default()
                        .push(at),
                }
            }
        }
        frameworks
    }
}

impl Language {
    pub(crate) fn frameworks(self) -> &'static Frameworks {
        static ALL: [OnceLock<Frameworks>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        ALL[self.family().index()]
            .get_or_init(|| Frameworks::read(self.family().sources().frameworks))
    }
}

impl FileFacts {
    pub(crate) fn rule_of(&self, wiring: &Wiring) -> &'static Rule {
        &self.language.frameworks().rules[wiring.rule as usize]
    }
}
