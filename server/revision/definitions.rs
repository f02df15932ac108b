//! Guesses from its text alone which names an old file defines, so that few have to be parsed.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Commits;
use crate::files::{BlobId, ReadError, SOURCE_LIMIT};
use crate::syntax::{Language, Name};

/// A name that seems to be defined in more files than this is too common to have been unambiguous.
pub(super) const MAX_FILES: usize = 12;
/// The most files that one type is looked for in.
const MAX_PARTS: usize = 64;
/// A longer line was not written by hand.
const MAX_LINE: usize = 1000;
/// The index starts afresh at this many files, so that memory stays flat.
const MAX_INDEXED: usize = 200_000;

/// How much the text around a name looks like its definition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Weak,
    Likely,
    /// It follows the keyword of a definition or an extension.
    Certain,
}

/// The names that each blob seen so far seems to define, sorted.
#[derive(Default)]
pub(super) struct DefinitionIndex(RwLock<FxHashMap<BlobId, Names>>);

type Names = Arc<[(Name, Evidence)]>;

/// Some old source files, with the names that each seems to define.
pub(crate) struct ScannedFiles(Vec<(Arc<str>, Names)>);

impl Commits {
    pub(super) fn scan(&self, mut files: Vec<(Arc<str>, BlobId)>) -> Result<ScannedFiles> {
        files.retain(|(path, _)| Language::may_claim(path));
        let mut seen = FxHashSet::default();
        files.retain(|(path, _)| seen.insert(path.clone()));
        let index = &self.cache.definitions.0;
        let scan = |(path, blob): (Arc<str>, BlobId)| {
            if let Some(names) = index.read().get(&blob) {
                return Ok((path, names.clone()));
            }
            let names = match self.git.blob_of(&path, &blob, SOURCE_LIMIT) {
                Err(ReadError::TooLarge { .. }) => Names::default(),
                bytes => defined_names(&String::from_utf8_lossy(&bytes?)),
            };
            let mut index = index.write();
            if index.len() >= MAX_INDEXED {
                index.clear();
            }
            index.insert(blob, names.clone());
            Ok((path, names))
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
        Ok(self.scan(files)?.defining(name))
    }
}

impl ScannedFiles {
    pub(super) fn defining(&self, name: &str) -> Vec<Arc<str>> {
        // Ruby's `valid?` is scanned as `valid`.
        let name = Name::of(name.trim_end_matches(['?', '!']).trim_start_matches('#'));
        let evidence =
            |names: &Names| Some(names[names.binary_search_by_key(&name, |it| it.0).ok()?].1);
        let mut files: Vec<_> = (self.0.iter())
            .filter_map(|(path, names)| Some((path, evidence(names)?)))
            .collect();
        files.sort_by_key(|&(_, evidence)| Reverse(evidence));
        let certain = files.partition_point(|it| it.1 == Evidence::Certain);
        files.truncate(certain.clamp(MAX_FILES, MAX_PARTS));
        files.into_iter().map(|(path, _)| path.clone()).collect()
    }
}

fn defined_names(text: &str) -> Names {
    let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let mut names = Vec::new();
    for line in text.lines().filter(|line| line.len() <= MAX_LINE) {
        let line = line.trim();
        let assignment = line.find('=').unwrap_or(line.len());
        let (mut at, mut previous) = (0, "");
        for piece in line.split_inclusive(|it| !is_word(it)) {
            let word = piece.trim_end_matches(|it| !is_word(it));
            if !word.is_empty() {
                let (before, after) = (&line[..at], &line[at + word.len()..]);
                let found = evidence(previous, before, after, at > assignment);
                names.extend(found.map(|it| (Name::of(word), it)));
                // In `def self.name`, the keyword is one word further back.
                previous = if word == "self" { previous } else { word };
            }
            at += piece.len();
        }
    }
    names.sort_unstable_by_key(|&(name, evidence)| (name, Reverse(evidence)));
    names.dedup_by_key(|it| it.0);
    names.into()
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
    let after = after.trim_start();
    if is_extension || (is_keyword && before.ends_with([' ', '\t', '*', '.'])) {
        Some(Evidence::Certain)
    } else if is_assigned || before.ends_with('.') || previous == "new" {
        None
    } else if after.starts_with('=') || (after.starts_with('(') && !after.ends_with([';', ')'])) {
        Some(Evidence::Likely)
    } else {
        after.starts_with(['(', ':', ';']).then_some(Evidence::Weak)
    }
}
