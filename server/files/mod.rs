//! Where text comes from, git included.
//!
//! Everything above this layer reads through [`Source`], so one piece of code serves the disk,
//! open buffers, a proposed edit and a git revision. Paths are relative to the workspace root and
//! use `/`.

pub(crate) mod block;
mod config;
mod disk;
pub(crate) mod git;
mod ignores;
mod listing;
mod overlay;
pub(crate) mod paths;

mod source;
mod stamp;
mod write;

pub(crate) use config::Config;
pub use disk::Disk;
pub(crate) use git::{
    BlobChange, BlobId, Change, Commit, CommitId, Git, Gitlinks, OtherCheckout, ReflogEntry, Side,
    Step,
};
pub(crate) use ignores::Ignores;
pub(crate) use listing::Listing;
pub(crate) use overlay::{Edits, Overlay};

pub(crate) use source::{NOTE_LIMIT, ReadError, Source, Text, no_break_space_hint};
pub(crate) use stamp::Stamp;
pub(crate) use write::{Writer, write_atomic};

pub(crate) const CONFIG_PATH: &str = ".precedent/config.toml";
pub use source::SOURCE_LIMIT;
