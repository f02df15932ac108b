//! Finds the rules that could never fail, which is an error in their notes.

use super::{Reads, Rules};
use crate::govern::catalog::NoteRule;
use crate::govern::catalog::PathPattern;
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
        if note.is_personal() {
            return Vec::new();
        }
        // While the index is being built, a rule's symbols may only seem to be missing.
        let can_judge = |rule: &NoteRule| {
            self.current.graph.is_complete()
                || (self.follows_imports && self.can_check(rule) && rule.symbols.is_empty())
        };
        let rules = self
            .catalog
            .rules
            .iter()
            .filter(|rule| std::ptr::eq(&*rule.note, note) && can_judge(rule));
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
        let is_idle = |rule: &NoteRule| note.may_be_idle() && !self.has_code(rule);
        let rules: Vec<_> = rules.filter(|rule| !is_idle(rule)).collect();
        let mut findings = Vec::new();
        for invariant in rules.chunk_by(|a, b| a.invariant == b.invariant) {
            let mut flaws: Vec<_> = invariant.iter().flat_map(|rule| self.flaws(rule)).collect();
            let modifiers = &invariant[0].invariant.modifiers;
            let expressions = modifiers.unless_text.iter();
            flaws.extend(expressions.filter_map(|it| self.regex_flaw(it, &it.value)));
            let ignored = modifiers.ignore_imports.iter();
            flaws.extend(ignored.filter_map(|it| self.ignored_import_flaw(it, note.may_be_idle())));
            if flaws.is_empty() {
                flaws = self.example_flaws(invariant);
            }
            findings.extend(flaws.into_iter().map(finding));
        }
        findings
    }

    fn has_code(&self, rule: &NoteRule) -> bool {
        match rule.reads() {
            Reads::Calls => !self.subjects(rule).is_empty(),
            _ => !(rule.checker().files)(self, rule).is_empty(),
        }
    }

    fn flaws<'a>(&self, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
        if self.has_code(rule) {
            let mut flaws = (rule.checker().flaws)(self, rule);
            flaws.retain(|it| !may_name_absent_code(rule, it));
            return flaws;
        }
        let help = match rule.reads() {
            Reads::Calls => "name a function, method or type in `symbols`",
            Reads::Code | Reads::Imports if !self.governed_paths(rule).is_empty() => {
                "name source files in `applies_to`; `forbid_text` and `require_text` read any file"
            }
            _ => "name source files in `applies_to`; `\"**\"` is all of them",
        };
        vec![Flaw {
            written: &rule.rule.key,
            message: format!(
                "{} applies to no code, so it can never fail",
                rule.rule.kind.as_str()
            ),
            help,
        }]
    }

    pub(super) fn call_flaws<'a>(&self, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
        let values = rule.rule.values.iter();
        values.filter_map(|it| self.call_flaw(rule, it)).collect()
    }

    fn call_flaw<'a>(&self, rule: &NoteRule, written: &'a Located) -> Option<Flaw<'a>> {
        let (kind, value) = (rule.rule.kind, &written.value);
        let takes_paths = kind == RuleKind::OnlyCalledBy;
        let is_path = || {
            PathPattern::new(value.trim_start_matches('!'))
                .select(&self.current.source.list())
                .next()
                .is_some()
        };
        if (takes_paths && is_path()) || !self.anchors.symbols_named(&rule.note, written).is_empty()
        {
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

/// A shared rule lists the paths and callers of many repositories, of which only some are here. What
/// `must_call` requires has to be here.
fn may_name_absent_code(rule: &NoteRule, flaw: &Flaw<'_>) -> bool {
    use RuleKind::{ChangesWith, ForbidImport, Layers, OnlyCalledBy, OnlyImport};
    rule.note.may_be_idle()
        && matches!(
            rule.rule.kind,
            ForbidImport | OnlyImport | Layers | OnlyCalledBy | ChangesWith
        )
        && PathPattern::new(&flaw.written.value).error().is_none()
}
