//! Puts the parts of governance together, and gathers the findings of one file, or of everything.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchors::{AnchorCache, Anchors};
use super::catalog::{Catalog, CatalogCache, Entry, Form, NoteRule};
use super::drift::{DriftCheck, HeldConfirmations};
use super::rules::{RuleCache, Rules};
use super::{
    AnchorKind, Code, Finding, Fix, Governing, Place, RECORDS_FOLDER, Resolution, Severity, Target,
    record_path,
};
use crate::cancel;
use crate::files::Writer;
use crate::notes::{self, Lint, Note};
use crate::revision::{Diff, IndexedRevision};
use crate::store::once;
use crate::syntax::Span;

/// What governs what in one revision. Each answer is worked out when first asked for.
pub(crate) struct Governance {
    pub anchors: Arc<Anchors>,
    pub drift: DriftCheck,
    pub rules: Rules,
    /// From HEAD to this revision.
    pub uncommitted: Arc<Diff>,
    pub(super) current: Arc<IndexedRevision>,
    pub(super) catalog: Arc<Catalog>,
    findings: OnceLock<Vec<Finding>>,
}

/// Shared by all the snapshots of one workspace.
#[derive(Default)]
pub(crate) struct GovernanceCache {
    catalogs: CatalogCache,
    anchors: Arc<AnchorCache>,
    rules: Arc<RuleCache>,
    held: Arc<HeldConfirmations>,
}

impl Governance {
    pub(crate) fn new(current: Arc<IndexedRevision>, cache: &GovernanceCache) -> Self {
        let catalog = cache.catalogs.get(&current.notes, current.source.list());
        let uncommitted = Arc::new(Diff::new(
            current.revision().at(current.head()),
            current.clone(),
        ));
        let anchors = Arc::new(Anchors::new(
            uncommitted.clone(),
            catalog.clone(),
            cache.anchors.clone(),
        ));
        Self {
            drift: DriftCheck::new(anchors.clone(), cache.held.clone()),
            rules: Rules::new(anchors.clone(), uncommitted.clone(), cache.rules.clone()),
            findings: OnceLock::new(),
            anchors,
            uncommitted,
            current,
            catalog,
        }
    }

    /// Whether the findings of the wanted notes need a search by name, which only a whole index
    /// can answer. Files, patterns and most imports can be checked by reading what they concern.
    pub(crate) fn needs_index(&self, is_wanted: &dyn Fn(&Note) -> bool) -> bool {
        let files = self.current.source.list();
        let is_searched_for = |entry: &Entry| match &entry.form {
            // A file that is gone is looked for among all the others.
            Form::Path(pattern) => pattern.is_plain() && pattern.select(&files).next().is_none(),
            Form::FileMention => !self.current.source.contains(&entry.key),
            Form::Symbol | Form::SymbolMention | Form::Package => true,
        };
        let (entries, rules) = (&self.catalog.entries, &self.catalog.rules);
        (entries.iter()).any(|it| is_wanted(&it.note) && is_searched_for(it))
            || (rules.iter()).any(|it| is_wanted(&it.note) && self.rules.searches_by_name(it))
    }

    /// The findings in one file of code or notes. A note also gets its drift, on its anchors.
    pub(crate) fn findings_in(&self, path: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        for note in self.current.notes.in_file(path) {
            findings.extend(self.note_findings(note, &|_| true));
            findings.extend(self.lint_findings(notes::lint_note(
                &self.current.notes,
                &*self.current.source,
                note,
            )));
            let drift = self
                .drift
                .drift_findings(&self.drift.tracked_anchors(note), None, None);
            findings.extend(drift.iter().filter_map(Finding::at_anchor));
        }
        let links = self.anchors.in_file(path);
        findings.extend(self.drift.drift_findings(&links.tracked, Some(path), None));
        if !links.file.is_empty()
            && let Some(change) = self.uncommitted.file(path)
        {
            findings.extend(self.drift.scope_findings(&change, &self.uncommitted));
        }
        findings.extend(self.code_findings(vec![path.into()], &|_| true));
        self.rules.tolerate(&mut findings, &|_, _| true);
        Finding::sort(&mut findings);
        findings
    }

    /// Every finding, the most severe first. Drift is given once, on the code.
    pub(crate) fn findings(&self) -> &[Finding] {
        once(&self.findings, || {
            let notes: Vec<_> = self.current.notes.iter().collect();
            let drift = |note: &Arc<Note>| {
                cancel::check();
                self.drift
                    .drift_findings(&self.drift.tracked_anchors(note), None, None)
            };
            let mut findings = self.standing_findings();
            findings.par_extend(notes.into_par_iter().flat_map_iter(drift));
            if self.catalog.has_paths && !self.uncommitted.old.is_empty() {
                match self.uncommitted.files() {
                    Ok(files) => findings.par_extend(
                        (files.par_iter())
                            .flat_map_iter(|it| self.drift.scope_findings(it, &self.uncommitted)),
                    ),
                    Err(error) => findings.push(unreadable_changes(&error)),
                }
            }
            Finding::sort(&mut findings);
            self.current.commits.iter().for_each(|it| it.save());
            self.current.store.flush();
            findings
        })
        .as_slice()
    }

