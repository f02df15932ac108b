//! Turns text into hashed terms, and indexes the terms of one file by the unit that holds them.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use crate::graph::topology::units;
use crate::graph::{FileId, Graph, SymbolId};
use crate::search::words;

/// The hash of a word's stem, or of the stems of an identifier's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Term(u32);

impl Term {
    /// The term for exactly this text.
    pub(crate) fn verbatim(text: &str) -> Term {
        Term(xxh3_64(text.as_bytes()) as u32)
    }

    /// The term for these words as one identifier, however it is cased or joined.
    pub(crate) fn compound(parts: &[Term]) -> Term {
        let mix = |sum: u32, part: &Term| (sum.rotate_left(7) ^ part.0).wrapping_mul(0x9E37_79B1);
        Term(parts.iter().fold(0, mix))
    }
}

/// Remembers stems, since code repeats a small vocabulary.
#[derive(Default)]
pub(crate) struct Vocabulary(FxHashMap<u64, Term>);

impl Vocabulary {
    pub(crate) fn term(&mut self, word: &str) -> Term {
        *self.0.entry(xxh3_64(word.as_bytes())).or_insert_with(|| {
            // Identifiers leave out the accents that prose has.
            let plain: String = word.nfd().filter(|&it| !is_combining_mark(it)).collect();
            Term::verbatim(&Stemmer::create(Algorithm::English).stem(&plain.to_lowercase()))
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Appends the term of each part of each identifier, and of each identifier with several.
    pub(crate) fn append_terms(&mut self, text: &str, terms: &mut Vec<Term>) {
        for identifier in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
            let start = terms.len();
            terms.extend(words::parts(identifier).map(|part| self.term(part)));
            if terms.len() > start + 1 {
                terms.push(Term::compound(&terms[start..]));
            }
        }
    }

    pub(crate) fn parts(&mut self, text: &str) -> Vec<Term> {
        words::parts(text).map(|part| self.term(part)).collect()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Posting {
    pub term: Term,
    /// An index into [`FileTerms::units`].
    pub unit: u32,
    pub count: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Unit {
    pub definition: u32,
    /// How many terms it holds, leaving out the units within it.
    pub length: u32,
    pub name: Box<[Term]>,
    pub is_test: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct FileTerms {
    /// The version of the file; `None` if the text that was read had changed since.
    pub hash: Option<[u8; 32]>,
    pub path: Vec<Term>,
    pub units: Vec<Unit>,
    /// Sorted by term, then unit.
    postings: Vec<Posting>,
}

impl FileTerms {
    pub(crate) fn new(
        graph: &Graph,
        file: FileId,
        text: &str,
        vocabulary: &mut Vocabulary,
    ) -> Self {
        let facts = graph.facts(file);
        let mut indexed = Self {
            hash: Some(graph.source_file(file).hash)
                .filter(|hash| blake3::hash(text.as_bytes()) == *hash),
            ..Self::default()
        };
        let path = graph.path(file);
        vocabulary.append_terms(
            path.rsplit_once('.').map_or(path, |(stem, _)| stem),
            &mut indexed.path,
        );

        let mut unit_of_line = vec![None; facts.line_count() as usize + 1];
        for (index, _) in (0..)
            .zip(units(facts))
            .filter(|&(index, unit)| unit == Some(index))
        {
            let symbol = graph.symbol(SymbolId { file, index });
            let (first, last) = facts.lines_with_doc(symbol.definition);
            unit_of_line[first as usize..=last as usize].fill(Some(indexed.units.len() as u32));
            indexed.units.push(Unit {
                definition: index,
                length: 0,
                name: vocabulary.parts(symbol.name()).into(),
                is_test: symbol.is_test_code(),
            });
        }

        let (mut pairs, mut terms) = (Vec::new(), Vec::new());
        for (line, &unit) in text.split('\n').zip(&unit_of_line[1..]) {
            let Some(unit) = unit else { continue };
            vocabulary.append_terms(line, &mut terms);
            indexed.units[unit as usize].length += terms.len() as u32;
            pairs.extend(
                terms
                    .drain(..)
                    .map(|term| u64::from(term.0) << 32 | u64::from(unit)),
            );
        }
        pairs.sort_unstable();
        let posting = |run: &[u64]| Posting {
            term: Term((run[0] >> 32) as u32),
            unit: run[0] as u32,
            count: run.len() as u32,
        };
        indexed.postings = pairs.chunk_by(PartialEq::eq).map(posting).collect();
        indexed.postings.shrink_to_fit();
        indexed
    }

    pub(crate) fn postings(&self, term: Term) -> &[Posting] {
        let rest = &self.postings[self.postings.partition_point(|posting| posting.term < term)..];
        &rest[..rest
            .iter()
            .take_while(|posting| posting.term == term)
            .count()]
    }
}
