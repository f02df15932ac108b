//! The table of commands, in the order that help lists them.

use super::entry::{Entry, action, question};
use super::{agents, completions, explore, export, serve};
use crate::api;

/// `question::<Q>(name)` offers an [`api::Question`]; `action(name, run)` anything else.
#[rustfmt::skip] // One line a command.
pub(super) fn commands() -> Vec<Entry> {
    vec![
        question::<api::review::Review>("review"),
        question::<api::why::Why>("why"),
        question::<api::check::Check>("check"),
        question::<api::confirm::Confirm>("confirm"),
        question::<api::symbol::Symbol>("symbol"),
        question::<api::symbol::Callers>("callers"),
        question::<api::symbol::Callees>("callees"),
        question::<api::symbol::Usages>("usages"),
        question::<api::symbol::Tests>("tests"),
        question::<api::context::Context>("context"),
        question::<api::read::Read>("read"),
        question::<api::map::Map>("map"),
        question::<api::map::Path>("path"),
        action("explore", explore::run),
        question::<api::rename::Rename>("rename"),
        question::<api::notes::Recall>("recall"),
        question::<api::notes::Notes>("notes"),
        question::<api::notes::NoteCommand>("note"),
        question::<api::notes::Checkpoint>("checkpoint"),
        question::<api::notes::Log>("log"),
        question::<api::notes::Seed>("seed"),
        question::<api::notes::Verify>("verify"),
        question::<api::sql::Sql>("sql"),
        question::<api::status::Status>("status"),
        question::<api::index::Index>("index"),
        action("export", export::run),
        action("init", agents::init),
        action("disconnect", agents::disconnect),
        action("doctor", agents::doctor),
        question::<api::spec::Spec>("spec"),
        question::<api::docs::Docs>("docs"),
        action("hook", agents::hook),
        action("lsp", serve::lsp),
        action("mcp", serve::mcp),
        action("completions", completions::run),
    ]
}
