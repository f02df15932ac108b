//! Changes the text of a note, in the note's own format.
//!
//! Invariant: a change is a splice, so every byte outside it stays. After each one the text is read
//! again, and a change that broke the note or reached beyond it is refused. No I/O happens here.

mod create;
mod lines;
mod markup;
mod place;
mod prose;
mod recur;
mod relate;
mod yaml;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

pub(crate) use self::create::Blank;
use self::markup::Style;
pub(crate) use self::place::{require_plain_id, slug};
pub use self::recur::RootCause;
use super::layout::Home;
use super::read::text::{Text, squash};
use super::read::{self, frontmatter, items_of};
use super::{Format, Note, NoteSet, Status};

/// One note while it is being changed, always as its text now reads.
#[derive(Debug, Clone)]
pub struct Draft {
    note: Note,
    home: Home,
    /// The note's place among those of its file, and how many they are.
    index: usize,
    count: usize,
}

/// Text to put in place of a range. Its lines end in `\n`, whatever the file's do.
struct Splice(Range<usize>, String);

impl Draft {
    /// Starts from the note with this key, in `text`, the present text of its file.
    pub fn new(notes: &NoteSet, note: &Note, text: &str) -> Result<Self> {
        ensure!(
            !note.read_only,
            "{}: is read-only: it is shared, or is not valid UTF-8",
            note.path
        );
        let mut all = notes.parse(&note.path, text);
        let Some(index) = all.iter().position(|it| it.key == note.key) else {
            bail!("{}: no longer holds `{}`", note.path, note.id);
        };
        let (count, note) = (all.len(), all.swap_remove(index));
        let home = notes.layout().home_of(&note.path).clone();
        Ok(Self {
            note,
            home,
            index,
            count,
        })
    }

    pub fn note(&self) -> &Note {
        &self.note
    }

