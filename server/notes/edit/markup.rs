//! Writes Markdown, in which templates and callers give their text, in a note's own markup.
//!
//! Text that is in that markup already passes through as it is.

use crate::notes::Note;
use crate::notes::read::markup::{Inline, Markup, adornment, pieces};

/// The underlines of a new reStructuredText page, from its title down.
const UNDERLINES: &str = "=-~^\"'#*+";

/// A markup, with the heading styles of a note to take after.
#[derive(Debug, Clone, Copy)]
pub(super) struct Style<'a> {
    pub markup: Markup,
    pub model: Option<&'a Note>,
}

impl<'a> Style<'a> {
    pub(super) fn of(note: &'a Note) -> Self {
        Self {
            markup: note.markup(),
            model: Some(note),
        }
    }

    pub(super) fn translate(self, markdown: &str) -> String {
        if self.markup == Markup::Markdown {
            return markdown.to_owned();
        }
        let mut in_fence = false;
        let lines = markdown.split('\n').map(|line| {
            let fence = line.strip_prefix("```");
            in_fence ^= fence.is_some();
            match (self.markup, fence, in_fence) {
                (Markup::Rst, Some(language), true) => {
                    format!("{}\n", format!(".. code-block:: {language}").trim_end())
                }
                (Markup::Rst, Some(_), false) => String::new(),
                (Markup::Rst, None, true) => format!("   {line}").trim_end().to_owned(),
                (Markup::AsciiDoc, Some(""), _) => "----".to_owned(),
                (Markup::AsciiDoc, Some(language), _) => {
                    format!("[source,{}]\n----", language.trim())
                }
                (_, Some(_), _) | (_, _, true) => line.to_owned(),
                _ => self.line(line),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn line(self, line: &str) -> String {
        if let Some(comment) = line
            .strip_prefix("<!-- ")
            .and_then(|it| it.strip_suffix(" -->"))
        {
            let (opening, closing) = self.markup.comment_marks();
            return format!("{opening}{comment}{closing}");
        }
        match line.split_once(' ') {
            Some((marks, words))
                if (1..=6).contains(&marks.len()) && marks.bytes().all(|it| it == b'#') =>
            {
                self.heading(marks.len(), &self.inline(words))
            }
            _ => self.inline(line),
        }
    }

    pub(super) fn heading(self, level: usize, words: &str) -> String {
        match self.markup {
            Markup::Markdown | Markup::Mdx => format!("{} {words}", "#".repeat(level)),
            Markup::AsciiDoc => format!("{} {words}", "=".repeat(level)),
            Markup::Rst => {
                let (mark, has_overline) = self.adornment(level);
                // Wide characters take two columns, and a longer line does no harm.
                let width = words
                    .chars()
                    .map(|it| 1 + usize::from(it >= '\u{1100}'))
                    .sum();
                let line = mark.to_string().repeat(width);
                if has_overline {
                    format!("{line}\n{words}\n{line}")
                } else {
                    format!("{words}\n{line}")
                }
            }
        }
    }

    /// The model's style for a level, or else one that it does not use.
    fn adornment(self, level: usize) -> (char, bool) {
        let mut styles: Vec<(char, bool)> = Vec::new();
        let headings = self.model.iter().flat_map(|note| {
            let sections = note.sections.iter();
            sections.map(|it| &note.text[it.span.start as usize..it.body.start as usize])
        });
        for heading in headings {
            let mark = heading
                .lines()
                .next_back()
                .and_then(|it| adornment(it.trim_end()));
            let style = mark.map(|mark| (mark, heading.lines().count() > 2));
            styles.extend(style.filter(|it| !styles.contains(it)));
        }
        let unused = UNDERLINES
            .chars()
            .map(|mark| (mark, false))
            .filter(|it| !styles.contains(it));
        styles
            .iter()
            .copied()
            .chain(unused)
            .nth(level - 1)
            .unwrap_or(('=', false))
    }

    /// Translates the code spans and links of a line.
    pub(super) fn inline(self, line: &str) -> String {
        let (mut translated, mut rest) = (String::new(), line);
        for (piece, inline) in pieces(Markup::Markdown, line) {
            let (before, from_piece) =
                rest.split_at(piece.as_ptr() as usize - rest.as_ptr() as usize);
            rest = &from_piece[piece.len()..];
            let is_own = before.ends_with(':') || rest.starts_with('_');
            translated.push_str(before);
            translated.push_str(&match (self.markup, inline) {
                (Markup::Rst, Inline::Code(code)) if !is_own => format!("``{code}``"),
                (Markup::Rst, Inline::Link { words, destination }) => {
                    match destination.strip_suffix(".rst") {
                        Some(page) if !page.contains("://") => {
                            format!(":doc:`{} <{page}>`", words.replace(['`', '<', '>'], ""))
                        }
                        _ => format!("`{} <{destination}>`__", words.replace(['`', '<', '>'], "")),
                    }
                }
                (Markup::AsciiDoc, Inline::Code(code))
                    if code.contains(['*', '{']) && !code.starts_with('+') =>
                {
                    format!("`+{code}+`")
                }
                (Markup::AsciiDoc, Inline::Link { words, destination }) => {
                    let kind = if destination.ends_with(".adoc") {
                        "xref"
                    } else {
                        "link"
                    };
                    format!("{kind}:{destination}[{words}]")
                }
                _ => piece.to_owned(),
            });
        }
        translated + rest
    }
}
