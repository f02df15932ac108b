//! Chosen lines of one file, numbered, with a mark wherever lines are left out.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::tokens;
use crate::syntax::Span;

/// Ends a line after which others are left out.
pub(crate) const OMISSION: &str = " …";

/// A file's text by line; lines start at 1.
#[derive(Clone)]
pub(crate) struct Lines {
    text: Arc<str>,
    spans: Arc<[Span]>,
}

impl Lines {
    pub(crate) fn new(text: Arc<str>) -> Self {
        let mut start = 0;
        let span = |line: &str| {
            start += line.len();
            Span::new(start - line.len(), start)
        };
        Self {
            spans: text.split_inclusive('\n').map(span).collect(),
            text,
        }
    }

    pub(crate) fn count(&self) -> u32 {
        self.spans.len() as u32
    }

    /// Without its line end; empty past the end of the file.
    pub(crate) fn get(&self, number: u32) -> &str {
        let span = self.spans.get((number as usize).wrapping_sub(1));
        span.map_or("", |span| {
            span.slice(&self.text).trim_end_matches(['\r', '\n'])
        })
    }

    pub(crate) fn is_blank(&self, number: u32) -> bool {
        self.get(number).trim().is_empty()
    }

    /// Whether a reader who skips these lines misses anything.
    pub(crate) fn has_text(&self, mut numbers: RangeInclusive<u32>) -> bool {
        numbers.any(|number| !self.is_blank(number))
    }

    /// `12\tcode`, cut to `width` characters.
    pub(crate) fn numbered(&self, number: u32, width: usize) -> String {
        let line = self.get(number);
        match line.char_indices().nth(width) {
            None => format!("{number}\t{line}"),
            Some((end, _)) => format!(
                "{number}\t{} [+{} characters]",
                &line[..end],
                line[end..].chars().count()
            ),
        }
    }

    /// The ascending `numbers` as rows, marking each omission up to the line `last`.
    pub(crate) fn rows(&self, numbers: &[u32], last: u32, width: usize) -> Vec<String> {
        let nexts = numbers.iter().skip(1).copied().chain([last + 1]);
        let row = |(&number, next): (&u32, u32)| {
            let mark = if self.has_text(number + 1..=next - 1) {
                OMISSION
            } else {
                ""
            };
            self.numbered(number, width) + mark
        };
        numbers.iter().zip(nexts).map(row).collect()
    }
}

/// Lines picked from several files within a budget. Files keep the order of their first pick.
pub(crate) struct Excerpts<'a> {
    files: Vec<(&'a str, &'a Lines, BTreeSet<u32>)>,
    left: usize,
}

impl<'a> Excerpts<'a> {
    const WIDTH: usize = 200;

    pub(crate) fn new(budget: usize) -> Self {
        Self {
            files: Vec::new(),
            left: budget,
        }
    }

    pub(crate) fn left(&self) -> usize {
        self.left
    }

    pub(crate) fn has(&self, path: &str, number: u32) -> bool {
        self.files
            .iter()
            .any(|(known, _, picked)| *known == path && picked.contains(&number))
    }

    /// Picks all of the lines, unless that would leave fewer tokens than `reserve`.
    pub(crate) fn pick(
        &mut self,
        path: &'a str,
        lines: &'a Lines,
        numbers: impl IntoIterator<Item = u32>,
        reserve: usize,
    ) -> bool {
        let place = self.files.iter().position(|(known, ..)| *known == path);
        let before = place.map(|at| self.files[at].2.clone()).unwrap_or_default();
        let fresh: BTreeSet<u32> = numbers
            .into_iter()
            .filter(|number| !before.contains(number) && !lines.is_blank(*number))
            .collect();
        if fresh.is_empty() {
            return true;
        }
        let after = &before | &fresh;
        let heading = if place.is_none() { tokens(path) + 1 } else { 0 };
        let rows: usize = fresh
            .iter()
            .map(|&number| tokens(&lines.numbered(number, Self::WIDTH)) + 1)
            .sum();
        let cost = heading + rows + mark_tokens(lines, &after);
        match (self.left + mark_tokens(lines, &before)).checked_sub(cost) {
            Some(left) if left >= reserve => self.left = left,
            _ => return false,
        }
        match place {
            Some(at) => self.files[at].2 = after,
            None => self.files.push((path, lines, after)),
        }
        true
    }

    /// Each file's path, then its rows.
    pub(crate) fn rows(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|(path, lines, picked)| {
            let numbers: Vec<u32> = picked.iter().copied().collect();
            std::iter::once((*path).to_owned()).chain(lines.rows(
                &numbers,
                lines.count(),
                Self::WIDTH,
            ))
        })
    }
}

fn mark_tokens(lines: &Lines, picked: &BTreeSet<u32>) -> usize {
    let nexts = picked.iter().skip(1).copied().chain([lines.count() + 1]);
    let marks = picked
        .iter()
        .zip(nexts)
        .filter(|&(&number, next)| lines.has_text(number + 1..=next - 1));
    marks.count() * tokens(OMISSION)
}
