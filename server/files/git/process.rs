//! Starts git so that it runs no program that the repository names, and takes no optional lock.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail, ensure};
use tracing::Span;

use super::{Git, fetch};

const SAFE_OPTIONS: [&str; 3] = ["--no-pager", "--no-optional-locks", "--literal-pathspecs"];
const SAFE_CONFIG: [&str; 9] = [
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "submodule.recurse=false",
];
/// A fetch could otherwise run hooks, and start a garbage collection.
const FETCH_CONFIG: [&str; 3] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
];
/// An empty variable, with which `--config-env` clears a key. Unlike `-c`, it takes any key.
const EMPTY: &str = "PRECEDENT_EMPTY";

/// A running git whose output is read as it comes. Dropping it ends the process.
pub(super) struct Process {
    child: Child,
    pub output: BufReader<ChildStdout>,
    errors: Option<JoinHandle<Vec<u8>>>,
    _span: Span,
}

impl Git {
    /// The output of a read-only git command. Put `--` before paths, and pass no typed revision.
    pub(crate) fn run<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>> {
        self.run_with_input(args, &[])
    }

    pub(super) fn run_with_input<'a>(
        &self,
        args: impl IntoIterator<Item = &'a str>,
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let output = self.output(args, input)?;
        ensure!(output.status.success(), failure(&output.stderr));
        Ok(output.stdout)
    }

    /// Runs a command to its end, whatever its exit status.
    pub(super) fn output<'a>(
        &self,
        args: impl IntoIterator<Item = &'a str>,
        input: &[u8],
    ) -> Result<Output> {
        output_of(self.command(self.may_fetch())?, args, input).context("cannot run git")
    }

    pub(super) fn spawn<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Result<Process> {
        Process::start(self.command(self.may_fetch())?, args)
    }

    /// Like [`Git::spawn`], but git fetches nothing, even where it is allowed to.
    pub(super) fn spawn_offline<'a>(
        &self,
        args: impl IntoIterator<Item = &'a str>,
    ) -> Result<Process> {
        Process::start(self.command(false)?, args)
    }

    fn command(&self, may_fetch: bool) -> Result<Command> {
        if let Some(problem) = self.problem() {
            bail!("{problem}");
        }
        let mut git = self.base_command();
        for filter in &self.settings().filters {
            for key in ["clean", "smudge", "process", "required"] {
                git.arg(format!("--config-env=filter.{filter}.{key}={EMPTY}"));
            }
        }
        if may_fetch {
            git.args(FETCH_CONFIG.iter().flat_map(|setting| ["-c", setting]));
        } else {
            // Older versions do not know the first, and are stopped by the second.
            git.env("GIT_NO_LAZY_FETCH", "1")
                .env("GIT_ALLOW_PROTOCOL", "none");
        }
        Ok(git)
    }

    /// Git with the repository's filters still in place, so only for reading its config.
    pub(super) fn base_command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(SAFE_OPTIONS);
        git.args(SAFE_CONFIG.iter().flat_map(|setting| ["-c", setting]));
        git.arg(format!("--config-env=core.fsmonitor={EMPTY}"));
        git.env(EMPTY, "")
            .env("GIT_FLUSH", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C");
        for variable in ["GIT_CONFIG", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            git.env_remove(variable);
        }
        if let Some(index) = self.named_index() {
            git.env("GIT_INDEX_FILE", index);
        }
        git
    }
}

impl Process {
    fn start<'a>(git: Command, args: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let (mut child, span) = start(git, args).context("cannot run git")?;
        let mut stderr = child.stderr.take().expect("stderr is piped");
        // Read on the side, because git would block on a full pipe.
        let errors = thread::spawn(move || {
            let mut errors = Vec::new();
            stderr.read_to_end(&mut errors).ok();
            errors
        });
        Ok(Self {
            output: BufReader::new(child.stdout.take().expect("stdout is piped")),
            errors: Some(errors),
            child,
            _span: span,
        })
    }

    /// Writes one question to a command that answers each in turn.
    pub(super) fn ask(&mut self, question: &[u8]) -> io::Result<()> {
        let input = self.child.stdin.as_mut();
        input.ok_or(io::ErrorKind::BrokenPipe)?.write_all(question)
    }

    /// Writes the whole input, to a command that reads it all before it answers.
    pub(super) fn send(&mut self, input: &[u8]) {
        // If git has died, `finish` says why.
        self.ask(input).ok();
        self.child.stdin = None;
    }

    /// Waits for the end of a command whose output has been read.
    pub(super) fn finish(mut self) -> Result<()> {
        let status = self.child.wait()?;
        let errors = self.errors.take().and_then(|errors| errors.join().ok());
        ensure!(status.success(), failure(&errors.unwrap_or_default()));
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(super) fn output_of<'a>(
    git: Command,
    args: impl IntoIterator<Item = &'a str>,
    input: &[u8],
) -> io::Result<Output> {
    let (mut child, _span) = start(git, args)?;
    let stdin = child.stdin.take().filter(|_| !input.is_empty());
    thread::scope(|scope| {
        if let Some(mut stdin) = stdin {
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output()
    })
}

/// The span lasts as long as the process should.
fn start<'a>(
    mut git: Command,
    args: impl IntoIterator<Item = &'a str>,
) -> io::Result<(Child, Span)> {
    let args: Vec<_> = args.into_iter().collect();
    let span = tracing::debug_span!("git", ?args);
    git.args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Ok((git.spawn()?, span))
}

/// What git wrote to stderr, on one line.
pub(super) fn failure(stderr: &[u8]) -> String {
    let said = String::from_utf8_lossy(stderr);
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    let said = said.trim_start_matches("fatal: ");
    if said.contains("lazy fetching disabled") || said.contains("transport '") {
        return format!("git failed: {said}; {}", fetch::ADVICE);
    }
    format!("git failed: {said}")
}
