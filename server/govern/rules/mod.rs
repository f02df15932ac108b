//! Checks the rules that invariants carry.
//!
//! A violation needs certainty: what a `likely` edge or an unresolved call leaves open is only
//! `undetermined`. And a rule that cannot fail is an error in its note, never a silent pass.
//!
//! Each kind of rule is the file named after its key, and is wired in by `checker`.

mod annotations;
mod cache;
mod changes_with;
mod checker;
mod companions;
mod cues;
mod examples;
mod expressions;
mod file;
mod flaws;
mod forbid_import;
mod forbid_pattern;
mod forbid_text;
mod generators;
mod ignored_imports;
mod imports;
mod layers;
mod loaded;
mod macros;
mod manifests;
mod matcher;
mod must_call;
mod names;
mod nested;
mod no_cycles;
mod objects;
mod only_called_by;
mod only_import;
mod packages;
mod patterns;
mod require_file;
mod require_pattern;
mod require_text;
mod required;
mod same_value;
mod scope;
mod spellings;
mod tolerated;
mod unchecked;
mod unify;
mod waivers;

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

pub(super) use self::cache::RuleCache;
pub(super) use self::checker::Reads;
pub(crate) use self::nested::workspaces_under_rules;
pub(super) use self::waivers::{Waiver, split_by_age, waive};

use self::checker::Checker;
use self::file::CheckedFile;
use self::flaws::Flaw;
use self::scope::Region;
use super::anchors::Anchors;
use super::catalog::{Catalog, NoteRule};
use super::{Code, Finding, Place, Severity};
use crate::notes::{RuleKind, one_line};
use crate::revision::{Diff, IndexedRevision};
use crate::store::MemoryCache;
use crate::syntax::Span;

/// For one search of one file.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const NAME_THE_TYPE: &str = "give the receiver a type, so that the call can be resolved";

/// A broken or undetermined rule, before waivers.
pub(super) struct Violation {
    finding: Finding,
    /// The lines on or above which a waiver may stand.
    lines: RangeInclusive<u32>,
    /// What to do about it.
    advice: Cow<'static, str>,
    /// The name by which a waiver would cite the note, if the help offers one.
    waiver: Option<String>,
}

pub(crate) struct Rules {
    current: Arc<IndexedRevision>,
    catalog: Arc<Catalog>,
    anchors: Arc<Anchors>,
    /// From HEAD to this revision.
    uncommitted: Arc<Diff>,
    /// Every file is indexed or skimmed, so imports are followed even if that means parsing.
    follows_imports: bool,
    cache: Arc<RuleCache>,
    imports: imports::ImportCache,
    ignored_imports: MemoryCache<usize, Arc<[ignored_imports::IgnoredImport]>>,
    imported_names: MemoryCache<String, bool>,
    layers: MemoryCache<usize, Arc<layers::Layers>>,
    importers: MemoryCache<usize, Arc<no_cycles::Importers>>,
}

impl Rules {
    pub(super) fn new(
        anchors: Arc<Anchors>,
        uncommitted: Arc<Diff>,
        cache: Arc<RuleCache>,
    ) -> Self {
        let graph = &anchors.current.graph;
        Self {
            follows_imports: graph.is_complete()
                || graph.files().all(|it| !graph.source_file(it).is_unseen()),
            current: anchors.current.clone(),
            catalog: anchors.catalog.clone(),
            anchors,
            uncommitted,
            cache,
            imports: imports::ImportCache::default(),
            ignored_imports: MemoryCache::default(),
            imported_names: MemoryCache::default(),
            layers: MemoryCache::default(),
            importers: MemoryCache::default(),
        }
    }

    /// The violations in a file that no waiver covers, and the waivers that cover none.
    pub(super) fn rule_findings(
        &self,
        path: &Arc<str>,
        is_wanted: &dyn Fn(&NoteRule) -> bool,
    ) -> Vec<Finding> {
        let (mut findings, unused) = waive(self.violations(path, is_wanted), self.waivers(path));
        let graph = &self.current.graph;
        let is_sure = || {
            let mut rules = self.catalog.rules.iter();
            graph.is_complete()
                || (self.follows_imports && !rules.any(|it| self.searches_by_name(it)))
        };
        // Outside code, what looks like a waiver may be prose about one.
        let is_own_code =
            graph.file(path).is_some() && !self.current.source.is_in_nested_workspace(path);
        if !unused.is_empty() && is_own_code && is_sure() {
            findings.extend(unused.into_iter().map(Waiver::into_unused));
        }
        findings
    }

    pub(super) fn violations(
        &self,
        path: &Arc<str>,
        is_wanted: &dyn Fn(&NoteRule) -> bool,
    ) -> Vec<Violation> {
        if self.catalog.rules.is_empty() || !self.current.source.contains(path) {
            return Vec::new();
        }
        let (file, mut violations) = (CheckedFile::new(self, path.clone()), Vec::new());
        let rules = self.catalog.rules.iter();
        for rule in rules.filter(|it| is_wanted(it) && self.can_check(it)) {
            let mut found = (rule.checker().violations)(self, rule, &file);
            found.retain(|it| !annotations::is_exempt(rule, &file, it.finding.span.start));
            self.drop_exempt(rule, &file, &mut found, |it| it.finding.span);
            violations.extend(found.into_iter().chain(self.unchecked_parts(rule, &file)));
        }
        self.remember_searches(&file);
        violations
    }

