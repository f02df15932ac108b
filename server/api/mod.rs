//! One file per question, shared by every door: its request, its answer and its compact text.

pub(crate) mod brief;
pub(crate) mod check;
pub(crate) mod confirm;
pub(crate) mod context;
pub(crate) mod docs;
pub(crate) mod editor;
pub(crate) mod explore;
pub(crate) mod export_calls;
pub(crate) mod export_graph;
pub(crate) mod impact;
pub(crate) mod index;
pub(crate) mod lookup;
pub(crate) mod map;
pub(crate) mod markdown;
pub(crate) mod notes;
pub(crate) mod read;
pub(crate) mod rename;
pub(crate) mod review;
pub(crate) mod site;
pub(crate) mod spec;
pub(crate) mod sql;
pub(crate) mod status;
pub(crate) mod symbol;
pub(crate) mod template;

mod excerpt;
mod page;
mod printable;
mod question;
mod shape;
mod target;
mod test_commands;
mod tokens;
mod wording;

pub(crate) use page::Page;
pub(crate) use printable::{json, printable};
pub(crate) use question::{Answer, Question, caveats, render};
pub use tokens::tokens;
pub(crate) use wording::{counted, line_around, one_line, some_of};
