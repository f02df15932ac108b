//! Starts a note from its kind's template.
//!
//! A new decision takes after those beside it, so that the tool which wrote them still reads it.

use anyhow::{Result, ensure};
use jiff::civil::Date;

use super::place::{folder_for, path_for, stem_and_id};
use super::{Draft, Style};
use crate::files::paths::child;
use crate::notes::names::{leading_serial, split_serial};
use crate::notes::paths::collection_of;
use crate::notes::read::text::one_line;
use crate::notes::{Format, Kind, Markup, Note, NoteSet, Status};

/// What a new note starts from.
#[derive(Debug, Clone, Copy)]
pub struct Blank<'a> {
    pub title: &'a str,
    pub kind: Kind,
    pub status: Status,
    pub date: Date,
    /// In place of the next free one.
    pub id: Option<&'a str>,
    /// In place of the usual one.
    pub folder: Option<&'a str>,
    /// A file that the note is about; in a repository of packages, it chooses the ADR folder.
    pub near: &'a str,
    /// The point of the note, for the section that states it.
    pub summary: Option<&'a str>,
    /// In place of the template's sections.
    pub body: Option<&'a str>,
    /// The note will have rules, which only frontmatter can hold.
    pub has_rules: bool,
}

impl Draft {
    /// A note that is not yet in `notes`, nor on disk.
    pub fn create(notes: &NoteSet, blank: Blank) -> Result<Self> {
        let title = one_line(blank.title);
        ensure!(!title.is_empty(), "a note needs a title");
        let folder = folder_for(notes, &blank)?;
        let siblings: Vec<&Note> = notes
            .iter()
            .map(|it| &**it)
            .filter(|it| collection_of(&it.path) == folder)
            .collect();
        let model = siblings.iter().copied().rfind(|it| it.kind == blank.kind);
        let format = model.map_or(
            notes.layout().home_of(&child(&folder, "new.md")).format,
            |it| it.format,
        );
        let (name, id) = stem_and_id(notes, &siblings, model, &blank, format)?;
        let path = path_for(&folder, &name, model);
        ensure!(
            notes.is_note_path(&path)
                && format != Format::Simplegraph
                && !notes.layout().home_of(&path).read_only,
            "{path}: would not be read as a note, or is in a shared folder\n  help: list its folder under `notes` in .precedent/config.toml"
        );
        let has_header = model.is_some_and(|it| it.body_start > 0 || it.fields.is_empty());
        let markup = model.map_or(Markup::Markdown, Note::markup);
        let shape = if !markup.has_frontmatter() {
            Format::Nygard
        } else if blank.has_rules || has_header || blank.kind != Kind::Decision {
            Format::Native
        } else {
            format
        };
        let number = leading_serial(&name)
            .and_then(split_serial)
            .map(|(_, number)| number);
        let heading = format!("{}{title}", title_prefix(model, shape, number));
        let text =
            Style { markup, model }.translate(&fill(shape, format, &blank, &heading, &id, markup));
        let Some(note) = notes.parse(&path, &text).pop() else {
            anyhow::bail!("{path}: would not be read as a note");
        };
        let mut draft = Self::new(notes, &note, &text)?;
        draft.follow_conventions(model, &blank, &title)?;
        if draft.is_archgates() {
            draft.add_archgate_keys(&siblings, &title, &id)?;
        }
        Ok(draft)
    }

    /// archgate refuses a record without these. Its domains go with the prefixes of ids.
    fn add_archgate_keys(&mut self, siblings: &[&Note], title: &str, id: &str) -> Result<()> {
        let prefix = |id: &str| id.trim_end_matches(char::is_numeric).to_lowercase();
        let mut alike = siblings.iter().filter(|it| prefix(&it.id) == prefix(id));
        let domain = alike.find_map(|it| it.field("domain")?.value.as_str());
        self.put("title", &title.into())?;
        self.put("domain", &domain.unwrap_or("general").into())?;
        self.put("rules", &false.into())
    }

