//! The `record` tool: the note commands as one flat request, which every client can describe.

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::set::SetKey;
use super::{Change, NewNote, Recurrence};
use crate::api::Question;
use crate::api::notes::Recorded;
use crate::workspace::Snapshot;

/// Write a note. new: title, summary, anchors. The others take note, and set: key, value;
/// append, replace: text, section; link: relation, target; recur: text
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Record {
    action: Action,
    note: Option<String>,
    title: Option<String>,
    kind: Option<String>,
    status: Option<String>,
    summary: Option<String>,
    text: Option<String>,
    symbols: Vec<String>,
    applies_to: Vec<String>,
    /// Sentences, or `{rule: SENTENCE, KEY: VALUE}` with forbid_/require_pattern, forbid_/require_text,
    /// forbid_/only_import, layers, no_cycles, names, require_file, same_value, changes_with,
    /// only_called_by, must_call
    invariants: Vec<String>,
    enforcement: Option<String>,
    tags: Vec<String>,
    supersedes: Vec<String>,
    key: Option<String>,
    value: Vec<String>,
    add: bool,
    remove: bool,
    section: Option<String>,
    correction: bool,
    relation: Option<String>,
    target: Option<String>,
    source_of_truth: Option<String>,
    broken_invariant: Option<String>,
    why_fixes_failed: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    #[default]
    New,
    Set,
    Append,
    Replace,
    Link,
    Recur,
}

impl Question for Record {
    type Answer = Recorded;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<Recorded> {
        self.change()?.make(snapshot)
    }
}

impl Record {
    fn change(self) -> Result<Change> {
        let action = format!("{:?}", self.action).to_lowercase();
        let required = |name: &str, value: Option<String>| {
            value.with_context(|| format!("the action `{action}` needs `{name}`"))
        };
        let note = || required("note", self.note.clone());
        Ok(match self.action {
            Action::New => Change::New(Box::new(NewNote {
                title: required("title", self.title)?,
                kind: self.kind,
                status: self.status,
                summary: self.summary,
                text: self.text,
                symbols: self.symbols,
                applies_to: self.applies_to,
                invariants: self.invariants,
                enforcement: self.enforcement,
                tags: self.tags,
                supersedes: self.supersedes,
                id: self.note,
                folder: None,
            })),
            Action::Set => {
                ensure!(
                    !self.value.is_empty(),
                    "the action `set` needs `key` and `value`"
                );
                Change::Set(SetKey {
                    note: note()?,
                    key: required("key", self.key)?,
                    value: self.value,
                    add: self.add,
                    remove: self.remove,
                })
            }
            Action::Append => Change::Append {
                note: note()?,
                text: required("text", self.text)?,
                section: self.section,
                correction: self.correction,
            },
            Action::Replace => Change::Replace {
                note: note()?,
                text: required("text", self.text)?,
                section: required("section", self.section)?,
            },
            Action::Link => Change::Link {
                note: note()?,
                relation: required("relation", self.relation)?,
                target: required("target", self.target)?,
            },
            Action::Recur => Change::Recur(Recurrence {
                note: note()?,
                text: self.text,
                source_of_truth: self.source_of_truth,
                broken_invariant: self.broken_invariant,
                why_fixes_failed: self.why_fixes_failed,
            }),
        })
    }
}
