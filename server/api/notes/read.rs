//! The note side of `read`: a note whole, one section of it, its outline, or its contract.

use anyhow::Result;
use serde::Serialize;

use super::card::Card;
use crate::api::{Answer, Page, tokens};
use crate::notes::vocabulary::{NOTE_KEYS, known_inverse, relation_name};
use crate::notes::{Lookup, Note, NoteSet};
use crate::workspace::Snapshot;

/// Other tools' keys for what a card or the relations already say.
const COVERED_KEYS: &[&str] = &[
    "type",
    "category",
    "label",
    "priority",
    "files",
    "paths",
    "relations",
    "description",
    "updated",
    "updated_at",
    "updated_by",
    "lastupdated",
    "regressed_n_times",
];

#[derive(Debug, Serialize)]
pub(crate) struct NoteReading {
    #[serde(flatten)]
    card: Card,
    #[serde(flatten)]
    view: NoteContent,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum NoteContent {
    Text {
        text: String,
        sections: Vec<Heading>,
    },
    Outline {
        sections: Vec<Heading>,
    },
    Contract {
        fields: serde_json::Map<String, serde_json::Value>,
        relations: Vec<Related>,
        dependents: Vec<Related>,
        verify: Vec<String>,
    },
}

#[derive(Debug, Serialize)]
struct Heading {
    heading: String,
    level: u8,
    line: u32,
}

#[derive(Debug, Serialize)]
struct Related {
    #[serde(rename = "type")]
    relation: String,
    id: String,
    title: String,
}

/// Whether a target of `read`, `map` or `path` is the id, alias, title or path of a note.
pub(crate) fn names_note(snapshot: &Snapshot, target: &str) -> bool {
    let notes = snapshot.notes();
    // Another file may have a note's name in another folder.
    let is_other_file = notes.get(target).is_none() && snapshot.source().contains(target);
    !is_other_file && !matches!(notes.resolve(target, ""), Lookup::Missing)
}

/// Reads the note that `target` names. `mode` is `contract`, `map` or `signatures` for its
/// outline, or else any word for its text.
pub(crate) fn read_note(
    snapshot: &Snapshot,
    target: &str,
    mode: &str,
    section: Option<&str>,
) -> Result<NoteReading> {
    let notes = snapshot.notes();
    let note = notes.named(target)?;
    let in_target = target
        .rsplit_once('#')
        .map(|(_, heading)| heading)
        .filter(|_| notes.get(target).is_none());
    let headings = note.sections.iter().map(|it| Heading {
        heading: it.heading.value.clone(),
        level: it.level,
        line: it.heading.line,
    });
    let view = match (mode, section.or(in_target)) {
        (_, Some(heading)) => NoteContent::Text {
            text: section_text(note, heading)?.trim_end().to_owned(),
            sections: Vec::new(),
        },
        ("contract", None) => contract(notes, note),
        ("map" | "signatures", None) => NoteContent::Outline {
            sections: headings.collect(),
        },
        (_, None) => NoteContent::Text {
            text: note.slice(note.span).trim_end().to_owned(),
            sections: headings.collect(),
        },
    };
    Ok(NoteReading {
        card: Card::new(notes, note),
        view,
    })
}

/// A note with no headings, such as simplegraph's, has fields in their place.
fn section_text<'a>(note: &'a Note, heading: &str) -> Result<&'a str> {
    match (note.section_named(heading), note.field(heading)) {
        (Ok(section), _) => Ok(note.slice(section.span)),
        (Err(_), Some(field)) => Ok(note.slice(field.value_span)),
        (Err(error), None) => Err(error),
    }
}

fn contract(notes: &NoteSet, note: &Note) -> NoteContent {
    let is_covered = |key: &str| {
        let key = key.to_lowercase();
        NOTE_KEYS.iter().any(|it| it.0 == key)
            || COVERED_KEYS.contains(&key.as_str())
            || known_inverse(&relation_name(&key)).is_some()
    };
    let fields = note
        .fields
        .iter()
        .filter(|field| !is_covered(&field.key.value) && !field.value.is_null());
    let (dependents, relations): (Vec<_>, Vec<_>) = notes
        .neighbours(note)
        .into_iter()
        .partition(|it| it.points_out == Some(false));
    let related = |all: Vec<crate::notes::Neighbour>| {
        let related = all.into_iter().map(|it| Related {
            relation: it.relation,
            id: it.note.id.clone(),
            title: it.note.title.value.clone(),
        });
        related.collect()
    };
    NoteContent::Contract {
        fields: fields
            .map(|field| (field.key.value.clone(), field.value.clone()))
            .collect(),
        relations: related(relations),
        dependents: related(dependents),
        verify: note
            .verify_blocks
            .iter()
            .map(|block| block.value.clone())
            .collect(),
    }
}

impl Answer for NoteReading {
    fn render(&self, page: &mut Page) {
        page.line(format!("{} ({})", self.card.headline(), self.card.path));
        match &self.view {
            NoteContent::Text { text, sections } => {
                if tokens(text) > page.remaining() && sections.len() > 1 {
                    let names: Vec<&str> = sections
                        .iter()
                        .filter(|it| it.level == 2)
                        .map(|it| it.heading.as_str())
                        .take(12)
                        .collect();
                    page.line(format!(
                        "sections, to read one by one: {}",
                        names.join("; ")
                    ));
                }
                page.text(text);
            }
            NoteContent::Outline { sections } => {
                page.items(sections.iter().map(|it| {
                    format!(
                        "{}: {} {}",
                        it.line,
                        "#".repeat(it.level.into()),
                        it.heading
                    )
                }));
            }
            NoteContent::Contract {
                fields,
                relations,
                dependents,
                verify,
            } => {
                let related = |it: &Related| format!("{} {}: {}", it.relation, it.id, it.title);
                let field = |(key, value): (&String, &serde_json::Value)| {
                    format!(
                        "{key}: {}",
                        value
                            .as_str()
                            .map_or_else(|| value.to_string(), str::to_owned)
                    )
                };
                page.list("invariants", self.card.invariant_lines());
                page.list("governs", self.card.anchors());
                page.list("fields", fields.iter().map(field));
                page.list("relations", relations.iter().map(related));
                page.list("dependents", dependents.iter().map(related));
                page.list("verify", verify);
            }
        }
    }
}
