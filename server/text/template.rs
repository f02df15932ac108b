//! Fills in the texts that ship in the binary.

/// Replaces each `{{key}}` in one pass, so that a value is never taken for a key.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once("}}").and_then(|(key, rest)| {
            let (_, value) = values.iter().find(|(name, _)| *name == key.trim())?;
            Some([*value, rest])
        });
        filled.extend(known.unwrap_or(["{{", piece]));
    }
    filled
}
