//! How rare a term is in this repository's code, judged from a fixed sample of its files.
//!
//! It tells `return` and the project's own name from `invoice` with no list for any language. A
//! sample ranks as well as the whole repository does, and costs the same at any size.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::idioms::idiom;
use crate::graph::FileId;
use crate::search::code::Term;
use crate::search::phrases;
use crate::store::Key;
use crate::workspace::Snapshot;

const SAMPLE_FILES: usize = 64;
const SAMPLE_BYTES: usize = 16 << 10;
/// What a term that every file has is still worth.
const FLOOR: f32 = 0.02;

#[derive(Serialize, Deserialize)]
pub(super) struct CodeSample {
    /// Changes with any file of the sample.
    pub version: u64,
    /// How many of the files have each term and each idiom.
    holders: FxHashMap<Term, u8>,
}

#[derive(Default)]
struct Latest(Mutex<Option<Arc<CodeSample>>>);

impl CodeSample {
    pub(super) fn of(snapshot: &Snapshot) -> Arc<Self> {
        let chosen = snapshot.memo(|| Chosen::of(snapshot));
        let latest = snapshot.shared::<Latest>();
        let known = latest.0.lock().clone();
        if let Some(sample) = known.filter(|it| it.version == chosen.version) {
            return sample;
        }
        let key = Key::new("sample", &[snapshot.root().as_os_str().as_encoded_bytes()]);
        let stored = snapshot.store().get::<Self>(key);
        let sample = stored.filter(|it| it.version == chosen.version);
        let sample = Arc::new(sample.unwrap_or_else(|| {
            let sample = Self::read(snapshot, &chosen);
            snapshot.store().put(key, &sample);
            sample
        }));
        *latest.0.lock() = Some(sample.clone());
        sample
    }

    pub(super) fn holders(&self, term: Term) -> u8 {
        self.holders.get(&term).copied().unwrap_or_default()
    }

    /// About 1 for a term that no file has, and nearly 0 for one that all have.
    pub(super) fn rarity(&self, term: Term) -> f32 {
        let files = SAMPLE_FILES as f32;
        ((files + 1.0) / (f32::from(self.holders(term)) + 1.0)).ln() / files.ln() + FLOOR
    }

    fn read(snapshot: &Snapshot, chosen: &Chosen) -> Self {
        let terms_of = |&file: &FileId| {
            let text = snapshot.source().read(snapshot.graph().path(file));
            let text = text.unwrap_or_default();
            let text = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
            let mut terms = phrases::terms(text);
            terms.extend(text.lines().filter_map(idiom));
            terms.extend(phrases::terms(snapshot.graph().path(file)));
            terms
        };
        let files: Vec<_> = chosen.files.par_iter().map(terms_of).collect();
        let mut holders = FxHashMap::default();
        for term in files.into_iter().flatten() {
            *holders.entry(term).or_default() += 1;
        }
        Self {
            version: chosen.version,
            holders,
        }
    }
}

/// The files whose paths hash lowest, so that the sample barely changes as others come and go.
struct Chosen {
    files: Vec<FileId>,
    version: u64,
}

impl Chosen {
    fn of(snapshot: &Snapshot) -> Self {
        let graph = snapshot.graph();
        let hashed = |file| (xxh3_64(graph.path(file).as_bytes()), file);
        let is_code = |&file: &FileId| !graph.source_file(file).language.is_data();
        let mut files: Vec<_> = graph.files().filter(is_code).map(hashed).collect();
        if files.len() > SAMPLE_FILES {
            files.select_nth_unstable(SAMPLE_FILES);
            files.truncate(SAMPLE_FILES);
        }
        files.sort_unstable();
        let mut version = Xxh3::new();
        for &(path, file) in &files {
            version.update(&path.to_le_bytes());
            version.update(&graph.source_file(file).hash);
        }
        Self {
            files: files.into_iter().map(|(_, file)| file).collect(),
            version: version.digest(),
        }
    }
}
