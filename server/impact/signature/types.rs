//! Whether a value of one written type can stand where another is wanted.
//!
//! Types are compared as text, with what the dialect and the project's own hierarchy add to that.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::graph::reach::lineage;
use crate::graph::{Graph, SymbolId};
use crate::impact::versions::Versions;
use crate::syntax::{Dialect, Kind, Language, Literal, Name};
use crate::text::one_line;

/// Aliases can lead in a circle, and a type can nest without end.
const MOST_STEPS: u32 = 12;

/// A group holds what counts. The rest are comments, annotations, lifetimes, quotes and qualifiers.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"//.*|/\*(?s:.*?)\*/|@[\w.]+(?:\([^)]*\))?|'([^'\s,>]*)'|'\w+|"|\w+\.\b|\w*(?:::|\\)|(\w+|\S)"#;
    Regex::new(pattern).expect("a valid pattern")
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)^([uif]\d+|[ui]size|u?(int|long|short|float)\d*(_t)?|integer|double|decimal|number|size_t)$";
    Regex::new(pattern).expect("a valid pattern")
});

pub(super) struct Types<'a> {
    pub versions: &'a Versions<'a>,
    pub language: Language,
    /// Type parameters, which take anything.
    pub generics: Vec<&'a str>,
}

impl Types<'_> {
    /// One spelling, without what makes no difference to a caller.
    pub(super) fn plain(&self, written: &str) -> String {
        let mut plain = String::new();
        let kept = |found: Captures<'_>| found.get(1).or(found.get(2)).map(|it| it.range());
        let written = written.trim_start_matches([':', ' ']);
        for token in TOKEN
            .captures_iter(written)
            .filter_map(kept)
            .map(|it| &written[it])
        {
            if !self.dialect().calls.neutral.has(Name::of(token)) {
                let joins_words =
                    plain.ends_with(is_word_character) && token.starts_with(is_word_character);
                plain.extend([if joins_words { " " } else { "" }, token]);
            }
        }
        plain
            .replace("<>", "")
            .replace("<,", "<")
            .replace(",>", ">")
            .replace(",]", "]")
    }

    /// For a message.
    pub(super) fn shown(&self, written: &str) -> String {
        one_line(written.trim_start_matches(':'), 60)
    }

    /// Both are [`Self::plain`].
    pub(super) fn accepts(&self, wanted: &str, given: &str) -> bool {
        self.accepts_within(wanted, given, MOST_STEPS)
    }

    /// `None` unless the type is one that literals have.
    pub(super) fn accepts_literal(
        &self,
        wanted: &str,
        old: &str,
        literal: Literal,
    ) -> Option<bool> {
        let kind_of = |name: &str| match name.trim_start_matches('&').to_lowercase().as_str() {
            "str" | "string" | "char*" => Some(Literal::String),
            "bool" | "boolean" => Some(Literal::Boolean),
            "null" | "none" | "undefined" => Some(Literal::Null),
            name => NUMBER.is_match(name).then_some(Literal::Float),
        };
        let kinds: Vec<_> = self.alternatives(wanted).into_iter().map(kind_of).collect();
        match literal {
            Literal::Integer | Literal::Float if kinds.contains(&Some(Literal::Float)) => {
                Some(true)
            }
            _ if kinds.contains(&Some(literal)) => Some(true),
            // Some grammars do not tell their literals apart, but the old type does.
            Literal::Other if kind_of(old).is_some() && kinds.contains(&kind_of(old)) => Some(true),
            Literal::Null | Literal::Other | Literal::Character => None,
            _ => kinds.iter().all(Option::is_some).then_some(false),
        }
    }

    /// What a future gives, if the type is one.
    pub(super) fn awaited<'t>(&self, plain: &'t str) -> Option<&'t str> {
        let (name, arguments) = generic(plain);
        let is_future = self.dialect().calls.futures.has(Name::of(name));
        is_future.then(|| arguments.first().copied().unwrap_or("void"))
    }

    fn dialect(&self) -> &'static Dialect {
        self.language.dialect()
    }

    fn accepts_within(&self, wanted: &str, given: &str, steps: u32) -> bool {
        if wanted == given || given == "Self" || self.takes_anything(wanted) {
            return true;
        }
        let Some(steps) = steps.checked_sub(1) else {
            return false;
        };
        let accepts = |wanted: &str, given: &str| self.accepts_within(wanted, given, steps);
        let (choices, cases) = (self.alternatives(wanted), self.alternatives(given));
        if choices != [wanted] || cases != [given] {
            let is_covered = |case: &&str| match self.alias(case) {
                Some(case) if accepts(wanted, &case) => true,
                _ => choices.iter().any(|choice| accepts(choice, case)),
            };
            return cases.iter().all(is_covered);
        }
        if let Some((wanted, given)) = fields(wanted).zip(fields(given)) {
            let find = |all: &[Field<'_>], name: &str| all.iter().position(|it| it.name == name);
            let is_given = |field: &Field<'_>| match find(&given, field.name).map(|at| &given[at]) {
                Some(old) => {
                    accepts(field.kind, old.kind) && (field.is_optional || !old.is_optional)
                }
                None => field.is_optional,
            };
            return wanted.iter().all(is_given)
                && given.iter().all(|it| find(&wanted, it.name).is_some());
        }
        let ((name, arguments), (given_name, given_arguments)) = (generic(wanted), generic(given));
        let mut pairs = arguments.iter().zip(&given_arguments);
        (self.is_subtype(given_name, name) && pairs.all(|(wanted, given)| accepts(wanted, given)))
            || (wanted.strip_prefix('&').zip(given.strip_prefix("&mut ")))
                .is_some_and(|(wanted, given)| accepts(wanted, given))
            || match (self.alias(wanted), self.alias(given)) {
                (Some(wanted), _) => accepts(&wanted, given),
                (None, Some(given)) => accepts(wanted, &given),
                (None, None) => false,
            }
    }

    pub(super) fn takes_anything(&self, plain: &str) -> bool {
        matches!(
            plain,
            "" | "any" | "unknown" | "mixed" | "interface{}" | "auto" | "Self" | "self"
        ) || plain.trim_start_matches('&').starts_with("impl ")
            || self.dialect().library.any.has(Name::of(plain))
            || self.generics.contains(&plain.trim_start_matches('&'))
    }

    /// The members of a union or an optional; any other type is its only one.
    fn alternatives<'t>(&self, plain: &'t str) -> Vec<&'t str> {
        let mut members = split(plain, &['|']);
        let (name, arguments) = generic(plain);
        if members.len() == 1 {
            if let Some(inner) = plain.strip_suffix('?').or(plain.strip_prefix('?')) {
                members = vec![inner, "null"];
            } else if self.dialect().calls.optionals.has(Name::of(name)) {
                members = [arguments, vec!["None"]].concat();
            } else if self.dialect().library.unions.has(Name::of(name)) || name == "Literal" {
                members = arguments;
            } else if name.is_empty() && plain.starts_with('[') && self.dialect().calls.separators {
                // What is left of `Annotated[T, ...]`.
                members = arguments.into_iter().take(1).collect();
            }
        }
        members
    }

    fn is_subtype(&self, given: &str, wanted: &str) -> bool {
        let dialect = self.dialect();
        let mut tables = [&dialect.calls.accepts, &dialect.library.subtypes].into_iter();
        if given == wanted
            || tables.any(|it| it.get(wanted).is_some_and(|it| it.has(Name::of(given))))
        {
            return true;
        }
        let after = self.versions.after;
        let (given_name, wanted_name) = (bare(given), bare(wanted));
        let is_new = |name| self.versions.has_added(name);
        let is_gone = |name| self.versions.has_removed(name) && self.named(after, name).is_empty();
        let was_renamed = (is_gone(given_name) && is_new(wanted_name))
            || (is_new(given_name) && is_gone(wanted_name));
        let has_same_marks = given.replace(given_name, "") == wanted.replace(wanted_name, "");
        let derives = || {
            (self.named(after, given_name).into_iter()).any(|it| derives(after, it, wanted_name))
        };
        given_name != wanted_name
            && ((has_same_marks && was_renamed)
                || ((has_same_marks || dialect.members.structural) && derives()))
    }

    /// The types of this name in this family of languages.
    fn named(&self, graph: &Graph, name: &str) -> Vec<SymbolId> {
        let mut found = graph.named(name);
        found.retain(|&it| {
            let symbol = graph.symbol(it);
            symbol.facts.language.family() == self.language.family() && symbol.kind().is_type()
        });
        found
    }

    /// What the only alias of this name stands for.
    fn alias(&self, name: &str) -> Option<String> {
        let graph = self.versions.after;
        let [only] = self.named(graph, name)[..] else {
            return None;
        };
        let symbol = graph.symbol(only);
        let is_alias = symbol.kind() == Kind::Type && !self.dialect().members.structural;
        let text = is_alias.then(|| self.versions.new_text(symbol.path))??;
        Some(self.plain(symbol.definition.type_span.slice(&text))).filter(|it| !it.is_empty())
    }
}

