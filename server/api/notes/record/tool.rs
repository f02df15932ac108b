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

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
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
    /// The arguments that are given, and that the action would pass over. Some clients send all, empty.
    fn unused(&self) -> Vec<&'static str> {
        use Action::{Append, Link, New, Recur, Replace, Set};
        let has = |text: &Option<String>| text.as_ref().is_some_and(|it| !it.is_empty());
        #[rustfmt::skip] // A table.
        let arguments: [(&str, bool, &[Action]); 22] = [
            ("title", has(&self.title), &[New]),
            ("kind", has(&self.kind), &[New]),
            ("status", has(&self.status), &[New]),
            ("summary", has(&self.summary), &[New]),
            ("text", has(&self.text), &[New, Append, Replace, Recur]),
            ("symbols", !self.symbols.is_empty(), &[New]),
            ("applies_to", !self.applies_to.is_empty(), &[New]),
            ("invariants", !self.invariants.is_empty(), &[New]),
            ("enforcement", has(&self.enforcement), &[New]),
            ("tags", !self.tags.is_empty(), &[New]),
            ("supersedes", !self.supersedes.is_empty(), &[New]),
            ("key", has(&self.key), &[Set]),
            ("value", !self.value.is_empty(), &[Set]),
            ("add", self.add, &[Set]),
            ("remove", self.remove, &[Set]),
            ("section", has(&self.section), &[Append, Replace]),
            ("correction", self.correction, &[Append]),
            ("relation", has(&self.relation), &[Link]),
            ("target", has(&self.target), &[Link]),
            ("source_of_truth", has(&self.source_of_truth), &[Recur]),
            ("broken_invariant", has(&self.broken_invariant), &[Recur]),
            ("why_fixes_failed", has(&self.why_fixes_failed), &[Recur]),
        ];
        let given = arguments.into_iter().filter(|it| it.1);
        let unused = given.filter(|it| !it.2.contains(&self.action));
        unused.map(|it| it.0).collect()
    }

    fn change(self) -> Result<Change> {
        let (action, unused) = (format!("{:?}", self.action).to_lowercase(), self.unused());
        ensure!(
            unused.is_empty(),
            "the action `{action}` does not take {}; nothing was written",
            unused.join(", ")
        );
        ensure!(
            !(self.add && self.remove),
            "give `add` or `remove`, not both"
        );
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
