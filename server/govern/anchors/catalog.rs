//! Every anchor and rule of the notes in force, filed by the names and paths that they mention.
//!
//! It outlives edits to code, and lets a question about one file skip the notes that cannot concern
//! it. After an edit to a note, only that note is read again.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lost::MissingPaths;
use super::patterns::{PathPattern, PathSet};
use crate::files::paths;
use crate::govern::memo::Files;
use crate::govern::rules::is_about_calls;
use crate::notes::{Format, Invariant, Located, MentionKind, Note, NoteSet, Rule};
use crate::syntax::{Language, Name};

/// An index into [`Catalog::entries`]. Of two notes, the one to show first has the lower ids.
pub(crate) type EntryId = usize;

#[derive(Default)]
pub(crate) struct Catalog {
    pub notes: NoteSet,
    /// The files that loose paths were matched against, if any note has such paths.
    files: Option<Files>,
    pub entries: Vec<Arc<Entry>>,
    pub rules: Vec<NoteRule>,
    /// The folders that hold notes; for a note at the root, its path.
    pub folders: BTreeSet<String>,
    pub folders_hash: OnceLock<u64>,
    pub has_mentions: bool,
    pub has_paths: bool,
    pub missing_paths: Mutex<MissingPaths>,
    by_note: FxHashMap<Name, Shelved>,
    by_name: Drawer,
    by_base: Drawer,
    by_file_name: Drawer,
}

type Drawer = FxHashMap<Name, Vec<EntryId>>;

struct Shelved {
    /// The note's place among equals.
    rank: usize,
    entries: Range<EntryId>,
    contents: Arc<Contents>,
}

/// The entries and rules of one note. Their ids count from the note's first entry.
struct Contents {
    note: Arc<Note>,
    entries: Vec<Arc<Entry>>,
    rules: Vec<NoteRule>,
    labels: Vec<(Label, EntryId)>,
}

/// What an entry is filed under.
enum Label {
    Symbol(Name),
    Mention(Name),
    /// The folder or file that holds every match of a path.
    Base(Name),
    /// The name of the file that a symbol is said to be in.
    Home(Name),
    MentionedFile(Name),
}

/// One anchor, as written.
pub(crate) struct Entry {
    pub note: Arc<Note>,
    pub written: Located,
    pub key: Arc<str>,
    pub form: Form,
    /// The `applies_to` beside it, which narrows a name and holds a path's exclusions.
    pub within: Arc<PathSet>,
}

pub(crate) enum Form {
    Symbol,
    SymbolMention,
    Path(Arc<PathPattern>),
    FileMention,
}

/// One rule, with the code that it applies to.
pub(crate) struct NoteRule {
    stated: Arc<StatedRule>,
    pub symbols: SmallVec<[EntryId; 2]>,
}

/// All of a rule that stays the same from one catalog to the next.
pub(crate) struct StatedRule {
    pub note: Arc<Note>,
    pub invariant: Invariant,
    pub rule: Rule,
    pub paths: Arc<PathSet>,
    /// The rule's values, read as paths.
    pub values: PathSet,
}

impl Deref for NoteRule {
    type Target = StatedRule;

    fn deref(&self) -> &StatedRule {
        &self.stated
    }
}

impl Catalog {
    /// Takes from an `earlier` catalog what it has of the same notes.
    pub(crate) fn new(notes: &NoteSet, files: Files, earlier: Option<&Self>) -> Self {
        let mut catalog = Self {
            notes: notes.clone(),
            ..Self::default()
        };
        let mut in_force: Vec<_> = notes.iter().filter(|note| notes.governs(note)).collect();
        for note in &in_force {
            catalog.add_folder(note);
        }
        in_force.sort_by_cached_key(|note| {
            Reverse((
                note.is_blocking(),
                note.is_recurring(),
                &note.date,
                note.number,
            ))
        });
        catalog.by_note.reserve(in_force.len());
        let mut patterns = Patterns::new(&files);
        for note in in_force {
            let contents = earlier
                .and_then(|it| it.contents_of(note, &files))
                .unwrap_or_else(|| Arc::new(Contents::new(note, &mut patterns)));
            if note.has_loose_anchors() {
                catalog.files.get_or_insert_with(|| files.clone());
            }
            catalog.shelve(contents);
        }
        catalog
    }

    /// Whether it still holds for these notes and files.
    pub(crate) fn is_of(&self, notes: &NoteSet, files: &Files) -> bool {
        self.notes.is_same(notes) && self.has_seen(files)
    }

    /// A note's entries; none if it is retired.
    pub(crate) fn of_note(&self, note: &Note) -> Range<EntryId> {
        let known = self.by_note.get(&note.handle());
        known.map_or(0..0, |it| it.entries.clone())
    }

