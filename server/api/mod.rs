//! One file per question, shared by every door: its request, its answer and its compact text.

pub(crate) mod brief;
pub(crate) mod check;
pub(crate) mod confirm;
pub(crate) mod context;
pub(crate) mod coverage;
pub(crate) mod docs;
pub(crate) mod editor;
pub(crate) mod explore;
pub(crate) mod export_calls;
pub(crate) mod export_graph;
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
pub(crate) mod triage;
pub(crate) mod why;

mod excerpt;
mod page;
mod question;
mod target;
mod terminal;
mod tokens;

pub(crate) use crate::text::{counted, json, line_around, one_line, printable, some_of};
pub(crate) use page::Page;
pub(crate) use question::{Answer, Question, caveats, render};
pub(crate) use terminal::Terminal;
pub use tokens::tokens;
