//! Reads a status as people write it: `accepted; supersedes ADR-0045`, `✅ **Accepted** (2024)`.
//!
//! Only the opening words state the status. What follows may say "superseded" of one part only, or
//! of another note.

use std::ops::Range;

use super::Reader;
use super::markup::{Inline, pieces, without_comment};
use super::relations::{is_filler, speaks_of_a_part, without_history};
use super::topic::Topic;
use crate::files::paths::file_name;
use crate::notes::layout::NOTES_FOLDER;
use crate::notes::paths::collection_of;
use crate::notes::vocabulary::{SUPERSEDED_BY, of_a_part, relation_name};
use crate::notes::{Field, Format, Located, Section, Status};
use crate::syntax::Span;

/// A status that a line opens with.
#[derive(Debug, Clone)]
pub(in crate::notes) struct Stated {
    pub status: Status,
    /// The words that state it, in lower case.
    pub words: String,
    /// The line says nothing else but a date or a successor.
    stands_alone: bool,
}

pub(in crate::notes) fn status_section(sections: &[Section]) -> Option<&Section> {
    sections
        .iter()
        .find(|it| Topic::of(&it.heading.value) == Topic::Status)
}

impl Reader<'_> {
    /// Reads the value of a `status` key.
    pub(super) fn read_status(&mut self, written: &Located) {
        let unknown = match self.note.format {
            Format::Log4brains => Status::Proposed,
            _ => Status::Accepted,
        };
        let stated = self.stated_in(&written.value);
        self.note.status = stated.map_or(unknown, |it| it.status);
        // A template's `{accepted | superseded by ADR-5}` names no successor.
        if !written.value.starts_with('{') {
            self.read_links(written.span.range());
            self.read_named_successor(written);
        }
    }

    /// Reads a status that has no key: a `Status` section, a notice at the top, or a folder's name.
    pub(super) fn read_status_elsewhere(&mut self) {
        let section = status_section(&self.outline.sections);
        let found = section.and_then(|section| self.status_under(section));
        if self.note.field("status").is_some() {
            return;
        }
        if section.is_some() && self.note.format == Format::Native {
            self.note.format = Format::Nygard;
        }
        match section.zip(found) {
            Some((section, (status, line))) => {
                self.note.status = status;
                self.note.fields.push(Field {
                    key: self.text.at(section.heading.span.range(), "status"),
                    value: line.value.as_str().into(),
                    value_span: line.span,
                });
                self.read_named_successor(&line);
            }
            None => self.note.status = self.retired_by_notice().unwrap_or(self.note.status),
        }
    }

    /// The status is the section's first line, or a later one that is only a status.
    fn status_under(&mut self, section: &Section) -> Option<(Status, Located)> {
        let next = self
            .outline
            .sections
            .iter()
            .find(|it| it.span.start > section.span.start);
        let body =
            section.body.start as usize..next.map_or(section.body.end, |it| it.span.start) as usize;
        let heading = section.heading.span.slice(self.text.all);
        let in_heading = heading
            .split_once([':', '：'])
            .map(|(_, rest)| (true, rest.trim()));
        let mut lines = Vec::from_iter(in_heading);
        for block in self.outline.blocks_in(body) {
            self.metadata_blocks.insert(block.range.start);
            let numbered = self.text.lines(block.range.clone()).enumerate();
            lines.extend(numbered.map(|(number, line)| (number == 0, without_comment(line))));
        }
        let mut found = None;
        for (opens_block, line) in lines {
            let Some(stated) = self.stated_in(line) else {
                continue;
            };
            let is_first = found.is_none() && opens_block;
            let is_wrapped = !opens_block && line.trim_start().starts_with(char::is_lowercase);
            if is_first || (!is_wrapped && self.is_whole(&stated, self.text.range_of(line))) {
                found = Some((stated.status, self.text.locate(line)));
            }
        }
        found
    }

    /// The words of a link to the successor are its title, and say nothing of this note.
    fn stated_in(&self, line: &str) -> Option<Stated> {
        let is_later_link = |(piece, inline): &(&str, Inline)| {
            matches!(inline, Inline::Link { .. }) && !line.starts_with(piece)
        };
        let links = pieces(self.markup, line).filter(is_later_link).take(3);
        stated(&self.plain(&links.fold(line.to_owned(), |line, (link, _)| line.replace(link, ""))))
    }

    /// Whether a line that stands after others is about the whole note.
    fn is_whole(&self, stated: &Stated, line: Range<usize>) -> bool {
        stated.stands_alone
            && (stated.status != Status::Superseded || self.names_a_successor(line).unwrap_or(true))
    }

    /// `> **Deprecated**` under the title, `(Superseded)` in it, or a folder such as `superseded/`.
    fn retired_by_notice(&self) -> Option<Status> {
        let mut blocks = self
            .outline
            .blocks_in(0..self.opening_end)
            .iter()
            .filter(|it| !it.is_item);
        let notice = blocks.next().and_then(|block| {
            let stated = self.stated_in(&self.text.all[block.range.clone()])?;
            self.is_whole(&stated, block.range.clone())
                .then_some(stated.status)
        });
        let in_title = || {
            let (_, marked) = self.note.title.value.rsplit_once(['(', '['])?;
            stated(marked.split([')', ']']).next()?)
                .filter(|it| it.stands_alone)
                .map(|it| it.status)
        };
        let by_folder = || {
            let folder =
                Some(collection_of(&self.note.path)).filter(|it| !it.starts_with(NOTES_FOLDER))?;
            Status::parse(file_name(folder).trim_start_matches(['_', '.']))
        };
        let is_record = matches!(
            self.note.format,
            Format::Native | Format::Nygard | Format::Madr
        );
        notice
            .or_else(in_title)
            .or_else(by_folder)
            .filter(|it| it.is_retired() && is_record)
    }

    /// `superseded by use-postgres`, where the successor has no number and no link.
    fn read_named_successor(&mut self, written: &Located) {
        if let Some((label, target)) = written.value.trim().rsplit_once(' ')
            && relation_name(label) == SUPERSEDED_BY
            && target.contains(char::is_alphanumeric)
            && self.references_in(written.span.range()).is_empty()
        {
            let target = self
                .text
                .narrow(written, target.trim_matches(['`', '.', '[', ']', '#']));
            self.relate(SUPERSEDED_BY.to_owned(), target);
        }
    }

    /// A note whose own status is "superseded" is so as a whole, whatever reason the line gives.
    pub(super) fn settle_successor(&mut self) {
        let line = self
            .note
            .field("status")
            .map_or(Span::default(), |it| it.value_span);
        let first = self
            .note
            .relations
            .iter_mut()
            .find(|it| line.contains(it.target.span));
        if let Some(relation) = first.filter(|it| it.name == of_a_part(SUPERSEDED_BY))
            && self.note.status == Status::Superseded
        {
            SUPERSEDED_BY.clone_into(&mut relation.name);
        }
    }
}

