//! What the graph lacks: the code that was not read, wherever it could change an answer.
//!
//! "Nothing found" can be believed only if [`Unread`] has nothing to add.

mod clones;

use std::fmt;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::modules::may_lead_nowhere;
use super::{FileId, Graph, Symbol};
use crate::files::{ReadError, Source};
use crate::syntax::{Import, Key, Language, Name, Span, Term, words};
use crate::text::is_in;

/// One place that was not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Gap {
    pub path: Arc<str>,
    pub line: Option<u32>,
    #[serde(skip)]
    pub span: Span,
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub(crate) enum Cause {
    UnknownLanguage {
        language: &'static str,
    },
    /// Too large, too deep, or not text.
    Skipped,
    SyntaxError,
    /// It is written as an import from the project, but names no file of it.
    BrokenImport {
        specifier: String,
    },
    NestedClone,
    NestedWorkspace,
    /// A rule took too long on it, or matched too often.
    Limit,
}

/// The names that are asked about, each with the languages that define it.
type Names<'a> = FxHashMap<&'a str, Vec<Language>>;

#[derive(Clone, Copy)]
pub(crate) struct Unread<'a> {
    pub graph: &'a Graph,
    pub source: &'a dyn Source,
}

impl Unread<'_> {
    pub(crate) fn all(self) -> Vec<Gap> {
        let files = self.source.list();
        let mut gaps: Vec<Gap> = files
            .par_iter()
            .flat_map_iter(|it| self.in_file(it))
            .collect();
        let clones = self.source.nested_clones().into_iter();
        gaps.extend(clones.map(|(path, _)| Gap::whole(path, Cause::NestedClone)));
        gaps
    }

    pub(crate) fn in_file(self, path: &Arc<str>) -> Vec<Gap> {
        let Some(file) = self.graph.file(path) else {
            return self.whole_file(path).into_iter().collect();
        };
        let source = self.graph.source_file(file);
        if (source.summary.as_ref())
            .is_some_and(|it| !it.has_unparsed && !may_lead_nowhere(source.language, &it.uses))
        {
            return Vec::new();
        }
        let facts = self.graph.facts(file);
        let unparsed = facts.unparsed.iter();
        let mut gaps: Vec<Gap> = unparsed
            .map(|&it| self.at(file, it, Cause::SyntaxError))
            .collect();
        gaps.extend(facts.imports.iter().filter_map(|it| self.broken(file, it)));
        gaps.dedup_by(|a, b| {
            a.cause == b.cause && (a.line == b.line || a.cause != Cause::SyntaxError)
        });
        gaps
    }

    /// What hides some of the code that a symbol uses.
    pub(crate) fn within(self, symbol: Symbol<'_>) -> Vec<Gap> {
        let (facts, file, span) = (symbol.facts, symbol.id.file, symbol.definition.span);
        let unparsed = facts
            .unparsed
            .iter()
            .filter(|&&it| span.contains(it) || it.contains(span));
        let mut gaps: Vec<Gap> = unparsed
            .take(1)
            .map(|&it| self.at(file, it, Cause::SyntaxError))
            .collect();
        let is_used = |import: &&Import| {
            let mut references = facts.references.iter();
            span.contains(import.span)
                || references.any(|it| it.name == import.alias && span.contains(it.span))
        };
        gaps.extend(
            facts
                .imports
                .iter()
                .filter_map(|it| self.broken(file, it).filter(|_| is_used(&it))),
        );
        gaps.dedup_by(|a, b| a.cause == b.cause);
        gaps
    }

    /// The gap that a listed file is, if it is source that the graph does not have.
    pub(crate) fn whole_file(self, path: &Arc<str>) -> Option<Gap> {
        let cause = match Language::of_path(path) {
            Some(_) => self.graph.file(path).is_none().then_some(Cause::Skipped)?,
            None => Cause::UnknownLanguage {
                language: unknown_language(path)?.name,
            },
        };
        self.source
            .contains(path)
            .then(|| Gap::whole(path.clone(), cause))
    }

    /// The places that may use one of these names, given with the language that defines each.
    pub(crate) fn using<'n>(
        self,
        asked: impl IntoIterator<Item = (&'n str, Language)>,
    ) -> Vec<Gap> {
        let mut names = Names::default();
        for (name, language) in asked.into_iter().filter(|it| !it.1.is_data()) {
            let languages = names.entry(name).or_default();
            if !languages.contains(&language) {
                languages.push(language);
            }
        }
        if names.is_empty() {
            return Vec::new();
        }
        let files = self.source.list();
        let unread: Vec<Gap> = files.iter().filter_map(|it| self.whole_file(it)).collect();
        let mut gaps: Vec<Gap> = (unread.into_par_iter())
            .filter_map(|gap| self.narrowed(gap, &names))
            .collect();
        gaps.extend(self.in_syntax_errors(&names));
        gaps.extend(self.behind_broken_imports(&names));
        let clones = self.source.nested_clones().into_iter();
        let users = clones.filter(|(_, location)| clones::may_use(location, &names));
        gaps.extend(users.map(|(path, _)| Gap::whole(path, Cause::NestedClone)));
        gaps.sort();
        gaps.dedup_by(|a, b| (&a.path, &a.cause) == (&b.path, &b.cause));
        gaps
    }

    /// The places that may define a name which the graph does not have.
    pub(crate) fn defining(self, name: &str) -> Vec<Gap> {
        self.using(Language::ALL.iter().map(|&it| (name, it)))
    }

    /// The first use of a name in a file that was not read; all of it if its text cannot be had.
    fn narrowed(self, gap: Gap, names: &Names) -> Option<Gap> {
        let text = match self.source.read(&gap.path) {
            Ok(text) => text,
            // It only has the extension of source, as a video's `.ts` does.
            Err(ReadError::Binary) => return None,
            Err(_) => {
                return names
                    .values()
                    .flatten()
                    .any(|&it| can_call(&gap.path, it))
                    .then_some(gap);
            }
        };
        let span = first_use(&gap.path, &text, names)?;
        let line = 1 + text[..span.range().start].matches('\n').count() as u32;
        Some(Gap {
            line: Some(line),
            span,
            ..gap
        })
    }

    fn in_syntax_errors(self, names: &Names) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for file in self.files_with(names, Key::skipped) {
            let facts = self.graph.facts(file);
            let mut words = facts.skipped_words.iter();
            let used = words.find(|it| self.sees(file, names.get(facts.text(it.0))));
            gaps.extend(
                used.map(|&(_, start)| {
                    self.at(file, Span { start, end: start }, Cause::SyntaxError)
                }),
            );
        }
        gaps
    }

    fn behind_broken_imports(self, names: &Names) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for file in self.files_with(names, Key::name) {
            let facts = self.graph.facts(file);
            let is_wanted = |name| self.sees(file, names.get(facts.text(name)));
            for import in &facts.imports {
                let Some(gap) = self.broken(file, import) else {
                    continue;
                };
                // An import that names no member may give any of them.
                let gives_name = match facts.last_name_id(import.target) {
                    Some(name) if is_wanted(name) => true,
                    _ => facts.references.iter().any(|it| {
                        let module = facts.root(import.target);
                        is_wanted(it.name)
                            && match facts.term(facts.root(facts.called(it.term))) {
                                Term::Name { name, .. } => name == import.alias,
                                root => root == facts.term(module),
                            }
                    }),
                };
                gaps.extend(gives_name.then_some(gap));
            }
        }
        gaps
    }

    fn files_with(self, names: &Names, key: fn(Name) -> Key) -> Vec<FileId> {
        let keys = names.keys().map(|name| key(Name::of(name)));
        let mut files: Vec<FileId> = keys.flat_map(|it| self.graph.files_using(it)).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn sees(self, file: FileId, languages: Option<&Vec<Language>>) -> bool {
        languages
            .into_iter()
            .flatten()
            .any(|it| it.family() == self.graph.source_file(file).language.family())
    }

    fn broken(self, file: FileId, import: &Import) -> Option<Gap> {
        let facts = self.graph.facts(file);
        let Term::Module { specifier, .. } = facts.term(facts.root(import.target)) else {
            return None;
        };
        let specifier = facts.text(specifier);
        let is_broken = self
            .graph
            .layout()
            .leads_nowhere(file, facts.language, specifier);
        is_broken.then(|| {
            self.at(
                file,
                import.span,
                Cause::BrokenImport {
                    specifier: specifier.to_owned(),
                },
            )
        })
    }

    fn at(self, file: FileId, span: Span, cause: Cause) -> Gap {
        Gap {
            path: self.graph.source_file(file).path.clone(),
            line: Some(self.graph.facts(file).line(span.start)),
            span,
            cause,
        }
    }
}

