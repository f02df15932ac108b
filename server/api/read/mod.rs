//! `read`: a file, a symbol or a note, whole or compressed.

mod code;
mod compress;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::code::CodeAnswer;
pub(crate) use self::compress::signature_range;
use super::notes::{self, NoteReading};
use super::target::{self, ResolvedName};
use super::{Answer, Page, Question};
use crate::workspace::Snapshot;

/// A file, symbol or note, whole or compressed
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Read {
    /// A path, path:FIRST-LAST, symbol or note
    pub target: String,
    /// auto is the fullest that fits; entropy drops boilerplate
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    pub mode: Mode,
    #[arg(long, value_name = "HEADING", help = "A heading of the note")]
    #[serde(default)]
    pub section: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Auto,
    Full,
    Signatures,
    Map,
    Entropy,
    Contract,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Reading {
    Code(CodeAnswer),
    Note(Box<NoteReading>),
}

impl Question for Read {
    type Answer = Reading;
    const BUDGET: usize = 4_000;

    fn answer(self, snapshot: &Snapshot) -> Result<Reading> {
        let (written, range) = split_range(self.target.trim());
        let wants_note = self.section.is_some() || self.mode == Mode::Contract;
        let target = if wants_note && notes::names_note(snapshot, written) {
            ResolvedName::Note(written.to_owned())
        } else {
            target::resolve(snapshot, written)?
        };
        let code = match (target, range) {
            (ResolvedName::Note(note), None) => {
                let mode = self
                    .mode
                    .to_possible_value()
                    .context("every mode has a name")?;
                let reading =
                    notes::read_note(snapshot, &note, mode.get_name(), self.section.as_deref())?;
                return Ok(Reading::Note(Box::new(reading)));
            }
            _ if wants_note => bail!(
                "{written} is not a note, so it has no sections or contract; mode map outlines code"
            ),
            (ResolvedName::File(path) | ResolvedName::Note(path), range) => {
                CodeAnswer::of_file(snapshot, &path, range, self.mode)?
            }
            (ResolvedName::Folder(_), _) => {
                bail!("{written} is a folder; map it, or read one of its files")
            }
            (ResolvedName::Symbol(_), Some(_)) => {
                bail!("{written} is a symbol; a range of lines follows a file's path")
            }
            (ResolvedName::Symbol(symbols), None) => {
                let symbols: Vec<_> = symbols
                    .iter()
                    .map(|&symbol| snapshot.graph().symbol(symbol))
                    .collect();
                CodeAnswer::of_symbol(snapshot, &symbols, self.mode)?
            }
        };
        Ok(Reading::Code(code))
    }
}

/// Splits `path:10-20`, or `path:10-` for the rest of the file.
fn split_range(target: &str) -> (&str, Option<RangeInclusive<u32>>) {
    let split = || {
        let (path, range) = target.rsplit_once(':')?;
        let (first, last) = range.split_once('-')?;
        let last = if last.is_empty() {
            u32::MAX
        } else {
            last.parse().ok()?
        };
        Some((path, Some(first.parse().ok()?..=last)))
    };
    split().unwrap_or((target, None))
}

impl Answer for Reading {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Code(code) => code.render(page),
            Self::Note(note) => note.render(page),
        }
    }
}
