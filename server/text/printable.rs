//! Keeps users' text from giving orders to a terminal.

use std::borrow::Cow;

use serde::Serialize;

/// `text` with nothing left in it that a terminal would obey.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_command) {
        text.replace("\r\n", "\n")
            .replace(is_command, "\u{fffd}")
            .into()
    } else {
        text.into()
    }
}

/// One line of JSON that has every character, and none that a terminal would obey unescaped.
pub(crate) fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut line = String::new();
    for char in serde_json::to_string(value)?.chars() {
        if is_command(char) {
            line += &format!("\\u{:04x}", u32::from(char));
        } else {
            line.push(char);
        }
    }
    Ok(line + "\n")
}

fn is_command(char: char) -> bool {
    (char.is_control() && !matches!(char, '\n' | '\t'))
        || matches!(char, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
