//! Splits identifiers and prose into the words that searches match on.

/// The parts of every identifier in `text`, as written: `parseHTTPRequest_v2` gives
/// `parse`, `HTTP`, `Request`, `v2`. Anything but letters and digits separates parts.
pub(crate) fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (part, tail) = rest.split_at(part_len(rest));
        rest = tail;
        (!part.is_empty()).then_some(part)
    })
}

fn part_len(text: &str) -> usize {
    let mut chars = text.char_indices();
    let Some((mut previous_at, mut previous)) = chars.next() else {
        return 0;
    };
    for (at, c) in chars {
        if !c.is_alphanumeric() || (c.is_uppercase() && !previous.is_uppercase()) {
            return at;
        }
        // The last capital of an acronym starts the next word, unless this is a plural: `URLs`.
        if previous_at > 0 && previous.is_uppercase() && c.is_lowercase() {
            let plural = c == 's' && !text[at + 1..].starts_with(char::is_lowercase);
            return if plural { at + 1 } else { previous_at };
        }
        (previous_at, previous) = (at, c);
    }
    text.len()
}
