//! A file's text, with the means to say where a part of it is.

use std::ops::Range;

use crate::notes::{Located, Problem};
use crate::syntax::Span;

pub(in crate::notes) struct Text<'a> {
    pub all: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Text<'a> {
    pub(crate) fn new(all: &'a str) -> Self {
        let after_breaks = all.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        Self { all, line_starts }
    }

    pub(crate) fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub(crate) fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line(offset) as usize - 1]
    }

    /// The start of the line after the one that holds `offset`, or the end of the text.
    pub(crate) fn next_line(&self, offset: usize) -> usize {
        let next = self.line_starts.get(self.line(offset) as usize);
        next.copied().unwrap_or(self.all.len())
    }

    /// The lines of a range, without their line ends.
    pub(crate) fn lines(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> + use<'a> {
        self.all[range].lines()
    }

    /// Where `part`, which must be a slice of this text, lies.
    pub(crate) fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.all.as_ptr() as usize;
        start..start + part.len()
    }

    /// A slice of this text, as a value with its place.
    pub(crate) fn locate(&self, part: &str) -> Located {
        self.at(self.range_of(part), part)
    }

    pub(crate) fn at(&self, range: Range<usize>, value: impl Into<String>) -> Located {
        Located {
            value: value.into(),
            line: self.line(range.start),
            span: Span::from(range),
        }
    }

    /// A part of a value, placed where it is written, or on all of the value if it is escaped there.
    pub(crate) fn narrow(&self, whole: &Located, part: &str) -> Located {
        let whole_range = whole.span.range();
        let written = &self.all[whole_range.clone()];
        let offset = (part.as_ptr() as usize).wrapping_sub(whole.value.as_ptr() as usize);
        let in_place = written.get(offset..).filter(|rest| rest.starts_with(part));
        let found = in_place.map(|_| offset).or_else(|| written.find(part));
        match found.map(|at| whole_range.start + at) {
            Some(start) => self.at(start..start + part.len(), part),
            None => self.at(whole_range, part),
        }
    }

    pub(crate) fn problem(&self, span: Span, message: impl Into<String>) -> Problem {
        Problem {
            span,
            line: self.line(span.start as usize),
            message: message.into(),
            replacement: None,
        }
    }
}

/// The words of a text on one line.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A key or heading in a form that ignores letter case, punctuation and emoji.
pub(in crate::notes) fn squash(text: &str) -> String {
    let mut squashed = text.to_lowercase();
    squashed.retain(char::is_alphanumeric);
    squashed
}

/// Whether two keys squash to the same.
pub(in crate::notes) fn is_same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = char> {
        (key.chars().flat_map(char::to_lowercase)).filter(|it| it.is_alphanumeric())
    }
    letters(a).eq(letters(b))
}
