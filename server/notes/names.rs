//! The names that a note answers to, and which of several namesakes is meant.

use smallvec::SmallVec;

use super::layout::package_of;
use super::model::Note;
use super::paths::{is_under, stem};
use crate::files::paths::parent;
use crate::syntax::Name;

/// What a note is filed under. It is worked out once, when the note is read, so that filing all
/// notes anew after an edit is quick.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Handles {
    pub key: Name,
    /// Its id and aliases.
    pub names: SmallVec<[Name; 3]>,
    pub title: Name,
}

impl Handles {
    pub(crate) fn of_note(note: &Note) -> Self {
        let names = std::iter::once(&note.id).chain(&note.aliases);
        Self {
            key: Name::of(&note.key),
            names: names.map(|name| handle(name)).collect(),
            title: Name::of(&note.title.value.to_lowercase()),
        }
    }

    /// What to look a reference up under, with the best of the names first.
    ///
    /// A wikilink may name folders and a heading; a path that ends in `.md` is tried by its stem.
    pub(crate) fn of_reference(written: &str) -> Self {
        let bare = written.trim().trim_matches(['[', ']']);
        let without_heading = bare.split(['#', '|']).next().unwrap_or(bare);
        Self {
            key: Name::of(written),
            names: [bare, stem(bare), stem(without_heading)].map(handle).into(),
            title: Name::of(&written.trim().to_lowercase()),
        }
    }
}

pub(super) fn handle(name: &str) -> Name {
    Name::of(&fold(name))
}

/// One spelling for all the ways of writing a name: `7`, `0007` and `ADR 7` all give `adr-7`.
pub(super) fn fold(name: &str) -> String {
    let name = name.trim().to_lowercase();
    match split_serial(&name) {
        Some(("", number)) => format!("adr-{number}"),
        Some((prefix, number)) => format!("{prefix}-{number}"),
        None => name,
    }
}

/// Splits a name that is only a prefix and a serial number, such as `inc-0003`.
pub(super) fn split_serial(name: &str) -> Option<(&str, u32)> {
    let prefix = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let digits = &name[prefix.len()..];
    let is_serial = digits.len() <= 6 && !prefix.contains(|it: char| it.is_ascii_digit());
    let number = digits.parse().ok().filter(|_| is_serial)?;
    Some((prefix.trim_end_matches(['-', '_', ' ', '#']), number))
}

/// The serial that a name starts with: `0007` of `0007-x`, `inc-0003` of `inc-0003-x`.
///
/// A date is no serial. Nor is a number inside a phrase, as in `use-java-17`.
pub(super) fn leading_serial(name: &str) -> Option<&str> {
    let start = name.find(|it: char| it.is_ascii_digit())?;
    let rest = name[start..].trim_start_matches(|it: char| it.is_ascii_digit());
    let serial = &name[..name.len() - rest.len()];
    let (prefix, _) = split_serial(serial)?;
    let is_date = name
        .get(start..start + 10)
        .is_some_and(|it| it.parse::<jiff::civil::Date>().is_ok());
    let is_padded = serial.len() - start >= 3;
    let is_numbered = is_padded || prefix.is_empty() || prefix.eq_ignore_ascii_case("adr");
    (is_numbered && !is_date && !rest.starts_with(char::is_alphanumeric)).then_some(serial)
}

/// How surely `reference`, written in the file `from`, means this one of several namesakes.
pub(super) fn nearness(note: &Note, reference: &str, from: &str) -> impl Ord + use<> {
    let written = reference.trim().trim_end_matches(".md");
    let by_path = written.contains('/') && note.path.trim_end_matches(".md").ends_with(written);
    let by_id = note.id.eq_ignore_ascii_case(written) && split_serial(written).is_none();
    let beside = !from.is_empty() && parent(&note.path) == parent(from);
    let package = package_of(&note.path);
    let enclosing = (!from.is_empty() && is_under(from, package)).then_some(package.len());
    (by_path, beside, enclosing, !note.is_external(), by_id)
}

/// The choice that a misspelt word most likely means.
pub(crate) fn closest<'a>(
    word: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = (word.len() / 4).clamp(1, 3);
    choices
        .into_iter()
        .filter(|choice| choice.len().abs_diff(word.len()) <= tolerance)
        .map(|choice| (strsim::osa_distance(&word, &choice.to_lowercase()), choice))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, choice)| choice)
}
