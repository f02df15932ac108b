//! `note set`: what a user types for a key, checked and put in the shape that the key takes.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;
use serde_json::Value;

use super::link::{link, retire_predecessors, unlink};
use crate::notes::edit::{Draft, require_plain_id};
use crate::notes::vocabulary::{NOTE_KEYS, known_inverse, relation_name};
use crate::notes::{Format, Kind, Note, Severity, Status, today};
use crate::transaction::Transaction;
use crate::workspace::Snapshot;

const LIST_KEYS: &[&str] = &[
    "applies_to",
    "files",
    "paths",
    "symbols",
    "packages",
    "not_anchors",
    "repositories",
    "invariants",
    "tags",
    "aliases",
    "sources",
];

/// Set a key, such as status, title, symbols or one of your own
#[derive(Debug, clap::Args)]
pub(super) struct SetKey {
    pub note: String,
    pub key: String,
    /// Text, or `[...]` or `{...}` in YAML; several make a list
    #[arg(required = true, allow_negative_numbers = true)]
    pub value: Vec<String>,
    /// Add the values to the list
    #[arg(long, conflicts_with = "remove")]
    pub add: bool,
    /// Take the values out of the list
    #[arg(long)]
    pub remove: bool,
}

impl SetKey {
    pub(crate) fn stage(
        self,
        transaction: &mut Transaction,
        snapshot: &Snapshot,
    ) -> Result<Arc<Note>> {
        let key = spelt_our_way(&self.key);
        ensure!(!key.is_empty(), "the key is empty");
        if known_inverse(&relation_name(&key)).is_some() {
            return self.stage_links(transaction, &relation_name(&key));
        }
        let note = transaction.edit(&self.note, |draft, _| {
            if (self.add || self.remove) && key != "invariants" && LIST_KEYS.contains(&&*key) {
                draft.spell_out_list(&key)?;
            }
            if self.remove {
                let mut typed = self.value.iter();
                return typed.try_for_each(|it| remove(snapshot, draft, &key, it));
            }
            match value_of(snapshot, draft.note(), &key, &self.value)? {
                Value::Array(items) if self.add => {
                    items.iter().try_for_each(|it| draft.add(&key, it))
                }
                value if self.add => draft.add(&key, &value),
                value => draft.set(&key, &value),
            }
        })?;
        let is_rival = |other: &&Arc<Note>| key == "id" && other.key != note.key;
        if let Some(rival) = transaction.notes.namesakes(&note.id).find(is_rival) {
            bail!("the id `{}` is taken by {}", note.id, rival.path);
        }
        if key == "status" {
            retire_predecessors(transaction, &note)?;
        }
        Ok(note)
    }

    fn stage_links(&self, transaction: &mut Transaction, relation: &str) -> Result<Arc<Note>> {
        let mut note = transaction.notes.named(&self.note)?.clone();
        let key_of = |name| transaction.notes.meaning(name, &note.path);
        let listed: Vec<_> = self.value.iter().map(|it| key_of(it)).collect();
        let other = (note.edges())
            .find(|it| it.name == relation && !listed.contains(&key_of(&it.target.value)));
        if let Some(other) = other.filter(|_| !self.add && !self.remove) {
            bail!(
                "{}: already has `{relation} {}`\n  help: add to that with --add, or first take it out with --remove",
                note.path,
                other.target.value
            );
        }
        for target in &self.value {
            note = match self.remove {
                true => unlink(transaction, &note.key, relation, target)?,
                false => link(transaction, &note.key, relation, target)?,
            };
        }
        Ok(note)
    }
}

/// An item as it stands in the note, or else as it would have been added.
fn remove(snapshot: &Snapshot, draft: &mut Draft, key: &str, typed: &String) -> Result<()> {
    draft.remove(key, typed).or_else(|error| {
        match value_of(snapshot, draft.note(), key, std::slice::from_ref(typed)) {
            Ok(Value::Array(items)) if items.iter().all(Value::is_string) => {
                let mut items = items.iter().filter_map(Value::as_str);
                items.try_for_each(|it| draft.remove(key, it))
            }
            _ => Err(error),
        }
    })
}

