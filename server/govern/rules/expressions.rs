//! Regular expressions on the text of any file.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use super::scope::WHOLE_FILE;
use super::{CheckedFile, Flaw, Rules};
use crate::govern::catalog::NoteRule;
use crate::notes::Located;
use crate::syntax::Span;

/// Each search is linear in the text, so this bounds the time that an expression can take.
const MAX_MATCHES: usize = 1000;

/// The two parts of `path#/expression/`.
pub(super) fn split_expression(written: &str) -> Option<(&str, &str)> {
    written.strip_suffix('/')?.split_once("#/")
}

impl Rules {
    pub(super) fn regex(&self, written: &str) -> Result<Arc<Regex>, String> {
        self.cache.expressions.get_or(written.to_owned(), || {
            let built = RegexBuilder::new(written).multi_line(true).build();
            built.map(Arc::new).map_err(|error| {
                let message = error.to_string();
                let cause = message.lines().last().unwrap_or_default();
                cause.trim_start_matches("error: ").to_owned()
            })
        })
    }

    /// The matches within `span`, with either line end read as `\n`. `None` if the expression is
    /// invalid or the file is no text.
    pub(super) fn text_matches(
        &self,
        written: &str,
        file: &CheckedFile<'_>,
        span: Span,
    ) -> Option<Vec<Span>> {
        let (regex, whole) = (self.regex(written).ok()?, file.read().as_ref().ok()?);
        let start = span.start as usize;
        let text = whole.get(start..whole.len().min(span.end as usize))?;
        let dropped = text.match_indices("\r\n").enumerate();
        let dropped: Vec<usize> = dropped.map(|(before, (at, _))| at - before).collect();
        let plain = (!dropped.is_empty()).then(|| text.replace("\r\n", "\n"));
        let place = |at: usize| start + at + dropped.partition_point(|&it| it < at);
        let found = regex
            .find_iter(plain.as_deref().unwrap_or(text))
            .take(MAX_MATCHES);
        Some(
            found
                .map(|it| Span::new(place(it.start()), place(it.end())))
                .collect(),
        )
    }

    /// Drops the items whose place `unless_text` exempts. An empty place stands for the whole file.
    pub(super) fn drop_exempt<T>(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        items: &mut Vec<T>,
        place: impl Fn(&T) -> Span,
    ) {
        for written in &rule.invariant.modifiers.unless_text {
            if !items.is_empty()
                && let Some(exempt) = self.text_matches(&written.value, file, WHOLE_FILE)
            {
                let overlaps = |place: Span, it: &Span| {
                    place == Span::default() || (it.start < place.end && place.start < it.end)
                };
                items.retain(|item| !exempt.iter().any(|it| overlaps(place(item), it)));
            }
        }
    }

    pub(super) fn text_flaws<'a>(&self, rule: &'a NoteRule) -> Vec<Flaw<'a>> {
        let values = rule.rule.values.iter();
        values
            .filter_map(|it| self.regex_flaw(it, &it.value))
            .collect()
    }

    pub(super) fn regex_flaw<'a>(
        &self,
        written: &'a Located,
        expression: &str,
    ) -> Option<Flaw<'a>> {
        let message = match self.regex(expression) {
            Err(cause) => format!("`{expression}` is not a regular expression: {cause}"),
            Ok(regex) if ["", "x", "\u{1} X.9"].iter().all(|it| regex.is_match(it)) => {
                format!("`{expression}` matches any text")
            }
            Ok(_) => return None,
        };
        Some(Flaw {
            written,
            message,
            help: "write it in single quotes, with `\\` before a sign that stands for itself; there is no look-around",
        })
    }
}
