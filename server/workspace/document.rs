//! Translates between a snapshot's byte offsets and an editor's lines and UTF-16 columns.
//!
//! While a buffer is half-typed, the snapshot holds its last good text. A [`Document`] carries
//! positions across that difference, so callers need not know of it.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dashmap::DashMap;
use ropey::Rope;

use super::Snapshot;
use crate::files::SOURCE_LIMIT;

/// A 0-based line, and a column in UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

pub(crate) struct Document {
    text: Arc<str>,
    shown: Rope,
    /// The byte ranges that differ, in `text` and in `shown`, in order.
    differences: Vec<[Range<usize>; 2]>,
}

#[derive(Default)]
struct Documents(DashMap<Arc<str>, Option<Arc<Document>>>);

impl Snapshot {
    /// A listed file or a note, with its positions as the editor has them.
    pub(crate) fn document(&self, path: &str) -> Option<Arc<Document>> {
        let load = || match self.buffers.get(path) {
            Some(buffer) => Some(Document::of_buffer(
                buffer.indexed.clone(),
                buffer.rope.clone(),
                buffer.is_half_typed,
            )),
            None if self.concerns(path) => Some(Document::new(
                self.source()
                    .read_even_ignored(path, SOURCE_LIMIT)
                    .ok()?
                    .text,
            )),
            None => None,
        };
        let documents = self.memo(Documents::default);
        let known = documents.0.get(path).map(|known| known.clone());
        known.unwrap_or_else(|| {
            documents
                .0
                .entry(path.into())
                .insert(load().map(Arc::new))
                .clone()
        })
    }
}

impl Document {
    pub(crate) fn new(text: Arc<str>) -> Self {
        Self {
            shown: Rope::from_str(&text),
            text,
            differences: Vec::new(),
        }
    }

    fn of_buffer(text: Arc<str>, shown: Rope, differs: bool) -> Self {
        let differences = if differs {
            differences(&text, &shown.to_string())
        } else {
            Vec::new()
        };
        Self {
            text,
            shown,
            differences,
        }
    }

    /// The text that the snapshot's offsets point into.
    pub(crate) fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The offset in [`Self::text`] of an editor's position, clamped to its line.
    pub(crate) fn offset(&self, position: Position) -> u32 {
        self.carry(
            self.shown.char_to_byte(char_index(&self.shown, position)),
            1,
        ) as u32
    }

    /// The editor's position of an offset in [`Self::text`].
    pub(crate) fn position(&self, offset: u32) -> Position {
        let rope = &self.shown;
        let index = rope.byte_to_char(self.carry(offset as usize, 0).min(rope.len_bytes()));
        let line = rope.char_to_line(index);
        let column = rope.char_to_utf16_cu(index) - rope.char_to_utf16_cu(rope.line_to_char(line));
        Position {
            line: line as u32,
            column: column as u32,
        }
    }

    /// Carries an offset from one side of the differences to the other.
    fn carry(&self, offset: usize, side: usize) -> usize {
        let passed = self
            .differences
            .partition_point(|ranges| ranges[side].start <= offset);
        let Some(ranges) = self.differences[..passed].last() else {
            return offset;
        };
        let (from, to) = (&ranges[side], &ranges[1 - side]);
        if offset < from.end {
            to.start
        } else {
            to.end + (offset - from.end)
        }
    }
}

/// The index of the character at `position`. As LSP asks, what lies past an end means that end.
pub(super) fn char_index(rope: &Rope, position: Position) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else {
        return rope.len_chars();
    };
    let line_end = line
        .chars_at(line.len_chars())
        .reversed()
        .take_while(|char| matches!(char, '\n' | '\r'))
        .count();
    let column = (position.column as usize).min(line.len_utf16_cu() - line_end);
    rope.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
}

/// The changed lines, each run narrowed to the characters that differ.
fn differences(old: &str, new: &str) -> Vec<[Range<usize>; 2]> {
    let lines = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let deadline = Instant::now() + Duration::from_millis(20);
    let operations = similar::capture_diff_slices_deadline(
        similar::Algorithm::Myers,
        &lines[0],
        &lines[1],
        Some(deadline),
    );
    let (mut found, mut ends) = (Vec::new(), [0, 0]);
    for operation in operations {
        let (tag, old_lines, new_lines) = operation.as_tag_tuple();
        let starts = ends;
        ends[0] += lines[0][old_lines]
            .iter()
            .map(|line| line.len())
            .sum::<usize>();
        ends[1] += lines[1][new_lines]
            .iter()
            .map(|line| line.len())
            .sum::<usize>();
        if tag != similar::DiffTag::Equal {
            let (old, new) = (&old[starts[0]..ends[0]], &new[starts[1]..ends[1]]);
            let prefix = common_length(old.chars(), new.chars());
            let suffix = common_length(old[prefix..].chars().rev(), new[prefix..].chars().rev());
            found.push([0, 1].map(|side| starts[side] + prefix..ends[side] - suffix));
        }
    }
    found
}

fn common_length(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b)
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum()
}