    /// Does what many files have in common, before they are checked side by side.
    pub(super) fn prepare(&self, paths: &[Arc<str>], is_wanted: &dyn Fn(&NoteRule) -> bool) {
        const MANY_FILES: usize = 8;
        let rules = self.catalog.rules.iter();
        let rules =
            rules.filter(|it| paths.len() >= MANY_FILES && is_wanted(it) && self.can_check(it));
        if rules.clone().any(|it| {
            matches!(
                it.rule.kind,
                RuleKind::ForbidPattern | RuleKind::RequirePattern
            )
        }) {
            self.prefetch_searches(paths);
        }
        // Each thread would follow the same imports, and wait for the file that another is parsing.
        for rule in rules.filter(|it| it.reads() == Reads::Imports && it.spans_files()) {
            let mut code = paths.iter().filter(|it| self.code_at(it).is_some());
            if let Some(first) = code.find(|it| rule.paths.contains(it)) {
                (rule.checker().violations)(self, rule, &CheckedFile::new(self, first.clone()));
            }
        }
    }

    /// False for a rule that has to wait for the index.
    pub(super) fn can_check(&self, rule: &NoteRule) -> bool {
        match rule.reads() {
            Reads::Calls => self.current.graph.is_complete(),
            _ => self.follows_imports || !rule.spans_files(),
        }
    }

    /// Whether a rule's verdict rests on finding code by its name, and not by a path or an import.
    pub(super) fn searches_by_name(&self, rule: &NoteRule) -> bool {
        let graph = &self.current.graph;
        let uses_names = |path: &Arc<str>| {
            graph.file(path).is_some_and(|id| {
                graph.source_file(id).language.dialect().scoping.namespaces
                    || graph.has_auto_imports(id)
            })
        };
        match rule.reads() {
            Reads::Calls => true,
            Reads::Imports => (rule.checker().files)(self, rule).iter().any(uses_names),
            Reads::Text | Reads::Code | Reads::Listing | Reads::OtherFiles | Reads::Change => false,
        }
    }

    /// The files in which some rule may be broken, in no order.
    pub(super) fn files_under_rules(&self, is_wanted: &dyn Fn(&NoteRule) -> bool) -> Vec<Arc<str>> {
        let rules = self.catalog.rules.iter().filter(|it| is_wanted(it));
        let files = rules.flat_map(|it| (it.checker().files)(self, it));
        files.collect::<FxHashSet<_>>().into_iter().collect()
    }

    /// A violation for each governed file or symbol that has none of the `places` where something
    /// `required` is. `places` gives `None` if the requirement does not apply to this file.
    fn omissions(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        required: &str,
        places: impl Fn(Span) -> Option<Vec<Span>>,
    ) -> Vec<Violation> {
        let lacks = |&span: &Span| places(span).is_some_and(|it| it.is_empty());
        let omission = |region: Region| {
            let what = format!("has nothing that matches {}", quoted(required));
            let mut violation = match region.symbol {
                Some((name, span)) => {
                    self.violation(rule, file, span, &format!("`{name}` {what}"), required)
                }
                None => self.file_violation(rule, file, &what, required),
            };
            violation.finding.is_omission = true;
            violation.advising("add it")
        };
        let regions = self.regions(rule, file).into_iter();
        (regions.filter(|it| it.spans.iter().all(lacks)))
            .map(omission)
            .collect()
    }

    /// A violation by a file as a whole, which a waiver on any line covers.
    fn file_violation(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        what: &str,
        matched: &str,
    ) -> Violation {
        let mut violation = self.violation(rule, file, Span::default(), what, matched);
        violation.finding.symbol = None;
        violation.finding.is_omission = true;
        violation.lines = 1..=u32::MAX;
        violation
    }

    /// `what` says what the code at `span` does; `matched` is how it is known again.
    fn violation(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        span: Span,
        what: &str,
        matched: &str,
    ) -> Violation {
        let (graph, note) = (&self.current.graph, &rule.note);
        let sentence = rule.invariant.text.value.trim_end_matches('.');
        let place = Place {
            path: file.path.clone(),
            span,
            line: file.line(span.start),
            label: format!("{what}, against {}: {sentence}", note.label()),
        };
        let lines = place.line..=file.line(span.end.saturating_sub(1).max(span.start));
        let waiver = Some(self.catalog.short_name(note, &place.path));
        let mut finding =
            Finding::new(Code::Violation, rule.invariant.severity.into(), place).of_note(note);
        finding.symbol = (file.id)
            .and_then(|id| graph.symbol_at(id, span.start))
            .map(|it| graph.symbol(it).qualified_name());
        finding.matched = matched.to_owned();
        finding.related.push(Place::in_note(
            note,
            &rule.rule.key,
            format!("the rule in {}", note.label()),
        ));
        Violation {
            finding,
            lines,
            advice: "change the code".into(),
            waiver,
        }
    }
}

/// Code or text as a message quotes it: on one line, and cut if it is long.
fn quoted(code: &str) -> String {
    let line = one_line(code);
    match line.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &line[..end]),
        None => format!("`{line}`"),
    }
}

impl Violation {
    /// Says what to do, where that is not to change the code at hand.
    fn advising(self, advice: impl Into<Cow<'static, str>>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    fn undetermined(mut self, advice: &'static str) -> Self {
        self.finding.code = Code::Undetermined;
        self.finding.severity = self.finding.severity.min(Severity::Info);
        self.waiver = None;
        self.advising(advice)
    }

    fn into_finding(self) -> Finding {
        let advice = self.advice;
        self.finding.with_help(match self.waiver {
            Some(note) => {
                format!("{advice}, or waive it with the comment `precedent: allow {note} <reason>`")
            }
            None => advice.into_owned(),
        })
    }
}
