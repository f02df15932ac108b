//! The record of what `init` put in, by which a later run tells its own parts from the user's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::merge::Mark;
use super::parts::Choices;
use crate::files::{Text, Writer};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Receipt {
    #[serde(flatten)]
    pub choices: Choices,
    /// The folders that did not exist before.
    pub folders: BTreeSet<String>,
    pub files: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    /// The file did not exist before.
    pub created: bool,
    pub parts: Vec<Mark>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl Receipt {
    /// Empty if there is none.
    pub(crate) fn read(writer: &Writer, path: &str) -> Result<Self> {
        let Some(bytes) = writer.read(path)? else {
            return Ok(Self::default());
        };
        let damaged = || format!("{path} cannot be read; restore it with git, or delete it");
        let text = Text::decode(&bytes).with_context(damaged)?.text;
        let stored: Versioned<serde_json::Value> =
            serde_json::from_str(&text).with_context(damaged)?;
        ensure!(
            stored.version <= VERSION,
            "{path} was written by a newer precedent; upgrade this one"
        );
        serde_json::from_value(stored.content).with_context(damaged)
    }

    pub(crate) fn write(&self, writer: &Writer, path: &str) -> Result<()> {
        let stored = Versioned {
            version: VERSION,
            content: self,
        };
        writer.write(path, serde_json::to_string_pretty(&stored)? + "\n")
    }
}
