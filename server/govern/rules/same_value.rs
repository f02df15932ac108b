//! `same_value`: some keys, constants or whole files are equal to the first of them.

use std::sync::Arc;

use super::expressions::split_expression;
use super::scope::WHOLE_FILE;
use super::{CheckedFile, Checker, Flaw, Reads, Rules, Violation, quoted};
use crate::govern::catalog::NoteRule;
use crate::notes::{Located, one_line};
use crate::revision::SymbolParts;
use crate::syntax::Span;

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::OtherFiles,
    files: |_, rule| rule.rule.values.iter().map(|it| address(it).0).collect(),
    violations,
    flaws,
};

const QUOTES: [char; 3] = ['"', '\'', '`'];

fn violations(rules: &Rules, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
    let mut values = values_here(rules, rule);
    let Some(first) = values.next() else {
        return Vec::new();
    };
    let differing = values
        .filter(|it| address(it).0 == file.path)
        .filter_map(|written| {
            let ((_, wanted), (span, value)) =
                (read(rules, first).ok()?, read(rules, written).ok()?);
            (value != wanted).then(|| match span {
                Some(span) => {
                    let what = format!(
                        "is {} where {} is {}",
                        quoted(&value),
                        first.value,
                        quoted(&wanted)
                    );
                    rules.violation(rule, file, span, &what, &written.value)
                }
                None => rules.file_violation(
                    rule,
                    file,
                    &format!("differs from {}", first.value),
                    &written.value,
                ),
            })
        });
    differing.map(|it| it.advising("make them equal")).collect()
}

fn flaws<'a>(rules: &Rules, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
    let help = "list two or more of `path`, `path#key` and `path#/expression/`, from the root of the repository";
    let flaw = |written, message| Flaw {
        written,
        message,
        help,
    };
    let values = &rule.rule.values;
    let unread = values_here(rules, rule).filter_map(|it| Some(flaw(it, read(rules, it).err()?)));
    let alone = (values.iter().all(|it| it.value == values[0].value)).then(|| {
        flaw(
            &rule.rule.key,
            "one value alone can never differ".to_owned(),
        )
    });
    unread.chain(alone).collect()
}

/// A shared rule lists the files of many repositories, of which only some are here.
fn values_here<'a>(rules: &Rules, rule: &'a NoteRule) -> impl Iterator<Item = &'a Located> {
    let is_here = |it: &Located| rules.current.source.contains(&address(it).0);
    (rule.rule.values.iter()).filter(move |it| !rule.note.may_be_idle() || is_here(it))
}

fn address(written: &Located) -> (Arc<str>, Option<&str>) {
    let text = written.value.trim_start_matches("./");
    (text.split_once('#')).map_or_else(
        || (text.into(), None),
        |(path, key)| (path.into(), Some(key)),
    )
}

/// The place of the key, if there is one, and the value without its quotes.
fn read(rules: &Rules, written: &Located) -> Result<(Option<Span>, String), String> {
    let (path, key) = address(written);
    let file = CheckedFile::new(rules, path.clone());
    let text = file
        .read()
        .as_ref()
        .map_err(|error| format!("{path}: {error}"))?;
    if let Some((_, expression)) = split_expression(&written.value) {
        let regex = (rules.regex(expression))
            .map_err(|cause| format!("`{expression}` is not a regular expression: {cause}"))?;
        let text = text.replace("\r\n", "\n");
        let found = (regex.captures(&text))
            .ok_or_else(|| format!("nothing in {path} matches `{expression}`"))?;
        let places = rules.first_text_match(expression, &file, WHOLE_FILE);
        let value = found.get(1).unwrap_or(found.get_match());
        return Ok((
            places.and_then(|it| it.first().copied()),
            value.as_str().to_owned(),
        ));
    }
    let Some(key) = key else {
        return Ok((None, text.replace("\r\n", "\n")));
    };
    let definition = file.facts().and_then(|facts| {
        let mut named = (facts.definitions.iter()).filter(|it| facts.text(it.name) == key);
        match SymbolParts::named(facts, key) {
            Some(parts) => Some(facts.definition(*parts.definitions.first()?)),
            None => named.next().filter(|_| named.next().is_none()),
        }
    });
    let definition = definition.ok_or_else(|| format!("no `{key}` in {path}"))?;
    let start = definition
        .name_span
        .end
        .max(definition.type_span.end)
        .min(definition.span.end);
    let rest = Span {
        start,
        ..definition.span
    }
    .slice(text);
    let value = rest.split_once([':', '=']).map_or(rest, |it| it.1).trim();
    let value = value.trim_end_matches(';').trim_end_matches(" as const");
    Ok((
        Some(definition.name_span),
        one_line(value.trim_matches(QUOTES)),
    ))
}
