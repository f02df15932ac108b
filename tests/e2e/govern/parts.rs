//! Symbols whose parts lie in several files.

use super::*;

#[test]
fn a_type_covers_members_that_are_written_apart_from_it() {
    let code = "
//- /Cargo.toml
[package]
name = 'a'
//- /src/lib.rs
mod more;
pub struct Pool;
impl Pool { fn size(&self) -> u8 { 1 } }
fn other() -> u8 { 5 }
//- /src/more.rs
use crate::Pool;
impl Pool { fn grow(&self) -> u8 { 2 } }";
    let project = governed(code, "symbols: [Pool]", "");
    project.replace("src/lib.rs", "5", "6");
    check(&project, &[]);
    assert_eq!(notes_on(&project, "grow"), ["adr-7"]);
    project.replace("src/lib.rs", "{ 1 }", "{ 3 }");
    project.replace("src/more.rs", "{ 2 }", "{ 3 }");
    check(
        &project,
        &[
            "warning needs_review src/lib.rs:2 Pool",
            "warning needs_review src/more.rs:2 Pool",
        ],
    );
    project.text("confirm adr-7");
    check(&project, &[]);
}

#[test]
fn a_symbol_that_loses_one_of_its_files_drifts() {
    let cases = [
        (
            "//- /a.h\nint total(int);\n//- /b.c\nint total(int a) { return a; }",
            "total",
            "b.c",
            "a.h:1",
        ),
        (
            "//- /a.go\npackage a\ntype Cart struct{}\n//- /b.go\npackage a\nfunc (c *Cart) Add() {}",
            "Cart",
            "b.go",
            "a.go:2",
        ),
    ];
    for (code, name, part, place) in cases {
        for is_confirmed in [false, true] {
            let project = governed(code, &format!("symbols: [{name}]"), "");
            if is_confirmed {
                project.text("confirm adr-7");
                project.commit("Confirm");
            }
            project.git(&format!("mv {part} moved_{part}"));
            check(&project, &[]);
            project.remove(&format!("moved_{part}"));
            let drifted = format!("warning needs_review {place} {name}");
            check(&project, &[&drifted]);
            assert_eq!(findings(&project, "check --base HEAD"), [drifted]);
            project.text("confirm adr-7");
            check(&project, &[]);
        }
    }
}

/// For each language, two files of the type `Cart`, with `HERE` where a member can go, and a member.
const TYPES: [(&str, &str, &str, &str); 6] = [
    (
        "go",
        "package a\ntype Cart struct{}\nfunc (c Cart) Keep() {}\nHERE\n",
        "package a\nHERE\n",
        "func (c Cart) Add() int { return 1 }",
    ),
    (
        "rs",
        "mod b;\nmod c;\npub struct Cart;\nimpl Cart {\nfn keep() {}\nHERE\n}\n",
        "use crate::Cart;\nimpl Cart {\nHERE\n}\n",
        "fn add() -> u8 { 1 }",
    ),
    (
        "cs",
        "public partial class Cart : Base {\nint size;\nHERE\n}\n",
        "partial class Cart {\nHERE\n}\n",
        "/// Adds.\nint Add() { return 1; }",
    ),
    (
        "cs",
        "public partial class Cart {\nvoid Keep() {}\nHERE\n}\n",
        "partial class Cart {\nHERE\n}\n",
        "private int size = 1;",
    ),
    (
        "swift",
        "class Cart {\nvar size = 0\nHERE\n}\n",
        "extension Cart {\nHERE\n}\n",
        "func add() -> Int { 1 }",
    ),
    (
        "rb",
        "class Cart < Base\ninclude Sums\nHERE\nend\n",
        "class Cart\nHERE\nend\n",
        "def add\n1\nend",
    ),
];

