//! `rename`, judged by applying its diff.

use serde_json::json;

use super::{SHOP, assert_has, each, symbols};
use crate::support::{Output, Project};

#[track_caller]
fn apply(project: &Project, arguments: &str) {
    let patch = project.text(&format!("rename {arguments}"));
    Output::of(project.program("git").arg("apply"), &patch).success();
}

#[test]
fn definitions_calls_imports_and_anchors_are_renamed_and_nothing_is_written() {
    let project = Project::committed(SHOP);
    assert_has(
        &project.text("rename charge bill"),
        "blocking: A card is never charged twice.",
    );
    assert_eq!(project.git("status --porcelain"), "");
    apply(&project, "charge bill");
    assert_eq!(
        symbols(&project.json("callers bill")["callers"]),
        ["checkout", "test_charge"]
    );
    let note = project.read("docs/decisions/0001-charge-once.md");
    assert_has(&note, "symbols: [pay.py#bill]");
    assert_has(&note, "A failed `bill()`");
}

#[test]
fn aliases_and_namesakes_stay_and_doubtful_sites_are_apart() {
    let project = Project::committed(
        r#"
//- /eu.py
def rate(): ...
//- /us.py
def rate(): ...
//- /shop.py
import us
from eu import rate as eu_rate

def price(region):
    # The rate is looked up.
    return eu_rate() + us.rate() + region.rate()
"#,
    );
    let answer = project.json("rename eu.py#rate vat");
    assert_eq!(
        each(&answer["uncertain"], "kind"),
        ["call on something unknown", "text"]
    );
    apply(&project, "eu.py#rate vat");
    assert_has(&project.read("shop.py"), "from eu import vat as eu_rate");
    assert_has(
        &project.read("shop.py"),
        "eu_rate() + us.rate() + region.rate()",
    );
    assert_eq!(project.read("us.py"), "def rate(): ...\n");
}

#[test]
fn a_method_takes_its_interface_and_the_other_implementations_along() {
    let code = "interface Store { save(): void }\nclass Disk implements Store { save() {} }\nclass Cloud implements Store { save() {} }\n\
                function flush(store: Store) { store.save(); }\n";
    let other = "class Game { save() {} }\n";
    let project = Project::committed(&format!("//- /store.ts\n{code}{other}"));
    apply(&project, "Disk.save put");
    assert_eq!(
        project.read("store.ts"),
        code.replace("save", "put") + other
    );
}

#[test]
fn a_field_of_an_interface_takes_the_methods_that_fill_it_along() {
    let code = "interface Sink { fail: () => void }\nclass Log implements Sink { fail() {} }\n";
    let project = Project::committed(&format!("//- /sink.ts\n{code}"));
    assert_has(
        &project.text("rename Sink.fail reject"),
        "objects that fit `Sink`",
    );
    apply(&project, "Sink.fail reject");
    assert_eq!(project.read("sink.ts"), code.replace("fail", "reject"));
}

#[test]
fn a_class_is_renamed_in_the_anchors_and_rules_that_name_its_members() {
    let note = "---\nsymbols: [Till.open]\ninvariants:\n  - rule: It is logged.\n    must_call: Till.log\n---\n# Tills\n";
    let project = Project::committed(&format!(
        "//- /till.py\nclass Till:\n    def open(self):\n        self.log()\n    def log(self): ...\n//- /docs/decisions/tills.md\n{note}"
    ));
    apply(&project, "Till Drawer");
    assert_eq!(
        project.read("docs/decisions/tills.md"),
        note.replace("Till.", "Drawer.")
    );
}

#[test]
fn a_shorthand_property_keeps_its_key() {
    let project = Project::committed("//- /a.js\nfunction total() {}\nconst cart = { total };\n");
    apply(&project, "a.js:1 sum");
    assert_eq!(
        project.read("a.js"),
        "function sum() {}\nconst cart = { total: sum };\n"
    );
}

#[test]
fn a_key_or_variable_that_repeats_the_name_stays_with_all_its_uses() {
    // `OLD` is renamed, `old` stays, and the text in brackets is added.
    let cases = [
        (
            "a.ts",
            "function OLD() {}\nconst use = () => ({ old[: NEW] });\nexport default { old[: NEW] };\n\
             function f() { const { old } = use(); old(); use().old(); }\n\
             //- /b.ts\nimport a from './a';\na.old();\nconst { old } = a;\nold();",
        ),
        (
            "a.ts",
            "export const store = { OLD() {} };\n\
             function f() { const { [NEW: ]old } = store; old(); store.OLD(); return { old }; }\n\
             //- /b.ts\nimport { store } from './a';\nconst { [NEW: ]old } = store;\nold();",
        ),
        (
            "a.js",
            "function OLD() {}\nmodule.exports = { OLD };\n\
             //- /b.js\nconst { OLD } = require('./a');\nOLD();\n\
             //- /c.js\nfunction f() { const { [NEW: ]old } = require('./a'); old(); g(old); }\n\
             //- /d.mjs\nimport a from './a.js';\na.OLD();",
        ),
        (
            "a.py",
            "class A:\n    def OLD(self): ...\ndef f(a: A):\n    old = a.OLD\n    old()",
        ),
    ];
    let added = regex::Regex::new(r"\[.*?\]").unwrap();
    for (path, text) in cases {
        let text = format!("//- /{path}\n{text}\n");
        let project = Project::committed(&added.replace_all(&text, "").replace("OLD", "old"));
        let line = text.lines().position(|it| it.contains("OLD")).unwrap();
        let symbol = project.json(&format!("sql \"select qualified_name from symbols where path = '{path}' and line = {line} and name = 'old'\""));
        apply(
            &project,
            &format!("{path}#{} fresh", symbol["rows"][0][0].as_str().unwrap()),
        );
        let renamed = text
            .replace(['[', ']'], "")
            .replace("OLD", "fresh")
            .replace("NEW", "fresh");
        for file in renamed.split("//- /").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            assert_eq!(project.read(path), text);
        }
    }
}

