//! Records that an incident has come back, and from the second time insists on its root cause.

use anyhow::{Result, ensure};
use jiff::civil::Date;

use super::Draft;
use crate::notes::read::text::{one_line, squash};
use crate::notes::{Format, Kind, Status};

const EVASIONS: &[&str] = &[
    "", "na", "none", "no", "unknown", "tbd", "todo", "idk", "notsure", "same", "seeabove",
];

/// Why an incident keeps coming back.
#[derive(Debug, Clone, Copy, Default)]
pub struct RootCause<'a> {
    pub source_of_truth: Option<&'a str>,
    pub broken_invariant: Option<&'a str>,
    pub why_fixes_failed: Option<&'a str>,
}

impl Draft {
    /// Counts one more recurrence of an incident. From the second on, it takes a root cause.
    pub fn recur(&mut self, detail: Option<&str>, cause: RootCause, today: Date) -> Result<()> {
        let (id, kind) = (&self.note.id, self.note.kind);
        ensure!(
            kind == Kind::Incident,
            "`{id}` is of the kind {kind}; only an incident recurs"
        );
        let count = self.note.recurrences.saturating_add(1);
        if count >= 2 {
            cause.demand(id, count)?;
        }
        self.set("recurrences", &count.into())?;
        let detail = detail.map_or("It came back.".to_owned(), one_line);
        let answers = cause
            .answers()
            .into_iter()
            .filter_map(|(label, _, answer)| Some(format!("{label}: {}", one_line(answer?))));
        let answers: Vec<String> = answers.collect();
        if self.note.format == Format::Simplegraph {
            self.append(None, &format!("{today}: {detail}"))?;
            if !answers.is_empty() {
                self.extend_field(
                    "RootCause",
                    "\n",
                    &format!("{today}: {}", answers.join(" / ")),
                )?;
                self.set("enforcement", &"blocking".into())?;
            }
            return self.set("date", &today.to_string().into());
        }
        let answers: String = answers
            .iter()
            .map(|answer| format!("\n  - {answer}"))
            .collect();
        self.append(
            Some("Recurrences"),
            &format!("- {today}: {detail}{answers}"),
        )?;
        if self.note.status == Status::Resolved {
            self.set("status", &"accepted".into())?;
        }
        // As an invariant, it is shown to whoever next edits the code.
        cause.broken_invariant.map_or(Ok(()), |sentence| {
            self.add("invariants", &one_line(sentence).into())
        })
    }
}

impl<'a> RootCause<'a> {
    /// Each with its label and the argument that gives it.
    fn answers(self) -> [(&'static str, &'static str, Option<&'a str>); 3] {
        [
            (
                "Source of truth",
                "--source-of-truth: which code or data should own this state",
                self.source_of_truth,
            ),
            (
                "Broken invariant",
                "--broken-invariant: the rule that must always hold",
                self.broken_invariant,
            ),
            (
                "Why earlier fixes failed",
                "--why-fixes-failed: what they treated instead of the cause",
                self.why_fixes_failed,
            ),
        ]
    }

    fn demand(self, id: &str, count: u32) -> Result<()> {
        let mut given = Vec::new();
        let mut missing = String::new();
        for (_, question, answer) in self.answers() {
            let answer = squash(answer.unwrap_or_default());
            if EVASIONS.contains(&answer.as_str()) || given.contains(&answer) {
                missing.push_str(&format!("\n    {question}"));
            }
            given.push(answer);
        }
        ensure!(
            missing.is_empty(),
            "this is recurrence {count} of `{id}`, so another patch will not do\n  help: find the root cause, and give a real answer of its own to each of{missing}"
        );
        Ok(())
    }
}
