//! Publishes immutable [`Snapshot`]s of a repository.
//!
//! A command scans once, with [`Snapshot::open`]. A server keeps a [`Workspace`], which follows
//! the disk and the editor's buffers. Both build each snapshot from the one before, and the
//! result equals a fresh index of the same text.

mod buffer;
mod comparison;
mod context;
mod data_files;
mod derived;
mod document;
pub(crate) mod editor_socket;
mod extractor;
mod follower;
mod live;
mod memo;
mod problems;
mod scanner;
mod snapshot;
mod unwalked_notes;
mod view;
mod watcher;

pub(crate) use comparison::Comparison;
pub(crate) use context::{Progress, enclosing_roots, find_root, is_marked_root};
pub(crate) use document::{Document, Position};
pub(crate) use live::Workspace;
pub(crate) use scanner::Reading;
pub(crate) use snapshot::Snapshot;

/// The stack of every thread that may walk syntax as deep as the stated limit.
pub(crate) const STACK_BYTES: usize = 32 << 20;
