//! Completion in notes: keys, their values, symbols, paths, relations and the ids of other notes.

mod context;
mod paths;
mod symbols;

use self::context::{Context, Slot, context, holds_keys, unused_keys};
use crate::files::paths::parent;
use crate::notes::vocabulary::{INVARIANT_KEYS, RELATIONS, known_inverse};
use crate::notes::{Drift, Kind, Markup, Severity, Status};
use crate::syntax::{self, Span};
use crate::workspace::Snapshot;

/// The editor asks again as the user types on, so the best few are enough.
const MOST: usize = 50;
/// In prose, fewer letters than this are too likely to start an ordinary sentence.
const RELATION_LETTERS: usize = 3;

#[derive(Debug)]
pub(crate) struct Completions {
    /// What each item replaces.
    pub span: Span,
    /// The part of that which lies before the cursor.
    pub typed: String,
    /// Best first.
    pub items: Vec<Completion>,
}

#[derive(Debug)]
pub(crate) struct Completion {
    pub label: String,
    pub detail: String,
    pub text: String,
    pub kind: CompletionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompletionKind {
    Key,
    Value,
    Note,
    File,
    Folder,
    Symbol(syntax::Kind),
}

/// `None` outside notes, and where nothing can be completed.
pub(crate) fn complete(snapshot: &Snapshot, path: &str, offset: u32) -> Option<Completions> {
    let document = snapshot
        .document(path)
        .filter(|_| snapshot.notes().is_note_path(path))?;
    let text = document.text();
    let (before, after) = text.split_at_checked(offset as usize)?;
    let Context { slot, typed } = context(Markup::of(path)?, before)?;
    let mut items = match slot {
        Slot::Key { under: None } => keys(unused_keys(text), typed),
        Slot::Key {
            under: Some("invariants"),
        } => keys(INVARIANT_KEYS, typed),
        Slot::Key {
            under: Some("edges"),
        } => relations(typed, ": "),
        Slot::Key { .. } => Vec::new(),
        Slot::Value {
            key,
            under,
            is_quoted,
        } => {
            let mut items = values(snapshot, path, text, key, under, typed);
            items
                .iter_mut()
                .filter(|_| !is_quoted)
                .for_each(quote_if_needed);
            items
        }
        Slot::WikiLink => closed(notes(snapshot, path, typed), "]]", after),
        Slot::LinkTarget => paths::complete(snapshot, parent(path), typed),
        Slot::CodeSpan if typed.contains('/') && !typed.contains('#') => {
            paths::complete(snapshot, "", typed)
        }
        Slot::CodeSpan if typed.is_empty() => Vec::new(),
        Slot::CodeSpan => closed(
            symbols::complete(snapshot, text, typed, symbols::Style::Mention),
            "`",
            after,
        ),
        Slot::Relation if (1..RELATION_LETTERS).contains(&typed.len()) => Vec::new(),
        Slot::Relation => relations(typed, ":: "),
    };
    items.truncate(MOST);
    let span = Span::new(before.len() - typed.len(), before.len());
    (!items.is_empty()).then(|| Completions {
        span,
        typed: typed.to_owned(),
        items,
    })
}

/// Reads the names of all symbols ahead of the first completion, if `path` is a note.
pub(crate) fn prepare_completion(snapshot: &Snapshot, path: &str) {
    if snapshot.notes().is_note_path(path) {
        symbols::names(snapshot);
    }
}

fn values(
    snapshot: &Snapshot,
    path: &str,
    text: &str,
    key: &str,
    under: Option<&str>,
    typed: &str,
) -> Vec<Completion> {
    let symbols = || symbols::complete(snapshot, text, typed, symbols::Style::Anchor);
    let paths = || paths::complete_glob(snapshot, typed);
    match key {
        "kind" => words(Kind::ALL, typed),
        "status" => words(Status::ALL, typed),
        "severity" | "enforcement" => words(Severity::ALL, typed),
        "drift" => words(Drift::ALL, typed),
        "applies_to" | "files" | "forbid_import" | "only_import" | "layers" | "require_file"
        | "same_value" | "changes_with" => paths(),
        "symbols" | "must_call" if typed.contains('/') && !typed.contains('#') => {
            paths::complete(snapshot, "", typed)
        }
        "symbols" | "must_call" => symbols(),
        "only_called_by" => paths().into_iter().chain(symbols()).collect(),
        _ if under == Some("edges") || known_inverse(key).is_some() => notes(snapshot, path, typed),
        _ => Vec::new(),
    }
}

fn keys<'k>(
    keys: impl IntoIterator<Item = &'k (&'k str, &'k str)>,
    typed: &str,
) -> Vec<Completion> {
    let matching = keys.into_iter().filter(|(key, _)| key.starts_with(typed));
    let text = |key| format!("{key}:{}", if holds_keys(key) { "" } else { " " });
    matching
        .map(|&(key, help)| Completion::new(key, help, text(key), CompletionKind::Key))
        .collect()
}