    /// The findings, in any note, whose repair follows code into the file at `path`.
    pub(crate) fn repairs_to(&self, path: &str) -> Vec<Finding> {
        // An editor asks at each key press, and a file may be in hundreds of scopes.
        let has_moved = |it: &Governing| {
            let is_followed = !matches!(it.kind, AnchorKind::Scope | AnchorKind::Package);
            let id = is_followed.then(|| self.catalog.find(&it.note, &it.anchor));
            let anchor = id.flatten().and_then(|id| self.anchors.anchor(id));
            anchor.is_some_and(|it| matches!(it.resolution, Resolution::Moved(_)))
        };
        let followed = self.anchors.governing_file(path).into_iter();
        let followed: Vec<_> = followed
            .chain(self.anchors.governing_symbols(path))
            .filter(has_moved)
            .collect();
        let with_rules = self.catalog.rules.iter().map(|it| &it.note);
        let mut notes: Vec<_> = followed
            .iter()
            .map(|it| &it.note)
            .chain(with_rules)
            .collect();
        notes.sort_by_key(|it| &it.key);
        notes.dedup_by_key(|it| &it.key);
        let is_here = |entry: &Entry| followed.iter().any(|it| it.anchor == entry.key);
        let of_note = |note: &Arc<Note>| self.with_moved_values(note, &is_here, &[]);
        let mut findings: Vec<_> = notes.into_iter().flat_map(of_note).collect();
        findings.retain(|it| it.repair().is_some() && *it.related[0].path == *path);
        findings
    }

    /// Every finding but drift.
    fn standing_findings(&self) -> Vec<Finding> {
        let mut findings = self.lints();
        findings.extend(self.rules.unchecked_files());
        let notes: Vec<_> = self.current.notes.iter().collect();
        findings.par_extend(
            notes
                .into_par_iter()
                .flat_map_iter(|note| self.note_findings(note, &|_| true)),
        );
        let paths = [
            self.rules.files_under_rules(&|_| true),
            self.files_with_remarks(),
        ];
        findings.extend(self.code_findings(paths.concat(), &|_| true));
        self.rules.tolerate(&mut findings, &|_, _| true);
        findings
    }

    /// What the rules of one note find, and what in them cannot work.
    pub(crate) fn rule_findings_of(&self, note: &Arc<Note>) -> Vec<Finding> {
        let is_own = |rule: &NoteRule| rule.note.key == note.key;
        let mut findings = self.code_findings(self.rules.files_under_rules(&is_own), &is_own);
        findings.retain(|it| {
            matches!(
                it.code,
                Code::Violation | Code::Undetermined | Code::Unchecked
            )
        });
        findings.extend(self.rules.unchecked_files());
        findings.extend(self.note_findings(note, &|it| !it.in_prose()));
        findings.retain(|it| it.note_key.as_ref() == Some(&note.key));
        self.rules.tolerate(&mut findings, &|_, _| true);
        Finding::sort(&mut findings);
        findings
    }

    /// Records a note's violations of today as tolerated. Gives their number, and the record if it changed.
    pub(crate) fn tolerate_violations(
        &self,
        writer: &Writer,
        note: &Note,
        reason: &str,
    ) -> Result<(usize, Option<String>)> {
        let lines = self.rules.tolerating_lines(note, reason);
        Ok((
            lines.len(),
            self.drift.replace_tolerated(writer, note, lines)?,
        ))
    }

    pub(super) fn files_with_remarks(&self) -> Vec<Arc<str>> {
        let files = self.anchors.files_with_remarks().into_iter();
        files
            .map(|it| self.current.graph.source_file(it).path.clone())
            .collect()
    }

    /// What is untidy in the notes and their records.
    pub(super) fn lints(&self) -> Vec<Finding> {
        let lints = notes::lint(&self.current.notes, &*self.current.source);
        self.dead_records()
            .into_iter()
            .chain(self.lint_findings(lints))
            .collect()
    }

    /// The violations, waivers and citations in some files, with none tolerated.
    pub(super) fn code_findings(
        &self,
        mut files: Vec<Arc<str>>,
        is_wanted: &(dyn Fn(&NoteRule) -> bool + Sync),
    ) -> Vec<Finding> {
        files.sort_unstable();
        files.dedup();
        self.rules.prepare(&files, is_wanted);
        let in_file = |path: Arc<str>| {
            cancel::check();
            let citations = self
                .current
                .graph
                .file(&path)
                .map(|it| self.anchors.citation_findings(it));
            [
                citations.unwrap_or_default(),
                self.rules.rule_findings(&path, is_wanted),
            ]
            .concat()
        };
        files
            .into_par_iter()
            .with_min_len(4)
            .flat_map_iter(in_file)
            .collect()
    }

