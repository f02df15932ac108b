//! What differs from a commit, or would after an edit: code, findings and what is asked for.

pub mod files;
pub mod findings;
pub mod hidden;
pub mod relaxations;
pub mod symbols;
pub mod verdict;
pub mod weakening;
