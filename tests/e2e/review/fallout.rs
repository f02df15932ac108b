//! Changes that reach code which has no edge to anything that changed.

use super::symbols;
use crate::support::Project;

/// Asserts what can break after an edit, and the warnings that it raises.
#[track_caller]
fn check(files: &str, (path, old, new): (&str, &str, &str), impacted: &[&str], warnings: &[&str]) {
    let project = Project::committed(files);
    project.replace(path, old, new);
    check_review(&project, impacted, warnings);
}

#[track_caller]
fn check_review(project: &Project, impacted: &[&str], warnings: &[&str]) {
    let review = project.json("review");
    let findings = review["findings"].as_array().unwrap().iter();
    let found: Vec<_> = findings
        .filter(|it| it["severity"] == "warning")
        .map(|it| it["message"].as_str().unwrap())
        .collect();
    assert_eq!(
        (&symbols(&review["impacted"])[..], &found[..]),
        (impacted, warnings),
        "{}",
        project.text("review")
    );
}

#[test]
fn a_removed_override_reaches_its_callers_and_those_of_its_base() {
    let files = "
//- /a.py
class Base:
    def save(self): return 1
class Disk(Base):
    size = 0
    def save(self): return 2
def direct(disk: Disk): disk.save()
//- /b.py
from a import Base, direct
def dispatched(base: Base): base.save()
def outer(): direct(None)
//- /test_a.py
from a import direct
def test_it(): direct(None)";
    let project = Project::committed(files);
    project.replace("a.py", "    def save(self): return 2\n", "");
    check_review(&project, &["direct", "dispatched", "outer"], &[]);
    assert_eq!(symbols(&project.json("review")["tests"]), ["test_it"]);
}

const SWAP: &str = "
//- /a.py
def pay(): return 1
//- /b.py
def pay(): return 2
//- /c.py
import json
import a as m
from a import pay
def buy(): pay()
def dump(): json.dumps(1)
def lend(): m.pay()
def idle(): pass
//- /d.py
from c import buy
def main(): buy()";

#[test]
fn a_swapped_import_reaches_the_users_of_its_name() {
    check(SWAP, ("c.py", "from a", "from b"), &["buy", "main"], &[]);
    check(SWAP, ("c.py", "from a", "from bank"), &["buy", "main"], &[]);
    check(SWAP, ("c.py", "import a as", "import b as"), &["lend"], &[]);
    check(
        SWAP,
        ("c.py", "import json", "import ujson as json"),
        &["dump"],
        &[],
    );
    let wild = SWAP.replace("from a import pay", "from a import *");
    check(&wild, ("c.py", "from a", "from b"), &["buy", "main"], &[]);
}

#[test]
fn an_import_that_still_leads_to_the_same_code_reaches_nothing() {
    let project = Project::committed(&format!("{SWAP}\n//- /e.py\nfrom a import pay"));
    project.replace("c.py", "from a", "from e");
    check_review(&project, &[], &[]);
}

const BARREL: &str = "
//- /lib/a.ts
export function pay() { return 1 }
//- /lib/b.ts
export function pay() { return 2 }
export function sum() {}
//- /lib/index.ts
export { pay } from './a';
export { get } from 'axios';
//- /index.ts
export * from './lib';
//- /use.ts
import { pay as p, get } from './index';
export function buy() { p() }
export function load() { get() }
//- /straight.ts
import { pay } from './lib/a';
export function other() { pay() }";

