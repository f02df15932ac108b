//! What `init` and `disconnect` say that they did, or would do.

use std::collections::BTreeSet;

use serde::Serialize;

use super::clients::ClientName;
use super::installation::{Action, Outcome};
use crate::api::{Answer, Page, counted};

#[derive(Serialize)]
pub(crate) struct Report {
    pub dry_run: bool,
    /// Those connected afterwards.
    pub clients: BTreeSet<ClientName>,
    pub files: Vec<Outcome>,
    pub next_steps: Vec<String>,
}

impl Answer for Report {
    fn render(&self, page: &mut Page) {
        let is_bulk = |it: &Outcome| {
            matches!(it.action, Action::Create | Action::Remove)
                && !self.dry_run
                && it.path.contains("/precedent-")
        };
        for run in self.files.chunk_by(|a, b| {
            is_bulk(a) && is_bulk(b) && a.action == b.action && family(a) == family(b)
        }) {
            page.line(match run {
                [one] => one.describe(self.dry_run),
                many => format!(
                    "{} {}/precedent-* ({})",
                    many[0].verb(false),
                    family(&many[0]),
                    counted(many.len(), "file")
                ),
            });
        }
        if self
            .files
            .iter()
            .all(|it| matches!(it.action, Action::Keep | Action::Skip))
        {
            page.line("nothing to change");
        }
        let titles: Vec<&str> = self.clients.iter().map(|name| name.row().title).collect();
        if !titles.is_empty() && !self.dry_run {
            page.line(format!("connected: {}", titles.join(", ")));
        }
        page.list("next", &self.next_steps);
    }

    fn has_findings(&self) -> bool {
        self.files.iter().any(|it| it.action == Action::Skip)
    }
}

/// The folder that holds a skill or a role and its siblings.
fn family(outcome: &Outcome) -> &str {
    outcome.path.split("/precedent-").next().unwrap_or_default()
}

impl Outcome {
    fn verb(&self, dry_run: bool) -> &'static str {
        let (done, planned) = match self.action {
            Action::Create => ("created", "would create"),
            Action::Update => ("updated", "would update"),
            Action::Remove => ("removed", "would remove"),
            Action::Keep => ("kept", "would keep"),
            Action::Skip => ("left alone", "would leave alone"),
        };
        if dry_run { planned } else { done }
    }

    fn describe(&self, dry_run: bool) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}"));
        format!(
            "{} {}{}",
            self.verb(dry_run),
            self.path,
            reason.unwrap_or_default()
        )
    }
}
