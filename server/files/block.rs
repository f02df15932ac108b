//! Our lines between two markers, in Markdown or a shell script that the user also writes.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

/// The kind of file, whose comments the markers are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Markdown,
    Shell,
}

struct Found {
    /// With the markers' lines.
    outer: Range<usize>,
    inner: Range<usize>,
}

pub(crate) fn get(text: &str, syntax: Syntax) -> Result<Option<&str>> {
    Ok(find(text, syntax)?.map(|found| &text[found.inner]))
}

pub(crate) fn set(text: &str, lines: &str, syntax: Syntax) -> Result<String> {
    let (begin, end) = markers(syntax);
    let block = format!("{begin}\n{}\n{end}\n", lines.trim_end());
    let place = match find(text, syntax)? {
        Some(found) => found.outer,
        None if syntax == Syntax::Markdown => return Ok(append_paragraph(text, &block)),
        None => {
            // At the top, since a script may well end in `exec` or `exit`.
            let start = script_start(text)?;
            start..start
        }
    };
    let mut changed = text.to_owned();
    changed.replace_range(place, &with_line_ends_of(text, &block));
    Ok(changed)
}

pub(crate) fn remove(text: &str, syntax: Syntax) -> Result<String> {
    Ok(match find(text, syntax)? {
        None => text.to_owned(),
        Some(Found { outer, .. }) if syntax == Syntax::Shell => {
            [&text[..outer.start], &text[outer.end..]].concat()
        }
        Some(found) => cut_paragraph(text, found.outer),
    })
}

fn markers(syntax: Syntax) -> (&'static str, &'static str) {
    match syntax {
        Syntax::Shell => ("# precedent:begin", "# precedent:end"),
        Syntax::Markdown => ("<!-- precedent:begin -->", "<!-- precedent:end -->"),
    }
}

fn find(text: &str, syntax: Syntax) -> Result<Option<Found>> {
    let (begin, end) = markers(syntax);
    let mut opening: Option<Range<usize>> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let span = offset..offset + line.len();
        offset = span.end;
        match &opening {
            None if line.trim_end() == begin => opening = Some(span),
            Some(opening) if line.trim_end() == end => {
                return Ok(Some(Found {
                    outer: opening.start..span.end,
                    inner: opening.end..span.start,
                }));
            }
            _ => {}
        }
    }
    ensure!(opening.is_none(), "`{begin}` has no `{end}` after it");
    Ok(None)
}

/// The offset after the `#!` line. Husky 8 has a line that runs the script again, so after that.
fn script_start(text: &str) -> Result<usize> {
    static HUSKY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\. .*/_/husky\.sh.*\n").expect("valid"));
    if let Some(line) = HUSKY.find(text) {
        return Ok(line.end());
    }
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    let is_shell = |word: &str| matches!(word, "sh" | "bash" | "zsh" | "dash" | "ksh");
    match first.strip_prefix("#!") {
        None => Ok(0),
        Some(line) if line.ends_with('\n') && line.split(['/', ' ', '\r', '\n']).any(is_shell) => {
            Ok(first.len())
        }
        Some(_) => bail!("not a shell script, so call `precedent` from it yourself"),
    }
}

/// `addition` with the line ends that `text` uses.
pub(crate) fn with_line_ends_of(text: &str, addition: &str) -> String {
    if text.contains("\r\n") {
        addition.replace('\n', "\r\n")
    } else {
        addition.to_owned()
    }
}

/// Adds a paragraph after a line break, which [`cut_paragraph`] takes back.
pub(crate) fn append_paragraph(text: &str, paragraph: &str) -> String {
    let gap = if text.is_empty() { "" } else { "\n" };
    text.to_owned() + &with_line_ends_of(text, &format!("{gap}{paragraph}"))
}

/// Takes out a paragraph, with the line break that [`append_paragraph`] put before it.
pub(crate) fn cut_paragraph(text: &str, paragraph: Range<usize>) -> String {
    let (before, after) = (&text[..paragraph.start], &text[paragraph.end..]);
    let shorter = before
        .strip_suffix("\r\n")
        .or(before.strip_suffix('\n'))
        .unwrap_or(before);
    let joins_lines = !after.is_empty() && !shorter.is_empty() && !shorter.ends_with('\n');
    (if joins_lines { before } else { shorter }).to_owned() + after
}
