//! `check --rule`: tries a rule, in a note that is never written.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use crate::govern::{Code, Finding};
use crate::notes::edit::{Blank, Draft};
use crate::notes::{Kind, Note, Status, today};
use crate::workspace::Snapshot;

const ID: &str = "trial";

pub(super) fn with_rule(
    snapshot: &Snapshot,
    yaml: &str,
    paths: &[String],
) -> Result<(Snapshot, Arc<Note>)> {
    let mut invariant: Map<String, Value> = serde_saphyr::from_str(yaml)
        .context("--rule takes the keys of one invariant, such as 'forbid_pattern: eval($$$)'")?;
    let located = |path: &String| match snapshot.locate(path) {
        Some(path) if path.is_empty() => "**".to_owned(),
        located => located.unwrap_or_else(|| path.clone()),
    };
    if !paths.is_empty() {
        invariant.insert("applies_to".to_owned(), paths.iter().map(located).collect());
    } else if !invariant.contains_key("symbols") {
        invariant.entry("applies_to").or_insert(json!(["**"]));
    }
    let blank = Blank {
        title: "The rule on trial",
        kind: Kind::Invariant,
        status: Status::Accepted,
        date: today(),
        id: Some(ID),
        folder: None,
        near: "",
        summary: None,
        body: None,
        has_rules: true,
    };
    let mut draft = Draft::create(snapshot.notes(), blank)?;
    draft.set("invariants", &json!([invariant]))?;
    let Note {
        path, text, key, ..
    } = draft.note();
    let tried = snapshot.with_edits(
        [(path.as_str().into(), Some(text.clone()))]
            .into_iter()
            .collect(),
    );
    let note = tried
        .notes()
        .get(key)
        .cloned()
        .context("the config leaves no place for a note")?;
    ensure!(
        note.invariants.iter().any(|it| !it.rules.is_empty()),
        "--rule has no key that checks anything"
    );
    Ok((tried, note))
}

/// A rule that cannot work is an error of the command, since there is no note to point at.
pub(super) fn findings(snapshot: &Snapshot, note: &Arc<Note>) -> Result<Vec<Finding>> {
    let mut findings = snapshot.governance().rule_findings_of(note);
    if let Some(flaw) = findings.iter().find(|it| *it.path == note.path) {
        let help = flaw.help.as_ref().map(|it| format!("\n  help: {it}"));
        bail!("--rule: {}{}", flaw.message, help.unwrap_or_default());
    }
    for finding in &mut findings {
        finding.related.clear();
        finding.help.take_if(|_| finding.code == Code::Violation);
    }
    Ok(findings)
}
