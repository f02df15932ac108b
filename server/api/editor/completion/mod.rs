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
    /// What has been typed of the items, up to the cursor.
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
    /// What it replaces.
    pub span: Span,
    /// Whether there is more to suggest once it is accepted: a key's values, or a folder's files.
    pub leads_on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// A space was typed, which in a sentence asks for nothing.
    Space,
    Other,
}

/// What the value of a key is chosen from.
enum Values {
    Words(Vec<String>),
    Paths,
    Symbols,
    PathsAndSymbols,
    Notes,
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
pub(crate) fn complete(
    snapshot: &Snapshot,
    path: &str,
    offset: u32,
    trigger: Trigger,
) -> Option<Completions> {
    let document = snapshot
        .document(path)
        .filter(|_| snapshot.notes().is_note_path(path))?;
    let text = document.text();
    let (before, after) = text.split_at_checked(offset as usize)?;
    let context = context(Markup::of(path)?, before)?;
    let rest = context.rest(after);
    let (Context { slot, typed }, after) = (context, &after[rest.len()..]);
    if trigger == Trigger::Space && !matches!(slot, Slot::Value { .. } | Slot::WikiLink) {
        return None;
    }
    let start = before.len() - typed.len();
    let mut items = match slot {
        Slot::Key { under: None } => keys(unused_keys(&[&text[..start], after].concat()), typed),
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
            let mut items = values(snapshot, path, text, Values::of(key, under)?, typed);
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
    let ends_line = after.lines().next().is_none_or(|it| it.trim().is_empty());
    for item in &mut items {
        // A step of a path leaves the steps after it.
        let end = match item.kind {
            CompletionKind::Folder if item.text.ends_with('/') => rest.find('/').map(|at| at + 1),
            CompletionKind::File => rest.find('#'),
            _ => None,
        };
        item.span = Span::new(start, before.len() + end.unwrap_or(rest.len()));
        item.leads_on = match (item.kind, &slot) {
            (CompletionKind::Key, &Slot::Key { under }) => {
                ends_line && Values::of(&item.label, under).is_some()
            }
            (CompletionKind::Folder, _) => end.is_none() && item.text.ends_with('/'),
            _ => false,
        };
    }
    (!items.is_empty()).then(|| Completions {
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

impl Values {
    /// `None` for a key that takes free text, or more keys.
    fn of(key: &str, under: Option<&str>) -> Option<Self> {
        fn words(words: &[impl ToString]) -> Values {
            Values::Words(words.iter().map(ToString::to_string).collect())
        }
        Some(match key {
            "kind" => words(Kind::ALL),
            "status" => words(Status::ALL),
            "severity" | "enforcement" => words(Severity::ALL),
            "drift" => words(Drift::ALL),
            "applies_to" | "files" | "forbid_import" | "only_import" | "layers"
            | "require_file" | "same_value" | "changes_with" => Self::Paths,
            "symbols" | "must_call" => Self::Symbols,
            "only_called_by" => Self::PathsAndSymbols,
            _ if under == Some("edges") || known_inverse(key).is_some() => Self::Notes,
            _ => return None,
        })
    }
}

fn values(
    snapshot: &Snapshot,
    path: &str,
    text: &str,
    values: Values,
    typed: &str,
) -> Vec<Completion> {
    let symbols = || symbols::complete(snapshot, text, typed, symbols::Style::Anchor);
    let paths = || paths::complete_glob(snapshot, typed);
    match values {
        Values::Words(all) => words(&all, typed),
        Values::Paths => paths(),
        Values::Symbols if typed.contains('/') && !typed.contains('#') => {
            paths::complete(snapshot, "", typed)
        }
        Values::Symbols => symbols(),
        Values::PathsAndSymbols => paths().into_iter().chain(symbols()).collect(),
        Values::Notes => notes(snapshot, path, typed),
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

fn words(words: &[String], typed: &str) -> Vec<Completion> {
    let typed = typed.to_lowercase();
    let matching = words.iter().filter(|word| word.starts_with(&typed));
    matching
        .map(|word| Completion::new(word, "", word.clone(), CompletionKind::Value))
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
            span: Span::default(),
            leads_on: false,
        }
    }
}
