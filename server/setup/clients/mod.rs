//! The agent clients: what is known of each, and which are in use.

mod rows;

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

pub(crate) use rows::{AGENTS, skeleton};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClientName {
    #[value(alias = "claude-code")]
    Claude,
    Cursor,
    #[value(alias = "vscode")]
    Copilot,
    #[value(alias = "devin")]
    Windsurf,
    Gemini,
    Antigravity,
    Opencode,
    Codex,
    Zed,
    Generic,
}

pub(crate) struct Client {
    pub title: &'static str,
    /// Paths that show that a project uses it. None is made by `init` for another client.
    pub markers: &'static [&'static str],
    pub programs: &'static [&'static str],
    pub mcp: &'static [Mcp],
    /// The client reads only the first of these that exists.
    pub rules: &'static [&'static str],
    pub skills: &'static str,
    pub hooks: &'static [Hooks],
    pub roles: Option<Roles>,
    /// What is left for the user, since only the client can do it.
    pub next_step: Option<&'static str>,
}

pub(crate) struct Mcp {
    /// The first that exists is used, or else the first is made.
    pub files: &'static [&'static str],
    /// The key that holds the servers.
    pub under: &'static str,
    /// The server's entry, as JSON.
    pub entry: &'static str,
}

pub(crate) enum Hooks {
    Entries {
        file: &'static str,
        /// What stands before an event's name in the dotted key of its list.
        under: &'static str,
        shape: Shape,
        on_error: OnError,
        rows: &'static [Hook],
    },
    /// A script that calls the hooks.
    Plugin {
        file: &'static str,
        text: &'static str,
    },
}

/// How one hook is written in its event's list.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// `{matcher, hooks: [{type, command}]}`
    Nested,
    /// `{type, command}`
    Typed,
    /// `{command, matcher}`
    Bare,
}

/// What the clients that read a file do when its hook fails, as it does for a teammate who has not
/// installed `precedent`.
#[derive(Clone, Copy)]
pub(crate) enum OnError {
    GoOn,
    /// The tool or the answer is refused, so the command must hide its status.
    Refuse,
    /// Copilot CLI refuses the tool. Cursor may read the same entry, and appends its payload to
    /// `command`, so the status is hidden in keys that only Copilot reads.
    CopilotRefuses,
}

/// The client's event, the tools that it is for, and the event of `precedent hook`.
pub(crate) struct Hook(pub &'static str, pub Option<&'static str>, pub &'static str);

pub(crate) struct Roles {
    /// With `{{name}}` for the role's name.
    pub path: &'static str,
    pub format: &'static str,
    /// The lines that confine a specialist to reading, and the runner to commands.
    pub reader: &'static str,
    pub runner: &'static str,
}

impl ClientName {
    /// The name that `--client` takes.
    pub(crate) fn flag(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The clients whose files are in the project.
pub(crate) fn used_in(root: &Path) -> BTreeSet<ClientName> {
    all_where(|client| {
        client
            .markers
            .iter()
            .any(|marker| root.join(marker).exists())
    })
}

/// The clients on this machine, or else the generic one.
pub(crate) fn installed() -> BTreeSet<ClientName> {
    let found = all_where(|client| {
        client
            .programs
            .iter()
            .any(|name| which::which(name).is_ok())
    });
    if found.is_empty() {
        [ClientName::Generic].into()
    } else {
        found
    }
}

fn all_where(holds: impl Fn(&Client) -> bool) -> BTreeSet<ClientName> {
    let names = ClientName::value_variants().iter().copied();
    names.filter(|name| holds(name.row())).collect()
}