    fn follow_conventions(
        &mut self,
        model: Option<&Note>,
        blank: &Blank,
        title: &str,
    ) -> Result<()> {
        let is_vault = matches!(self.note.format, Format::Bathynaut | Format::Akatsuki);
        if is_vault || model.is_some_and(|it| it.field("title").is_some()) {
            self.put("title", &title.into())?;
        }
        if self.note.kind != blank.kind {
            self.put("kind", &blank.kind.as_str().into())?;
        }
        if self.note.format == Format::Akatsuki {
            self.put("type", &blank.kind.as_str().into())?;
        }
        match blank.summary.map(one_line) {
            Some(summary) if is_vault || self.note.summary != summary => {
                self.put("summary", &summary.into())
            }
            _ => Ok(()),
        }
    }
}

/// What stands before the title: the model's `ADR-012 - `, with the new number.
fn title_prefix(model: Option<&Note>, shape: Format, number: Option<u32>) -> String {
    let Some(number) = number else {
        return String::new();
    };
    let like_model = model.and_then(|model| {
        let heading = model
            .sections
            .first()?
            .heading
            .value
            .strip_suffix(&model.title.value)?;
        let digits = heading.trim_matches(|it: char| !it.is_ascii_digit());
        let width = if digits.starts_with('0') {
            digits.len()
        } else {
            0
        };
        (digits.parse::<u32>().ok()? == model.number?)
            .then(|| heading.replace(digits, &format!("{number:0width$}")))
    });
    like_model.unwrap_or_else(|| {
        if shape == Format::Nygard {
            format!("{number}. ")
        } else {
            String::new()
        }
    })
}

fn fill(
    shape: Format,
    format: Format,
    blank: &Blank,
    title: &str,
    id: &str,
    markup: Markup,
) -> String {
    let head = match shape {
        Format::Nygard => include_str!("../templates/head-nygard.md"),
        Format::Madr | Format::Log4brains => include_str!("../templates/head-madr.md"),
        _ => include_str!("../templates/head.md"),
    };
    let status = match (shape, format, blank.status) {
        (Format::Nygard, ..) => super::lines::capitalised(blank.status.as_str()),
        (_, Format::Bathynaut, Status::Accepted) => "active".to_owned(),
        _ => blank.status.to_string(),
    };
    let head = if markup.has_frontmatter() {
        head.to_owned()
    } else {
        head.replace("Date:", ":date:")
    };
    // The user's words go in last, so that nothing in them is taken for a placeholder.
    let head = head
        .replace("{id}", id)
        .replace("{kind}", blank.kind.as_str())
        .replace("{status}", &status)
        .replace("{date}", &blank.date.to_string())
        .replace("{title}", title);
    let body = match blank.body {
        Some(body) if shape == Format::Nygard && !body.starts_with('#') => {
            format!("## Decision\n\n{}\n", body.trim())
        }
        Some(body) => format!("{}\n", body.trim()),
        None => with_summary(sections(blank.kind, format), blank.summary),
    };
    format!("{head}\n{body}")
}

fn sections(kind: Kind, format: Format) -> &'static str {
    match kind {
        Kind::Decision if matches!(format, Format::Madr | Format::Log4brains) => {
            include_str!("../templates/decision-madr.md")
        }
        Kind::Decision => include_str!("../templates/decision.md"),
        Kind::Incident => include_str!("../templates/incident.md"),
        Kind::Pattern => include_str!("../templates/pattern.md"),
        Kind::Entity => include_str!("../templates/entity.md"),
        Kind::Architecture => include_str!("../templates/architecture.md"),
        Kind::Invariant => include_str!("../templates/invariant.md"),
        Kind::Watchlist => include_str!("../templates/watchlist.md"),
    }
}

/// Puts the summary in place of the prompt that is marked for it.
fn with_summary(template: &str, summary: Option<&str>) -> String {
    let lines = template
        .lines()
        .map(|line| match (line.strip_prefix("{summary}"), summary) {
            (Some(_), Some(summary)) => format!("{}\n", summary.trim()),
            (Some(prompt), None) => format!("{prompt}\n"),
            (None, _) => format!("{line}\n"),
        });
    lines.collect()
}
