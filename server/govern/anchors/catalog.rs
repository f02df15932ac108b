//! Every anchor and rule of the notes in force, filed by the names and paths that they mention.
//!
//! It depends on the notes alone, so it outlives edits to code, and lets a question about one file
//! skip the notes that cannot concern it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::lost::MissingPaths;
use super::patterns::{PathPattern, PathSet, folders_of};
use crate::files::paths;
use crate::govern::rules::is_about_calls;
use crate::notes::{Invariant, Located, MentionKind, Note, NoteSet, Rule};
use crate::syntax::{Language, Name};

/// An index into [`Catalog::entries`]. Of two notes, the one to show first has the lower ids.
pub type EntryId = usize;

#[derive(Default)]
pub struct Catalog {
    pub notes: NoteSet,
    pub entries: Vec<Entry>,
    pub rules: Vec<NoteRule>,
    /// The folders that hold notes; for a note at the root, its path.
    pub folders: BTreeSet<String>,
    pub folders_hash: OnceLock<u64>,
    pub has_mentions: bool,
    pub has_paths: bool,
    pub missing_paths: Mutex<MissingPaths>,
    /// Each note's place among equals, and its entries.
    by_note: FxHashMap<String, (usize, Range<EntryId>)>,
    by_name: FxHashMap<Name, Vec<EntryId>>,
    by_base: FxHashMap<String, Vec<EntryId>>,
    by_file_name: FxHashMap<String, Vec<EntryId>>,
}

/// One anchor, as written.
pub struct Entry {
    pub note: Arc<Note>,
    pub written: Located,
    pub key: Arc<str>,
    pub form: Form,
    /// The `applies_to` beside it, which narrows a name and holds a path's exclusions.
    pub within: Arc<PathSet>,
}

pub enum Form {
    Symbol,
    SymbolMention,
    Path(Arc<PathPattern>),
    FileMention,
}

/// One rule, with the code that it applies to.
pub struct NoteRule {
    pub note: Arc<Note>,
    pub invariant: Invariant,
    pub rule: Rule,
    pub paths: Arc<PathSet>,
    pub symbols: Vec<EntryId>,
    /// The rule's values, read as paths.
    pub values: PathSet,
}

impl Catalog {
    pub fn new(notes: &NoteSet) -> Self {
        let mut catalog = Self {
            notes: notes.clone(),
            ..Self::default()
        };
        let mut in_force: Vec<_> = notes.iter().filter(|note| notes.governs(note)).collect();
        in_force.sort_by_cached_key(|note| {
            Reverse((
                note.is_blocking(),
                note.is_recurring(),
                &note.date,
                note.number,
            ))
        });
        let mut patterns = Patterns::default();
        for (rank, note) in in_force.into_iter().enumerate() {
            let start = catalog.entries.len();
            catalog.add_note(note, &mut patterns);
            let entries = start..catalog.entries.len();
            catalog.by_note.insert(note.key.clone(), (rank, entries));
        }
        catalog
    }

    /// A note's entries; none if it is retired.
    pub fn of_note(&self, note: &Note) -> Range<EntryId> {
        let known = self.by_note.get(&note.key);
        known.map_or(0..0, |(_, entries)| entries.clone())
    }

    pub fn find(&self, note: &Note, key: &str) -> Option<EntryId> {
        self.of_note(note).find(|&id| &*self.entries[id].key == key)
    }

    /// Blocking notes come first, then recurring incidents, then the newest.
    pub fn rank(&self, note: &Note) -> usize {
        self.by_note.get(&note.key).map_or(usize::MAX, |it| it.0)
    }

