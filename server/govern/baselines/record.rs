//! The committed file that says which code a note was last confirmed for.
//!
//! After a version line, each line holds the tab-separated fields `anchor`, `path`, `symbol`,
//! `fingerprint`, `shape`, `scheme`, `blob` and `reason`, with `-` for an empty one. A blank line
//! between them lets git merge the confirmations of neighbouring anchors.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::files::BlobId;
use crate::notes::Note;
use crate::revision::{CodeVersion, Fingerprints, Location};
use crate::syntax::FINGERPRINT_SCHEME;

/// The folder of review records.
pub(crate) const RECORDS_FOLDER: &str = ".precedent/reviewed";
/// What follows an anchor in the record's lines for its dependencies.
pub(super) const DEFINITION_LINE: &str = " +uses";
pub(super) const IMPORT_LINE: &str = " +imports";
/// What leads the anchor field of a line that tolerates a violation.
pub(in crate::govern) const TOLERATED_LINE: &str = "+violation ";
const FORMAT: &str = "precedent-review";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    /// By anchor, path and symbol.
    lines: BTreeMap<(String, Arc<str>, Option<String>), Line>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    pub anchor: String,
    /// `None` for a mention or a scope that was confirmed to name no code any more.
    pub code: Option<CodeVersion>,
    pub scheme: u32,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// It has conflict markers, or something else that is no line of a record. Says which.
    Damaged(String),
    /// A later release wrote it, so it is neither read nor replaced.
    Newer,
}

impl Record {
    /// Keeps every line that can be read, whatever is wrong with the others.
    pub(crate) fn parse(text: &str) -> Self {
        let mut record = Self::default();
        let mut has_version = false;
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, it)| !it.trim().is_empty())
        {
            let version = line
                .strip_prefix(FORMAT)
                .and_then(|it| it.trim().parse::<u32>().ok());
            match (version, Line::parse(line)) {
                (Some(VERSION), _) => has_version = true,
                (Some(version), _) if version > VERSION => return Self::faulty(Fault::Newer),
                (_, Some(line)) => drop(record.lines.entry(line.key()).or_insert(line)),
                _ if line.starts_with("<<<<<<<") => {
                    record.damage("has conflict markers".to_owned())
                }
                _ => record.damage(format!("cannot be read at line {number}")),
            }
        }
        if !has_version {
            record.damage("has no version line".to_owned());
        }
        record
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.values()
    }

    pub(crate) fn lines_of<'a>(&'a self, anchor: &str) -> impl Iterator<Item = &'a Line> + use<'a> {
        let anchor = anchor.to_owned();
        let from = self.lines.range((anchor.clone(), Arc::from(""), None)..);
        from.map(|(_, line)| line)
            .take_while(move |line| line.anchor == anchor)
    }

    pub(crate) fn has(&self, anchor: &str) -> bool {
        self.lines_of(anchor).next().is_some()
    }

    pub(crate) fn get(&self, anchor: &str, location: &Location) -> Option<&Line> {
        self.lines.get(&(
            anchor.to_owned(),
            location.path.clone(),
            location.name.clone(),
        ))
    }

    pub(crate) fn insert(&mut self, line: Line) {
        self.lines.insert(line.key(), line);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(super) fn faulty(fault: Fault) -> Self {
        Self {
            lines: BTreeMap::new(),
            fault: Some(fault),
        }
    }

    fn damage(&mut self, how: String) {
        self.fault.get_or_insert(Fault::Damaged(how));
    }
}

impl Line {
    pub(crate) fn new(anchor: &str, code: Option<CodeVersion>, reason: &str) -> Self {
        Self {
            anchor: anchor.to_owned(),
            code,
            scheme: FINGERPRINT_SCHEME,
            reason: reason.trim().to_owned(),
        }
    }

    /// Whether it is for something that an anchor's code rests on.
    pub(crate) fn is_dependency(&self) -> bool {
        self.owner() != self.anchor
    }

    pub(crate) fn is_tolerated_violation(&self) -> bool {
        self.anchor.starts_with(TOLERATED_LINE)
    }

    pub(crate) fn holds_for(&self, code: &CodeVersion) -> bool {
        let is_same = |it: &CodeVersion| it.fingerprints.exact == code.fingerprints.exact;
        self.scheme == FINGERPRINT_SCHEME && self.code.as_ref().is_some_and(is_same)
    }

    /// The anchor that it belongs to.
    pub(crate) fn owner(&self) -> &str {
        let owner = |suffix| self.anchor.strip_suffix(suffix);
        (owner(DEFINITION_LINE).or_else(|| owner(IMPORT_LINE))).unwrap_or(&self.anchor)
    }

