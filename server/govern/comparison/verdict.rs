//! Judges an edit before it is written.

use std::sync::Arc;

use anyhow::Result;

use super::DiffCheck;
use crate::files::Change;
use crate::govern::catalog::NoteRule;
use crate::govern::rules::{Reads, split_by_age, waive};
use crate::govern::{Code, Finding, Governance, Relaxation};
use crate::notes::{RuleKind, RuleModifiers};
use crate::syntax::{FileFacts, Language};

/// What an edit that is not yet written would do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    /// The violations that it adds. A waiver that the edit itself adds does not count.
    pub violations: Vec<Finding>,
    /// The notes that it weakens.
    pub weakened: Vec<Relaxation>,
    /// The rules that need the whole index, which is not there; each as `ADR-0007: must_call`.
    pub put_off: Vec<String>,
}

impl DiffCheck<'_> {
    /// The part of [`Self::findings`] that can deny an edit, at a cost that a hook can bear.
    pub(crate) fn verdict(&self) -> Result<Verdict> {
        let (before, after) = ((self.old)()?, self.new);
        let mut verdict = Verdict {
            weakened: self.weakened(before),
            ..Verdict::default()
        };
        // A new rule may well be broken by old code, which is no fault of the edit that writes it.
        let mut paths: Vec<Arc<str>> = self
            .diff
            .touched()?
            .iter()
            .flat_map(Change::paths)
            .filter(|it| !after.current.notes.is_note_path(it))
            .cloned()
            .collect();
        paths.sort_unstable();
        paths.dedup();
        let has_code = paths.iter().any(|path| Language::may_claim(path));
        let alters_listing = self.diff.touched()?.iter().any(Change::alters_listing);
        if has_code {
            let rules = after
                .catalog
                .rules
                .iter()
                .filter(|it| !after.rules.can_check(it));
            let names = rules.map(|it| format!("{}: {}", it.note.label(), it.rule.kind.as_str()));
            verdict.put_off = names.collect();
            verdict.put_off.dedup();
        }

        // Following imports from file to file is slow, and finds nothing new if they are as before.
        let keeps_imports = paths.iter().all(|path| {
            let facts = |view: &Governance| {
                view.current
                    .graph
                    .file(path)
                    .filter(|&it| {
                        !view.current.graph.has_auto_imports(it) && Language::may_claim(path)
                    })
                    .map(|it| view.current.graph.facts(it).clone())
            };
            facts(before)
                .zip(facts(after))
                .is_some_and(|(old, new)| imports_alike(&old, &new))
        });
        let can_deny = |rule: &NoteRule| match rule.reads() {
            Reads::Text | Reads::Code | Reads::Calls | Reads::Listing => true,
            Reads::Imports => {
                !keeps_imports
                    || !rule.spans_files()
                    || rule.invariant.modifiers != RuleModifiers::default()
            }
            // Two files cannot be written at once, so the first edit must be let through.
            Reads::OtherFiles | Reads::Change => false,
        };
        // A call can be lost, or an import gained, anywhere on the way from a governed file.
        let may_break_elsewhere = |rule: &NoteRule| match rule.reads() {
            Reads::Listing => alters_listing,
            _ => {
                (rule.rule.kind == RuleKind::MustCall
                    || (rule.invariant.modifiers.indirect && !keeps_imports))
                    && has_code
                    && after.rules.can_check(rule)
            }
        };
        let mut elsewhere = after.rules.files_under_rules(&may_break_elsewhere);
        elsewhere.retain(|it| paths.binary_search(it).is_err());
        elsewhere.sort_unstable();
        elsewhere.dedup();
        let violations = |view: &Governance| -> Vec<Finding> {
            let in_file = |path: &Arc<str>, is_wanted: &dyn Fn(&NoteRule) -> bool| {
                let found = view.rules.violations(path, is_wanted);
                if found.is_empty() {
                    return Vec::new();
                }
                let (old, _) = split_by_age(view.rules.waivers(path), &before.rules.waivers(path));
                waive(found, old).0
            };
            let edited = paths.iter().flat_map(|it| in_file(it, &can_deny));
            let others = elsewhere
                .iter()
                .flat_map(|it| in_file(it, &may_break_elsewhere));
            edited
                .chain(others)
                .filter(|it| it.code == Code::Violation)
                .collect()
        };
        verdict.violations = self.not_among(violations(after), violations)?;
        Finding::sort(&mut verdict.violations);
        Ok(verdict)
    }
}

/// Whether two versions of a file surely import the same, under the same waivers.
fn imports_alike(old: &FileFacts, new: &FileFacts) -> bool {
    let written = |facts: &FileFacts| -> Vec<String> {
        let imports = facts.imports.iter().map(|it| facts.written_path(it.target));
        let names = facts
            .imports
            .iter()
            .map(|it| facts.text(it.alias).to_owned());
        imports
            .chain(names)
            .chain(facts.remarks.iter().map(|it| it.text.clone()))
            .collect()
    };
    // In Rust and where there are namespaces, a name anywhere in the code may be an import too.
    let scoping = &old.language.dialect().scoping;
    scoping.path_keywords.is_empty() && !scoping.namespaces && written(old) == written(new)
}
