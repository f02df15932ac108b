//! Which pages are records, with no configuration.

use serde_json::json;

use super::{all_notes, column, note, undated};
use crate::support::Project;

const RECORD: &str =
    "# Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nWork goes through `enqueue()`.\n";
const CODE: &str = "//- /src/jobs.py\ndef enqueue(job): ...\n";

fn with_pages(paths: &[&str], text: &str) -> Project {
    let project = Project::new(CODE);
    paths.iter().for_each(|path| project.write(path, text));
    project
}

fn paths(project: &Project) -> Vec<String> {
    column(&project.json("notes")["notes"], "path")
}

#[test]
fn records_are_found_wherever_teams_keep_them() {
    let records = [
        ".ai/adr/0001-queue.md",
        ".decisions/0001-queue.md",
        "docs/050_ADRs/queue.md",
        "docs/adr/0001-queue.mdx",
        "docs/architecture/adr-001-queue.md",
        "docs/decision-records/2024-01-05-queue/README.md",
        "docs/design/2024-01-05-queue.md",
        "handbook/0003-queue/index.md",
        "specs/adrs/0001-queue.md",
    ];
    assert_eq!(paths(&with_pages(&records, RECORD)), records);
}

#[test]
fn what_only_looks_like_a_record_is_left_out_and_named() {
    let others = [
        "blog/2024-01-05-queue.md",
        "cli/test-fixtures/adr/0001-queue.md",
        "docs/architecture/queue.md",
        "docs/meeting-notes/2024-01-05-queue.md",
        "docs/plans/adr-001-queue.md",
        "docs/adr/0001-queue.org",
        "plugin/skills/adr/references/0001-queue.md",
    ];
    let project = with_pages(&others, RECORD);
    for blank in [
        "docs/adr/000-index.md",
        "docs/adr/adr.adoc",
        "rfcs/RFC-0000/README.md",
        "x/adr/SKILL.md",
    ] {
        project.write(blank, RECORD);
    }
    assert_eq!(paths(&project), [""; 0]);
    let (status, doctor) = (project.text("status"), project.run("doctor").stdout);
    for path in others {
        assert!(
            status.contains(path) && doctor.contains(path),
            "{path}\n{status}\n{doctor}"
        );
    }
    assert_eq!(
        project.json("status")["unread_records"]
            .as_array()
            .unwrap()
            .len(),
        others.len()
    );

    project.write(".precedent/config.toml", "notes = [\"docs/architecture\"]");
    assert_eq!(paths(&project), ["docs/architecture/queue.md"]);
    assert!(!project.text("status").contains("docs/architecture"));
}

#[test]
fn a_series_is_judged_by_what_its_pages_say() {
    for (folder, text, count) in [
        ("docs/design", "# T\n\n## Decision\n\nThis.", 2),
        ("docs/design", "# T\n\nStatus: accepted", 2),
        ("docs/design", "# T\n\n## Entscheidung\n\nDies.", 2),
        ("rfcs", "# T\n\n**Status:** implemented", 2),
        (
            "docs/work",
            "# T\n\n**Status:** done\n\n## Context\n\nWhy.",
            0,
        ),
        (
            "docs/guide",
            "# T\n\n## Context\n\n## Status codes\n\n## Decision trees",
            0,
        ),
        (
            "docs/sync",
            "# T\n\n## Attendees\n\n## Decision\n\nThis.",
            0,
        ),
    ] {
        let project = with_pages(
            &[&format!("{folder}/01-a.md"), &format!("{folder}/02-b.md")],
            text,
        );
        project.write(&format!("{folder}/overview.md"), "# Overview");
        assert_eq!(all_notes(&project).len(), count, "{folder}: {text}");
    }
}

#[test]
fn one_chapter_on_decisions_makes_no_series() {
    let project = with_pages(&["book/01-goals.md", "book/02-scope.md"], "# A chapter");
    project.write("book/03-storage.md", RECORD);
    project.write("book/adr-001-queue.md", RECORD);
    assert_eq!(paths(&project), ["book/adr-001-queue.md"]);
}

#[test]
fn a_record_may_have_a_folder_of_its_own() {
    let project = with_pages(&["docs/adr/2024-01-05-queue/README.md"], RECORD);
    project.write_all(
        "//- /docs/adr/2024-01-05-queue/measurements.md\n# Figures
//- /docs/adr/2024-02-01-bus/README.md\n# Use a bus\n\nSupersedes [the queue](../2024-01-05-queue/).
//- /docs/adr/01-backend/README.md\n# Backend decisions",
    );
    assert_eq!(all_notes(&project).len(), 2);
    let old = note(&project, "2024-01-05-queue");
    assert_eq!(
        json!([old["status"], old["date"]]),
        json!(["superseded", "2024-01-05"])
    );
    let path = project.json("note new 'Retry twice'")["path"].to_string();
    assert_eq!(undated(&path), "\"docs/adr/TODAY-retry-twice/README.md\"");
}

#[test]
fn a_server_follows_a_series_as_it_comes_and_goes() {
    let path = "docs/design/0001-queue.md";
    let project = with_pages(&[path], "# Thoughts");
    let mut editor = project.editor();
    editor.open("src/jobs.py");
    editor.open(path);
    let is_shown = |editor: &mut crate::support::Editor| {
        editor
            .hover("src/jobs.py", "def enq$0ueue")
            .contains("Use a queue")
    };
    assert!(!is_shown(&mut editor));
    editor.replace(path, "# Thoughts", RECORD);
    assert!(is_shown(&mut editor));
    editor.replace(path, "## Decision", "## Musings");
    assert!(!is_shown(&mut editor));
}

#[test]
fn a_rule_in_a_series_holds_at_a_past_revision() {
    let project = Project::committed(&format!(
        "{CODE}//- /design/0001-queue.md\n---\napplies_to: [src]\ninvariants:\n  - forbid_import: os\n---\n{RECORD}"
    ));
    project.remove("design/0001-queue.md");
    assert!(project.text("check --base HEAD").contains("relaxed"));
}

#[test]
fn a_slip_in_a_header_hides_no_rule() {
    let project = with_pages(
        &["design/0001-a.md"],
        "---\ninvariants:\n  - forbid_import: [os\n---\n# A",
    );
    assert_eq!(project.json("check")["findings"][0]["code"], "invalid_note");
}

#[test]
fn a_proposal_does_not_take_the_number_of_a_decision() {
    let project = with_pages(&["docs/adr/0001-a.md", "docs/rfcs/0001-b.md"], RECORD);
    for (name, path) in [
        ("ADR-1", "docs/adr/0001-a.md"),
        ("RFC-1", "docs/rfcs/0001-b.md"),
    ] {
        assert_eq!(
            project.json(&format!("note append {name} More."))["path"],
            path
        );
    }
}

#[test]
fn untidy_records_fail_no_check() {
    let project = Project::committed(&format!(
        "{CODE}//- /docs/adr/0001-a.md
---
title: [ADR-1] \"Fast\" is not enough
status: superseded by ADR-2 (was: amended by ADR-9)
---
//- /docs/adr/0002-b.md
# B

**Applies to:** all services
**Enforcement:** code review

See [the old one](0000-gone.md) and `src/gone.py`.
//- /docs/adr/0002-c.md
# C"
    ));
    project.write(
        "docs/adr/0003-d.adoc",
        b"= D\n:author: Ren\xe9\n\n== Decision\n\nThis.\n",
    );
    let checked = project.run("check");
    assert_eq!(checked.code, 0, "{}", checked.stdout);
    assert_eq!(note(&project, "0001-a")["status"], "superseded");
}
