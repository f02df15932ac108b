//! Ties notes to code: what each anchor names today, and which notes govern a piece of code.

mod citations;
mod findings;
mod follow;
mod governing;
mod invariants;
mod loose;
mod lost;
mod mentions;
mod moved;
mod not_anchors;
mod resolve;
mod rivals;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use self::citations::{Citation, cited_numbers};
use self::follow::Shapes;
use self::governing::FileAnchors;
use self::lost::DefiningFile;
pub(crate) use self::mentions::is_incidental;
pub(crate) use self::not_anchors::NotAnchors;
use super::Anchor;
use super::baselines::Baselines;
use super::catalog::{Catalog, EntryId};
use crate::graph::FileId;
use crate::revision::{Diff, IndexedRevision};
use crate::store::MemoryCache;
use crate::syntax::{Name, Span};

pub(crate) struct Anchors {
    pub(super) current: Arc<IndexedRevision>,
    pub(super) catalog: Arc<Catalog>,
    /// An anchor whose code has moved is followed from its baseline.
    pub(super) baselines: Baselines,
    pub(super) uncommitted: Arc<Diff>,
    shared: Arc<AnchorCache>,
    by_entry: MemoryCache<EntryId, Option<Arc<Anchor>>>,
    /// By the note, the value and where it is written.
    by_rule_value: MemoryCache<(Name, String, Span), Option<Arc<Anchor>>>,
    by_file: MemoryCache<String, Arc<FileAnchors>>,
    lost: OnceLock<Vec<EntryId>>,
    lower_case_names: OnceLock<Vec<(FileId, Arc<[Name]>)>>,
    citations: OnceLock<Vec<Citation>>,
}

/// What depends only on the content of files, and so is shared by all the snapshots of a workspace.
#[derive(Default)]
pub(super) struct AnchorCache {
    shapes: MemoryCache<[u8; 32], Arc<Shapes>, 100_000>,
    /// The names that a version of a file defines, sorted.
    lower_case_names: MemoryCache<[u8; 32], Arc<[Name]>, 100_000>,
    /// By the text of an anchor.
    defining_files: Mutex<Option<FxHashMap<Arc<str>, DefiningFile>>>,
}

impl Anchors {
    pub(super) fn new(
        uncommitted: Arc<Diff>,
        catalog: Arc<Catalog>,
        shared: Arc<AnchorCache>,
    ) -> Self {
        let current = uncommitted.new.clone();
        Self {
            baselines: Baselines::new(current.clone(), catalog.clone()),
            by_entry: MemoryCache::default(),
            by_rule_value: MemoryCache::default(),
            by_file: MemoryCache::default(),
            lost: OnceLock::new(),
            lower_case_names: OnceLock::new(),
            citations: OnceLock::new(),
            current,
            catalog,
            uncommitted,
            shared,
        }
    }
}
