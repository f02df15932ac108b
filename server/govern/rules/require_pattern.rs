//! `require_pattern`: each governed file, or each of the symbols, matches a pattern or a rule object.

use super::patterns::queries;
use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::govern::catalog::NoteRule;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Code,
    files: Rules::governed_code,
    violations,
    flaws: Rules::pattern_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    for region in rules.regions(rule, file) {
        for query in queries(rule) {
            let is_met = rules.matches(query, file).is_none_or(|matches| {
                (matches.iter()).any(|found| region.spans.iter().any(|it| it.contains(found.span)))
            });
            if !is_met {
                found.push(rules.omission(rule, file, &region, &query.written.value));
            }
        }
    }
    found
}
