//! `review --format comment`: the pull request comment.

use expect_test::expect;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::assert_has;
use crate::support::Project;

const NOTE: &str = "docs/decisions/0001-retry.md";
const SHOP: &str = r#"
//- /shop/pay.py
LIMIT = 3

def charge(card, cents):
    key = card.id
    return card.send(cents, key, LIMIT)
//- /shop/orders.py
from shop.pay import charge

def checkout(card):
    return charge(card, 5)

def label():
    return "order"
//- /tests/test_pay.py
from shop.pay import charge

def test_charge():
    charge(None, 1)
//- /docs/decisions/0001-retry.md
---
symbols: [charge]
---
# Retry under one key

A charge keeps its idempotency key when it is sent again.
//- /docs/decisions/0002-eval.md
---
applies_to: [scripts]
invariants:
- rule: Never eval.
  severity: blocking
  forbid_pattern: eval($$$)
---
# No eval
//- /scripts/run.py
def run(text):
    return text
"#;

fn comment(project: &Project) -> String {
    let output = project.run("review --format comment");
    assert!(output.code < 2, "{output:?}");
    output.stdout
}

#[test]
fn a_change_that_concerns_no_note_gets_no_comment() {
    let project = Project::committed(SHOP);
    assert_eq!(comment(&project), "");
    assert_has(
        &project.text("review charge --format comment"),
        "\n  - on `charge`\n",
    );
    project.replace("shop/orders.py", "\"order\"", "\"purchase\"");
    project.replace("shop/orders.py", "card, 5", "card, 6");
    assert_eq!(comment(&project), "");
    project.replace("shop/pay.py", "card.id", "card.number");
    assert_has(&comment(&project), "Retry under one key");
}

