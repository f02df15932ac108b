//! Regular expressions on the text of any file.

use std::sync::Arc;
use std::time::Instant;

use regex::{Regex, RegexBuilder};

use super::scope::WHOLE_FILE;
use super::{CheckedFile, Flaw, Rules, TIME_LIMIT};
use crate::govern::catalog::NoteRule;
use crate::notes::Located;
use crate::syntax::Span;

const MAX_MATCHES: usize = 100_000;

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

    /// The matches within `span`. At a limit it stops, and the file is marked as cut short.
    pub(super) fn text_matches(
        &self,
        written: &str,
        file: &CheckedFile<'_>,
        span: Span,
    ) -> Option<Vec<Span>> {
        // Each search is linear in the text, but all of them together need not be.
        let deadline = Instant::now() + TIME_LIMIT;
        self.matches_while(written, file, span, |count| {
            let is_over = count == MAX_MATCHES || Instant::now() > deadline;
            file.is_cut_short.update(|it| it || is_over);
            !is_over
        })
    }

    /// A list of the first match within `span`, or an empty one.
    pub(super) fn first_text_match(
        &self,
        written: &str,
        file: &CheckedFile<'_>,
        span: Span,
    ) -> Option<Vec<Span>> {
        self.matches_while(written, file, span, |count| count == 0)
    }

    /// Either line end is read as `\n`. `None` if the expression is invalid or the file is no text.
    fn matches_while(
        &self,
        written: &str,
        file: &CheckedFile<'_>,
        span: Span,
        wants_more_than: impl Fn(usize) -> bool,
    ) -> Option<Vec<Span>> {
        let (regex, whole) = (self.regex(written).ok()?, file.read().as_ref().ok()?);
        let start = span.start as usize;
        let text = whole.get(start..whole.len().min(span.end as usize))?;
        let dropped = text.match_indices("\r\n").enumerate();
        let dropped: Vec<usize> = dropped.map(|(before, (at, _))| at - before).collect();
        let plain = (!dropped.is_empty()).then(|| text.replace("\r\n", "\n"));
        let place = |at: usize| start + at + dropped.partition_point(|&it| it < at);
        let found = regex.find_iter(plain.as_deref().unwrap_or(text));
        let wanted = (0..).take_while(|&count| wants_more_than(count)).zip(found);
        let spans = wanted.map(|(_, it)| Span::new(place(it.start()), place(it.end())));
        Some(spans.collect())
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
                let is_exempt = |place: Span| match place == Span::default() {
                    true => !exempt.is_empty(),
                    false => (exempt.get(exempt.partition_point(|it| it.end <= place.start)))
                        .is_some_and(|it| it.start < place.end),
                };
                items.retain(|item| !is_exempt(place(item)));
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
