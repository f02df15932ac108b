//! The files and symbols that a rule applies to.

use std::sync::Arc;

use super::{CheckedFile, Rules};
use crate::govern::catalog::NoteRule;
use crate::govern::{RECORDS_FOLDER, Target};
use crate::graph::{FileId, SymbolId};
use crate::revision::SymbolParts;
use crate::syntax::{Language, Span};

pub(super) const WHOLE_FILE: Span = Span {
    start: 0,
    end: u32::MAX,
};

/// A file or a symbol, which must meet a requirement by itself.
pub(super) struct Region {
    /// `None` for a whole file.
    pub symbol: Option<(String, Span)>,
    pub spans: Vec<Span>,
}

impl Rules {
    /// `None` unless the file is source code that the graph has.
    pub(super) fn code_at(&self, path: &str) -> Option<(FileId, Language)> {
        self.code_of(self.current.graph.file(path)?)
    }

    pub(super) fn code_of(&self, id: FileId) -> Option<(FileId, Language)> {
        Some((id, self.current.graph.source_file(id).language)).filter(|it| !it.1.is_data())
    }

    /// Every governed file, of any kind.
    pub(super) fn governed_paths(&self, rule: &NoteRule) -> Vec<Arc<str>> {
        let of_subjects = self.subjects(rule).into_iter().map(|it| it.path);
        (self.listed_paths(rule).into_iter().chain(of_subjects)).collect()
    }

    /// The governed files that are source code.
    pub(super) fn governed_code(&self, rule: &NoteRule) -> Vec<Arc<str>> {
        let mut paths = self.governed_paths(rule);
        paths.retain(|path| self.code_at(path).is_some());
        paths
    }

    /// The files that are governed as a whole.
    pub(super) fn listed_paths(&self, rule: &NoteRule) -> Vec<Arc<str>> {
        let files = self.current.source.list();
        let listed = rule.paths.select(&files).filter(|it| !states(rule, it));
        listed.cloned().chain(self.moved_files(rule)).collect()
    }

    pub(super) fn governs_whole(&self, rule: &NoteRule, path: &str) -> bool {
        (rule.paths.contains(path) && !states(rule, path))
            || self.moved_files(rule).iter().any(|it| **it == *path)
    }

    /// The parts of a file that a rule applies to: all of it, some symbols or nothing.
    pub(super) fn governed_spans(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Span> {
        if self.governs_whole(rule, &file.path) {
            return vec![WHOLE_FILE];
        }
        let regions = self.symbol_regions(rule, file).into_iter();
        regions.flat_map(|it| it.spans).collect()
    }

    /// Each of the rule's symbols in a file, or the file if the rule has no symbols.
    pub(super) fn regions(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Region> {
        if rule.symbols.is_empty() && self.governs_whole(rule, &file.path) {
            return vec![Region {
                symbol: None,
                spans: vec![WHOLE_FILE],
            }];
        }
        self.symbol_regions(rule, file)
    }

    fn symbol_regions(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Region> {
        if !file.may_hold_subject(rule) {
            return Vec::new();
        }
        let graph = &self.current.graph;
        let region = |target: Target| {
            let lead = graph.symbol(target.symbol.filter(|_| target.path == file.path)?);
            let parts = self.symbols_of(&target).into_iter();
            Some(Region {
                symbol: Some((lead.qualified_name(), lead.definition.name_span)),
                spans: parts.map(|it| graph.symbol(it).definition.span).collect(),
            })
        };
        self.subjects(rule).into_iter().filter_map(region).collect()
    }

    /// The symbols that a rule applies to.
    pub(in crate::govern) fn subjects(&self, rule: &NoteRule) -> Vec<Target> {
        let anchors = rule
            .symbols
            .iter()
            .filter_map(|&id| self.anchors.anchor(id));
        anchors
            .flat_map(|anchor| anchor.governed().to_vec())
            .collect()
    }

    /// Where the files that a rule names have gone.
    fn moved_files(&self, rule: &NoteRule) -> Vec<Arc<str>> {
        let entries = &self.catalog.entries;
        let is_own = |&id: &usize| Arc::ptr_eq(&entries[id].within, &rule.paths);
        let anchors = self
            .anchors
            .lost()
            .iter()
            .copied()
            .filter(is_own)
            .filter_map(|id| self.anchors.anchor(id));
        let targets = anchors.flat_map(|anchor| anchor.targets.clone());
        targets
            .filter(|it| it.symbol.is_none())
            .map(|it| it.path)
            .collect()
    }

    /// The definitions that make up a target: its overloads, and its members in `impl` blocks.
    fn parts(&self, target: &Target) -> Vec<u32> {
        let named = target.symbol.zip(target.name.as_deref());
        let unit = named
            .and_then(|(lead, name)| SymbolParts::named(self.current.graph.facts(lead.file), name));
        unit.map(|unit| [unit.definitions, unit.members].concat())
            .unwrap_or_default()
    }

    pub(super) fn symbols_of(&self, target: &Target) -> Vec<SymbolId> {
        let parts = self.parts(target).into_iter();
        parts
            .filter_map(|index| {
                Some(SymbolId {
                    index,
                    ..target.symbol?
                })
            })
            .collect()
    }
}

/// The note that states a rule quotes what it forbids, and a review record may too.
fn states(rule: &NoteRule, path: &str) -> bool {
    path == rule.note.path || path.starts_with(RECORDS_FOLDER)
}
