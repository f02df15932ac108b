//! Reads a file into notes.
//!
//! Teams mix conventions, even in one folder, so the readers are layers rather than alternatives:
//! frontmatter, then what ADR tools write under the title, then the prose. Only simplegraph, with
//! many notes to a file, has a reader of its own.
//!
//! Invariant: reading never fails. What cannot be understood becomes a `Problem` of the note.

mod adr;
mod anchors;
pub(super) mod date;
mod fields;
pub(super) mod frontmatter;
mod invariants;
mod links;
pub(super) mod markup;
mod passages;
mod relations;
mod simplegraph;
pub(super) mod status;
pub(super) mod summary;
pub(super) mod text;
pub(super) mod topic;
mod unquoted;
mod vaults;
pub(super) mod yaml;

use std::ops::Range;
use std::sync::Arc;

pub(super) use self::anchors::items_of;
pub(crate) use self::fields::is_known_key;
pub(super) use self::fields::{ANTI_PATTERN_TAG, DATE_KEYS};
use self::markup::{Markup, Outline};
use self::text::Text;
use super::layout::Home;
use super::model::Note;
use super::shape::{Likeness, likeness};
use super::vocabulary::{Format, Kind};
use super::{names, paths};
use crate::files::paths::{file_name, parent};
use crate::syntax::Span;

/// A note in the making, with what the layers read it from.
struct Reader<'a> {
    text: &'a Text<'a>,
    outline: &'a Outline,
    markup: Markup,
    note: Note,
    /// The YAML of the header.
    header: Range<usize>,
    /// Where the first section after the title starts.
    opening_end: usize,
    /// Where the words of the heading that is the title start.
    title_start: Option<usize>,
    /// The metadata, from wherever it is written; of two entries with one key, the first counts.
    entries: Vec<yaml::Entry>,
    /// The starts of the blocks and rows that hold metadata, and so are not prose.
    metadata_blocks: rustc_hash::FxHashSet<usize>,
}

/// Reads the notes of one file: one as a rule, but simplegraph keeps many to a file.
pub(super) fn parse(path: &str, written: &str, home: &Home) -> Vec<Note> {
    super::shared::adopt(parse_file(path, written, home), home)
}

fn parse_file(path: &str, written: &str, home: &Home) -> Vec<Note> {
    // A no-break space is an easy slip after `#` or `:`. Two spaces take its two bytes, so spans hold.
    let legible = written.replace('\u{a0}', "  ");
    let text = Text::new(&legible);
    let blank = blank(path, written.into(), home);
    if !written.contains('\n') && written.trim_end().contains('\r') {
        let cause = "its lines end in a lone carriage return; save it with LF or CRLF";
        return vec![unreadable(path, home, cause.to_owned())];
    }
    let start = written.len() - written.trim_start_matches('\u{feff}').len();
    if home.format == Format::Simplegraph {
        return simplegraph::read(&text, start, &blank);
    }
    let markup = blank.markup();
    let header = frontmatter::locate(markup, &text, start);
    let found = header.as_ref().ok().and_then(Option::as_ref);
    // A header that is a comment may stand anywhere, and the scanner passes over it.
    let above_body = found
        .filter(|it| markup.has_frontmatter() || written[start..it.whole.start].trim().is_empty());
    let prose = match above_body {
        Some(header) => vec![start..header.whole.start, header.whole.end..written.len()],
        None => std::iter::once(start..written.len()).collect(),
    };
    let yaml = found.map_or(0..0, |it| it.yaml.clone());
    let mut outline = Outline::new(markup, &text, &prose);
    outline.scan_header(markup, &text, yaml.clone());
    let mut reader = Reader::new(&text, &outline, blank);
    reader.header = yaml;
    reader.note.body_start = prose[prose.len() - 1].start as u32;
    match header.and_then(|header| frontmatter::root(&text, header.as_ref())) {
        Ok(root) => reader.entries = root.into_entries(),
        Err(mut problem) => {
            let header = &written[..reader.note.body_start as usize];
            problem.message += crate::files::no_break_space_hint(header);
            reader.note.has_broken_header = true;
            reader.note.problems.push(problem);
        }
    }
    reader.read_title();
    reader.read_adr_metadata();
    reader.read_fields();
    reader.read_status_elsewhere();
    reader.read_invariants();
    reader.read_prose();
    reader.apply_vault_conventions(home);
    let note = reader.finish();
    // A folder that the user has listed holds notes, whatever its name.
    if home.folder != parent(path) && (is_attachment(&note) || is_index(&note)) {
        Vec::new()
    } else {
        vec![note]
    }
}