#[test]
fn a_field_in_a_pattern_keeps_its_variable() {
    let code =
        "struct Cart { total: u8 }\nfn f(c: Cart) -> u8 { let Cart { mut total } = c; total }\n";
    let project = Project::committed(&format!("//- /a.rs\n{code}"));
    apply(&project, "Cart.total sum");
    assert_eq!(
        project.read("a.rs"),
        code.replace("total:", "sum:")
            .replace("mut total", "sum: mut total")
    );
}

#[test]
fn a_module_named_after_the_symbol_is_no_doubtful_site() {
    let project = Project::new(
        "//- /total.ts\nexport function total() {}\n//- /a.ts\nimport { total } from './total';\n",
    );
    let answer = project.json("rename total sum");
    assert_eq!(each(&answer["sites"], "kind"), ["import", "definition"]);
    assert_eq!(answer["uncertain"], json!([]));
}

#[test]
fn the_diff_applies_to_files_as_people_save_them() {
    let project = Project::committed("");
    project.write(
        "my code.py",
        "\u{feff}def old():\r\n    print('🙂', old)\r\nold()",
    );
    apply(&project, "old new");
    assert_eq!(
        project.read("my code.py"),
        "\u{feff}def new():\r\n    print('🙂', new)\r\nnew()"
    );
}

#[test]
fn a_bad_or_taken_name_is_named() {
    let project = Project::new(SHOP);
    assert_has(&project.error("rename charge 'a b'"), "not an identifier");
    assert_has(&project.error("rename charge lambda"), "keyword of python");
    assert_eq!(
        project.json("rename charge refund")["warnings"],
        json!(["the name is taken by pay.py:8 refund"])
    );
}

#[test]
fn an_agent_never_gets_half_a_diff() {
    let project = Project::new(SHOP);
    let mut agent = project.mcp();
    assert_has(
        &agent.call("rename", json!({"symbol": "charge", "new": "bill"})),
        "+def bill(card, cents):",
    );
    let short = agent.call(
        "rename",
        json!({"symbol": "charge", "new": "bill", "budget": 220}),
    );
    assert!(!short.contains("@@"), "{short}");
    assert_has(&short, "git apply");
}

#[test]
fn a_type_is_renamed_in_its_destructor_its_typedef_and_before_a_hash() {
    let cases = [
        ("a.cpp", "class Cart { ~Cart(); };\nCart::~Cart() {}"),
        ("a.c", "typedef struct Cart { int a; } Cart;\nCart *cart;"),
        (
            "a.rb",
            "class Cart\n  def total; end\nend\n//- /docs/decisions/a.md\n# A\n\nUses `Cart#total`.",
        ),
    ];
    for (path, text) in cases {
        let project = Project::committed(&format!("//- /{path}\n{text}\n"));
        apply(&project, "Cart Basket");
        project.git("add -A");
        let added = project.git("diff --cached");
        let added: Vec<_> = added.lines().filter(|it| !it.starts_with('-')).collect();
        assert!(!added.concat().contains("Cart"), "{added:#?}");
    }
}

#[test]
fn files_that_are_not_utf8_are_patched_in_their_own_encoding() {
    let files = |name: &str| {
        let text = format!("\u{feff}# 🧾 é\r\nfrom a import {name}\r\n{name}()\r\n");
        let utf16 =
            |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let latin = [b"# caf\xe9\n", format!("from a import {name}\n").as_bytes()].concat();
        [
            ("app/a.py", format!("def {name}(): ...\n").into_bytes()),
            ("app/big end.py", utf16(u16::to_be_bytes)),
            ("app/converted.py", utf16(u16::to_le_bytes)),
            ("app/latin.py", latin),
            ("app/little.py", utf16(u16::to_le_bytes)),
            ("app/z.py", format!("from a import {name}\n").into_bytes()),
        ]
    };
    for format in ["sha1", "sha256"] {
        let project = Project::new(
            "//- /app/.precedent/config.toml\n//- /.gitattributes\nconverted.py working-tree-encoding=UTF-16LE-BOM",
        );
        files("total")
            .into_iter()
            .for_each(|(path, bytes)| project.write(path, bytes));
        project.git(&format!("init -q --object-format={format}"));
        project.commit("Start");
        let diff = project.text("-C app rename total subtotal");
        crate::support::Output::of(project.program("git").args(["-C", "app", "apply"]), &diff)
            .success();
        for (path, bytes) in files("subtotal") {
            assert_eq!(std::fs::read(project.path(path)).unwrap(), bytes, "{path}");
        }
    }
}
