//! Statuses, relations, summaries and the roles of passages, as teams write them.

use precedent::internals::NoteSet;
use serde_json::Value;

use super::{all_notes, edges};
use crate::support::Project;

/// Reads each text as a record of its own package, beside an accepted `0002-b.md`.
fn read_each<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<(Value, Value)> {
    let project = Project::new("//- /main.py\n");
    for (at, text) in texts.enumerate() {
        project.write(&format!("p{at:03}/adr/0001-a.md"), text);
        project.write(
            &format!("p{at:03}/adr/0002-b.md"),
            "# B\n\n## Status\n\nAccepted",
        );
    }
    all_notes(&project)
        .chunks(2)
        .map(|pair| (pair[0].clone(), pair[1].clone()))
        .collect()
}

#[test]
fn only_a_whole_replacement_retires_a_record() {
    // The text of A, then A's status, its relation to B, and B's status.
    let cases = [
        (
            "# A\n\n## Status\n\nAccepted\n\nSuperseded by [B](0002-b.md)",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\n> **Superseded by [B](0002-b.md).**",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\n## Status\n\nThis ADR has been superseded\nby ADR-2 on 2024-01-05.",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\nStatus: superseded by ADR-2 for simplicity",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\nStatus: superseded by ADR-2 — only one queue is left to keep running",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\n## Status\n\nErsetzt durch [B](0002-b.md)",
            "superseded superseded_by accepted",
        ),
        (
            "# A\n\n## Amendment\n\nSuperseded by [B](0002-b.md). The count no longer holds.",
            "accepted amended_by accepted",
        ),
        (
            "---\nsuperseded_by: [\"ADR-2#3\"]\n---",
            "accepted amended_by accepted",
        ),
        (
            "---\nstatus: superseded-in-part by [2](0002-b.md)\n---",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\n## Status\n\nSuperseded in part by ADR-2",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\n## Status\n\nAccepted. The retry count is\nsuperseded by [B](0002-b.md).",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\nStatus: accepted\n\n> Superseded by [B](0002-b.md): the count is now two.",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\n## Context\n\nIt was slow. This decision supersedes ADR-2.",
            "accepted supersedes superseded",
        ),
        (
            "# A\n\n**Supersedes:** ADR-2 (Use a queue)",
            "accepted supersedes superseded",
        ),
        (
            "# A\n\n## Status\n\nAccepted\n\nA later record added two more fields to this. Superseded by [B](0002-b.md).",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\nStatus: Accepted — Steps 1–3 superseded by ADR-2",
            "accepted amended_by accepted",
        ),
        (
            "# A\n\n## Consequences\n\n- Supersedes [B](0002-b.md)\n  Stage C.",
            "accepted amends accepted",
        ),
        (
            "# A\n\n## Supersedes\n\n- [B](0002-b.md)",
            "accepted supersedes superseded",
        ),
        (
            "# A\n\n## Status\n\nAkzeptiert\n\nErsetzt [B](0002-b.md)",
            "accepted supersedes superseded",
        ),
        (
            "# A — supersedes ADR-2 Components 1–3",
            "accepted amends accepted",
        ),
        (
            "# A\n\nSupersedes [B](0002-b.md#retries)",
            "accepted amends accepted",
        ),
        (
            "# A\n\nSupersedes [B](0002-b.md)'s retry count.",
            "accepted amends accepted",
        ),
        (
            "# A\n\n**Supersedes:** ADR-2 §3",
            "accepted amends accepted",
        ),
        (
            "# A\n\n**Supersedes:** the retry count of ADR-2",
            "accepted amends accepted",
        ),
        (
            "# A\n\n## Status\n\nAccepted. Supersedes ADR-2 for reads.",
            "accepted amends accepted",
        ),
        (
            "# A\n\n**Supersedes:** nothing; extends [B](0002-b.md)",
            "accepted extends accepted",
        ),
        (
            "# A\n\n## Context\n\nThis does not supersede [B](0002-b.md).",
            "accepted mentions accepted",
        ),
        (
            "# A\n\n## Context\n\nADR-7 supersedes [B](0002-b.md).",
            "accepted mentions accepted",
        ),
        (
            "# A\n\n## Options\n\n- Supersedes [B](0002-b.md).",
            "accepted mentions accepted",
        ),
        (
            "# A\n\n## Status\n\nAccepted, as prompted\nby [B](0002-b.md)",
            "accepted mentions accepted",
        ),
        (
            "# A\n\n## Links\n\n- closing paragraph and [B](0002-b.md)",
            "accepted mentions accepted",
        ),
        (
            "# A\n\n## Links\n\n- Clarified by [B](0002-b.md)",
            "accepted clarified_by accepted",
        ),
    ];
    for ((text, expected), (a, b)) in cases.iter().zip(read_each(cases.iter().map(|it| it.0))) {
        let relations = edges(&a["edges"]).join(",").replace(" 0002-b", "");
        let [own, other] = [&a, &b].map(|it| it["status"].as_str().unwrap());
        assert_eq!(&format!("{own} {relations} {other}"), expected, "{text}");
    }
}

#[test]
fn a_record_that_says_it_is_only_amended_stays_in_force() {
    let project = Project::new(
        "//- /docs/adr/0001-a.md\n# A\n\nStatus: amended in part by ADR-2\n//- /docs/adr/0002-b.md\n# B\n\nSupersedes: ADR-1",
    );
    assert_eq!(all_notes(&project)[0]["status"], "accepted");
}

