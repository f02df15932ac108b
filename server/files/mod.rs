//! Where text comes from, git included.
//!
//! Everything above this layer reads through [`Source`], so one piece of code serves the disk,
//! open buffers, a proposed edit and a git revision. Paths are relative to the workspace root and
//! use `/`.

pub mod block;
mod disk;
pub mod git;
mod ignores;
mod listing;
mod overlay;
pub mod paths;

mod source;
mod stamp;
mod write;

pub use disk::Disk;
pub use git::{BlobId, Change, Commit, CommitId, Git, Side};
pub use ignores::Ignores;
pub use listing::Listing;
pub use overlay::{Edits, Overlay};

pub use source::{NOTE_LIMIT, ReadError, SOURCE_LIMIT, Source, Text};
pub use stamp::Stamp;
pub use write::{Writer, write_atomic};

pub const CONFIG_PATH: &str = ".precedent/config.toml";
