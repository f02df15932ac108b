//! All the notes of a workspace, and what only they together can say: whom a link means, who links
//! back, and who is superseded.
//!
//! Cloning shares the notes, and an update reads one file. The tables of names and links are built
//! on first use after a change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::layout::{FileRole, Layout};
use super::load::Origin;
use super::model::{Note, Relation};
use super::names::{self, Handles};
use super::read::{self, markup::is_page, status::status_section};
use super::services::{self, Port};
use super::vocabulary::{SUPERSEDED_BY, SUPERSEDES, Status, of_a_part};
use crate::syntax::Name;

/// These keep the lint of a whole set in proportion to its size.
const MAX_SUGGESTION_CANDIDATES: usize = 500;
const MAX_SUCCESSORS: usize = 100;

/// Every file that is read for notes. Some hold none.
pub(super) type Files = BTreeMap<Arc<str>, Arc<[Arc<Note>]>>;

#[derive(Debug, Clone, Default)]
pub struct NoteSet {
    pub(super) layout: Arc<Layout>,
    pub(super) files: Arc<Files>,
    pub(super) origin: Arc<Origin>,
    pub(super) tables: Arc<OnceLock<Tables>>,
}

/// What a reference to a note means. We never choose among equally near candidates.
#[derive(Debug, Clone)]
pub enum Lookup<'a> {
    Found(&'a Arc<Note>),
    Ambiguous(Vec<&'a Arc<Note>>),
    Missing,
}

/// A relation seen from its target.
#[derive(Debug, Clone, Copy)]
pub struct Backlink<'a> {
    pub from: &'a Arc<Note>,
    pub relation: &'a Relation,
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    notes: Vec<Arc<Note>>,
    by_key: FxHashMap<Name, usize>,
    by_name: FxHashMap<Name, SmallVec<[usize; 1]>>,
    by_title: FxHashMap<Name, SmallVec<[usize; 1]>>,
    /// For each note, the notes that link to it, with the place of the link in their `relations`.
    backlinks: Vec<SmallVec<[(usize, usize); 2]>>,
    successors: FxHashMap<usize, usize>,
    /// The names of the shared notes' sources.
    sources: BTreeSet<String>,
    by_port: OnceLock<FxHashMap<String, Vec<(usize, Port)>>>,
}

impl<'a> Lookup<'a> {
    pub fn found(self) -> Option<&'a Arc<Note>> {
        match self {
            Self::Found(note) => Some(note),
            Self::Ambiguous(_) | Self::Missing => None,
        }
    }
}

impl NoteSet {
    pub(super) fn new(layout: Layout, files: Files, origin: Arc<Origin>) -> Self {
        Self {
            layout: Arc::new(layout),
            files: Arc::new(files),
            origin,
            tables: Arc::default(),
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether a file at this path is, or once created would be, read as notes.
    pub fn is_note_path(&self, path: &str) -> bool {
        self.layout.role(path) == Some(FileRole::Note)
    }

    /// Reads a text as it would be read at this path, such as an old revision of a note.
    pub fn parse(&self, path: &str, text: &str) -> Vec<Note> {
        read::parse(path, text, self.layout.home_of(path))
    }

    /// Replaces the notes of one file; `None` when the file is gone.
    pub(super) fn replace_file(&mut self, path: &str, notes: Option<Arc<[Arc<Note>]>>) {
        let files = Arc::make_mut(&mut self.files);
        match notes {
            Some(notes) => files.insert(path.into(), notes),
            None => files.remove(path),
        };
        self.tables = Arc::default();
    }

    /// The set without the notes of the user's own vault. `None` if it has none.
    pub(crate) fn without_personal(&self) -> Option<Self> {
        let mut set = self.clone();
        for note in self.iter().filter(|it| it.is_personal()) {
            set.replace_file(&note.path, None);
        }
        (!set.is_same(self)).then_some(set)
    }

    /// `text` with each shared checkout named as on every machine, and not by its place on this one.
    pub(crate) fn without_machine_paths(&self, text: String) -> String {
        let sources = self.layout.shared_sources();
        sources.fold(text, |text, source| source.without_machine_paths(text))
    }

    /// Whether this is a clone of `other` that neither has changed since.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
    }

    /// Every note, by path and then by place in its file.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Note>> {
        self.in_all_files().filter(|note| !note.is_for_others)
    }

    /// The shared notes whose `repositories` leave this one out. Nothing else lists them.
    pub(crate) fn for_other_repositories(&self) -> impl Iterator<Item = &Arc<Note>> {
        self.in_all_files().filter(|note| note.is_for_others)
    }

