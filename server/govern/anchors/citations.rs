//! Comments and annotations that cite a decision: `ADR-0007`, `ADR 7`, `@ADR(7)`.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::Anchors;
use crate::files::paths;
use crate::govern::{Code, Finding, Fix, Place, Severity};
use crate::graph::{FileId, SymbolId};
use crate::notes::{Lookup, Note};
use crate::store::once;
use crate::syntax::{FileFacts, Remark, Span};

/// A waiver names its note too, but says nothing of what governs the code.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(precedent: *allow +(?:[\w.-]+/)?)?\bADR[-_ #(/]{0,2}([0-9]{1,6})\b")
        .expect("valid")
});
const WORDS_FOR_RETIRED: [&str; 9] = [
    "supersed",
    "superced",
    "deprecat",
    "retired",
    "withdrawn",
    "rejected",
    "obsolete",
    "replaced",
    "no longer",
];

/// A comment or annotation that cites a note.
#[derive(Clone, Debug)]
pub(crate) struct Citation {
    pub note: Arc<Note>,
    /// Its label is the words that cite.
    pub place: Place,
    /// The symbol that it stands in or above; `None` when it speaks for the file.
    pub symbol: Option<SymbolId>,
}

/// A number in a remark, and the notes that have it.
struct Cited<'a> {
    remark: &'a Remark,
    place: Place,
    number: Span,
    notes: Lookup<'a>,
}

impl Cited<'_> {
    /// What to replace with what, so that it cites `new`. A link to `old` must still lead to a file.
    fn edit_to_cite(&self, old: &Note, new: &Note) -> Option<(Span, String)> {
        let (text, start) = (&self.remark.text, self.remark.span.start as usize);
        let [old_name, new_name] = [old, new].map(|it| paths::file_name(&it.path));
        let [old_stem, new_stem] =
            [old_name, new_name].map(|it| it.rsplit_once('.').map_or(it, |it| it.0));
        let mut names = vec![(old_name, new_name)];
        // A site's address has no ending. Without words, it cannot be told from a plain citation.
        if !old_stem.ends_with(|it: char| it.is_ascii_digit()) {
            names.push((old_stem, new_stem));
        }
        for (old_name, new_name) in names {
            let places = text.match_indices(old_name).map(|it| start + it.0);
            let mut places = places.map(|at| Span::new(at, at + old_name.len()));
            if let Some(place) = places.find(|it| it.contains(self.number)) {
                let is_beside = paths::parent(&old.path) == paths::parent(&new.path);
                return is_beside.then(|| (place, new_name.to_owned()));
            }
        }
        let digits = &text[self.number.start as usize - start..self.number.end as usize - start];
        let width = if digits.starts_with('0') {
            digits.len()
        } else {
            0
        };
        Some((self.number, format!("{:0width$}", new.number?)))
    }
}

/// The numbers of the records that some text cites.
pub(crate) fn cited_numbers(text: &str) -> impl Iterator<Item = u32> {
    let citations = CITATION
        .captures_iter(text)
        .filter(|it| it.get(1).is_none());
    citations.filter_map(|it| it[2].parse().ok())
}

impl Anchors {
    /// The code that cites a note.
    pub(crate) fn citations_of(&self, note: &Note) -> Vec<Citation> {
        let all = once(&self.citations, || {
            let files = self.files_with_remarks().into_par_iter();
            files
                .flat_map_iter(|file| self.citations_in(self.current.graph.path(file)))
                .collect()
        });
        all.iter()
            .filter(|it| it.note.key == note.key)
            .cloned()
            .collect()
    }

    /// The citations in a file that mean one note, in force or not.
    pub(crate) fn citations_in(&self, path: &str) -> Vec<Citation> {
        let Some(file) = self.current.graph.file(path) else {
            return Vec::new();
        };
        let citation = |cited: Cited| {
            Some(Citation {
                note: cited.notes.found()?.clone(),
                symbol: self.subject(file, cited.remark),
                place: cited.place,
            })
        };
        self.cited_in(file)
            .into_iter()
            .filter_map(citation)
            .collect()
    }

    pub(in crate::govern) fn files_with_remarks(&self) -> Vec<FileId> {
        let graph = &self.current.graph;
        let has_remarks = |&file: &FileId| {
            graph
                .source_file(file)
                .summary
                .as_ref()
                .is_some_and(|it| it.has_remarks)
        };
        graph.files().filter(has_remarks).collect()
    }

    /// A number that no note has is left alone: it may be another repository's.
    pub(in crate::govern) fn citation_findings(&self, file: FileId) -> Vec<Finding> {
        let all = self.cited_in(file);
        let finding = |cited: &Cited| {
            let mut finding = match &cited.notes {
                Lookup::Found(note) if !self.current.notes.governs(note) => {
                    self.stale(cited, note, &all)?
                }
                Lookup::Ambiguous(notes) => ambiguous(cited, notes),
                _ => return None,
            };
            finding.symbol = self
                .subject(file, cited.remark)
                .map(|it| self.current.graph.symbol(it).qualified_name());
            finding.matched = cited.place.label.clone();
            Some(finding)
        };
        all.iter().filter_map(finding).collect()
    }

