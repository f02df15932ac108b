//! What differs from a commit, or would after an edit: code, findings and what is asked for.

pub(crate) mod files;
pub(crate) mod findings;
pub(crate) mod hidden;
pub(crate) mod relaxations;
pub(crate) mod symbols;
pub(crate) mod verdict;
pub(crate) mod weakening;
