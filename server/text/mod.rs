//! Helpers for the text that people read.

mod lists;
mod printable;
mod template;
mod wording;

pub(crate) use lists::{is_in, is_in_any_case};
pub(crate) use printable::{json, printable};
pub(crate) use template::fill;
pub(crate) use wording::{counted, line_around, one_line, some_of};
