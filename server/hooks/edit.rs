//! An edit that an agent proposes, and the text that it would leave.
//!
//! Line ends come out as `\n`, which changes no fingerprint and no rule.

use anyhow::{Context, Result};

use super::lines::Lines;
use super::patch::{self, Hunk};

pub(crate) struct FileEdit {
    /// As the client wrote it: absolute, or from the agent's folder.
    pub path: String,
    pub moved_to: Option<String>,
    pub operation: Operation,
}

pub(crate) enum Operation {
    Write(String),
    Replace(Replacement),
    Insert {
        after_line: usize,
        text: String,
    },
    Patch(Vec<Hunk>),
    Delete,
    /// Only the client knows the result, as when a second model merges the edit.
    Opaque,
    /// The call has keys that are not known; this says which.
    NotUnderstood(String),
}

pub(crate) struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl FileEdit {
    pub(crate) fn new(path: &str, operation: Operation) -> Self {
        Self {
            path: path.to_owned(),
            moved_to: None,
            operation,
        }
    }
}

impl Operation {
    /// The file's text afterwards. `None` stands for no file, on both sides.
    pub(crate) fn apply(&self, before: Option<&str>) -> Result<Option<String>> {
        let before = unix_lines(before.unwrap_or_default());
        Ok(Some(match self {
            Self::Write(text) => unix_lines(text),
            Self::Replace(replacement) => replacement.apply(&before)?,
            Self::Insert { after_line, text } => {
                let (mut lines, text): (Vec<_>, _) = (before.lines().collect(), unix_lines(text));
                let at = lines.len().min(*after_line);
                lines.splice(at..at, text.lines());
                lines.join("\n") + "\n"
            }
            Self::Patch(hunks) => patch::apply(hunks, &before)?,
            Self::Delete => return Ok(None),
            Self::Opaque => anyhow::bail!("the tool does not say what it will write"),
            Self::NotUnderstood(cause) => anyhow::bail!("{cause}"),
        }))
    }
}

impl Replacement {
    fn apply(&self, text: &str) -> Result<String> {
        let (old, new) = (unix_lines(&self.old), unix_lines(&self.new));
        if old.is_empty() {
            return Ok(new);
        }
        if !text.contains(&old) {
            return replace_loosely(text, &old, &new).context("the text to replace is not there");
        }
        Ok(text.replacen(&old, &new, if self.everywhere { usize::MAX } else { 1 }))
    }
}

/// Most clients forgive wrong indentation in the old text, and shift the new text to match.
fn replace_loosely(text: &str, old: &str, new: &str) -> Option<String> {
    let lines = Lines::new(text);
    let old: Vec<&str> = old.lines().collect();
    let start = lines.find(&old, 0)?;
    let first = old.iter().position(|line| !line.trim().is_empty())?;
    let (given, real) = (
        indentation(old[first]),
        indentation(lines.all[start + first]),
    );
    let shifted = new
        .lines()
        .map(|line| format!("{real}{}", line.strip_prefix(given).unwrap_or(line)));
    let mut result: Vec<String> = lines.all.iter().map(|&line| line.to_owned()).collect();
    result.splice(start..start + old.len(), shifted);
    Some(result.join("\n") + "\n")
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n")
}