/// The status that a line of plain words opens with.
pub(in crate::notes) fn stated(line: &str) -> Option<Stated> {
    // A template's `{proposed | accepted}`, and an option that is not ticked.
    if line.matches('|').count() > 1 || line.starts_with('{') || line.starts_with("[ ]") {
        return None;
    }
    // In `~~Accepted~~ Superseded` and `Proposed → Accepted`, the last counts.
    let line = without_history(line).rsplit("~~").next().unwrap_or(line);
    let latest = line.rsplit_once('→').or_else(|| line.rsplit_once("->"));
    if let Some(latest) = latest.and_then(|(_, rest)| opening_status(rest)) {
        return Some(latest);
    }
    opening_status(line.trim_start_matches("[x]").trim_start_matches("[X]"))
}

fn opening_status(line: &str) -> Option<Stated> {
    let lower = line.to_lowercase();
    let words = lower
        .split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty());
    let is_preamble = |word: &&str| is_filler(word) || Topic::exactly(word) == Some(Topic::Status);
    let words: Vec<&str> = words.skip_while(is_preamble).take(4).collect();
    let phrases = (1..=words.len().min(3))
        .rev()
        .map(|count| (count, words[..count].join(" ")));
    // Chinese, Japanese and Korean add endings with no blank before them.
    let unspaced = words
        .first()
        .filter(|it| it.starts_with(|it: char| it >= '\u{3000}'));
    let stems = unspaced.into_iter().flat_map(|word| {
        word.char_indices()
            .rev()
            .map(|(at, _)| (1, word[..at].to_owned()))
    });
    let (count, phrase, status) = phrases.chain(stems).find_map(|(count, phrase)| {
        let status = Status::parse(&phrase)?;
        Some((count, phrase, status))
    })?;
    let sentence = lower
        .split(';')
        .next()
        .and_then(|it| it.split(". ").next())
        .unwrap_or(&lower);
    if matches!(status, Status::Superseded | Status::Deprecated) && is_limited(sentence) {
        return None;
    }
    let next = words.get(count).copied().unwrap_or_default();
    let names_successor = relation_name(&format!("{phrase} {next}")) == SUPERSEDED_BY;
    Some(Stated {
        status,
        words: phrase,
        stands_alone: matches!(next, "" | "on") || names_successor,
    })
}

/// After a dash or a colon comes a reason, in which "only" or "part" may be said of anything.
fn is_limited(sentence: &str) -> bool {
    let (claim, reason) = sentence
        .split_once(['—', '–', ':'])
        .unwrap_or((sentence, ""));
    let is_short = reason.split_whitespace().count() <= 5;
    speaks_of_a_part(claim) || (is_short && speaks_of_a_part(reason))
}
