//! What the scanners of reStructuredText and AsciiDoc share. Both read line by line.

use std::ops::Range;

use super::{Markup, Outline, Row};
use crate::notes::read::text::Text;

pub(super) struct Scanner<'a> {
    pub outline: &'a mut Outline,
    pub text: &'a Text<'a>,
    markup: Markup,
    /// Slices of the text, without trailing blanks.
    pub lines: Vec<&'a str>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(
        outline: &'a mut Outline,
        markup: Markup,
        text: &'a Text<'a>,
        range: Range<usize>,
    ) -> Self {
        let lines = text.lines(range).map(str::trim_end).collect();
        Self {
            outline,
            text,
            markup,
            lines,
        }
    }

    /// Past the end, a blank line.
    pub(super) fn line(&self, at: usize) -> &'a str {
        self.lines.get(at).copied().unwrap_or_default()
    }

    /// The first line from `from` on that passes a test, or the end.
    pub(super) fn first(&self, from: usize, test: impl Fn(&str) -> bool) -> usize {
        let end = self.lines.len();
        (from..end).find(|&at| test(self.lines[at])).unwrap_or(end)
    }

    /// The bytes of some lines, of which there is at least one.
    pub(super) fn range(&self, lines: Range<usize>) -> Range<usize> {
        let [first, last] =
            [lines.start, lines.end - 1].map(|at| self.text.range_of(self.lines[at]));
        first.start..last.end
    }

    /// The text from `opening`, a slice of some line, to the end of the line before `end`.
    pub(super) fn until(&self, opening: &str, end: usize) -> &'a str {
        let start = self.text.range_of(opening).start;
        &self.text.all[start..self.range(end - 1..end).end.max(start)]
    }

    pub(super) fn heading(&mut self, level: usize, words: &str, lines: Range<usize>) {
        let whole = self.range(lines);
        self.outline
            .add_heading(self.text, level.min(6) as u8, words, whole);
        self.outline.scan_inline(self.markup, self.text, words);
    }

    pub(super) fn prose(&mut self, written: &str, is_item: bool) {
        self.outline.add_block(self.text, written, is_item);
        self.outline.scan_inline(self.markup, self.text, written);
    }

    pub(super) fn attribute(&mut self, key: &str, value: &str) {
        let ranges = (self.text.range_of(key), self.text.range_of(value.trim()));
        self.outline.attributes.push(ranges);
        self.outline.scan_inline(self.markup, self.text, value);
    }

    pub(super) fn comment(&mut self, lines: Range<usize>) {
        let range = self.range(lines);
        self.outline.opaque.push(range);
    }

    pub(super) fn code(&mut self, whole: Range<usize>, language: &str, content: Range<usize>) {
        if content.is_empty() {
            return self.comment(whole);
        }
        let content = self.text.locate(&self.text.all[self.range(content)]);
        let whole = self.range(whole);
        self.outline.add_code_block(whole, language, content);
    }

    pub(super) fn table(&mut self, rows: Vec<Vec<&str>>) {
        for cell in rows.iter().flatten() {
            self.outline.scan_inline(self.markup, self.text, cell);
        }
        let row = |cells: Vec<&str>| -> Row {
            cells
                .iter()
                .map(|it| self.text.range_of(it.trim()))
                .collect()
        };
        let rows = rows
            .into_iter()
            .filter(|cells| !cells.is_empty())
            .map(row)
            .collect();
        self.outline.tables.push(rows);
    }
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// What follows the mark of a list item: `-`, `**`, `..`, `1.`, `2)` or `#.`.
pub(super) fn after_bullet(line: &str) -> Option<&str> {
    let (mark, rest) = line.trim_start().split_once([' ', '\t'])?;
    let is_number = (mark.strip_suffix(['.', ')']))
        .is_some_and(|it| it == "#" || (it.len() < 3 && it.parse::<u8>().is_ok()));
    let is_repeated = |it| mark.bytes().all(|byte| byte == it);
    (is_number || matches!(mark, "-" | "+" | "•") || is_repeated(b'*') || is_repeated(b'.'))
        .then(|| rest.trim_start())
}

/// The key and the value of `:key: value`.
pub(super) fn attribute(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.strip_prefix(':')?.split_once(':')?;
    let is_set_off = value.is_empty() || value.starts_with([' ', '\t']);
    (is_set_off && key.starts_with(char::is_alphanumeric)).then_some((key, value))
}
