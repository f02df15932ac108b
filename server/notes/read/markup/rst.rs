//! Scans reStructuredText, with the roles and directives of Sphinx.
//!
//! Nesting is not kept: an indented paragraph, or one in an admonition, is a paragraph.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lines::{Scanner, after_bullet, attribute, indent};
use super::{Markup, Outline};
use crate::notes::read::text::{Text, one_line};
use crate::text::is_in_any_case;

const CODE_DIRECTIVES: &[&str] = &[
    "code",
    "code-block",
    "sourcecode",
    "parsed-literal",
    "doctest",
];
/// Directives whose content is not the note's words.
const HIDDEN_DIRECTIVES: &str = "contents figure graphviz highlight image include index \
    literalinclude math mermaid meta raw role sectnum toctree uml";

pub(super) fn scan(outline: &mut Outline, text: &Text, range: Range<usize>) {
    let mut rst = Rst {
        scanner: Scanner::new(outline, Markup::Rst, text, range),
        styles: Vec::new(),
        targets: FxHashMap::default(),
    };
    let mut at = 0;
    while at < rst.scanner.lines.len() {
        at = rst.element(at);
    }
    for link in &mut rst.scanner.outline.links {
        let name = one_line(&link.destination.value).to_lowercase();
        if let Some(&address) = rst.targets.get(&name) {
            link.destination.value = address.to_owned();
        }
    }
}

/// The character of a line such as `=====`.
pub(in crate::notes) fn adornment(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() > 1 && line.chars().all(|it| it == mark)).then_some(mark)
}

struct Rst<'a> {
    scanner: Scanner<'a>,
    /// Each heading style, as its mark and whether it has an overline. Their order gives the levels.
    styles: Vec<(char, bool)>,
    /// The addresses of `.. _name: address`, by lower-case name.
    targets: FxHashMap<String, &'a str>,
}

/// Each method reads what starts at the line `at`, and returns the line after it.
impl<'a> Rst<'a> {
    fn element(&mut self, at: usize) -> usize {
        let line = self.scanner.line(at).trim_start();
        if line.is_empty() {
            at + 1
        } else if line == ".." || line.starts_with(".. ") {
            self.explicit_markup(at, line[2..].trim_start())
        } else if let Some(next) = self.heading(at) {
            next
        } else if line.starts_with("+-") || is_simple_table_border(line) {
            self.table(at)
        } else if adornment(line).is_some() && line != "::" {
            at + 1
        } else if let Some((key, value)) = attribute(line) {
            let own = indent(self.scanner.line(at));
            let end = self
                .scanner
                .first(at + 1, |it| it.is_empty() || indent(it) <= own);
            self.scanner.attribute(key, self.scanner.until(value, end));
            end
        } else {
            self.paragraph(at, line)
        }
    }

    fn heading(&mut self, at: usize) -> Option<usize> {
        let overline = adornment(self.scanner.line(at));
        let words_at = at + usize::from(overline.is_some());
        let (words, underline) = (self.scanner.line(words_at), self.scanner.line(words_at + 1));
        let mark = adornment(underline).filter(|&it| overline.is_none_or(|over| over == it))?;
        if words.is_empty() || underline.len() < words.chars().count().min(3) {
            return None;
        }
        let style = (mark, overline.is_some());
        if !self.styles.contains(&style) {
            self.styles.push(style);
        }
        let level = 1 + self.styles.iter().position(|&it| it == style)?;
        self.scanner.heading(level, words, at..words_at + 2);
        Some(words_at + 2)
    }

