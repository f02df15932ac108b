//! What `check` prints for a person, for GitHub, for GitLab and as SARIF.

use std::collections::HashSet;

use expect_test::expect;
use serde_json::{Value, json};

use super::*;

fn troubled() -> Project {
    let frontmatter = "symbols: [validate, src/api.py#logn]
invariants:
- rule: \"Never eval: 100% [of] {it}\\e[31m.\"
  severity: blocking
  applies_to: [src]
  forbid_pattern: eval($A)";
    let project = governed(AUTH, frontmatter, "`AuthService` is small.");
    project.replace("src/auth.py", "=0", "=9");
    project.replace("src/auth.py", "AuthService:", "AuthService(dict):");
    project.write("src/a, b#.py", "x = 1\r\ny = '🙂', eval(x)\r\n");
    project.commit("Trouble");
    project
}

#[test]
fn the_terminal_gets_excerpts_and_next_steps() {
    let output = troubled().run("check");
    assert_eq!(output.code, 1);
    expect![[r#"
        src/a, b#.py:2:11: error[violation]: uses `eval(x)`, against ADR-0007: Never eval: 100% [of] {it}�[31m
          2 | y = '🙂', eval(x)
            |           ^^^^^^^
          note: docs/decisions/0007-tokens.md:8
          help: change the code, or waive it with the comment `precedent: allow adr-7 <reason>`

        src/auth.py:1:5: warning[needs_review]: `validate` has changed since ADR-0007 was written: Tokens
          1 | def validate(token):
            |     ^^^^^^^^
          note: docs/decisions/0007-tokens.md:3
          help: if the note still holds, run `precedent confirm adr-7`; if not, change the code or the note

        docs/decisions/0007-tokens.md:3:21: warning[broken_anchor]: no `logn` in src/api.py
          3 | symbols: [validate, src/api.py#logn]
            |                     ^^^^^^^^^^^^^^^
          help: if it is now src/api.py#login, write that

        src/auth.py:5:7: info[needs_review]: `AuthService` has changed since ADR-0007 was written: Tokens

        1 error, 2 warnings, 1 notice; checked 1 note
        where a note still holds for its changed code, run `precedent confirm NOTE`; `precedent confirm --interactive` shows each with its diff
    "#]].assert_eq(&output.stdout);
}

#[test]
fn github_gets_one_escaped_line_for_each_finding() {
    let output = troubled().run("check --format github");
    assert_eq!(output.code, 1);
    expect![[r#"
        ::error file=src/a%2C b#.py,line=2,col=11,endColumn=17,title=precedent%3A violation::src/a, b#.py:2: uses `eval(x)`, against ADR-0007: Never eval: 100%25 [of] {it}�[31m%0Ahelp: change the code, or waive it with the comment `precedent: allow adr-7 <reason>`
        ::warning file=src/auth.py,line=1,col=5,endColumn=12,title=precedent%3A needs_review::src/auth.py:1: `validate` has changed since ADR-0007 was written: Tokens%0Ahelp: if the note still holds, run `precedent confirm adr-7`; if not, change the code or the note
        ::warning file=docs/decisions/0007-tokens.md,line=3,col=21,endColumn=35,title=precedent%3A broken_anchor::docs/decisions/0007-tokens.md:3: no `logn` in src/api.py%0Ahelp: if it is now src/api.py#login, write that
        ::notice file=src/auth.py,line=5,col=7,endColumn=17,title=precedent%3A needs_review::src/auth.py:5: `AuthService` has changed since ADR-0007 was written: Tokens%0Ahelp: if the note still holds, run `precedent confirm adr-7`; if not, change the code or the note
        1 error, 2 warnings, 1 notice; checked 1 note
    "#]].assert_eq(&output.stdout);
}

#[test]
fn sarif_has_encoded_paths_utf16_columns_fixes_and_stable_fingerprints() {
    let project = troubled();
    let run = || {
        serde_json::from_str::<Value>(&project.run("check --format sarif").stdout).unwrap()["runs"]
            [0]
        .take()
    };
    let before = run();
    let results = before["results"].as_array().unwrap();
    let rules = before["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(
        results
            .iter()
            .all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"]))
    );
    assert_eq!(
        results
            .iter()
            .map(|it| it["level"].clone())
            .collect::<Value>(),
        json!(["error", "warning", "warning", "note"])
    );
    let location = json!({
        "artifactLocation": {"uri": "src/a%2C%20b%23.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 18},
    });
    assert_eq!(results[0]["locations"][0]["physicalLocation"], location);
    let replacement = &results[1]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "src/api.py#login");

    let fingerprint = |it: &Value| it["partialFingerprints"]["primaryLocationLineHash"].clone();
    let distinct: HashSet<_> = results.iter().map(fingerprint).collect();
    assert!(distinct.len() == results.len() && distinct.iter().all(Value::is_string));

    project.replace("src/a, b#.py", "x = 1", "\n\nx = 1");
    assert_eq!(
        run()["results"][0]["partialFingerprints"],
        results[0]["partialFingerprints"]
    );
}

#[test]
fn gitlab_gets_every_finding_and_relaxation_with_a_fingerprint_of_its_own() {
    let project = troubled();
    project.write("src/twice.py", "eval(x)\neval(x)\n");
    project.replace(NOTE, "[validate, ", "[");
    let report = |command: &str| {
        let output = project.run(command);
        assert_eq!(output.code, 1, "{output:?}");
        serde_json::from_str::<Vec<Value>>(&output.stdout).unwrap()
    };
    let issues = report("check --base HEAD --format gitlab");
    let row = |it: &Value| json!([it["check_name"], it["severity"], it["location"]]);
    let at = |path: &str, line: u32| json!({"path": path, "lines": {"begin": line}});
    assert_eq!(
        issues.iter().map(row).collect::<Vec<_>>(),
        [
            json!(["relaxed", "major", at(NOTE, 10)]),
            json!(["violation", "critical", at("src/twice.py", 1)]),
            json!(["violation", "critical", at("src/twice.py", 2)]),
        ]
    );
    assert_ne!(issues[1]["fingerprint"], issues[2]["fingerprint"]);
    project.write("src/twice.py", "\n\neval(x)\n");
    assert_eq!(
        report("check --base HEAD --format gitlab")[1]["fingerprint"],
        issues[1]["fingerprint"]
    );
    assert_eq!(Project::new("").text("check --format gitlab"), "[]\n");
}

#[test]
fn a_clean_check_says_what_it_checked() {
    assert_eq!(
        governed(AUTH, "symbols: [validate]", "").text("check"),
        "no findings; checked 1 note\n"
    );
    assert!(
        Project::new(AUTH)
            .text("check")
            .starts_with("no notes to check")
    );
}
