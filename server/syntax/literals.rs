//! One spelling for strings and numbers that formatters spell in several ways.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What the letters before a string's quote say.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefix {
    is_raw: bool,
    is_format: bool,
    /// A letter that changes the value's type, such as Python's `b` or C's `L`.
    kind: Option<u8>,
}

impl Prefix {
    pub(crate) fn meaningful(self) -> Option<u8> {
        self.kind
    }
}

/// Splits a string literal into its prefix and the range between its quotes.
pub(crate) fn open(literal: &str, is_raw: bool) -> (Prefix, Range<usize>) {
    let quoted = literal.trim_start_matches(|it: char| it.is_ascii_alphanumeric());
    let letters = &literal.as_bytes()[..literal.len() - quoted.len()];
    let has = |letter: u8| letters.iter().any(|it| it.eq_ignore_ascii_case(&letter));
    let prefix = Prefix {
        is_raw: is_raw || has(b'r'),
        is_format: has(b'f') || has(b't'),
        kind: letters
            .iter()
            .map(u8::to_ascii_lowercase)
            .find(|it| !b"rfu".contains(it)),
    };
    let is_triple =
        quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let quote = match () {
        () if is_triple => 3,
        () => usize::from(quoted.len() >= 2 && quoted.starts_with(['"', '\''])),
    };
    (prefix, letters.len() + quote..literal.len() - quote)
}

/// Writes a string's text so that the choice of quotes and the case of escapes leave no trace.
pub(crate) fn write_content(text: &str, prefix: Prefix, out: &mut Vec<u8>) {
    let mut rest = text.as_bytes();
    while let Some(at) = rest.iter().position(|byte| b"\\\r{}".contains(byte)) {
        out.extend_from_slice(&rest[..at]);
        rest = &rest[at..];
        let taken = match *rest {
            [b'\r', ..] => 1,
            [b'\\', ..] if prefix.is_raw => {
                out.extend(b"\\\\");
                1
            }
            [b'\\', quote @ (b'"' | b'\''), ..] => {
                out.push(quote);
                2
            }
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', letter, ..] => write_escape(letter, &rest[2..], out),
            [brace, twin, ..] if prefix.is_format && brace == twin => {
                out.push(brace);
                2
            }
            _ => {
                out.push(rest[0]);
                1
            }
        };
        rest = &rest[taken..];
    }
    out.extend_from_slice(rest);
}

/// Writes an escape with its digits or character name in lower case, and says how long it was.
fn write_escape(letter: u8, after: &[u8], out: &mut Vec<u8>) -> usize {
    let digits = |most: usize| {
        after
            .iter()
            .take(most)
            .take_while(|it| it.is_ascii_hexdigit())
            .count()
    };
    let length = match letter {
        b'x' => digits(2),
        b'u' => digits(4),
        b'U' => digits(8),
        b'N' if after.starts_with(b"{") => after
            .iter()
            .take(100)
            .position(|&it| it == b'}')
            .map_or(0, |at| at + 1),
        _ => 0,
    };
    out.extend([b'\\', letter]);
    out.extend(after[..length].iter().map(u8::to_ascii_lowercase));
    2 + length
}

pub(crate) fn docstring(literal: &str) -> String {
    let (prefix, content) = open(literal, false);
    let mut text = Vec::new();
    write_content(literal.get(content).unwrap_or_default(), prefix, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// C's text without its comments, and without white space and line continuations outside quotes.
pub(crate) fn letters(text: &str) -> String {
    static LAYOUT: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
        Regex::new(&format!(r"({quoted})|//[^\n]*|/\*(?s:.*?)\*/|[ \t\r\n\\]+"))
            .expect("a valid pattern")
    });
    // Adjacent strings are one.
    LAYOUT.replace_all(text, "$1").replace("\"\"", "")
}

/// The first line, and the others without the indentation that they share.
pub(crate) fn dedented(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let rest = || text.trim_end().lines().skip(1);
    let shared = rest()
        .filter(|it| !it.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let lines = rest().map(|line| &line[shared.min(indent(line))..]);
    text.lines()
        .take(1)
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

pub(crate) fn anagram(text: &str) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// `1E+3`, `1e3` and `1000.` are one number; `1000` is that one only where every number is a double.
pub(crate) fn number(literal: &str, is_always_double: bool) -> String {
    let lower = literal.to_ascii_lowercase().replace('_', "");
    let digits = lower.trim_end_matches(['j', 'i']);
    let is_fraction = digits.contains(['.', 'e']) && !digits.starts_with("0x");
    let is_legacy_octal = digits.len() > 1 && digits.starts_with('0') && !is_fraction;
    match digits.parse::<f64>() {
        Ok(value) if (is_fraction || is_always_double) && !is_legacy_octal => {
            format!("{value:e}{}", &lower[digits.len()..])
        }
        _ => lower,
    }
}
