//! Guesses from its text alone which names an old file defines, so that few have to be parsed.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Commits;
use crate::files::{BlobId, ReadError, SOURCE_LIMIT};
use crate::syntax::{Language, Name};

/// A name that seems to be defined in more files than this is too common to have been unambiguous.
pub(super) const MAX_FILES: usize = 12;
/// The most files that one type is looked for in.
const MAX_PARTS: usize = 64;
/// A longer line was not written by hand.
const MAX_LINE: usize = 1000;

/// How much the text around a name looks like its definition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Weak,
    Likely,
    /// It follows the keyword of a definition or an extension.
    Certain,
}

/// A line that seems to define a name.
#[derive(Clone, Copy)]
struct Sighting {
    name: Name,
    evidence: Evidence,
    line_hash: u32,
}

/// Sorted by name, the best evidence first.
#[derive(Clone, Default)]
pub(super) struct Sightings(Arc<[Sighting]>);

/// Some old source files, with what each seems to define.
pub(crate) struct ScannedFiles(Vec<(Arc<str>, Sightings)>);

impl Commits {
    pub(super) fn scan(&self, mut files: Vec<(Arc<str>, BlobId)>) -> Result<ScannedFiles> {
        files.retain(|(path, _)| Language::may_claim(path));
        let mut seen = FxHashSet::default();
        files.retain(|(path, _)| seen.insert(path.clone()));
        let scan = |(path, blob): (Arc<str>, BlobId)| {
            let read = || match self.git.blob_of(&path, &blob, SOURCE_LIMIT) {
                Err(ReadError::TooLarge { .. }) => Ok(Sightings::default()),
                bytes => bytes.map(|it| Sightings::of(&String::from_utf8_lossy(&it))),
            };
            let sightings = self.cache.sightings.try_get_or(blob.clone(), read)?;
            Ok((path, sightings))
        };
        Ok(ScannedFiles(
            files.into_iter().map(scan).collect::<Result<_>>()?,
        ))
    }

    /// Those of some old files that most look like the definition of `name`.
    pub(crate) fn files_defining(
        &self,
        files: Vec<(Arc<str>, BlobId)>,
        name: &str,
    ) -> Result<Vec<Arc<str>>> {
        Ok(self.scan(files)?.defining(name, |_, _| true))
    }
}

impl ScannedFiles {
    /// The wanted files that most look like the definition of `name`.
    pub(super) fn defining(
        &self,
        name: &str,
        is_wanted: impl Fn(&Arc<str>, &Sightings) -> bool,
    ) -> Vec<Arc<str>> {
        let key = key_of(name);
        let mut files: Vec<_> = (self.0.iter())
            .filter_map(|(path, all)| {
                Some((
                    path,
                    all.named(key)
                        .first()
                        .filter(|_| is_wanted(path, all))?
                        .evidence,
                ))
            })
            .collect();
        files.sort_by_key(|&(_, evidence)| Reverse(evidence));
        let certain = files.partition_point(|it| it.1 == Evidence::Certain);
        files.truncate(certain.clamp(MAX_FILES, MAX_PARTS));
        files.into_iter().map(|(path, _)| path.clone()).collect()
    }
}

