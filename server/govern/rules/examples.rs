//! `examples`: a rule must reject and accept the code that its note shows.

use super::patterns::queries;
use super::{CheckedFile, Flaw, Rules};
use crate::govern::catalog::NoteRule;
use crate::notes::{Located, RuleKind};
use crate::syntax::Language;

impl Rules {
    /// The examples that the rules of one invariant, taken together, judge wrongly.
    pub(super) fn example_flaws<'a>(&self, rules: &'a [&'a NoteRule]) -> Vec<Flaw<'a>> {
        let modifiers = &rules[0].invariant.modifiers;
        if modifiers.bad_examples.is_empty() && modifiers.good_examples.is_empty() {
            return Vec::new();
        }
        let is_rejected =
            |example: &&Located| rules.iter().any(|it| self.rejects(it, &example.value));
        let flaw = |message: &'static str| {
            move |written| Flaw {
                written,
                message: message.to_owned(),
                help: "mend the rule or the example; `precedent check --rule` tries a rule on the code",
            }
        };
        let accepted = modifiers.bad_examples.iter().filter(|it| !is_rejected(it));
        let rejected = modifiers.good_examples.iter().filter(is_rejected);
        (accepted.map(flaw("the rule accepts this bad example")))
            .chain(rejected.map(flaw("the rule rejects this good example")))
            .collect()
    }

    fn rejects(&self, rule: &NoteRule, example: &str) -> bool {
        let kind = rule.rule.kind;
        let requires = matches!(kind, RuleKind::RequirePattern | RuleKind::RequireText);
        if matches!(kind, RuleKind::ForbidText | RuleKind::RequireText) {
            let mut expressions = rule
                .rule
                .values
                .iter()
                .filter_map(|it| self.regex(&it.value).ok());
            return expressions.any(|it| it.is_match(example) != requires);
        }
        let languages = self.governed_languages(rule).into_iter();
        let files: Vec<_> = languages
            .filter_map(|it| self.as_code(it, example))
            .collect();
        kind.takes_examples()
            && queries(rule).any(|query| {
                let is_match = |file: &CheckedFile<'_>| {
                    self.search(query, file)
                        .is_some_and(|it| !it.matches.is_empty())
                };
                files.iter().any(is_match) != requires
            })
    }

    /// The example as a file, or else in the first surroundings that let it parse.
    fn as_code(&self, language: Language, example: &str) -> Option<CheckedFile<'_>> {
        let mut contexts: Vec<_> = language.dialect().patterns.contexts.iter().collect();
        contexts.sort_by_key(|it| !it.starts_with('…'));
        let mut files = contexts.into_iter().filter_map(|context| {
            let (before, after) = context.split_once('…')?;
            let text = format!("{before}{example}{after}");
            Some(CheckedFile::example(self, language, &text))
        });
        files.find(|file| file.facts().is_some_and(|it| it.syntax_errors == 0))
    }
}
