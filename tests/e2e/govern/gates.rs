//! Ways in which a rule could pass by accident, or fail on code that keeps it.

use super::*;

fn ruled(code: &str, scope: &str, keys: &str) -> Project {
    let invariant = format!("invariants:\n- {{rule: R, applies_to: [{scope}], {keys}}}");
    governed(code, &invariant, "")
}

/// The errors and warnings, as `code path:line`.
fn failures(project: &Project, options: &str) -> Vec<String> {
    let found = findings(project, &format!("check {options}"));
    let failing = found.iter().filter(|it| !it.starts_with("info"));
    let short = |it: &String| Vec::from_iter(it.split(' ').skip(1).take(2)).join(" ");
    failing.map(short).collect()
}

/// The change fails every gate in this way, and no other.
#[track_caller]
fn assert_fails(project: &Project, expected: &str) {
    project.git("add -A");
    for options in ["--base HEAD", "--staged"] {
        assert_eq!(failures(project, options), [expected], "{options}");
    }
}

#[test]
fn confirming_drift_tolerates_no_violation() {
    let header = "symbols: [pay]\ninvariants:\n- {rule: R, applies_to: [src], forbid_text: TODO}";
    let code = "//- /src/a.py\ndef pay():\n    a(TODO)\n//- /src/b.py\n# TODO";
    let project = governed(code, header, "");
    project.text("confirm adr-7 --violations");
    project.write("src/b.py", "");
    project.commit("Tolerate both, and mend one");

    project.write("src/a.py", project.read("src/a.py") + "    b(TODO)\n");
    project.text("confirm adr-7");
    assert_fails(&project, "violation src/a.py:3");
    project.text("confirm adr-7 --violations");
    assert_eq!(failures(&project, "--base HEAD"), [""; 0]);

    project.git("reset -q --hard");
    project.write("src/b.py", "# TODO\n");
    project.replace("src/a.py", "a(T", "c(T");
    project.text("confirm adr-7");
    assert_fails(&project, "violation src/b.py:1");
}

#[test]
fn deleting_an_old_violator_excuses_no_unrelated_new_one() {
    let code = "//- /src/legacy.py\nimport db\ndef old():\n    return db.all()\n//- /db.py\n";
    for keys in ["require_text: SPDX", "forbid_import: db.py"] {
        let project = ruled(code, "src", keys);
        project.git("mv src/legacy.py src/older.py");
        assert_eq!(failures(&project, "--staged"), [""; 0]);
        project.remove("src/older.py");
        let new =
            "import db\nclass Payments:\n    def charge(self, cents):\n        print(cents)\n";
        project.write("src/payments.py", new);
        assert_fails(&project, "violation src/payments.py:1");
    }
}

#[test]
fn a_common_name_carries_no_omission_over_to_other_code() {
    let project = ruled(
        "//- /src/old/route.ts\nexport function GET() {}",
        "src",
        "require_text: auth",
    );
    project.remove("src/old/route.ts");
    project.write(
        "src/admin/route.ts",
        "export async function DELETE(request) {\n  await users.drop(request.id);\n}\n",
    );
    assert_fails(&project, "violation src/admin/route.ts:1");
}

#[test]
fn an_old_violation_stays_old_through_a_refactoring() {
    const STAYS: &str = "def stays():\n    return [it for it in range(100) if it % 7 == 3]\n";
    const GETS: &str = "import requests\ndef get(url):\n    answer = requests.get(url)\n    return answer.json()\n";
    for (keys, before, after) in [
        (
            "forbid_pattern: eval($A)",
            format!(
                "//- /src/a.py\nclass A:\n    def run(self, x):\n        return eval(x)\n{STAYS}"
            ),
            format!("//- /src/a.py\n{STAYS}//- /src/b.py\ndef run(x):\n    return eval(x)"),
        ),
        (
            "forbid_import: requests",
            format!("//- /src/a.py\n{GETS}{STAYS}"),
            format!("//- /src/a.py\n{STAYS}//- /src/web.py\n{GETS}"),
        ),
        (
            "layers: [src/ui, src/core]",
            format!("//- /src/ui/a.py\n{STAYS}//- /src/core/b.py\nfrom src.ui.a import stays"),
            format!(
                "//- /src/ui/view.py\n{STAYS}//- /src/core/b.py\nfrom src.ui.view import stays"
            ),
        ),
    ] {
        let project = ruled(&before, "src", keys);
        project.git("rm -qr src");
        project.write_all(&after);
        project.git("add -A");
        assert_eq!(failures(&project, "").len(), 1, "{keys}");
        assert_eq!(failures(&project, "--staged"), [""; 0], "{keys}");
    }
}

