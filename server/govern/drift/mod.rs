//! Compares anchored code with its baseline, and records confirmations.

mod confirm;
mod deleted;
mod findings;
mod held;
mod members;
mod parts;
mod reminders;
mod review;
mod since;

use std::sync::Arc;

pub(crate) use self::confirm::Confirmed;
pub(super) use self::findings::Alteration;
pub(super) use self::held::HeldConfirmations;
pub(crate) use self::since::SinceReview;
use super::Review;
use super::anchors::Anchors;
use super::baselines::Baselines;
use super::catalog::Catalog;
use crate::revision::{IndexedRevision, Location};
use crate::store::MemoryCache;
use crate::syntax::Name;

pub(crate) struct DriftCheck {
    current: Arc<IndexedRevision>,
    catalog: Arc<Catalog>,
    anchors: Arc<Anchors>,
    held: Arc<HeldConfirmations>,
    /// By the note, the anchor and its target. Each hover asks for many.
    reviews: MemoryCache<(Name, Arc<str>, Location), Review>,
}

impl DriftCheck {
    pub(super) fn new(anchors: Arc<Anchors>, held: Arc<HeldConfirmations>) -> Self {
        Self {
            current: anchors.current.clone(),
            catalog: anchors.catalog.clone(),
            reviews: MemoryCache::default(),
            anchors,
            held,
        }
    }

    fn baselines(&self) -> &Baselines {
        &self.anchors.baselines
    }
}
