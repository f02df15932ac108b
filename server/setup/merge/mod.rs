//! Puts parts into a file that the user also owns, and takes them out again.
//!
//! Invariant: no I/O, and no byte changes but those of the part. A part that is there in another
//! form than `init` gave it belongs to the user, and is neither replaced nor removed.

mod json;
mod toml;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::block;

/// Ends a hook's command, in `sh` and PowerShell alike, so that it succeeds whatever it ran.
pub(crate) const HIDE_STATUS: &str = "; exit 0";

/// One thing that `init` puts in a file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    /// The whole file.
    File(String),
    /// Marked lines of a Markdown file or a shell script.
    Block(String),
    /// A key of a JSON or TOML file; `at` is dotted.
    Key { at: String, value: Value },
    /// An element of an array in a JSON file.
    Item { at: String, value: Value },
}

/// What is kept of a part, to know it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    File(String),
    Block(String),
    Key { at: String, value: Value },
    Item { at: String, value: Value },
}

/// How a part stands in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Absent,
    Intact,
    /// Its place holds something else.
    Different,
}

impl Part {
    pub(crate) fn mark(&self) -> Mark {
        match self.clone() {
            Self::File(text) => Mark::File(digest(&text)),
            Self::Block(text) => Mark::Block(digest(&text)),
            Self::Key { at, value } => Mark::Key { at, value },
            Self::Item { at, value } => Mark::Item { at, value },
        }
    }
}

impl Mark {
    /// Whether both stand for the same place in a file, whatever they put there.
    pub(crate) fn has_place_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(_), Self::File(_)) | (Self::Block(_), Self::Block(_)) => true,
            (Self::Key { at, .. }, Self::Key { at: other, .. }) => at == other,
            (
                Self::Item { at, value },
                Self::Item {
                    at: other_at,
                    value: other,
                },
            ) => at == other_at && json::hook_command(value) == json::hook_command(other),
            _ => false,
        }
    }
}

/// A file's text, empty if there is no file, and what its path says of its syntax.
#[derive(Clone)]
pub(crate) struct Document {
    pub text: String,
    /// Keys are JSON otherwise.
    is_toml: bool,
    syntax: block::Syntax,
}

impl Document {
    pub(crate) fn new(path: &str, text: String) -> Self {
        let syntax = if path.contains('.') {
            block::Syntax::Markdown
        } else {
            block::Syntax::Shell
        };
        Self {
            text,
            is_toml: path.ends_with(".toml"),
            syntax,
        }
    }

    pub(crate) fn presence(&self, mark: &Mark) -> Result<Presence> {
        let text = self.body();
        let compare = |found: Option<bool>| match found {
            None => Presence::Absent,
            Some(true) => Presence::Intact,
            Some(false) => Presence::Different,
        };
        Ok(compare(match mark {
            Mark::File(hash) => (!text.is_empty()).then(|| digest(text) == *hash),
            Mark::Block(hash) => block::get(text, self.syntax)?.map(|block| digest(block) == *hash),
            Mark::Key { at, value } if self.is_toml => {
                toml::get(text, at)?.map(|found| found == *value)
            }
            Mark::Key { at, value } => json::get(text, at)?.map(|found| found == *value),
            Mark::Item { at, value } => {
                json::find_item(text, at, value)?.map(|found| found == *value)
            }
        }))
    }

    /// Adds a part that is absent. A file or a block also takes the place of an earlier one.
    pub(crate) fn add(&mut self, part: &Part) -> Result<()> {
        let text = self.body();
        let changed = match part {
            Part::File(whole) => whole.clone(),
            Part::Block(lines) => block::set(text, lines, self.syntax)?,
            Part::Key { at, value } if self.is_toml => toml::add(text, at, value)?,
            Part::Key { at, value } => json::add_key(text, at, value)?,
            Part::Item { at, value } => json::add_item(text, at, value)?,
        };
        self.set_body(&changed);
        Ok(())
    }

    /// Removes a part that is intact, and the objects and arrays that only held it.
    pub(crate) fn remove(&mut self, mark: &Mark) -> Result<()> {
        let text = self.body();
        let changed = match mark {
            Mark::File(_) => String::new(),
            Mark::Block(_) => block::remove(text, self.syntax)?,
            Mark::Key { at, .. } if self.is_toml => toml::remove(text, at)?,
            Mark::Key { at, .. } => json::remove_key(text, at)?,
            Mark::Item { at, value } => json::remove_item(text, at, value)?,
        };
        self.set_body(&changed);
        Ok(())
    }

    /// Whether there is nothing, or only the `skeleton` that a new file starts from.
    pub(crate) fn is_blank(&self, skeleton: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        ["", "{}", &squeezed(skeleton)].contains(&squeezed(self.body()).as_str())
    }

    fn body(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }

    fn set_body(&mut self, body: &str) {
        let byte_order_mark = self.text.len() - self.body().len();
        self.text.replace_range(byte_order_mark.., body);
    }
}

/// A short hash that a checkout's line ends do not change.
fn digest(text: &str) -> String {
    blake3::hash(text.trim().replace("\r\n", "\n").as_bytes()).to_hex()[..16].to_owned()
}
