//! Ranking of notes and code.

pub(crate) mod code;
pub(crate) mod meaning;
pub(crate) mod notes;
pub(crate) mod phrases;
pub(crate) mod words;
