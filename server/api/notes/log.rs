//! `log`: a ledger with a page a day.

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;

use super::checkpoint::State;
use crate::api::Question;
use crate::files::block::with_line_ends_of;
use crate::files::paths::child;
use crate::notes::{Format, one_line, today};
use crate::transaction::Transaction;
use crate::workspace::{Reading, Snapshot};

const LEDGER_FOLDER: &str = ".precedent/log";

/// Add a line to today's ledger; with no text, show the day
#[derive(Debug, Default, clap::Args)]
pub(crate) struct Log {
    /// What was done
    pub text: Vec<String>,
    /// The project that it was done in
    #[arg(long, requires = "text")]
    pub project: Option<String>,
    /// The day to show, as YYYY-MM-DD
    #[arg(long, conflicts_with = "text")]
    pub date: Option<Date>,
}

impl Question for Log {
    type Answer = State;
    const WRITES: bool = true;
    const READING: Reading = Reading::Defer;

    fn answer(self, snapshot: &Snapshot) -> Result<State> {
        let date = self.date.unwrap_or_else(today);
        let vault = snapshot.notes().layout().own_vault(Format::Akatsuki);
        let folder = vault.map_or(LEDGER_FOLDER.to_owned(), |vault| child(vault, "01-Daily"));
        let path = format!("{folder}/{date}.md");
        if self.text.is_empty() {
            return Ok(State::shown(snapshot, path));
        }
        let words = one_line(&self.text.join(" "));
        ensure!(!words.is_empty(), "there is nothing to log");
        let project = self
            .project
            .map_or_else(String::new, |name| format!("[{}] ", one_line(&name)));
        let line = format!(
            "- **{}** {project}{words}",
            jiff::ZonedDateTime::now().strftime("%R")
        );
        Transaction::begin(snapshot)?
            .rewrite(&path, |old| {
                let page = old.map_or_else(
                    || include_str!("ledger.md").replace("{date}", &date.to_string()),
                    str::to_owned,
                );
                let gap = if page.ends_with('\n') { "" } else { "\n" };
                let addition = with_line_ends_of(&page, &format!("{gap}{line}\n"));
                Ok(page + &addition)
            })
            .context("nothing was logged")?;
        Ok(State::written(path, line))
    }
}
