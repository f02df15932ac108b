//! What the notes say must never be written.

use serde::Serialize;

use super::model::{Note, RuleKind};
use super::read::ANTI_PATTERN_TAG;
use super::read::markup::{Markup, Outline, plain};
use super::read::text::{Text, squash};
use super::set::NoteSet;
use crate::files::Source;
use crate::files::paths::file_name;

const HEADINGS: &[&str] = &[
    "antipatterns",
    "antipattern",
    "dont",
    "donts",
    "donot",
    "avoid",
];

#[derive(Debug, Clone, Serialize)]
pub struct AntiPattern {
    pub text: String,
    /// The id of the note that has it; simplegraph also keeps them as loose bullets.
    pub note: Option<String>,
    pub path: String,
    pub line: u32,
}

impl NoteSet {
    /// From notes in force: those tagged `anti-pattern`, the bullets under a heading such as
    /// `Anti-patterns` or `Don't`, and the invariants that forbid a pattern or an import.
    pub fn anti_patterns(&self, source: &dyn Source) -> Vec<AntiPattern> {
        let mut found = Vec::new();
        for (path, notes) in self
            .files
            .iter()
            .filter(|(path, _)| file_name(path) == "anti_patterns.md")
        {
            if let Ok(file) = self.text_of(source, path) {
                let loose = 0..notes.first().map_or(file.text.len(), |it| {
                    it.span.range().start.min(file.text.len())
                });
                let bullets = bullets(Markup::Markdown, &file.text, loose).into_iter();
                found.extend(bullets.map(|(text, line)| AntiPattern {
                    text,
                    note: None,
                    path: path.to_string(),
                    line,
                }));
            }
        }
        for note in self.iter().filter(|note| self.governs(note)) {
            let of_note = |(text, line)| AntiPattern {
                text,
                note: Some(note.id.clone()),
                path: note.path.clone(),
                line,
            };
            found.extend(stated_in(note).into_iter().map(of_note));
        }
        found
    }
}

fn stated_in(note: &Note) -> Vec<(String, u32)> {
    let mut found = Vec::new();
    if note
        .tags
        .iter()
        .any(|tag| squash(tag) == squash(ANTI_PATTERN_TAG))
    {
        let text = format!("{}: {}", note.title.value, note.summary);
        found.push((
            text.trim_end_matches([':', ' ']).to_owned(),
            note.title.line,
        ));
    }
    let sections = note
        .sections
        .iter()
        .filter(|it| HEADINGS.contains(&squash(&it.heading.value).as_str()));
    found.extend(
        sections.flat_map(|section| bullets(note.markup(), &note.text, section.body.range())),
    );
    let forbids = |kind| {
        matches!(
            kind,
            RuleKind::ForbidPattern | RuleKind::ForbidImport | RuleKind::ForbidText
        )
    };
    let invariants = note
        .invariants
        .iter()
        .filter(|it| it.rules.iter().any(|rule| forbids(rule.kind)));
    found.extend(invariants.map(|it| (it.text.value.clone(), it.text.line)));
    found
}

fn bullets(markup: Markup, written: &str, range: std::ops::Range<usize>) -> Vec<(String, u32)> {
    let text = Text::new(written);
    let outline = Outline::new(markup, &text, std::slice::from_ref(&range));
    let items = outline.blocks.iter().filter(|block| block.is_item);
    items
        .map(|item| {
            (
                plain(markup, &written[item.range.clone()]),
                text.line(item.range.start),
            )
        })
        .collect()
}
