//! What the engine needs of a kind of rule, and the one place where each kind is wired in.

use std::sync::Arc;

use super::expressions::split_expression;
use super::{
    CheckedFile, Flaw, Rules, Violation, changes_with, forbid_import, forbid_pattern, forbid_text,
    layers, must_call, names, no_cycles, only_called_by, only_import, require_file,
    require_pattern, require_text, same_value,
};
use crate::govern::catalog::NoteRule;
use crate::notes::{Located, RuleKind};

pub(super) struct Checker {
    pub reads: Reads,
    /// The files in which the rule may be broken; one may come more than once.
    pub files: fn(&Rules, &NoteRule) -> Vec<Arc<str>>,
    pub violations: fn(&Rules, &NoteRule, &CheckedFile<'_>) -> Vec<Violation>,
    /// What in the rule's values cannot work.
    pub flaws: for<'a> fn(&Rules, &'a NoteRule) -> Vec<Flaw<'a>>,
}

/// What the verdict on a file depends on, which tells what a change can affect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::govern) enum Reads {
    /// Its own text, whatever kind of file it is.
    Text,
    /// Its own syntax.
    Code,
    Imports,
    Calls,
    /// Which other files there are.
    Listing,
    /// The text of other files, which no single edit can keep in step.
    OtherFiles,
    /// What else has changed.
    Change,
}

impl NoteRule {
    pub(super) fn checker(&self) -> &'static Checker {
        match self.rule.kind {
            RuleKind::ForbidImport => &forbid_import::CHECKER,
            RuleKind::OnlyImport => &only_import::CHECKER,
            RuleKind::Layers => &layers::CHECKER,
            RuleKind::NoCycles => &no_cycles::CHECKER,
            RuleKind::OnlyCalledBy => &only_called_by::CHECKER,
            RuleKind::MustCall => &must_call::CHECKER,
            RuleKind::ForbidPattern => &forbid_pattern::CHECKER,
            RuleKind::RequirePattern => &require_pattern::CHECKER,
            RuleKind::ForbidText => &forbid_text::CHECKER,
            RuleKind::RequireText => &require_text::CHECKER,
            RuleKind::Names => &names::CHECKER,
            RuleKind::RequireFile => &require_file::CHECKER,
            RuleKind::SameValue => &same_value::CHECKER,
            RuleKind::ChangesWith => &changes_with::CHECKER,
        }
    }

    pub(in crate::govern) fn reads(&self) -> Reads {
        let asks_for_text = |it: &Located| split_expression(&it.value).is_some();
        match self.checker().reads {
            Reads::Listing if self.rule.values.iter().any(asks_for_text) => Reads::OtherFiles,
            Reads::Code
                if self.rule.kind == RuleKind::Names && names::is_about_files_alone(self) =>
            {
                Reads::Listing
            }
            reads => reads,
        }
    }

    /// Whether it follows calls or imports from file to file.
    pub(in crate::govern) fn spans_files(&self) -> bool {
        self.reads() == Reads::Calls
            || self.rule.kind == RuleKind::NoCycles
            || (self.reads() == Reads::Imports && self.invariant.modifiers.indirect)
    }

    /// Tells it from the other rules of its catalog.
    pub(super) fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
