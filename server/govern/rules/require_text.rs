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
    let omissions = rule.rule.values.iter().flat_map(|written| {
        let places = |span| rules.first_text_match(&written.value, file, span);
        rules.omissions(rule, file, &written.value, places)
    });
    omissions.collect()
}
