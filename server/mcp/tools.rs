//! The table of tools.

use super::tool::{Tool, tool};
use crate::api;

#[rustfmt::skip] // One line a tool.
pub(super) const TOOLS: &[Tool] = &[
    tool::<api::review::Review>("review"),
    tool::<api::why::Why>("why"),
    tool::<api::check::Check>("check"),
    tool::<api::confirm::ConfirmNamed>("confirm"),
    tool::<api::symbol::Symbol>("symbol"),
    tool::<api::context::Context>("context"),
    tool::<api::read::Read>("read"),
    tool::<api::map::Map>("map"),
    tool::<api::rename::Rename>("rename"),
    tool::<api::notes::Recall>("recall"),
    tool::<api::notes::Record>("record"),
    tool::<api::notes::Checkpoint>("checkpoint"),
    tool::<api::sql::Sql>("sql"),
    tool::<api::status::Status>("status"),
];
