//! The outside packages that a note's title or decision names, and the code that uses them.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::subject::Excerpt;
use super::words::Lexicon;
use crate::files::paths;
use crate::govern::packages::{self, Import};
use crate::graph::Graph;
use crate::notes::{Form, Note, Role};
use crate::search::code::Term;
use crate::search::phrases::{terms, whole_term};

/// The parts of an import that come before the package's own name, as in `org.apache.`.
static PREFIXES: LazyLock<Words> = LazyLock::new(|| words(include_str!("import_prefixes.txt")));
/// Modules that come with a language, and words too plain to name a package.
static STANDARD_MODULES: LazyLock<Words> =
    LazyLock::new(|| words(include_str!("standard_modules.txt")));
/// The bytes of a decision that say what was chosen. The rest names packages in passing.
const OPENING: usize = 300;
/// A package that more notes have in their titles is what the project is built on, and no one note's.
const MOST_TITLES: usize = 2;
/// The same for a package that only a decision names, counting the notes that have the word anywhere.
const MOST_NOTES: usize = 4;
/// If more files of the sample than this have its name too, no other note may.
const MOST_FILES: u8 = 8;
const FILES_TO_LOOK_AT: usize = 16;

/// In lower case.
type Words = FxHashSet<String>;

fn words(list: &str) -> Words {
    list.split_whitespace()
        .map(str::to_ascii_lowercase)
        .collect()
}

/// The notes that have each term where they say what they decide.
#[derive(Default)]
pub(super) struct Libraries {
    in_title: FxHashMap<Term, Vec<usize>>,
    in_decision: FxHashMap<Term, Vec<usize>>,
}

/// A package that a note names and some code uses.
pub(super) struct Use {
    pub note: usize,
    /// As `packages` would list it.
    pub package: String,
    /// The share of the excerpt's lines that use it.
    pub share: f32,
}

impl Libraries {
    pub(super) fn new<'n>(notes: impl Iterator<Item = (usize, &'n Arc<Note>)>) -> Self {
        let mut libraries = Self::default();
        for (at, note) in notes {
            let title = format!("{}\n{}", note.title.value, paths::file_name(&note.path));
            for term in terms(&title.replace('-', " ")) {
                libraries.in_title.entry(term).or_default().push(at);
            }
            for term in terms(opening(note)) {
                libraries.in_decision.entry(term).or_default().push(at);
            }
        }
        libraries
    }

    pub(super) fn used_in(&self, graph: &Graph, lexicon: &Lexicon, excerpt: &Excerpt) -> Vec<Use> {
        let mut uses = Vec::new();
        let mut add = |package: &str, notes: &[usize], share: f32| {
            uses.extend(notes.iter().filter(|_| share > 0.0).map(|&note| Use {
                note,
                package: package.to_owned(),
                share,
            }));
        };
        if packages::is_manifest(&excerpt.path) {
            // A whole manifest is no place for the notes on all its packages.
            let lines = excerpt.all_lines().filter(|_| !excerpt.is_whole_file);
            for (package, name) in lines.flat_map(packages::words_of).filter_map(package_of) {
                let notes = self.naming(name, lexicon);
                if !notes.is_empty() && is_imported(graph, name) {
                    add(package, notes, 1.0);
                }
            }
        } else if let Some(file) = graph.file(&excerpt.path) {
            let imports = packages::imports(graph.facts(file));
            let mut seen = FxHashSet::default();
            for import in &imports {
                let Some((package, name)) = package_of(&import.specifier) else {
                    continue;
                };
                let notes = self.naming(name, lexicon);
                if !notes.is_empty() && seen.insert(package) {
                    let is_of_package =
                        |it: &&Import| package_of(&it.specifier).is_some_and(|it| it.0 == package);
                    let own: Vec<_> = imports.iter().filter(is_of_package).collect();
                    let names = packages::names_from(graph.facts(file), &excerpt.file, &own);
                    let share = share_using(excerpt, name, &names);
                    // This comes last because it resolves the import.
                    if share > 0.0 && import.is_outside(graph, file) {
                        add(package, notes, share);
                    }
                }
            }
        }
        uses
    }

    fn naming(&self, name: &str, lexicon: &Lexicon) -> &[usize] {
        let words: Vec<_> = name.split(['.', '-', '_']).map(whole_term).collect();
        let spellings = [whole_term(name), Term::compound(&words)];
        if let Some(notes) = spellings.iter().find_map(|it| self.in_title.get(it)) {
            return if notes.len() <= MOST_TITLES {
                notes
            } else {
                &[]
            };
        }
        let is_everywhere = lexicon.sample.holders(spellings[0]) > MOST_FILES;
        let most = if is_everywhere { 1 } else { MOST_NOTES };
        let rare = spellings
            .iter()
            .filter(|&&it| lexicon.notes_having(it) <= most);
        let mut found = rare.filter_map(|it| self.in_decision.get(it));
        found.next().map_or(&[], Vec::as_slice)
    }
}