/// A page with no number and no metadata, in a folder of material that supports the records.
fn is_attachment(note: &Note) -> bool {
    const FOLDERS: &[&str] = &[
        "assets",
        "attachments",
        "design",
        "diagrams",
        "images",
        "img",
    ];
    let folder = file_name(parent(&note.path));
    let is_beside_record = || names::names_one_record(folder) && likeness(note) < Likeness::Likely;
    note.format == Format::Native
        && (FOLDERS.contains(&folder) || is_beside_record())
        && names::series_prefix(&note.id).is_none()
        && note.fields.is_empty()
        && note.problems.is_empty()
        && !note.path.contains(super::layout::NOTES_FOLDER)
}

/// The main page of a numbered folder that only introduces or lists the other pages there.
fn is_index(note: &Note) -> bool {
    let is_chapter = || !names::names_one_record(paths::stem(&note.path));
    let only_lists = note.sections.is_empty() && !note.relations.is_empty();
    paths::has_own_folder(&note.path)
        && note.fields.is_empty()
        && note.problems.is_empty()
        && (only_lists || (is_chapter() && likeness(note) < Likeness::Likely))
}

/// The note of a file that has no text to read, such as one that is too large.
pub(super) fn unreadable(path: &str, home: &Home, cause: String) -> Note {
    let mut note = blank(path, "".into(), home);
    note.read_only = true;
    note.problems
        .push(Text::new("").problem(Span::from(0..0), cause));
    name(&mut note);
    note
}

fn blank(path: &str, text: Arc<str>, home: &Home) -> Note {
    let stem = paths::stem(path);
    let prefix = stem.split(['-', '_']).next().and_then(Kind::from_id_prefix);
    let folder = Kind::parse(file_name(paths::collection_of(path)));
    Note {
        key: path.to_owned(),
        path: path.to_owned(),
        id: stem.to_owned(),
        format: home.format,
        span: Span::from(0..text.len()),
        text,
        title: Text::new("").at(0..0, stem),
        kind: prefix.or(folder).unwrap_or_default(),
        read_only: home.read_only,
        ..Note::default()
    }
}

/// Gives a note its number and the aliases that follow from its id and file name.
fn name(note: &mut Note) {
    let stem = if note.key == note.path {
        paths::stem(&note.path)
    } else {
        ""
    };
    let serials = [note.id.as_str(), stem].map(names::leading_serial);
    let mut aliases: Vec<String> = Vec::new();
    if let Some(serial) = serials.into_iter().flatten().next()
        && let Some((prefix, number)) = names::split_serial(serial)
    {
        if prefix.eq_ignore_ascii_case("adr") || (prefix.is_empty() && note.kind == Kind::Decision)
        {
            note.number = Some(number);
            aliases.extend([format!("ADR-{number:04}"), note.label()]);
        } else if !prefix.is_empty() {
            aliases.push(serial.to_owned());
        }
    }
    aliases.push(stem.to_owned());
    aliases.retain(|alias| !alias.is_empty() && !alias.eq_ignore_ascii_case(&note.id));
    note.aliases.extend(aliases);
    note.aliases.dedup();
    note.handles = names::Handles::of_note(note);
}

impl<'a> Reader<'a> {
    fn new(text: &'a Text<'a>, outline: &'a Outline, note: Note) -> Self {
        Self {
            text,
            outline,
            markup: note.markup(),
            note,
            header: 0..0,
            opening_end: 0,
            title_start: None,
            entries: Vec::new(),
            metadata_blocks: Default::default(),
        }
    }

    fn entry(&self, key: &str) -> Option<&yaml::Node> {
        yaml::find(&self.entries, key).map(|entry| &entry.node)
    }

    fn plain(&self, prose: &str) -> String {
        markup::plain(self.markup, prose)
    }

    fn complain(&mut self, at: Span, message: impl Into<String>) {
        self.note.problems.push(self.text.problem(at, message));
    }

    fn read_prose(&mut self) {
        let body = self.note.body_start as usize..self.note.span.end as usize;
        self.read_passages();
        self.read_links(body.clone());
        self.read_mentions(body);
        self.settle_successor();

        self.read_summary();
        self.note.sections = self.outline.sections.clone();
        let blocks = self.outline.code_blocks.iter();
        let blocks = blocks.filter(|it| it.language.eq_ignore_ascii_case("bash:verify"));
        self.note.verify_blocks = blocks.map(|it| it.content.clone()).collect();
        for block in &mut self.note.verify_blocks {
            block.value = block.value.replace("\r\n", "\n").trim_end().to_owned();
        }
    }

    fn finish(mut self) -> Note {
        self.state_invariant_note();
        self.note
            .aliases
            .extend(self.outline.labels.iter().cloned());
        if self.note.date.is_none() && self.note.kind == Kind::Decision {
            let stem = paths::stem(&self.note.path);
            let date = names::leading_date(stem).and_then(|at| names::parse_date(&stem[at]));
            self.note.date = date.map(|it| it.to_string());
        }
        name(&mut self.note);
        self.note
            .relations
            .sort_by_key(|relation| relation.target.span.start);
        self.note.problems.sort_by_key(|problem| problem.span.start);
        self.note
    }
}
