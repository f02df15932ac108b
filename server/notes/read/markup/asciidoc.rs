//! Scans AsciiDoc, with the Markdown headings and fences that Asciidoctor also takes.
//!
//! Nesting is not kept: a paragraph in an example, sidebar or quotation is a paragraph.

use std::ops::Range;

use super::lines::{Scanner, after_bullet, attribute};
use super::{Markup, Outline, adornment};
use crate::notes::read::text::Text;

pub(super) fn scan(outline: &mut Outline, text: &Text, range: Range<usize>) {
    let mut scanner = Scanner::new(outline, Markup::AsciiDoc, text, range);
    let mut at = 0;
    while at < scanner.lines.len() {
        at = element(&mut scanner, at);
    }
}

/// Reads what starts at the line `at`, and returns the line after it.
fn element(scanner: &mut Scanner, at: usize) -> usize {
    let line = scanner.line(at);
    if let Some(delimiter) = opening_delimiter(line) {
        let closing = scanner.first(at + 1, |it| it == delimiter);
        let (content, end) = (at + 1..closing, (closing + 1).min(scanner.lines.len()));
        match &delimiter[..1] {
            "|" => table(scanner, content),
            "/" | "+" => scanner.comment(at..end),
            "`" => scanner.code(at..end, line.trim_start_matches('`'), content),
            _ => scanner.code(at..end, source_language(scanner, at).unwrap_or(""), content),
        }
        return end;
    }
    if line.starts_with("//") {
        scanner.comment(at..at + 1);
    } else if let Some((level, words)) = heading(line) {
        scanner.heading(level, words, at..at + 1);
    } else if let Some((key, value)) = attribute(line) {
        scanner.attribute(key, value);
    } else if let Some(title) = block_title(line) {
        scanner.prose(title, false);
    } else if !is_wordless(line) {
        return paragraph(scanner, at);
    }
    at + 1
}

fn paragraph(scanner: &mut Scanner, at: usize) -> usize {
    let line = scanner.line(at);
    if let Some(level) = underlined_level(line, scanner.line(at + 1)) {
        scanner.heading(level, line, at..at + 2);
        return at + 2;
    }
    let end = scanner.first(at + 1, |it| {
        is_wordless(it)
            || opening_delimiter(it).is_some()
            || after_bullet(it).is_some()
            || heading(it).is_some()
            || attribute(it).is_some()
    });
    match (source_language(scanner, at), after_bullet(line)) {
        (Some(language), _) => scanner.code(at..end, language, at..end),
        (None, item) => scanner.prose(scanner.until(item.unwrap_or(line), end), item.is_some()),
    }
    end
}

/// A line with several cells is a row. Otherwise blank lines part the rows.
fn table(scanner: &mut Scanner, lines: Range<usize>) {
    let mut rows = vec![Vec::new()];
    for line in &scanner.lines[lines] {
        let cells: Vec<&str> = line
            .split('|')
            .skip(usize::from(line.contains('|')))
            .collect();
        match rows.last_mut() {
            _ if line.is_empty() => rows.push(Vec::new()),
            Some(row) if cells.len() == 1 => row.extend(cells),
            _ => rows.push(cells),
        }
    }
    scanner.table(rows);
}

/// The line that closes a listing, literal block, passthrough, comment or table that `line` opens.
fn opening_delimiter(line: &str) -> Option<&str> {
    if line.starts_with("```") {
        return Some("```");
    }
    let is_verbatim = line.len() >= 4 && matches!(adornment(line), Some('-' | '.' | '+' | '/'));
    (is_verbatim || line.starts_with("|===")).then_some(line)
}

/// What a `[source,language]` line above the line `at` names.
fn source_language<'a>(scanner: &Scanner<'a>, at: usize) -> Option<&'a str> {
    let rest = scanner.line(at.checked_sub(1)?).strip_prefix("[source")?;
    Some(rest.split([',', ']']).nth(1).unwrap_or_default())
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let (marks, words) = line.split_once([' ', '\t'])?;
    let is_made_of = |mark| marks.bytes().all(|it| it == mark);
    ((1..=6).contains(&marks.len()) && (is_made_of(b'=') || is_made_of(b'#')))
        .then(|| (marks.len(), words.trim_end_matches('=')))
}

/// The older headings, whose underline is as long as they are.
fn underlined_level(words: &str, underline: &str) -> Option<usize> {
    let level = "=-~^".find(adornment(underline)?)? + 1;
    (underline.len().abs_diff(words.chars().count()) < 2 && !words.ends_with(':')).then_some(level)
}

fn block_title(line: &str) -> Option<&str> {
    line.strip_prefix('.')
        .filter(|it| it.starts_with(char::is_alphanumeric))
}

/// A blank line, a list's `+`, the edge of a block of prose, `[attributes]` or `include::x[]`.
fn is_wordless(line: &str) -> bool {
    let is_macro = line.split_once("::").is_some_and(|(name, rest)| {
        name.bytes().all(|it| it.is_ascii_lowercase()) && !rest.starts_with(' ')
    });
    matches!(line, "" | "+")
        || adornment(line).is_some()
        || (line.ends_with(']') && (line.starts_with('[') || is_macro))
}
