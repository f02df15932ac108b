//! `require_pattern`: each governed file, or each of the symbols, matches a pattern or a rule object.

use super::patterns::queries;
use super::{CheckedFile, Checker, Reads, Rules, Violation};
use crate::govern::catalog::NoteRule;
use crate::syntax::Span;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Code,
    files: Rules::governed_code,
    violations,
    flaws: Rules::pattern_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let omissions = queries(rule).flat_map(|query| {
        let places = |within: Span| {
            let places = rules.search(query, file)?.places();
            Some(places.filter(|&it| within.contains(it)).collect())
        };
        rules.omissions(rule, file, &query.written.value, places)
    });
    omissions.collect()
}
