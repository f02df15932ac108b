//! `doctor`: checks the whole set-up, and says how to mend each fault. It changes nothing.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::clients::{ClientName, used_in};
use super::connect::STATE;
use super::git_hooks::GitHooks;
use super::installation::{Action, Installation, Outcome};
use super::parts;
use crate::api::{Answer, Page, counted};
use crate::govern::{Code, RECORDS_FOLDER};
use crate::notes::is_page;
use crate::workspace::{Reading, Snapshot, find_root};

/// Check the program, git, the index, the notes and each client, and say how to mend what is wrong
#[derive(clap::Args)]
pub(crate) struct Doctor {}

#[derive(Default, Serialize)]
pub(crate) struct Diagnosis {
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    level: Level,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    /// Worth knowing, but it may be what the user wants.
    Note,
    Problem,
}

impl Doctor {
    pub(crate) fn run(self, start: &Path) -> Result<Diagnosis> {
        let root = find_root(start)?;
        let mut diagnosis = Diagnosis::default();
        diagnosis.check_program();
        match Snapshot::open_with(&root, Reading::Cache, false, None) {
            Ok(snapshot) => {
                diagnosis.check_git(&snapshot);
                diagnosis.check_notes(&snapshot);
                snapshot.save();
                diagnosis.check_index(&snapshot);
            }
            Err(error) => diagnosis.add(
                Level::Problem,
                format!("{error:#}"),
                "mend it; nothing is checked until then",
            ),
        }
        if let Err(error) = diagnosis
            .check_clients(&root)
            .and_then(|()| diagnosis.check_git_hooks(&root))
        {
            diagnosis.add(
                Level::Problem,
                format!("{error:#}"),
                "then run `precedent init`",
            );
        }
        Ok(diagnosis)
    }
}

impl Diagnosis {
    fn ok(&mut self, message: String) {
        self.checks.push(Check {
            level: Level::Ok,
            message,
            fix: None,
        });
    }

    fn add(&mut self, level: Level, message: impl Into<String>, fix: impl Into<String>) {
        self.checks.push(Check {
            level,
            message: message.into(),
            fix: Some(fix.into()),
        });
    }

    fn check_program(&mut self) {
        let running = std::env::current_exe()
            .and_then(dunce::canonicalize)
            .unwrap_or_default();
        let folder = running.parent().unwrap_or(&running).display();
        match which::which("precedent").ok() {
            None => self.add(
                Level::Problem,
                "`precedent` is not on the PATH, so no client can start it",
                format!("add {folder} to the PATH"),
            ),
            Some(found) if dunce::canonicalize(&found).is_ok_and(|found| found != running) => {
                self.add(
                    Level::Note,
                    format!("clients will start {}, not this program", found.display()),
                    format!("put {folder} first on the PATH"),
                );
            }
            Some(found) => self.ok(format!(
                "precedent {} is at {}",
                env!("CARGO_PKG_VERSION"),
                found.display()
            )),
        }
    }

    fn check_git(&mut self, snapshot: &Snapshot) {
        for problem in snapshot.problems() {
            self.add(
                Level::Problem,
                problem,
                "`check` fails until this is mended",
            );
        }
        match (snapshot.git(), snapshot.head()) {
            (None, _) => self.add(
                Level::Note,
                "no git, so drift needs a confirmed baseline",
                "run `precedent confirm --all`",
            ),
            (Some(_), _) if which::which("git").is_err() => {
                self.add(Level::Problem, "`git` is not on the PATH", "install git")
            }
            (Some(_), None) => self.add(
                Level::Note,
                "no commit yet, so nothing counts as changed",
                "commit the code and its notes",
            ),
            (Some(git), _) if git.common_dir().join("shallow").exists() => {
                self.add(
                    Level::Note,
                    "a shallow clone, so notes never confirmed have no baseline",
                    "run `git fetch --unshallow`",
                );
            }
            (_, Some(head)) => self.ok(format!("git is at {}", head.short())),
        }
        if snapshot.is_ignored(&format!("{RECORDS_FOLDER}/record")) {
            self.add(
                Level::Problem,
                format!("git ignores {RECORDS_FOLDER}, so reviews are not shared"),
                "take it out of .gitignore",
            );
        }
    }

    fn check_index(&mut self, snapshot: &Snapshot) {
        match snapshot.store().problem() {
            Some(cause) => self.add(
                Level::Problem,
                format!("the cache is not in use: {cause}"),
                "set PRECEDENT_CACHE_DIR to a folder that you can write",
            ),
            None => self.ok(format!(
                "{} indexed",
                counted(snapshot.graph().files().len(), "file")
            )),
        }
        if let skipped @ 1.. = snapshot.skipped().len() {
            self.add(
                Level::Note,
                format!("{} not indexed", counted(skipped, "file")),
                "`precedent status` says which, and why",
            );
        }
    }

