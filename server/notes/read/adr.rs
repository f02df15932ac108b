//! Reads what ADR tools write at the top of a record: a numbered title, then metadata as lines
//! (`Date: ...`), as a list (MADR 2, log4brains), as a table or as `:key: value` attributes.

use std::ops::Range;

use super::Reader;
use super::markup::{Block, Markup, without_comment};
use super::text::{one_line, squash};
use super::topic::Topic;
use super::yaml::{Entry, Node};
use crate::notes::names::closest;
use crate::notes::vocabulary::{known_inverse, relation_name};
use crate::notes::{Drift, Format, Located, Section, Severity, names};

/// The keys that mark a line as metadata; a paragraph may also begin with words and a colon.
const KEYS: &[&str] = &[
    "status",
    "summary",
    "reviewed",
    "aliases",
    "date",
    "created",
    "creationdate",
    "lastupdate",
    "datum",
    "fecha",
    "data",
    "日付",
    "日期",
    "updated",
    "lastupdated",
    "deciders",
    "decisionmakers",
    "consulted",
    "informed",
    "author",
    "authors",
    "owner",
    "tags",
    "technicalstory",
    "appliesto",
    "symbols",
    "packages",
    "notanchors",
    "enforcement",
    "drift",
    "recurrences",
    "kind",
    "scope",
    "tickets",
];

impl<'a> Reader<'a> {
    pub(super) fn read_title(&mut self) {
        let title = self.title_section();
        let mut others = self.outline.sections.iter().filter(|&it| Some(it) != title);
        let first = others.find(|it| squash(&it.heading.value) != "metadata");
        self.opening_end = first.map_or(self.text.all.len(), |it| it.span.start as usize);
        if let Some(section) = title {
            self.title_start = Some(section.heading.span.range().start);
            self.set_title(&section.heading);
        } else if let Some(block) = self.block_under("title") {
            self.metadata_blocks.insert(block.range.start);
            self.set_title(&self.text.locate(&self.text.all[block.range.clone()]));
        } else if let Some(block) = self.outline.blocks_in(0..self.opening_end).first() {
            // A title that lacks its mark.
            let line = &self.text.all[block.range.clone()];
            if line.starts_with("ADR-") && !line.contains('\n') && !line.ends_with('.') {
                self.metadata_blocks.insert(block.range.start);
                self.set_title(&self.text.locate(line));
            }
        }
    }

