//! Governed code that a rule could not read. Such a rule has not passed.

use std::sync::Arc;

use super::Rules;
use super::Violation;
use crate::govern::catalog::NoteRule;
use crate::govern::{Code, Finding, Place, Severity};
use crate::graph::{Cause, FileId, Gap, Unread};
use crate::notes::RuleKind;
use crate::syntax::{Span, words};

/// One of these is in every statement that imports.
const IMPORT_WORDS: [&str; 6] = ["import", "require", "include", "use", "using", "source"];

impl Rules {
    /// The parts of an indexed file that may hide a violation.
    pub(super) fn unchecked_parts(
        &self,
        rule: &NoteRule,
        file: FileId,
        governed: &[Span],
    ) -> Vec<Violation> {
        if governed.is_empty() {
            return Vec::new();
        }
        let (facts, path) = (
            self.current.graph.facts(file),
            &self.current.graph.source_file(file).path,
        );
        let is_about_imports = rule.rule.kind == RuleKind::ForbidImport;
        let is_telling = |word: &str| match is_about_imports {
            true => IMPORT_WORDS.contains(&word),
            false => rule
                .rule
                .values
                .iter()
                .any(|it| longest_word(&it.value) == word),
        };
        let mut gaps = self.unread().in_file(path);
        gaps.retain(|gap| match &gap.cause {
            // A relative path says where it leads, even if nothing is there.
            Cause::BrokenImport { specifier } => is_about_imports && !specifier.starts_with('.'),
            _ => facts.skipped_words.iter().any(|&(word, at)| {
                gap.span.touches(at)
                    && governed.iter().any(|it| it.touches(at))
                    && is_telling(facts.text(word))
            }),
        });
        let violation = |gap: Gap| {
            let finding = unchecked(rule, gap);
            Violation {
                lines: finding.line..=finding.line,
                finding,
            }
        };
        gaps.into_iter().map(violation).collect()
    }

    /// The files that rules govern but the graph lacks, and the unread code that may call what
    /// they guard.
    pub(in crate::govern) fn unchecked_files(&self) -> Vec<Finding> {
        let (unread, files) = (self.unread(), self.current.source.list());
        let mut findings = Vec::new();
        for rule in &self.catalog.rules {
            let gaps: Vec<Gap> = match rule.rule.kind {
                RuleKind::ForbidImport | RuleKind::ForbidPattern => {
                    let governed = rule.paths.select(&files);
                    governed
                        .filter_map(|it: &Arc<str>| unread.whole_file(it))
                        .collect()
                }
                RuleKind::OnlyCalledBy => {
                    let guarded = self
                        .guarded(rule)
                        .into_iter()
                        .map(|it| self.current.graph.symbol(it));
                    let mut users = unread.using(guarded.map(|it| (it.name(), it.facts.language)));
                    let is_test = |path: &str| {
                        self.current
                            .graph
                            .file(path)
                            .is_some_and(|it| self.current.graph.is_test_file(it))
                    };
                    users.retain(|it| !rule.values.contains(&it.path) && !is_test(&it.path));
                    users
                }
                // Code that was not read can only hide a call, and then the rule fails.
                RuleKind::MustCall => Vec::new(),
            };
            findings.extend(gaps.into_iter().map(|gap| unchecked(rule, gap)));
        }
        findings
    }

    fn unread(&self) -> Unread<'_> {
        Unread {
            graph: &self.current.graph,
            source: &*self.current.source,
        }
    }
}

fn unchecked(rule: &NoteRule, gap: Gap) -> Finding {
    let (note, cause) = (&rule.note, gap.cause.to_string());
    let sentence = rule.invariant.text.value.trim_end_matches('.');
    let place = Place {
        path: gap.path,
        span: Span {
            end: gap.span.start,
            ..gap.span
        },
        line: gap.line.unwrap_or(1),
        label: format!("not checked ({cause}) against {}: {sentence}", note.label()),
    };
    let severity = Severity::from(rule.invariant.severity).min(Severity::Warning);
    let help =
        "check it by hand, then waive the rule there or leave the file out of the note's paths";
    let mut finding = Finding::new(Code::Unchecked, severity, place)
        .of_note(note)
        .with_help(help);
    finding.matched = cause;
    finding.related.push(Place::in_note(
        note,
        &rule.rule.key,
        format!("the rule in {}", note.label()),
    ));
    finding
}

/// The word that every match of a pattern has.
fn longest_word(pattern: &str) -> &str {
    let literal = words(pattern).filter(|&(at, _)| !pattern[..at].ends_with('$'));
    literal
        .map(|it| it.1)
        .max_by_key(|it| it.len())
        .unwrap_or_default()
}
