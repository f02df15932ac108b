//! `require_file`: each governed file has its companion, which may have to hold some text.

use std::sync::Arc;

use super::companions::{companion, filled, template_flaws};
use super::expressions::split_expression;
use super::scope::WHOLE_FILE;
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
    let missing = rule.rule.values.iter().filter_map(|written| {
        let (template, expression) = split_expression(&written.value).unzip();
        let wanted = companion(rule, template.unwrap_or(&written.value), &file.path);
        let expression = expression.map(|it| filled(rule, it, &file.path, regex::escape));
        let has_text = |path: &Arc<str>| {
            expression.as_ref().is_none_or(|it| {
                let companion = CheckedFile::new(rules, path.clone());
                (rules.first_text_match(it, &companion, WHOLE_FILE))
                    .is_some_and(|it| !it.is_empty())
            })
        };
        (!wanted.pattern.select(&files).any(has_text)).then(|| {
            let wanted = match &expression {
                Some(expression) => format!("{} with `{expression}`", wanted.name),
                None => wanted.name,
            };
            let what = format!("has no companion {wanted}");
            (rules.file_violation(rule, file, &what, &written.value))
                .advising(format!("add {wanted}"))
        })
    });
    missing.collect()
}
