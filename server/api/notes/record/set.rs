//! `note set`: what a user types for a key, checked and put in the shape that the key takes.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::link::{link, retire_predecessors};
use crate::api::notes::sitting::Sitting;
use crate::notes::vocabulary::{known_inverse, relation_name};
use crate::notes::{Format, Kind, Note, Severity, Status, today};

const LIST_KEYS: &[&str] = &[
    "applies_to",
    "files",
    "paths",
    "symbols",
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
    pub fn stage(self, sitting: &mut Sitting) -> Result<Arc<Note>> {
        let key = match self.key.trim().to_lowercase().replace('-', "_").as_str() {
            "symbol" | "invariant" | "tag" => format!("{}s", self.key.trim().to_lowercase()),
            known
                if LIST_KEYS.contains(&known)
                    || ["status", "kind", "enforcement"].contains(&known) =>
            {
                known.to_owned()
            }
            _ => self.key.trim().to_owned(),
        };
        ensure!(!key.is_empty(), "the key is empty");
        if known_inverse(&relation_name(&key)).is_some() && !self.remove {
            let linked = self
                .value
                .iter()
                .map(|target| link(sitting, &self.note, &relation_name(&key), target));
            return linked
                .collect::<Result<Vec<_>>>()?
                .pop()
                .context("there is no value");
        }
        let note = sitting.edit(&self.note, |draft, _| {
            let value = value_of(draft.note(), &key, &self.value)?;
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(&value), Vec::as_slice);
            match (self.add, self.remove) {
                (true, _) => items.iter().try_for_each(|item| draft.add(&key, item)),
                (_, true) => self
                    .value
                    .iter()
                    .try_for_each(|item| draft.remove(&key, item)),
                _ => draft.set(&key, &value),
            }
        })?;
        let rival = sitting
            .notes
            .namesakes(&note.id)
            .find(|other| other.key != note.key);
        if let Some(rival) = rival.filter(|_| key.eq_ignore_ascii_case("id")) {
            bail!("the id `{}` is taken by {}", note.id, rival.path);
        }
        if key == "status" {
            retire_predecessors(sitting, &note)?;
        }
        Ok(note)
    }
}

pub(super) fn value_of(note: &Note, key: &str, typed: &[String]) -> Result<Value> {
    let one = |text: &String| -> Result<Value> {
        let is_structured =
            text.starts_with(['[', '{']) && text.ends_with([']', '}']) && !text.starts_with("[[");
        let number = text
            .parse::<i64>()
            .ok()
            .filter(|number| number.to_string() == *text);
        Ok(match (key, text.as_str()) {
            ("title" | "summary" | "id", _) => text.as_str().into(),
            _ if is_structured => serde_saphyr::from_str(text)
                .with_context(|| format!("`{text}` is not valid YAML"))?,
            ("date" | "reviewed" | "updated", "today") => today().to_string().into(),
            ("kind", _) => text.parse::<Kind>()?.as_str().into(),
            ("enforcement", _) => text.parse::<Severity>()?.as_str().into(),
            ("status", _) => status_word(note, text)?.into(),
            (_, "true" | "false") => (text == "true").into(),
            _ => number.map_or_else(|| text.as_str().into(), Value::from),
        })
    };
    if let "title" | "summary" = key {
        return one(&typed.join(" "));
    }
    let mut values = typed.iter().map(one).collect::<Result<Vec<_>>>()?;
    Ok(match values.as_slice() {
        [only] if only.is_array() || !LIST_KEYS.contains(&key) => values.remove(0),
        _ => values.into(),
    })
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
