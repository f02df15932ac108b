//! `changes_with`: a change to a governed file comes with a change to another.

use super::companions::{companion, is_template, template_flaws};
use super::{CheckedFile, Checker, Flaw, Reads, Rules, Violation};
use crate::files::Change;
use crate::govern::Finding;
use crate::govern::catalog::{NoteRule, PathPattern};
use crate::revision::Diff;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Change,
    files: Rules::listed_paths,
    violations,
    flaws,
};

/// With no base, only the uncommitted edits are known, and an earlier commit may have done the rest.
fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if rules.current.head().is_none() {
        return Vec::new();
    }
    let found = rules
        .unaccompanied(rule, file, &rules.uncommitted)
        .into_iter();
    let help = "`precedent check --base REV` judges the whole change";
    found.map(|it| it.undetermined(help)).collect()
}

impl Rules {
    /// The governed files that a diff changes without their companions.
    pub(in crate::govern) fn unaccompanied_changes(&self, diff: &Diff) -> Vec<Finding> {
        let mut found = Vec::new();
        for rule in self
            .catalog
            .rules
            .iter()
            .filter(|it| it.reads() == Reads::Change)
        {
            for change in diff.touched().unwrap_or_default() {
                let file = CheckedFile::new(self, change.path().clone());
                found.extend(self.unaccompanied(rule, &file, diff));
            }
        }
        found.into_iter().map(Violation::into_finding).collect()
    }

    fn unaccompanied(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        diff: &Diff,
    ) -> Vec<Violation> {
        if !self.governs_whole(rule, &file.path) || diff.file(&file.path).is_none() {
            return Vec::new();
        }
        // A hook's diff has only the files of one edit.
        let touched = [diff, &*self.uncommitted].map(|it| it.touched().unwrap_or_default());
        let missing = rule.rule.values.iter().filter_map(|template| {
            let wanted = companion(rule, &template.value, &file.path);
            let mut paths = touched.iter().copied().flatten().flat_map(Change::paths);
            (!paths.any(|it| wanted.pattern.matches(it))).then(|| {
                let what = format!("changes without {}", wanted.name);
                let violation = Violation {
                    waiver: None,
                    ..self.file_violation(rule, file, &what, &template.value)
                };
                violation.advising(format!(
                    "bring {} up to date in the same change",
                    wanted.name
                ))
            })
        });
        missing.collect()
    }
}

fn flaws<'a>(rules: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let files = rules.current.source.list();
    let missing = (rule.rule.values.iter()).filter(|it| {
        !is_template(&it.value) && PathPattern::new(&it.value).select(&files).next().is_none()
    });
    let mut flaws = template_flaws(rules, rule);
    flaws.extend(missing.map(|written| Flaw {
        written,
        message: format!("`{}` matches no file", written.value),
        help: "write a path or glob from the root of the repository",
    }));
    flaws
}
