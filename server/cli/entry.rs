//! Turns a question, or any other function of its arguments, into a command.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, Args, Command};

use crate::api::{self, Answer, Question, Terminal};
use crate::files::git;
use crate::workspace::{Progress, Reading, Snapshot};

type Run = Box<dyn Fn(&ArgMatches, &Path) -> Result<ExitCode>>;

pub(super) struct Entry {
    pub name: &'static str,
    /// Adds the arguments and the help.
    pub describe: fn(Command) -> Command,
    pub run: Run,
}

// A doc comment here would replace the help of every command.
#[derive(Args)]
#[command(next_help_heading = "Output")]
struct Output {
    /// Print the whole answer as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Keep the text within this many tokens
    #[arg(long, global = true, value_name = "TOKENS")]
    budget: Option<usize>,
}

/// A command that gets its parsed arguments and the folder to start from.
pub(super) fn action<A: Args + 'static>(
    name: &'static str,
    run: fn(A, &Path) -> Result<ExitCode>,
) -> Entry {
    Entry {
        name,
        describe: A::augment_args,
        run: Box::new(move |matches, start| run(A::from_arg_matches(matches)?, start)),
    }
}

/// A command that scans the workspace, asks the question and prints the answer.
pub(super) fn question<Q: Question + Args + 'static>(name: &'static str) -> Entry {
    Entry {
        name,
        describe: |command| Output::augment_args(Q::augment_args(command)),
        run: Box::new(ask::<Q>),
    }
}

fn ask<Q: Question + Args>(matches: &ArgMatches, start: &Path) -> Result<ExitCode> {
    let output = <Output as clap::FromArgMatches>::from_arg_matches(matches)?;
    let request = Q::from_arg_matches(matches)?;
    let is_given = |name: &str| matches.try_contains_id(name).unwrap_or_default();
    if is_given("base") || is_given("at") {
        git::allow_fetching();
    }
    let snapshot = open(start, request.empties_cache(), |it| request.reading(it))?;
    answer_and_save(snapshot, |snapshot| {
        if let Some(git) = snapshot.git() {
            git.fetch_trees()?;
        }
        let answer = request.answer(snapshot)?;

        let text = if output.json {
            api::json(&answer)?
        } else {
            // A budget asks for the compact text.
            let terminal = output.budget.map_or_else(terminal, |_| Terminal::default());
            answer
                .printed(terminal)
                .unwrap_or_else(|| api::render(&answer, &[], output.budget.unwrap_or(Q::BUDGET)))
        };
        print(&text)?;
        Ok(ExitCode::from(u8::from(answer.has_findings())))
    })
}

/// Scans, runs `work`, and only then saves the cache.
pub(super) fn with_snapshot<T>(
    start: &Path,
    reading: Reading,
    afresh: bool,
    work: impl FnOnce(&Snapshot) -> Result<T>,
) -> Result<T> {
    answer_and_save(open(start, afresh, |_| reading)?, work)
}

/// Scans, and reads what `reading` chooses once it has seen the files and notes.
fn open(
    start: &Path,
    afresh: bool,
    reading: impl FnOnce(&Snapshot) -> Reading,
) -> Result<Snapshot> {
    let unread = Snapshot::open_with(start, Reading::Defer, afresh, None)?;
    if unread.source_graph().is_complete() {
        return Ok(unread);
    }
    let show = |Progress { done, total }| eprint!("indexing {done}/{total} files\r");
    let (reading, is_watched) = (reading(&unread), io::stderr().is_terminal());
    let snapshot = unread.after_reading(reading, is_watched.then_some(&show));
    if is_watched {
        eprint!("{:40}\r", "");
    }
    Ok(snapshot)
}

fn answer_and_save<T>(snapshot: Snapshot, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
    let outcome = work(&snapshot);
    // A gate fails with some of them, and nothing is said twice.
    let error = outcome
        .as_ref()
        .err()
        .map(ToString::to_string)
        .unwrap_or_default();
    for caveat in api::caveats(&snapshot)
        .into_iter()
        .filter(|it| !error.contains(it))
    {
        anstream::eprintln!("note: {}", api::printable(&caveat));
    }
    snapshot.save();
    // The process is about to end, which frees a large index faster than dropping it.
    std::mem::forget(snapshot);
    outcome
}

/// What stdout is. Colour also follows `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`.
pub(super) fn terminal() -> Terminal {
    let stdout = io::stdout();
    Terminal {
        colour: anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never,
        width: terminal_size::terminal_size_of(&stdout).map(|(width, _)| width.0.into()),
    }
}

/// Writes to stdout. A reader that has seen enough, such as `head`, is no error.
pub(super) fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
