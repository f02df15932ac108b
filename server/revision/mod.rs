//! The code at one moment, and how two moments differ.
//!
//! An [`IndexedRevision`] has a graph and notes. It may show the disk, open buffers, a proposed edit,
//! git's staging area or a commit. A [`Revision`] reads files from any of those, or from any other
//! commit, where it parses only what is asked for. A [`Diff`] compares two.
//!
//! Invariant: `Ok(None)` means that the code is not there. What cannot be read is an error.

mod code;
mod commits;
mod definitions;
mod diff;
mod disk_changes;
mod indexed;
mod lazy;
mod other_checkouts;
mod search;
mod timeline;

pub(crate) use code::{CodeVersion, Extent, FileVersion, Fingerprints, Location, SymbolParts};
pub(crate) use commits::{CommitCache, Commits};
pub(crate) use diff::{ChangeKind, Diff, FileChange, OldSymbol, SymbolChange};
pub(crate) use disk_changes::DiskChanges;
pub(crate) use indexed::{Checkout, IndexedRevision};
pub(crate) use lazy::Revision;
pub(crate) use search::Effort;
pub(crate) use timeline::{Timeline, TimelineEdit};
