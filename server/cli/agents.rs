//! The commands that connect agent clients, and the hook that those clients call.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::entry::print;
use crate::api::{self, Answer};
use crate::hooks::Hook;
use crate::setup::{Disconnect, Doctor, Init};

// A doc comment here would replace the help of the command.
#[derive(clap::Args)]
pub(super) struct WithJson<A: clap::Args> {
    #[command(flatten)]
    request: A,
    /// Print the whole answer as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn init(call: WithJson<Init>, start: &Path) -> Result<ExitCode> {
    show(&call.request.run(start)?, call.json)
}

pub(super) fn disconnect(call: WithJson<Disconnect>, start: &Path) -> Result<ExitCode> {
    show(&call.request.run(start)?, call.json)
}

pub(super) fn doctor(call: WithJson<Doctor>, start: &Path) -> Result<ExitCode> {
    show(&call.request.run(start)?, call.json)
}

pub(super) fn hook(request: Hook, start: &Path) -> Result<ExitCode> {
    let reply = request.run(start);
    eprint!("{}", reply.stderr);
    // An error here would exit with 2, which a client takes for a denial.
    print(&reply.stdout).ok();
    Ok(ExitCode::from(reply.status))
}

fn show(answer: &impl Answer, json: bool) -> Result<ExitCode> {
    print(&if json {
        api::json(answer)?
    } else {
        api::render(answer, &[], usize::MAX)
    })?;
    Ok(ExitCode::from(u8::from(answer.has_findings())))
}