    fn in_all_files(&self) -> impl Iterator<Item = &Arc<Note>> {
        self.files.values().flat_map(|notes| notes.iter())
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The notes of one file: one, in most formats.
    pub fn in_file(&self, path: &str) -> &[Arc<Note>] {
        let notes = self.files.get(path);
        (notes.filter(|notes| notes.iter().any(|it| !it.is_for_others))).map_or(&[], |notes| notes)
    }

    /// The note with this `Note::key`.
    pub fn get(&self, key: &str) -> Option<&Arc<Note>> {
        let tables = self.tables();
        tables
            .by_key
            .get(&Name::of(key))
            .map(|&at| &tables.notes[at])
    }

    /// The key of the note that a reference means, or else the reference. Equal ones mean the same.
    pub(crate) fn meaning<'a>(&'a self, reference: &'a str, from: &str) -> &'a str {
        let found = self.resolve(reference, from).found();
        found.map_or(reference, |it| &it.key)
    }

    /// Finds a note by id, alias, number (`ADR-7`), path or title, in any letter case.
    ///
    /// Of several, those in the folder nearest to the file `from` win; pass `""` for no file.
    pub fn resolve(&self, reference: &str, from: &str) -> Lookup<'_> {
        let tables = self.tables();
        let handles = Handles::of_reference(reference);
        match tables.candidates(reference, &handles, from).as_slice() {
            [] => Lookup::Missing,
            &[at] => Lookup::Found(&tables.notes[at]),
            many => Lookup::Ambiguous(many.iter().map(|&at| &tables.notes[at]).collect()),
        }
    }

    /// Finds the note that a user named, or says what they might have meant.
    pub fn named(&self, reference: &str) -> anyhow::Result<&Arc<Note>> {
        match self.resolve(reference, "") {
            Lookup::Found(note) => Ok(note),
            Lookup::Ambiguous(notes) => {
                let keys: Vec<&str> = notes.iter().map(|note| note.key.as_str()).collect();
                anyhow::bail!(
                    "`{reference}` matches {} notes\n  help: write {}",
                    keys.len(),
                    keys.join(" or ")
                )
            }
            Lookup::Missing
                if self
                    .for_other_repositories()
                    .any(|it| it.answers_to(reference)) =>
            {
                anyhow::bail!(
                    "`{reference}` is a shared note whose `repositories` leave this one out"
                )
            }
            Lookup::Missing => match self.nearest_id(reference) {
                Some(id) => anyhow::bail!("no note `{reference}`\n  help: did you mean {id}?"),
                None => {
                    anyhow::bail!("no note `{reference}`\n  help: `precedent notes` lists them")
                }
            },
        }
    }

    /// The id that a misspelt reference most likely means.
    pub fn nearest_id(&self, reference: &str) -> Option<&str> {
        // A number that is one off is another note, not a slip.
        let ids = self
            .iter()
            .map(|note| note.id.as_str())
            .take(MAX_SUGGESTION_CANDIDATES);
        names::split_serial(reference)
            .is_none()
            .then(|| names::closest(reference, ids))
            .flatten()
    }

    /// Every place where another note links to this one.
    pub fn backlinks(&self, note: &Note) -> impl Iterator<Item = Backlink<'_>> + use<'_> {
        let tables = self.tables();
        let links = tables
            .by_key
            .get(&note.handle())
            .map(|&at| &tables.backlinks[at]);
        links.into_iter().flatten().map(|&(from, relation)| {
            let from = &tables.notes[from];
            let relation = &from.relations[relation];
            Backlink { from, relation }
        })
    }

    /// The status that counts: a note is superseded once an accepted note says so, whatever it says.
    pub fn status(&self, note: &Note) -> Status {
        match self.successor(note) {
            Some(successor) if !note.status.is_retired() && successor.status.can_supersede() => {
                Status::Superseded
            }
            _ => note.status,
        }
    }

    /// Whether the note is shown on its code. A proposed one is, but must never fail a check.
    pub fn governs(&self, note: &Note) -> bool {
        !self.status(note).is_retired()
    }

    /// The note that takes, or is proposed to take, this one's place.
    pub fn successor(&self, note: &Note) -> Option<&Arc<Note>> {
        let tables = self.tables();
        let successor = tables.successors.get(tables.by_key.get(&note.handle())?)?;
        Some(&tables.notes[*successor])
    }

    /// The successor, its successor and so on. In a cycle, the note itself may be the last.
    pub fn successors(&self, note: &Note) -> Vec<&Arc<Note>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let chain = std::iter::successors(self.successor(note), |it| self.successor(it));
        chain
            .take_while(|it| seen.insert(&it.key))
            .take(MAX_SUCCESSORS)
            .collect()
    }

    /// Whether some shared notes come from a source of this name.
    pub(crate) fn has_source(&self, name: &str) -> bool {
        self.tables().sources.contains(&name.to_lowercase())
    }

    /// Every note with this id or alias, wherever it is.
    pub fn namesakes(&self, name: &str) -> impl Iterator<Item = &Arc<Note>> + use<'_> {
        let tables = self.tables();
        let holders = tables.by_name.get(&names::handle(name));
        holders.into_iter().flatten().map(|&at| &tables.notes[at])
    }

    pub(super) fn port_users(
        &self,
        number: &str,
    ) -> impl Iterator<Item = (&Arc<Note>, &Port)> + use<'_> {
        let tables = self.tables();
        let by_port = tables.by_port.get_or_init(|| tables.ports());
        let users = by_port.get(number).into_iter().flatten();
        users.map(|(at, port)| (&tables.notes[*at], port))
    }

    fn tables(&self) -> &Tables {
        self.tables
            .get_or_init(|| Tables::new(self.iter().cloned().collect()))
    }
}

