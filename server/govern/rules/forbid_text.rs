//! `forbid_text`: no governed text, comments included, matches a regular expression.

use super::{CheckedFile, Checker, Reads, Rules, Violation, quoted};
use crate::govern::catalog::NoteRule;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Text,
    files: Rules::governed_paths,
    violations,
    flaws: Rules::text_flaws,
};

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let mut spans = Vec::new();
    for governed in rules.governed_spans(rule, file) {
        let matches = rule
            .rule
            .values
            .iter()
            .filter_map(|it| rules.text_matches(&it.value, file, governed));
        spans.extend(matches.flatten());
    }
    spans.sort_unstable();
    spans.dedup();
    let violations = spans.into_iter().map(|span| {
        let text = span.slice(file.text());
        let what = format!("has {}", quoted(text));
        rules.violation(rule, file, span, &what, text)
    });
    violations.collect()
}
