//! `forbid_pattern`: governed code matches an ast-grep pattern, as written or as the file's imports
//! and quotes would spell it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Rules;
use super::matcher::{Matcher, document};
use super::required::{Alias, aliases, loads};
use super::spellings::{
    imported_path, is_shadowed, leading_name, other_meaning, spellings, spellings_with,
};
use super::{Flaw, Violation};
use crate::govern::catalog::NoteRule;
use crate::graph::FileId;
use crate::notes::{Located, one_line, shorten};
use crate::store::MemoryCache;
use crate::syntax::{Language, Parsed, Span};

type Matches = Arc<[Match]>;

struct Match {
    span: Span,
    text: String,
    /// What the file imports under the pattern's first name, if that is something else.
    other_meaning: Option<String>,
}

#[derive(Default)]
pub(in crate::govern) struct PatternCache {
    matchers: MemoryCache<(String, Language), Option<Arc<Matcher>>, 4096>,
    matches: MemoryCache<([u8; 32], Language, String), Matches, 200_000>,
    /// The trees of files that are being edited, so that a key press costs no full parse.
    trees: MemoryCache<Arc<str>, Arc<Mutex<Option<Parsed>>>, 16>,
}

impl Rules {
    pub(super) fn forbidden_patterns(
        &self,
        rule: &NoteRule,
        file: FileId,
        governed: &[Span],
    ) -> Vec<Violation> {
        let mut violations = Vec::new();
        for pattern in rule.rule.values.iter().filter(|_| !governed.is_empty()) {
            for found in self.matches(&pattern.value, file).iter() {
                if governed.iter().any(|it| it.contains(found.span)) {
                    violations.extend(self.pattern_violation(rule, file, found));
                }
            }
        }
        violations
    }

    fn pattern_violation(&self, rule: &NoteRule, file: FileId, found: &Match) -> Option<Violation> {
        let shown = shorten(&one_line(&found.text), 60);
        // Reformatting an old violation must not make it a new one.
        let matched = found.text.replace('\'', "\"").replace([',', ';'], "");
        let violation = |what: String| self.violation(rule, file, found.span, &what, &matched);
        let Some(other) = &found.other_meaning else {
            return Some(violation(format!("uses `{shown}`")));
        };
        // Unless something has the name in its own right, the pattern may mean the alias.
        let name = leading_name(&found.text);
        (!self.is_imported_by_name(name)).then(|| {
            violation(format!("may use `{shown}`, where `{name}` is `{other}`")).undetermined(
                "if the pattern means what is imported here, write its own name in the pattern",
            )
        })
    }

    fn is_imported_by_name(&self, name: &str) -> bool {
        let graph = &self.current.graph;
        graph.files_mentioning(name).into_iter().any(|file| {
            let facts = graph.facts(file);
            facts
                .imports
                .iter()
                .any(|it| imported_path(it, facts).contains(&name))
        })
    }

    pub(super) fn pattern_flaw<'a>(
        &self,
        rule: &NoteRule,
        written: &'a Located,
    ) -> Option<Flaw<'a>> {
        let files = self.governed_files(rule).into_iter();
        let mut languages: Vec<_> = files
            .map(|file| self.current.graph.source_file(file).language)
            .collect();
        languages.sort_unstable();
        languages.dedup();
        let names: Vec<_> = languages.iter().map(|it| it.name()).collect();
        languages.iter().all(|&it| self.matcher(&written.value, it).is_none()).then(|| Flaw {
            written,
            message: format!("the pattern does not parse as {}", names.join(" or ")),
            help: "write one whole expression or statement; `$A` stands for one node, and `$$$` for any number",
        })
    }

    fn matcher(&self, pattern: &str, language: Language) -> Option<Arc<Matcher>> {
        let compile = || Matcher::compile(pattern, language).map(Arc::new);
        self.patterns
            .matchers
            .get_or((pattern.to_owned(), language), compile)
    }

    fn matches(&self, pattern: &str, file: FileId) -> Matches {
        let source = self.current.graph.source_file(file);
        let search = || self.search(pattern, file).unwrap_or_default();
        // A pending file has no hash yet, and a buffer's versions are too many to keep.
        if source.summary.is_none() || self.current.overlaid.contains(&source.path) {
            return search();
        }
        self.patterns
            .matches
            .get_or((source.hash, source.language, pattern.to_owned()), search)
    }

    fn search(&self, pattern: &str, file: FileId) -> Option<Matches> {
        let source = self.current.graph.source_file(file);
        let as_written = self.matcher(pattern, source.language)?;
        let text = self.current.source.read(&source.path).ok()?;
        let facts = self.current.graph.facts(file);
        let matchers_of = |spellings: Vec<String>| -> Vec<_> {
            let matchers = spellings
                .iter()
                .filter_map(|it| self.matcher(it, source.language));
            matchers.filter(|it| it.may_match(&text)).collect()
        };
        let matchers = matchers_of(spellings(pattern, facts, &text));
        let may_be_loaded = as_written.may_match(&text) && loads(facts).next().is_some();
        (may_be_loaded || !matchers.is_empty()).then_some(())?;
        let tree = self.tree(file, &text)?;
        let document = document(&text, source.language, tree.clone());
        let mut spans: Vec<Span> = matchers.iter().flat_map(|it| it.find(&document)).collect();
        spans.retain(|&span| !is_shadowed(pattern, facts, &text, span));
        let aliases = aliases(facts, &text, &tree);
        for (_, alias) in &aliases {
            let matchers = matchers_of(spellings_with(
                pattern,
                &alias.path,
                alias.written,
                facts.language,
                &text,
            ));
            let found = matchers.iter().flat_map(|it| it.find(&document));
            spans.extend(found.filter(|&span| alias.holds_at(span, &text, &tree)));
        }
        spans.sort_unstable();
        spans.dedup();
        let loaded = |span| {
            let binds = |(_, it): &&(_, Alias)| {
                it.written == leading_name(pattern) && it.holds_at(span, &text, &tree)
            };
            aliases
                .iter()
                .find(binds)
                .map(|(import, alias)| (*import, alias.path.clone()))
        };
        let matches = spans.into_iter().map(|span| Match {
            span,
            text: span.slice(&text).to_owned(),
            other_meaning: other_meaning(pattern, facts, &text, span, loaded(span)),
        });
        Some(matches.collect())
    }

    fn tree(&self, file: FileId, text: &str) -> Option<tree_sitter::Tree> {
        let source = self.current.graph.source_file(file);
        let slot = match self.current.overlaid.contains(&source.path) {
            true => self
                .patterns
                .trees
                .get_or(source.path.clone(), Arc::default),
            false => Arc::default(),
        };
        let mut slot = slot.lock();
        let parsed = match slot.take() {
            Some(mut parsed) => parsed.update(text).map(|()| parsed),
            None => Parsed::new(source.language, text),
        };
        Some(slot.insert(parsed.ok()?).tree().clone())
    }
}
