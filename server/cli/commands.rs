//! The table of commands, under the headings that help gives them.

use super::entry::{Entry, action, question};
use super::{agents, completions, explore, export, serve, triage};
use crate::api;

/// `question::<Q>(name)` offers an [`api::Question`]; `action(name, run)` anything else.
#[rustfmt::skip] // One line a command.
pub(super) fn by_job() -> Vec<(&'static str, Vec<Entry>)> {
    vec![
        ("Review a change", vec![
            question::<api::review::Review>("review"),
            question::<api::check::Check>("check"),
            triage::with_interactive(question::<api::confirm::Confirm>("confirm")),
            question::<api::why::Why>("why"),
        ]),
        ("Find your way in the code", vec![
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
        ]),
        ("Keep notes", vec![
            question::<api::notes::Recall>("recall"),
            question::<api::notes::Notes>("notes"),
            question::<api::notes::NoteCommand>("note"),
            question::<api::notes::Seed>("seed"),
            question::<api::notes::Verify>("verify"),
            question::<api::notes::Checkpoint>("checkpoint"),
            question::<api::notes::Log>("log"),
            question::<api::spec::Spec>("spec"),
            question::<api::docs::Docs>("docs"),
        ]),
        ("Set up", vec![
            action("init", agents::init),
            action("disconnect", agents::disconnect),
            action("doctor", agents::doctor),
            question::<api::status::Status>("status"),
            question::<api::index::Index>("index"),
            action("completions", completions::run),
        ]),
        ("For other programs", vec![
            action("lsp", serve::lsp),
            action("mcp", serve::mcp),
            action("hook", agents::hook),
            question::<api::sql::Sql>("sql"),
            action("export", export::run),
        ]),
    ]
}

pub(super) fn commands() -> Vec<Entry> {
    by_job().into_iter().flat_map(|job| job.1).collect()
}
