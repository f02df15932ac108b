//! Writes code over a blank copy of a text.

use std::ops::Range;

use crate::syntax::Fingerprint;

pub(super) struct Writer<'a> {
    text: &'a str,
    code: Vec<u8>,
    /// All before this is written.
    cursor: usize,
    /// Punctuation that waits for room before the next code.
    pending: Vec<String>,
    /// The words and signs of the markup so far, outside the template and inside it.
    markup: [Vec<u8>; 2],
    /// All before this is either code or counted as markup.
    counted: usize,
    pub is_in_template: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            code: text
                .bytes()
                .map(|it| if it == b'\n' { it } else { b' ' })
                .collect(),
            cursor: 0,
            pending: Vec::new(),
            markup: Default::default(),
            counted: 0,
            is_in_template: false,
        }
    }

    pub(super) fn add(&mut self, punctuation: &str) {
        if !punctuation.is_empty() {
            self.pending.push(punctuation.to_owned());
        }
    }

    /// Adds a closing bracket. At the very end of a text, it takes the place of a last `;`.
    pub(super) fn close(&mut self, bracket: &str) {
        self.pending.pop_if(|last| last == ";");
        self.add(bracket);
    }

    /// Writes the pending punctuation, and moves on to `offset` if that leaves room.
    pub(super) fn advance(&mut self, offset: usize) {
        let mut written = 0;
        for piece in &self.pending {
            // A token must not split a character of the real text, from which others will slice it.
            let room = self
                .text
                .as_bytes()
                .get(self.cursor..offset)
                .unwrap_or_default();
            let Some(at) = room.windows(piece.len()).position(<[u8]>::is_ascii) else {
                break;
            };
            self.cursor += at + piece.len();
            self.code[self.cursor - piece.len()..self.cursor].copy_from_slice(piece.as_bytes());
            written += 1;
        }
        self.pending.drain(..written);
        if self.pending.is_empty() {
            self.cursor = self.cursor.max(offset);
        }
    }

    /// Keeps a part of the text as code, and gives its copy. With no room before it, it stays markup.
    pub(super) fn keep(&mut self, range: Range<usize>) -> &mut [u8] {
        self.advance(range.start);
        if self.cursor != range.start || !self.pending.is_empty() {
            return &mut [];
        }
        self.leave_out(range.clone());
        self.cursor = range.end;
        self.code[range.clone()].copy_from_slice(&self.text.as_bytes()[range.clone()]);
        &mut self.code[range]
    }

    /// Counts the markup up to a range, and none within it. What a formatter changes is left out.
    pub(super) fn leave_out(&mut self, range: Range<usize>) {
        let out = &mut self.markup[usize::from(self.is_in_template)];
        let markup = self.text.get(self.counted..range.start).unwrap_or_default();
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let mut is_parted = true;
        for (at, byte) in markup.bytes().enumerate() {
            let is_layout = byte.is_ascii_whitespace()
                || b"\"';".contains(&byte)
                || markup.as_bytes()[at..].starts_with(b"/>");
            if !is_layout {
                if is_parted && is_letter(byte) && out.last().is_some_and(|&it| is_letter(it)) {
                    out.push(b' ');
                }
                out.push(byte);
            }
            is_parted = is_layout;
        }
        self.counted = self.counted.max(range.end);
    }

    /// The code, and the fingerprints of the markup outside the template and inside it.
    pub(super) fn finish(mut self) -> (String, [Fingerprint; 2]) {
        let end = self.text.len();
        self.advance(end);
        self.leave_out(end..end);
        let code = String::from_utf8(self.code).expect("only whole characters are kept");
        (code, self.markup.map(|it| Fingerprint::of([it.as_slice()])))
    }
}
