//! `recall`, and the note side of `read`, `map` and `path`.

use expect_test::expect;
use serde_json::json;

use super::{column, sample};
use crate::support::Project;

const NOTES: &str = "//- /src/auth/token.py
def validateToken(): ...
def mint_secret(): ...
//- /docs/decisions/0001-sessions.md
---
tags: [Auth]
applies_to: [src/auth/**]
---
# Stateless sessions

Tokens are checked by `validateToken()`.

## Don't

- Cache a decoded token.
//- /docs/decisions/0002-cookies.md
---
status: deprecated
---
# Stateless sessions in cookies

Sessions, sessions.
//- /docs/notes/inc-0001-retry.md
# Customers were billed twice

Retrying a payment charged the card again. 请求超时
";

fn ids(project: &Project, arguments: &str) -> Vec<String> {
    column(&project.json(&format!("recall {arguments}"))["notes"], "id")
}

#[test]
fn words_match_by_stem_and_by_identifier_part() {
    let project = Project::new(NOTES);
    assert_eq!(
        ids(&project, "why do we retry payments"),
        ["inc-0001-retry"]
    );
    assert_eq!(ids(&project, "validation"), ["0001-sessions"]);
    assert_eq!(ids(&project, "validate_token"), ["0001-sessions"]);
    assert_eq!(ids(&project, "custo"), ["inc-0001-retry"]);
    assert_eq!(ids(&project, "超时"), ["inc-0001-retry"]);
    assert_eq!(
        ids(&project, "ADR-2 inc-1"),
        ["0002-cookies", "inc-0001-retry"]
    );
}

#[test]
fn a_symbol_finds_the_notes_that_govern_it_without_naming_it() {
    assert_eq!(ids(&Project::new(NOTES), "mint_secret"), ["0001-sessions"]);
}

#[test]
fn filters_narrow_and_retired_notes_come_last() {
    let project = Project::new(NOTES);
    assert_eq!(ids(&project, "sessions"), ["0001-sessions", "0002-cookies"]);
    assert_eq!(
        ids(&project, "sessions --status deprecated"),
        ["0002-cookies"]
    );
    assert_eq!(ids(&project, "--tag auth"), ["0001-sessions"]);
    assert_eq!(ids(&project, "--kind regression"), ["inc-0001-retry"]);
    assert!(
        project
            .error("recall x --kind wish")
            .contains("the kinds are decision")
    );
}

#[test]
fn any_text_is_a_query_and_the_index_follows_edits() {
    let project = Project::new(NOTES);
    let mut agent = project.mcp();
    for query in [
        "\"",
        "a AND",
        "NEAR(",
        "title:x",
        "*",
        "-x ^y",
        "'; DROP TABLE notes",
        "🙂",
        "\u{0}",
        "²",
        &"word ".repeat(5000),
    ] {
        agent.call("recall", json!({"query": query}));
    }
    project.replace("docs/notes/inc-0001-retry.md", "payment", "transfer");
    assert!(
        agent
            .call("recall", json!({"query": "transfers"}))
            .contains("inc-0001")
    );
    assert_eq!(
        agent.call("recall", json!({"query": "payment"})),
        "no note matches\n"
    );
}

#[test]
fn anti_patterns_can_be_listed() {
    assert_eq!(
        Project::new(NOTES).text("recall --anti-patterns"),
        "anti-patterns (1):\n  Cache a decoded token. (0001-sessions)\n"
    );
    let listed = sample("simplegraph").json("recall --anti-patterns");
    assert_eq!(
        column(&listed["anti_patterns"], "text"),
        ["NEVER sleep while a valve is open; set a timer."]
    );
}

#[test]
fn a_note_is_read_by_section_or_as_a_contract() {
    let project = sample("akatsuki");
    expect![[r#"
        ferry-board [entity] Ferry board (20-Projects/ferry-board.md)
        ## 🔒 Invariants

        - Times are shown in harbour local time.
    "#]]
    .assert_eq(&project.text("read ferry-board --section invariants"));
    expect![[r#"
        ferry-board [entity] Ferry board (20-Projects/ferry-board.md)
        invariants (2):
          warning: The board never shows a sailing that has left.
          warning: Times are shown in harbour local time.
        fields (4):
          repo: harbour/ferry-board
          host: pier-1
          network: harbour-lan
          ports: [8410]
        relations (2):
          depends_on timetable-feed: Timetable feed
          decided_by ADR-001-poll-the-feed: Poll the feed every minute
        dependents (1):
          mentioned_in INDEX: Harbour index
        verify (1):
          # the port in the code matches this note
          grep -q "PORT = 8410" src/board.py
    "#]]
    .assert_eq(&project.text("read ferry-board --mode contract"));
    assert!(
        project
            .error("read ferry-board --section nope")
            .contains("Checks")
    );
    assert!(
        project
            .text("read ferry-board --budget 80")
            .contains("more lines")
    );
}

#[test]
fn relations_are_walked_by_depth_and_direction() {
    let project = sample("bathynaut");
    expect![[r#"
        adr-002-serve-holds-in-order [decision] Serve holds in the order they were placed (.bathynaut/memory/wiki/decisions/adr-002-serve-holds-in-order.md)
        depth 1 (5):
          supersedes adr-001-staff-first [superseded]: Staff holds go first
          mitigates inc-001-queue-jumping: Later holds were filled first
          required_by pat-001-pass-the-clock [proposed]: Pass the time in
          shares_scope_with arch-001-circulation: Circulation desk
          shares_scope_with pat-001-pass-the-clock [proposed]: Pass the time in
        depth 2 (2):
          adr-001-staff-first tensions_with arch-001-circulation: Circulation desk
          inc-001-queue-jumping mentions ent-hold: Hold
        governs (3):
          nextInLine
          HoldQueue
          src/holds/**
    "#]].assert_eq(&project.text("map adr-002 --depth 2"));
    assert_eq!(
        column(
            &project.json("map adr-002 --depth 3 --direction in")["related"],
            "id"
        ),
        ["pat-001-pass-the-clock"]
    );
    expect![[r#"
        pat-001-pass-the-clock depends_on adr-002-serve-holds-in-order: Serve holds in the order they were placed
        adr-002-serve-holds-in-order mitigates inc-001-queue-jumping: Later holds were filled first
        inc-001-queue-jumping mentions ent-hold: Hold
    "#]].assert_eq(&project.text("path pat-001 ent-hold"));
}

#[test]
#[cfg(not(feature = "embeddings"))]
fn a_build_without_the_model_says_how_to_get_it() {
    assert!(
        Project::new(NOTES)
            .error("recall money --mode hybrid")
            .contains("--features embeddings")
    );
}

#[test]
#[cfg(feature = "embeddings")]
fn embeddings_find_a_note_that_shares_no_word() {
    use crate::support::Output;
    let project = Project::new(NOTES);
    assert!(
        project
            .error("recall money --mode vector")
            .contains("--download-model")
    );
    // The download needs the machine's proxies and certificates, which the project is cut off from.
    let mut download = std::process::Command::new(env!("CARGO_BIN_EXE_precedent"));
    download
        .args(["recall", "--download-model", "--json"])
        .current_dir(project.root());
    let json =
        |output: Output| serde_json::from_str::<serde_json::Value>(&output.success()).unwrap();
    let model = json(Output::of(&mut download, ""))["model"]
        .as_str()
        .unwrap()
        .to_owned();
    let best = |arguments: &str| {
        let mut command = project.command(&format!("recall {arguments} --json"));
        json(Output::of(command.env("PRECEDENT_MODEL_DIR", &model), ""))["notes"][0]["id"].clone()
    };
    assert_eq!(best("duplicate invoice"), json!(null));
    assert_eq!(best("duplicate invoice --mode vector"), "inc-0001-retry");
    assert_eq!(
        best("login credentials --mode hybrid --status accepted"),
        "0001-sessions"
    );
    assert_eq!(best("mint_secret --mode hybrid"), "0001-sessions");
}
