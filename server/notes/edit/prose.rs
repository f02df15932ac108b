//! Splices in the prose: sections, listed invariants and dated corrections.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use jiff::civil::Date;
use regex::Regex;
use serde_json::Value;

use super::{Draft, Splice};
use crate::notes::read::status::status_section;
use crate::notes::read::text::one_line;
use crate::notes::{Format, Section};

impl Draft {
    /// Adds text to the end of a section, which is made if it is missing, or else of the note.
    pub fn append(&mut self, heading: Option<&str>, text: &str) -> Result<()> {
        let text = text.trim_matches(['\r', '\n']).trim_end();
        ensure!(!text.is_empty(), "there is no text to append");
        if self.note.format == Format::Simplegraph {
            return self.extend_field(
                &heading.map_or("Summary".to_owned(), super::lines::capitalised),
                "\n\n",
                text,
            );
        }
        let whole = self.note.span.range();
        let (place, text) = match heading.map(|heading| (heading, self.note.section(heading))) {
            Some((_, Some(section))) => (section.span.range(), text.to_owned()),
            Some((heading, None)) => (
                whole,
                format!("## {}\n\n{text}", one_line(heading.trim_start_matches('#'))),
            ),
            None => (whole, text.to_owned()),
        };
        let (end, text) = (self.end_of_text(place), self.translated(&text));
        let text = text.trim_end();
        let last_line = self.note.text[..end]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let gap = match end {
            0 => "",
            _ if is_bullet(last_line) && is_bullet(text) => "\n",
            _ => "\n\n",
        };
        let closing = if end == self.note.text.len() {
            "\n"
        } else {
            ""
        };
        self.splice(Splice(end..end, format!("{gap}{text}{closing}")))
    }

    /// Replaces all that stands under a heading.
    pub fn replace(&mut self, heading: &str, text: &str) -> Result<()> {
        let text = text.trim_matches(['\r', '\n']).trim_end();
        if self.note.format == Format::Simplegraph
            && let Some(field) = self
                .note
                .field(heading)
                .filter(|field| !field.value_span.range().is_empty())
        {
            return self.splice(Splice(field.value_span.range(), text.to_owned()));
        }
        let body = self.note.section_named(heading)?.body.range();
        let old = without_definitions(&self.note.text[body.clone()]);
        match old.find(|it: char| !it.is_whitespace()) {
            Some(first) => {
                let start = body.start + old[..first].rfind('\n').map_or(0, |at| at + 1);
                self.splice(Splice(
                    start..body.start + old.trim_end().len(),
                    self.translated(text).trim_end().to_owned(),
                ))
            }
            None if old.len() < body.len() => {
                let text = format!("\n{}\n", self.translated(text).trim_end());
                self.splice(Splice(body.start..body.start, text))
            }
            None => self.append(Some(heading), text),
        }
    }

    /// Adds a dated correction. What it corrects stays, so that a reader can see what was believed.
    pub fn correct(&mut self, heading: Option<&str>, text: &str, today: Date) -> Result<()> {
        ensure!(!text.trim().is_empty(), "there is no correction to add");
        if self.note.format == Format::Simplegraph {
            self.append(heading, &format!("⚠ CORRECTED {today}: {}", text.trim()))?;
            return self.set("date", &today.to_string().into());
        }
        self.append(heading, &format!("**Corrected {today}:** {}", text.trim()))
    }

    /// In a note with no frontmatter, invariants are the bullets of a section.
    pub(super) fn add_listed_invariant(&mut self, item: &Value) -> Result<()> {
        let sentence = self.sentence(item)?;
        if self
            .note
            .invariants
            .iter()
            .any(|it| it.text.value == sentence)
        {
            return Ok(());
        }
        self.append(Some("Invariants"), &format!("- {sentence}"))
    }

    pub(super) fn replace_listed_invariants(&mut self, value: &Value) -> Result<()> {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let bullets = items
            .iter()
            .map(|item| Ok(format!("- {}", self.sentence(item)?)));
        let bullets = bullets.collect::<Result<Vec<_>>>()?.join("\n");
        match self.note.section("Invariants") {
            Some(_) => self.replace("Invariants", &bullets),
            None => self.append(Some("Invariants"), &bullets),
        }
    }

    fn sentence(&self, item: &Value) -> Result<String> {
        match item.as_str() {
            Some(sentence) if self.note.format != Format::Simplegraph => Ok(one_line(sentence)),
            _ => bail!(
                "{}: its format has no place for that invariant\n  help: record it with `precedent note new --kind invariant`",
                self.note.path
            ),
        }
    }

    pub(super) fn status_section(&self) -> Option<&Section> {
        status_section(&self.note.sections)
    }

    pub(super) fn add_to_status(&mut self, paragraph: &str) -> Result<()> {
        let heading = self
            .status_section()
            .map(|section| section.heading.value.clone());
        self.append(Some(heading.as_deref().unwrap_or("Status")), paragraph)
    }
}

/// A section without the link targets and footnotes at its end, which serve the whole page.
fn without_definitions(section: &str) -> &str {
    static LAST_DEFINITIONS: LazyLock<Regex> = LazyLock::new(|| {
        let definition = r"(?:\[[^\]\n]+\]:|\.\. (?:_.+:|\[.+\])).*\n?";
        let continuation = r"(?:[ \t].*\n?|\r?\n)";
        Regex::new(&format!(r"(?m)^(?:{definition}{continuation}*)+\z")).expect("valid")
    });
    LAST_DEFINITIONS
        .find(section)
        .map_or(section, |it| &section[..it.start()])
}

fn is_bullet(line: &str) -> bool {
    ["- ", "* "]
        .iter()
        .any(|bullet| line.trim_start().starts_with(bullet))
}