/// One of our keys in our spelling, or any other as it was typed.
fn spelt_our_way(typed: &str) -> String {
    let key = typed.trim().to_lowercase().replace('-', "_");
    let ours = NOTE_KEYS.iter().map(|&(key, _)| key);
    let mut known = ours.chain(LIST_KEYS.iter().copied());
    let is_singular = matches!(key.as_str(), "symbol" | "invariant" | "tag");
    let found = known.find(|it| *it == key || (is_singular && it.starts_with(&key)));
    found.unwrap_or(typed.trim()).to_owned()
}

pub(super) fn value_of(
    snapshot: &Snapshot,
    note: &Note,
    key: &str,
    typed: &[String],
) -> Result<Value> {
    if let "title" | "summary" = key {
        return Ok(typed.join(" ").into());
    }
    let mut words: Vec<&str> = typed.iter().map(String::as_str).collect();
    if key == "tags" && !words.iter().any(|it| is_structured(it)) {
        words = words
            .iter()
            .flat_map(|it| it.split(','))
            .map(str::trim)
            .collect();
    }
    let values = words
        .into_iter()
        .map(|text| one_value(snapshot, note, key, text));
    let mut values = values.collect::<Result<Vec<_>>>()?;
    Ok(match values.as_slice() {
        [only] if only.is_array() || !LIST_KEYS.contains(&key) => values.remove(0),
        _ => values.into(),
    })
}

fn one_value(snapshot: &Snapshot, note: &Note, key: &str, text: &str) -> Result<Value> {
    Ok(match (key, text) {
        ("id", _) => require_plain_id(text).map(|()| text.into())?,
        ("date" | "reviewed" | "updated", "today") => today().to_string().into(),
        ("date" | "reviewed", _) => {
            let date = text.parse::<Date>().ok();
            let date =
                date.with_context(|| format!("`{key}` takes YYYY-MM-DD or `today`, not `{text}`"))?;
            date.to_string().into()
        }
        ("recurrences", _) => {
            let count = text.parse::<u32>().ok();
            count
                .with_context(|| format!("`{key}` takes a number, not `{text}`"))?
                .into()
        }
        ("kind", _) => text.parse::<Kind>()?.as_str().into(),
        ("enforcement", _) => text.parse::<Severity>()?.as_str().into(),
        ("status", _) => status_word(note, text)?.into(),
        _ if is_structured(text) => {
            serde_saphyr::from_str(text).with_context(|| format!("`{text}` is not valid YAML"))?
        }
        ("invariants", _) if is_meant_as_rule(text) => {
            anyhow::bail!(
                "`{text}` would be stored as prose and check nothing\n  help: write a rule as `{{rule: SENTENCE, KEY: VALUE}}`"
            )
        }
        ("symbols", _) => lasting_name(snapshot, text).into(),
        (_, "true" | "false") => (text == "true").into(),
        _ => {
            let number = text.parse::<i64>().ok().filter(|it| it.to_string() == text);
            number.map_or_else(|| text.into(), Value::from)
        }
    })
}

fn is_meant_as_rule(text: &str) -> bool {
    let has_key = |kind: &crate::notes::RuleKind| {
        let key = format!("{}:", kind.as_str());
        text.starts_with(&key) || (key.contains('_') && text.contains(&key))
    };
    text.trim_start().starts_with('{') || crate::notes::RuleKind::ALL.iter().any(has_key)
}

fn is_structured(text: &str) -> bool {
    text.starts_with(['[', '{']) && text.ends_with([']', '}']) && !text.starts_with("[[")
}

fn status_word(note: &Note, word: &str) -> Result<String> {
    Ok(match note.format {
        // Its statuses are free text.
        Format::Akatsuki => word.to_owned(),
        Format::Bathynaut if Status::parse(word) == Some(Status::Accepted) && word != "stale" => {
            "active".to_owned()
        }
        _ => word.parse::<Status>().map(|_| word.to_lowercase())?,
    })
}

/// `path:line` would name other code after the next edit.
fn lasting_name(snapshot: &Snapshot, written: &str) -> String {
    let by_line = written
        .rsplit_once(':')
        .is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let found = by_line
        .then(|| snapshot.graph().find(written).pop())
        .flatten();
    let symbol = found.map(|id| snapshot.graph().symbol(id));
    symbol.map_or(written.to_owned(), |symbol| {
        format!("{}#{}", symbol.path, symbol.qualified_name())
    })
}
