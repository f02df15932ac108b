//! One file per question, shared by every door: its request, its answer and its compact text.

pub mod brief;
pub mod check;
pub mod confirm;
pub mod context;
pub mod docs;
pub mod editor;
pub mod explore;
pub mod export_calls;
pub mod export_graph;
pub mod impact;
pub mod index;
pub mod lookup;
pub mod map;
pub mod markdown;
pub mod notes;
pub mod read;
pub mod rename;
pub mod review;
pub mod site;
pub mod spec;
pub mod sql;
pub mod status;
pub mod symbol;
pub mod template;

mod excerpt;
mod page;
mod printable;
mod question;
mod shape;
mod target;
mod test_commands;
mod tokens;
mod wording;

pub use page::Page;
pub use printable::{json, printable};
pub use question::{Answer, Question, caveats, render};
pub use tokens::tokens;
pub use wording::{counted, line_around, one_line, some_of};
