//! Puts users' text into Markdown so that it stays text.

use pulldown_cmark::{Event, Parser};

use crate::notes::one_line;

/// `text` on one line, with no markup, link, HTML or mention of a person left in it.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, char) in text.char_indices() {
        match char {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '|' | '~' | '$' => {
                escaped.extend(['\\', char]);
            }
            '\n' | '\r' => escaped.push(' '),
            _ => escaped.push(char),
        }
        // Code hosts notify people and link issues and addresses, escaped or not. A word joiner stops them.
        let (before, after) = (&text[..at], &text[at + char.len_utf8()..]);
        let starts_link = match char {
            '@' => true,
            '#' | '!' => after.starts_with(|it: char| it.is_ascii_digit()),
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(starts_link.then_some('\u{2060}'));
    }
    escaped
}

/// `text` as a code span on one line.
pub(crate) fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_tick_run(text) + 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!(
        "{ticks}{padding}{}{padding}{ticks}",
        text.replace(['\n', '\r'], " ")
    )
}

/// `text` as a fenced block that nothing in it can close.
pub(crate) fn fence(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_tick_run(text).max(2) + 1);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end())
}

/// A sentence whose code spans are kept, with everything else escaped.
pub(crate) fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escape(text);
    }
    let styles = [escape as fn(&str) -> String, code].into_iter().cycle();
    (text.split('`').zip(styles))
        .map(|(part, style)| style(part))
        .collect()
}

/// A sentence of inline Markdown with its code spans. Emphasis and links give way to their words.
pub(crate) fn quoted(markdown: &str) -> String {
    let line = one_line(markdown);
    if !line.contains(['`', '*', '_', '[', '<', '&', '\\']) {
        return escape(&line);
    }
    // After a word, nothing can start a block.
    let line = format!("a {line}");
    let (mut quoted, mut words) = (String::new(), String::new());
    for event in Parser::new(&line) {
        match event {
            // Two code spans that touch would be read as one.
            Event::Code(text) if words.is_empty() => quoted.extend([" ", &code(&text)]),
            Event::Code(text) => quoted.extend([escape(&std::mem::take(&mut words)), code(&text)]),
            Event::Text(text) | Event::InlineHtml(text) => words += &text,
            _ => {}
        }
    }
    (quoted + &escape(&words))[1..].trim_start().to_owned()
}

/// An invariant from a note's header is plain text, in which `*` and `_` stand for themselves.
pub(crate) fn invariant(text: &str, is_markdown: bool) -> String {
    if is_markdown {
        quoted(text)
    } else {
        prose(text)
    }
}

fn longest_tick_run(text: &str) -> usize {
    text.split(|char| char != '`')
        .map(str::len)
        .max()
        .unwrap_or(0)
}
