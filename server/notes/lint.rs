//! What is amiss in notes that can be read: links, ids, cycles, age, raw material and ports.
//!
//! Shared notes are someone else's to mend, so nothing is reported in them.

use jiff::civil::Date;

use super::layout::FileRole;
use super::model::{Located, Note, Relation, strings};
use super::names::{closest, leading_date, split_serial};
use super::paths::{collection_of, is_external, stem};
use super::read::markup::is_page;
use super::read::status::stated;
use super::read::{DATE_KEYS, date, is_known_key};
use super::set::{Lookup, NoteSet};
use super::vocabulary::{Format, Kind, NOTE_KEYS, Status};
use crate::files::paths::file_name;
use crate::files::{NOTE_LIMIT, ReadError, Source};
use crate::syntax::Span;

/// How long a note may go without an update or a review, in days.
const REVIEW_INTERVAL: i32 = 365;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lint {
    pub code: &'static str,
    pub path: String,
    /// The `Note::key` of the note that it is in; raw material is no note.
    pub note: Option<String>,
    pub span: Span,
    pub line: u32,
    pub message: String,
    pub help: String,
    /// Text that mends it when put in place of the span.
    pub replacement: Option<String>,
}

/// The lint of every note and raw file.
pub fn lint(notes: &NoteSet, source: &dyn Source) -> Vec<Lint> {
    let mut found: Vec<Lint> = notes
        .iter()
        .flat_map(|note| lint_note(notes, source, note))
        .collect();
    found.extend(uncompiled(notes));
    found
}

/// The lint of one note. An `orphan` is none if code cites it, which only the caller can know.
pub(crate) fn lint_note(notes: &NoteSet, source: &dyn Source, note: &Note) -> Vec<Lint> {
    if note.read_only || !note.problems.is_empty() {
        return Vec::new();
    }
    let links = note
        .relations
        .iter()
        .filter_map(|relation| link(notes, source, note, relation));
    let mut found: Vec<Lint> = links.collect();
    found.extend(duplicate(notes, note));
    found.extend(cycle(notes, note));
    found.extend(misspellings(note));
    found.extend(ambiguous_dates(note));
    if notes.governs(note) {
        found.extend(port_conflicts(notes, note));
        if is_kept_up(note) {
            found.extend(orphan(notes, note));
            found.extend(unreviewed(note, super::today()));
        }
    }
    found
}

fn at(
    note: &Note,
    place: &Located,
    code: &'static str,
    message: String,
    help: impl Into<String>,
) -> Lint {
    Lint {
        code,
        path: note.path.clone(),
        note: Some(note.key.clone()),
        span: place.span,
        line: place.line,
        message,
        help: help.into(),
        replacement: None,
    }
}

fn link(notes: &NoteSet, source: &dyn Source, note: &Note, relation: &Relation) -> Option<Lint> {
    let target = &relation.target;
    let name = &target.value;
    let exists = || {
        is_external(name)
            || source.contains(name)
            || source.bytes(name, NOTE_LIMIT) != Err(ReadError::NotFound)
    };
    match notes.resolve(name, &note.path) {
        Lookup::Found(_) => None,
        Lookup::Ambiguous(many) => {
            let paths: Vec<&str> = many.iter().map(|it| it.path.as_str()).take(3).collect();
            let message = format!("`{name}` matches {} notes", many.len());
            Some(at(
                note,
                target,
                "ambiguous_link",
                message,
                format!("write {}", paths.join(" or ")),
            ))
        }
        // That relation may name a test, and a link may lead to any page of the repository.
        Lookup::Missing if relation.name == "verified_by" || (name.contains('.') && exists()) => {
            None
        }
        Lookup::Missing => {
            let replacement = (!is_page(name)).then(|| notes.nearest_id(name)).flatten();
            let help = replacement.map_or("mend or remove the link".to_owned(), |id| {
                format!("did you mean {id}?")
            });
            Some(Lint {
                replacement: replacement.map(str::to_owned),
                ..at(
                    note,
                    target,
                    "broken_link",
                    format!("no note `{name}`"),
                    help,
                )
            })
        }
    }
}

/// Numbers count per folder, as each package has its own; any other id counts per collection.
fn duplicate(notes: &NoteSet, note: &Note) -> Option<Lint> {
    let layout = notes.layout();
    let serials = note
        .aliases
        .iter()
        .filter(|alias| split_serial(alias).is_some());
    std::iter::once(&note.id).chain(serials).find_map(|name| {
        let mut others = notes
            .namesakes(name)
            .filter(|other| other.key != note.key && !other.read_only);
        let other = others.find(|other| {
            let is_chosen = note.field("id").is_some() || note.key != note.path;
            collection_of(&other.path) == collection_of(&note.path)
                || (other.id.eq_ignore_ascii_case(&note.id)
                    && (is_chosen || note.number.is_none())
                    && super::layout::package_of(&other.path)
                        == super::layout::package_of(&note.path))
                || (note.key != note.path
                    && layout.home_of(&other.path) == layout.home_of(&note.path))
        })?;
        let message = format!("`{name}` also names {}", other.path);
        Some(at(
            note,
            &note.title,
            "duplicate_id",
            message,
            "give one of them the next free id",
        ))
    })
}

fn cycle(notes: &NoteSet, note: &Note) -> Option<Lint> {
    let chain = notes.successors(note);
    chain.last().filter(|last| last.key == note.key)?;
    let ids: Vec<&str> = chain.iter().map(|it| it.id.as_str()).collect();
    let message = format!("`{}` is superseded by {}", note.id, ids.join(", then "));
    Some(at(
        note,
        &note.title,
        "supersede_cycle",
        message,
        "none of them is in force; remove one of the links",
    ))
}