#[test]
fn it_gives_relaxations_then_violations_then_decisions_and_folds_the_rest() {
    let project = Project::committed(SHOP);
    project.replace(
        "shop/pay.py",
        "    key = card.id",
        "    cents += 1\n    key = new_key()",
    );
    project.replace(
        "scripts/run.py",
        "    return text",
        "    # precedent: allow adr-2 trusted input\n    eval(text)\n    return eval(text + '1')",
    );
    expect![[r#"
        #### This change asks for less
        - [`run.py:2`](scripts/run.py#L2): ADR-0002 is waived: trusted input

        #### To mend
        - **error** [`run.py:4`](scripts/run.py#L4): uses `eval(text + '1')`, against ADR-0002: Never eval ([the rule](docs/decisions/0002-eval.md?plain=1#L6))

        #### Decisions that this change touches
        - **[ADR-0001: Retry under one key](docs/decisions/0001-retry.md)**: A charge keeps its idempotency key when it is sent again.
          - [`pay.py:5`](shop/pay.py#L5) adds `key = new_key()`
          - **Needs review:** if the note still holds, run `precedent confirm ADR-0001`; if not, change the code or the note
        - **[ADR-0002: No eval](docs/decisions/0002-eval.md)**: Never eval.
          - [`run.py:3`](scripts/run.py#L3) adds `eval(text)`

        <details><summary>1 caller, 1 test</summary>

        - 1 caller: [`checkout`](shop/orders.py#L4)
        - 1 test: [`test_charge`](tests/test_pay.py#L3)
        </details>
    "#]].assert_eq(&comment(&project));
}

#[test]
fn it_quotes_code_before_a_doc_string_and_words_without_their_markup() {
    let project = Project::committed(SHOP);
    project.replace(NOTE, "its idempotency key", "its **idempotency** `key`");
    project.commit("Stress");
    let changed =
        "    \"\"\"\n    A charge keeps its idempotency key.\n    \"\"\"\n    key = fresh()";
    project.replace("shop/pay.py", "    key = card.id", changed);
    assert_has(&comment(&project), "keeps its idempotency `key` when");
    assert_has(&comment(&project), "adds `key = fresh()`");
}

#[test]
fn drift_through_a_constant_names_the_constant() {
    let project = Project::committed(SHOP);
    project.replace("shop/pay.py", "= 3", "= 4");
    assert_has(&comment(&project), "rests on the constant `LIMIT`");
}

#[test]
fn links_lead_to_the_commit_on_the_code_host_and_hold_no_password() {
    let project = Project::committed(&SHOP.replace("//- /", "//- /my app/"));
    project.write("my app/.precedent/config.toml", "");
    project.replace("my app/shop/pay.py", "card.id", "card.number");
    project.commit("Change");
    project.git("remote add origin none");
    let head = project.git("rev-parse HEAD");
    let run = |more: &str| {
        project.text(&format!(
            "-C 'my app' review --base HEAD~ --format comment {more}"
        ))
    };
    for (remote, files) in [
        (
            "git@github.com:co/shop.git",
            "https://github.com/co/shop/blob",
        ),
        (
            "ssh://git@github.com:22/co/shop",
            "https://github.com/co/shop/blob",
        ),
        (
            "https://ci:secret@gitlab.example.com/a/b/shop.git",
            "https://gitlab.example.com/a/b/shop/-/blob",
        ),
    ] {
        project.git(&format!("remote set-url origin {remote}"));
        assert_has(
            &run(""),
            &format!("]({files}/{}/my%20app/shop/pay.py#L4)", head.trim()),
        );
    }
    assert_has(
        &run("--link-base https://code.example.com/files/"),
        "](https://code.example.com/files/my%20app/shop/pay.py#L4)",
    );
}

#[test]
fn users_text_stays_text() {
    let hostile =
        "@all </details><img src=x> [a](http://evil.example) www.evil.example #12 **b** `` ` |";
    let project = Project::committed(SHOP);
    project.replace(NOTE, "Retry under one key", hostile);
    project.replace(NOTE, "symbols:", &format!("summary: '{hostile}'\nsymbols:"));
    project.commit("Reword");
    project.replace("shop/pay.py", "card.id", &format!("'{hostile}'"));
    project.write(
        "scripts/a](b) @all.py",
        format!("# precedent: allow adr-2 {hostile}\neval(1)\neval('{hostile}')\n"),
    );
    let comment = comment(&project);
    let (mut words, mut html) = (String::new(), String::new());
    for event in Parser::new_ext(&comment, Options::all()) {
        match event {
            Event::Text(text) => words += &text,
            Event::Html(text) | Event::InlineHtml(text) => html += &text,
            Event::Start(Tag::Link { dest_url, .. }) => {
                assert!(!dest_url.contains(':'), "{comment}")
            }
            Event::Start(Tag::Image { .. }) => panic!("{comment}"),
            _ => {}
        }
    }
    assert_eq!(
        html,
        "<details><summary>1 caller, 1 test</summary>\n</details>\n"
    );
    assert!(
        ["@all", "://", "www.e", "#12"]
            .iter()
            .all(|it| !words.contains(it)),
        "{words}"
    );
    assert_has(&words.replace('\u{2060}', ""), "@all </details><img src=x>");
}

#[test]
fn a_wide_change_still_gets_a_short_comment() {
    let project = Project::new("");
    let functions =
        |value: u32| String::from_iter((1..=40).map(|it| format!("def f{it}(): return {value}\n")));
    project.write("a.py", functions(0));
    for number in 1..=40 {
        let text = format!("---\nsymbols: [f{number}]\ndrift: info\n---\n# Decision {number}\n");
        project.write(&format!("docs/decisions/{number:04}-a.md"), text);
    }
    project.git("init -q");
    project.commit("Start");
    project.write("a.py", functions(1));
    let comment = comment(&project);
    assert!(comment.lines().count() <= 15, "{comment}");
    assert_has(&comment, "36 more notes");
}

#[test]
fn an_invariant_is_quoted_as_its_author_meant_it() {
    for (header, body, expected) in [
        (
            "invariants: ['Only __init__.py and a/*/b/*.py call `charge`.']",
            "",
            r"Only \_\_init\_\_.py and a/\*/b/\*.py call `charge`.",
        ),
        ("", "## Invariants\n\n- **Never** retry.", "Never retry."),
    ] {
        let project = Project::committed(SHOP);
        let note = format!("---\nsymbols: [charge]\n{header}\n---\n# Retry\n\n{body}\n");
        project.write(NOTE, note);
        project.commit("An invariant");
        project.replace("shop/pay.py", "card.id", "card.number");
        assert_has(&comment(&project), expected);
        let mut editor = project.editor();
        editor.wait_for_index();
        editor.open("shop/pay.py");
        assert_has(&editor.hover("shop/pay.py", "charge"), expected);
    }
}

#[test]
fn a_deleted_function_is_not_shown_by_a_line_of_its_namesake() {
    let fixture = SHOP.replace("[charge]", "[shop/pay.py#charge]");
    let project = Project::committed(&format!(
        "{fixture}//- /battery.py\ndef charge(cell):\n    return cell.full\n"
    ));
    project.remove("shop/pay.py");
    project.replace("battery.py", "cell.full", "cell.idempotency.key");
    let comment = comment(&project);
    assert!(comment.contains("`shop/pay.py:1` removes"), "{comment}");
}
