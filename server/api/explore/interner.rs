//! Numbers the distinct values among many, so that the page holds each once.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// It is written as the list of its values.
pub(super) struct Interner<T> {
    numbers: FxHashMap<Arc<T>, usize>,
    values: Vec<Arc<T>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            numbers: FxHashMap::default(),
            values: Vec::new(),
        }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub(super) fn number(&mut self, value: T) -> usize {
        let next = self.values.len();
        *self
            .numbers
            .entry(Arc::new(value))
            .or_insert_with_key(|value| {
                self.values.push(value.clone());
                next
            })
    }
}

impl<T: Serialize> Serialize for Interner<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.values.serialize(serializer)
    }
}
