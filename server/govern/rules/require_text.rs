//! `require_text`: each governed file, or each of the symbols, matches a regular expression.

use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::govern::catalog::NoteRule;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Text,
    files: Rules::governed_paths,
    violations,
    flaws: Rules::text_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    for region in rules.regions(rule, file) {
        for written in &rule.rule.values {
            let lacks = |&span| {
                rules
                    .text_matches(&written.value, file, span)
                    .is_some_and(|it| it.is_empty())
            };
            if region.spans.iter().all(lacks) {
                found.push(rules.omission(rule, file, &region, &written.value));
            }
        }
    }
    found
}
