//! Chooses a new note's folder, file name and id.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::Blank;
use crate::files::paths::{child, file_name, normalize};
use crate::notes::layout::{DECISIONS_FOLDER, NOTES_FOLDER, package_of};
use crate::notes::names::{after_number, leading_date, leading_serial, split_serial};
use crate::notes::paths::{collection_of, has_own_folder, is_under, stem};
use crate::notes::{Format, Kind, Note, NoteSet};

const MAX_SLUG_CHARACTERS: usize = 60;

pub(super) fn folder_for(notes: &NoteSet, blank: &Blank) -> Result<String> {
    if let Some(folder) = blank.folder {
        return normalize(folder)
            .ok_or_else(|| anyhow::anyhow!("{folder}: is outside the workspace"));
    }
    if blank.kind != Kind::Decision {
        return Ok(NOTES_FOLDER.to_owned());
    }
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    let marked = notes
        .layout()
        .homes()
        .iter()
        .filter(|it| matches!(it.format, Format::Nygard | Format::Log4brains));
    sizes.extend(marked.map(|home| (home.folder.as_str(), 0)));
    let decisions = notes
        .iter()
        .filter(|it| it.kind == Kind::Decision && it.key == it.path && !it.read_only);
    // An agent's loose memories are no record of decisions.
    let is_model = |it: &Note| !it.is_external() && !it.path.starts_with(".agents/memory/");
    for note in decisions.filter(|it| is_model(it) || it.format == Format::Bathynaut) {
        *sizes.entry(collection_of(&note.path)).or_default() += 1;
    }
    sizes.remove(NOTES_FOLDER);
    let best = sizes.into_iter().max_by_key(|&(folder, size)| {
        let inner = child(folder, "new.md");
        let package = package_of(&inner);
        (
            is_under(blank.near, package).then_some(package.len()),
            size,
            Reverse(folder),
        )
    });
    Ok(best
        .map_or(DECISIONS_FOLDER, |(folder, _)| folder)
        .to_owned())
}

/// The stem of the new file, and the note's id.
pub(super) fn stem_and_id(
    notes: &NoteSet,
    siblings: &[&Note],
    model: Option<&Note>,
    blank: &Blank,
    format: Format,
) -> Result<(String, String)> {
    let words = slug(blank.title);
    if let Some(id) = blank.id {
        require_plain_id(id)?;
        ensure!(
            notes.namesakes(id).next().is_none(),
            "the id `{id}` is taken"
        );
        return Ok((id.to_owned(), id.to_owned()));
    }
    let model = model
        .filter(|_| blank.kind == Kind::Decision)
        .map_or("", |it| stem(&it.path));
    let words = if after_number(model).contains('_') && !after_number(model).contains('-') {
        format!("_{}", words.replace('-', "_"))
    } else {
        format!("-{words}")
    };
    let date = match leading_date(model) {
        _ if format == Format::Log4brains && blank.kind == Kind::Decision => {
            Some(blank.date.strftime("%Y%m%d").to_string())
        }
        Some(date) => {
            let separator = model[date.clone()]
                .trim_start_matches(char::is_numeric)
                .get(..1)
                .unwrap_or("");
            Some(format!(
                "{}{}",
                &model[..date.start],
                blank.date.to_string().replace('-', separator)
            ))
        }
        None => None,
    };
    if let Some(date) = date
        .as_ref()
        .filter(|_| format == Format::Log4brains || leading_serial(model).is_none())
    {
        let dated = format!("{date}{words}");
        let mut names =
            std::iter::once(dated.clone()).chain((2..).map(|copy| format!("{dated}-{copy}")));
        let free = names
            .find(|name| siblings.iter().all(|it| stem(&it.path) != name))
            .unwrap_or(dated.clone());
        return Ok((free.clone(), free));
    }
    let serial = next_serial(notes, siblings, blank.kind);
    let name = format!(
        "{}{serial}{words}",
        date.map_or(String::new(), |it| it + "_")
    );
    let id = match serial.starts_with(char::is_numeric) {
        _ if matches!(format, Format::Bathynaut | Format::Akatsuki) => name.clone(),
        true => format!("adr-{serial}"),
        false => serial,
    };
    Ok((name, id))
}

/// The path of a new note: a file with the model's extension, or a folder if the model has one.
pub(super) fn path_for(folder: &str, name: &str, model: Option<&Note>) -> String {
    let model = model.map_or("", |it| it.path.as_str());
    let extension = model.rsplit_once('.').map_or("md", |(_, it)| it);
    let own = child(folder, name);
    match has_own_folder(model) {
        true => child(&own, &file_name(model).replace(stem(model), name)),
        false => format!("{own}.{extension}"),
    }
}

/// An id may become a file's name.
pub(crate) fn require_plain_id(id: &str) -> Result<()> {
    let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '-' | '_' | '.');
    ensure!(
        id.starts_with(char::is_alphanumeric) && id.chars().all(is_plain),
        "an id is made of letters, digits, `-`, `_` and `.`"
    );
    Ok(())
}

/// One past the highest serial, with the prefix and the width that most of the siblings have.
fn next_serial(notes: &NoteSet, siblings: &[&Note], kind: Kind) -> String {
    let mut styles: BTreeMap<(&str, usize), usize> = BTreeMap::new();
    for serial in siblings
        .iter()
        .filter(|it| it.kind == kind)
        .filter_map(|it| leading_serial(stem(&it.path)))
    {
        let prefix = serial.trim_end_matches(char::is_numeric);
        *styles
            .entry((prefix, serial.len() - prefix.len()))
            .or_default() += 1;
    }
    let own = if kind == Kind::Decision {
        String::new()
    } else {
        format!("{}-", kind.id_prefix())
    };
    let usual = styles
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map(|(style, _)| style);
    let (prefix, width) = usual
        .filter(|_| kind == Kind::Decision)
        .unwrap_or((&own, 4));
    let bare = |prefix: &str| {
        prefix
            .trim_end_matches(['-', '_'])
            .to_lowercase()
            .replace("adr", "")
    };
    // Each package numbers its own decisions; other kinds count across the workspace.
    let rivals: Vec<&Note> = if kind == Kind::Decision {
        siblings.to_vec()
    } else {
        notes.iter().map(|it| &**it).collect()
    };
    let names = rivals
        .iter()
        .flat_map(|it| [it.id.as_str(), stem(&it.path)]);
    let serials = names.filter_map(leading_serial).filter_map(split_serial);
    let highest = serials
        .filter(|(other, _)| bare(other) == bare(prefix))
        .map(|(_, number)| number)
        .max();
    format!("{prefix}{:0width$}", highest.unwrap_or(0) + 1)
}

/// A title as part of a file name.
pub(crate) fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title
        .to_lowercase()
        .replace(['\'', '’'], "")
        .split(|it: char| !it.is_alphanumeric())
    {
        if !slug.is_empty() && slug.chars().count() + word.chars().count() > MAX_SLUG_CHARACTERS {
            break;
        }
        if !word.is_empty() {
            slug.extend(word.chars().take(MAX_SLUG_CHARACTERS).chain(['-']));
        }
    }
    slug.strip_suffix('-').unwrap_or("untitled").to_owned()
}
