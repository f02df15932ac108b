//! `hook EVENT`: brings the notes to an agent at the moments that its client offers.
//!
//! A hook answers for the disk, writes nothing in the workspace and never grants a permission. If
//! it fails, for whatever reason, the agent goes on and the user is told why.

mod after_edit;
mod before_edit;
mod conversation;
mod edit;
mod edited_files;
mod guard;
mod lines;
mod patch;
mod payload;
mod reminders;
mod reply;
mod session;
mod tool_call;

use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;

use crate::api::printable;
use crate::workspace::Snapshot;
use conversation::Conversation;
use payload::Payload;
pub(crate) use reply::Reply;
use reply::{Dialect, Event, Verdict};

/// Room for the old and the new text of the largest source file, escaped.
const PAYLOAD_LIMIT: u64 = 32 << 20;

/// Answer an agent client's hook, with its JSON on stdin; `init` sets this up
#[derive(clap::Args)]
pub(crate) struct Hook {
    // Any words are accepted, since a usage error exits with 2, which clients take for a denial.
    /// start, pre-edit, post-edit, pre-shell or stop
    #[arg(default_value = "", hide_default_value = true)]
    event: String,
    /// Whose protocol to speak [default: told from the payload]
    #[arg(long)]
    client: Option<String>,
    #[arg(hide = true, allow_hyphen_values = true)]
    unknown: Vec<String>,
}

/// One run of a hook.
struct Call<'a> {
    payload: &'a Payload,
    dialect: Dialect,
    /// Where the agent works.
    folder: &'a Path,
    conversation: Conversation,
}

impl Hook {
    pub(crate) fn run(&self, start: &Path) -> Reply {
        let payload = read_payload();
        let named = self
            .client
            .as_deref()
            .and_then(|name| Dialect::from_str(name, true).ok());
        let dialect = named
            .or(payload.as_ref().ok().map(Payload::dialect))
            .unwrap_or(Dialect::Claude);
        // `cmd.exe` hands on the `; exit 0` that other shells run.
        let event = Event::from_str(self.event.trim_end_matches(';'), true).ok();
        let answer = || {
            ensure!(
                self.unknown.is_empty() || self.unknown == ["exit", "0"],
                "`{}` is not understood; upgrade precedent, or run `precedent init`",
                self.unknown.join(" ")
            );
            let event = event.with_context(|| {
                format!(
                    "no event `{}`; there are start, pre-edit, post-edit, pre-shell and stop",
                    self.event
                )
            })?;
            Ok(dialect.reply(event, decide(event, &payload?, dialect, start)?))
        };
        let outcome: Result<Reply> = panic::catch_unwind(AssertUnwindSafe(answer))
            .unwrap_or_else(|_| Err(anyhow!("this is a bug in precedent; please report it")));
        outcome.unwrap_or_else(|error| dialect.failure(event, &printable(&format!("{error:#}"))))
    }
}

fn read_payload() -> Result<Payload> {
    ensure!(
        !io::stdin().is_terminal(),
        "a hook reads its client's JSON from stdin"
    );
    let mut bytes = Vec::new();
    io::stdin()
        .take(PAYLOAD_LIMIT + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= PAYLOAD_LIMIT,
        "the payload is larger than the limit of 32 MiB"
    );
    Payload::parse(&bytes)
}

fn decide(event: Event, payload: &Payload, dialect: Dialect, start: &Path) -> Result<Verdict> {
    let folder = payload
        .folder()
        .map(|folder| start.join(folder))
        .filter(|folder| folder.is_dir());
    let call = Call {
        payload,
        dialect,
        folder: folder.as_deref().unwrap_or(start),
        conversation: Conversation::new(payload.conversation().as_deref()),
    };
    match event {
        Event::Start => session::start(&call),
        Event::PreEdit => {
            edited_files::for_each_workspace(&call, Snapshot::open_quickly, before_edit::judge)
        }
        Event::PostEdit => {
            edited_files::for_each_workspace(&call, Snapshot::open, after_edit::report)
        }
        Event::PreShell => guard::check(&call),
        Event::Stop => session::stop(&call),
    }
}