/// Whether a class is, or has at any depth a base, of this name.
pub(super) fn derives(graph: &Graph, class: SymbolId, name: &str) -> bool {
    derives_from(graph, class, Name::of(name))
}

pub(super) fn derives_from(graph: &Graph, class: SymbolId, name: Name) -> bool {
    lineage(class, |it| graph.supertypes(it)).any(|id| {
        let class = graph.symbol(id);
        let mut written = class.facts.list(class.definition.bases).iter();
        Name::of(class.name()) == name || written.any(|&it| class.facts.last_name(it) == Some(name))
    })
}

/// A type's name without its arguments and marks: `Cart` for `&mut Cart<T>`.
pub(super) fn bare(plain: &str) -> &str {
    let name = generic(plain).0.trim_start_matches("&mut ");
    name.trim_matches(|it| !is_word_character(it))
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `List` and its arguments for `List<A, B>` or `List[A, B]`.
fn generic(plain: &str) -> (&str, Vec<&str>) {
    if let Some(element) = plain.strip_suffix("[]") {
        return ("Array", vec![element]);
    }
    match plain.split_once(['<', '[']) {
        Some((name, rest)) if rest.ends_with(['>', ']']) => {
            (name, split(&rest[..rest.len() - 1], &[',']))
        }
        _ => (plain, Vec::new()),
    }
}

struct Field<'t> {
    name: &'t str,
    kind: &'t str,
    is_optional: bool,
}

/// The fields of `{a: A; b?: B}`.
fn fields(plain: &str) -> Option<Vec<Field<'_>>> {
    let inside = plain.strip_prefix('{')?.strip_suffix('}')?;
    let field = |written| {
        let (name, kind) = str::split_once(written, ':').unwrap_or((written, ""));
        Field {
            name: name.trim_end_matches('?'),
            kind,
            is_optional: name.ends_with('?'),
        }
    };
    Some(split(inside, &[';', ',']).into_iter().map(field).collect())
}

/// The parts between the separators that are outside all brackets.
fn split<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = |character| {
        match character {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if matches!(previous, '=' | '-') => {}
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
        previous = character;
        depth == 0 && separators.contains(&character)
    };
    text.split(is_separator)
        .filter(|it| !it.is_empty())
        .collect()
}