impl Sightings {
    pub(super) fn of(text: &str) -> Self {
        let is_word = |it: u8| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'$' | 0x80..);
        let mut found = Vec::new();
        for line in lines_outside_functions(text) {
            let (bytes, mut at, mut previous, mut is_assigned) = (line.as_bytes(), 0, "", false);
            while let Some(&byte) = bytes.get(at) {
                let length = bytes[at..].iter().take_while(|&&it| is_word(it)).count();
                if length > 0 {
                    let (before, word, after) =
                        (&line[..at], &line[at..at + length], &line[at + length..]);
                    found.extend(
                        evidence(previous, before, after, is_assigned).map(|evidence| Sighting {
                            name: Name::of(word),
                            line_hash: xxh3_64(bytes) as u32,
                            evidence,
                        }),
                    );
                    // In `def self.name`, the keyword is one word further back.
                    previous = if word == "self" { previous } else { word };
                }
                is_assigned |= byte == b'=';
                at += length.max(1);
            }
        }
        found.sort_unstable_by_key(|it| (it.name, Reverse(it.evidence)));
        Self(found.into())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        !self.named(key_of(name)).is_empty()
    }

    /// Whether `other` has every line in which this file seems to define `name`.
    pub(super) fn are_all_in(&self, other: &Self, name: &str) -> bool {
        let (own, theirs) = (self.named(key_of(name)), other.named(key_of(name)));
        own.iter()
            .all(|own| theirs.iter().any(|it| it.line_hash == own.line_hash))
    }

    fn named(&self, name: Name) -> &[Sighting] {
        let from = &self.0[self.0.partition_point(|it| it.name < name)..];
        &from[..from.iter().take_while(|it| it.name == name).count()]
    }
}

/// The scan leaves out the marks of Ruby's `valid?` and JavaScript's `#secret`.
fn key_of(name: &str) -> Name {
    Name::of(name.trim_end_matches(['?', '!']).trim_start_matches('#'))
}

/// The trimmed lines that may define something that a note can name. Indentation shows where the body
/// of a function ends.
fn lines_outside_functions(text: &str) -> impl Iterator<Item = &str> {
    let (mut function_indent, mut previous) = (None, "");
    text.lines().filter_map(move |whole| {
        let line = whole.trim_ascii();
        if line.is_empty() || line.len() > MAX_LINE || is_comment(line) {
            return None;
        }
        let indent = whole.len() - whole.trim_ascii_start().len();
        let starts = |words: &[&str]| words.iter().any(|it| line.starts_with(it));
        let is_type = || {
            line.split(' ')
                .take(4)
                .any(|it| matches!(it, "class" | "record" | "object"))
        };
        let is_inside = function_indent.is_some_and(|outer| indent > outer || starts(&[")", "#"]));
        let is_function = starts(&["def ", "async def ", "function ", "async function "]);
        if is_inside && !starts(&["class "]) {
            return is_function.then_some(line);
        }
        let header = if line == "{" { previous } else { line };
        let opens_body = is_function || (line.ends_with('{') && header.contains(')') && !is_type());
        (function_indent, previous) = (
            opens_body.then_some(indent),
            if is_type() { "" } else { line },
        );
        Some(line)
    })
}

fn is_comment(line: &str) -> bool {
    ["// ", "/// ", "# ", "* ", "/*"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// `None` if the word between `before` and `after` cannot be the name of a definition.
fn evidence(previous: &str, before: &str, after: &str, is_assigned: bool) -> Option<Evidence> {
    let is_keyword = matches!(
        previous,
        "class"
            | "def"
            | "fn"
            | "func"
            | "fun"
            | "function"
            | "interface"
            | "struct"
            | "enum"
            | "trait"
            | "type"
            | "typealias"
            | "const"
            | "static"
            | "let"
            | "var"
            | "val"
            | "object"
            | "record"
            | "protocol"
            | "actor"
            | "union"
            | "extension"
            | "define"
            | "macro_rules"
            | "module"
    );
    // A Rust `impl` or a Go method names the type that it adds to, and Go then the method.
    let is_extension = before.starts_with("impl")
        || (before.starts_with("func (") && before.matches('(').count() == 1);
    // A formatter puts spaces around the `=` of an assignment, but not that of a named argument.
    let is_named_argument =
        || after.starts_with('=') && (before.contains('(') || after.ends_with(','));
    let next = after.trim_ascii_start();
    if is_extension || (is_keyword && before.ends_with([' ', '\t', '*', '.'])) {
        Some(Evidence::Certain)
    } else if is_assigned || before.ends_with('.') || previous == "new" || is_named_argument() {
        None
    } else if next.starts_with('=') || (next.starts_with('(') && !after.ends_with([';', ')'])) {
        Some(Evidence::Likely)
    } else {
        next.starts_with(['(', ':', ';']).then_some(Evidence::Weak)
    }
}
