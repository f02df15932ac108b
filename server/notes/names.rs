//! The names that a note answers to, and which of several namesakes is meant.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::folders::named_folder;
use super::layout::package_of;
use super::model::Note;
use super::paths::{collection_of, is_under, stem, without_extension};
use crate::syntax::Name;

/// What a note is filed under. It is worked out once, when the note is read, so that filing all
/// notes anew after an edit is quick.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Handles {
    pub key: Name,
    /// Its id and aliases.
    pub names: Vec<Name>,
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
    /// A wikilink may name folders and a heading; the path of a page is tried by its stem.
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
/// A date is no serial, though one may follow it. Nor is a number inside a phrase, as in `use-java-17`.
pub(super) fn leading_serial(name: &str) -> Option<&str> {
    if let Some(date) = leading_date(name) {
        let rest = name[date.end..].strip_prefix(['_', '-'])?;
        let digits = rest.split(|it: char| !it.is_ascii_digit()).next()?;
        return (digits.len() >= 3 && digits.starts_with('0')).then_some(digits);
    }
    let start = name.find(|it: char| it.is_ascii_digit())?;
    let rest = name[start..].trim_start_matches(|it: char| it.is_ascii_digit());
    let serial = &name[..name.len() - rest.len()];
    let (prefix, _) = split_serial(serial)?;
    let is_padded = serial.len() - start >= 3;
    let is_numbered = is_padded || prefix.is_empty() || prefix.eq_ignore_ascii_case("adr");
    (is_numbered && !rest.starts_with(char::is_alphanumeric)).then_some(serial)
}

/// Where the first number of a name is a date: `2024-01-05-x`, `20240105-x` or `ADR-2024_01_05`.
pub(super) fn leading_date(name: &str) -> Option<Range<usize>> {
    let start = name.find(|it: char| it.is_ascii_digit())?;
    let ends = [start + "2024-01-05".len(), start + "20240105".len()];
    let is_date = |&end: &usize| {
        name.get(start..end).and_then(parse_date).is_some()
            && !name[end..].starts_with(|it: char| it.is_ascii_digit())
    };
    ends.into_iter().find(is_date).map(|end| start..end)
}

/// The date that `leading_date` found.
pub(super) fn parse_date(written: &str) -> Option<jiff::civil::Date> {
    let is_set_apart = written.len() == 8 || written.get(4..5).is_some_and(|it| "-_.".contains(it));
    let digits = written.replace(['-', '_', '.'], "");
    (is_set_apart && digits.len() == 8 && (digits.starts_with("19") || digits.starts_with("20")))
        .then(|| digits.parse().ok())?
}

/// What stands before the number or date of a page in a series: `adr-` of `adr-007-x`, nothing of
/// `2024-01-05-x`. A page that is named by its date alone is a diary's.
pub(super) fn series_prefix(name: &str) -> Option<&str> {
    const LONGEST_PREFIX: usize = 24;
    let prefix = &name[..name.find(|it: char| it.is_ascii_digit())?];
    let is_in_series = match leading_date(name) {
        Some(date) => date.end < name.len() || !prefix.is_empty(),
        None => leading_serial(name).is_some(),
    };
    (is_in_series && prefix.len() <= LONGEST_PREFIX).then_some(prefix)
}

/// Whether a folder is named as a record is. `02-backend` is rather a chapter.
pub(super) fn names_one_record(name: &str) -> bool {
    let is_long =
        |serial: &str| serial.len() >= 3 && (serial.len() < name.len() || serial.starts_with('0'));
    series_prefix(name).is_some()
        && (leading_date(name).is_some() || leading_serial(name).is_some_and(is_long))
}

/// The words of a name that follow its number.
pub(super) fn after_number(name: &str) -> &str {
    let rest = name.trim_start_matches(|it: char| !it.is_ascii_digit());
    rest.trim_start_matches(|it: char| !it.is_alphabetic())
}

/// How surely `reference`, written in the file `from`, means this one of several namesakes.
pub(super) fn nearness(note: &Note, reference: &str, from: &str) -> impl Ord + use<> {
    let written = without_extension(reference.trim());
    let by_path = written.contains('/') && without_extension(&note.path).ends_with(written);
    let by_id = note.id.eq_ignore_ascii_case(written) && split_serial(written).is_none();
    let beside = !from.is_empty() && collection_of(&note.path) == collection_of(from);
    let package = package_of(&note.path);
    let enclosing = (!from.is_empty() && is_under(from, package)).then_some(package.len());
    // Proposals may be numbered as the decisions are.
    let is_in_named_folder = named_folder(&note.path).is_some();
    (
        by_path,
        beside,
        note.shared.is_none(),
        enclosing,
        !note.is_external(),
        by_id,
        is_in_named_folder,
    )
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
