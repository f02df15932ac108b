//! What one conversation has been told, kept in the cache folder as one small file for each fact.
//!
//! Hooks run side by side, and making a file is atomic. Where nothing can be kept, everything is
//! new, so the agent may hear a thing twice but never misses it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::write_atomic;
use crate::store::cache_folder;

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const TOLD: &str = "told";

pub(crate) struct Conversation(Option<PathBuf>);

impl Conversation {
    pub(crate) fn new(id: Option<&str>) -> Self {
        Self(id.map(|id| all_conversations().join(file_name(id))))
    }

    pub(crate) fn was_told(&self, fact: &str) -> bool {
        self.told(fact).is_some_and(|file| file.exists())
    }

    /// Records that the agent is being told `fact`, and says whether that is the first time.
    pub(crate) fn tell(&self, fact: &str) -> bool {
        let Some(file) = self.told(fact) else {
            return true;
        };
        let made = file
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .map(|()| File::create_new(&file));
        !matches!(made, Ok(Err(error)) if error.kind() == ErrorKind::AlreadyExists)
    }

    /// Forgets each fact that was last among the `open` ones of this list and is no longer, so that it
    /// is news if it comes back.
    pub(crate) fn forget_settled(&self, list: &str, open: &BTreeSet<String>) {
        let earlier: BTreeSet<String> = self.recall(list).unwrap_or_default();
        for file in earlier.difference(open).filter_map(|it| self.told(it)) {
            fs::remove_file(file).ok();
        }
        if earlier != *open {
            self.keep(list, open);
        }
    }

    /// For when the agent's context was cleared or compacted.
    pub(crate) fn forget_what_was_told(&self) {
        if let Some(folder) = &self.0 {
            fs::remove_dir_all(folder.join(TOLD)).ok();
        }
    }

    pub(crate) fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.as_ref()?.join(file_name(key))).ok()?).ok()
    }

    pub(crate) fn keep(&self, key: &str, value: &impl Serialize) {
        if let (Some(folder), Ok(bytes)) = (&self.0, serde_json::to_vec(value)) {
            write_atomic(&folder.join(file_name(key)), &bytes).ok();
        }
    }

    /// Removes the conversations that began long ago.
    pub(crate) fn prune() {
        for folder in fs::read_dir(all_conversations())
            .into_iter()
            .flatten()
            .flatten()
        {
            let age = folder
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age > Some(KEPT_FOR) {
                fs::remove_dir_all(folder.path()).ok();
            }
        }
    }

    fn told(&self, fact: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(TOLD).join(file_name(fact)))
    }
}

fn all_conversations() -> PathBuf {
    cache_folder().join("conversations")
}

fn file_name(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}
