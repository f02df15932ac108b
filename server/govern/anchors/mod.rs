//! Ties notes to code: what each anchor names today, and which notes govern a piece of code.

pub(crate) mod anchor;
pub(crate) mod catalog;
pub(crate) mod citations;
pub(crate) mod findings;
pub(crate) mod follow;
pub(crate) mod governing;
pub(crate) mod invariants;
pub(crate) mod loose;
pub(crate) mod lost;
pub(crate) mod patterns;
pub(crate) mod resolve;
pub(crate) mod rivals;
