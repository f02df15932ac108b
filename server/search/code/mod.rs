//! Finds the code that a task in plain words is about.

mod index;
mod rank;
mod task;
mod terms;

pub(crate) use index::{CodeIndex, Worth};
pub(crate) use rank::rank;
pub(crate) use task::{STOP_WORDS, Task};
pub(crate) use terms::{Term, Vocabulary};