    fn block_under(&self, heading: &str) -> Option<&'a Block> {
        let section = self
            .outline
            .sections
            .first()
            .filter(|it| squash(&it.heading.value) == heading)?;
        self.outline.blocks_in(section.body.range()).first()
    }

    /// The first heading of the top level, unless it is one of several such as `Context` and
    /// `Decision`. With none, a first heading that starts with a record's number, or stands
    /// right above the context.
    fn title_section(&self) -> Option<&'a Section> {
        let sections = &self.outline.sections;
        let is_part = |it: &Section| Topic::exactly(&it.heading.value).is_some();
        let mut top = sections.iter().filter(|it| it.level == 1);
        match top.next() {
            Some(first) => Some(first).filter(|it| !is_part(it) || top.next().is_none()),
            None => {
                let is_numbered = |it: &&Section| {
                    names::leading_serial(&it.heading.value).is_some_and(|it| it.len() > 2)
                };
                let is_above_context = |it: &Section| {
                    let next = sections.get(1).map(|it| Topic::exactly(&it.heading.value));
                    next == Some(Some(Topic::Context))
                        && it.body.slice(self.text.all).trim().is_empty()
                };
                sections
                    .first()
                    .filter(|it| is_numbered(it) || is_above_context(it))
                    .filter(|it| !is_part(it))
            }
        }
    }

    /// Sets the title, without the record number that it may start with.
    pub(super) fn set_title(&mut self, written: &Located) {
        let title = written.value.trim();
        let bold = title
            .strip_prefix("**")
            .and_then(|it| it.strip_suffix("**"));
        let title = bold.filter(|it| !it.contains("**")).unwrap_or(title);
        let numbered = title.strip_prefix('[').unwrap_or(title);
        let rest = names::leading_serial(numbered).and_then(|serial| {
            let rest = numbered.strip_prefix(serial)?;
            let is_named = serial.starts_with(char::is_alphabetic) && !serial.contains(' ')
                || squash(serial).starts_with("adr");
            let words = rest.trim_start_matches(['.', ':', '：', ']', '-', '–', '—', ' ']);
            let is_set_off = rest.len() - words.len() > 1 || (is_named && rest.starts_with(' '));
            let is_own = is_named || !serial.contains(char::is_alphabetic);
            (is_set_off && is_own && !words.is_empty()).then_some(words)
        });
        self.note.title = self.text.narrow(written, rest.unwrap_or(title));
        self.note.title.value = match self.markup {
            Markup::Rst => self.plain(&self.note.title.value),
            _ => one_line(&self.note.title.value),
        };
    }

    pub(super) fn read_adr_metadata(&mut self) {
        let top = 0..self.opening_end;
        let had_frontmatter = !self.entries.is_empty();
        self.read_attributes(top.clone());
        self.read_metadata_lines(top.clone());
        self.read_metadata_tables(top);
        for Entry { key, .. } in &mut self.entries {
            if Topic::exactly(&key.value) == Some(Topic::Status) {
                "status".clone_into(&mut key.value);
            }
        }
        let mut headings = self
            .outline
            .sections
            .iter()
            .map(|it| squash(&it.heading.value));
        let is_madr = (!had_frontmatter && self.entry("status").is_some())
            || headings.any(|it| it == "decisionoutcome");
        if is_madr && self.note.format == Format::Native {
            self.note.format = Format::Madr;
        }
    }

    fn read_attributes(&mut self, top: Range<usize>) {
        let attributes = self.outline.attributes.iter().cloned();
        for (key, value) in attributes.filter(|(key, _)| top.contains(&key.start)) {
            self.add_entry(&self.text.all[key], &self.text.all[value]);
        }
    }

    fn read_metadata_lines(&mut self, top: Range<usize>) {
        for block in self.outline.blocks_in(top) {
            let mut is_open = false;
            for line in self.text.lines(block.range.clone()) {
                let pairs = self.pairs_in(line);
                if pairs.is_empty() && !is_open {
                    break;
                }
                for (key, value) in pairs {
                    is_open |= self.add_metadata(key, value);
                }
            }
            if is_open {
                self.metadata_blocks.insert(block.range.start);
            }
        }
    }

    /// The `Key: value` of a line, or each of `Status: accepted · Date: 2024-01-05`.
    fn pairs_in(&self, line: &'a str) -> Vec<(&'a str, &'a str)> {
        let pair = |text: &'a str| {
            let (key, value) = text.split_once([':', '：'])?;
            // Two colons make a relation, except in AsciiDoc's lists of terms.
            let value = match value.strip_prefix(':') {
                Some(value) => (self.markup == Markup::AsciiDoc).then_some(value)?,
                None => value,
            };
            let marks = key
                .trim_start_matches(['>', ' '])
                .bytes()
                .take_while(|it| b"*_".contains(it))
                .count();
            let is_closed_after = marks > 0 && !key.ends_with(['*', '_']);
            Some((
                key,
                if is_closed_after {
                    value.trim_start_matches(['*', '_'])
                } else {
                    value
                },
            ))
        };
        let parts: Option<Vec<_>> = line.split(['·', '|', '•']).map(pair).collect();
        parts.unwrap_or_else(|| Vec::from_iter(pair(line)))
    }

    /// A table has a key and its value to a row, or its keys in the head and one row of values.
    fn read_metadata_tables(&mut self, top: Range<usize>) {
        let all = self.text.all;
        for rows in &self.outline.tables {
            let pairs: Vec<(&Range<usize>, &Range<usize>)> = match rows.as_slice() {
                [keys, values] if keys.len() > 2 => keys.iter().zip(values).collect(),
                _ => rows
                    .iter()
                    .filter_map(|row| row.first().zip(row.get(1)))
                    .collect(),
            };
            for (key, value) in pairs
                .into_iter()
                .filter(|(key, _)| top.contains(&key.start))
            {
                if self.add_metadata(&all[key.clone()], &all[value.clone()]) {
                    self.metadata_blocks.extend([key.start, value.start]);
                }
            }
        }
    }

    /// Whether the key is one that marks metadata, and so was added.
    fn add_metadata(&mut self, key: &str, value: &str) -> bool {
        let key = key.trim_matches(['*', '_', ':', '>', ' ', '\t']);
        let is_known = Topic::exactly(key) == Some(Topic::Status)
            || KEYS.contains(&squash(key).as_str())
            || known_inverse(&relation_name(key)).is_some();
        if is_known && !is_remark(key, value) {
            self.add_entry(key, value);
        }
        is_known
    }

    fn add_entry(&mut self, key: &str, value: &str) {
        let key = self.text.locate(key);
        let node = Node::plain(self.text.locate(without_comment(value)));
        self.entries.push(Entry { key, node });
    }
}

/// Teams use some of our keys as labels for their own words: `Applies to: all services`.
fn is_remark(key: &str, value: &str) -> bool {
    let value = without_comment(value);
    let is_unlike = |words: &[&str]| closest(value, words.iter().copied()).is_none();
    match squash(key).as_str() {
        "appliesto" | "symbols" | "packages" | "notanchors" => {
            !value.contains('`') && value.split(',').any(|it| it.trim().contains(' '))
        }
        "enforcement" => {
            Severity::parse(value).is_none() && is_unlike(&["blocking", "warning", "advisory"])
        }
        "drift" => Drift::parse(value).is_none() && is_unlike(&["warning", "info"]),
        _ => false,
    }
}
