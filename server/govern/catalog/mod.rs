//! Every anchor and rule of the notes in force, indexed by the names and paths that they mention.
//!
//! It outlives edits to code, and lets a question about one file skip the notes that cannot concern
//! it. After an edit to a note, only that note is read again.

mod emphasis;
mod patterns;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(super) use self::emphasis::damping;
use self::emphasis::emphases;
pub(crate) use self::patterns::PathPattern;
pub(super) use self::patterns::PathSet;
use crate::files::paths;
use crate::graph::{Address, Symbol, prefer};
use crate::notes::{Format, Invariant, Located, MentionKind, Note, NoteSet, Rule, RuleKind};
use crate::syntax::{Key, Kind, Modifiers, Name, Summary};

/// A sorted list of paths, which a source keeps for as long as no file is added or removed.
pub(super) type Files = Arc<[Arc<str>]>;

/// The latest catalogs first: a snapshot's, and that of a base or a proposed edit.
#[derive(Default)]
pub(super) struct CatalogCache(Mutex<Vec<Arc<Catalog>>>);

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
    pub packages: Vec<EntryId>,
    pub has_mentions: bool,
    pub has_paths: bool,
    pub has_symbols: bool,
    /// The plain paths that name nothing in a list of files.
    pub missing_paths: Mutex<Option<(Files, Vec<EntryId>)>>,
    by_note: FxHashMap<Name, IndexedNote>,
    by_name: EntriesByName,
    /// A file that defines one of those names has one of these.
    name_keys: FxHashSet<Key>,
    by_base: EntriesByName,
    by_file_name: EntriesByName,
}

type EntriesByName = FxHashMap<Name, Vec<EntryId>>;

struct IndexedNote {
    /// The note's place among equals.
    rank: usize,
    entries: Range<EntryId>,
    contents: Arc<NoteEntries>,
}

/// The entries and rules of one note. Their ids count from the note's first entry.
struct NoteEntries {
    note: Arc<Note>,
    entries: Vec<Arc<Entry>>,
    rules: Vec<NoteRule>,
    keys: Vec<(IndexKey, EntryId)>,
}

/// What an entry is indexed by.
enum IndexKey {
    Symbol(Name),
    Mention(Name),
    /// The folder or file that holds every match of a path.
    Base(Name),
    /// The name of the file that a symbol is said to be in.
    SymbolFile(Name),
    MentionedFile(Name),
    Package,
}

/// One anchor, as written.
pub(crate) struct Entry {
    pub note: Arc<Note>,
    pub written: Located,
    pub key: Arc<str>,
    pub form: Form,
    /// The `applies_to` beside it, which narrows a name and holds a path's exclusions.
    pub within: Arc<PathSet>,
    /// For a mention, how much the note makes of it.
    pub emphasis: f32,
}

