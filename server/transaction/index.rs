//! The generated index of notes: plain Markdown links, which Obsidian and code hosts both follow.
//!
//! It holds no date and no count, and a note is one line in a fixed order, so that branches merge.

use anyhow::{Result, ensure};

use crate::files::Writer;
use crate::notes::{Kind, Note, NoteSet, Status, link_between, shorten};

pub(crate) const PATH: &str = crate::notes::layout::INDEX_PATH;
const HEAD: &str = include_str!("index.md");

pub(crate) fn write(writer: &Writer, notes: &NoteSet) -> Result<()> {
    let old = writer.read(PATH)?;
    ensure!(
        old.as_deref().is_none_or(is_generated),
        "{PATH}: was written by hand, so it is left alone\n  help: move it away to get a generated one"
    );
    let new = text(notes);
    if old.as_deref() != Some(new.as_bytes()) {
        writer.write(PATH, new)?;
    }
    Ok(())
}

pub(crate) fn exists(writer: &Writer) -> bool {
    writer
        .read(PATH)
        .ok()
        .flatten()
        .is_some_and(|bytes| is_generated(&bytes))
}

fn is_generated(bytes: &[u8]) -> bool {
    let marker = HEAD.lines().next().unwrap_or(HEAD);
    String::from_utf8_lossy(bytes).contains(marker)
}

fn text(notes: &NoteSet) -> String {
    let mut text = HEAD.replace("\r\n", "\n");
    // Another checkout would not have the folders outside this one.
    let own = || notes.iter().filter(|note| !note.is_external());
    for &kind in Kind::ALL {
        let mut listed: Vec<_> = own()
            .filter(|note| note.kind == kind && notes.governs(note))
            .collect();
        listed.sort_by_key(|note| !note.is_recurring());
        section(
            &mut text,
            heading(kind),
            listed.into_iter().map(|note| line(notes, note)),
        );
    }
    let retired = own().filter(|note| !notes.governs(note));
    section(
        &mut text,
        "No longer in force",
        retired.map(|note| line(notes, note)),
    );
    text
}

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Decision => "Decisions",
        Kind::Incident => "Incidents",
        Kind::Pattern => "Patterns",
        Kind::Entity => "Entities",
        Kind::Architecture => "Architecture",
        Kind::Invariant => "Invariants",
        Kind::Watchlist => "Watchlists",
    }
}

fn section(text: &mut String, heading: &str, lines: impl Iterator<Item = String>) {
    let lines: String = lines.collect();
    if !lines.is_empty() {
        text.push_str(&format!("\n## {heading}\n\n{lines}"));
    }
}

fn line(notes: &NoteSet, note: &Note) -> String {
    let status = notes.status(note);
    let mut marks = Vec::new();
    marks.extend((status != Status::Accepted).then(|| status.to_string()));
    marks.extend(note.recurrence_mark());
    marks.extend((note.is_blocking() && !status.is_retired()).then(|| "blocking".to_owned()));
    let marks = if marks.is_empty() {
        String::new()
    } else {
        format!(" ({})", marks.join(", "))
    };
    let summary = match note.summary.as_str() {
        summary if summary.is_empty() || status.is_retired() => String::new(),
        summary => format!(": {}", inert(&shorten(summary, 160))),
    };
    let link = link_between(PATH, &note.path);
    format!(
        "- [{} {}]({link}){marks}{summary}\n",
        inert(&note.label()),
        inert(&note.title.value)
    )
}

/// Text that opens no link or tag. Code spans stay, as all within them is text already.
fn inert(text: &str) -> String {
    let has_spans =
        text.matches('`').count().is_multiple_of(2) && !text.contains("``") && !text.contains('\\');
    let mut in_code = false;
    let mut escaped = String::new();
    for character in text.chars() {
        in_code ^= has_spans && character == '`';
        if !in_code
            && (matches!(character, '[' | ']' | '<' | '\\') || (character == '`' && !has_spans))
        {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