/// An unknown key or word is kept, but one that is nearly ours was meant to be.
fn misspellings(note: &Note) -> impl Iterator<Item = Lint> {
    note.fields.iter().filter_map(|field| {
        let key = &field.key;
        let written = field.value.as_str().unwrap_or_default();
        let start = note
            .slice(field.value_span)
            .find(written)
            .map(|at| field.value_span.start as usize + at);
        let value = start.map(|start| Located {
            value: written.to_owned(),
            span: Span::new(start, start + written.len()),
            line: key.line,
        });
        let (place, meant) = match key.value.to_lowercase().as_str() {
            "status" if stated(written).is_none() => (
                value?,
                closest(written, Status::ALL.iter().map(|it| it.as_str()))?,
            ),
            "kind" if Kind::parse(written).is_none() => (
                value?,
                closest(written, Kind::ALL.iter().map(|it| it.as_str()))?,
            ),
            name if name.len() > 5 && !is_known_key(name) => (
                key.clone(),
                closest(name, NOTE_KEYS.iter().map(|&(key, _)| key))?,
            ),
            _ => return None,
        };
        let message = format!("`{}` has no meaning here", place.value);
        (!written.to_lowercase().starts_with(meant)).then(|| Lint {
            replacement: Some(meant.to_owned()),
            ..at(
                note,
                &place,
                "unknown_word",
                message,
                format!("did you mean `{meant}`?"),
            )
        })
    })
}

/// adr-tools wrote the day first, so its records leave no doubt.
fn ambiguous_dates(note: &Note) -> impl Iterator<Item = Lint> {
    let fields = DATE_KEYS.iter().filter_map(|key| note.field(key));
    fields.filter_map(|field| {
        let written = field
            .value
            .as_str()
            .filter(|_| note.format != Format::Nygard)?;
        let (read, other) = date::two_readings(written)?;
        let message = format!("`{written}` is read as {read}, but may mean {other}");
        Some(at(
            note,
            &field.key,
            "ambiguous_date",
            message,
            "write it as YYYY-MM-DD",
        ))
    })
}

/// A plain ADR is a dated record with no anchors, and a ledger page is history: neither is tended.
fn is_kept_up(note: &Note) -> bool {
    let is_daily = note.field("type").is_some_and(|it| it.value == "daily");
    let is_record = matches!(
        note.format,
        Format::Nygard | Format::Madr | Format::Log4brains | Format::Okf
    );
    let is_dated = note.kind == Kind::Decision && leading_date(stem(&note.path)).is_some();
    !is_daily && !is_record && !is_dated && note.status != Status::Resolved
}

fn orphan(notes: &NoteSet, note: &Note) -> Option<Lint> {
    let names_code = note.declares_anchors() || !note.mentions.is_empty();
    let is_linked = !note.relations.is_empty() || notes.backlinks(note).next().is_some();
    let is_entrance = note.format == Format::Akatsuki
        && matches!(note.id.as_str(), "AGENTS" | "INDEX" | "README");
    (!names_code && !is_linked && !is_entrance).then(|| {
        let message = format!(
            "`{}` names no code, and no link leads to or from it",
            note.id
        );
        at(
            note,
            &note.title,
            "orphan",
            message,
            "add `symbols` or `applies_to`, so that it shows where it matters",
        )
    })
}

fn unreviewed(note: &Note, today: Date) -> Option<Lint> {
    let date: Date = note.date.as_ref()?.parse().ok()?;
    ((today - date).get_days() > REVIEW_INTERVAL).then(|| {
        let message = format!("`{}` was last updated or reviewed on {date}", note.id);
        let help = format!(
            "if it still holds, run `precedent note set {} reviewed today`",
            note.id
        );
        at(note, &note.title, "unreviewed", message, help)
    })
}

fn port_conflicts(notes: &NoteSet, note: &Note) -> Vec<Lint> {
    let own = super::services::ports(note);
    let conflicts = own.iter().filter_map(|port| {
        let mut users = notes
            .port_users(&port.number)
            .filter(|(other, _)| notes.governs(other));
        let (other, rival) = users.find(|(_, rival)| port.conflicts_with(rival))?;
        let message = format!(
            "port {} of {} is also that of {} in {}",
            port.number, port.service, rival.service, other.path
        );
        Some(at(
            note,
            &port.place,
            "port_conflict",
            message,
            "move one of them, or give each its `host`",
        ))
    });
    conflicts.collect()
}

/// Raw material is compiled once a note lists it under `sources`, or links to it.
fn uncompiled(notes: &NoteSet) -> Vec<Lint> {
    let mut raw: Vec<&str> = notes.files.keys().map(|path| &**path).collect();
    raw.retain(|path| {
        notes.layout().role(path) == Some(FileRole::Raw) && !notes.layout().home_of(path).read_only
    });
    if raw.is_empty() {
        return Vec::new();
    }
    let mut used = rustc_hash::FxHashSet::default();
    for note in notes.iter() {
        let sources = note.field("sources").map(|field| strings(&field.value));
        let links = note
            .relations
            .iter()
            .map(|relation| relation.target.value.clone());
        let names = sources.into_iter().flatten().chain(links);
        used.extend(names.map(|name| stem(name.trim_matches(['[', ']'])).to_owned()));
    }
    raw.retain(|path| !used.contains(stem(path)));
    let found = raw.into_iter().map(|path| Lint {
        code: "uncompiled_raw",
        path: path.to_owned(),
        note: None,
        span: Span::default(),
        line: 1,
        message: "no note has been compiled from this raw material".to_owned(),
        help: format!("write a note with `sources: [raw/{}]`", file_name(path)),
        replacement: None,
    });
    found.collect()
}
