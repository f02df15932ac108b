//! Splices in metadata that is written as Markdown: `Date: ...`, `* Status: ...`, a table's row, a
//! `Status` section or simplegraph's `**Files:** ...`.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{Draft, Splice, Style};
use crate::notes::model::strings;
use crate::notes::read::text::{Text, one_line, squash};
use crate::notes::{Field, Format, Kind, Markup, Severity};

const NOTHING: &str = "_(none)_";

impl Draft {
    pub(super) fn set_in_line(&mut self, key: &str, value: &Value) -> Result<()> {
        let written = self.render(key, value)?;
        match self.note.field(key) {
            Some(field) => {
                let range = field.value_span.range();
                let gap = if range.is_empty() && !self.note.text[..range.start].ends_with(' ') {
                    " "
                } else {
                    ""
                };
                self.splice(Splice(range, format!("{gap}{written}")))
            }
            None if squash(key) == "status" && self.status_section().is_some() => {
                self.add_to_status(&written)
            }
            None => self.splice(self.new_line(key, &written)),
        }
    }

    pub(super) fn add_in_line(&mut self, key: &str, item: &Value) -> Result<()> {
        let Some(field) = self.note.field(key).filter(|field| !field.value.is_null()) else {
            return self.put(key, &Value::Array(vec![item.clone()]));
        };
        if items(field).any(|it| item == it) {
            return Ok(());
        }
        let end = field.value_span.range().end;
        self.splice(Splice(end..end, format!(", {}", self.render(key, item)?)))
    }

    pub(super) fn remove_in_line(&mut self, key: &str, item: &str) -> Result<()> {
        let field = self
            .note
            .field(key)
            .filter(|field| items(field).any(|it| it == item));
        let field =
            field.with_context(|| format!("{}: `{key}` has no item `{item}`", self.note.path))?;
        let kept = items(field)
            .filter(|&it| it != item)
            .map(Value::from)
            .collect();
        self.set_in_line(key, &kept)
    }

