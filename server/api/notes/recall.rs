//! `recall`: the notes that a question, an id, a symbol or a path brings to mind.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::filter::Filter;
use super::ranking::{Mode, ranked};
use crate::api::{Answer, Page, Question};
use crate::notes::AntiPattern;
use crate::search::meaning;
use crate::search::words::parts;
use crate::workspace::Snapshot;

const DEFAULT_LIMIT: usize = 10;

/// Search decisions and incidents by words, id, symbol or path
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Recall {
    /// Any text; with none, the weightiest notes
    #[arg(value_name = "QUERY", allow_negative_numbers = true)]
    #[serde(skip)]
    pub words: Vec<String>,
    #[arg(skip)]
    pub query: String,
    #[arg(long, help = "Only notes of this kind")]
    pub kind: Option<String>,
    #[arg(long, help = "Only notes with this status")]
    pub status: Option<String>,
    #[arg(long, help = "Only notes with this tag")]
    pub tag: Option<String>,
    #[arg(
        long,
        value_enum,
        default_value_t,
        help = "Match by words, by meaning (vector), or by both"
    )]
    pub mode: Mode,
    /// List what must never be written
    #[arg(long)]
    pub anti_patterns: bool,
    #[arg(long, help = "The most notes to give [default: 10]")]
    pub limit: Option<usize>,
    /// Download the model that the modes hybrid and vector need (91 MB)
    #[arg(long, conflicts_with = "words")]
    #[serde(skip)]
    pub download_model: bool,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum RecallAnswer {
    Model { model: std::path::PathBuf },
    Notes { notes: Vec<Card>, total: usize },
    AntiPatterns { anti_patterns: Vec<AntiPattern> },
}

impl Question for Recall {
    type Answer = RecallAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<RecallAnswer> {
        if self.download_model {
            return Ok(RecallAnswer::Model {
                model: meaning::download()?,
            });
        }
        let notes = snapshot.notes();
        let query = format!("{} {}", self.query, self.words.join(" "));
        let query = query.trim();
        let asks_by_kind = self
            .kind
            .as_ref()
            .is_some_and(|kind| kind.to_lowercase().starts_with("anti"));
        if self.anti_patterns || asks_by_kind {
            return Ok(anti_patterns(snapshot, query));
        }
        let filter = Filter::new(
            self.kind.as_deref(),
            self.status.as_deref(),
            self.tag.as_deref(),
        )?;
        let mut found = ranked(snapshot, query, self.mode)?;
        found.retain(|note| filter.passes(notes, note));
        let shown = found.iter().take(self.limit.unwrap_or(DEFAULT_LIMIT));
        Ok(RecallAnswer::Notes {
            notes: shown.map(|note| Card::new(notes, note)).collect(),
            total: found.len(),
        })
    }
}

impl Answer for RecallAnswer {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Model { model } => page.line(format!("the model is in {}", model.display())),
            Self::Notes { total: 0, .. } => page.line("no note matches"),
            Self::Notes { notes, total } => {
                page.items(notes);
                if *total > notes.len() {
                    page.line(format!(
                        "the best {} of {total}; raise limit for more",
                        notes.len()
                    ));
                }
            }
            Self::AntiPatterns { anti_patterns } if anti_patterns.is_empty() => {
                page.line("no anti-patterns are recorded")
            }
            Self::AntiPatterns { anti_patterns } => {
                let line = |it: &AntiPattern| {
                    format!("{} ({})", it.text, it.note.as_ref().unwrap_or(&it.path))
                };
                page.list("anti-patterns", anti_patterns.iter().map(line));
            }
        }
    }
}

/// All of them, those that share words with the query first.
fn anti_patterns(snapshot: &Snapshot, query: &str) -> RecallAnswer {
    let mut anti_patterns = snapshot.notes().anti_patterns(&**snapshot.source());
    let words: Vec<String> = parts(query)
        .filter(|it| it.len() > 2)
        .map(str::to_lowercase)
        .collect();
    anti_patterns.sort_by_cached_key(|it| {
        let text = it.text.to_lowercase();
        words.iter().filter(|word| !text.contains(*word)).count()
    });
    RecallAnswer::AntiPatterns { anti_patterns }
}
