//! Finds a run of lines in a text as clients do: exactly if possible, then ever more loosely.

use std::borrow::Cow;
use std::cell::OnceCell;

type Spelling = fn(&str) -> Cow<'_, str>;

/// What is compared of each line, strictest first.
const SPELLINGS: [Spelling; 4] = [
    |line| line.into(),
    |line| line.trim_end().into(),
    |line| line.trim().into(),
    |line| line.trim().chars().map(plain_punctuation).collect(),
];

pub(crate) struct Lines<'a> {
    pub all: Vec<&'a str>,
    joined: [OnceCell<Joined>; SPELLINGS.len()],
}

/// Lines with a line feed on either side of each, so that a substring search finds whole lines in
/// linear time.
struct Joined {
    text: String,
    /// The offset of the line feed before each line.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            all: text.lines().collect(),
            joined: Default::default(),
        }
    }

    /// The index of the first line, at or after `from`, where `wanted` begins.
    pub(crate) fn find(&self, wanted: &[&str], from: usize) -> Option<usize> {
        SPELLINGS
            .iter()
            .zip(&self.joined)
            .find_map(|(&spelling, joined)| {
                let joined = joined.get_or_init(|| Joined::new(&self.all, spelling));
                let start = *joined.starts.get(from)?;
                let offset = joined.text[start..].find(&Joined::new(wanted, spelling).text)?;
                joined.starts.binary_search(&(start + offset)).ok()
            })
    }
}

impl Joined {
    fn new(lines: &[&str], spelling: Spelling) -> Self {
        let mut joined = Self {
            text: "\n".to_owned(),
            starts: Vec::with_capacity(lines.len()),
        };
        for line in lines {
            joined.starts.push(joined.text.len() - 1);
            joined.text.push_str(&spelling(line));
            joined.text.push('\n');
        }
        joined
    }
}

fn plain_punctuation(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}