    fn lint_findings(&self, lints: Vec<Lint>) -> impl Iterator<Item = Finding> {
        lints.into_iter().filter_map(|lint| {
            let note = lint
                .note
                .as_ref()
                .and_then(|key| self.current.notes.get(key));
            if lint.code == "orphan"
                && note.is_some_and(|note| !self.anchors.citations_of(note).is_empty())
            {
                return None;
            }
            let place = Place {
                path: lint.path.into(),
                span: lint.span,
                line: lint.line,
                label: lint.message,
            };
            let mut finding =
                Finding::new(Code::Lint(lint.code), Severity::Info, place).with_help(lint.help);
            finding.fixes = replacement(lint.span, lint.replacement.as_deref());
            Some(match note {
                Some(note) => Finding {
                    matched: lint.span.slice(&note.text).to_owned(),
                    ..finding.of_note(note)
                },
                None => finding,
            })
        })
    }

    /// What is wrong with a note itself, with its rules, and with the anchors that are wanted.
    pub(super) fn note_findings(
        &self,
        note: &Arc<Note>,
        is_wanted: &dyn Fn(&Entry) -> bool,
    ) -> Vec<Finding> {
        cancel::check();
        let unreadable = note.problems.iter().map(|problem| {
            let place = Place {
                path: note.path.as_str().into(),
                span: problem.span,
                line: problem.line,
                label: problem.message.clone(),
            };
            Finding {
                // Even in a proposed note: whatever could not be read may have been its status.
                severity: Severity::Error,
                fixes: replacement(problem.span, problem.replacement.as_deref()),
                matched: problem.span.slice(&note.text).to_owned(),
                ..Finding::new(Code::InvalidNote, Severity::Error, place).of_note(note)
            }
        });
        let flaws = self.rules.unworkable_rules(note);
        let anchors = self.with_moved_values(note, is_wanted, &flaws);
        unreadable.chain(anchors).chain(flaws).collect()
    }

    /// The findings on a note's anchors, and on the values of its rules. A name that is both has one.
    fn with_moved_values(
        &self,
        note: &Arc<Note>,
        is_wanted: &dyn Fn(&Entry) -> bool,
        flaws: &[Finding],
    ) -> Vec<Finding> {
        let mut findings = self.anchors.anchor_findings(note, is_wanted);
        for value in self.anchors.moved_values(note, flaws) {
            let is_mended = |it: &Finding| {
                let mut edits = it.repair().into_iter().flat_map(Fix::edits);
                edits.any(|(span, _)| span == value.span)
            };
            if !findings.iter().any(is_mended) {
                findings.push(value);
            }
        }
        findings
    }

    fn dead_records(&self) -> Vec<Finding> {
        let mut records = self.anchors.baselines.records.files().to_vec();
        if !records.is_empty() {
            let live: FxHashSet<String> = self
                .current
                .notes
                .iter()
                .map(|it| record_path(it))
                .collect();
            records.retain(|path| !live.contains(&**path));
        }
        let moved = self.current.notes.iter().filter(|_| !records.is_empty());
        let moved: FxHashMap<_, _> = moved
            .filter_map(|note| Some((self.anchors.baselines.records.left_behind(note)?, note)))
            .collect();
        let is_of_absent_source = |path: &str| {
            let source = path[RECORDS_FOLDER.len()..]
                .strip_prefix("/@")
                .and_then(|it| it.split('/').next());
            source.is_some_and(|name| !self.current.notes.has_source(name))
        };
        let finding = |path: Arc<str>| {
            let (label, help) = match moved.get(&*path) {
                Some(note) => (
                    format!("the note of this review record is now {}", note.path),
                    format!(
                        "move it to {}, or run `precedent check --fix`",
                        record_path(note)
                    ),
                ),
                None if is_of_absent_source(&path) => (
                    "this review record is for a shared note whose checkout is not read".to_owned(),
                    "name that checkout in PRECEDENT_SHARED".to_owned(),
                ),
                None => (
                    "this review record has no note".to_owned(),
                    "move it along with its note, or delete it".to_owned(),
                ),
            };
            let note = moved.get(&*path);
            let place = Target::of_file(path.clone()).place(label);
            let finding = Finding::new(Code::DEAD_RECORD, Severity::Info, place).with_help(help);
            note.into_iter()
                .fold(finding, |finding, note| finding.of_note(note))
        };
        records.into_iter().map(finding).collect()
    }
}

fn unreadable_changes(error: &anyhow::Error) -> Finding {
    let message = format!("the uncommitted changes could not be compared with HEAD: {error:#}");
    Finding::new(
        Code::Unconfirmed,
        Severity::Warning,
        Target::of_file(".".into()).place(message),
    )
}

fn replacement(span: Span, text: Option<&str>) -> Vec<Fix> {
    let fix = |text: &str| Fix {
        title: format!("Change to {text}"),
        span,
        text: text.to_owned(),
        repeats: Vec::new(),
    };
    text.map(fix).into_iter().collect()
}
