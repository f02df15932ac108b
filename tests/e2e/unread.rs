//! Code that was not read is named in `status`, in answers, in the risk and by rules.

use serde_json::Value;

use crate::support::Project;

const UNITS: &str = "
//- /src/units.ts
export function toMiles() {}
export function run() {}
//- /src/ui/theme.ts
import './theme.css';
import { format } from 'date-fns';
";

/// Each way not to be read: a path, a text that uses `toMiles`, and the cause.
const GAPS: [(&str, &str, &str); 4] = [
    (
        "src/ui/Trip.elm",
        "port toMiles : Float\nrun = 1\n",
        "unknown_language",
    ),
    (
        "src/ui/trip.ts",
        "import { toMiles } from '#nowhere/units';\ntoMiles();\n",
        "broken_import",
    ),
    (
        "src/ui/trip.ts",
        "import * as units from '@/units';\nunits.toMiles();\n",
        "broken_import",
    ),
    (
        "src/ui/trip.ts",
        "class A { x = 1 toMiles( import }\n",
        "syntax_error",
    ),
];

fn causes(answer: &Value) -> Vec<(&str, &str)> {
    let gaps = answer["unread"].as_array().unwrap().iter();
    gaps.map(|it| (it["path"].as_str().unwrap(), it["cause"].as_str().unwrap()))
        .collect()
}

fn unchecked(project: &Project, options: &str) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&project.run(&format!("check --json {options}")).stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let warnings = findings.filter(|it| it["code"] == "unchecked" && it["severity"] == "warning");
    warnings
        .map(|it| it["path"].as_str().unwrap().to_owned())
        .collect()
}

fn note(scope: &str, rule: &str) -> String {
    format!(
        "---\n{scope}\ninvariants:\n  - rule: Kept apart\n    severity: blocking\n    {rule}\n---\n# Apart\n"
    )
}

#[test]
fn answers_name_what_could_change_them() {
    for (path, text, cause) in GAPS {
        let project = Project::committed(UNITS);
        assert_eq!(causes(&project.json("status")), []);
        assert_eq!(project.json("review toMiles")["risk"]["level"], "low");
        project.write(path, text);
        project.commit("Use it");
        assert_eq!(causes(&project.json("status"))[0], (path, cause));
        for question in [
            "status",
            "callers toMiles",
            "tests toMiles",
            "review toMiles",
        ] {
            assert!(project.text(question).contains(path), "{question}: {text}");
        }
        assert_eq!(causes(&project.json("callers run")), []);

        project.replace("src/units.ts", "export function toMiles() {}\n", "");
        let review = project.json("review");
        assert_eq!(causes(&review), [(path, cause)]);
        assert_ne!(review["risk"]["level"], "low");
    }
}

#[test]
fn rules_do_not_pass_over_what_they_cannot_read() {
    let rules = [
        ("applies_to: ['src/ui/**']", "forbid_import: src/units.ts"),
        ("symbols: [toMiles]", "only_called_by: src/units.ts"),
    ];
    for (path, text, _) in GAPS {
        for (scope, rule) in rules {
            let project = Project::new(UNITS);
            project.write("docs/decisions/apart.md", note(scope, rule));
            project.git("init -q");
            project.commit("Rule");
            assert!(unchecked(&project, "").is_empty());
            project.write(path, text);
            assert_eq!(unchecked(&project, ""), [path], "{rule}: {text}");
            assert_eq!(unchecked(&project, "--base HEAD"), [path], "{rule}: {text}");
        }
    }
}

#[test]
fn a_syntax_error_counts_only_for_a_pattern_that_it_could_hide() {
    let project = Project::committed(UNITS);
    project.write(GAPS[3].0, GAPS[3].1);
    for (pattern, count) in [("toMiles($$$)", 1), ("eval($A)", 0)] {
        let rule = note(
            "applies_to: ['src/**']",
            &format!("forbid_pattern: {pattern}"),
        );
        project.write("docs/decisions/apart.md", rule);
        assert_eq!(unchecked(&project, "").len(), count, "{pattern}");
    }
}

#[test]
fn an_annotation_may_end_a_kotlin_file_as_it_is_typed() {
    let project = Project::new("");
    let endings = [
        "class A\n@Inject",
        "val a = 1\n@A @B(c, ",
        "class A {\n val a = 1\n @A(@B",
    ];
    for (number, text) in endings.into_iter().enumerate() {
        project.write(&format!("a{number}.kt"), text);
    }
    assert!(project.text("index").contains("3 files"));
    let rule = r#"forbid_pattern: {pattern: {context: "class A\n@B", selector: annotation}}"#;
    project.write("b.kt", "class A\n@B\nfun f() {}\n");
    let found = project.run(&format!("check --rule '{rule}' b.kt")).stdout;
    assert!(found.contains("b.kt:2:1: warning[violation]"), "{found}");
}

