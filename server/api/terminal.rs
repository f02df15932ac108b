//! Colour and line breaks for a person at a terminal.

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSeparator, WordSplitter};

use super::printable;
use crate::govern::Severity;

/// What stdout can show. The default is a pipe or a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Terminal {
    pub colour: bool,
    /// In columns.
    pub width: Option<usize>,
}

impl Terminal {
    pub(crate) const BOLD: Style = Style::new().bold();
    pub(crate) const DIM: Style = Style::new().dimmed();
    pub(crate) const CODE: Style = AnsiColor::Cyan.on_default();
    pub(crate) const RELAXED: Style = AnsiColor::Magenta.on_default().bold();

    pub(crate) fn style_of(severity: Severity) -> Style {
        let colour = match severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Info | Severity::Hint => AnsiColor::Blue,
        };
        colour.on_default().bold()
    }

    /// Users' text, made safe, in a style.
    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }

    /// Safe text, with each line broken at spaces to fit, and ended. A path is never broken, so that
    /// it can be clicked.
    pub(crate) fn wrap(self, text: &str) -> String {
        let Some(width) = self.width else {
            return format!("{text}\n");
        };
        let mut wrapped = String::new();
        for line in text.lines() {
            let words = line.trim_start_matches(' ');
            let indent = &line[..line.len() - words.len()];
            let hanging = format!("{indent}    ");
            let options = Options::new(width)
                .initial_indent(indent)
                .subsequent_indent(&hanging)
                .break_words(false)
                .word_separator(WordSeparator::AsciiSpace)
                .word_splitter(WordSplitter::NoHyphenation);
            wrapped.extend([&textwrap::fill(words, options), "\n"]);
        }
        wrapped
    }

    /// A unified diff, indented. After the two of its header, its lines are code, and are left whole.
    pub(crate) fn diff(self, diff: &str) -> String {
        let line = |(at, line): (usize, &str)| {
            let style = match line.bytes().next() {
                _ if at < 2 => return self.wrap(&format!("  {}", self.paint(Self::DIM, line))),
                Some(b'+') => AnsiColor::Green.on_default(),
                Some(b'-') => AnsiColor::Red.on_default(),
                Some(b' ') => Style::new(),
                _ => Self::DIM,
            };
            format!("  {}\n", self.paint(style, line))
        };
        diff.lines().enumerate().map(line).collect()
    }
}
