//! The findings that a diff adds: the one answer for `check --base`, `review`, the editor and the hooks.

mod drift;
mod hidden;
mod notes;
mod pairing;
mod relaxations;
mod shared;
mod verdict;
mod weakening;

use anyhow::Result;

pub(crate) use self::relaxations::{Relaxation, RelaxationKind};
pub(crate) use self::verdict::Verdict;
use super::catalog::NoteRule;
use super::rules::Reads;
use super::{Finding, Governance, record_path};
use crate::files::Change;
use crate::notes::{Note, is_page};
use crate::revision::{Diff, FileChange};

pub(crate) struct DiffCheck<'a> {
    pub diff: &'a Diff,
    pub new: &'a Governance,
    /// Indexes the old revision, which is asked for only when it is needed.
    pub old: &'a (dyn Fn() -> Result<&'a Governance> + Sync),
}

impl DiffCheck<'_> {
    /// The most severe first.
    pub(crate) fn findings(&self) -> Result<Vec<Finding>> {
        let (files, touched) = (self.diff.files()?, self.diff.touched()?);
        let mut findings = self.in_code(files, touched)?;
        findings.extend(self.in_notes(files, touched)?);
        findings.extend(self.drift(files));
        findings.extend(self.new.rules.unaccompanied_changes(self.diff));
        Finding::sort(&mut findings);
        findings.dedup();
        Ok(findings)
    }

    /// Violations, waivers and citations.
    fn in_code(&self, files: &[FileChange], touched: &[Change]) -> Result<Vec<Finding>> {
        let has_notes = self.touches_notes(touched);
        let alters_listing = touched.iter().any(Change::alters_listing);
        // An edit within the bodies of definitions cannot redirect another file's import.
        let alters_names = !files.iter().all(FileChange::is_within_bodies);
        let may_differ_elsewhere = |rule: &NoteRule| match rule.reads() {
            Reads::Text | Reads::Code | Reads::Listing => has_notes || alters_listing,
            Reads::Imports => has_notes || alters_listing || alters_names || rule.spans_files(),
            Reads::Calls | Reads::OtherFiles => true,
            Reads::Change => false,
        };
        let find = |view: &Governance| {
            let mut files = view.rules.files_under_rules(&may_differ_elsewhere);
            // A change to comments alone has no fingerprint, but may drop a waiver or add a citation.
            files.extend(touched.iter().flat_map(Change::paths).cloned());
            if has_notes {
                files.extend(view.files_with_remarks());
            }
            let in_files = view.code_findings(files, &|it| it.reads() != Reads::Change);
            [in_files, view.rules.unchecked_files()].concat()
        };
        // An old line of a record does not excuse a violation that was mended and has come back.
        let is_new_line = |note: &Note, line: &str| {
            touched.iter().any(|it| **it.path() == *record_path(note))
                && (self.old)().is_ok_and(|base| !self.old_record(note, base).has(line))
        };
        let mut findings = find(self.new);
        self.new.rules.tolerate(&mut findings, &is_new_line);
        self.not_among(findings, find)
    }

    /// Whether the notes, their records or the config may differ.
    fn touches_notes(&self, touched: &[Change]) -> bool {
        let is_ours = |path: &str| {
            self.new.current.notes.is_note_path(path) || path.starts_with(".precedent/")
        };
        // Once a folder's last note has left, today's layout no longer knows that it held any.
        let has_left = |it: &Change| it.alters_listing() && it.old.as_deref().is_some_and(is_page);
        touched
            .iter()
            .any(|it| has_left(it) || it.paths().any(|path| is_ours(path)))
    }
}
