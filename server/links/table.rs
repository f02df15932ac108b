//! The notes in force, with the indexes over them. It lasts until a note changes, and each index is
//! built when it is first needed.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::idioms::Idioms;
use super::libraries::Libraries;
use super::rarity::CodeSample;
use super::words::{Lexicon, WordIndex};
use crate::files::paths;
use crate::notes::{Note, NoteSet};
use crate::store::{Key, once};
use crate::syntax::Name;
use crate::workspace::Snapshot;

pub(super) struct NoteTable {
    set: NoteSet,
    pub notes: Vec<Arc<Note>>,
    /// Whether any note leaves it to the evidence where it applies.
    pub has_unanchored: bool,
    rows: OnceLock<FxHashMap<Name, usize>>,
    folders: OnceLock<Vec<String>>,
    words: OnceLock<Arc<WordIndex>>,
    lexicon: Mutex<Option<Arc<Lexicon>>>,
    libraries: OnceLock<Libraries>,
    idioms: OnceLock<Idioms>,
}

#[derive(Default)]
struct Latest(Mutex<Option<Arc<NoteTable>>>);

impl NoteTable {
    pub(super) fn of(snapshot: &Snapshot) -> Arc<Self> {
        let (set, latest) = (snapshot.notes(), snapshot.shared::<Latest>());
        let mut latest = latest.0.lock();
        latest.take_if(|it| !it.set.is_same(set));
        latest
            .get_or_insert_with(|| Arc::new(Self::new(set)))
            .clone()
    }

    /// A note's place in `notes`.
    pub(super) fn row(&self, note: &Note) -> Option<usize> {
        let rows = || self.notes.iter().map(|it| it.handle()).zip(0..).collect();
        self.rows.get_or_init(rows).get(&note.handle()).copied()
    }

    /// The folders of the workspace that hold notes; for a note at the root, its path.
    pub(super) fn folders(&self) -> &[String] {
        self.folders.get_or_init(|| {
            let own = self.set.iter().filter(|it| !it.is_external());
            let homes = own.map(|it| {
                let home = &self.set.layout().home_of(&it.path).folder;
                let is_in_home = !home.is_empty() && paths::is_under(&it.path, home);
                if is_in_home { home } else { &it.path }
            });
            homes
                .collect::<BTreeSet<_>>()
                .into_iter()
                .cloned()
                .collect()
        })
    }

    pub(super) fn lexicon(&self, snapshot: &Snapshot) -> Arc<Lexicon> {
        let sample = CodeSample::of(snapshot);
        let known = self.lexicon.lock().clone();
        if let Some(known) = known.filter(|it| it.sample.version == sample.version) {
            return known;
        }
        let words = once(&self.words, || Arc::new(self.word_index(snapshot)));
        let lexicon = Arc::new(Lexicon::new(words.clone(), sample));
        *self.lexicon.lock() = Some(lexicon.clone());
        lexicon
    }

    pub(super) fn libraries(&self) -> &Libraries {
        self.libraries
            .get_or_init(|| Libraries::new(self.unanchored()))
    }

    pub(super) fn idioms(&self) -> &Idioms {
        self.idioms.get_or_init(|| Idioms::new(self.unanchored()))
    }

    fn new(set: &NoteSet) -> Self {
        let notes: Vec<_> = set.iter().filter(|it| set.governs(it)).cloned().collect();
        Self {
            set: set.clone(),
            has_unanchored: notes.iter().any(|it| !it.declares_anchors()),
            notes,
            rows: OnceLock::new(),
            folders: OnceLock::new(),
            words: OnceLock::new(),
            lexicon: Mutex::default(),
            libraries: OnceLock::new(),
            idioms: OnceLock::new(),
        }
    }

    fn unanchored(&self) -> impl Iterator<Item = (usize, &Arc<Note>)> {
        let notes = self.notes.iter().enumerate();
        notes.filter(|(_, it)| !it.declares_anchors())
    }

    fn word_index(&self, snapshot: &Snapshot) -> WordIndex {
        let mut version = Xxh3::new();
        for note in &self.notes {
            version.update(note.key.as_bytes());
            version.update(note.slice(note.span).as_bytes());
        }
        let version = version.digest();
        let key = Key::new("words", &[snapshot.root().as_os_str().as_encoded_bytes()]);
        let stored = snapshot.store().get::<(u64, WordIndex)>(key);
        if let Some((_, index)) = stored.filter(|it| it.0 == version) {
            return index;
        }
        let index = WordIndex::new(&self.notes);
        // A note that is being typed would be written to the cache at every key.
        if snapshot.unsaved().all(|path| !self.set.is_note_path(path)) {
            snapshot.store().put(key, &(version, &index));
        }
        index
    }
}