    fn stale(&self, cited: &Cited, note: &Arc<Note>, all: &[Cited]) -> Option<Finding> {
        let notes = &self.current.notes;
        // Bounded, since notes can supersede each other in a circle.
        let successors: Vec<_> =
            std::iter::successors(notes.successor(note), |it| notes.successor(it))
                .take(16)
                .collect();
        let cites_successor = all
            .iter()
            .filter(|it| it.remark.span == cited.remark.span)
            .any(|other| {
                other
                    .notes
                    .clone()
                    .found()
                    .is_some_and(|it| successors.iter().any(|next| next.key == it.key))
            });
        let text = cited.remark.text.to_lowercase();
        if cites_successor || WORDS_FOR_RETIRED.iter().any(|word| text.contains(word)) {
            return None;
        }
        let label = format!(
            "{} is {}: {}",
            note.label(),
            notes.status(note),
            note.title.value
        );
        let place = Place {
            label,
            ..cited.place.clone()
        };
        let mut finding = Finding::new(Code::StaleCitation, Severity::Info, place).of_note(note);
        finding
            .related
            .push(Place::in_note(note, &note.title, note.label()));
        let Some(current) = successors.into_iter().find(|it| notes.governs(it)) else {
            return Some(
                finding.with_help("check that the code is still right, and drop the citation"),
            );
        };
        let edit = cited.edit_to_cite(note, current);
        finding.fixes.extend(edit.map(|(span, text)| Fix {
            title: format!("Cite {}", current.label()),
            span,
            text,
            repeats: Vec::new(),
        }));
        Some(finding.with_help(format!(
            "{} took its place: {}",
            current.label(),
            current.title.value
        )))
    }

    fn cited_in(&self, file: FileId) -> Vec<Cited<'_>> {
        let source = self.current.graph.source_file(file);
        if !source.may_have_remarks() || self.current.source.is_in_nested_workspace(&source.path) {
            return Vec::new();
        }
        let (facts, path) = (
            self.current.graph.facts(file),
            &self.current.graph.source_file(file).path,
        );
        let mut cited = Vec::new();
        for remark in &facts.remarks {
            for found in CITATION
                .captures_iter(&remark.text)
                .filter(|it| it.get(1).is_none())
            {
                let (whole, number) = (found.get_match(), found.get(2).expect("not optional"));
                let start = remark.span.start as usize;
                let closes =
                    whole.as_str().contains('(') && remark.text[whole.end()..].starts_with(')');
                let end = whole.end() + usize::from(closes);
                let span = Span::new(start + whole.start(), start + end);
                let before = remark.text[..whole.start()].strip_suffix('/');
                let is_in_name = |it: char| it.is_alphanumeric() || "-_.".contains(it);
                let source = before.and_then(|it| it.rsplit(|it| !is_in_name(it)).next());
                let source = source.filter(|it| self.current.notes.has_source(it));
                let name = paths::child(
                    source.unwrap_or_default(),
                    &format!("adr-{}", number.as_str()),
                );
                cited.push(Cited {
                    remark,
                    place: Place {
                        path: path.clone(),
                        span,
                        line: facts.line(span.start),
                        label: remark.text[whole.start()..end].to_owned(),
                    },
                    number: Span::new(start + number.start(), start + number.end()),
                    notes: self.current.notes.resolve(&name, path),
                });
            }
        }
        cited
    }

    fn subject(&self, file: FileId, remark: &Remark) -> Option<SymbolId> {
        match definition_below(self.current.graph.facts(file), remark) {
            Some(index) => Some(SymbolId { file, index }),
            None => self.current.graph.symbol_at(file, remark.span.start),
        }
    }
}

/// The named definition that a remark documents, or that starts on the line after it.
fn definition_below(facts: &FileFacts, remark: &Remark) -> Option<u32> {
    let next = facts
        .definitions
        .partition_point(|it| it.span.start < remark.span.end);
    let definition = facts
        .definitions
        .get(next)
        .filter(|it| !facts.text(it.name).is_empty())?;
    let is_adjacent =
        facts.line(definition.span.start) <= facts.line(remark.span.end.saturating_sub(1)) + 1;
    let is_sibling = definition.parent.definition() == facts.definition_at(remark.span.start);
    let is_in_function = definition
        .parent
        .definition()
        .is_some_and(|it| facts.definition(it).kind.is_function());
    ((is_adjacent || definition.doc.touches(remark.span.start)) && is_sibling && !is_in_function)
        .then_some(next as u32)
}

fn ambiguous(cited: &Cited, notes: &[&Arc<Note>]) -> Finding {
    let label = format!("`{}` matches {} notes", cited.place.label, notes.len());
    let place = Place {
        label,
        ..cited.place.clone()
    };
    let keys: Vec<&str> = notes.iter().map(|note| note.key.as_str()).collect();
    let mut finding = Finding::new(Code::AmbiguousAnchor, Severity::Info, place);
    finding.related = notes
        .iter()
        .map(|it| Place::in_note(it, &it.title, &it.title.value))
        .collect();
    finding.with_help(format!("renumber one of {}", keys.join(" and ")))
}
