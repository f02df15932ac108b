//! The facts of a text, parsed only if the cache lacks them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{Key, Store};
use crate::syntax::{self, FileFacts, Language, SyntaxError};

pub(crate) fn content_hash(text: &str) -> [u8; 32] {
    blake3::hash(text.as_bytes()).into()
}

pub(crate) fn facts_key(language: Language, hash: &[u8; 32]) -> Key {
    Key::new("facts", &[language.name().as_bytes(), hash])
}

/// Runs the parser so that even its panic costs only the one file.
pub(crate) fn guarded<T>(parse: impl FnOnce() -> Result<T, SyntaxError>) -> Result<T, Arc<str>> {
    match catch_unwind(AssertUnwindSafe(parse)) {
        Ok(parsed) => parsed.map_err(|error| error.to_string().into()),
        Err(_) => Err("reading it hit a bug in precedent; please report it".into()),
    }
}

impl Store {
    pub(crate) fn facts(
        &self,
        language: Language,
        hash: &[u8; 32],
        text: &str,
    ) -> Result<Arc<FileFacts>, Arc<str>> {
        let key = facts_key(language, hash);
        if let Some(facts) = self.get(key) {
            return Ok(Arc::new(facts));
        }
        let facts = guarded(|| syntax::extract(language, text))?;
        self.put(key, &facts);
        Ok(Arc::new(facts))
    }
}
