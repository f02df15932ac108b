//! Finds the matches of a pattern in a file, as written or as its imports and quotes would spell it.
//!
//! A file is parsed only if its text could match, and its matches are cached by its content.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cache::TreeSlot;
use super::matcher::{Document, Matcher, Refusal};
use super::objects::{RuleObject, TimedObject};
use super::required::{Alias, aliases};
use super::spellings::{
    is_shadowed, leading_name, may_be_imported, other_meaning, spellings, spellings_with,
};
use super::{CheckedFile, Flaw, Rules};
use crate::govern::catalog::NoteRule;
use crate::graph::FileId;
use crate::notes::Located;
use crate::store::{Key, content_hash};
use crate::syntax::{FileFacts, Language, Span};

/// A pattern, or a rule object as JSON.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub written: &'a Located,
    is_object: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Match {
    pub span: Span,
    pub text: String,
    /// What the file imports under the pattern's first name, if that is something else.
    pub other_meaning: Option<String>,
}

/// What one query finds in a file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Search {
    pub matches: Vec<Match>,
    /// The file might have matched, and did not parse cleanly.
    pub is_partial: bool,
    /// It was cut short at the time limit.
    pub is_late: bool,
}

impl Search {
    pub(super) fn places(self) -> impl Iterator<Item = Span> {
        self.matches.into_iter().map(|it| it.span)
    }
}

/// The searches of one version of a file, by a hash of the query.
#[derive(Default)]
pub(super) struct KnownSearches {
    by_query: FxHashMap<u64, Option<Search>>,
    has_grown: bool,
}

pub(super) fn queries(rule: &NoteRule) -> impl Iterator<Item = Query<'_>> {
    let query = |is_object| move |written| Query { written, is_object };
    (rule.rule.values.iter().map(query(false))).chain(rule.rule.objects.iter().map(query(true)))
}

impl Rules {
    /// `None` if the query is not of the file's language.
    pub(super) fn search(&self, query: Query<'_>, file: &CheckedFile<'_>) -> Option<Search> {
        let known = file.searches.get_or_init(|| {
            let key = file.id.and_then(|id| self.searches_key(id));
            let stored = key.and_then(|key| self.current.store.get(key));
            RefCell::new(KnownSearches {
                by_query: stored.unwrap_or_default(),
                has_grown: false,
            })
        });
        let KnownSearches {
            by_query,
            has_grown,
        } = &mut *known.borrow_mut();
        let key = xxh3_64_with_seed(query.written.value.as_bytes(), query.is_object.into());
        let search = || {
            *has_grown = true;
            self.search_afresh(query, file)
        };
        by_query.entry(key).or_insert_with(search).clone()
    }

    pub(super) fn remember_searches(&self, file: &CheckedFile<'_>) {
        let known = file.searches.get().map(RefCell::borrow);
        if let Some(known) = known.filter(|it| it.has_grown)
            && !known.by_query.values().flatten().any(|it| it.is_late)
            && let Some(id) = file.id
            && let Some(key) = self.searches_key(id)
            // The disk may have changed since it was indexed.
            && content_hash(file.text()) == self.current.graph.source_file(id).hash
        {
            self.current.store.put(key, &known.by_query);
        }
    }

    pub(super) fn prefetch_searches(&self, paths: &[Arc<str>]) {
        let files = paths.iter().filter_map(|it| self.current.graph.file(it));
        let keys: Vec<_> = files.filter_map(|it| self.searches_key(it)).collect();
        self.current.store.prefetch(&keys);
    }

    /// An unseen file has no hash yet, and a buffer's versions are too many to keep.
    fn searches_key(&self, file: FileId) -> Option<Key> {
        let source = self.current.graph.source_file(file);
        (!source.is_unseen() && !self.current.overlaid.contains(&source.path)).then(|| {
            Key::new(
                "matches",
                &[source.language.name().as_bytes(), &source.hash],
            )
        })
    }

    pub(super) fn governed_languages(&self, rule: &NoteRule) -> Vec<Language> {
        let paths = self.governed_paths(rule);
        let mut languages: Vec<_> = (paths.iter())
            .filter_map(|it| Some(self.code_at(it)?.1))
            .collect();
        languages.dedup();
        languages.sort_unstable();
        languages.dedup();
        languages
    }

