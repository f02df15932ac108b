//! Judges an edit before it is written.

use std::sync::Arc;

use anyhow::Result;

use super::DiffCheck;
use crate::files::Change;
use crate::govern::catalog::is_about_calls;
use crate::govern::rules::{split_by_age, waive};
use crate::govern::{Code, Finding, Governance, Relaxation};
use crate::graph::FileId;
use crate::notes::RuleKind;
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
        if paths.iter().all(|path| !Language::may_claim(path)) {
            return Ok(verdict);
        }
        for rule in after
            .catalog
            .rules
            .iter()
            .filter(|it| is_about_calls(it.rule.kind))
        {
            if !after.current.graph.is_complete() {
                verdict.put_off.push(format!(
                    "{}: {}",
                    rule.note.label(),
                    rule.rule.kind.as_str()
                ));
            } else if rule.rule.kind == RuleKind::MustCall {
                // A call can be lost anywhere on the way from the symbol that must make it.
                paths.extend(after.rules.subjects(rule).into_iter().map(|it| it.path));
            }
        }
        verdict.put_off.dedup();
        paths.sort_unstable();
        paths.dedup();

        // With no cache, resolving imports means parsing every file that they name.
        let keeps_imports = paths.iter().all(|path| {
            let facts = |view: &Governance| {
                view.current
                    .graph
                    .file(path)
                    .filter(|&it| !view.current.graph.has_auto_imports(it))
                    .map(|it| view.current.graph.facts(it).clone())
            };
            facts(before)
                .zip(facts(after))
                .is_some_and(|(old, new)| imports_alike(&old, &new))
        });
        let violations = |view: &Governance| -> Vec<Finding> {
            let in_file = |file: FileId| {
                let found = view.rules.violations(file, &|kind| {
                    kind != RuleKind::ForbidImport || !keeps_imports
                });
                let old = before
                    .current
                    .graph
                    .file(view.current.graph.path(file))
                    .map(|it| before.rules.waivers(it));
                waive(
                    found,
                    split_by_age(view.rules.waivers(file), &old.unwrap_or_default()).0,
                )
                .0
            };
            let files = paths
                .iter()
                .filter_map(|path| view.current.graph.file(path));
            files
                .flat_map(in_file)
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
