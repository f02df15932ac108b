//! BERT's uncased tokenizer: text to the ids of its word pieces.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const UNKNOWN: usize = 100;
const START: usize = 101;
const END: usize = 102;
const MAX_WORD_BYTES: usize = 100;

pub(super) struct WordPieces(FxHashMap<String, usize>);

impl WordPieces {
    /// `vocabulary` has a piece to a line.
    pub(crate) fn new(vocabulary: &str) -> Self {
        Self(vocabulary.lines().map(str::to_owned).zip(0..).collect())
    }

    pub(crate) fn encode(&self, text: &str, max_pieces: usize) -> Vec<usize> {
        let mut spaced = String::new();
        for character in text
            .to_lowercase()
            .nfd()
            .filter(|&it| !is_combining_mark(it))
        {
            let stands_alone =
                !character.is_alphanumeric() || ('\u{3400}'..='\u{9fff}').contains(&character);
            if stands_alone {
                spaced.extend([' ', character, ' ']);
            } else {
                spaced.push(character);
            }
        }
        let pieces = spaced
            .split_whitespace()
            .flat_map(|word| self.split(word).unwrap_or_else(|| vec![UNKNOWN]));
        [START]
            .into_iter()
            .chain(pieces.take(max_pieces - 2))
            .chain([END])
            .collect()
    }

    /// The longest known piece, again and again; those inside a word are marked `##`.
    fn split(&self, word: &str) -> Option<Vec<usize>> {
        let (mut pieces, mut rest) = (
            Vec::new(),
            Some(word).filter(|it| it.len() <= MAX_WORD_BYTES)?,
        );
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut ends = (1..=rest.len())
                .rev()
                .filter(|&end| rest.is_char_boundary(end));
            let (end, &id) =
                ends.find_map(|end| Some((end, self.0.get(&format!("{mark}{}", &rest[..end]))?)))?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}
