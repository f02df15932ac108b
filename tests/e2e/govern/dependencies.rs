//! A symbol anchor covers what the symbol rests on: constants, imports and private helpers.

use super::*;

/// In each, `validate` reads the constant 101, calls a private helper that returns 202 and uses a name
/// from `safe`. 303 is in a helper that `other` calls too, and 404 in a constant that only `other` reads.
const LANGUAGES: [(&str, &str); 13] = [
    (
        "a.py",
        "from safe import verify\nLIMIT = 101\nSPARE = 404\ndef _key(): return 202\ndef _both(): return 303\ndef validate(): return verify(LIMIT, _key(), _both())\ndef other(): return _both() + SPARE",
    ),
    (
        "a.ts",
        "import { verify } from './safe';\nconst LIMIT = 101;\nconst SPARE = 404;\nfunction key() { return 202; }\nfunction both() { return 303; }\nexport function validate() { return verify(LIMIT, key(), both()); }\nexport function other() { return both() + SPARE; }",
    ),
    (
        "a.js",
        "const lib = require('safe');\nconst LIMIT = 101;\nconst SPARE = 404;\nconst key = () => 202;\nfunction both() { return 303; }\nfunction validate() { return lib.verify(LIMIT, key(), both()); }\nfunction other() { return both() + SPARE; }\nmodule.exports = { validate, other };",
    ),
    (
        "src/lib.rs",
        "use safe::verify;\nconst LIMIT: u32 = 101;\nconst SPARE: u32 = 404;\nfn key() -> u32 { 202 }\nfn both() -> u32 { 303 }\npub fn validate() -> u32 { verify(LIMIT, key(), both()) }\npub fn other() -> u32 { both() + SPARE }",
    ),
    (
        "a.go",
        "package a\nimport \"example.com/safe/jwt\"\nconst limit = 101\nconst spare = 404\nfunc key() int { return 202 }\nfunc both() int { return 303 }\nfunc validate() int { return jwt.Verify(limit, key(), both()) }\nfunc Other() int { return both() + spare }",
    ),
    (
        "A.java",
        "import safe.Jwt;\nclass A {\n  static final int LIMIT = 101;\n  static final int SPARE = 404;\n  private int key() { return 202; }\n  private int both() { return 303; }\n  int validate() { return Jwt.verify(LIMIT, key(), both()); }\n  int other() { return both() + SPARE; }\n}",
    ),
    (
        "a.kt",
        "import safe.verify\nconst val LIMIT = 101\nconst val SPARE = 404\nprivate fun key() = 202\nprivate fun both() = 303\nfun validate() = verify(LIMIT, key(), both())\nfun other() = both() + SPARE",
    ),
    (
        "A.cs",
        "using safe;\nclass A {\n  const int Limit = 101;\n  const int Spare = 404;\n  int Key() { return 202; }\n  private int Both() { return 303; }\n  public int validate() { return Jwt.Verify(Limit, Key(), Both()); }\n  public int Other() { return Both() + Spare; }\n}\n//- /Jwt.cs\nnamespace safe { class Jwt { public static int Verify(int a, int b, int c) { return 1; } } }\nnamespace lax { class Jwt { public static int Verify(int a, int b, int c) { return 0; } } }",
    ),
    (
        "a.swift",
        "let limit = 101\nlet spare = 404\nprivate func key() -> Int { return 202 }\nprivate func both() -> Int { return 303 }\nfunc validate() -> Int { return verify(limit, key(), both()) }\nfunc other() -> Int { return both() + spare }",
    ),
    (
        "a.c",
        "#define LIMIT 101\nstatic const int spare = 404;\nstatic int key(void) { return 202; }\nstatic int both(void) { return 303; }\nint validate(void) { return verify(LIMIT, key(), both()); }\nint other(void) { return both() + spare; }",
    ),
    (
        "a.cpp",
        "using safe::verify;\nconstexpr int kLimit = 101;\nconstexpr int kSpare = 404;\nnamespace { int key() { return 202; } }\nstatic int both() { return 303; }\nint validate() { return verify(kLimit, key(), both()); }\nint other() { return both() + kSpare; }",
    ),
    (
        "a.rb",
        "class A\n  LIMIT = 101\n  SPARE = 404\n  def validate\n    verify(LIMIT, key, both)\n  end\n  def other\n    both + SPARE\n  end\n  private\n  def key\n    202\n  end\n  def both\n    303\n  end\nend",
    ),
    (
        "a.php",
        "<?php\nuse safe\\Jwt;\nclass A {\n  const LIMIT = 101;\n  const SPARE = 404;\n  private function key() { return 202; }\n  private function both() { return 303; }\n  function validate() { return Jwt::verify(self::LIMIT, $this->key(), $this->both()); }\n  function other() { return $this->both() + self::SPARE; }\n}",
    ),
];

