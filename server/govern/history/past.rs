//! Finds what an anchor named in an old commit, of which there is no index.
//!
//! Today's graph speaks for the files that are as they were. Of those that have changed since, a scan
//! of the old text picks the few that are worth parsing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::files::{BlobId, CommitId, Git, NOTE_LIMIT, SOURCE_LIMIT};
use crate::govern::anchors::catalog::{Address, Entry, Form};
use crate::govern::anchors::resolve::{ends_with_path, prefer};
use crate::govern::drift::record::Reviewed;
use crate::govern::print::Unit;
use crate::govern::{AnchorKind, Governance};
use crate::syntax::{Kind, Language, Modifiers, Name};

/// A name that seems to be defined in more files than this is too common to have been unambiguous.
const MAX_FILES: usize = 12;

/// The most files that one type is looked for in.
const MAX_PARTS: usize = 64;

/// The score of a name that follows the keyword of a definition or an extension.
const CERTAIN: u8 = 3;

/// A longer line was not written by hand.
const MAX_LINE: usize = 1000;

/// For each name, the files that seem to define it, and how much so.
pub(crate) type Definers = FxHashMap<Name, Vec<(Arc<str>, u8)>>;

/// What stands before the name in most definitions.
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "class|def|fn|func|fun|function|interface|struct|enum|trait|type|typealias|const|\
        static|let|var|val|object|record|protocol|actor|union|impl|extension|define|macro_rules!";
    Regex::new(&format!(
        r"(?-u)\b({keywords})[ \t*]+(self\.|\([\w *\[\],]*\) *)?$"
    ))
    .expect("valid")
});

impl Governance {
    /// The code that an entry, as written, named in a commit.
    pub(in crate::govern) fn named_in(
        &self,
        commit: &CommitId,
        entry: &Entry,
        kind: AnchorKind,
    ) -> Result<Option<Reviewed>> {
        let is_new_prose = || entry.in_prose() && !self.note_said(commit, entry);
        // Spares a search for every half-typed word of a note that is being edited.
        if self
            .inputs
            .overlaid
            .iter()
            .any(|path| **path == *entry.note.path)
            && is_new_prose()
        {
            return Ok(None);
        }
        let narrowing: Vec<_> = entry.note.all_applies_to().map(|it| &it.value).collect();
        let question = (
            kind,
            entry.in_prose(),
            &entry.note.path,
            &entry.key,
            narrowing,
            self.inputs.host.exclusions(),
        );
        let question = format!("named {question:?}");
        self.stored(commit, &question, || {
            let code = match &entry.form {
                Form::Path(pattern) => self.code_in(commit, pattern.text(), None, kind),
                Form::FileMention => self.code_in(commit, &entry.key, None, kind),
                Form::Symbol | Form::SymbolMention => self.symbol_in(commit, entry, kind),
            };
            Ok(code?.filter(|_| !is_new_prose()))
        })
    }

    /// A symbol, or with no name a file, as a commit has it.
    pub(in crate::govern) fn code_in(
        &self,
        commit: &CommitId,
        path: &str,
        name: Option<&str>,
        kind: AnchorKind,
    ) -> Result<Option<Reviewed>> {
        self.stored(commit, &format!("code {kind:?} {path:?} {name:?}"), || {
            Ok(self.old_file(commit, path)?.and_then(|file| {
                Some(Reviewed {
                    path: path.into(),
                    name: name.map(str::to_owned),
                    print: file.print(name, kind)?,
                    blob: Some(file.blob.clone()),
                })
            }))
        })
    }

    fn note_said(&self, commit: &CommitId, entry: &Entry) -> bool {
        let old = self
            .git()
            .and_then(|git| git.file_at(commit, &entry.note.path, NOTE_LIMIT).ok());
        let word = entry.note.slice(entry.written.span);
        old.is_none_or(|old| String::from_utf8_lossy(&old).contains(word))
    }

    fn symbol_in(
        &self,
        commit: &CommitId,
        entry: &Entry,
        kind: AnchorKind,
    ) -> Result<Option<Reviewed>> {
        let address = Address::parse(&entry.key);
        let written = address
            .path
            .filter(|path| matches!(self.old_file(commit, path), Ok(Some(_))));
        let files = match written {
            Some(path) => BTreeSet::from([path.into()]),
            None => self.defining_files(commit, address.last_name())?,
        };
        let mut found = Vec::new();
        for path in files
            .iter()
            .filter(|it| address.path.is_none_or(|end| ends_with_path(it, end)))
        {
            let Some(facts) = self.old_file(commit, path)?.and_then(|it| it.facts.clone()) else {
                continue;
            };
            for (name, unit) in Unit::all(&facts) {
                let definition = facts.definition(unit.definitions[0]);
                let is_prose =
                    definition.modifiers.has(Modifiers::LOCAL) || definition.kind == Kind::Module;
                if address.names(&name) && !(is_prose && entry.in_prose()) {
                    found.push((path, name, definition.kind));
                }
            }
        }
        prefer(&mut found, |(_, _, kind)| *kind != Kind::Constructor);
        prefer(&mut found, |(path, ..)| entry.within.contains(path));
        let is_test_file = |path: &str| {
            self.graph()
                .file(path)
                .is_some_and(|it| self.graph().is_test_file(it))
        };
        prefer(&mut found, |(path, ..)| {
            !(entry.in_prose() && is_test_file(path))
        });
        prefer(&mut found, |(_, name, _)| {
            address.path.is_some() && name == address.name
        });
        match &found[..] {
            [(path, name, _)] => self.code_in(commit, path, Some(name), kind),
            _ => Ok(None),
        }
    }

