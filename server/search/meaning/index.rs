//! The vector of each note, computed once for each text and kept in the cache.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::encoder::Encoder;
use super::model_files;
use crate::notes::{Note, NoteSet};
use crate::search::notes::Ranking;
use crate::store::{Key, Store};

/// Every note is a little like every query; below this, it is not about it.
const MIN_SIMILARITY: f32 = 0.15;
/// More than the model reads.
const MAX_BODY_CHARACTERS: usize = 1000;

#[derive(Default)]
pub(crate) struct Meanings(Mutex<Option<Loaded>>);

struct Loaded {
    encoder: Encoder,
    embedded: NoteSet,
    vectors: FxHashMap<String, (Arc<Note>, Vec<f32>)>,
}

impl Meanings {
    /// The notes that are about the query, in no order, with their cosine similarity.
    pub(crate) fn search(&self, notes: &NoteSet, store: &Store, query: &str) -> Result<Ranking> {
        let mut guard = self.0.lock();
        let loaded = match &mut *guard {
            Some(loaded) => loaded,
            empty => empty.insert(Loaded {
                encoder: Encoder::load()?,
                embedded: NoteSet::default(),
                vectors: FxHashMap::default(),
            }),
        };
        loaded.follow(notes, store);
        let wanted = loaded.encoder.embed(query);
        let ranking = loaded.vectors.values().filter_map(|(note, vector)| {
            let similarity: f32 = vector.iter().zip(&wanted).map(|(a, b)| a * b).sum();
            (similarity >= MIN_SIMILARITY).then(|| (note.clone(), f64::from(similarity)))
        });
        Ok(ranking.collect())
    }
}

impl Loaded {
    fn follow(&mut self, notes: &NoteSet, store: &Store) {
        if self.embedded.is_same(notes) {
            return;
        }
        let vector = |note: &Arc<Note>| match self.vectors.get(&note.key) {
            Some((known, vector)) if Arc::ptr_eq(known, note) => vector.clone(),
            _ => {
                let text = gist(note);
                let key = Key::new(model_files::NAME, &[text.as_bytes()]);
                store.get(key).unwrap_or_else(|| {
                    let vector = self.encoder.embed(&text);
                    store.put(key, &vector);
                    vector
                })
            }
        };
        let all: Vec<&Arc<Note>> = notes.iter().collect();
        self.vectors = all
            .into_par_iter()
            .map(|note| (note.key.clone(), (note.clone(), vector(note))))
            .collect();
        self.embedded = notes.clone();
    }
}

/// The point of a note first, then as much of its prose as there is room for.
fn gist(note: &Note) -> String {
    let invariants: Vec<&str> = note
        .invariants
        .iter()
        .map(|it| it.text.value.as_str())
        .collect();
    let prose = note
        .body()
        .lines()
        .filter(|line| !line.starts_with(['#', '|', '<']) && !line.contains(&note.title.value));
    let prose: String = prose
        .flat_map(|line| line.chars().chain([' ']))
        .take(MAX_BODY_CHARACTERS)
        .collect();
    format!(
        "{}. {} {} {prose}",
        note.title.value,
        note.summary,
        invariants.join(" ")
    )
}
