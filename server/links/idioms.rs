//! The kinds of file that a decision names, such as `*.stories.tsx`, and the lines of code that it shows.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::rarity::CodeSample;
use super::subject::Excerpt;
use crate::files::paths;
use crate::govern::PathPattern;
use crate::govern::packages::identifiers;
use crate::notes::{Form, Note, Role};
use crate::search::code::Term;
use crate::search::phrases::whole_term;

/// A shorter line is written by anyone.
const SHORTEST_IDIOM: usize = 20;
/// A line that more notes show, or more files of the sample have, is no note's own. Nor is one made
/// only of names that more files have, such as `catch (IOException e)`.
const MOST_HOLDERS: usize = 2;
/// A note that names more kinds of file is about none of them.
const MOST_KINDS: usize = 3;
/// A glob that matches more than this share of the files, and more than a few, is no kind.
const WIDEST_KIND: f32 = 0.1;
const FEW_FILES: usize = 10;

static GLOB: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"`([\w./{},*-]*\*[\w./{},*-]*)`").expect("a valid pattern"));

#[derive(Default)]
pub(super) struct Idioms {
    /// The notes that show each line.
    lines: FxHashMap<Term, Vec<usize>>,
    kinds: Vec<FileKind>,
}

struct FileKind {
    note: usize,
    written: String,
    pattern: PathPattern,
}

impl Idioms {
    pub(super) fn new<'n>(notes: impl Iterator<Item = (usize, &'n Arc<Note>)>) -> Self {
        let mut idioms = Self::default();
        for (at, note) in notes {
            let mut kinds = Vec::new();
            let passages = note.passages.iter();
            for passage in passages.filter(|it| matches!(it.role, Role::Title | Role::Decision)) {
                let text = note.slice(passage.span);
                if passage.form == Form::Code {
                    for line in text.lines().filter_map(idiom) {
                        let holders = idioms.lines.entry(line).or_default();
                        holders.extend((holders.last() != Some(&at)).then_some(at));
                    }
                } else if text.contains('*') {
                    let globs = GLOB.captures_iter(text).map(|it| it.extract::<1>().1[0]);
                    kinds.extend(globs.filter(|it| it.contains(['.', '/'])));
                }
            }
            kinds.sort_unstable();
            kinds.dedup();
            if kinds.len() <= MOST_KINDS {
                idioms.kinds.extend(kinds.iter().map(|&written| FileKind {
                    note: at,
                    written: written.to_owned(),
                    pattern: PathPattern::new(written),
                }));
            }
        }
        idioms
    }

    /// The notes that show a line of the excerpt, each with that line.
    pub(super) fn shown_in<'e>(
        &self,
        excerpt: &'e Excerpt,
        sample: &CodeSample,
    ) -> Vec<(usize, &'e str)> {
        if self.lines.is_empty() {
            return Vec::new();
        }
        let holders = |line: &'e str| {
            let term = idiom(line)?;
            let notes = self.lines.get(&term)?;
            let is_rare = |term| usize::from(sample.holders(term)) <= MOST_HOLDERS;
            let has_rare_name = identifiers(line).any(|it| it.len() > 2 && is_rare(whole_term(it)));
            (notes.len() <= MOST_HOLDERS && is_rare(term) && has_rare_name)
                .then(|| notes.iter().map(move |&note| (note, line)))
        };
        excerpt.all_lines().filter_map(holders).flatten().collect()
    }

    /// The notes that name the kind of a file, each with its glob.
    pub(super) fn kinds_of(&self, path: &str, files: &[Arc<str>]) -> Vec<(usize, &str)> {
        let most = FEW_FILES.max((files.len() as f32 * WIDEST_KIND) as usize);
        let is_kind = |kind: &&FileKind| {
            // Most globs are ruled out by their ending, and are never compiled.
            let name = paths::file_name(&kind.written);
            let ending = name.rsplit(['*', '}']).next().unwrap_or_default();
            path.ends_with(ending) && kind.pattern.matches(path) && {
                let alike = files.iter().filter(|it| it.ends_with(ending));
                (alike.filter(|it| kind.pattern.matches(it)).nth(most)).is_none()
            }
        };
        let kinds = self.kinds.iter().filter(is_kind);
        kinds.map(|it| (it.note, it.written.as_str())).collect()
    }
}

/// The term of a line that calls something, however it is spaced.
pub(super) fn idiom(line: &str) -> Option<Term> {
    let line = line.trim_end().trim_end_matches([';', ',']);
    let squeezed: String = line
        .contains('(')
        .then(|| line.split_whitespace().collect())?;
    (squeezed.len() >= SHORTEST_IDIOM).then(|| Term::verbatim(&squeezed))
}
