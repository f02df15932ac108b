//! `forbid_pattern`: governed code matches an ast-grep pattern, as written or as the file's imports
//! and quotes would spell it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::matcher::{Matcher, document};
use super::spellings::{is_shadowed, spellings};
use super::{Flaw, Violation};
use crate::govern::Governance;
use crate::govern::anchors::catalog::NoteRule;
use crate::govern::memo::Table;
use crate::graph::FileId;
use crate::notes::{Located, one_line, shorten};
use crate::syntax::{Language, Parsed, Span};

/// Each match with its text.
type Matches = Arc<[(Span, String)]>;

#[derive(Default)]
pub(in crate::govern) struct PatternMemo {
    matchers: Table<(String, Language), Option<Arc<Matcher>>, 4096>,
    matches: Table<([u8; 32], Language, String), Matches, 200_000>,
    /// The trees of files that are being edited, so that a key press costs no full parse.
    trees: Table<Arc<str>, Arc<Mutex<Option<Parsed>>>, 16>,
}

impl Governance {
    pub(super) fn forbidden_patterns(
        &self,
        rule: &NoteRule,
        file: FileId,
        governed: &[Span],
    ) -> Vec<Violation> {
        let mut violations = Vec::new();
        for pattern in rule.rule.values.iter().filter(|_| !governed.is_empty()) {
            for (span, text) in self.matches(&pattern.value, file).iter() {
                if governed.iter().any(|it| it.contains(*span)) {
                    let what = format!("uses `{}`", shorten(&one_line(text), 60));
                    // Reformatting an old violation must not make it a new one.
                    let matched = text.replace('\'', "\"").replace([',', ';'], "");
                    violations.push(self.violation(rule, file, *span, &what, &matched));
                }
            }
        }
        violations
    }

    pub(super) fn pattern_flaw<'a>(
        &self,
        rule: &NoteRule,
        written: &'a Located,
    ) -> Option<Flaw<'a>> {
        let files = self.governed_files(rule).into_iter();
        let mut languages: Vec<_> = files
            .map(|file| self.graph().source_file(file).language)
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
        self.memo()
            .patterns
            .matchers
            .get_or((pattern.to_owned(), language), compile)
    }

    fn matches(&self, pattern: &str, file: FileId) -> Matches {
        let source = self.graph().source_file(file);
        let search = || self.search(pattern, file).unwrap_or_default();
        // A pending file has no hash yet, and a buffer's versions are too many to keep.
        if source.summary.is_none() || self.inputs.overlaid.contains(&source.path) {
            return search();
        }
        self.memo()
            .patterns
            .matches
            .get_or((source.hash, source.language, pattern.to_owned()), search)
    }

    fn search(&self, pattern: &str, file: FileId) -> Option<Matches> {
        let source = self.graph().source_file(file);
        self.matcher(pattern, source.language)?;
        let text = self.source().read(&source.path).ok()?;
        let facts = self.graph().facts(file);
        let spellings = spellings(pattern, facts, &text);
        let mut matchers: Vec<_> = spellings
            .iter()
            .filter_map(|it| self.matcher(it, source.language))
            .collect();
        matchers.retain(|matcher| matcher.may_match(&text));
        matchers.first()?;
        let document = document(&text, source.language, self.tree(file, &text)?);
        let mut spans: Vec<Span> = matchers.iter().flat_map(|it| it.find(&document)).collect();
        spans.retain(|&span| !is_shadowed(pattern, facts, &text, span));
        spans.sort_unstable();
        spans.dedup();
        Some(
            spans
                .into_iter()
                .map(|span| (span, span.slice(&text).to_owned()))
                .collect(),
        )
    }

    fn tree(&self, file: FileId, text: &str) -> Option<tree_sitter::Tree> {
        let source = self.graph().source_file(file);
        let slot = match self.inputs.overlaid.contains(&source.path) {
            true => self
                .memo()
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