#[test]
fn a_parser_that_goes_in_a_circle_is_stopped_and_the_file_named() {
    // The lengths matter, since the parser weighs each way to recover by what it skips.
    let text = r#"{a
a
#               aaaa(aaaaaaaa.aaaaaaaaaa) aaaaa.aaaaa else aaaaa.aaaaa,
                aaaaaaaa = aaaaaaaa.aaaaa(aaaaaaaaa.aaaaaaaaa)
                    .aaaaaaaaa { aaaaaaaaaaaaaaa() }
                    .aaaaaaa(4.aa),
            )
        }
    }
}

@aaaaaaaaaaaaaaaaaaaaaaaaa
@aaaaaaa
@aaaaaaaaaa
fun aaaaaaaaaaaaaaaaaaaa() {
    val aaaaa = aaaaaa(
        "aaaaaaaaaaaa" to aaaaaa(59, 145, 196),
        "aaaaaaaaaaaaaaa"#;
    let project = Project::new("");
    project.write("a.kt", text);
    assert!(
        project
            .text("index")
            .contains("a.kt: the parser cannot get past a syntax error")
    );
}

#[test]
fn a_nested_clone_is_named_where_it_has_the_name() {
    let project = Project::committed(UNITS);
    project.write("motor/spin.ts", "export function spin() { toMiles(); }\n");
    project.git("init -q motor");
    project.git("worktree add -q copy");
    assert_eq!(causes(&project.json("status")), [("motor", "nested_clone")]);
    assert_eq!(
        causes(&project.json("callers toMiles")),
        [("motor", "nested_clone")]
    );
    assert_eq!(causes(&project.json("callers run")), []);
    assert!(project.error("callers spin").contains("motor"));
}

#[test]
fn a_script_is_known_by_its_first_line() {
    let project = Project::committed("//- /units.py\ndef to_miles(): ...\n");
    let callers = || {
        project.json("callers to_miles")["callers"]
            .as_array()
            .unwrap()
            .len()
    };
    for (first, count) in [
        ("#!/usr/bin/env -S PYTHONUTF8=1 python3.12 -u", 1),
        ("#!/usr/bin/perl", 0),
        ("\u{feff}#! /usr/bin/python\r", 1),
        ("# A comment", 0),
    ] {
        project.write(
            "bin/trip",
            format!("{first}\nfrom units import to_miles\nto_miles()\n"),
        );
        assert_eq!(callers(), count, "{first}");
    }
    project.write("bin/compiled", [0x7f, b'E', b'L', b'F', 0]);
    assert_eq!(project.json("status")["skipped"], serde_json::json!([]));
}

#[test]
fn rules_read_components_and_what_a_framework_imports() {
    let project = Project::new(
        "//- /nuxt.config.ts\nexport default {};\n//- /utils/db.ts\nexport function query() {}\n",
    );
    let rules = [
        ("forbid_import: utils/**", 1),
        ("forbid_pattern: query($A)", 1),
        ("forbid_pattern: query()", 0),
    ];
    project.write("pages/List.vue", "<template><p>é</p></template>\n");
    project.write(
        "docs/decisions/apart.md",
        note("applies_to: ['pages/**']", rules[0].0),
    );
    project.git("init -q");
    project.commit("Rule");
    project.write(
        "pages/List.vue",
        "<template><p>é{{ query(1) }}é</p></template>\n",
    );
    assert_eq!(project.run("check --base HEAD").code, 1);
    for (rule, code) in rules {
        project.write(
            "docs/decisions/apart.md",
            note("applies_to: ['pages/**']", rule),
        );
        assert_eq!(project.run("check").code, code, "{rule}");
    }
    project.write(
        "docs/decisions/apart.md",
        note("applies_to: ['pages/**']", rules[1].0),
    );
    let waived =
        "<template>\n<!-- precedent: allow apart a count -->\n<p>{{ query(1) }}</p></template>\n";
    project.write("pages/List.vue", waived);
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn a_macro_that_declares_a_variable_is_read_as_a_call() {
    let project = Project::new(
        "//- /a.cc\nstruct File { void close() {} };\nstruct Pipe { void close() {} };\nFile open() { return {}; }\n\
         void run() {\n  start();\n  ASSIGN(auto file, open());\n  file.close();\n}\n",
    );
    assert_eq!(
        project.text("export calls").trim(),
        "a.cc\t6\ta.cc\t3\topen\na.cc\t7\ta.cc\t1\tclose"
    );
}
