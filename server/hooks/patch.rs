//! The `apply_patch` text of Codex, which Copilot and OpenCode also use.
//!
//! A hunk has no line numbers: it is placed by its `@@` headings and by the lines that it keeps
//! and removes.

use std::iter::Peekable;

use anyhow::{Context, Result, bail};

use super::edit::{FileEdit, Operation};
use super::lines::Lines;

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const END_OF_FILE: &str = "*** End of File";

#[derive(Default)]
pub(crate) struct Hunk {
    /// Lines to pass, one after the other, before looking for `old`.
    headings: Vec<String>,
    old: Vec<String>,
    new: Vec<String>,
    at_end: bool,
}

/// Reads a patch. Whatever surrounds it, such as a here-document's markers, is passed over.
pub(crate) fn parse(text: &str) -> Result<Vec<FileEdit>> {
    let (_, body) = text
        .split_once(BEGIN)
        .with_context(|| format!("the patch has no `{BEGIN}`"))?;
    let mut lines = body.lines().peekable();
    let mut edits = Vec::new();
    while let Some(line) = lines.next().map(str::trim) {
        if line.starts_with(END) {
            return Ok(edits);
        } else if let Some(path) = header(line, "Add File") {
            edits.push(FileEdit::new(
                path,
                Operation::Write(added_text(&mut lines)),
            ));
        } else if let Some(path) = header(line, "Delete File") {
            edits.push(FileEdit::new(path, Operation::Delete));
        } else if let Some(path) = header(line, "Update File") {
            let moved_to = lines.next_if(|line| header(line, "Move to").is_some());
            edits.push(FileEdit {
                moved_to: moved_to
                    .and_then(|line| header(line, "Move to"))
                    .map(str::to_owned),
                ..FileEdit::new(path, Operation::Patch(hunks(&mut lines)))
            });
        } else if !line.is_empty() && header(line, "Environment ID").is_none() {
            bail!("the patch has `{line:.80}` where a file's header belongs");
        }
    }
    bail!("the patch has no `{END}`")
}

/// Reads the patch in `[cd FOLDER &&] apply_patch <<EOF`, which Codex applies itself. Any other
/// command has none.
pub(crate) fn parse_command(command: &str) -> Result<Vec<FileEdit>> {
    let Some((head, _)) = command.split_once(BEGIN) else {
        return Ok(Vec::new());
    };
    let Some((before, _)) = head.split_once("apply_patch") else {
        return Ok(Vec::new());
    };
    let mut edits = parse(command)?;
    if let Some([cd, folder, ..]) = shlex::split(before).as_deref()
        && cd == "cd"
    {
        for edit in &mut edits {
            for path in std::iter::once(&mut edit.path).chain(&mut edit.moved_to) {
                *path = std::path::Path::new(folder)
                    .join(&*path)
                    .to_string_lossy()
                    .into_owned();
            }
        }
    }
    Ok(edits)
}

pub(crate) fn apply(hunks: &[Hunk], text: &str) -> Result<String> {
    let lines = Lines::new(text);
    let (mut result, mut appended) = (Vec::new(), Vec::new());
    let (mut copied, mut cursor) = (0, 0);
    for hunk in hunks {
        for heading in &hunk.headings {
            // Copilot goes on without a heading that it cannot find.
            cursor = lines
                .find(&[heading], cursor)
                .map_or(cursor, |line| line + 1);
        }
        if hunk.old.is_empty() {
            appended.extend(hunk.new.iter().map(String::as_str));
            continue;
        }
        let (start, old, new) = hunk
            .place(&lines, cursor)
            .context("a hunk matches no lines")?;
        result.extend(&lines.all[copied..start]);
        result.extend(new.iter().map(String::as_str));
        cursor = start + old;
        copied = cursor;
    }
    result.extend(&lines.all[copied..]);
    result.extend(appended);
    Ok(result
        .into_iter()
        .flat_map(|line: &str| [line, "\n"])
        .collect())
}

impl Hunk {
    /// The first line replaced, how many are, and what takes their place.
    fn place(&self, lines: &Lines<'_>, from: usize) -> Option<(usize, usize, &[String])> {
        let find = |old: &[String]| {
            let old: Vec<&str> = old.iter().map(String::as_str).collect();
            let last_fit = lines.all.len().saturating_sub(old.len());
            lines.find(
                &old,
                if self.at_end {
                    from.max(last_fit)
                } else {
                    from
                },
            )
        };
        if let Some(start) = find(&self.old) {
            return Some((start, self.old.len(), &self.new));
        }
        // A last empty line may stand for the file's final line feed, or only part two hunks.
        let blank = [String::new()];
        let old = self.old.strip_suffix(&blank)?;
        Some((
            find(old)?,
            old.len(),
            self.new.strip_suffix(&blank).unwrap_or(&self.new),
        ))
    }

    fn has_lines(&self) -> bool {
        !self.old.is_empty() || !self.new.is_empty()
    }
}

fn header<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let value = line
        .strip_prefix("*** ")?
        .strip_prefix(name)?
        .strip_prefix(':')?;
    Some(value.trim())
}

fn added_text<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> String {
    let added = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('+')));
    added.flat_map(|line| [&line[1..], "\n"]).collect()
}

fn hunks<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    let mut hunk = Hunk::default();
    while let Some(line) =
        lines.next_if(|line| !line.starts_with("***") || line.trim() == END_OF_FILE)
    {
        if let Some(heading) = line.strip_prefix("@@") {
            if hunk.has_lines() {
                hunks.push(std::mem::take(&mut hunk));
            }
            if !heading.trim().is_empty() {
                hunk.headings
                    .push(heading.strip_prefix(' ').unwrap_or(heading).to_owned());
            }
        } else if line.starts_with("***") {
            hunk.at_end = true;
            hunks.push(std::mem::take(&mut hunk));
        } else if let Some(added) = line.strip_prefix('+') {
            hunk.new.push(added.to_owned());
        } else if let Some(removed) = line.strip_prefix('-') {
            hunk.old.push(removed.to_owned());
        } else if !line.is_empty() || hunk.has_lines() {
            let kept = line.strip_prefix(' ').unwrap_or(line);
            hunk.old.push(kept.to_owned());
            hunk.new.push(kept.to_owned());
        }
    }
    hunks.push(hunk);
    hunks
}