#[test]
fn a_guarded_method_is_not_reached_unseen_through_its_kin() {
    let code = "//- /src/Repo.java\ninterface Repo { void purge(); }\n\
        //- /src/Pg.java\nclass Pg implements Repo { public void purge() {} }\n\
        //- /src/Admin.java\nclass Admin { void a(Pg it) { it.purge(); } }\n\
        //- /src/Web.java\nclass Web { void a(Repo it) { it.purge(); } }";
    for (guarded, allowed, expected) in [
        (
            "Pg.purge",
            "Admin",
            "info undetermined src/Web.java:1 Web.a",
        ),
        (
            "Repo.purge",
            "Web",
            "warning violation src/Admin.java:1 Admin.a",
        ),
    ] {
        let header =
            format!("symbols: [{guarded}]\ninvariants:\n- {{rule: R, only_called_by: {allowed}}}");
        check(&governed(code, &header, ""), &[expected]);
    }
    let code =
        "//- /v.py\nclass Vault:\n    def open(self): ...\n//- /w.py\ndef f(v):\n    v.open()";
    let header = "symbols: [Vault]\ninvariants:\n- {rule: R, only_called_by: v.py}";
    check(&governed(code, header, ""), &["info undetermined w.py:2 f"]);
}

#[test]
fn an_overload_hands_over_only_to_its_own_kin() {
    let code = "//- /Audit.java\nclass Audit { static void log() {} }\n\
        //- /Repo.java\nclass Repo { void save(Object it) {} }\n\
        //- /Service.java\nclass Service {\n  Repo repo;\n  void save(String it) { Audit.log(); }\n  \
        void save(int it) { repo.save(it); }\n  void save() { save(\"\"); }\n}";
    let header = "symbols: [Service.save]\ninvariants:\n- {rule: R, must_call: Audit.log}";
    let project = governed(code, header, "");
    assert_eq!(failures(&project, ""), ["violation Service.java:4"]);
}

#[test]
fn a_glob_leads_into_a_nested_workspace() {
    let code = "//- /packages/a/src/a.js\nlet a\n//- /packages/b/.precedent/config.toml\n\
        //- /packages/b/src/b.js\neval(b)";
    for scope in [
        "packages/*/src/**",
        "packages/*/src/*.js",
        "*/?/src",
        "{packages/a,packages/b}/src",
    ] {
        let project = ruled(code, &format!("'{scope}'"), "forbid_pattern: eval($A)");
        let expected = ["violation packages/b/src/b.js:1"];
        assert_eq!(failures(&project, ""), expected, "{scope}");
    }
}

#[test]
fn a_change_that_hides_a_compared_value_fails() {
    let code = "//- /package.json\n{\"version\": \"1\"}\n//- /about.py\nVERSION = \"1\"";
    let keys = r#"same_value: ['package.json#version', 'about.py#/= "(.*)"/']"#;
    let project = ruled(code, "package.json", keys);
    project.write("about.py", "VERSION = '2'\n");
    assert_fails(&project, "invalid_note NOTE:4");
}

#[test]
fn a_shared_rule_compares_the_values_that_are_here() {
    let project = Project::committed(
        "//- /.precedent/config.toml\nshared = 'co'\n//- /a.txt\nv1\n//- /b.txt\nv2\n\
         //- /co/0001-a.md\n---\ninvariants:\n\
         - {rule: R, same_value: [absent.txt, 'a.txt#/v(.)/', 'b.txt#/v(.)/']}\n---\n# A",
    );
    assert_eq!(failures(&project, ""), ["violation b.txt:1"]);
    project.write("b.txt", "2\n");
    assert_eq!(failures(&project, ""), ["invalid_note co/0001-a.md:3"]);
}

#[test]
fn exempt_matches_hide_no_other_and_too_many_are_unchecked() {
    let keys = r"forbid_text: 'from \w+', unless_text: corp";
    let project = ruled("//- /src/lock.txt\n", "src", keys);
    for (count, expected) in [
        (3_000, "violation src/lock.txt:3001"),
        (100_001, "unchecked src/lock.txt:1"),
    ] {
        project.write("src/lock.txt", "from corp\n".repeat(count) + "from other\n");
        assert_eq!(failures(&project, ""), [expected]);
    }
}

#[test]
fn code_that_keeps_its_rule_passes() {
    for (keys, code) in [
        (
            "require_file: 'src/{dir}/{stem}.{css,scss}', unless_text: color",
            "//- /src/[id]/page.tsx\nexport {}\n//- /src/[id]/page.css\na {color: red}",
        ),
        (
            "only_import: react",
            r#"//- /src/package.json
{"exports": {"./a": {"require": {"types": "a.d.ts"}}}, "dependencies": {"react": "1"}}"#,
        ),
        (
            "only_import: [requests, acme/a]",
            "//- /src/pyproject.toml\n[tool.poetry.dependencies]\npython = '3'\nrequests = '*'\n\
             //- /src/composer.json\n{\"require\": {\"php\": \"8\", \"acme/a\": \"1\"}}",
        ),
        (
            "forbid_import: [requests, app.db], \
             ignore_imports: ['src/app/a.py -> app.db', 'src/requirements.txt -> requests']",
            "//- /src/app/__init__.py\n//- /src/app/db.py\n//- /src/app/a.py\nfrom .db import x\n\
             //- /src/requirements.txt\nrequests",
        ),
        (
            "forbid_import: db, ignore_imports: ['src/A.java -> com.store']",
            "//- /db/R.java\npackage com.store;\npublic class R {}\n\
             //- /src/A.java\npackage com.ui;\nimport com.store.R;\nclass A { R r = new R(); }",
        ),
    ] {
        assert_eq!(failures(&ruled(code, "src", keys), ""), [""; 0], "{keys}");
    }
}
