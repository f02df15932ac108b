//! `unless_annotated`: code under an annotation, attribute or decorator is exempt from a rule.

use super::CheckedFile;
use crate::govern::catalog::NoteRule;
use crate::syntax::{Definition, FileFacts, Kind, Scope, Span, Usage, words};

pub(super) fn is_exempt(rule: &NoteRule, file: &CheckedFile<'_>, offset: u32) -> bool {
    let Some(facts) = facts_if_wanted(rule, file) else {
        return false;
    };
    facts.definition_at(offset).is_some_and(|inner| {
        let mut around = facts.ancestry(Scope::of(inner));
        around.any(|index| is_annotated(rule, file, facts.definition(index)))
    })
}

/// Whether only exempt code uses the import at `span`. If its uses cannot be told, all must be exempt.
pub(super) fn is_import_exempt(rule: &NoteRule, file: &CheckedFile<'_>, span: Span) -> bool {
    let Some(facts) = facts_if_wanted(rule, file) else {
        return false;
    };
    let imports = facts.imports.iter().filter(|it| it.span == span);
    let names: Vec<_> = imports.map(|it| it.alias).collect();
    let uses = (facts.references.iter())
        .filter(|it| it.usage != Usage::Import && names.contains(&it.name));
    let mut places: Vec<u32> = uses.map(|it| it.span.start).collect();
    if places.is_empty() {
        let definitions = facts
            .definitions
            .iter()
            .filter(|it| it.kind != Kind::Module);
        places.extend(definitions.map(|it| it.name_span.start));
    }
    is_exempt(rule, file, span.start)
        || (!places.is_empty() && places.iter().all(|&at| is_exempt(rule, file, at)))
}

fn facts_if_wanted<'a>(rule: &NoteRule, file: &'a CheckedFile<'_>) -> Option<&'a FileFacts> {
    let is_wanted = !rule.invariant.modifiers.unless_annotated.is_empty();
    is_wanted.then(|| file.facts())?
}

fn is_annotated(rule: &NoteRule, file: &CheckedFile<'_>, definition: &Definition) -> bool {
    let head = Span {
        start: definition.span.start,
        end: definition.name_span.start.max(definition.span.start),
    }
    .slice(file.text());
    let is_wanted = |word: &str| {
        let names = rule.invariant.modifiers.unless_annotated.iter();
        let mut names = names.filter_map(|it| words(&it.value).last());
        names.any(|(_, name)| name == word)
    };
    words(head).any(|(at, word)| {
        let is_in_path = |it: char| it.is_alphanumeric() || "_.:\\".contains(it);
        let before = head[..at].trim_end_matches(is_in_path);
        let is_listed = before.trim_end().ends_with(',') && before.rfind('[') > before.rfind(']');
        let is_argument = before.matches('(').count() > before.matches(')').count();
        is_wanted(word) && !is_argument && (before.ends_with(['@', '[']) || is_listed)
    })
}