/// Whether a word of a manifest is the name of a package that some code imports.
fn is_imported(graph: &Graph, name: &str) -> bool {
    let is_named = |it: &Import| package_of(&it.specifier).is_some_and(|it| it.1 == name);
    let mut files = graph.files_that_may_import(name).take(FILES_TO_LOOK_AT);
    files.any(|it| packages::imports(graph.facts(it)).iter().any(is_named))
}

/// The start of a note's decision, without its reasons.
fn opening(note: &Note) -> &str {
    let mut passages = note.passages.iter();
    let decision = passages.find(|it| it.role == Role::Decision && it.form == Form::Prose);
    let text = decision.map_or(note.summary.as_str(), |it| note.slice(it.span));
    let text = &text[..text.floor_char_boundary(OPENING)];
    let reasons = ["because", "instead of", "rather than"].map(|it| text.find(it));
    &text[..reasons.into_iter().flatten().min().unwrap_or(text.len())]
}

/// The package of an import, and the name by which people know it: `org.slf4j` and `slf4j`.
fn package_of(specifier: &str) -> Option<(&str, &str)> {
    let is_among = |list: &Words, part: &str| list.contains(part.to_ascii_lowercase().as_str());
    let end_of = |part: &str| part.as_ptr().addr() - specifier.as_ptr().addr() + part.len();
    if !specifier.starts_with(|it: char| it.is_alphabetic() || it == '@') {
        return None;
    }
    let segments: Vec<_> = specifier.split('/').collect();
    let name = match segments[..] {
        [scope, name, ..] if scope.starts_with('@') => Some(&scope[1..])
            .filter(|it| !is_among(&PREFIXES, it))
            .unwrap_or(name),
        // Go's `host/owner/name`, where a version may follow the name.
        [host, _, name, ..] | [host, name] if host.contains('.') => name.split('.').next()?,
        _ => {
            let mut parts = segments[0]
                .split(['.', ':', '\\'])
                .filter(|it| !it.is_empty());
            let mut prefix = "";
            let name = parts.find(|it| {
                let is_name = !is_among(&PREFIXES, it) || prefix == "commons";
                prefix = if is_name { prefix } else { *it };
                is_name
            })?;
            // Each of `commons.io` and `commons.csv` is a package.
            let start = end_of(name) - name.len() - if prefix == "commons" { 8 } else { 0 };
            &specifier[start..end_of(name)]
        }
    };
    let is_name = name.len() > 1 && name != "node" && !is_among(&STANDARD_MODULES, name);
    is_name.then(|| (&specifier[..end_of(name)], name))
}

/// A file uses what it imports. Its lines use a package when they have a name that comes from it.
fn share_using(excerpt: &Excerpt, package: &str, names: &FxHashSet<&str>) -> f32 {
    if excerpt.is_whole_file {
        return 1.0;
    }
    let uses =
        |line: &&str| packages::identifiers(line).any(|it| it == package || names.contains(it));
    excerpt.all_lines().filter(uses).count() as f32 / excerpt.all_lines().count().max(1) as f32
}
