//! `verify`: a command only, never a tool, since it runs what notes hold.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::api::{Answer, Page, Question, counted, printable};
use crate::verify::{Block, Outcome};
use crate::workspace::{Reading, Snapshot};

/// Run the notes' `bash:verify` blocks, once you have trusted their exact text
#[derive(Debug, clap::Args)]
pub(crate) struct Verify {
    /// Only these notes
    #[arg(value_name = "NOTE")]
    notes: Vec<String>,
    /// Show the blocks, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Trust the blocks as they are now without asking, as in CI
    #[arg(long)]
    trust: bool,
    /// The time that one block may take
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    timeout: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Verified {
    blocks: Vec<Block>,
}

impl Question for Verify {
    type Answer = Verified;
    const BUDGET: usize = usize::MAX;
    const READING: Reading = Reading::Defer;

    fn answer(self, snapshot: &Snapshot) -> Result<Verified> {
        let all = snapshot.notes();
        let notes = match self.notes.as_slice() {
            [] => all.iter().filter(|note| all.governs(note)).collect(),
            names => names
                .iter()
                .map(|name| all.named(name))
                .collect::<Result<Vec<_>>>()?,
        };
        let mut blocks = Vec::new();
        for note in notes {
            for script in &note.verify_blocks {
                let mut block = Block::new(snapshot, note, script);
                if !self.dry_run && (block.trusted || self.trust || user_trusts(&block)?) {
                    block.trust_and_run(snapshot.root(), Duration::from_secs(self.timeout))?;
                } else if !self.dry_run {
                    block.result = Outcome::Untrusted;
                }
                blocks.push(block);
            }
        }
        Ok(Verified { blocks })
    }
}

fn user_trusts(block: &Block) -> Result<bool> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return Ok(false);
    }
    let shown = format!(
        "{}:{} wants to run:{}",
        block.path,
        block.line,
        indented(&block.script)
    );
    eprint!("{}\nTrust and run it? [y/N] ", printable(&shown));
    let mut reply = String::new();
    std::io::stdin().read_line(&mut reply)?;
    Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("\n    {line}")).collect()
}

impl Answer for Verified {
    fn render(&self, page: &mut Page) {
        page.items(self.blocks.iter().map(|block| {
            let (verdict, detail) = match block.result {
                Outcome::Passed => ("passed".to_owned(), ""),
                Outcome::Failed => (
                    format!("failed with status {}", block.exit_code.unwrap_or_default()),
                    &*block.output,
                ),
                Outcome::TimedOut => ("ran out of time".to_owned(), &*block.output),
                Outcome::NotRun if block.trusted => ("would run".to_owned(), &*block.script),
                Outcome::NotRun | Outcome::Untrusted => {
                    ("not run, as it is not trusted".to_owned(), &*block.script)
                }
            };
            format!(
                "{}:{}: {verdict}{}",
                block.path,
                block.line,
                indented(detail)
            )
        }));
        let count = |outcome| {
            self.blocks
                .iter()
                .filter(|block| block.result == outcome)
                .count()
        };
        if count(Outcome::Untrusted) > 0 {
            page.line("  help: read those blocks, then run `precedent verify --trust`");
        }
        let all = counted(self.blocks.len(), "block");
        page.line(match count(Outcome::NotRun) {
            0 => format!("{} of {all} passed", count(Outcome::Passed)),
            _ => format!("{all}; nothing was run"),
        });
    }

    fn has_findings(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| !matches!(block.result, Outcome::Passed | Outcome::NotRun))
    }
}
