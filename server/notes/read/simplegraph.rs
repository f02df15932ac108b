//! Reads simplegraph, which keeps many notes to a file, each under a `## NODE: ID` heading.

use std::ops::Range;

use super::Reader;
use super::markup::{Markup, Outline, plain};
use super::summary::shorten;
use super::text::{Text, one_line, squash};
use super::topic::Topic;
use super::yaml::{Entry, Node};
use crate::files::paths::{file_name, parent};
use crate::notes::vocabulary::relation_name;
use crate::notes::{Kind, Located, Note, Section, Severity, Status, paths};
use crate::syntax::Span;

const MAX_SUMMARY_CHARACTERS: usize = 400;

pub(super) fn read(text: &Text, start: usize, blank: &Note) -> Vec<Note> {
    let whole = start..text.all.len();
    let outline = Outline::new(Markup::Markdown, text, std::slice::from_ref(&whole));
    let headings: Vec<(&Section, &str)> =
        outline.sections.iter().filter_map(node_heading).collect();
    let starts = headings
        .iter()
        .skip(1)
        .map(|(next, _)| next.span.start as usize);
    let ends = starts.chain([text.all.len()]);
    let mut keys = rustc_hash::FxHashSet::default();
    let notes = headings.iter().zip(ends).map(|(&(section, id), end)| {
        let mut key = format!("{}#{id}", blank.path);
        if !keys.insert(key.clone()) {
            key = format!("{key}@{}", section.heading.line);
        }
        let note = Note {
            key,
            id: id.to_owned(),
            span: Span::from(section.span.start as usize..end),
            body_start: section.body.start.min(end as u32),
            title: text.narrow(&section.heading, id),
            kind: Kind::parse(paths::stem(&blank.path)).unwrap_or(blank.kind),
            ..blank.clone()
        };
        let is_resolved =
            section.heading.value.contains('✅') || file_name(parent(&blank.path)) == "archive";
        Reader::new(text, &outline, note).read_node(is_resolved)
    });
    notes.collect()
}

fn node_heading(section: &Section) -> Option<(&Section, &str)> {
    let id = section
        .heading
        .value
        .strip_prefix("NODE:")?
        .split_whitespace()
        .next()?
        .trim_end_matches('✅');
    (section.level == 2).then_some((section, id))
}

impl Reader<'_> {
    fn read_node(mut self, is_resolved: bool) -> Note {
        let body = self.note.body_start as usize..self.note.span.end as usize;
        let mut entries = self.node_fields(body);
        let edges = entries
            .iter()
            .position(|entry| squash(&entry.key.value) == "edges");
        let edges = edges.map(|at| entries.remove(at));
        self.entries = entries;
        self.read_fields();
        if let Some(edges) = edges {
            self.read_edge_bullets(edges);
        }
        if is_resolved {
            self.note.status = Status::Resolved;
        }
        let priority = self.entry("priority").and_then(Node::text);
        self.note.enforcement = priority
            .and_then(|it| Severity::parse(&it.value))
            .unwrap_or_default();
        for key in ["summary", "rootcause"] {
            let prose = self
                .entry(key)
                .map(|node| node.range.clone())
                .unwrap_or_default();
            self.read_links(prose.clone());
            self.read_mentions(prose.clone());
            self.add_passage(prose, Topic::Summary);
        }
        if let Some(summary) = self.entry("summary").and_then(Node::text).cloned() {
            self.note.summary = node_summary(&summary.value);
            if self.note.kind == Kind::Invariant {
                self.add_sentence(summary);
            }
        }
        self.note.passages.sort_by_key(|it| it.span);
        self.finish()
    }

    /// A `**Name:** value` field runs to the next field, rule or heading.
    fn node_fields(&self, body: Range<usize>) -> Vec<Entry> {
        let mut fields: Vec<(Located, Range<usize>)> = Vec::new();
        let mut is_open = false;
        for line in self.text.lines(body) {
            let place = self.text.range_of(line);
            let field = line
                .strip_prefix("**")
                .and_then(|rest| rest.split_once(":**").or_else(|| rest.split_once("**:")));
            if self.outline.is_opaque(place.start) {
                continue;
            } else if let Some((key, value)) = field {
                fields.push((self.text.locate(key), self.text.range_of(value)));
                is_open = true;
            } else if line.trim_end() == "---" || line.starts_with('#') {
                is_open = false;
            } else if let Some((key, value)) = fields.last_mut().filter(|_| is_open) {
                is_open = ["summary", "rootcause", "evidence"]
                    .contains(&squash(&key.value).as_str())
                    || !line.trim().is_empty();
                value.end = place.end;
            }
        }
        let entries = fields.into_iter().map(|(key, value)| {
            let mut node = Node::plain(self.text.locate(self.text.all[value].trim()));
            if node.text().is_some_and(|it| it.value == "_(none)_") {
                node.value = super::yaml::Value::Null;
            }
            Entry { key, node }
        });
        entries.collect()
    }

    /// Each bullet is `- TYPE → ID, ID: reason`.
    fn read_edge_bullets(&mut self, edges: Entry) {
        for line in self.text.lines(edges.node.range.clone()) {
            let Some((label, rest)) = line.split_once('→').or_else(|| line.split_once("->"))
            else {
                continue;
            };
            let ids = rest
                .split([':', '(', '—'])
                .next()
                .unwrap_or(rest)
                .split([',', ' ', '`']);
            let is_id = |word: &&str| {
                word.starts_with(char::is_alphanumeric)
                    && (!word.contains(char::is_lowercase)
                        || word.contains(char::is_numeric)
                        || rest.trim() == *word)
            };
            for id in ids.filter(is_id) {
                self.relate(relation_name(label), self.text.locate(id));
            }
        }
        self.note.fields.push(crate::notes::Field {
            key: edges.key,
            value: edges.node.text().map(|it| one_line(&it.value)).into(),
            value_span: Span::from(edges.node.range),
        });
    }
}

/// The opening sentences, and the latest correction, without which they would mislead.
fn node_summary(written: &str) -> String {
    let mut parts = written.split('⚠');
    let opening = shorten(
        &plain(Markup::Markdown, parts.next().unwrap_or(written)),
        MAX_SUMMARY_CHARACTERS,
    );
    match parts.next_back() {
        Some(correction) => format!(
            "{opening} ⚠ {}",
            shorten(&plain(Markup::Markdown, correction), MAX_SUMMARY_CHARACTERS)
        ),
        None => opening,
    }
}