#[test]
fn a_member_moves_between_the_files_of_its_type_without_drift() {
    for (ending, main, other, member) in TYPES {
        let [a, b, c] = ["lib", "b", "c"].map(|it| format!("src/{it}.{ending}"));
        let code = format!(
            "//- /Cargo.toml\n[package]\nname = 'a'\n//- /{a}\n{}",
            main.replace("HERE", member)
        );
        let drifted = |project: &Project, command| -> Vec<String> {
            let all = findings(project, command).into_iter();
            all.map(|it| {
                it.replace("warning needs_review ", "")
                    .split(':')
                    .next()
                    .unwrap()
                    .to_owned()
            })
            .collect()
        };
        for is_confirmed in [false, true] {
            let project = governed(&code, "symbols: [Cart]", "");
            let settle = || {
                match is_confirmed {
                    true => drop(project.text("confirm adr-7")),
                    false => project.replace(NOTE, "# Tokens", "# Tokens too"),
                }
                project.commit("Settle");
            };
            settle();
            project.write(&a, main.replace("HERE", ""));
            project.write(&b, other.replace("HERE", member));
            assert_eq!(drifted(&project, "check"), [""; 0], "out: {member}");
            project.write(&b, other.replace("HERE", &member.replace('1', "2")));
            assert_eq!(drifted(&project, "check"), [&*b, &a], "changed: {member}");

            project.write(&b, other.replace("HERE", member));
            settle();
            project.remove(&b);
            assert_eq!(drifted(&project, "check"), [&*a], "lost: {member}");
            project.write(&a, main.replace("HERE", member));
            assert_eq!(drifted(&project, "check"), [""; 0], "back: {member}");

            let new = member.replace("dd", "ll").replace("size", "count");
            project.write(&c, other.replace("HERE", &new));
            assert_eq!(drifted(&project, "check"), [&*c], "new: {member}");
            assert_eq!(drifted(&project, "check --base HEAD"), [&*c]);
            project.text("confirm adr-7");
            check(&project, &[]);
            assert_eq!(
                project.json("check --base HEAD")["relaxations"][0]["kind"],
                "confirmation"
            );
        }
    }
}

#[test]
fn a_move_hides_no_other_change_to_the_type() {
    let ruby = "//- /a.rb\nclass Cart\n  include Sums\n  private\n  def add; end\nend";
    let sharp = "//- /a.cs\npartial class Cart { void Add() {} }";
    let cases = [
        (
            ruby,
            "//- /a.rb\nclass Cart\n  include Sums\n  private\nend\n//- /b.rb\nclass Cart\n  def add; end\nend",
        ),
        (
            ruby,
            "//- /a.rb\nclass Cart\n  private\nend\n//- /b.rb\nclass Cart\n  private\n  def add; end\nend",
        ),
        (
            sharp,
            "//- /a.cs\npartial class Cart { }\n//- /b.cs\npartial class Cart : Shared { void Add() {} }",
        ),
    ];
    for (before, after) in cases {
        let project = governed(before, "symbols: [Cart]", "");
        project.write_all(after);
        assert!(
            findings(&project, "check")[0].starts_with("warning needs_review"),
            "{after}"
        );
    }
}

#[test]
fn a_file_of_members_may_move_to_another_folder_and_tests_may_add_one() {
    let rust = "//- /Cargo.toml\n[package]\nname = 'a'\n//- /src/lib.rs\nmod x { mod more; }\npub struct Cart;\n//- /src/x/more.rs\nuse crate::Cart;\nimpl Cart { fn add() {} }";
    let project = governed(rust, "symbols: [Cart]", "");
    project.git("mv src/x src/y");
    project.replace("src/lib.rs", "mod x", "mod y");
    check(&project, &[]);
    project.text("note set adr-7 tags a");
    project.commit("Move");
    check(&project, &[]);

    let project = governed(
        "//- /a.go\npackage a\ntype Cart struct{}",
        "symbols: [Cart]",
        "",
    );
    project.write("a_test.go", "package a\nfunc (c Cart) fill() {}\n");
    check(&project, &[]);
}

#[test]
fn a_confirmed_mention_may_become_the_anchor_of_a_type_in_several_files() {
    let code = "//- /a.go\npackage a\ntype ShopCart struct{}\n//- /b.go\npackage a\nfunc (c ShopCart) Add() {}";
    let project = governed(code, "tags: a", "`ShopCart` is small.");
    project.text("confirm adr-7");
    assert!(project.read(RECORD).contains("ShopCart"));
    project.replace(NOTE, "tags: a", "symbols: [ShopCart]");
    check(&project, &[]);
}
