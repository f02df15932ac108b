//! Publishes immutable [`Snapshot`]s of a repository.
//!
//! A command scans once, with [`Snapshot::open`]. A server keeps a [`Workspace`], which follows
//! the disk and the editor's buffers. Both build each snapshot from the one before, and the
//! result equals a fresh index of the same text.

mod buffer;
mod config;
mod derived;
mod disk_changes;
mod document;
pub mod editor_socket;
mod extractor;
mod follower;
mod host;
mod live;
mod memo;
mod repository;
mod scanner;
mod snapshot;
mod unlisted;
mod view;
mod watcher;

pub use config::{CONFIG_PATH, Config};
pub use document::{Document, Position};
pub use live::Workspace;
pub use repository::{Progress, find_root, is_marked_root};
pub use scanner::Reading;
pub use snapshot::Snapshot;

/// The stack of every thread that may walk syntax as deep as the stated limit.
pub const STACK_BYTES: usize = 32 << 20;
