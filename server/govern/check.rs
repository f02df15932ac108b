//! Gathers the findings of one file, or of everything.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drift::record::record_path;
use super::memo::once;
use super::{Code, Finding, Fix, Governance, Place, Severity, Target};
use crate::graph::FileId;
use crate::notes::{self, Lint, Note};
use crate::syntax::Span;

impl Governance {
    /// The findings in one file of code or notes. A note also gets its drift, on its anchors.
    pub(crate) fn findings_in(&self, path: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        for note in self.notes().in_file(path) {
            findings.extend(self.note_findings(note));
            findings.extend(self.lint_findings(notes::lint_note(
                self.notes(),
                self.source(),
                note,
            )));
            let drift = self.drift_findings(&self.tracked_anchors(note), None, None);
            findings.extend(drift.iter().filter_map(Finding::at_anchor));
        }
        let links = self.links(path);
        findings.extend(self.drift_findings(&links.tracked, Some(path), None));
        if !links.file.is_empty()
            && let Some(change) = self.change_in(path)
        {
            findings.extend(self.scope_findings(&change, None));
        }
        findings.extend(self.code_findings(self.graph().file(path).into_iter().collect()));
        Finding::sort(&mut findings);
        findings
    }

    /// Every finding, the most severe first. Drift is given once, on the code.
    pub(crate) fn findings(&self) -> &[Finding] {
        once(&self.known.findings, || {
            let notes: Vec<_> = self.notes().iter().collect();
            let drift =
                |note: &Arc<Note>| self.drift_findings(&self.tracked_anchors(note), None, None);
            let mut findings = self.standing_findings();
            findings.par_extend(notes.into_par_iter().flat_map_iter(drift));
            if self.catalog().has_paths && self.head().is_some() {
                let changes = self.changes(None).unwrap_or_default();
                findings.par_extend(
                    changes
                        .par_iter()
                        .flat_map_iter(|it| self.scope_findings(it, None)),
                );
            }
            Finding::sort(&mut findings);
            self.save();
            findings
        })
        .as_slice()
    }

    /// Every finding but drift.
    pub(super) fn standing_findings(&self) -> Vec<Finding> {
        let mut findings = self.dead_records();
        findings.extend(self.unchecked_files());
        let notes: Vec<_> = self.notes().iter().collect();
        findings.par_extend(
            notes
                .into_par_iter()
                .flat_map_iter(|note| self.note_findings(note)),
        );
        findings.extend(
            self.code_findings(
                [self.files_under_rules(|_| true), self.files_with_remarks()].concat(),
            ),
        );
        findings.extend(self.lint_findings(notes::lint(self.notes(), self.source())));
        findings
    }

    /// The violations, waivers and citations in some source files.
    pub(super) fn code_findings(&self, mut files: Vec<FileId>) -> Vec<Finding> {
        files.sort_unstable();
        files.dedup();
        let in_file = |file| [self.citation_findings(file), self.rule_findings(file)].concat();
        files
            .into_par_iter()
            .with_min_len(4)
            .flat_map_iter(in_file)
            .collect()
    }

    fn lint_findings(&self, lints: Vec<Lint>) -> impl Iterator<Item = Finding> {
        lints.into_iter().filter_map(|lint| {
            let note = lint.note.as_ref().and_then(|key| self.notes().get(key));
            if lint.code == "orphan" && note.is_some_and(|note| !self.citations_of(note).is_empty())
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

    fn note_findings(&self, note: &Arc<Note>) -> Vec<Finding> {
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
        let of_code = self
            .anchor_findings(note)
            .into_iter()
            .chain(self.unworkable_rules(note));
        unreadable.chain(of_code).collect()
    }

    fn dead_records(&self) -> Vec<Finding> {
        let mut records = self.record_files().to_vec();
        if !records.is_empty() {
            let live: FxHashSet<String> = self.notes().iter().map(|it| record_path(it)).collect();
            records.retain(|path| !live.contains(&**path));
        }
        let moved = self.notes().iter().filter(|_| !records.is_empty());
        let moved: FxHashMap<_, _> = moved
            .filter_map(|note| Some((self.record_left_behind(note)?, note)))
            .collect();
        let finding = |path: Arc<str>| {
            let (label, help) = match moved.get(&*path) {
                Some(note) => (
                    format!("the note of this review record is now {}", note.path),
                    format!("move it to {}", record_path(note)),
                ),
                None => (
                    "this review record has no note".to_owned(),
                    "move it along with its note, or delete it".to_owned(),
                ),
            };
            Finding::new(
                Code::Lint("dead_record"),
                Severity::Info,
                Target::of_file(path).place(label),
            )
            .with_help(help)
        };
        records.into_iter().map(finding).collect()
    }
}

fn replacement(span: Span, text: Option<&str>) -> Vec<Fix> {
    let fix = |text: &str| Fix {
        title: format!("Change to {text}"),
        span,
        text: text.to_owned(),
    };
    text.map(fix).into_iter().collect()
}