    /// The symbol anchors and mentions that end in this name.
    pub fn naming(&self, name: Name) -> &[EntryId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The entries whose path may be, or hold, this file.
    pub fn near(&self, path: &str) -> impl Iterator<Item = EntryId> {
        let bases = folders_of(path).chain([path]);
        let by_base = bases.filter_map(|base| self.by_base.get(base));
        by_base.flatten().chain(self.with_file_name(path)).copied()
    }

    /// The symbol anchors and mentions whose path ends in this file's name.
    pub fn with_file_name(&self, path: &str) -> &[EntryId] {
        self.by_file_name
            .get(paths::file_name(path))
            .map_or(&[], Vec::as_slice)
    }

    fn add_note<'a>(&mut self, note: &'a Arc<Note>, patterns: &mut Patterns<'a>) {
        if !note.is_external() {
            let folder = Some(paths::parent(&note.path)).filter(|it| !it.is_empty());
            self.folders.insert(folder.unwrap_or(&note.path).to_owned());
        }
        let mut taken = FxHashMap::default();
        let mut add = |written: &'a Located, form: Form, within: &Arc<PathSet>| {
            *taken
                .entry(&written.value)
                .or_insert_with(|| self.add_entry(note, written, form, within))
        };
        let own_paths = Arc::new(patterns.set(&note.applies_to));
        let own_symbols: Vec<_> = (note.symbols.iter())
            .map(|it| add(it, Form::Symbol, &own_paths))
            .collect();
        for (written, form) in patterns.forms(&note.applies_to) {
            add(written, form, &own_paths);
        }
        let mut rules = Vec::new();
        for invariant in &note.invariants {
            let has_own_paths = !invariant.applies_to.is_empty();
            let has_own_symbols = !invariant.symbols.is_empty();
            let within = match has_own_paths {
                true => Arc::new(patterns.set(&invariant.applies_to)),
                false => own_paths.clone(),
            };
            for (written, form) in patterns.forms(&invariant.applies_to) {
                add(written, form, &within);
            }
            let symbols: Vec<_> = (invariant.symbols.iter())
                .map(|it| add(it, Form::Symbol, &within))
                .collect();
            for rule in &invariant.rules {
                // An invariant's own anchors replace all of the note's, but a rule on calls needs
                // symbols, which its own paths cannot give.
                let inherits = !has_own_symbols && (!has_own_paths || is_about_calls(rule.kind));
                rules.push(NoteRule {
                    note: note.clone(),
                    invariant: invariant.clone(),
                    rule: rule.clone(),
                    paths: if has_own_symbols && !has_own_paths {
                        Arc::default()
                    } else {
                        within.clone()
                    },
                    symbols: if inherits { &own_symbols } else { &symbols }.clone(),
                    values: patterns.set(&rule.values),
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
        self.rules.extend(rules);
    }

    fn add_entry(
        &mut self,
        note: &Arc<Note>,
        written: &Located,
        form: Form,
        within: &Arc<PathSet>,
    ) -> EntryId {
        let id = self.entries.len();
        let file = |table: &mut FxHashMap<String, Vec<EntryId>>, key: &str| {
            table.entry(key.to_owned()).or_default().push(id);
        };
        match &form {
            Form::Path(pattern) => file(&mut self.by_base, pattern.base()),
            Form::FileMention => file(&mut self.by_file_name, paths::file_name(&written.value)),
            Form::Symbol | Form::SymbolMention => {
                let address = Address::parse(&written.value);
                if let Some(path) = address.path {
                    file(&mut self.by_file_name, paths::file_name(path));
                }
                let name = Name::of(address.last_name());
                self.by_name.entry(name).or_default().push(id);
            }
        }
        self.has_mentions |= matches!(form, Form::SymbolMention);
        self.has_paths |= matches!(form, Form::Path(_) | Form::FileMention);
        self.entries.push(Entry {
            note: note.clone(),
            written: written.clone(),
            key: written.value.as_str().into(),
            form,
            within: within.clone(),
        });
        id
    }
}

impl Entry {
    pub fn in_prose(&self) -> bool {
        matches!(self.form, Form::SymbolMention | Form::FileMention)
    }
}

/// A symbol as a note writes it.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub path: Option<&'a str>,
    /// `Class.name` in any spelling, or a line number.
    pub name: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(written: &'a str) -> Self {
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

    pub fn last_name(self) -> &'a str {
        self.name
            .rsplit(['.', ':', '#', '\\'])
            .next()
            .unwrap_or(self.name)
    }

    /// Whether the name is all or the end of a qualified one.
    pub fn names(self, qualified: &str) -> bool {
        let name = self.name.replace("::", ".").replace(['#', '\\'], ".");
        let outer = qualified.strip_suffix(&name);
        outer.is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    }
}

/// Shares one compiled glob among all the notes that write it.
#[derive(Default)]
struct Patterns<'a>(FxHashMap<&'a str, Arc<PathPattern>>);

impl<'a> Patterns<'a> {
    fn get(&mut self, text: &'a str) -> Arc<PathPattern> {
        let new = || Arc::new(PathPattern::new(text));
        self.0.entry(text).or_insert_with(new).clone()
    }

    fn set(&mut self, written: &'a [Located]) -> PathSet {
        PathSet::new(written.iter().map(|it| it.value.as_str()), |text| {
            self.get(text)
        })
    }

    fn forms(&mut self, written: &'a [Located]) -> Vec<(&'a Located, Form)> {
        let included = written.iter().filter(|it| !it.value.starts_with('!'));
        included
            .map(|it| (it, Form::Path(self.get(&it.value))))
            .collect()
    }
}
