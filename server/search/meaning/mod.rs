//! Ranks notes by meaning, with a sentence model that runs in this process.
//!
//! Only the `embeddings` feature builds it, and only `download` touches the network.

#[cfg(feature = "embeddings")]
mod encoder;
#[cfg(feature = "embeddings")]
mod index;
#[cfg(feature = "embeddings")]
mod model_files;
#[cfg(feature = "embeddings")]
mod word_pieces;

#[cfg(not(feature = "embeddings"))]
pub(crate) use self::absent::{Meanings, download};
#[cfg(feature = "embeddings")]
pub(crate) use self::{index::Meanings, model_files::download};

#[cfg(not(feature = "embeddings"))]
mod absent {
    use anyhow::{Result, bail};

    use crate::notes::NoteSet;
    use crate::search::notes::Ranking;
    use crate::store::Store;

    const REFUSAL: &str = "this build cannot search by meaning\n  help: install precedent with `--features embeddings`";

    #[derive(Default)]
    pub(crate) struct Meanings;

    impl Meanings {
        pub(crate) fn search(&self, _: &NoteSet, _: &Store, _: &str) -> Result<Ranking> {
            bail!(REFUSAL)
        }
    }

    pub(crate) fn download() -> Result<std::path::PathBuf> {
        bail!(REFUSAL)
    }
}
