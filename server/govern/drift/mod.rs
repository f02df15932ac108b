//! Compares anchored code with its baseline, and keeps the review records that hold baselines.

pub(crate) mod baseline;
pub(crate) mod confirm;
pub(crate) mod deleted;
pub(crate) mod findings;
pub(crate) mod members;
pub(crate) mod parts;
pub(crate) mod record;
pub(crate) mod reminders;
pub(crate) mod review;
pub(crate) mod since;
