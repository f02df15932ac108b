//! `seed`: the request and its text.

use anyhow::Result;

use crate::api::{Answer, Page, Question, counted};
use crate::seed::{self, DRAFTED, Drafted, Seeded};
use crate::workspace::Snapshot;

/// Draft notes from reverts, repeated fixes, rule-like comments and hot spots
#[derive(Debug, clap::Args)]
pub(crate) struct Seed {
    /// List the drafts, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// How many commits to read
    #[arg(long, value_name = "COUNT", default_value_t = 3000)]
    max_commits: usize,
    /// The most drafts
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    limit: usize,
}

impl Question for Seed {
    type Answer = Seeded;
    const WRITES: bool = true;
    const BUDGET: usize = usize::MAX;

    fn answer(self, snapshot: &Snapshot) -> Result<Seeded> {
        seed::run(snapshot, self.max_commits, self.limit, self.dry_run)
    }
}

impl Answer for Seeded {
    fn render(&self, page: &mut Page) {
        let line = |Drafted { id, candidate, .. }: &Drafted| {
            format!(
                "{id} {}\n  {}",
                candidate.title,
                candidate.symbols.join(", ")
            )
        };
        page.items(self.drafts.iter().map(line));
        let drafts = counted(self.drafts.len(), "draft");
        page.line(match (self.drafts.is_empty(), self.written) {
            (true, _) if self.already_there > 0 => format!("nothing new; {} drafted earlier, as {DRAFTED} lists", self.already_there),
            (true, _) => "nothing in the history or the comments is worth a draft".to_owned(),
            (_, false) => format!("would write {drafts} to docs/notes"),
            (_, true) => format!("wrote {drafts} to docs/notes\n  help: read each, then `precedent note set ID status accepted`, or delete it"),
        });
        self.warnings
            .iter()
            .for_each(|warning| page.line(format!("warning: {warning}")));
    }
}
