//! Arguments and terminal output.
//!
//! Results go to stdout and all else to stderr. The exit status is 0 when all is well, 1 for
//! findings, and 2 when the command could not run.

mod agents;
mod commands;
mod completions;
mod entry;
mod explore;
mod export;
mod log;
mod serve;
mod triage;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{Arg, Command, ValueHint, value_parser};

use crate::api::printable;
use crate::workspace::STACK_BYTES;

const HELP_WIDTH: usize = 100;

/// The whole command line, for help and completions.
pub fn command() -> Command {
    let start = Arg::new("start-in")
        .short('C')
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .value_hint(ValueHint::DirPath)
        .global(true)
        .display_order(900)
        .help("Run as if started in DIR");
    let commands = commands::commands()
        .into_iter()
        .map(|entry| (entry.describe)(Command::new(entry.name)));
    Command::new("precedent")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Shows the decisions that govern the code you are changing")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(HELP_WIDTH)
        .arg(start)
        .subcommands(commands)
}

/// Clap lists all commands under one heading, so each job is laid out as a command of its own.
fn with_commands_by_job(command: Command) -> Command {
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (job, entries) in commands::by_job() {
        let own = entries
            .iter()
            .filter_map(|it| command.find_subcommand(it.name));
        let mut list = Command::new("precedent")
            .disable_help_flag(true)
            .disable_help_subcommand(true)
            .max_term_width(HELP_WIDTH)
            .subcommand_help_heading(job)
            .help_template("{all-args}")
            .subcommands(own.cloned());
        template += &format!("\n{}", list.render_help().ansi());
    }
    let heading = *command.get_styles().get_header();
    command.help_template(format!(
        "{template}\n{heading}Options:{heading:#}\n{{options}}"
    ))
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(dispatch);
    match worker
        .context("cannot start a thread")
        .map(thread::JoinHandle::join)
    {
        Ok(Ok(Ok(status))) => return status,
        Ok(Ok(Err(error))) | Err(error) => {
            anstream::eprintln!("error: {}", printable(&format!("{error:#}")))
        }
        Ok(Err(_)) => anstream::eprintln!("error: this is a bug in precedent; please report it"),
    }
    ExitCode::from(2)
}

fn dispatch() -> Result<ExitCode> {
    // To lay out the help takes time that a hook should not spend.
    let matches = command().try_get_matches().unwrap_or_else(|error| {
        let is_help = matches!(
            error.kind(),
            ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        );
        match is_help {
            true => with_commands_by_job(command()).get_matches(),
            false => error.exit(),
        }
    });
    log::start();
    rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build_global()?;
    let start = matches
        .get_one("start-in")
        .cloned()
        .unwrap_or_else(|| PathBuf::from("."));
    let (name, arguments) = matches.subcommand().context("no command given")?;
    let _span = tracing::debug_span!("command", name).entered();
    let entry = commands::commands()
        .into_iter()
        .find(|entry| entry.name == name);
    (entry.context("no such command")?.run)(arguments, &start)
}

/// Huge pages save a short command milliseconds, and cost one that holds a whole index a sixth of
/// its memory.
fn prefer_small_pages() {
    // SAFETY: this option takes only numbers, and changes nothing that the program can see.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize)
    };
}
