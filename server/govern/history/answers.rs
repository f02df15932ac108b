//! Remembers answers about commits, which never change, across snapshots and processes.
//!
//! All that is known of one commit is one value in the cache, so that thousands of anchors cost one
//! read, and do not crowd out the facts of source files.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use crate::files::CommitId;
use crate::govern::Governance;
use crate::store::Key;

#[derive(Default)]
pub(crate) struct Answers {
    /// By the hash of the question; `None` until the cache has been read.
    known: Option<FxHashMap<u128, Box<[u8]>>>,
    is_unsaved: bool,
}

impl Governance {
    /// Hands what has been learnt from git to the cache.
    pub(crate) fn save(&self) {
        for (commit, answers) in self.memo().answers.entries() {
            let mut answers = answers.lock();
            if let (true, Some(known)) = (std::mem::take(&mut answers.is_unsaved), &answers.known) {
                self.inputs.host.store().put(self.key_of(&commit), known);
            }
        }
    }

    /// A failure is not remembered.
    pub(in crate::govern) fn stored<T: Serialize + DeserializeOwned>(
        &self,
        commit: &CommitId,
        question: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let question = xxh3_128(question.as_bytes());
        let answers = self.memo().answers.get_or_insert(commit.clone());
        let load = || {
            self.inputs
                .host
                .store()
                .get(self.key_of(commit))
                .unwrap_or_default()
        };
        if let Some(bytes) = answers.lock().known.get_or_insert_with(load).get(&question) {
            return Ok(postcard::from_bytes(bytes)?);
        }
        let answer = work()?;
        let bytes = postcard::to_stdvec(&answer)?.into();
        let mut answers = answers.lock();
        answers
            .known
            .get_or_insert_default()
            .insert(question, bytes);
        answers.is_unsaved = true;
        Ok(answer)
    }

    /// Worktrees share their answers, but the paths in them start at the workspace's root.
    fn key_of(&self, commit: &CommitId) -> Key {
        let prefix = self
            .git()
            .and_then(|git| self.inputs.root.strip_prefix(git.top()).ok());
        let prefix = prefix.map_or(&[][..], |it| it.as_os_str().as_encoded_bytes());
        Key::new("answers", &[prefix, commit.as_str().as_bytes()])
    }
}