impl Gap {
    fn whole(path: Arc<str>, cause: Cause) -> Self {
        Self {
            path,
            line: None,
            span: Span::default(),
            cause,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line} ({})", self.path, self.cause),
            None => write!(out, "{} ({})", self.path, self.cause),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage { language } => write!(out, "{language} is not supported"),
            Self::Skipped => out.write_str("could not be indexed"),
            Self::SyntaxError => out.write_str("did not parse"),
            Self::BrokenImport { specifier } => write!(out, "`{specifier}` leads to no file"),
            Self::Limit => out.write_str("the rule took too long, or matched too often"),
            Self::NestedWorkspace => out.write_str("a workspace of its own"),
            Self::NestedClone => out.write_str("a repository of its own"),
        }
    }
}

/// A word such as `run` says nothing in a language that cannot call it, but `toMiles` does.
fn first_use(path: &str, text: &str, names: &Names) -> Option<Span> {
    let is_compound = |word: &str| {
        word.chars()
            .skip(1)
            .any(|it| it == '_' || it.is_uppercase())
    };
    let (start, word) = words(text).find(|(_, word)| {
        names
            .get(word)
            .is_some_and(|all| is_compound(word) || all.iter().any(|&it| can_call(path, it)))
    })?;
    Some(Span::new(start, start + word.len()))
}

fn can_call(path: &str, language: Language) -> bool {
    let family = language.family();
    Language::of_path(path).is_some_and(|it| it.family() == family)
        || unknown_language(path).is_some_and(|it| is_in(it.calls, family.name()))
}

#[derive(Clone, Copy)]
struct UnknownLanguage {
    name: &'static str,
    calls: &'static str,
}

fn unknown_language(path: &str) -> Option<UnknownLanguage> {
    static BY_EXTENSION: LazyLock<FxHashMap<&str, UnknownLanguage>> = LazyLock::new(|| {
        let mut known = FxHashMap::default();
        for line in include_str!("languages.txt")
            .lines()
            .filter(|it| !it.starts_with('#'))
        {
            if let [name, extensions, calls] = line.split(':').collect::<Vec<_>>()[..] {
                let language = UnknownLanguage { name, calls };
                known.extend(extensions.split_whitespace().map(|it| (it, language)));
            }
        }
        known
    });
    BY_EXTENSION.get(path.rsplit_once('.')?.1).copied()
}
