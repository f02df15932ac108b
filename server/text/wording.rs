//! Counts, lists and quotations, cut down to a line.

/// The most characters of a line of source that are quoted.
const QUOTED: usize = 100;

/// `1 caller`, `2 callers`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` on one line of at most `limit` characters.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(word);
        if let Some((end, _)) = line.char_indices().nth(limit) {
            line.replace_range(end.., "…");
            break;
        }
    }
    line
}

/// The first few of some names, and how many more there are.
pub(crate) fn some_of(names: &[impl AsRef<str>], shown: usize) -> String {
    let first: Vec<_> = names.iter().take(shown).map(AsRef::as_ref).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// The line that holds an offset or, if that is long, the part of it around the offset.
pub(crate) fn line_around(text: &str, offset: usize) -> String {
    let Some((before, after)) = text.split_at_checked(offset) else {
        return String::new();
    };
    let near = &before[before.ceil_char_boundary(offset.saturating_sub(2 * QUOTED))..];
    let near = near.rsplit('\n').next().unwrap_or_default().trim_start();
    let kept = &near[near.ceil_char_boundary(near.len().saturating_sub(QUOTED * 2 / 3))..];
    let cut = if kept.len() < near.len() { "…" } else { "" };
    let after = after[..after.floor_char_boundary(4 * QUOTED)]
        .lines()
        .next();
    one_line(&format!("{cut}{kept}{}", after.unwrap_or_default()), QUOTED)
}