fn messages(project: &Project, command: &str) -> String {
    let answer = project.json(command);
    let all = answer["findings"].as_array().unwrap().iter();
    let drift = all.filter(|it| it["code"] == "needs_review");
    drift.map(|it| it["message"].as_str().unwrap()).collect()
}

#[test]
fn in_every_language_the_finding_names_what_changed() {
    let mut wrong = Vec::new();
    for (at, (path, code)) in LANGUAGES.into_iter().enumerate() {
        let project = governed(&format!("//- /{path}\n{code}"), "symbols: [validate]", "");
        if at % 2 == 0 {
            project.text("confirm adr-7");
        }
        let text = project.read(path);
        for (old, new, cause) in [
            ("101", "1", "rests on the constant `"),
            ("202", "2", "rests on the helper `"),
            ("safe", "lax", "rests on the import of `"),
            ("303", "3", ""),
            ("404", "4", ""),
        ] {
            project.write(path, text.replacen(old, new, 1));
            let found = messages(&project, "check");
            if text.contains(old)
                && (!found.contains(cause) || found.is_empty() != cause.is_empty())
            {
                wrong.push(format!("{path}, {old}: {found}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

const SPLIT: &str = "
//- /app/config.py
BASE = 'RS256'
ALGORITHMS = [BASE]
//- /app/safe.py
def verify(token, algorithms):
    return token.algorithm in algorithms
//- /app/lax.py
def verify(token, algorithms):
    return token.algorithm in algorithms
//- /app/auth.py
from app.config import ALGORITHMS
from .safe import verify

def validate(token):
    return verify(token, ALGORITHMS)
";
const DRIFTED: &str = "warning needs_review app/auth.py:4 validate";

fn with_either_baseline(scenario: impl Fn(&Project)) {
    for is_confirmed in [false, true] {
        let project = governed(SPLIT, "symbols: [validate]", "Strict.");
        if is_confirmed {
            project.text("confirm adr-7");
            project.commit("Confirm");
        }
        scenario(&project);
    }
}

#[test]
fn a_constant_in_another_file_counts_through_every_door() {
    with_either_baseline(|project| {
        project.replace("app/config.py", "RS256", "none");
        check(project, &[DRIFTED]);
        assert_eq!(findings(project, "check --base HEAD"), [DRIFTED]);
        assert_eq!(notes_on(project, ""), ["adr-7"]);
        project.text("confirm adr-7 --reason 'only in tests'");
        check(project, &[]);
        assert!(
            project
                .text("check --base HEAD")
                .contains("is confirmed for `validate`: only in tests")
        );
    });
}

#[test]
fn a_statement_that_alters_a_constant_counts_and_one_that_reads_it_does_not() {
    with_either_baseline(|project| {
        let config = project.read("app/config.py");
        for (statement, drift) in [
            ("ALGORITHMS += ['none']", &[DRIFTED][..]),
            ("ALGORITHMS[0] = 'none'", &[DRIFTED]),
            ("if DEBUG:\n    ALGORITHMS.append('none')", &[DRIFTED]),
            ("ALGORITHMS.count('none')", &[]),
            ("print(ALGORITHMS == [], ALGORITHMS=1)", &[]),
            ("def later():\n    ALGORITHMS.append('none')", &[]),
        ] {
            project.write("app/config.py", format!("{config}\n{statement}\n"));
            assert_eq!(findings(project, "check"), drift, "{statement}");
            assert_eq!(findings(project, "check --base HEAD"), drift, "{statement}");
        }
    });
}

#[test]
fn an_anchored_variable_covers_the_statements_that_alter_it() {
    for (path, code) in [
        ("a.js", "export const HOSTS = [];\nHOSTS.push('a');\n"),
        ("a.py", "HOSTS = []\nHOSTS += ['a']\n"),
        ("a.rb", "HOSTS = []\nHOSTS << 'a'\n"),
    ] {
        let project = governed(&format!("//- /{path}\n{code}"), "symbols: [HOSTS]", "");
        project.text("confirm adr-7");
        project.replace(path, "'a'", "\"a\"");
        check(&project, &[]);
        project.replace(path, "\"a\"", "'b'");
        let found = messages(&project, "check");
        assert!(
            found.contains("rests on the code that alters `HOSTS`"),
            "{path}: {found}"
        );
    }
}

#[test]
fn an_import_may_follow_its_code_but_not_switch_to_other_code() {
    with_either_baseline(|project| {
        project.replace("app/auth.py", ".safe", ".lax");
        check(project, &[DRIFTED]);
        project.replace("app/auth.py", ".lax", "app.safe");
        check(project, &[]);
        project.git("mv app/safe.py app/strict.py");
        project.replace("app/auth.py", "app.safe", "app.strict");
        check(project, &[]);
    });
}

#[test]
fn one_library_wildcard_in_place_of_another_counts_and_a_further_one_does_not() {
    let cases = [
        (
            "a.py",
            "from safe import *\n",
            "def validate(t): return loads(t)",
        ),
        (
            "A.java",
            "import safe.*;\n",
            "class A { Object validate() { return new Loader(); } }",
        ),
        ("a.kt", "import safe.*\n", "fun validate() = loads()"),
        ("a.scala", "import safe._\n", "def validate() = loads()"),
        (
            "src/lib.rs",
            "use safe::*;\n",
            "pub fn validate() { loads() }",
        ),
    ];
    for (at, (path, safe, code)) in cases.into_iter().enumerate() {
        let project = governed(
            &format!("//- /{path}\n{safe}{code}"),
            "symbols: [validate]",
            "",
        );
        if at % 2 == 0 {
            project.text("confirm adr-7");
        }
        let lax = safe.replace("safe", "lax");
        project.write(path, format!("{safe}{lax}{code}"));
        assert_eq!(messages(&project, "check"), "", "{path}");
        project.write(path, format!("{lax}{code}"));
        assert!(
            messages(&project, "check").contains("the import of `*`"),
            "{path}"
        );
        project.text("confirm adr-7");
        assert_eq!(messages(&project, "check"), "", "{path}");
    }
}

#[test]
fn the_initial_value_of_a_field_is_a_constant() {
    for (path, code) in [
        (
            "a.py",
            "class A:\n    most = 3\n    def validate(self): return self.most",
        ),
        (
            "a.ts",
            "class A { private readonly most = 3; validate() { return this.most; } }",
        ),
        (
            "A.java",
            "class A { final int most = 3; int validate() { return most; } }",
        ),
    ] {
        let project = governed(&format!("//- /{path}\n{code}"), "symbols: [validate]", "");
        project.replace(path, "3", "4");
        assert!(
            messages(&project, "check").contains("the constant `A.most`"),
            "{path}"
        );
    }
}

#[test]
fn changing_a_constant_along_with_the_words_is_a_look() {
    let project = governed(SPLIT, "symbols: [validate]", "Only RSA.");
    project.replace("app/config.py", "RS256", "ES256");
    project.replace(NOTE, "RSA", "elliptic curves");
    project.commit("Both");
    check(&project, &[]);
}

#[test]
fn a_record_keeps_dependencies_for_a_shallow_clone() {
    let project = governed(SPLIT, "symbols: [validate]", "");
    project.text("confirm adr-7");
    project.commit("Confirm");
    project.replace("app/config.py", "RS256", "none");
    project.commit("Loosen");
    project.git("clone -q --depth 1 --no-local . ../shallow");
    assert_eq!(findings(&project, "-C ../shallow check"), [DRIFTED]);
}

#[test]
fn a_record_that_lists_no_dependencies_stays_valid() {
    let project = governed(SPLIT, "symbols: [validate]", "");
    project.text("confirm adr-7");
    let record = project.read(RECORD);
    let own_lines = record.lines().filter(|it| !it.starts_with("validate +"));
    project.write(RECORD, own_lines.collect::<Vec<_>>().join("\n"));
    project.commit("Confirm");
    check(&project, &[]);
    project.replace("app/config.py", "RS256", "none");
    project.commit("Loosen");
    check(&project, &[DRIFTED]);
    project.git("clone -q --depth 1 --no-local . ../shallow");
    assert_eq!(
        findings(&project, "-C ../shallow check"),
        ["hint unconfirmed app/auth.py:4 validate"]
    );
}
