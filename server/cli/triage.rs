//! `confirm --interactive`: shows one cause at a time, and reads each answer as a line of stdin.

use std::collections::VecDeque;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, FromArgMatches};

use super::entry::{Entry, print, terminal, with_snapshot};
use crate::api::confirm::Confirm;
use crate::api::triage::{Backlog, Decision, Remedy};
use crate::api::{Terminal, counted, printable};
use crate::workspace::{Reading, Snapshot};

/// The editors that take `+LINE` before the file.
const OPEN_AT_LINE: [&str; 8] = ["vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "hx"];

#[derive(Clone, PartialEq)]
enum Choice {
    Settle(Remedy),
    Edit,
    Split,
    ShowAll,
    Skip,
    Quit,
}

struct Session {
    request: Confirm,
    terminal: Terminal,
    backlog: Backlog,
    /// Those that are left, the present one first.
    open: VecDeque<Decision>,
    settled: usize,
    skipped: usize,
}

/// Gives `confirm` its `--interactive`.
pub(super) fn with_interactive(confirm: Entry) -> Entry {
    let at_once = confirm.run;
    let run = move |matches: &ArgMatches, start: &Path| {
        let request = Confirm::from_arg_matches(matches)?;
        if !request.interactive {
            return at_once(matches, start);
        }
        let session = Session {
            request,
            terminal: terminal(),
            backlog: Backlog::default(),
            open: VecDeque::new(),
            settled: 0,
            skipped: 0,
        };
        with_snapshot(start, Reading::Keep, false, |snapshot| {
            session.run(snapshot)
        })
    };
    Entry {
        run: Box::new(run),
        ..confirm
    }
}

impl Session {
    fn run(mut self, first: &Snapshot) -> Result<ExitCode> {
        self.open = self.backlog.open(first, &self.request.notes)?.into();
        let (mut latest, mut whole) = (None, false);
        while let Some(decision) = self.open.front() {
            let snapshot = latest.as_ref().unwrap_or(first);
            let choice = self.ask(snapshot, decision, whole)?;
            whole = choice == Choice::ShowAll;
            if choice == Choice::Quit {
                break;
            }
            // What failed is shown again, as it is on the disk now.
            let is_stale = self.act(snapshot, choice).unwrap_or_else(|error| {
                anstream::eprintln!("error: {}", printable(&format!("{error:#}")));
                true
            });
            if is_stale {
                let snapshot = latest.insert(snapshot.reopened()?);
                self.open = self.backlog.open(snapshot, &self.request.notes)?.into();
            }
        }
        let left = self.skipped + self.open.len();
        let summary = match (self.settled, left) {
            (0, 0) => "nothing to decide".to_owned(),
            (0, left) => format!("{} left", counted(left, "decision")),
            (settled, left) => format!(
                "{} made, {left} left; commit the changes, with those under .precedent/reviewed",
                counted(settled, "decision")
            ),
        };
        print(&format!("\n{}", self.terminal.wrap(&summary)))?;
        Ok(ExitCode::SUCCESS)
    }

    /// Says whether the open decisions must be found again.
    fn act(&mut self, snapshot: &Snapshot, choice: Choice) -> Result<bool> {
        let decision = &self.open[0];
        let is_stale = match choice {
            Choice::Settle(remedy) => {
                let reason = match (&remedy, &self.request.reason) {
                    (_, Some(reason)) => Some(reason.clone()),
                    (Remedy::Confirm, None) if decision.takes_reason() => {
                        read_line("why it still holds (optional): ")?
                    }
                    _ => Some(String::new()),
                };
                // The input has ended, which is no consent.
                let Some(reason) = reason else {
                    return Ok(false);
                };
                let is_stale = decision.settle(snapshot, &remedy, &reason)?;
                self.settled += 1;
                is_stale
            }
            Choice::Skip => {
                self.backlog.skip(decision);
                self.skipped += 1;
                false
            }
            Choice::Edit => {
                let (path, line) = decision.place_to_edit();
                let location = snapshot.root().join(&*path);
                let before = std::fs::read(&location).ok();
                edit(&location, line)?;
                self.settled += usize::from(std::fs::read(&location).ok() != before);
                true
            }
            Choice::Split => {
                self.backlog.split(decision);
                true
            }
            Choice::ShowAll | Choice::Quit => return Ok(false),
        };
        self.open.pop_front();
        Ok(is_stale)
    }

    fn ask(&self, snapshot: &Snapshot, decision: &Decision, whole: bool) -> Result<Choice> {
        let terminal = self.terminal;
        let (text, is_cut) = decision.describe(snapshot, terminal, whole);
        let done = self.settled + self.skipped;
        let progress = format!(
            "── {} of {}: {}",
            done + 1,
            done + self.open.len(),
            counted(decision.size(), "finding")
        );
        let mut choices: Vec<_> = (decision.remedies(snapshot).into_iter().map(Choice::Settle))
            .chain([Choice::Edit])
            .collect();
        choices.extend(decision.can_split().then_some(Choice::Split));
        choices.extend(is_cut.then_some(Choice::ShowAll));
        choices.extend([Choice::Skip, Choice::Quit]);
        // A choice is kept on one line by spaces that do not break.
        let label = |it: &Choice| {
            let (key, words) = it.key_and_words();
            let key = terminal.paint(Terminal::BOLD, &format!("[{key}]"));
            format!("{key} {}", printable(words)).replace(' ', "\u{a0}")
        };
        let menu: Vec<_> = choices.iter().map(label).collect();
        let menu = terminal.wrap(&menu.join("  ")).replace('\u{a0}', " ");
        print(&format!(
            "\n{}\n{text}\n",
            terminal.paint(Terminal::BOLD, &progress)
        ))?;
        loop {
            let Some(answer) = read_line(&format!("{menu}> "))? else {
                return Ok(Choice::Quit);
            };
            let is_chosen = |it: &&Choice| {
                let (key, words) = it.key_and_words();
                answer.eq_ignore_ascii_case(&key) || answer.eq_ignore_ascii_case(words)
            };
            if let Some(choice) = choices.iter().find(is_chosen) {
                return Ok(choice.clone());
            }
        }
    }
}

impl Choice {
    fn key_and_words(&self) -> (String, &str) {
        let (key, words) = match self {
            Self::Settle(Remedy::Fix(at, title)) => return ((at + 1).to_string(), title),
            Self::Settle(Remedy::Confirm) => ("c", "confirm"),
            Self::Settle(Remedy::Repair) => ("f", "fix"),
            Self::Settle(Remedy::NotAnAnchor) => ("n", "not an anchor"),
            Self::Edit => ("e", "edit"),
            Self::Split => ("o", "one by one"),
            Self::ShowAll => ("a", "show all"),
            Self::Skip => ("s", "skip"),
            Self::Quit => ("q", "quit"),
        };
        (key.to_owned(), words)
    }
}

/// `None` at the end of the input.
fn read_line(prompt: &str) -> Result<Option<String>> {
    print(prompt)?;
    let mut line = Vec::new();
    let read = io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)?;
    Ok((read > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned()))
}

fn edit(location: &Path, line: u32) -> Result<()> {
    let set = |name: &str| env::var(name).ok().filter(|it| !it.trim().is_empty());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = (set("VISUAL").or_else(|| set("EDITOR"))).unwrap_or_else(|| fallback.to_owned());
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, options) =
        (words.split_first()).with_context(|| format!("cannot read the editor `{editor}`"))?;
    let name = Path::new(program).file_stem().unwrap_or_default();
    let at_line = OPEN_AT_LINE
        .iter()
        .any(|it| name == *it)
        .then(|| format!("+{line}"));
    let status = (Command::new(program)
        .args(options)
        .args(at_line)
        .arg(location)
        .status())
    .with_context(|| format!("cannot start `{editor}`; set EDITOR to your editor"))?;
    ensure!(status.success(), "`{editor}` ended with {status}");
    Ok(())
}