    /// The files of a commit that most look like the definition of a name that some note has.
    pub(in crate::govern) fn defining_files(
        &self,
        commit: &CommitId,
        name: &str,
    ) -> Result<BTreeSet<Arc<str>>> {
        let cell = self.known.definers.get_or_insert(commit.clone());
        let definers =
            cell.get_or_init(|| self.definers(commit).map_err(|error| error.to_string()));
        let definers = definers.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        let mut files = definers.get(&Name::of(name)).cloned().unwrap_or_default();
        files.sort_by_key(|&(_, score)| Reverse(score));
        // With the files that define it still, the answer is the same whatever has changed.
        let graph = self.graph();
        let standing = graph
            .named(name)
            .into_iter()
            .map(|it| graph.source_file(it.file).path.clone());
        let certain = files.partition_point(|&(_, score)| score == CERTAIN);
        let replaced = files.into_iter().map(|(path, _)| path);
        Ok(replaced
            .take(certain.clamp(MAX_FILES, MAX_PARTS))
            .chain(standing.take(MAX_FILES))
            .collect())
    }

    fn definers(&self, commit: &CommitId) -> Result<Definers> {
        let git = self.git().context("this is not a git repository")?;
        let mut definers = Definers::default();
        for (path, blob) in self.replaced_since(git, commit)? {
            let names = self.known.defined_names.get_or(blob.clone(), || {
                let bytes = git.blob(&blob, SOURCE_LIMIT).unwrap_or_default();
                self.defined_names(&String::from_utf8_lossy(&bytes))
            });
            for &(name, score) in names.iter() {
                definers
                    .entry(name)
                    .or_default()
                    .push((path.clone(), score));
            }
        }
        Ok(definers)
    }

    /// The source files of a commit that this view does not have as they were.
    fn replaced_since(&self, git: &Git, commit: &CommitId) -> Result<BTreeMap<Arc<str>, BlobId>> {
        let head = self.head().context("there is no commit")?;
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--no-renames",
            "--relative",
        ];
        let output = git.run(options.into_iter().chain([commit.as_str(), head.as_str()]))?;
        let output = String::from_utf8_lossy(&output);
        let fields: Vec<&str> = output.split('\0').collect();
        // Each is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then the path.
        let rows = fields
            .chunks_exact(2)
            .filter(|row| row[0].starts_with(":100"));
        let mut files: BTreeMap<Arc<str>, BlobId> = rows
            .filter_map(|row| Some((row[1].into(), BlobId::parse(row[0].split(' ').nth(2)?)?)))
            .collect();
        let uncommitted = self
            .git_changes(Some(head))?
            .into_iter()
            .filter_map(|it| it.old);
        for path in uncommitted.chain(self.inputs.overlaid.iter().cloned()) {
            if Language::may_claim(&path)
                && let Ok((blob, _)) = git.blob_at(commit, &path, SOURCE_LIMIT)
            {
                files.insert(path, blob);
            }
        }
        let is_excluded =
            |path: &str| !self.source().contains(path) && self.inputs.host.is_ignored(path);
        files.retain(|path, _| Language::may_claim(path) && !is_excluded(path));
        Ok(files)
    }

    /// The names of notes' anchors that a text seems to define, each with its best score.
    fn defined_names(&self, text: &str) -> Arc<[(Name, u8)]> {
        let catalog = self.catalog();
        let mut scores: FxHashMap<Name, u8> = FxHashMap::default();
        for line in text.lines().filter(|line| line.len() <= MAX_LINE) {
            let mut at = 0;
            for piece in line.split_inclusive(|it| !is_word(it)) {
                // Ruby's `valid?` is one name.
                let is_whole =
                    piece.ends_with(['?', '!']) && !catalog.naming(Name::of(piece)).is_empty();
                let word = piece.trim_end_matches(|it| !is_whole && !is_word(it));
                let name = Name::of(word);
                if !word.is_empty() && !catalog.naming(name).is_empty() {
                    let best = scores.entry(name).or_default();
                    *best = definition_score(&line[..at], &line[at + word.len()..]).max(*best);
                }
                at += piece.len();
            }
        }
        scores.into_iter().filter(|&(_, score)| score > 0).collect()
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// How much the text around a name looks like its definition; 0 if it cannot be one.
fn definition_score(before: &str, after: &str) -> u8 {
    let after = after.trim();
    let is_extended =
        before.starts_with("impl") || (before.starts_with("func (") && !before.contains(')'));
    if is_extended || (before.ends_with([' ', '*', '.']) && KEYWORD.is_match(before)) {
        CERTAIN
    } else if before.ends_with('.') || before.ends_with("new ") || before.contains('=') {
        0
    } else if after.starts_with('=') || (after.starts_with('(') && !after.ends_with([';', ')'])) {
        2
    } else {
        u8::from(after.starts_with(['(', ':', ';']))
    }
}
