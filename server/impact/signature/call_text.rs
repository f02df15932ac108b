//! What the text around a call says that its facts do not.

use super::types::is_word_character;
use crate::syntax::Span;

/// No more of a call than this is read on either side of its name.
const MOST_BYTES: usize = 4096;

pub(super) struct CallText<'t> {
    /// What comes before the receiver.
    before: &'t str,
    receiver: &'t str,
    arguments: &'t str,
    after: &'t str,
}

impl<'t> CallText<'t> {
    /// `name` is the called name in `text`.
    pub(super) fn at(text: &'t str, name: Span) -> Self {
        let (head, tail) = (text.get(..name.range().start), text.get(name.range().end..));
        let (head, tail) = (head.unwrap_or_default(), tail.unwrap_or_default());
        let head = &head[head.ceil_char_boundary(head.len().saturating_sub(MOST_BYTES))..];
        let (before, receiver) = head.split_at(receiver_start(head));
        let (arguments, after) =
            tail.split_at(arguments_end(&tail[..tail.floor_char_boundary(MOST_BYTES)]));
        Self {
            before: before.trim_end_matches([' ', '\t']),
            receiver,
            arguments,
            after: after.trim_start_matches([' ', '\t']),
        }
    }

    pub(super) fn receiver(&self) -> String {
        self.receiver.split_whitespace().collect()
    }

    /// Without what a formatter changes.
    pub(super) fn arguments(&self) -> String {
        let letters: String = self.arguments.split_whitespace().collect();
        letters.replace(",)", ")").replace('\'', "\"")
    }

    pub(super) fn is_element(&self) -> bool {
        self.before.ends_with('<')
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.before.ends_with("await") || self.after.trim_start().starts_with(".await")
    }

    /// Whether it is a statement of its own, so that nothing gets its result.
    pub(super) fn is_statement(&self, blocks_have_values: bool) -> bool {
        let before = ["await", "try", "defer", "go"]
            .iter()
            .fold(self.before, |text, word| {
                text.strip_suffix(word)
                    .map_or(text, |it| it.trim_end_matches(' '))
            });
        let after = self
            .after
            .trim_start_matches(".await")
            .trim_start_matches('?');
        let starts = before.is_empty()
            || before.ends_with([';', '{', '}', ')', ':'])
            || (before.ends_with('\n') && !before.trim_end().ends_with(['(', '[', ',', '=']));
        let next = after.trim_start();
        let ends = (after.is_empty()
            || after.starts_with(['\n', '\r', '}', '#'])
            || after.starts_with("//"))
            && !next.starts_with('.')
            && !(blocks_have_values && next.starts_with('}'));
        starts && (ends || after.starts_with(';'))
    }
}

/// Where the chain of names and calls that ends `head` starts.
fn receiver_start(head: &str) -> usize {
    let (mut depth, mut start) = (0, head.len());
    for (at, character) in head.char_indices().rev() {
        let is_link = |text: &str| {
            text.trim_start().starts_with(['.', '?']) || text.trim_start().starts_with("->")
        };
        match character {
            ')' | ']' if depth > 0 || is_link(&head[start..]) => depth += 1,
            '(' | '[' if depth > 0 => depth -= 1,
            _ if depth > 0 || is_word_character(character) => {}
            '.' | '?' | '$' | '@' => {}
            ':' if head[..at].ends_with(':') || head[start..].starts_with(':') => {}
            '>' if head[..at].ends_with('-') => {}
            '-' if head[start..].starts_with('>') => {}
            _ if character.is_whitespace() && is_link(&head[start..]) => {}
            _ => break,
        }
        start = at;
    }
    start
}

/// Where the brackets that start `tail` close, or else its line ends.
fn arguments_end(tail: &str) -> usize {
    let has_brackets = tail.starts_with(['(', '<']) || tail.starts_with("::<");
    let mut depth = 0;
    for (at, character) in tail.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 1 && has_brackets => return at + 1,
            ')' | ']' | '}' | '\n' | ';' if depth == 0 => return at,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    tail.len()
}
