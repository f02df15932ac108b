//! One file while the rules are checked on it. It is read, parsed and resolved at most once.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Rules;
use super::cache::TreeSlot;
use super::matcher::{Document, document};
use super::patterns::KnownSearches;
use crate::files::ReadError;
use crate::govern::catalog::{EntryId, NoteRule};
use crate::graph::{Dependency, FileId, Gap};
use crate::store::{content_hash, facts_key};
use crate::syntax::{FileFacts, Language, Parsed};

pub(super) struct CheckedFile<'a> {
    rules: &'a Rules,
    pub path: Arc<str>,
    /// `None` unless it is indexed source code.
    pub id: Option<FileId>,
    pub language: Option<Language>,
    pub searches: OnceCell<RefCell<KnownSearches>>,
    /// A search of its text stopped at a limit, under the rule that is being checked.
    pub is_cut_short: Cell<bool>,
    parse: OnceCell<Option<(Document, TreeSlot)>>,
    text: OnceCell<Result<Arc<str>, ReadError>>,
    line_starts: OnceCell<Vec<u32>>,
    facts: OnceCell<Option<Arc<FileFacts>>>,
    dependencies: OnceCell<Arc<[Dependency]>>,
    gaps: OnceCell<Vec<Gap>>,
    entries: OnceCell<FxHashSet<EntryId>>,
}

impl<'a> CheckedFile<'a> {
    pub(super) fn new(rules: &'a Rules, path: Arc<str>) -> Self {
        Self::with_code(rules, rules.code_at(&path), path)
    }

    fn with_code(rules: &'a Rules, code: Option<(FileId, Language)>, path: Arc<str>) -> Self {
        let (id, language) = code.unzip();
        Self {
            rules,
            path,
            id,
            language,
            searches: OnceCell::new(),
            is_cut_short: Cell::new(false),
            parse: OnceCell::new(),
            text: OnceCell::new(),
            line_starts: OnceCell::new(),
            facts: OnceCell::new(),
            dependencies: OnceCell::new(),
            gaps: OnceCell::new(),
            entries: OnceCell::new(),
        }
    }

    pub(super) fn of(rules: &'a Rules, id: FileId) -> Self {
        let path = rules.current.graph.source_file(id).path.clone();
        Self::with_code(rules, rules.code_of(id), path)
    }

    /// Code that is in no file.
    pub(super) fn example(rules: &'a Rules, language: Option<Language>, text: &str) -> Self {
        Self {
            language,
            text: Ok(text.into()).into(),
            ..Self::new(rules, "".into())
        }
    }

    pub(super) fn read(&self) -> &Result<Arc<str>, ReadError> {
        (self.text).get_or_init(|| self.rules.current.source.read(&self.path))
    }

    /// Empty if it cannot be read.
    pub(super) fn text(&self) -> &str {
        self.read().as_deref().unwrap_or_default()
    }

    /// `None` if it is no code, or is past a limit of the parser.
    pub(super) fn document(&self) -> Option<&Document> {
        let parse = || {
            let (language, text) = (self.language?, self.text());
            let slot = self.rules.tree_slot(&self.path);
            let tree = {
                let mut kept = slot.lock();
                let parsed = match kept.take() {
                    Some(mut parsed) => parsed.update(text).map(|()| parsed),
                    None => Parsed::new(language, text),
                };
                kept.insert(parsed.ok()?).tree().clone()
            };
            Some((document(text, language, tree), slot))
        };
        Some(&self.parse.get_or_init(parse).as_ref()?.0)
    }

    /// The facts of a file that is not indexed. Its tree gives them if it has been parsed.
    fn extract(&self, id: FileId) -> Option<Arc<FileFacts>> {
        let (current, text) = (&self.rules.current, self.read().as_ref().ok()?);
        let file = current.graph.source_file(id);
        if file.loaded_facts().is_none()
            && let Some(Some((_, slot))) = self.parse.get()
            && let Some(parsed) = slot.lock().as_mut()
        {
            let key = facts_key(file.language, &content_hash(text));
            current.store.put(key, &parsed.facts(text));
        }
        let facts = current.graph.facts(id);
        // The graph takes a file that cannot be parsed for an empty one.
        match facts.references.is_empty() && facts.definitions.is_empty() {
            true => (current
                .store
                .facts(file.language, &content_hash(text), text))
            .ok(),
            false => Some(facts.clone()),
        }
    }

    /// Of source code, and of a data file. `None` if it cannot be parsed.
    pub(super) fn facts(&self) -> Option<&FileFacts> {
        let current = &self.rules.current;
        let load = || {
            if let Some(id) = current.graph.file(&self.path) {
                return match current.graph.source_file(id).summary {
                    Some(_) => Some(current.graph.facts(id).clone()),
                    None => self.extract(id),
                };
            }
            let language = self.language.or_else(|| Language::of_data(&self.path))?;
            let text = self.read().as_ref().ok()?;
            current
                .store
                .facts(language, &content_hash(text), text)
                .ok()
        };
        self.facts.get_or_init(load).as_deref()
    }

    /// The 1-based line of a byte offset.
    pub(super) fn line(&self, offset: u32) -> u32 {
        if let Some(facts) = self.id.and_then(|_| self.facts()) {
            return facts.line(offset);
        }
        let starts = self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes());
            ends.map(|at| at as u32 + 1).collect()
        });
        starts.partition_point(|&start| start <= offset) as u32 + 1
    }

    pub(super) fn dependencies(&self) -> &[Dependency] {
        let resolve = |id| self.rules.dependencies(id, self);
        (self.dependencies).get_or_init(|| self.id.map(resolve).unwrap_or_default())
    }

    pub(super) fn gaps(&self) -> &[Gap] {
        (self.gaps).get_or_init(|| self.rules.unread().in_file(&self.path))
    }

    /// A rule on symbols that cannot be in this file is passed over without resolving them.
    pub(super) fn may_hold_subject(&self, rule: &NoteRule) -> bool {
        let (graph, anchors) = (&self.rules.current.graph, &self.rules.anchors);
        let entries = || {
            let named = graph.file(&self.path).into_iter();
            let named = named.flat_map(|id| anchors.entries_naming(id));
            named.chain(anchors.lost().iter().copied()).collect()
        };
        (rule.symbols.iter()).any(|id| self.entries.get_or_init(entries).contains(id))
    }
}
