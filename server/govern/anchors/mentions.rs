//! Tells the mentions that a note is about from those that it makes in passing.
//!
//! Only a strong mention governs its code or drifts. Strength rests on the notes and on how widely the
//! name is used, and never on the body of the code, so that no edit to that code can end its drift.

use super::{Anchors, NotAnchors};
use crate::files::paths;
use crate::govern::catalog::{Entry, Form, damping};
use crate::govern::{Anchor, Target};
use crate::graph::Address;
use crate::notes::is_page;
use crate::syntax::{Language, Name};

/// The least emphasis of a strong mention.
const STRONG: f32 = 0.75;
/// Emphasis falls once more notes have the name, or more files use it.
const FEW_NOTES: f32 = 3.0;
const FEW_FILES: f32 = 16.0;
/// Repeats count up to the emphasis of a title.
const MOST_EMPHASIS: f32 = 3.0;
const INCIDENTAL_STEMS: [&str; 6] = [
    "changelog",
    "changes",
    "history",
    "news",
    "readme",
    "license",
];

impl Anchors {
    /// Whether the note has a mention's code under `not_anchors`.
    pub(super) fn is_disowned(&self, anchor: &Anchor) -> bool {
        let Some(barred) = NotAnchors::of(&anchor.note).filter(|_| anchor.in_prose) else {
            return false;
        };
        let graph = &self.current.graph;
        let is_barred = |it: &Target| barred.has(graph, &it.path, it.symbol);
        // Code that has gone can only be known by its spelling.
        (anchor.note.not_anchors.iter()).any(|it| it.value == anchor.key())
            || (!anchor.targets.is_empty() && anchor.targets.iter().all(is_barred))
    }

    /// Whether an entry is prose that does not make enough of its code to govern it.
    pub(super) fn is_in_passing(&self, entry: &Entry) -> bool {
        // In the loose formats, to mention code is the way to anchor a note.
        if !entry.in_prose() || entry.note.has_loose_anchors() {
            return false;
        }
        if entry.emphasis < STRONG {
            return true;
        }
        let (namesakes, users) = match entry.form {
            Form::FileMention if is_incidental(&entry.key) => return true,
            Form::FileMention => (self.catalog.with_file_name(&entry.key), 0),
            _ => {
                let name = Name::of(Address::parse(&entry.key).last_name());
                (
                    self.catalog.naming(name),
                    self.current.graph.count_users(name),
                )
            }
        };
        let others = namesakes.iter().map(|&id| &self.catalog.entries[id]);
        let others = others.filter(|it| it.in_prose() && it.key == entry.key);
        let notes: f32 = others.map(|it| it.emphasis.min(1.0)).sum();
        entry.emphasis.min(MOST_EMPHASIS)
            * damping(notes, FEW_NOTES)
            * damping(users as f32, FEW_FILES)
            < STRONG
            || self.names_anchored_key(entry)
    }

    /// In a note on `package.json`, `devDependencies` is that file's key, not a field of that name.
    fn names_anchored_key(&self, entry: &Entry) -> bool {
        let has_key = |text: &str| {
            text.match_indices(&*entry.key).any(|(at, key)| {
                let after = text[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
                !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_')
                    && after.starts_with([':', '='])
            })
        };
        let paths = entry.note.applies_to.iter().map(|it| it.value.as_str());
        let mut data_files = paths.filter(|it| Language::of_data(it).is_some());
        matches!(entry.form, Form::SymbolMention)
            && data_files.any(|it| self.current.source.read(it).is_ok_and(|it| has_key(&it)))
    }
}

/// Whether a file changes along with everything, as a changelog, a readme or a lock file does.
pub(crate) fn is_incidental(path: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    let (stem, ending) = name.split_once('.').unwrap_or((&name, ""));
    let is_text = matches!(ending, "" | "txt") || is_page(&name);
    (is_text && INCIDENTAL_STEMS.contains(&stem))
        || stem.ends_with("-lock")
        || ending.starts_with("lock")
        || ending.ends_with(".lock")
        || name == "go.sum"
}