/// Two namesakes in one file make a name ambiguous; any more would only make look-ups slow.
fn file_under(holders: &mut SmallVec<[usize; 1]>, at: usize, notes: &[Arc<Note>]) {
    let is_third = holders
        .iter()
        .rev()
        .nth(1)
        .is_some_and(|&it| notes[it].path == notes[at].path);
    if holders.last() != Some(&at) && !is_third {
        holders.push(at);
    }
}

impl Tables {
    fn new(notes: Vec<Arc<Note>>) -> Self {
        let mut tables = Self::default();
        tables.by_key.reserve(notes.len());
        tables.by_name.reserve(notes.len() * 2);
        tables.by_title.reserve(notes.len());
        for (at, note) in notes.iter().enumerate() {
            let Handles { key, names, title } = &note.handles;
            tables.by_key.insert(*key, at);
            for &name in names {
                file_under(tables.by_name.entry(name).or_default(), at, &notes);
            }
            file_under(tables.by_title.entry(*title).or_default(), at, &notes);
        }
        let sources = notes.iter().filter_map(|it| it.source_name());
        tables.sources = sources.map(str::to_lowercase).collect();
        tables.notes = notes;
        tables.link();
        tables
    }

    fn ports(&self) -> FxHashMap<String, Vec<(usize, Port)>> {
        let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, note) in self.notes.iter().enumerate() {
            for port in services::ports(note) {
                users
                    .entry(port.number.clone())
                    .or_default()
                    .push((at, port));
            }
        }
        users
    }

    fn link(&mut self) {
        let mut backlinks = vec![SmallVec::new(); self.notes.len()];
        let mut successors: FxHashMap<usize, usize> = FxHashMap::default();
        for (from, note) in self.notes.iter().enumerate() {
            for (place, relation) in note.relations.iter().enumerate() {
                let Relation {
                    target, handles, ..
                } = relation;
                let to = match self.candidates(&target.value, handles, &note.path)[..] {
                    [to] if to != from => to,
                    _ => continue,
                };
                backlinks[to].push((from, place));
                let (old, new) = match relation.name.as_str() {
                    // A note that says it is amended knows best how much of it is left.
                    SUPERSEDES if self.is_only_amended(to, from) => continue,
                    SUPERSEDES => (to, from),
                    SUPERSEDED_BY => (from, to),
                    _ => continue,
                };
                let known = successors.entry(old).or_insert(new);
                if !self.notes[*known].status.can_supersede() {
                    *known = new;
                }
            }
        }
        self.backlinks = backlinks;
        self.successors = successors;
    }

    fn is_only_amended(&self, old: usize, new: usize) -> bool {
        let note = &self.notes[old];
        let field = note.field("status").map(|it| it.value_span);
        let status = [field, status_section(&note.sections).map(|it| it.span)];
        let mut relations = note.relations.iter();
        relations.any(|it| {
            it.name == of_a_part(SUPERSEDED_BY)
                && status
                    .iter()
                    .flatten()
                    .any(|status| status.contains(it.target.span))
                && self.candidates(&it.target.value, &it.handles, &note.path)[..] == [new]
        })
    }

    /// `company/ADR-7` is never the repository's own ADR-7, nor is the ADR-7 that a company's note names.
    fn source_meant<'a>(&'a self, reference: &'a str, from: &str) -> Option<&'a str> {
        if self.sources.is_empty() {
            return None;
        }
        let written = reference.split_once('/').map(|it| it.0);
        let written =
            written.filter(|it| !is_page(reference) && self.sources.contains(&it.to_lowercase()));
        written.or_else(|| self.notes[*self.by_key.get(&Name::of(from))?].source_name())
    }

    fn candidates(&self, reference: &str, handles: &Handles, from: &str) -> SmallVec<[usize; 1]> {
        if let Some(&at) = self.by_key.get(&handles.key) {
            return smallvec::smallvec![at];
        }
        let mut found = (handles.names.iter())
            .find_map(|name| self.by_name.get(name))
            .or_else(|| self.by_title.get(&handles.title))
            .cloned()
            .unwrap_or_default();
        if let Some(source) = self.source_meant(reference, from) {
            found.retain(|at| {
                self.notes[*at]
                    .source_name()
                    .is_some_and(|it| it.eq_ignore_ascii_case(source))
            });
        }
        if found.len() > 1 {
            let nearness = |at: &usize| names::nearness(&self.notes[*at], reference, from);
            let best = found.iter().map(nearness).max();
            found.retain(|at| Some(nearness(at)) == best);
        }
        found
    }
}
