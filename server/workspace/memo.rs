//! One value per type, so that upper layers can remember things here without being imported.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Memos(Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Memos {
    /// Runs `make` at most once, and outside the lock, so that it may ask for other memos.
    pub(crate) fn get_or_init<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let empty = || Arc::new(OnceLock::<Arc<T>>::new()) as _;
        let cell = self
            .0
            .lock()
            .entry(TypeId::of::<T>())
            .or_insert_with(empty)
            .clone();
        let cell = cell
            .downcast::<OnceLock<Arc<T>>>()
            .expect("a memo is keyed by its type");
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
