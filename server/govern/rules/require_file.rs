//! `require_file`: each governed file has its companion.

use super::companions::{companion, template_flaws};
use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::govern::catalog::NoteRule;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Listing,
    files: Rules::listed_paths,
    violations,
    flaws: template_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    if !rules.governs_whole(rule, &file.path) || !template_flaws(rules, rule).is_empty() {
        return Vec::new();
    }
    let files = rules.current.source.list();
    let missing = rule.rule.values.iter().filter_map(|template| {
        let wanted = companion(rule, &template.value, &file.path);
        wanted.select(&files).next().is_none().then(|| {
            let what = format!("has no companion {}", wanted.text());
            (rules.file_violation(rule, file, &what, &template.value))
                .advising(format!("add {}", wanted.text()))
        })
    });
    missing.collect()
}