    fn key(&self) -> (String, Arc<str>, Option<String>) {
        match &self.code {
            Some(code) => (
                self.anchor.clone(),
                code.location.path.clone(),
                code.location.name.clone(),
            ),
            None => (self.anchor.clone(), "".into(), None),
        }
    }

    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<String> = line.split('\t').map(unescape).collect();
        let [anchor, path, name, fingerprint, shape, scheme, blob, reason] =
            fields.try_into().ok()?;
        let code = match path.as_str() {
            "" => None,
            path => Some(CodeVersion {
                location: Location {
                    path: path.into(),
                    name: Some(name).filter(|it| !it.is_empty()),
                },
                fingerprints: Fingerprints {
                    exact: fingerprint.parse().ok()?,
                    shape: shape.parse().ok()?,
                },
                blob: BlobId::parse(&blob),
            }),
        };
        let scheme = scheme.parse().ok()?;
        Some(Self {
            anchor,
            code,
            scheme,
            reason,
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{FORMAT} {VERSION}")?;
        for line in self.lines() {
            let of_code = |field: fn(&CodeVersion) -> String| {
                line.code.as_ref().map(field).unwrap_or_default()
            };
            let fields = [
                line.anchor.clone(),
                of_code(|code| code.location.path.to_string()),
                of_code(|code| code.location.name.clone().unwrap_or_default()),
                of_code(|code| code.fingerprints.exact.to_string()),
                of_code(|code| code.fingerprints.shape.to_string()),
                line.scheme.to_string(),
                of_code(|code| code.blob.iter().map(BlobId::as_str).collect()),
                line.reason.clone(),
            ];
            writeln!(out, "\n{}", fields.map(|field| escape(&field)).join("\t"))?;
        }
        Ok(())
    }
}

/// Mirrors the note's path, with its id where a file holds many notes.
pub(crate) fn record_path(note: &Note) -> String {
    record_path_at(note, &note.path)
}

pub(super) fn record_path_at(note: &Note, path: &str) -> String {
    let mirrored = note.shared.as_ref().map(|it| it.among_records(path));
    plain_record_path(note, mirrored.as_deref().unwrap_or(path))
}

pub(super) fn plain_record_path(note: &Note, path: &str) -> String {
    match note
        .key
        .strip_prefix(&note.path)
        .and_then(|rest| rest.strip_prefix('#'))
    {
        Some(id) => format!("{RECORDS_FOLDER}/{path}.{id}.review"),
        None => format!("{RECORDS_FOLDER}/{path}.review"),
    }
}

const ESCAPES: [(char, char); 5] = [
    ('\\', '\\'),
    ('\t', 't'),
    ('\n', 'n'),
    ('\r', 'r'),
    ('\0', '0'),
];

fn escape(field: &str) -> String {
    let mut escaped = String::from(match field {
        "" => "-",
        "-" => "\\",
        _ => "",
    });
    for character in field.chars() {
        match ESCAPES.iter().find(|it| it.0 == character) {
            Some(&(_, letter)) => escaped.extend(['\\', letter]),
            None => escaped.push(character),
        }
    }
    escaped
}

fn unescape(field: &str) -> String {
    let mut characters = if field == "-" { "" } else { field }.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(
            match (character == '\\').then(|| characters.next()).flatten() {
                Some(letter) => ESCAPES
                    .iter()
                    .find(|it| it.1 == letter)
                    .map_or(letter, |it| it.0),
                None => character,
            },
        );
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Fingerprint;

    fn text(random: &mut fastrand::Rng) -> String {
        let pieces = [
            "a", "é", "-", "\\", "\t", "\n", "\r", " ", "#", "<<<<<<<", "\\t", "\0", "🙂",
        ];
        (0..random.usize(1..5))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect()
    }

    fn record(random: &mut fastrand::Rng) -> Record {
        let mut record = Record::default();
        for _ in 0..random.usize(..5) {
            let code = CodeVersion {
                location: Location {
                    path: text(random).into(),
                    name: random.bool().then(|| text(random)),
                },
                fingerprints: Fingerprints::of_file(Fingerprint::of_plain_text(&text(random))),
                blob: BlobId::parse(&"a".repeat(random.usize(39..41))),
            };
            let code = (random.u8(..8) > 0).then_some(code);
            record.insert(Line::new(&text(random), code, &text(random)));
        }
        record
    }

    #[test]
    fn any_record_reads_back_as_written_with_either_line_end() {
        for seed in 0..2000 {
            let record = record(&mut fastrand::Rng::with_seed(seed));
            let written = record.to_string();
            assert_eq!(Record::parse(&written), record, "seed {seed}");
            assert_eq!(
                Record::parse(&written.replace('\n', "\r\n")),
                record,
                "seed {seed}"
            );
        }
    }

    #[test]
    fn damage_costs_only_the_lines_that_it_touches_and_never_passes_unseen() {
        for seed in 0..5000 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let whole = record(random);
            let mut characters: Vec<char> = whole.to_string().chars().collect();
            let start = random.usize(..characters.len());
            let end = (start + random.usize(..4)).min(characters.len());
            characters.splice(start..end, text(random).chars());
            let read = Record::parse(&String::from_iter(characters));

            let kept = whole
                .lines()
                .filter(|line| read.lines().any(|it| it == *line));
            assert!(kept.count() + 2 >= whole.lines.len(), "seed {seed}");
            assert!(
                read.fault.is_some() || read.lines.len() == whole.lines.len(),
                "seed {seed}"
            );
            assert_eq!(
                Record::parse(&read.to_string()).lines,
                read.lines,
                "seed {seed}"
            );
        }
    }
}