fn words(words: &[impl ToString], typed: &str) -> Vec<Completion> {
    let typed = typed.to_lowercase();
    let matching = words
        .iter()
        .map(ToString::to_string)
        .filter(|word| word.starts_with(&typed));
    matching
        .map(|word| Completion::new(&word, "", word.clone(), CompletionKind::Value))
        .collect()
}

fn relations(typed: &str, separator: &str) -> Vec<Completion> {
    let mut pairs: Vec<_> = RELATIONS
        .iter()
        .flat_map(|&(there, back)| [(there, back), (back, there)])
        .collect();
    pairs.dedup();
    let item = |(name, inverse)| {
        Completion::new(
            name,
            &format!("inverse: {inverse}"),
            format!("{name}{separator}"),
            CompletionKind::Key,
        )
    };
    pairs
        .into_iter()
        .filter(|(name, _)| name.starts_with(typed))
        .map(item)
        .collect()
}

/// Other notes, by id and then by title; those in force and those nearby first.
fn notes(snapshot: &Snapshot, path: &str, typed: &str) -> Vec<Completion> {
    let (notes, typed) = (snapshot.notes(), typed.to_lowercase());
    let others = notes.iter().filter(|note| note.key != path);
    let mut found: Vec<_> = others
        .filter_map(|note| {
            let texts = [&note.id, &note.label(), &note.title.value];
            let closeness = texts
                .iter()
                .filter_map(|text| text.to_lowercase().find(&typed))
                .min()?;
            Some((
                (
                    closeness > 0,
                    note.status.is_retired(),
                    parent(&note.path) != parent(path),
                ),
                note,
            ))
        })
        .collect();
    found.sort_by_key(|&(rank, _)| rank);
    let item = |(_, note): &(_, &std::sync::Arc<crate::notes::Note>)| {
        let is_meant = notes
            .resolve(&note.id, path)
            .found()
            .is_some_and(|meant| meant.key == note.key);
        let name = if is_meant { &note.id } else { &note.key };
        Completion::new(name, &note.title.value, name.clone(), CompletionKind::Note)
    };
    found.iter().take(MOST).map(item).collect()
}

/// Ends each item with `closer`, unless the editor has already put it after the cursor.
fn closed(mut items: Vec<Completion>, closer: &str, after: &str) -> Vec<Completion> {
    if !after.starts_with(closer) {
        items.iter_mut().for_each(|item| item.text.push_str(closer));
    }
    items
}

/// Quotes what YAML would misread in a list, such as `app/[id]/page.tsx` or `**`.
fn quote_if_needed(item: &mut Completion) {
    let is_plain = item
        .text
        .starts_with(|it: char| it.is_alphanumeric() || matches!(it, '.' | '_'))
        && !item.text.contains(['[', ']', '{', '}', ',', ' ', ':']);
    if !is_plain {
        item.text = serde_json::Value::from(item.text.as_str()).to_string();
    }
}

impl Completion {
    fn new(label: &str, detail: &str, text: String, kind: CompletionKind) -> Self {
        Self {
            label: label.to_owned(),
            detail: detail.to_owned(),
            text,
            kind,
        }
    }
}