pub(crate) enum Form {
    Symbol,
    SymbolMention,
    Path(Arc<PathPattern>),
    FileMention,
    Package,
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

impl CatalogCache {
    pub(super) fn get(&self, notes: &NoteSet, files: Files) -> Arc<Catalog> {
        let mut catalogs = self.0.lock();
        let known = catalogs.iter().position(|it| it.is_of(notes, &files));
        let catalog = match known {
            Some(at) => catalogs.remove(at),
            None => Arc::new(Catalog::new(notes, files, catalogs.first().map(|it| &**it))),
        };
        catalogs.insert(0, catalog.clone());
        catalogs.truncate(2);
        catalog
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
                .unwrap_or_else(|| Arc::new(NoteEntries::new(note, &mut patterns)));
            if note.has_loose_anchors() {
                catalog.files.get_or_insert_with(|| files.clone());
            }
            catalog.insert(contents);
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

    /// Whether [`Self::naming`] may have something for a name that a source file defines.
    pub(crate) fn may_name(&self, file: &Summary) -> bool {
        file.defines.iter().any(|it| self.name_keys.contains(&it))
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

    /// The shortest name that means this note alone in the file `from`.
    pub(crate) fn short_name(&self, note: &Note, from: &str) -> String {
        let is_unique = |name: &String| {
            let found = self.notes.resolve(name, from).found();
            found.is_some_and(|it| it.key == note.key)
        };
        let names = [note.id.clone(), note.label()]
            .into_iter()
            .filter(is_unique);
        names
            .min_by_key(String::len)
            .unwrap_or_else(|| note.key.clone())
    }

    fn has_seen(&self, files: &Files) -> bool {
        self.files.as_ref().is_none_or(|it| Arc::ptr_eq(it, files))
    }

    fn contents_of(&self, note: &Arc<Note>, files: &Files) -> Option<Arc<NoteEntries>> {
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

    fn insert(&mut self, contents: Arc<NoteEntries>) {
        let start = self.entries.len();
        self.entries.extend_from_slice(&contents.entries);
        self.rules
            .extend(contents.rules.iter().map(|rule| NoteRule {
                stated: rule.stated.clone(),
                symbols: rule.symbols.iter().map(|id| start + id).collect(),
            }));
        for (key, id) in &contents.keys {
            self.has_symbols |= matches!(key, IndexKey::Symbol(_));
            self.has_mentions |= matches!(key, IndexKey::Mention(_));
            self.has_paths |= matches!(key, IndexKey::Base(_) | IndexKey::MentionedFile(_));
            let (index, name) = match *key {
                IndexKey::Symbol(name) | IndexKey::Mention(name) => {
                    self.name_keys
                        .extend([Key::name(name), Key::extension(name)]);
                    (&mut self.by_name, name)
                }
                IndexKey::Package => {
                    self.packages.push(start + id);
                    continue;
                }
                IndexKey::Base(name) => (&mut self.by_base, name),
                IndexKey::SymbolFile(name) | IndexKey::MentionedFile(name) => {
                    (&mut self.by_file_name, name)
                }
            };
            index.entry(name).or_default().push(start + id);
        }
        let indexed = IndexedNote {
            rank: self.by_note.len(),
            entries: start..self.entries.len(),
            contents,
        };
        self.by_note.insert(indexed.contents.note.handle(), indexed);
    }
}

fn name_of_file(path: &str) -> Name {
    Name::of(paths::file_name(path))
}

impl NoteEntries {
    fn new<'a>(note: &'a Arc<Note>, patterns: &mut Patterns<'a>) -> Self {
        let mut contents = Self {
            note: note.clone(),
            entries: Vec::new(),
            rules: Vec::new(),
            keys: Vec::new(),
        };
        let mut taken = FxHashMap::default();
        let emphases = emphases(note);
        let mut add = |written: &'a Located, form: Form, within: &Arc<PathSet>| {
            let emphasis = emphases
                .get(written.value.as_str())
                .copied()
                .unwrap_or_default();
            *taken
                .entry(&written.value)
                .or_insert_with(|| contents.add_entry(written, form, within, emphasis))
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
        for package in &note.packages {
            add(package, Form::Package, &own_paths);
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

    fn add_entry(
        &mut self,
        written: &Located,
        form: Form,
        within: &Arc<PathSet>,
        emphasis: f32,
    ) -> EntryId {
        let id = self.entries.len();
        let mut index_by = |key| self.keys.push((key, id));
        match &form {
            Form::Path(pattern) => index_by(IndexKey::Base(Name::of(pattern.base()))),
            Form::FileMention => index_by(IndexKey::MentionedFile(name_of_file(&written.value))),
            Form::Package => index_by(IndexKey::Package),
            Form::Symbol | Form::SymbolMention => {
                let address = Address::parse(&written.value);
                if let Some(path) = address.path {
                    index_by(IndexKey::SymbolFile(name_of_file(path)));
                }
                let name = if address.is_route() {
                    Name::ROUTE
                } else {
                    Name::of(address.last_name())
                };
                index_by(match form {
                    Form::Symbol => IndexKey::Symbol(name),
                    _ => IndexKey::Mention(name),
                });
            }
        }
        self.entries.push(Arc::new(Entry {
            note: self.note.clone(),
            written: written.clone(),
            key: written.value.as_str().into(),
            form,
            within: within.clone(),
            emphasis,
        }));
        id
    }
}

impl Entry {
    pub(crate) fn in_prose(&self) -> bool {
        matches!(self.form, Form::SymbolMention | Form::FileMention)
    }

    /// The different things that it may mean among the symbols of its name, each with all its
    /// overloads and parts.
    pub(crate) fn candidates<'g>(&self, mut found: Vec<Symbol<'g>>) -> Vec<Vec<Symbol<'g>>> {
        let is_local = |it: &Symbol| it.definition.modifiers.has(Modifiers::LOCAL);
        if self.in_prose() {
            found.retain(|it| !is_local(it) && it.kind() != Kind::Module);
        }
        prefer(&mut found, |it| !is_local(&it));
        let mut groups = Symbol::by_overloads(found);
        prefer(&mut groups, |group| {
            group.iter().any(|it| self.within.contains(it.path))
        });
        prefer(&mut groups, |group| {
            !(self.in_prose() && group[0].is_test_code())
        });
        groups
    }
}

/// What stands for a note in [`Catalog::folders`]. A record with a folder to itself gives the one above.
pub(crate) fn folder_of(note_path: &str) -> &str {
    let stem = paths::file_name(note_path)
        .split('.')
        .next()
        .unwrap_or_default();
    let has_own_folder = ["readme", "index"]
        .iter()
        .any(|it| stem.eq_ignore_ascii_case(it));
    let folder = paths::parent(note_path);
    let folders = [has_own_folder.then(|| paths::parent(folder)), Some(folder)];
    folders
        .into_iter()
        .flatten()
        .find(|it| !it.is_empty())
        .unwrap_or(note_path)
}

fn is_about_calls(kind: RuleKind) -> bool {
    matches!(kind, RuleKind::OnlyCalledBy | RuleKind::MustCall)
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