    pub(crate) fn find(&self, note: &Note, key: &str) -> Option<EntryId> {
        self.of_note(note).find(|&id| &*self.entries[id].key == key)
    }

    /// Blocking notes come first, then recurring incidents, then the newest.
    pub(crate) fn rank(&self, note: &Note) -> usize {
        (self.by_note.get(&note.handle())).map_or(usize::MAX, |it| it.rank)
    }

    /// The symbol anchors and mentions that end in this name.
    pub(crate) fn naming(&self, name: Name) -> &[EntryId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The entries whose path may be, or hold, this file.
    pub(crate) fn near(&self, path: &str) -> impl Iterator<Item = EntryId> {
        let bases = paths::folders_above(path).chain([path]);
        let by_base = bases.filter_map(|base| self.by_base.get(&Name::of(base)));
        by_base.flatten().chain(self.with_file_name(path)).copied()
    }

    /// The symbol anchors and mentions whose path ends in this file's name.
    pub(crate) fn with_file_name(&self, path: &str) -> &[EntryId] {
        self.by_file_name
            .get(&name_of_file(path))
            .map_or(&[], Vec::as_slice)
    }

    fn has_seen(&self, files: &Files) -> bool {
        self.files.as_ref().is_none_or(|it| Arc::ptr_eq(it, files))
    }

    fn contents_of(&self, note: &Arc<Note>, files: &Files) -> Option<Arc<Contents>> {
        let contents = &self.by_note.get(&note.handle())?.contents;
        (Arc::ptr_eq(&contents.note, note) && (!note.has_loose_anchors() || self.has_seen(files)))
            .then(|| contents.clone())
    }

    fn add_folder(&mut self, note: &Note) {
        let folder = folder_of(&note.path);
        if !self.folders.contains(folder) && !note.is_external() {
            self.folders.insert(folder.to_owned());
        }
    }

    fn shelve(&mut self, contents: Arc<Contents>) {
        let start = self.entries.len();
        self.entries.extend_from_slice(&contents.entries);
        self.rules
            .extend(contents.rules.iter().map(|rule| NoteRule {
                stated: rule.stated.clone(),
                symbols: rule.symbols.iter().map(|id| start + id).collect(),
            }));
        for (label, id) in &contents.labels {
            self.has_mentions |= matches!(label, Label::Mention(_));
            self.has_paths |= matches!(label, Label::Base(_) | Label::MentionedFile(_));
            let (drawer, name) = match *label {
                Label::Symbol(name) | Label::Mention(name) => (&mut self.by_name, name),
                Label::Base(name) => (&mut self.by_base, name),
                Label::Home(name) | Label::MentionedFile(name) => (&mut self.by_file_name, name),
            };
            drawer.entry(name).or_default().push(start + id);
        }
        let shelved = Shelved {
            rank: self.by_note.len(),
            entries: start..self.entries.len(),
            contents,
        };
        self.by_note.insert(shelved.contents.note.handle(), shelved);
    }
}

fn name_of_file(path: &str) -> Name {
    Name::of(paths::file_name(path))
}

impl Contents {
    fn new<'a>(note: &'a Arc<Note>, patterns: &mut Patterns<'a>) -> Self {
        let mut contents = Self {
            note: note.clone(),
            entries: Vec::new(),
            rules: Vec::new(),
            labels: Vec::new(),
        };
        let mut taken = FxHashMap::default();
        let mut add = |written: &'a Located, form: Form, within: &Arc<PathSet>| {
            *taken
                .entry(&written.value)
                .or_insert_with(|| contents.add_entry(written, form, within))
        };
        let own_paths = Arc::new(patterns.set(note, &note.applies_to));
        let own_symbols: SmallVec<_> = (note.symbols.iter())
            .map(|it| add(it, Form::Symbol, &own_paths))
            .collect();
        for (written, form) in patterns.forms(note, &note.applies_to) {
            add(written, form, &own_paths);
        }
        let mut rules = Vec::new();
        for invariant in &note.invariants {
            let has_own_paths = !invariant.applies_to.is_empty();
            let has_own_symbols = !invariant.symbols.is_empty();
            let within = match has_own_paths {
                true => Arc::new(patterns.set(note, &invariant.applies_to)),
                false => own_paths.clone(),
            };
            for (written, form) in patterns.forms(note, &invariant.applies_to) {
                add(written, form, &within);
            }
            let symbols: SmallVec<_> = (invariant.symbols.iter())
                .map(|it| add(it, Form::Symbol, &within))
                .collect();
            for rule in &invariant.rules {
                // An invariant's own anchors replace all of the note's, but a rule on calls needs
                // symbols, which its own paths cannot give.
                let inherits = !has_own_symbols && (!has_own_paths || is_about_calls(rule.kind));
                let stated = StatedRule {
                    note: note.clone(),
                    invariant: invariant.clone(),
                    rule: rule.clone(),
                    paths: if has_own_symbols && !has_own_paths {
                        Arc::default()
                    } else {
                        within.clone()
                    },
                    values: PathSet::new(values(&rule.values), |text| patterns.exact(text)),
                };
                rules.push(NoteRule {
                    stated: Arc::new(stated),
                    symbols: if inherits { &own_symbols } else { &symbols }.clone(),
                });
            }
        }
        for mention in &note.mentions {
            let form = match mention.kind {
                MentionKind::Symbol => Form::SymbolMention,
                MentionKind::File => Form::FileMention,
            };
            add(&mention.target, form, &own_paths);
        }
        Self { rules, ..contents }
    }

    fn add_entry(&mut self, written: &Located, form: Form, within: &Arc<PathSet>) -> EntryId {
        let id = self.entries.len();
        let mut file = |label| self.labels.push((label, id));
        match &form {
            Form::Path(pattern) => file(Label::Base(Name::of(pattern.base()))),
            Form::FileMention => file(Label::MentionedFile(name_of_file(&written.value))),
            Form::Symbol | Form::SymbolMention => {
                let address = Address::parse(&written.value);
                if let Some(path) = address.path {
                    file(Label::Home(name_of_file(path)));
                }
                let name = Name::of(address.last_name());
                file(match form {
                    Form::Symbol => Label::Symbol(name),
                    _ => Label::Mention(name),
                });
            }
        }
        self.entries.push(Arc::new(Entry {
            note: self.note.clone(),
            written: written.clone(),
            key: written.value.as_str().into(),
            form,
            within: within.clone(),
        }));
        id
    }
}

