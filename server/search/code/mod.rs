//! Finds the code that a task in plain words is about.

mod index;
mod rank;
mod task;
mod terms;

pub use index::{CodeIndex, Worth};
pub use rank::{Hit, Ranking, rank};
pub use task::Task;
