//! Works out what is being typed in a note.
//!
//! It reads lines, not YAML or Markdown: at the moment of completion the text is seldom valid.

use crate::notes::vocabulary::NOTE_KEYS;
use crate::notes::{Markup, open_header};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Context<'t> {
    pub slot: Slot<'t>,
    /// What has been typed of it, up to the cursor.
    pub typed: &'t str,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Slot<'t> {
    /// A key of the frontmatter, under the top-level key `under` if there is one.
    Key { under: Option<&'t str> },
    /// A value of `key`, or an item of its list.
    Value {
        key: &'t str,
        under: Option<&'t str>,
        is_quoted: bool,
    },
    /// After `[[`.
    WikiLink,
    /// After `](`.
    LinkTarget,
    /// After an opening backtick.
    CodeSpan,
    /// A word that starts a line of prose, and may be the name of a relation.
    Relation,
}

impl Context<'_> {
    /// The rest of what is being typed, from the text `after` the cursor. A key has its colon.
    pub(super) fn rest<'a>(&self, after: &'a str) -> &'a str {
        if self.typed.is_empty() {
            return "";
        }
        let word = after.len() - after.trim_start_matches(is_in_word).len();
        let end = |ends: &str| after.find(|it: char| it.is_whitespace() || ends.contains(it));
        // With nothing to close it, what follows may be the sentence's own punctuation.
        let closed_by = |ends: &str| {
            let end = end(ends).filter(|&at| after[at..].starts_with(|it| ends.contains(it)));
            end.unwrap_or(word)
        };
        let length = match self.slot {
            Slot::Key { .. } | Slot::Relation => {
                let colon = [":: ", "::", ": ", ":"].into_iter();
                word + colon
                    .filter(|it| after[word..].starts_with(it))
                    .map(str::len)
                    .max()
                    .unwrap_or(0)
            }
            Slot::Value {
                is_quoted: true, ..
            } => closed_by("\"'"),
            Slot::Value { .. } => end(",]").unwrap_or(after.len()),
            Slot::WikiLink => closed_by("]|#"),
            Slot::LinkTarget => closed_by(")#"),
            Slot::CodeSpan => closed_by("`"),
        };
        &after[..length]
    }
}

/// The context at the end of `before`, which is the note up to the cursor.
pub(super) fn context(markup: Markup, before: &str) -> Option<Context<'_>> {
    let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
    if let Some(typed) = unclosed(line, "[[", ']').filter(|it| !it.contains(['|', '#'])) {
        return Some(Context {
            slot: Slot::WikiLink,
            typed,
        });
    }
    match open_header(markup, above, line) {
        Some(start) => in_frontmatter(&above[start..], line),
        None => in_prose(above, line),
    }
}

fn unclosed<'t>(line: &'t str, opener: &str, closer: char) -> Option<&'t str> {
    line.rsplit_once(opener)
        .map(|(_, rest)| rest)
        .filter(|rest| !rest.contains(closer))
}

fn in_prose<'t>(above: &str, line: &'t str) -> Option<Context<'t>> {
    let is_fence = |line: &&str| {
        ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence))
    };
    if is_fence(&line) || above.lines().filter(is_fence).count() % 2 == 1 {
        return None;
    }
    let (slot, typed) = if line.replace("``", "`").matches('`').count() % 2 == 1 {
        (Slot::CodeSpan, line.rsplit('`').next()?)
    } else if let Some(typed) = unclosed(line, "](", ')') {
        (Slot::LinkTarget, typed)
    } else {
        (Slot::Relation, Line::read(line).content)
    };
    (!typed.contains(char::is_whitespace)).then_some(Context { slot, typed })
}

fn in_frontmatter<'t>(above: &'t str, line: &'t str) -> Option<Context<'t>> {
    let line = Line::read(line);
    let mut parents = parents(above, &line);
    let under = parents.last().copied();
    if line.content.starts_with('#') || line.content.contains(" #") {
        return None;
    }
    let (key, value) = match (line.entry(), parents.first().copied()) {
        (Some((key, value)), _) => (key, value.strip_prefix(' ')?),
        (None, Some(parent)) if !holds_keys(parent) => {
            parents.remove(0);
            (parent, line.content)
        }
        (None, _) => {
            return is_word(line.content).then_some(Context {
                slot: Slot::Key { under },
                typed: line.content,
            });
        }
    };
    let item = value.rsplit(['[', ',']).next()?.trim_start();
    let typed = item.trim_start_matches(['"', '\'']);
    let slot = Slot::Value {
        key,
        under: parents.last().copied(),
        is_quoted: typed.len() < item.len(),
    };
    // A leading `!` excludes a glob, and is no part of the path.
    (!typed.contains([']', '"', '\''])).then_some(Context {
        slot,
        typed: typed.trim_start_matches('!'),
    })
}

/// Whether the value of a key is more keys, on the lines below it.
pub(super) fn holds_keys(key: &str) -> bool {
    matches!(key, "invariants" | "edges")
}

fn is_word(text: &str) -> bool {
    text.chars().all(is_in_word)
}

fn is_in_word(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '-')
}

/// The keys that a line stands under, innermost first.
fn parents<'t>(above: &'t str, line: &Line) -> Vec<&'t str> {
    // A list may be indented no further than its key.
    let mut limit = line.indent + usize::from(line.is_item());
    let mut parents = Vec::new();
    for line in above.lines().rev().map(|it| Line::read(it.trim_end())) {
        if let Some((key, _)) = line.entry().filter(|_| line.column < limit) {
            parents.push(key);
            limit = line.column;
        }
    }
    parents
}

/// The top-level keys that the frontmatter of `text` does not have yet.
pub(super) fn unused_keys(text: &str) -> Vec<&'static (&'static str, &'static str)> {
    let header = text
        .trim_start()
        .lines()
        .skip(1)
        .take_while(|line| !matches!(line.trim_end(), "---" | "////"));
    let used: Vec<_> = header
        .filter_map(|line| Some(line.split_once(':')?.0.trim_start_matches("   ")))
        .collect();
    NOTE_KEYS
        .iter()
        .filter(|(key, _)| !used.contains(key))
        .collect()
}

struct Line<'t> {
    indent: usize,
    /// Where `content` starts, which is past the dash of a list item.
    column: usize,
    content: &'t str,
}

impl<'t> Line<'t> {
    fn read(text: &'t str) -> Self {
        let indented = text.trim_start();
        let content = indented
            .strip_prefix("- ")
            .map_or(indented, str::trim_start);
        Self {
            indent: text.len() - indented.len(),
            column: text.len() - content.len(),
            content,
        }
    }

    fn is_item(&self) -> bool {
        self.column > self.indent
    }

    /// The key, and all that follows its colon. `Type::method` is no key.
    fn entry(&self) -> Option<(&'t str, &'t str)> {
        let is_entry = |&(key, rest): &(&str, &str)| {
            !key.is_empty() && is_word(key) && (rest.is_empty() || rest.starts_with(' '))
        };
        self.content.split_once(':').filter(is_entry)
    }
}
