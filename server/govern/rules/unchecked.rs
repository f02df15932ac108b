//! Governed code that a rule could not read. Such a rule has not passed.

use std::cell::LazyCell;
use std::sync::Arc;

use super::imports::IMPORT_WORDS;
use super::patterns::queries;
use super::{CheckedFile, Reads, Rules, Violation, layers, manifests};
use crate::files::ReadError;
use crate::govern::catalog::NoteRule;
use crate::govern::{Code, Finding, Place, Severity};
use crate::graph::{Cause, Gap, Unread};
use crate::notes::RuleKind;
use crate::syntax::{Span, words};

impl Rules {
    /// The parts of a file that may hide a violation.
    pub(super) fn unchecked_parts(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
    ) -> Vec<Violation> {
        let whole = |is_unread: &dyn Fn() -> bool, cause| {
            let gap = (self.governs_whole(rule, &file.path) && is_unread())
                .then(|| whole_gap(&file.path, cause));
            Vec::from_iter(gap)
        };
        let is_unreadable = || {
            matches!(
                file.read(),
                Err(ReadError::TooLarge { .. } | ReadError::Absent | ReadError::Io(_))
            )
        };
        let lists_packages = matches!(
            rule.rule.kind,
            RuleKind::ForbidImport | RuleKind::OnlyImport
        );
        let gaps = match rule.reads() {
            _ if file.is_cut_short.take() => vec![whole_gap(&file.path, Cause::Limit)],
            Reads::Text => whole(&is_unreadable, Cause::Skipped),
            Reads::Imports if lists_packages && manifests::is_manifest(&file.path) => whole(
                &|| manifests::dependencies(file).is_none(),
                Cause::SyntaxError,
            ),
            Reads::Code | Reads::Imports => self.gaps_in_code(rule, file),
            Reads::Calls | Reads::Listing | Reads::OtherFiles | Reads::Change => Vec::new(),
        };
        gaps.into_iter().map(|it| unchecked(rule, it)).collect()
    }

    fn gaps_in_code(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Gap> {
        let governed = self.governed_spans(rule, file);
        let is_about_imports = rule.reads() == Reads::Imports;
        if file.id.is_none() || governed.is_empty() {
            return Vec::new();
        }
        let may_hide_something = match rule.rule.kind {
            RuleKind::ForbidPattern | RuleKind::RequirePattern => {
                let searches: Vec<_> = queries(rule)
                    .filter_map(|it| self.search(it, file))
                    .collect();
                if searches.iter().any(|it| it.is_late) {
                    return vec![whole_gap(&file.path, Cause::Limit)];
                }
                searches.iter().any(|it| it.is_partial)
            }
            _ => !self.cannot_import_listed(rule, file),
        };
        if !may_hide_something {
            return Vec::new();
        }
        let Some(facts) = file.facts() else {
            return vec![whole_gap(&file.path, Cause::Skipped)];
        };
        if !is_about_imports && facts.skipped_words.is_empty() {
            return Vec::new();
        }
        let is_telling = |word: &str| match is_about_imports {
            true => IMPORT_WORDS.contains(&word),
            // Any word may matter to a rule object.
            false => {
                !rule.rule.objects.is_empty()
                    || rule
                        .rule
                        .values
                        .iter()
                        .any(|it| longest_word(&it.value) == word)
            }
        };
        let mut gaps = file.gaps().to_vec();
        gaps.retain(|gap| match &gap.cause {
            // A relative path says where it leads, even if nothing is there.
            Cause::BrokenImport { specifier } => is_about_imports && !specifier.starts_with('.'),
            _ => facts.skipped_words.iter().any(|&(word, at)| {
                gap.span.touches(at)
                    && governed.iter().any(|it| it.touches(at))
                    && is_telling(facts.text(word))
            }),
        });
        gaps
    }

    /// The files that rules govern but the graph lacks, and the unread code that may call what
    /// they guard.
    pub(in crate::govern) fn unchecked_files(&self) -> Vec<Finding> {
        let (unread, files) = (self.unread(), self.current.source.list());
        let lacking = LazyCell::new(|| -> Vec<Gap> {
            files
                .iter()
                .filter_map(|it| unread.whole_file(it))
                .collect()
        });
        let mut findings = Vec::new();
        for rule in &self.catalog.rules {
            let gaps: Vec<Gap> = match rule.reads() {
                Reads::Code | Reads::Imports => {
                    let is_governed = |it: &&Gap| match rule.rule.kind {
                        RuleKind::Layers => layers::layer_of(self, rule, &it.path).is_some(),
                        _ => rule.paths.contains(&it.path),
                    };
                    lacking.iter().filter(is_governed).cloned().collect()
                }
                Reads::Calls if rule.rule.kind == RuleKind::OnlyCalledBy => {
                    let guarded = self
                        .guarded(rule)
                        .into_iter()
                        .map(|it| self.current.graph.symbol(it));
                    let mut users = unread.using(guarded.map(|it| (it.name(), it.facts.language)));
                    let is_test = |path: &str| {
                        self.current
                            .graph
                            .file(path)
                            .is_some_and(|it| self.is_test_file(it))
                    };
                    users.retain(|it| !rule.values.contains(&it.path) && !is_test(&it.path));
                    users
                }
                // Code that was not read can only hide a call, and then the rule fails.
                Reads::Calls => Vec::new(),
                Reads::Text | Reads::Listing | Reads::OtherFiles | Reads::Change => Vec::new(),
            };
            // Only a rule that is not saved yet can reach a workspace that was not entered.
            let entered = self.current.checkout.disk.ignores().entered();
            let nested = self.current.source.nested_workspaces().iter();
            let nested = nested.filter(|it| !entered.contains(it) && rule.reaches_into(it));
            let gaps = gaps
                .into_iter()
                .chain(nested.map(|it| whole_gap(it, Cause::NestedWorkspace)));
            findings.extend(gaps.map(|gap| unchecked(rule, gap).into_finding()));
        }
        findings
    }

    pub(super) fn unread(&self) -> Unread<'_> {
        Unread {
            graph: &self.current.graph,
            source: &*self.current.source,
        }
    }
}

fn whole_gap(path: &Arc<str>, cause: Cause) -> Gap {
    Gap {
        path: path.clone(),
        line: None,
        span: Span::default(),
        cause,
    }
}

fn unchecked(rule: &NoteRule, gap: Gap) -> Violation {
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
    let mut finding = Finding::new(Code::Unchecked, severity, place).of_note(note);
    finding.matched = cause;
    finding.related.push(Place::in_note(
        note,
        &rule.rule.key,
        format!("the rule in {}", note.label()),
    ));
    let advice =
        "check it by hand, then waive the rule there or leave the file out of the note's paths";
    Violation {
        lines: finding.line..=finding.line,
        finding,
        advice: advice.into(),
        waiver: None,
    }
}

/// The word that every match of a pattern has.
fn longest_word(pattern: &str) -> &str {
    let literal = words(pattern).filter(|&(at, _)| !pattern[..at].ends_with('$'));
    literal
        .map(|it| it.1)
        .max_by_key(|it| it.len())
        .unwrap_or_default()
}