#[test]
fn a_status_is_found_in_any_place_and_language() {
    let cases = [
        ("# A\n\n## Status\n\nWork in progress", "proposed"),
        ("# A\n\n## Status: Rejected", "rejected"),
        (
            "# A\n\nStatus: Superseded by [Use only X](https://example.com)",
            "superseded",
        ),
        (
            "# A\n\n## Status\n\n- [ ] Proposed\n- [x] Deprecated\n- [ ] Accepted",
            "deprecated",
        ),
        (
            "# A\n\n**Status:** Proposed | **Date:** 2024-01-05 | **Author:** Ann",
            "proposed",
        ),
        (
            "# A\n\n> Date: 2024-01-05\n> Status: Proposed → Rejected",
            "rejected",
        ),
        ("# A (deprecated)", "deprecated"),
        ("# A\n\nDeprecated endpoints answer 410.", "accepted"),
        ("# A\n\n# Status\n\nNot accepted\n\n# Decision", "rejected"),
        ("# A\n\n## ステータス\n\n廃止済み", "deprecated"),
        ("# A\n\n- 状态：已废弃", "deprecated"),
        ("# A\n\n## Статус\n\nОтклонено", "rejected"),
        ("---\nstatut: refusé\n---", "rejected"),
    ];
    for ((text, expected), (a, _)) in cases.iter().zip(read_each(cases.iter().map(|it| it.0))) {
        assert_eq!(a["status"], *expected, "{text}");
    }
}

const MADR: &str = "# Logging

## Context and Problem Statement

Logs are in three formats.

## Considered Options

* Quillog with files
* Inklog with files

## Decision Outcome

Chosen option: \"Quillog with files\", because comes out best \\(see below\\).

### Consequences

* Bad, because it is new

## Pros and Cons of the Options

### Inklog with files

* Good, because it is old

### Quillog with files

* Good, because it is fast

## Examples

```
log()
```
";

#[test]
fn a_summary_says_what_was_decided_and_why() {
    let no_pros = MADR.split("## Pros").next().unwrap();
    let cases = [
        (
            MADR,
            "Chosen option: \"Quillog with files\", because it is fast.",
        ),
        (
            no_pros,
            "Chosen option: \"Quillog with files\". Logs are in three formats.",
        ),
        (
            "# A\n\n> **Update — see ADR-2:** the flag is gone.\n\nUse X.",
            "Use X.",
        ),
        (
            "# A\n\n## Decision\n\nChosen option:\n\nX, because it is fast.",
            "Chosen option: X, because it is fast.",
        ),
        (
            "# A\n\n## Considered Options\n\n### 1. Poll\n\n### 2. Push\n\n## Decision\n\nChosen option 2.",
            "Chosen option 2 (Push).",
        ),
        ("# A\n\n## Decision\n\n_1 May 2024_\n\nUse X.", "Use X."),
        (
            "# A\n\n## Decision\n\nUse X.\n\n## Rationale\n\nY is slow. Very.",
            "Use X. Y is slow.",
        ),
        (
            "# A\n\n## Decision\n\nIt looks as follows:\n\n```\nx\n```\n\nUse X.",
            "Use X.",
        ),
        (
            "# A\n\n## Decision\n\nWe do the following:\n\n### Cache\n\n### Retry",
            "We do the following: Cache; Retry.",
        ),
        (
            "# A\n\n## Decision\n\nCurrently we have:\n\n- Y\n\nUse X.",
            "Use X.",
        ),
        (
            "# A\n\n## Changelog\n\n- First draft\n\n## Context\n\nY is slow. So we will use X.",
            "So we will use X.",
        ),
        (
            "# A\n\n**Context:** Y is slow.\n\n**Decision:** Use X.",
            "Use X.",
        ),
        (
            "# A\n\n## Contexte\n\nY est lent.\n\n## 2. Décision\n\nUtiliser X.",
            "Utiliser X.",
        ),
        (
            "# A\n\n## Alternatives\n\n- **A. Poll.** Slow.\n- **B. Push.** Fast.\n\n## Decision\n\n**Adopt B.**",
            "Adopt B (Push).",
        ),
        (
            "# A\n\n## Optionen\n\n### Option A: X\n\n### Option B: Y\n\n## Entscheidung\n\nWir wählen Option B.",
            "Wir wählen Option B (Y).",
        ),
    ];
    for ((text, expected), (a, _)) in cases.iter().zip(read_each(cases.iter().map(|it| it.0))) {
        assert_eq!(a["summary"], *expected, "{text}");
    }
}

#[test]
fn a_lesser_heading_above_the_context_is_the_title() {
    let texts = ["## Use a queue\n\n## Context\n\nIt is slow."];
    assert_eq!(read_each(texts.into_iter())[0].0["title"], "Use a queue");
}

#[test]
fn each_passage_has_its_role() {
    let note = NoteSet::default()
        .parse("docs/adr/0001-a.md", MADR)
        .remove(0);
    let passages = note
        .passages
        .iter()
        .filter(|it| !note.slice(it.span).contains("Options"));
    let shown: Vec<String> = passages
        .map(|it| format!("{:?}: {:.30}", it.role, note.words(it).trim()))
        .collect();
    expect_test::expect![[r#"
        Title: Logging
        Context: Context and Problem Statement
        Context: Logs are in three formats.
        Decision: Quillog with files
        Rejected: Inklog with files
        Decision: Decision Outcome
        Decision: Chosen option: "Quillog with f
        Consequence: Consequences
        Consequence: Bad, because it is new
        Rejected: Inklog with files
        Rejected: Good, because it is old
        Decision: Quillog with files
        Decision: Good, because it is fast
        Example: Examples
        Example: log()"#]]
    .assert_eq(&shown.join("\n"));
}
