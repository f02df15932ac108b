//! Finds the rules that could never fail, which is an error in their notes.

use super::Rules;
use crate::govern::catalog::NoteRule;
use crate::govern::catalog::PathPattern;
use crate::govern::catalog::is_about_calls;
use crate::govern::{Code, Finding, Place, Severity};
use crate::notes::{Located, Note, RuleKind};

/// What in a rule cannot work, why, and what to do about it.
pub(super) struct Flaw<'a> {
    pub written: &'a Located,
    pub message: String,
    pub help: &'static str,
}

impl Rules {
    /// An error for each rule of a note that could never fail.
    pub(in crate::govern) fn unworkable_rules(&self, note: &Note) -> Vec<Finding> {
        if note.is_external() || !self.current.graph.is_complete() {
            return Vec::new();
        }
        let rules = self
            .catalog
            .rules
            .iter()
            .filter(|rule| std::ptr::eq(&*rule.note, note));
        let finding = |flaw: Flaw| Finding {
            matched: flaw.written.value.clone(),
            ..Finding::new(
                Code::InvalidNote,
                Severity::Error,
                Place::in_note(note, flaw.written, flaw.message),
            )
            .of_note(note)
            .with_help(flaw.help)
        };
        rules
            .flat_map(|rule| self.flaws(rule))
            .map(finding)
            .collect()
    }

    fn flaws<'a>(&self, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
        let kind = rule.rule.kind;
        let (has_code, help) = match is_about_calls(kind) {
            true => (
                !self.subjects(rule).is_empty(),
                "name a function, method or type in `symbols`",
            ),
            false => (
                !self.governed_files(rule).is_empty(),
                "name source files in `applies_to`; `\"**\"` is all of them",
            ),
        };
        if !has_code {
            let message = format!("{} applies to no code, so it can never fail", kind.as_str());
            return vec![Flaw {
                written: &rule.rule.key,
                message,
                help,
            }];
        }
        let flaw = |value: &'a Located| match kind {
            RuleKind::ForbidImport => self.import_flaw(value),
            RuleKind::OnlyCalledBy | RuleKind::MustCall => self.call_flaw(kind, value),
            RuleKind::ForbidPattern => self.pattern_flaw(rule, value),
        };
        rule.rule.values.iter().filter_map(flaw).collect()
    }

    fn call_flaw<'a>(&self, kind: RuleKind, written: &'a Located) -> Option<Flaw<'a>> {
        let value = &written.value;
        let takes_paths = kind == RuleKind::OnlyCalledBy;
        let is_path = || {
            PathPattern::new(value.trim_start_matches('!'))
                .select(&self.current.source.list())
                .next()
                .is_some()
        };
        if (takes_paths && is_path()) || !self.current.graph.find(value).is_empty() {
            return None;
        }
        let (missing, help) = match takes_paths {
            true => (
                "file or symbol",
                "write a path or glob from the root of the repository, or `Class.name`",
            ),
            false => (
                "symbol",
                "write `name`, `Class.name` or `path#name`; it must be defined in this repository",
            ),
        };
        Some(Flaw {
            written,
            message: format!("{}: no {missing} `{value}`", kind.as_str()),
            help,
        })
    }
}
