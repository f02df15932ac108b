//! Makes YAML of a header that lacks quotes: `title: Cause: a race`, `- **/*.py`, `- !tests/**`.
//!
//! Only where one meaning is possible. The masked text is for the parser; values are still taken
//! from the text as written.

use super::text::squash;

/// The keys under which an unquoted `a: b` could be a map that lacks its line break.
const STRUCTURED_KEYS: &[&str] = &[
    "edges",
    "relations",
    "invariants",
    "services",
    "appliesto",
    "symbols",
    "kind",
    "id",
];

/// Blanks out, byte for byte, the characters that should have been in quotes.
pub(super) fn mask_unquoted(written: &str) -> String {
    let mut masked = String::with_capacity(written.len());
    let mut block_indent = None;
    for line in written.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        if block_indent.is_some_and(|block| indent > block || line.trim().is_empty()) {
            masked.push_str(line);
            continue;
        }
        let item = line.trim_start().trim_start_matches("- ").trim_start();
        let (key, value) = match item.split_once(": ") {
            Some((key, value)) if key.chars().all(is_key_character) => (key, value.trim_start()),
            _ => ("", item),
        };
        masked.push_str(&line[..line.len() - value.len()]);
        block_indent = value.starts_with(['|', '>']).then_some(
            line.len() - item.len() - usize::from(key.is_empty() && item.len() < line.len()),
        );
        let is_value = !key.is_empty() || line.trim_start().starts_with("- ");
        let is_prose = match key {
            "" => is_value && value.matches(": ").count() > 1,
            // `status: superseded (was: amended)`.
            _ if squash(key) == "status" => value
                .find('(')
                .zip(value.find(": "))
                .is_some_and(|(bracket, colon)| bracket < colon),
            _ => !STRUCTURED_KEYS.contains(&squash(key).as_str()),
        };
        masked.push_str(&mask_value(value, is_value, is_prose));
    }
    masked
}

fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn mask_value(value: &str, is_value: bool, is_prose: bool) -> String {
    let is_glob = value.starts_with(['*', '!']) && value.contains(['/', '.']);
    // A Markdown link, or a template's placeholder that holds one.
    let has_link =
        value.starts_with(['[', '{']) && value.contains("](") && !value.contains(['"', '\'']);
    // `[ADR-1] Use X`, `"Fast" is not enough`, `**Bold** words`.
    let closing = [('[', ']'), ('"', '"'), ('\'', '\''), ('*', '*')]
        .into_iter()
        .find(|&(it, _)| value.starts_with(it));
    let after = closing.and_then(|(_, closing)| value[1..].rsplit_once(closing));
    let goes_on = after.is_some_and(|(_, rest)| {
        rest.contains(char::is_alphanumeric) && !rest.trim_start().starts_with('#')
    });
    if is_value && (is_glob || has_link || (is_prose && goes_on) || value.starts_with(['`', '@'])) {
        format!("_{}", value[1..].replace(": ", "_ "))
    } else if is_prose && !value.starts_with(['"', '\'', '|', '>', '[', '{']) {
        value.replace(": ", "_ ")
    } else {
        value.to_owned()
    }
}
