//! Writes a typed link as the note's format does.

use anyhow::{Context, Result, bail, ensure};

use super::Draft;
use super::lines::capitalised;
use crate::notes::paths::link_between;
use crate::notes::vocabulary::{SUPERSEDED_BY, is_relation_phrase, known_inverse, relation_name};
use crate::notes::{Format, Note, NoteSet, Relation, Status};

impl Draft {
    /// Links to `target`, unless the note does so already.
    pub fn link(&mut self, notes: &NoteSet, relation: &str, target: &Note) -> Result<()> {
        if self.links_to(notes, relation, target) {
            return Ok(());
        }
        let has_edges = self.note.field("edges").is_some();
        let label = if known_inverse(relation).is_some() || is_relation_phrase(relation) {
            capitalised(&relation.replace('_', " "))
        } else {
            format!("{relation}::")
        };
        match self.note.format {
            Format::Simplegraph => {
                let bullet = format!(
                    "- {} → {}",
                    relation.to_uppercase(),
                    self.reference(notes, target)
                );
                self.extend_field("Edges", "\n", &bullet)
            }
            Format::Nygard if !has_edges => {
                self.add_to_status(&format!("{label} {}", self.markdown_link(target)))
            }
            Format::Madr | Format::Log4brains if !has_edges => {
                let bullet = if self.note.text.contains("\n* ") {
                    '*'
                } else {
                    '-'
                };
                self.append(
                    Some("Links"),
                    &format!("{bullet} {label} {}", self.markdown_link(target)),
                )
            }
            _ => {
                let uses_relations =
                    self.note.format == Format::Akatsuki || self.note.field("relations").is_some();
                let key = if uses_relations { "relations" } else { "edges" };
                let reference = self.reference(notes, target).into();
                self.in_frontmatter(|header| header.add(&[key, relation], &reference))
            }
        }?;
        ensure!(
            self.links_to(notes, relation, target),
            "{}: its format has no way to say `{relation}`",
            self.note.path
        );
        Ok(())
    }

    /// Takes a link out of the frontmatter. One in the prose is part of a sentence, so it stays.
    pub fn unlink(&mut self, notes: &NoteSet, relation: &str, target: &str) -> Result<()> {
        let note = self.note.clone();
        let meant = notes.meaning(target, &note.path);
        let is_it = |it: &Relation| {
            it.name == relation && notes.meaning(&it.target.value, &note.path) == meant
        };
        let link = note.relations.iter().find(|it| is_it(it));
        let link =
            link.with_context(|| format!("{}: has no link `{relation} {target}`", note.path))?;
        let holder = note
            .fields
            .iter()
            .find(|it| it.value_span.contains(link.target.span));
        if let Some(key) = holder.map(|field| field.key.value.as_str())
            && self.is_in_frontmatter(key)?
        {
            let keys = if relation_name(key) == relation {
                &[key][..]
            } else {
                &[key, relation]
            };
            self.in_frontmatter(|header| header.remove(keys, &link.target.value).map(Some))?;
        }
        match self.note.relations.iter().find(|it| is_it(it)) {
            Some(left) => bail!(
                "{}:{}: not changed, as that link is outside the frontmatter\n  help: take it out there",
                note.path,
                left.target.line
            ),
            None => Ok(()),
        }
    }

    /// Marks the note as superseded, and by which.
    pub fn retire(&mut self, notes: &NoteSet, successor: &Note) -> Result<()> {
        let is_marked = self.note.status == Status::Superseded;
        if is_marked && self.links_to(notes, SUPERSEDED_BY, successor) {
            return Ok(());
        }
        match self.note.format {
            Format::Nygard | Format::Madr | Format::Log4brains if !is_marked => self.set(
                "status",
                &format!("superseded by {}", self.markdown_link(successor)).into(),
            ),
            Format::Simplegraph => self.link(notes, SUPERSEDED_BY, successor),
            format => {
                if !is_marked {
                    self.set("status", &Status::Superseded.as_str().into())?;
                }
                match format {
                    Format::Bathynaut => {
                        self.set(SUPERSEDED_BY, &self.reference(notes, successor).into())
                    }
                    _ => self.link(notes, SUPERSEDED_BY, successor),
                }
            }
        }
    }

    fn links_to(&self, notes: &NoteSet, relation: &str, target: &Note) -> bool {
        self.note
            .relations
            .iter()
            .filter(|it| it.name == relation)
            .any(|it| {
                let found = notes.resolve(&it.target.value, &self.note.path).found();
                found.map_or(it.target.value == target.id, |found| {
                    found.key == target.key
                })
            })
    }

    /// The target's id, or its key where the id would mean another note.
    fn reference(&self, notes: &NoteSet, target: &Note) -> String {
        let is_shared = notes
            .namesakes(&target.id)
            .any(|other| other.key != target.key);
        let meant = notes.resolve(&target.id, &self.note.path).found();
        let is_clear = !is_shared || meant.is_some_and(|it| it.key == target.key);
        if is_clear {
            target.id.clone()
        } else {
            target.key.clone()
        }
    }

    fn markdown_link(&self, target: &Note) -> String {
        if target.key != target.path || target.is_external() != self.note.is_external() {
            return format!("[[{}]]", target.id);
        }
        let words = match (self.note.format, target.number) {
            (Format::Nygard, Some(number)) => {
                format!("{number}. {}", target.title.value.replace(['[', ']'], ""))
            }
            _ => target.label(),
        };
        format!("[{words}]({})", link_between(&self.note.path, &target.path))
    }
}