    pub(super) fn pattern_flaws<'a>(&self, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
        let languages = self.governed_languages(rule);
        let names: Vec<_> = languages.iter().map(|it| it.name()).collect();
        let flaw = |query: Query<'a>| {
            let refusals = languages.iter().map(|&language| match query.is_object {
                true => self.object(&query.written.value, language).err(),
                false => self.matcher(&query.written.value, language).err(),
            });
            let (message, help) = match refusals.collect::<Option<Vec<_>>>()?.into_iter().max()? {
                Refusal::Syntax => (
                    format!("the pattern does not parse as {}", names.join(" or ")),
                    "write one whole expression or statement; `$A` stands for one node, and `$$$` for any number",
                ),
                Refusal::Comment => (
                    "a pattern never matches a comment".to_owned(),
                    "use `forbid_text` or `require_text`",
                ),
                Refusal::PartOfName => (
                    "a metavariable cannot stand for a part of a name".to_owned(),
                    "use `names`, or a whole metavariable with a `regex` in `constraints`",
                ),
                Refusal::Object(cause) => (
                    format!(
                        "the rule object is not valid for {}: {cause}",
                        names.join(" or ")
                    ),
                    "see https://ast-grep.github.io/reference/rule.html",
                ),
            };
            Some(Flaw {
                written: query.written,
                message,
                help,
            })
        };
        queries(rule).filter_map(flaw).collect()
    }

    fn matcher(&self, pattern: &str, language: Language) -> Result<Arc<Matcher>, Refusal> {
        let compile = || Matcher::compile(pattern, language).map(Arc::new);
        self.cache
            .matchers
            .get_or((pattern.to_owned(), language), compile)
    }

    fn object(&self, json: &str, language: Language) -> Result<Arc<RuleObject>, Refusal> {
        let compile = || RuleObject::compile(json, language).map(Arc::new);
        self.cache
            .objects
            .get_or((json.to_owned(), language), compile)
    }

    fn search_afresh(&self, query: Query<'_>, file: &CheckedFile<'_>) -> Option<Search> {
        let (written, language) = (&query.written.value, file.language?);
        let (object, pattern) = match query.is_object {
            true => {
                let object = self.object(written, language).ok()?;
                (Some(object.clone()), object.pattern.clone())
            }
            false => (None, Some(written.clone())),
        };
        let matcher = pattern.as_ref().map(|it| self.matcher(it, language));
        let matcher = matcher.transpose().ok()?;
        if (matcher.as_ref()).is_some_and(|it| !it.may_match_somehow(file.text())) {
            return Some(Search::default());
        }
        let Some(document) = file.document() else {
            return Some(Search {
                is_partial: true,
                ..Search::default()
            });
        };
        let object = object.as_deref().map(RuleObject::start);
        let matches = match pattern.zip(matcher) {
            Some((pattern, matcher)) => {
                // Most patterns name nothing that the file imports, and then need none of its facts.
                let no_facts = FileFacts::empty(language);
                let facts = match may_be_imported(&matcher.cues, document) {
                    true => file.facts()?,
                    false => &no_facts,
                };
                self.pattern_matches(&pattern, object.as_ref(), document, facts)
            }
            None => object.as_ref()?.find(document),
        };
        Some(Search {
            matches,
            is_partial: document.root().get_inner_node().has_error(),
            is_late: object.is_some_and(|it| it.is_late()),
        })
    }

    fn pattern_matches(
        &self,
        pattern: &str,
        object: Option<&TimedObject<'_>>,
        document: &Document,
        facts: &FileFacts,
    ) -> Vec<Match> {
        let (text, language) = (document.source(), facts.language);
        let matchers_of = |spellings: Vec<String>| -> Vec<_> {
            let matchers = spellings
                .iter()
                .filter_map(|it| self.matcher(it, language).ok());
            matchers.filter(|it| it.may_match(text)).collect()
        };
        let matchers = matchers_of(spellings(pattern, facts, text));
        let tree = &document.root().get_doc().tree;
        let mut spans: Vec<Span> = matchers
            .iter()
            .flat_map(|it| it.find(document, object))
            .collect();
        spans.retain(|&span| !is_shadowed(pattern, facts, text, span));
        let aliases = aliases(facts, text, tree);
        for (_, alias) in &aliases {
            let matchers = matchers_of(spellings_with(
                pattern,
                &alias.path,
                alias.written,
                language,
                text,
            ));
            let found = matchers.iter().flat_map(|it| it.find(document, object));
            spans.extend(found.filter(|&span| alias.holds_at(span, text, tree)));
        }
        spans.sort_unstable();
        spans.dedup();
        let loaded = |span| {
            let binds = |(_, it): &&(_, Alias)| {
                it.written == leading_name(pattern) && it.holds_at(span, text, tree)
            };
            aliases
                .iter()
                .find(binds)
                .map(|(import, alias)| (*import, alias.path.clone()))
        };
        let matches = spans.into_iter().map(|span| Match {
            span,
            text: span.slice(text).to_owned(),
            other_meaning: other_meaning(pattern, facts, text, span, loaded(span)),
        });
        matches.collect()
    }

    /// Where a file's tree is kept: between key presses if the file is being edited.
    pub(super) fn tree_slot(&self, path: &Arc<str>) -> TreeSlot {
        match self.current.overlaid.contains(path) {
            true => self.cache.trees.get_or(path.clone(), Arc::default),
            false => Arc::default(),
        }
    }
}