    /// The title is changed wherever it is written: in the metadata, and in the heading.
    pub(super) fn set_title(&mut self, title: &str) -> Result<()> {
        let (old, title) = (self.note.title.value.clone(), one_line(title));
        anyhow::ensure!(!title.is_empty(), "a note needs a title");
        let mut sections = self.note.sections.iter();
        let section =
            sections.find(|it| it.level == 1 || it.heading.span.contains(self.note.title.span));
        let in_heading = section.and_then(|section| {
            let words = self.note.slice(section.heading.span);
            let is_title = section.heading.span.contains(self.note.title.span);
            let old = if is_title {
                self.note.slice(self.note.title.span)
            } else {
                &old
            };
            let (before, after) = words.rsplit_once(old)?;
            let style = Style::of(&self.note);
            let words = [before, &style.inline(&title), after].concat();
            // An underline must be as long as its words.
            Some(match style.markup {
                Markup::Rst => {
                    let whole = section.span.range().start..section.body.range().start;
                    Splice(
                        whole.start..self.end_of_text(whole),
                        style.heading(section.level.into(), &words),
                    )
                }
                _ => Splice(section.heading.span.range(), words),
            })
        });
        let has_heading = in_heading.is_some();
        if let Some(splice) = in_heading {
            self.splice(splice)?;
        }
        match self.note.format {
            Format::Simplegraph => self.put("Label", &title.into()),
            _ if !has_heading || self.note.field("title").is_some() => {
                self.put("title", &title.into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn mark_resolved(&mut self) -> Result<()> {
        if self.note.status == crate::notes::Status::Resolved {
            return Ok(());
        }
        let end = self.end_of_text(self.note.span.range().start..self.note.body_start as usize);
        self.splice(Splice(end..end, " ✅".to_owned()))
    }

    /// Adds a line to one of simplegraph's fields that may span several.
    pub(super) fn extend_field(&mut self, key: &str, separator: &str, line: &str) -> Result<()> {
        let Some(field) = self.note.field(key) else {
            let opening = if key == "Edges" { separator } else { " " };
            let Splice(range, new) = self.new_line(key, "");
            return self.splice(Splice(range, format!("{}{opening}{line}", new.trim_end())));
        };
        let range = field.value_span.range();
        if field.value.is_null() {
            let start = self.note.text[..range.start].trim_end().len();
            let end = if range.is_empty() { start } else { range.end };
            let opening = if key == "Edges" { separator } else { " " };
            return self.splice(Splice(start..end, format!("{opening}{line}")));
        }
        self.splice(Splice(range.end..range.end, format!("{separator}{line}")))
    }

    /// A line like the last one of the metadata, after it; failing that, under the title.
    fn new_line(&self, key: &str, value: &str) -> Splice {
        let text = Text::new(&self.note.text);
        let label = capitalised(&if key.contains(char::is_uppercase) {
            key.to_owned()
        } else {
            key.replace('_', " ")
        });
        let is_heading = |field: &&Field| {
            self.note
                .sections
                .iter()
                .any(|it| it.heading.span == field.key.span)
        };
        let last = self
            .note
            .fields
            .iter()
            .filter(|field| !is_heading(field))
            .max_by_key(|field| field.key.span);
        let Some(last) = last else {
            let title = self.note.title.span.range();
            let end = self.end_of_text(text.line_start(title.start)..title.end);
            let line = match self.note.format {
                Format::Simplegraph => format!("\n**{label}:** {value}"),
                Format::Log4brains => format!("\n\n- {label}: {value}"),
                _ => format!("\n\n{label}: {value}"),
            };
            return Splice(end..end, line);
        };
        let (key_range, value_range) = (last.key.span.range(), last.value_span.range());
        let opening = &text.all[text.line_start(key_range.start)..key_range.start];
        let between = text.all[key_range.end..value_range.start].trim();
        let end = self.end_of_text(key_range.start..value_range.end);
        let line = match opening {
            "" => format!("\n\n{label}{between} {value}"),
            _ if between.ends_with('|') => format!("\n| {label} | {} |", value.replace('|', "\\|")),
            _ => format!("\n{opening}{label}{between} {value}"),
        };
        Splice(end..end, line)
    }

    fn render(&self, key: &str, value: &Value) -> Result<String> {
        if value.is_object()
            || value
                .as_array()
                .is_some_and(|items| items.iter().any(Value::is_object))
        {
            bail!(
                "{}: its format has no place for a map under `{key}`",
                self.note.path
            );
        }
        let is_node = self.note.format == Format::Simplegraph;
        let texts = if value.is_boolean() {
            vec![value.to_string()]
        } else {
            strings(value)
        };
        let words = texts.iter().map(|text| match squash(key).as_str() {
            "appliesto" | "files" | "paths" | "symbols" | "packages" | "notanchors" => {
                format!("`{}`", one_line(text))
            }
            "priority" if is_node => {
                Severity::parse(text).map_or(text.clone(), |it| priority(it).to_owned())
            }
            "type" if is_node => Kind::parse(text).map_or(text.clone(), node_type),
            "status" if self.note.format == Format::Nygard => capitalised(&one_line(text)),
            _ => one_line(text),
        });
        let line = Style::of(&self.note).inline(&words.collect::<Vec<_>>().join(", "));
        Ok(if line.is_empty() && is_node {
            NOTHING.to_owned()
        } else {
            line
        })
    }
}

fn items(field: &Field) -> impl Iterator<Item = &str> {
    let written = field.value.as_str().unwrap_or_default();
    crate::notes::read::items_of(written)
}

fn priority(severity: Severity) -> &'static str {
    match severity {
        Severity::Blocking => "HIGH",
        Severity::Warning => "MEDIUM",
        Severity::Advisory => "LOW",
    }
}

fn node_type(kind: Kind) -> String {
    match kind {
        Kind::Incident => "Regression".to_owned(),
        Kind::Entity => "Component".to_owned(),
        _ => capitalised(kind.as_str()),
    }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}