    /// Gives a key this value, whether or not it has one.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let key = self.own_key(key);
        match squash(&key).as_str() {
            "title" => self.set_title(value.as_str().unwrap_or_default()),
            "status"
                if self.note.format == Format::Simplegraph
                    && value == Status::Resolved.as_str() =>
            {
                self.mark_resolved()
            }
            "invariants" if !self.is_in_frontmatter(&key)? => self.replace_listed_invariants(value),
            _ => self.put(&key, value),
        }
    }

    /// Adds an item to a list, unless it is there.
    pub fn add(&mut self, key: &str, item: &Value) -> Result<()> {
        let key = self.own_key(key);
        if self.is_in_frontmatter(&key)? {
            self.in_frontmatter(|header| header.add(&[&key], item))
        } else if squash(&key) == "invariants" {
            self.add_listed_invariant(item)
        } else {
            self.add_in_line(&key, item)
        }
    }

    /// Writes `a, b` in the frontmatter as the list that it is read as, so that it has items to edit.
    pub fn spell_out_list(&mut self, key: &str) -> Result<()> {
        let key = self.own_key(key);
        let written = self.note.field(&key).and_then(|it| it.value.as_str());
        let items: Vec<_> = written
            .into_iter()
            .flat_map(items_of)
            .map(Value::from)
            .collect();
        match items.len() > 1 && self.is_in_frontmatter(&key)? {
            true => self.put(&key, &items.into()),
            false => Ok(()),
        }
    }

    /// Takes an item out of a list.
    pub fn remove(&mut self, key: &str, item: &str) -> Result<()> {
        let key = self.own_key(key);
        if self.is_in_frontmatter(&key)? {
            self.in_frontmatter(|header| header.remove(&[&key], item).map(Some))
        } else {
            self.remove_in_line(&key, item)
        }
    }

    /// Puts text, in the note's own markup, in place of a span.
    pub(crate) fn replace_span(&mut self, span: crate::syntax::Span, text: &str) -> Result<()> {
        self.splice(Splice(span.range(), text.to_owned()))
    }

    fn put(&mut self, key: &str, value: &Value) -> Result<()> {
        if self.is_in_frontmatter(key)? {
            self.in_frontmatter(|header| header.set(key, value))?;
        } else {
            self.set_in_line(key, value)?;
        }
        ensure!(
            self.note.field(key).is_some(),
            "{}: its format has no place for `{key}`",
            self.note.path
        );
        Ok(())
    }

    /// The name that this note, or its format, has for one of our keys.
    fn own_key(&self, key: &str) -> String {
        let has = |key| self.note.field(key).is_some();
        let own = match (self.note.format, squash(key).as_str()) {
            (Format::Simplegraph, "title") => "title",
            (Format::Simplegraph, "kind") => "Type",
            (Format::Simplegraph, "enforcement") => "Priority",
            (Format::Simplegraph, "appliesto") => "Files",
            (Format::Simplegraph, "recurrences") => "REGRESSED_N_TIMES",
            (Format::Simplegraph, "date") => "LastUpdated",
            (Format::Simplegraph, "reviewed") => "LastVerified",
            (Format::Bathynaut, "date") => "updated_at",
            (Format::Okf, "summary") => "description",
            (_, "appliesto") if !has("applies_to") && (has("files") || self.is_archgates()) => {
                "files"
            }
            _ => key,
        };
        own.to_owned()
    }

    fn is_archgates(&self) -> bool {
        self.note.path.contains(".archgate/")
    }

    /// A key is changed where it is written. A new one goes where the note keeps its others.
    fn is_in_frontmatter(&self, key: &str) -> Result<bool> {
        Ok(
            match (self.note.format, self.header()?, self.note.field(key)) {
                (Format::Simplegraph, ..) => false,
                (_, Some(header), Some(field)) => {
                    header.yaml.contains(&field.key.span.range().start)
                }
                (_, Some(_), None) => true,
                // A comment is in no other tool's way.
                (_, None, None) if !self.note.markup().has_frontmatter() => true,
                (format, None, _) => {
                    self.note.fields.is_empty()
                        && !matches!(format, Format::Nygard | Format::Log4brains)
                }
            },
        )
    }

    fn header(&self) -> Result<Option<frontmatter::Frontmatter>> {
        let text = Text::new(&self.note.text);
        frontmatter::locate(self.note.markup(), &text, 0).map_err(|problem| self.refusal(&problem))
    }

    fn in_frontmatter(
        &mut self,
        change: impl FnOnce(&yaml::Header) -> Result<Option<Splice>>,
    ) -> Result<()> {
        let markup = self.note.markup();
        if self.header()?.is_none() {
            self.splice(Splice(0..0, frontmatter::blank(markup)))?;
        }
        let written = self.note.text.clone();
        let text = Text::new(&written);
        let header = yaml::Header::read(markup, &text).map_err(|problem| self.refusal(&problem))?;
        match change(&header) {
            Ok(splice) => splice.map_or(Ok(()), |splice| self.splice(splice)),
            Err(error) => bail!("{}: {error}", self.note.path),
        }
    }

    fn refusal(&self, problem: &super::Problem) -> anyhow::Error {
        anyhow::anyhow!(
            "{}:{}: {}\n  help: mend that first",
            self.note.path,
            problem.line,
            problem.message
        )
    }

    fn splice(&mut self, Splice(range, new): Splice) -> Result<()> {
        let old = &self.note.text;
        let is_crlf = old
            .split('\n')
            .next()
            .is_some_and(|first| first.ends_with('\r'));
        let new = new.replace("\r\n", "\n");
        let new = if is_crlf {
            new.replace('\n', "\r\n")
        } else {
            new
        };
        let path = &self.note.path;
        let Some((before, after)) = old.get(..range.start).zip(old.get(range.end..)) else {
            bail!(
                "{path}: not changed{}",
                crate::files::no_break_space_hint(old)
            );
        };
        let text = [before, &new, after].concat();
        ensure!(
            text.len() as u64 <= crate::files::NOTE_LIMIT,
            "{path}: would be larger than the limit of 1 MiB"
        );
        ensure!(
            !new.contains('\0'),
            "{path}: a note cannot hold a NUL character"
        );
        let mut all = read::parse(path, &text, &self.home);
        ensure!(
            all.len() == self.count,
            "{path}: that text would add or hide a note in the file"
        );
        let note = all.swap_remove(self.index);
        let is_new = |problem: &&super::Problem| {
            self.note
                .problems
                .iter()
                .all(|it| it.message != problem.message)
        };
        if let Some(problem) = note.problems.iter().find(is_new) {
            bail!(
                "{path}: not changed, as the note would be invalid: {}",
                problem.message
            );
        }
        self.note = note;
        Ok(())
    }

    /// Markdown in the note's own markup.
    fn translated(&self, markdown: &str) -> String {
        Style::of(&self.note).translate(markdown)
    }

    /// The end of the last line that has any text, within a range.
    fn end_of_text(&self, range: Range<usize>) -> usize {
        let text = &self.note.text;
        let end = range.start + text[range].trim_end().len();
        end + text[end..].find(['\r', '\n']).unwrap_or(text.len() - end)
    }
}
