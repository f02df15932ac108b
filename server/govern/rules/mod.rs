//! Checks the rules that invariants carry.
//!
//! A violation needs certainty: what a `likely` edge or an unresolved call leaves open is only
//! `undetermined`. And a rule that cannot fail is an error in its note, never a silent pass.

mod flaws;
mod generators;
mod imports;
mod matcher;
mod must_call;
mod only_called_by;
mod patterns;
mod required;
mod spellings;
mod unchecked;
mod waivers;

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(super) use patterns::PatternCache;
pub(super) use waivers::{Waiver, split_by_age, waive};

use self::flaws::Flaw;
use super::anchors::Anchors;
use super::catalog::{Catalog, NoteRule};
use super::{Code, Finding, Place, Severity, Target};
use crate::graph::{FileId, SymbolId};
use crate::notes::RuleKind;
use crate::revision::{IndexedRevision, SymbolParts};
use crate::syntax::Span;

const NAME_THE_TYPE: &str = "give the receiver a type, so that the call can be resolved";

/// A broken or undetermined rule, before waivers.
pub(super) struct Violation {
    finding: Finding,
    /// The lines on or above which a waiver may stand.
    lines: RangeInclusive<u32>,
}

pub(crate) struct Rules {
    current: Arc<IndexedRevision>,
    catalog: Arc<Catalog>,
    anchors: Arc<Anchors>,
    patterns: Arc<PatternCache>,
}

impl Rules {
    pub(super) fn new(anchors: Arc<Anchors>, patterns: Arc<PatternCache>) -> Self {
        Self {
            current: anchors.current.clone(),
            catalog: anchors.catalog.clone(),
            anchors,
            patterns,
        }
    }

    /// The violations in a file that no waiver covers, and the waivers that cover none.
    pub(super) fn rule_findings(&self, file: FileId) -> Vec<Finding> {
        let (mut findings, unused) = waive(self.violations(file, &|_| true), self.waivers(file));
        if self.current.graph.is_complete() {
            findings.extend(unused.into_iter().map(Waiver::into_unused));
        }
        findings
    }

    pub(super) fn violations(
        &self,
        file: FileId,
        is_wanted: &dyn Fn(RuleKind) -> bool,
    ) -> Vec<Violation> {
        let (rules, is_complete) = (&self.catalog.rules, self.current.graph.is_complete());
        // A rule on symbols that cannot be in this file is passed over without resolving them.
        let near = LazyCell::new(|| {
            let named = self
                .anchors
                .entries_naming(file)
                .chain(self.anchors.lost().iter().copied());
            named.collect::<FxHashSet<_>>()
        });
        let check = |rule: &NoteRule| {
            let has_subject = || rule.symbols.iter().any(|id| near.contains(id));
            let governed = || self.governed_spans(rule, file, has_subject());
            match rule.rule.kind {
                RuleKind::ForbidImport | RuleKind::ForbidPattern => {
                    let governed = governed();
                    let mut found = match rule.rule.kind {
                        _ if governed.is_empty() => Vec::new(),
                        RuleKind::ForbidImport => self.forbidden_imports(rule, file),
                        _ => self.forbidden_patterns(rule, file, &governed),
                    };
                    found.extend(self.unchecked_parts(rule, file, &governed));
                    found
                }
                RuleKind::OnlyCalledBy if is_complete => self.forbidden_calls(rule, file),
                RuleKind::MustCall if is_complete && has_subject() => {
                    self.missing_calls(rule, file)
                }
                _ => Vec::new(),
            }
        };
        rules
            .iter()
            .filter(|it| is_wanted(it.rule.kind))
            .flat_map(check)
            .collect()
    }

    /// The files in which some rule may be broken; one may come more than once.
    pub(super) fn files_under_rules(&self, is_wanted: &dyn Fn(RuleKind) -> bool) -> Vec<FileId> {
        let of_rule = |rule: &NoteRule| match rule.rule.kind {
            RuleKind::ForbidImport | RuleKind::ForbidPattern => self.governed_files(rule),
            RuleKind::OnlyCalledBy => self.calling_files(rule),
            RuleKind::MustCall => self
                .subjects(rule)
                .iter()
                .filter_map(|it| Some(it.symbol?.file))
                .collect(),
        };
        self.catalog
            .rules
            .iter()
            .filter(|it| is_wanted(it.rule.kind))
            .flat_map(of_rule)
            .collect()
    }

    /// The symbols that a rule applies to.
    pub(super) fn subjects(&self, rule: &NoteRule) -> Vec<Target> {
        let anchors = rule
            .symbols
            .iter()
            .filter_map(|&id| self.anchors.anchor(id));
        anchors
            .flat_map(|anchor| anchor.governed().to_vec())
            .collect()
    }

    fn governed_files(&self, rule: &NoteRule) -> Vec<FileId> {
        let files = self.current.source.list();
        let paths = rule
            .paths
            .select(&files)
            .cloned()
            .chain(self.moved_files(rule));
        let paths = paths.chain(self.subjects(rule).into_iter().map(|it| it.path));
        paths
            .filter_map(|path| self.current.graph.file(&path))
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

    /// The parts of a file that a rule applies to: all of it, some symbols or nothing.
    fn governed_spans(&self, rule: &NoteRule, file: FileId, has_subject: bool) -> Vec<Span> {
        let path = &self.current.graph.source_file(file).path;
        if rule.paths.contains(path) || self.moved_files(rule).contains(path) {
            return vec![Span {
                start: 0,
                end: u32::MAX,
            }];
        }
        let subjects = if has_subject {
            self.subjects(rule)
        } else {
            Vec::new()
        };
        let here = subjects.into_iter().filter(|it| it.path == *path);
        let parts = here.flat_map(|it| self.parts(&it));
        parts
            .map(|index| self.current.graph.facts(file).definition(index).span)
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

    fn symbols_of(&self, target: &Target) -> Vec<SymbolId> {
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

    /// `what` says what the code at `span` does; `matched` is how it is known again.
    fn violation(
        &self,
        rule: &NoteRule,
        file: FileId,
        span: Span,
        what: &str,
        matched: &str,
    ) -> Violation {
        let (graph, note) = (&self.current.graph, &rule.note);
        let facts = graph.facts(file);
        let sentence = rule.invariant.text.value.trim_end_matches('.');
        let place = Place {
            path: graph.source_file(file).path.clone(),
            span,
            line: facts.line(span.start),
            label: format!("{what}, against {}: {sentence}", note.label()),
        };
        let lines = place.line..=facts.line(span.end.saturating_sub(1).max(span.start));
        let help = format!(
            "change the code, or waive it with the comment `precedent: allow {} <reason>`",
            self.catalog.short_name(note, &place.path)
        );
        let mut finding = Finding::new(Code::Violation, rule.invariant.severity.into(), place)
            .of_note(note)
            .with_help(help);
        finding.symbol = graph
            .symbol_at(file, span.start)
            .map(|it| graph.symbol(it).qualified_name());
        finding.matched = matched.to_owned();
        finding.related.push(Place::in_note(
            note,
            &rule.rule.key,
            format!("the rule in {}", note.label()),
        ));
        Violation { finding, lines }
    }
}

impl Violation {
    fn undetermined(mut self, help: &str) -> Self {
        self.finding.code = Code::Undetermined;
        self.finding.severity = self.finding.severity.min(Severity::Info);
        self.finding.help = Some(help.to_owned());
        self
    }
}
