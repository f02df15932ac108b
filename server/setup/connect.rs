//! `init` and `disconnect`: they change what is chosen, and have the files follow.

use std::path::Path;

use anyhow::{Result, ensure};

use super::clients::{AGENTS, ClientName, installed, used_in};
use super::git_hooks::GitHooks;
use super::installation::Installation;
use super::parts::{self, Choices};
use super::report::Report;
use crate::workspace::find_root;

/// Where the receipt and backups of the clients' files are kept, from the root.
pub(crate) const STATE: &str = ".precedent";

/// Connect coding agents: the MCP server, a rules block, skills and hooks
///
/// With no --client, it takes those that the project uses. Choices add up, and are remembered.
#[derive(clap::Args)]
pub(crate) struct Init {
    #[command(flatten)]
    options: Options,
}

/// Take out what `init` put in: all of it, or what is named. Notes stay
#[derive(clap::Args)]
pub(crate) struct Disconnect {
    #[command(flatten)]
    options: Options,
}

// A doc comment here would replace the help of both commands.
#[derive(clap::Args)]
struct Options {
    /// An agent client; may be repeated
    #[arg(
        long = "client",
        value_name = "NAME",
        value_delimiter = ',',
        ignore_case = true
    )]
    clients: Vec<ClientName>,
    /// The guard that stops destructive shell commands
    #[arg(long)]
    guard: bool,
    /// The spec workflow, the planning and docs skills, and the specialist roles
    #[arg(long)]
    workflow: bool,
    /// Git hooks that run `check` before each commit, and `index` after a checkout or merge
    #[arg(long)]
    git_hooks: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Init {
    pub(crate) fn run(self, start: &Path) -> Result<Report> {
        let (root, options) = (find_root(start)?, self.options);
        let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        ensure!(
            home.as_ref() != Some(&root),
            "{} is your home folder; run `init` in a project",
            root.display()
        );
        let hooks = options.git_hooks.then(|| GitHooks::of(&root)).transpose()?;

        let installation = Installation::open(&root, STATE)?;
        let known = &installation.receipt.choices;
        let mut choices = Choices {
            clients: known.clients.clone(),
            guard: known.guard || options.guard,
            workflow: known.workflow || options.workflow,
        };
        choices.clients.extend(if options.clients.is_empty() {
            Vec::from_iter(used_in(&root))
        } else {
            options.clients
        });
        if choices.clients.is_empty() {
            choices.clients = installed();
        }
        let hides_claude_rules = root.join("CLAUDE.md").exists() && !root.join(AGENTS).exists();
        let mut files = installation.reconcile(
            &choices,
            &parts::for_clients(&root, &choices),
            options.dry_run,
        )?;

        let mut next_steps = next_steps(choices.clients.difference(&known.clients));
        if hides_claude_rules && files.iter().any(|it| it.path == AGENTS) {
            next_steps.push(format!("Zed and OpenCode read the new {AGENTS} in place of CLAUDE.md: move shared rules there"));
        }
        let unguarded = choices
            .clients
            .iter()
            .map(|name| name.row())
            .filter(|it| options.guard && it.hooks.is_empty());
        next_steps.extend(
            unguarded
                .map(|it| format!("{}: has no hooks, so the guard does not cover it", it.title)),
        );
        drop(installation);
        if let Some(hooks) = hooks {
            files.extend(hooks.reconcile(true, options.dry_run)?);
        }
        Ok(Report {
            dry_run: options.dry_run,
            clients: choices.clients,
            files,
            next_steps,
        })
    }
}

impl Disconnect {
    pub(crate) fn run(self, start: &Path) -> Result<Report> {
        let (root, options) = (find_root(start)?, self.options);
        let everything =
            options.clients.is_empty() && !options.guard && !options.workflow && !options.git_hooks;
        let installation = Installation::open(&root, STATE)?;
        let mut choices = installation.receipt.choices.clone();
        choices
            .clients
            .retain(|client| !everything && !options.clients.contains(client));
        choices.guard &= !options.guard;
        choices.workflow &= !options.workflow;
        // What the user has deleted by hand is not put back on the way out.
        let mut wanted = parts::for_clients(&root, &choices);
        wanted.retain(|path, _| root.join(path).exists());
        let mut files = installation.reconcile(&choices, &wanted, options.dry_run)?;
        drop(installation);
        if let Some(hooks) = GitHooks::installed(&root).filter(|_| everything || options.git_hooks)
        {
            files.extend(hooks.reconcile(false, options.dry_run)?);
        }
        Ok(Report {
            dry_run: options.dry_run,
            clients: choices.clients,
            files,
            next_steps: Vec::new(),
        })
    }
}

fn next_steps<'a>(new_clients: impl Iterator<Item = &'a ClientName>) -> Vec<String> {
    let missing = which::which("precedent")
        .is_err()
        .then(|| "put `precedent` on your PATH, where the clients look for it".to_owned());
    let steps = new_clients
        .map(|name| name.row())
        .filter_map(|client| Some(format!("{}: {}", client.title, client.next_step?)));
    missing.into_iter().chain(steps).collect()
}
