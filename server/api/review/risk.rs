//! How much care a change needs, and why.
//!
//! Each reason has a weight from 0 to 1, and the score is one less the product of their
//! complements: reasons add up, but many small ones do not outweigh a grave one. It is a rule of
//! thumb for ordering attention, not a probability.

use std::fmt;

use serde::Serialize;

use super::ReviewAnswer;
use crate::api::brief::NoteBrief;
use crate::api::{counted, some_of};
use crate::govern::{Code, RelaxationKind, Severity};
use crate::notes::Kind;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Risk {
    pub level: Level,
    pub score: f64,
    /// The weightiest first.
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    #[default]
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Default)]
struct Reasons(Vec<(f64, String)>);

impl Risk {
    pub(super) fn of(review: &ReviewAnswer) -> Self {
        let mut reasons = Reasons::default();
        reasons.of_findings(review);
        reasons.of_notes(review);
        reasons.of_reach(review);
        reasons.0.sort_by(|a, b| b.0.total_cmp(&a.0));
        let safe: f64 = reasons.0.iter().map(|(weight, _)| 1.0 - weight).product();
        let score = ((1.0 - safe) * 100.0).round() / 100.0;
        let level = match score {
            0.75.. => Level::Critical,
            0.5.. => Level::High,
            0.25.. => Level::Medium,
            _ => Level::Low,
        };
        Self {
            level,
            score,
            reasons: reasons.0.into_iter().map(|it| it.1).collect(),
        }
    }
}

impl Reasons {
    /// Adds a reason if any of `names` gives it. In `wording`, `{}` stands for them.
    fn naming(&mut self, weight: f64, wording: &str, names: impl Iterator<Item = String>) {
        let mut names: Vec<_> = names.collect();
        names.sort();
        names.dedup();
        if !names.is_empty() {
            self.0
                .push((weight, wording.replace("{}", &some_of(&names, 2))));
        }
    }

    fn of_findings(&mut self, review: &ReviewAnswer) {
        let findings = |code, severity| {
            (review.findings.iter()).filter(move |it| it.code == code && it.severity == severity)
        };
        let notes = |code, severity| {
            findings(code, severity).filter_map(|it| review.label(it.note.as_deref()?).into())
        };
        self.naming(
            0.75,
            "violates a blocking invariant of {}",
            notes(Code::Violation, Severity::Error),
        );
        self.naming(
            0.3,
            "violates an invariant of {}",
            notes(Code::Violation, Severity::Warning),
        );
        self.naming(
            0.3,
            "{} cannot be read or enforced",
            notes(Code::InvalidNote, Severity::Error),
        );
        self.naming(
            0.25,
            "an anchor of {} is broken",
            notes(Code::BrokenAnchor, Severity::Warning),
        );
        self.naming(
            0.15,
            "a review of {} is due",
            notes(Code::NeedsReview, Severity::Warning),
        );
        let symbols = |is_gone| {
            (findings(Code::BlastRadius, Severity::Warning))
                .filter(move |it| it.matched.is_empty() != is_gone)
                .map(move |it| {
                    format!(
                        "`{}`",
                        if is_gone {
                            &it.matched
                        } else {
                            it.symbol.as_deref().unwrap_or_default()
                        }
                    )
                })
        };
        self.naming(0.5, "code still uses the old {}", symbols(true));
        self.naming(
            0.2,
            "callers may not fit the new signature of {}",
            symbols(false),
        );
        let relaxed = |blocking| {
            (review.relaxations.iter())
                .filter(move |it| {
                    it.blocking == blocking && it.kind != RelaxationKind::Confirmation
                })
                .map(|it| review.label(&it.note))
        };
        self.naming(0.5, "weakens or waives the blocking {}", relaxed(true));
        self.naming(0.25, "weakens or waives {}", relaxed(false));
    }

    fn of_notes(&mut self, review: &ReviewAnswer) {
        let notes = |indirect, wanted: fn(&NoteBrief) -> bool| {
            (review
                .notes
                .iter()
                .filter(move |it| it.strong && it.indirect == indirect && wanted(it)))
            .map(|it| it.label.clone())
        };
        let is_single_incident =
            |note: &NoteBrief| note.kind == Kind::Incident && !note.is_recurring();
        self.naming(
            0.35,
            "{} happened here more than once",
            notes(false, NoteBrief::is_recurring),
        );
        self.naming(0.25, "{} happened here", notes(false, is_single_incident));
        self.naming(
            0.15,
            "under a blocking invariant of {}",
            notes(false, NoteBrief::is_blocking),
        );
        self.naming(
            0.1,
            "calls code where {} happened",
            notes(true, |it| it.kind == Kind::Incident),
        );
    }

    fn of_reach(&mut self, review: &ReviewAnswer) {
        // Enough on its own to make the risk more than low.
        self.naming(
            0.25,
            "code that was not read may be affected: {}",
            review.unread.iter().map(|it| it.path.to_string()),
        );
        let direct = review.impacted.iter().filter(|it| it.distance == 1).count();
        let all = review.impacted.len();
        if all > 0 {
            // Each doubling adds the same, and a direct dependent counts as four others.
            let weight = 0.05 * (1.0 + direct as f64 + (all - direct) as f64 / 4.0).log2();
            let at_least = if review.impacted_complete_to.is_some() {
                "at least "
            } else {
                ""
            };
            let of_them = if direct < all {
                format!(", {direct} of them direct")
            } else {
                String::new()
            };
            self.0.push((
                weight.min(0.35),
                format!("{at_least}{}{of_them}", counted(all, "dependent")),
            ));
        }
        if !review.untested.is_empty() {
            let weight = 0.05 + 0.05 * review.untested.len() as f64;
            self.0.push((
                weight.min(0.25),
                format!(
                    "no test found for {}",
                    counted(review.untested.len(), "function")
                ),
            ));
        }
        if !review.flows.is_empty() {
            self.0.push((
                0.05,
                format!(
                    "reached from {}",
                    counted(review.flows.len(), "entry point")
                ),
            ));
        }
    }
}

impl ReviewAnswer {
    /// How the review's list of notes calls the note with this id.
    fn label(&self, id: &str) -> String {
        let note = self.notes.iter().find(|it| it.id == id);
        note.map_or(id, |it| &it.label).to_owned()
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        })
    }
}