impl Entry {
    pub(crate) fn in_prose(&self) -> bool {
        matches!(self.form, Form::SymbolMention | Form::FileMention)
    }
}

/// What stands for a note in [`Catalog::folders`].
pub(crate) fn folder_of(note_path: &str) -> &str {
    Some(paths::parent(note_path))
        .filter(|it| !it.is_empty())
        .unwrap_or(note_path)
}

/// A symbol as a note writes it.
#[derive(Clone, Copy)]
pub(crate) struct Address<'a> {
    pub path: Option<&'a str>,
    /// `Class.name` in any spelling, or a line number.
    pub name: &'a str,
}

impl<'a> Address<'a> {
    pub(crate) fn parse(written: &'a str) -> Self {
        // `Class#method` has no path.
        let split = written.split_once('#').or_else(|| written.rsplit_once(':'));
        match split.filter(|(path, _)| Language::of_path(path).is_some()) {
            Some((path, name)) => Self {
                path: Some(path),
                name,
            },
            None => Self {
                path: None,
                name: written,
            },
        }
    }

    pub(crate) fn last_name(self) -> &'a str {
        self.name
            .rsplit(['.', ':', '#', '\\'])
            .next()
            .unwrap_or(self.name)
    }

    /// Whether the name is all or the end of a qualified one.
    pub(crate) fn names(self, qualified: &str) -> bool {
        let name = self.name.replace("::", ".").replace(['#', '\\'], ".");
        let outer = qualified.strip_suffix(&name);
        outer.is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    }
}

/// Shares one compiled glob among all the notes that write it.
struct Patterns<'a> {
    files: &'a [Arc<str>],
    /// By text, and the format if it matches loosely.
    known: FxHashMap<(&'a str, Option<Format>), Arc<PathPattern>>,
}

impl<'a> Patterns<'a> {
    fn new(files: &'a [Arc<str>]) -> Self {
        let known = FxHashMap::default();
        Self { files, known }
    }

    fn exact(&mut self, text: &'a str) -> Arc<PathPattern> {
        let new = || Arc::new(PathPattern::new(text));
        self.known.entry((text, None)).or_insert_with(new).clone()
    }

    fn anchor(&mut self, note: &Note, text: &'a str) -> Arc<PathPattern> {
        if !note.has_loose_anchors() {
            return self.exact(text);
        }
        let new = || Arc::new(PathPattern::loose(note, text, self.files));
        let known = self.known.entry((text, Some(note.format)));
        known.or_insert_with(new).clone()
    }

    fn set(&mut self, note: &Note, written: &'a [Located]) -> PathSet {
        PathSet::new(values(written), |text| self.anchor(note, text))
    }

    fn forms(&mut self, note: &Note, written: &'a [Located]) -> Vec<(&'a Located, Form)> {
        let included = written.iter().filter(|it| !it.value.starts_with('!'));
        included
            .map(|it| (it, Form::Path(self.anchor(note, &it.value))))
            .collect()
    }
}

fn values(written: &[Located]) -> impl Iterator<Item = &str> {
    written.iter().map(|it| it.value.as_str())
}
