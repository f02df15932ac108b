//! Compares anchored code with its baseline, and keeps the review records that hold baselines.

pub mod baseline;
pub mod confirm;
pub mod deleted;
pub mod findings;
pub mod members;
pub mod parts;
pub mod record;
pub mod reminders;
pub mod review;
pub mod since;
