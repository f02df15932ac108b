//! `examples`: a rule must reject and accept the code that its note shows.

use super::patterns::queries;
use super::scope::WHOLE_FILE;
use super::{CheckedFile, Flaw, Rules};
use crate::govern::catalog::NoteRule;
use crate::notes::{Located, RuleKind};
use crate::syntax::{Language, Span};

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
        let is_wrong = |file: &CheckedFile<'_>, places: Option<Vec<Span>>| {
            let mut faults = match (kind, places?) {
                (RuleKind::RequirePattern | RuleKind::RequireText, places) => {
                    Vec::from_iter(places.is_empty().then(Span::default))
                }
                (_, places) => places,
            };
            self.drop_exempt(rule, file, &mut faults, |&it| it);
            Some(!faults.is_empty())
        };
        if matches!(kind, RuleKind::ForbidText | RuleKind::RequireText) {
            let file = CheckedFile::example(self, None, example);
            let places = |it: &Located| self.text_matches(&it.value, &file, WHOLE_FILE);
            return (rule.rule.values.iter()).any(|it| is_wrong(&file, places(it)) == Some(true));
        }
        let languages = self.governed_languages(rule).into_iter();
        let files: Vec<_> = languages
            .filter_map(|it| self.as_code(it, example))
            .collect();
        kind.takes_examples()
            && queries(rule).any(|query| {
                let places = |file| Some(self.search(query, file)?.places().collect());
                let mut verdicts = files.iter().filter_map(|it| is_wrong(it, places(it)));
                // It need match in only one of the governed languages.
                match kind {
                    RuleKind::RequirePattern => verdicts.all(|it| it),
                    _ => verdicts.any(|it| it),
                }
            })
    }

    /// The example as a file, or else in the first surroundings that let it parse.
    fn as_code(&self, language: Language, example: &str) -> Option<CheckedFile<'_>> {
        let mut contexts: Vec<_> = language.dialect().patterns.contexts.iter().collect();
        contexts.sort_by_key(|it| !it.starts_with('…'));
        let mut files = contexts.into_iter().filter_map(|context| {
            let (before, after) = context.split_once('…')?;
            let text = format!("{before}{example}{after}");
            Some(CheckedFile::example(self, Some(language), &text))
        });
        files.find(|file| file.facts().is_some_and(|it| it.syntax_errors == 0))
    }
}
