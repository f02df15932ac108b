//! Decides whether what a user wrote is a file, a folder, a note or a symbol.

use anyhow::{Context, Result, bail};

use super::lookup::{self, Candidate};
use super::notes::names_note;
use super::some_of;
use crate::files::{ReadError, paths};
use crate::workspace::Snapshot;

/// The least likeness, from 0 to 1, of a file name that may be a misspelling of another.
const ALIKE: f64 = 0.75;
const NEAR_FILES: usize = 5;

pub(crate) enum ResolvedName {
    File(String),
    Folder(String),
    /// As the note commands take it.
    Note(String),
    Symbol(Candidate),
}

/// A file's path wins, then a note's exact id, a symbol, any other name of a note, and a folder.
pub(crate) fn resolve(snapshot: &Snapshot, written: &str) -> Result<ResolvedName> {
    let path = snapshot
        .locate(written)
        .ok_or(ReadError::Outside)
        .with_context(|| written.to_owned());
    let (notes, files) = (snapshot.notes(), snapshot.source().list());
    match &path {
        Ok(path) if notes.get(path).is_some() => return Ok(ResolvedName::Note(path.clone())),
        Ok(path) if snapshot.source().contains(path) => {
            return Ok(ResolvedName::File(path.clone()));
        }
        _ => {}
    }
    let is_symbol = !lookup::candidates(snapshot, written).is_empty();
    if notes.iter().any(|note| note.id == written) || (!is_symbol && names_note(snapshot, written))
    {
        return Ok(ResolvedName::Note(written.to_owned()));
    }
    if is_symbol {
        return lookup::one(snapshot, written).map(ResolvedName::Symbol);
    }
    let path = path?;
    if files.iter().any(|file| paths::is_under(file, &path)) {
        return Ok(ResolvedName::Folder(path));
    }
    let name = paths::file_name(&path);
    let is_alike =
        |file: &&str| strsim::normalized_damerau_levenshtein(paths::file_name(file), name) >= ALIKE;
    let mut near: Vec<&str> = files.iter().map(|file| &**file).filter(is_alike).collect();
    near.sort_by_cached_key(|file| {
        (
            paths::file_name(file) != name,
            strsim::damerau_levenshtein(file, &path),
        )
    });
    let is_path = !written.contains(['#', ':'])
        && (written.contains('/')
            || snapshot.root().join(&path).exists()
            || (name.contains('.') && !near.is_empty()));
    match (is_path, notes.nearest_id(written)) {
        (true, _) if near.is_empty() => bail!("{written}: {}", ReadError::NotFound),
        (true, _) => bail!(
            "{written}: {}; the nearest are {}",
            ReadError::NotFound,
            some_of(&near, NEAR_FILES)
        ),
        (false, Some(id)) => bail!(
            "{}; the nearest note is {id}",
            lookup::not_found(snapshot, written)
        ),
        (false, None) => bail!(lookup::not_found(snapshot, written)),
    }
}
