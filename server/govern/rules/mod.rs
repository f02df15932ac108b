//! Checks the rules that invariants carry.
//!
//! A violation needs certainty: what a `likely` edge or an unresolved call leaves open is only
//! `undetermined`. And a rule that cannot fail is an error in its note, never a silent pass.
//!
//! Each kind of rule is the file named after its key, and is wired in by `checker`.

mod annotations;
mod changes_with;
mod checker;
mod companions;
mod examples;
mod expressions;
mod file;
mod flaws;
mod forbid_import;
mod forbid_pattern;
mod forbid_text;
mod generators;
mod imports;
mod layers;
mod manifests;
mod matcher;
mod must_call;
mod names;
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

use std::ops::RangeInclusive;
use std::sync::Arc;

pub(super) use self::checker::Reads;
pub(super) use self::patterns::PatternCache;
pub(super) use self::waivers::{Waiver, split_by_age, waive};

use self::checker::Checker;
use self::file::CheckedFile;
use self::flaws::Flaw;
use self::scope::Region;
use super::anchors::Anchors;
use super::catalog::{Catalog, NoteRule};
use super::{Code, Finding, Place, Severity};
use crate::notes::{one_line, shorten};
use crate::revision::{Diff, IndexedRevision};
use crate::store::MemoryCache;
use crate::syntax::Span;

const CHANGE_THE_CODE: &str = "change the code";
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
    /// From HEAD to this revision.
    uncommitted: Arc<Diff>,
    patterns: Arc<PatternCache>,
    imports: imports::ImportCache,
    layers: MemoryCache<usize, Arc<layers::Layers>>,
    importers: MemoryCache<usize, Arc<no_cycles::Importers>>,
}

impl Rules {
    pub(super) fn new(
        anchors: Arc<Anchors>,
        uncommitted: Arc<Diff>,
        patterns: Arc<PatternCache>,
    ) -> Self {
        Self {
            current: anchors.current.clone(),
            catalog: anchors.catalog.clone(),
            anchors,
            uncommitted,
            patterns,
            imports: imports::ImportCache::default(),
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
        let graph = &self.current.graph;
        let (mut findings, unused) = waive(self.violations(path, is_wanted), self.waivers(path));
        // Outside code, what looks like a waiver may be prose about one.
        if graph.is_complete() && graph.file(path).is_some() {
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
        let (file, is_complete) = (
            CheckedFile::new(self, path.clone()),
            self.current.graph.is_complete(),
        );
        let mut violations = Vec::new();
        for rule in self.catalog.rules.iter().filter(|it| is_wanted(it)) {
            if is_complete || !rule.needs_index() {
                let mut found = (rule.checker().violations)(self, rule, &file);
                found.retain(|it| !annotations::is_exempt(rule, &file, it.finding.span.start));
                violations.extend(found.into_iter().chain(self.unchecked_parts(rule, &file)));
            }
        }
        self.remember_matches(&file);
        violations
    }

    /// The files in which some rule may be broken; one may come more than once.
    pub(super) fn files_under_rules(&self, is_wanted: &dyn Fn(&NoteRule) -> bool) -> Vec<Arc<str>> {
        let rules = self.catalog.rules.iter().filter(|it| is_wanted(it));
        rules
            .flat_map(|it| (it.checker().files)(self, it))
            .collect()
    }

    /// A file or a symbol lacks what is `required`.
    fn omission(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        region: &Region,
        required: &str,
    ) -> Violation {
        let what = format!(
            "has nothing that matches `{}`",
            shorten(&one_line(required), 80)
        );
        let violation = match &region.symbol {
            Some((name, span)) => {
                self.violation(rule, file, *span, &format!("`{name}` {what}"), required)
            }
            None => self.file_violation(rule, file, &what, required),
        };
        violation.advising("add it")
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
        let help = format!(
            "{CHANGE_THE_CODE}, or waive it with the comment `precedent: allow {} <reason>`",
            self.catalog.short_name(note, &place.path)
        );
        let mut finding = Finding::new(Code::Violation, rule.invariant.severity.into(), place)
            .of_note(note)
            .with_help(help);
        finding.symbol = (file.id)
            .and_then(|id| graph.symbol_at(id, span.start))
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
    /// Says what to do, where that is not to change the code at hand.
    fn advising(mut self, advice: &str) -> Self {
        self.finding.help = (self.finding.help).map(|it| it.replacen(CHANGE_THE_CODE, advice, 1));
        self
    }

    fn undetermined(mut self, help: &str) -> Self {
        self.finding.code = Code::Undetermined;
        self.finding.severity = self.finding.severity.min(Severity::Info);
        self.finding.help = Some(help.to_owned());
        self
    }
}