    /// `opening` is the part of the line at which the paragraph or list item starts.
    fn paragraph(&mut self, at: usize, opening: &'a str) -> usize {
        let item = after_bullet(opening);
        let is_next = |line: &str| {
            line.is_empty() || line.trim_start().starts_with(".. ") || after_bullet(line).is_some()
        };
        let end = self.scanner.first(at + 1, is_next);
        let written = self.scanner.until(item.unwrap_or(opening), end);
        if written != "::" {
            self.scanner.prose(written, item.is_some());
        }
        if !written.ends_with("::") {
            return end;
        }
        let bullet = item.map_or(0, |item| opening.len() - item.len());
        let literal = self.indented(end, indent(self.scanner.line(at)) + bullet);
        if !literal.is_empty() {
            self.scanner.code(literal.clone(), "", literal.clone());
        }
        literal.end
    }

    /// A directive, a link's target or a comment. `rest` follows the two dots.
    fn explicit_markup(&mut self, at: usize, rest: &'a str) -> usize {
        let body = self.indented(at + 1, indent(self.scanner.line(at)));
        let directive = rest
            .split_once("::")
            .filter(|(name, _)| !name.contains(' '));
        match directive.map(|(name, argument)| (name, argument.trim_start())) {
            Some((name, language)) if CODE_DIRECTIVES.contains(&name) => {
                let is_code = |it: &str| !it.is_empty() && attribute(it.trim_start()).is_none();
                let first = self.scanner.first(at + 1, is_code).min(body.end);
                self.scanner.code(at..body.end, language, first..body.end);
            }
            Some(("list-table", _)) => self.list_table(body.clone()),
            Some((name, argument)) if !is_in_any_case(HIDDEN_DIRECTIVES, name) => {
                return if argument.is_empty() {
                    at + 1
                } else {
                    self.paragraph(at, argument)
                };
            }
            _ => {
                self.target(rest);
                self.scanner.comment(at..body.end);
            }
        }
        body.end
    }

    fn target(&mut self, written: &'a str) {
        let Some((name, address)) = written.strip_prefix('_').and_then(|it| it.split_once(':'))
        else {
            return;
        };
        let name = name.trim_matches('`');
        if !address.is_empty() {
            self.targets.insert(name.to_lowercase(), address.trim());
        } else if self.scanner.outline.sections.is_empty() {
            self.scanner.outline.labels.push(name.to_owned());
        }
    }

    /// The lines from `from` on that are indented by more than `outer`, without blank ones around.
    fn indented(&self, from: usize, outer: usize) -> Range<usize> {
        let after = self
            .scanner
            .first(from, |it| !it.is_empty() && indent(it) <= outer);
        let last = (from..after).rfind(|&at| !self.scanner.line(at).is_empty());
        last.map_or(from..from, |last| {
            self.scanner.first(from, |it| !it.is_empty())..last + 1
        })
    }

    /// A grid, or columns under a border of `=`.
    fn table(&mut self, at: usize) -> usize {
        let end = self.scanner.first(at + 1, str::is_empty);
        let lines = self.scanner.lines[at..end]
            .iter()
            .map(|line| line.trim_start());
        let rows = lines
            .filter(|line| !line.starts_with('+') && !is_simple_table_border(line))
            .map(|line| match line.strip_prefix('|') {
                Some(cells) => cells.split_terminator('|').collect(),
                None => line.split("  ").filter(|it| !it.is_empty()).collect(),
            });
        let rows = rows.collect();
        self.scanner.table(rows);
        end
    }

    /// `* - cell` starts a row, and `- cell` adds to it.
    fn list_table(&mut self, body: Range<usize>) {
        let mut rows: Vec<Vec<&str>> = Vec::new();
        for &line in &self.scanner.lines[body] {
            let item = after_bullet(line);
            match (item.and_then(after_bullet), item, rows.last_mut()) {
                (Some(cell), ..) if line.trim_start().starts_with('*') => rows.push(vec![cell]),
                (_, Some(cell), Some(row)) => row.push(cell),
                _ => {}
            }
        }
        self.scanner.table(rows);
    }
}

fn is_simple_table_border(line: &str) -> bool {
    line.contains(' ') && line.chars().all(|it| matches!(it, '=' | ' '))
}
