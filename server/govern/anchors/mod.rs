//! Ties notes to code: what each anchor names today, and which notes govern a piece of code.

pub mod anchor;
pub mod catalog;
pub mod citations;
pub mod findings;
pub mod follow;
pub mod governing;
pub mod invariants;
pub mod loose;
pub mod lost;
pub mod patterns;
pub mod resolve;
pub mod rivals;
