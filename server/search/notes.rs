//! Ranks notes against typed text, by BM25 over SQLite's FTS5 with stemming and identifier parts.
//!
//! The index lives in memory and follows the set that it is asked about, note by changed note.
//! Typed text reaches FTS5 only as quoted words, so any text is a valid query.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::words::parts;
use crate::notes::{Note, NoteSet};

const SCHEMA: &str = "CREATE VIRTUAL TABLE notes USING fts5(title, anchors, summary, body,
    content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2')";
const QUERY: &str = "SELECT rowid, -bm25(notes, 8.0, 4.0, 3.0, 1.0) FROM notes WHERE notes MATCH ?";
const MAX_TERMS: usize = 48;
const STOP_WORDS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "did", "do", "does", "for", "from",
    "how", "i", "in", "is", "it", "of", "on", "or", "our", "should", "that", "the", "this", "to",
    "was", "we", "what", "when", "where", "which", "who", "why", "with",
];

pub(crate) type Ranking = Vec<(Arc<Note>, f64)>;

#[derive(Default)]
pub(crate) struct NoteIndex(Mutex<Option<Index>>);

struct Index {
    database: Connection,
    indexed: NoteSet,
    /// By row id, which is the note's address: it is unique for as long as we hold the note.
    rows: FxHashMap<i64, Arc<Note>>,
}

impl NoteIndex {
    /// Every note that has a word of the query, in no order. A higher score is a better match.
    pub(crate) fn search(&self, notes: &NoteSet, query: &str) -> Result<Ranking> {
        let mut guard = self.0.lock();
        // If anything fails, the next search starts afresh.
        let mut index = guard.take().map_or_else(Index::new, Ok)?;
        index.follow(notes)?;
        let terms = terms(query);
        let mut found = index.matches(&terms, "")?;
        if found.is_empty() {
            found = index.matches(&terms, "*")?;
        }
        *guard = Some(index);
        Ok(found)
    }
}

impl Index {
    fn new() -> Result<Self> {
        let database = Connection::open_in_memory()?;
        database.execute_batch(SCHEMA)?;
        Ok(Self {
            database,
            indexed: NoteSet::default(),
            rows: FxHashMap::default(),
        })
    }

    fn follow(&mut self, notes: &NoteSet) -> Result<()> {
        if self.indexed.is_same(notes) {
            return Ok(());
        }
        let rows: FxHashMap<i64, Arc<Note>> = notes
            .iter()
            .map(|note| (Arc::as_ptr(note) as i64, note.clone()))
            .collect();
        let mut added: Vec<_> = rows
            .iter()
            .filter(|(row, _)| !self.rows.contains_key(row))
            .collect();
        // FTS5 starts a new segment whenever a row id goes down.
        added.sort_unstable_by_key(|&(row, _)| row);
        let transaction = self.database.transaction()?;
        for row in self.rows.keys().filter(|row| !rows.contains_key(row)) {
            transaction
                .prepare_cached("DELETE FROM notes WHERE rowid = ?")?
                .execute([row])?;
        }
        for (row, note) in added {
            let [title, anchors, summary, body] = columns(note);
            let insert =
                "INSERT INTO notes (rowid, title, anchors, summary, body) VALUES (?, ?, ?, ?, ?)";
            transaction
                .prepare_cached(insert)?
                .execute((row, title, anchors, summary, body))?;
        }
        transaction.commit()?;
        (self.rows, self.indexed) = (rows, notes.clone());
        Ok(())
    }

    fn matches(&self, terms: &[String], suffix: &str) -> Result<Ranking> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let phrases: Vec<String> = terms
            .iter()
            .map(|term| format!("\"{term}\"{suffix}"))
            .collect();
        let mut statement = self.database.prepare_cached(QUERY)?;
        let rows = statement.query_map([phrases.join(" OR ")], |row| {
            Ok((self.rows[&row.get(0)?].clone(), row.get(1)?))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn columns(note: &Note) -> [String; 4] {
    let anchors = note
        .all_symbols()
        .chain(note.all_applies_to())
        .map(|it| it.value.as_str());
    let invariants = note.invariants.iter().map(|it| it.text.value.as_str());
    // Fields such as a host or a port are worth finding; a status or a date is in every note.
    let is_particular = |key: &str| {
        !crate::notes::vocabulary::NOTE_KEYS
            .iter()
            .any(|it| it.0 == key)
    };
    let fields = note
        .fields
        .iter()
        .filter(|it| it.key.span.start < note.body_start && is_particular(&it.key.value));
    [
        searchable(
            [note.id.as_str(), &note.title.value]
                .into_iter()
                .chain(note.tags.iter().map(String::as_str)),
        ),
        searchable(anchors),
        searchable(invariants.chain([note.summary.as_str()])),
        searchable(
            fields
                .map(|it| note.slice(it.value_span))
                .chain([note.body()]),
        ),
    ]
}

/// The words of some texts, with each identifier both in parts and whole: `Git Hub GitHub`.
fn searchable<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut words = String::new();
    for word in texts.flat_map(|text| text.split(|it: char| !it.is_alphanumeric())) {
        let is_compound = parts(word).nth(1).is_some();
        for part in parts(word).chain(is_compound.then_some(word)) {
            push_word(&mut words, part);
        }
    }
    words
}

/// Scripts that have no spaces are searched by character.
fn push_word(words: &mut String, word: &str) {
    for character in word.chars() {
        match character {
            '\u{3040}'..='\u{9fff}' => words.extend([' ', character, ' ']),
            _ => words.push(character),
        }
    }
    words.push(' ');
}

/// The words of a query; an identifier also counts as the phrase of its parts.
fn terms(query: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for written in query
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .take(MAX_TERMS * 4)
    {
        let words: Vec<&str> = parts(written).collect();
        let whole = (words.len() > 1).then(|| [words.join(" "), words.concat()]);
        for term in words
            .iter()
            .map(|it| (*it).to_owned())
            .chain(whole.into_iter().flatten())
        {
            let mut spaced = String::new();
            push_word(&mut spaced, &term.to_lowercase());
            let term = spaced.trim().to_owned();
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    }
    if terms
        .iter()
        .any(|term| !STOP_WORDS.contains(&term.as_str()))
    {
        terms.retain(|term| !STOP_WORDS.contains(&term.as_str()));
    }
    terms.truncate(MAX_TERMS);
    terms
}

/// Reciprocal rank fusion of rankings that are each sorted, best first.
pub(crate) fn fuse(rankings: [Ranking; 2]) -> Ranking {
    const DAMPING: f64 = 60.0;
    let mut fused: FxHashMap<String, (Arc<Note>, f64)> = FxHashMap::default();
    for (rank, (note, _)) in rankings
        .into_iter()
        .flat_map(|it| it.into_iter().enumerate())
    {
        fused.entry(note.key.clone()).or_insert((note, 0.0)).1 +=
            1.0 / (DAMPING + 1.0 + rank as f64);
    }
    fused.into_values().collect()
}