    fn check_notes(&mut self, snapshot: &Snapshot) {
        let findings = snapshot.governance().findings();
        let (invalid, others): (Vec<_>, Vec<_>) =
            findings.iter().partition(|it| it.code == Code::InvalidNote);
        for finding in &invalid {
            self.add(
                Level::Problem,
                format!("{}:{}: {}", finding.path, finding.line, finding.message),
                "mend that line; the note enforces nothing until then",
            );
        }
        match snapshot.notes().len() {
            0 => self.add(
                Level::Note,
                "no notes",
                "run `precedent note new TITLE`, or draft some from history with `precedent seed`",
            ),
            count if invalid.is_empty() => self.ok(format!("{} read", counted(count, "note"))),
            _ => {}
        }
        for unread in snapshot.notes().unread_records(&**snapshot.source()) {
            let fix = format!(
                "if these are your records, list `{}` under `notes` in .precedent/config.toml",
                unread.folder
            );
            let fix = if is_page(&unread.paths[0]) {
                fix.as_str()
            } else {
                "convert the records, to have them read"
            };
            self.add(Level::Note, format!("not read as a record: {unread}"), fix);
        }
        if !others.is_empty() {
            self.add(
                Level::Note,
                counted(others.len(), "finding"),
                "`precedent check` lists them",
            );
        }
    }

    fn check_clients(&mut self, root: &Path) -> Result<()> {
        let installation = Installation::open(root, STATE)?;
        let choices = &installation.receipt.choices;
        let outcomes = installation.reconcile(choices, &parts::for_clients(root, choices), true)?;
        let titles: Vec<&str> = choices
            .clients
            .iter()
            .map(|name| name.row().title)
            .collect();
        if titles.is_empty() {
            self.add(
                Level::Note,
                "no agent client is connected",
                "run `precedent init`",
            );
        } else if self.check_files(&outcomes, "precedent init") {
            self.ok(format!("connected: {}", titles.join(", ")));
        }
        for name in used_in(root)
            .into_iter()
            .filter(|name| !titles.is_empty() && !choices.clients.contains(name))
        {
            self.add(
                Level::Note,
                format!("{} is used here but not connected", name.row().title),
                format!("run `precedent init --client {}`", name.flag()),
            );
        }
        for path in [".claude/settings.json", ".claude/settings.local.json"] {
            if choices.clients.contains(&ClientName::Claude)
                && installation.has_key(path, "disableAllHooks", true.into())
            {
                self.add(
                    Level::Problem,
                    format!("{path} turns all hooks off"),
                    "remove `disableAllHooks`",
                );
            }
        }
        Ok(())
    }

    fn check_git_hooks(&mut self, root: &Path) -> Result<()> {
        let Some(hooks) = GitHooks::installed(root) else {
            return Ok(());
        };
        let check = hooks.run_from.join("pre-commit");
        if fs::metadata(&check).is_ok_and(|file| !is_executable(&file)) {
            self.add(
                Level::Problem,
                format!("git skips {}, which is not executable", check.display()),
                "run `chmod +x` on it",
            );
        } else if self.check_files(&hooks.reconcile(true, true)?, "precedent init --git-hooks") {
            self.ok("git hooks are in place".to_owned());
        }
        Ok(())
    }

    /// Reports what `command` would do, and says whether all is in order.
    fn check_files(&mut self, outcomes: &[Outcome], command: &str) -> bool {
        for Outcome {
            path,
            action,
            reason,
        } in outcomes
        {
            let run = format!("run `{command}`");
            match action {
                Action::Create => self.add(Level::Problem, format!("{path} is missing"), run),
                Action::Update | Action::Remove => {
                    self.add(Level::Problem, format!("{path} is out of date"), run)
                }
                Action::Keep => self.add(
                    Level::Note,
                    format!("{path} has your own version"),
                    format!("to go back, remove Precedent's part of it and {run}"),
                ),
                Action::Skip => self.add(
                    Level::Problem,
                    format!("{path}: {}", reason.as_deref().unwrap_or_default()),
                    format!("mend it and {run}"),
                ),
            }
        }
        outcomes.iter().all(|it| it.action == Action::Keep)
    }
}

#[cfg(unix)]
fn is_executable(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    true
}

impl Answer for Diagnosis {
    fn render(&self, page: &mut Page) {
        for Check {
            level,
            message,
            fix,
        } in &self.checks
        {
            let label = match level {
                Level::Ok => "ok",
                Level::Note => "note",
                Level::Problem => "problem",
            };
            page.line(format!("{label}: {message}"));
            fix.iter()
                .for_each(|fix| page.line(format!("  help: {fix}")));
        }
    }

    fn has_findings(&self) -> bool {
        self.checks
            .iter()
            .any(|check| check.level == Level::Problem)
    }
}