#[test]
fn an_export_that_leaves_a_barrel_strands_those_who_import_it_from_there() {
    let gone = ["`pay` is no longer exported, and is still used in 1 place"];
    let line = "export { pay } from './a';";
    check(BARREL, ("lib/index.ts", line, ""), &["buy"], &gone);
    check(
        &BARREL.replace("{ pay } from './a'", "* from './a'"),
        ("lib/index.ts", "export * from './a';", ""),
        &["buy"],
        &gone,
    );
    check(BARREL, ("lib/index.ts", "'./a'", "'./b'"), &["buy"], &[]);
    check(BARREL, ("lib/index.ts", "{ pay }", "*"), &[], &[]);
    check(BARREL, ("lib/index.ts", "axios", "ky"), &["load"], &[]);

    let python = "//- /lib/a.py\ndef pay(): pass\n//- /lib/__init__.py\nfrom .a import pay\n//- /use.py\nimport lib\ndef buy(): lib.pay()";
    check(
        python,
        ("lib/__init__.py", "from .a import pay", ""),
        &["buy"],
        &gone,
    );
    let rust = "//- /Cargo.toml\n[package]\nname = 'a'\n//- /src/lib.rs\nmod shop;\nfn buy() { crate::shop::pay() }\n//- /src/shop/mod.rs\nmod a;\npub use a::pay;\n//- /src/shop/a.rs\npub fn pay() {}";
    check(
        rust,
        ("src/shop/mod.rs", "pub use a::pay;", ""),
        &["buy"],
        &gone,
    );

    let project = Project::committed(BARREL);
    project.replace("lib/index.ts", line, "");
    project.replace(
        "use.ts",
        "{ pay as p, get }",
        "{ pay as p } from './lib/a';\nimport { get }",
    );
    check_review(&project, &[], &[]);
}

#[test]
fn a_new_constructor_warns_while_a_caller_gives_it_too_few_arguments() {
    let cases = [
        (
            "a.py",
            "class A:\n    x = 1\n    HERE\ndef make(): A()",
            "def __init__(self, a, b=1): pass",
            true,
        ),
        (
            "a.py",
            "class A:\n    x = 1\n    HERE\ndef make(): A()",
            "def __init__(self, b=1, *c, **d): pass",
            false,
        ),
        (
            "a.py",
            "class A(dict):\n    x = 1\n    HERE\ndef make(): A(1); A(**k)",
            "def __init__(self, a): pass",
            false,
        ),
        (
            "a.ts",
            "class A { HERE }\nfunction make() { new A() }",
            "constructor(a: number) {}",
            true,
        ),
        (
            "A.java",
            "class A { HERE }\nclass B { void make() { new A(); } }",
            "A(int a) {}",
            true,
        ),
        (
            "A.java",
            "class A { A() {} HERE }\nclass B { void make() { new A(); } }",
            "A(int a) {}",
            false,
        ),
        (
            "a.cs",
            "class A { HERE }\nclass B { void Make() { new A(); } }",
            "public A(int a) {}",
            true,
        ),
        (
            "a.cs",
            "class A(int b) { HERE }\nclass B { void Make() { new A(1); } }",
            "public A(int a, int c) : this(a) {}",
            false,
        ),
        (
            "a.kt",
            "class A() {\nHERE\n}\nfun make() { A() }",
            "constructor(a: Int) : this()",
            false,
        ),
        (
            "a.rb",
            "class A\nHERE\nend\ndef make\nA.new\nend",
            "def initialize(a); end",
            true,
        ),
        (
            "a.php",
            "<?php\nclass A { HERE }\nfunction make() { new A(); }",
            "function __construct($a) {}",
            true,
        ),
        (
            "a.swift",
            "class A {\nHERE\n}\nfunc make() { A() }",
            "init(a: Int) {}",
            true,
        ),
    ];
    let mut wrong = Vec::new();
    for (path, text, constructor, warns) in cases {
        let project = Project::committed(&format!("//- /{path}\n{}", text.replace("HERE", "")));
        project.write(path, text.replace("HERE", constructor) + "\n");
        let review = project.text("review");
        if review.contains("is new, and gets too few arguments from 1 caller") != warns {
            wrong.push(constructor);
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_field_that_its_constructor_now_declares_has_not_gone() {
    let old = "public $to; function __construct($to) {}";
    let project = Project::committed(&format!(
        "//- /a.php\n<?php class Mail {{ {old} function send() {{ return $this->to; }} }}"
    ));
    project.replace("a.php", old, "function __construct(public $to) {}");
    assert!(!project.text("review").contains("still used"));
}

#[test]
fn a_renamed_type_warns_once_and_not_for_each_member() {
    let project = Project::committed(
        "//- /cart.py\nclass Cart:\n    def total(self):\n        return 1\n\
         //- /till.py\nfrom cart import Cart\ndef pay():\n    return Cart().total()\n",
    );
    project.replace("cart.py", "Cart", "Basket");
    let review = project.text("review");
    assert_eq!(review.matches("was renamed to").count(), 1, "{review}");
}
