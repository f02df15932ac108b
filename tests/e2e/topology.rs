//! `map`, `path` and `export graph`.

use expect_test::expect;
use serde_json::json;

use crate::support::Project;

/// Two clusters. `web` leans on `db`, and `db` reaches back once.
const SITE: &str = r#"
//- /db/pool.py
def connect(): pass
def release(): pass
//- /db/query.py
from db.pool import connect, release
from db.rows import decode
def fetch():
    connect(); release(); decode()
def save():
    connect(); release(); decode()
def drop():
    connect(); release(); decode()
//- /db/rows.py
from db.pool import connect, release
from web.html import escape
def decode():
    connect(); release(); escape()
//- /web/html.py
def escape(): pass
def tag(): pass
//- /web/views.py
from db.query import fetch, save
from web.html import escape, tag
def show():
    fetch(); save(); escape(); tag()
def edit():
    fetch(); save(); escape(); tag()
def about():
    escape(); tag()
//- /web/app.py
from web.html import escape, tag
from web.views import about, edit, show
def main():
    show(); edit(); about(); escape(); tag()
//- /tests/test_pool.py
from db.pool import connect
def test_connect():
    connect()
//- /docs/decisions/0001-pool.md
---
symbols: [connect]
---
# One pool
//- /docs/decisions/0002-escape.md
---
symbols: [escape]
edges: {depends_on: [0001-pool]}
---
# Escape "<b>" & `more` \ </script>
"#;

#[test]
fn the_map_names_communities_and_what_stands_out() {
    expect![[r#"
        7 files (1 of tests), 12 symbols outside tests
        communities; map NUMBER opens one (2):
          1 db: pool, query, rows (3 files, cohesion 0.81)
          2 web: html, views, app (3 files, cohesion 0.81)
        most central (10):
          db/pool.py:1 connect (4 users)
          db/pool.py:2 release (4 users)
          web/html.py:1 escape (5 users)
          db/rows.py:3 decode (3 users)
          web/html.py:2 tag (4 users)
          db/query.py:3 fetch (2 users)
          db/query.py:5 save (2 users)
          web/views.py:3 show (1 user)
          web/views.py:5 edit (1 user)
          web/views.py:7 about (1 user)
        main flows (2):
          web/app.py:3 main > show > fetch > connect (entry point; reaches 10)
          db/query.py:7 drop > decode > escape (no caller found; reaches 4)
        main bridges (3):
          db/rows.py:3 decode (joins 2 communities)
          web/views.py:3 show (joins 2 communities)
          web/views.py:5 edit (joins 2 communities)
        surprising couplings (1):
          db/rows.py:3 decode > web/html.py:1 escape (1 link this way, 4 back)
        central, with no test found (9):
          db/pool.py:2 release
          web/html.py:1 escape
          db/rows.py:3 decode
          web/html.py:2 tag
          db/query.py:3 fetch
          db/query.py:5 save
          web/views.py:3 show
          web/views.py:5 edit
          web/views.py:7 about
        central, with no note: release, decode, tag, fetch, save, show, edit, about
    "#]]
    .assert_eq(&Project::committed(SITE).text("map"));
}

/// The names of a project's communities, where each list of files uses only itself.
fn community_names(groups: &[&[&str]], others: &[&str]) -> Vec<String> {
    let project = Project::new("");
    for (group, paths) in groups.iter().enumerate() {
        for (own, path) in paths.iter().enumerate() {
            let up = "../".repeat(path.matches('/').count());
            let mut text = String::new();
            for (at, other) in paths.iter().enumerate().filter(|it| it.0 != own) {
                text +=
                    &format!("import {{ f{group}{at} }} from '{up}{other}';\nf{group}{at}();\n");
            }
            project.write(
                path,
                text + &format!("export function f{group}{own}() {{}}\n"),
            );
        }
    }
    for path in others {
        project.write(
            path,
            (0..30)
                .map(|it| format!("function g{it}() {{}}\n"))
                .collect::<String>(),
        );
    }
    let map = project.json("map");
    let communities = map["communities"].as_array().unwrap().iter();
    communities
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn parts_of_one_catch_all_folder_are_named_after_their_subjects() {
    let [sessions, plugins] = ["session", "plugin"].map(|subject| {
        ["add", "drop", "list", "store"].map(|it| format!("src/helpers/{subject}-{it}.js"))
    });
    let [sessions, plugins] = [&sessions, &plugins].map(|it| it.each_ref().map(String::as_str));
    let names = community_names(
        &[&sessions, &plugins, &["src/pay/a.js", "src/pay/b.js"]],
        &[],
    );
    let heads: Vec<_> = names.iter().filter_map(|it| it.split(':').next()).collect();
    assert_eq!(heads, ["helpers/plugin", "helpers/session", "pay"]);
}

#[test]
fn layout_examples_and_copied_scripts_name_no_part() {
    let names = community_names(
        &[
            &[
                "core/src/main/java/org/shop/cart/Item.js",
                "ui/src/main/java/org/shop/cart/View.js",
            ],
            &[
                "core/src/main/java/com/example/shop/pay/Card.js",
                "ui/src/main/java/org/shop/pay/Form.js",
            ],
            &["shop-examples/a/first.js", "shop-examples/a/second.js"],
        ],
        &[
            "ui/static/js/jquery.js",
            "ui/wwwroot/lib/grid.js",
            "ui/chart-4.1.0.js",
            "docs/theme.js",
        ],
    );
    let mut heads: Vec<_> = names.iter().filter_map(|it| it.split(':').next()).collect();
    heads.sort_unstable();
    assert_eq!(heads, ["cart", "pay"], "{names:?}");
    for word in ["jquery", "grid", "chart", "theme", "first", "main", "org"] {
        assert!(!names.concat().contains(word), "{names:?}");
    }
}

#[test]
fn a_map_of_one_part_says_what_it_is_linked_to() {
    let project = Project::committed(SITE);
    let part = project.json("map db");
    assert_eq!(part["files"], 3);
    assert_eq!(
        (
            &part["neighbours"][0]["links_in"],
            &part["neighbours"][0]["links_out"]
        ),
        (&json!(4), &json!(1))
    );
    let number = &part["communities"][0]["id"];
    assert_eq!(
        project.text("map fetch"),
        project.text(&format!("map {number}"))
    );
    assert!(project.error("map 9").contains("lists all 2"));
    assert!(project.text("map ADR-2").contains("depends_on 0001-pool"));
}

#[test]
fn the_same_files_give_the_same_map_whatever_came_before() {
    let mut random = fastrand::Rng::with_seed(7);
    let project = Project::new("");
    let mut client = project.mcp();
    for round in 0..3 {
        for _ in 0..30 {
            let [own, a, b] = [(); 3].map(|()| random.usize(..40));
            let text =
                format!("import m{a}, m{b}\ndef f{own}():\n    m{a}.f{a}()\n    m{b}.f{b}()\n");
            project.write(&format!("m{own}.py"), text);
        }
        assert_eq!(
            client.call("map", json!({})),
            project.text("map"),
            "round {round}"
        );
    }
}

#[test]
fn an_empty_project_has_an_empty_map() {
    let project = Project::new("");
    assert_eq!(project.text("map"), "0 files, 0 symbols outside tests\n");
    assert_eq!(
        project.text("export graph --format mermaid"),
        "flowchart LR\n"
    );
    project.text("explore");
}

#[test]
fn a_path_is_the_shortest_chain_in_either_direction() {
    let project = Project::new(SITE);
    let paths = [
        "main connect",
        "release drop",
        "about connect",
        "main ADR-1",
    ]
    .map(|ends| project.text(&format!("path {ends}")));
    expect![[r#"
        main reaches connect in 3 steps:
          web/app.py:4 main calls show
          web/views.py:4 show calls fetch
          db/query.py:4 fetch calls connect
          db/pool.py:1 connect
        no chain found from release to drop, but drop reaches release in 1 step:
          db/query.py:8 drop calls release
          db/pool.py:2 release
        no chain of uses found between about and connect, either way; calls that the index cannot resolve may still join them
        main reaches ADR-1 in 3 steps:
          web/app.py:4 main calls show
          web/views.py:4 show calls fetch
          db/query.py:4 fetch calls connect
          db/pool.py:1 connect
    "#]].assert_eq(&paths.concat());
    assert_eq!(
        project
            .mcp()
            .call("map", json!({"target": "main", "to": "connect"})),
        paths[0]
    );
}

#[test]
fn a_path_goes_through_constructors_and_overrides() {
    let project = Project::new(
        r#"
//- /a.py
class Sink:
    def write(self): pass
class Disk(Sink):
    def write(self):
        sync()
class Logger:
    def __init__(self, sink: Sink):
        sink.write()
def sync(): pass
def start(sink):
    Logger(sink)
"#,
    );
    expect![[r#"
        start reaches sync in 5 steps:
          a.py:11 start calls Logger
          a.py:6 Logger is constructed by Logger.__init__
          a.py:8 Logger.__init__ calls Sink.write
          a.py:2 Sink.write is overridden by Disk.write
          a.py:5 Disk.write calls sync
          a.py:9 sync
    "#]]
    .assert_eq(&project.text("path start sync"));
}

#[test]
fn exports_keep_a_title_as_text() {
    let project = Project::committed(SITE);
    let export =
        |format: &str| project.text(&format!("export graph --level community --format {format}"));
    expect![[r#"
        digraph precedent {
          rankdir=LR;
          node [shape=box, style=rounded];
          c1 [label="db: pool, query, rows"];
          c2 [label="web: html, views, app"];
          n0 [label="ADR-0001: One pool", shape=note, style=solid];
          n1 [label="ADR-0002: Escape \"<b>\" &amp; `more` \\ </script>", shape=note, style=solid];
          c1 -> c2 [label="uses (2)"];
          c2 -> c1 [label="uses (6)"];
          n0 -> c1 [label="governs", style=dashed];
          n1 -> c2 [label="governs", style=dashed];
          n1 -> n0 [label="depends_on", style=dashed];
        }
        flowchart LR
          c1["db#58; pool, query, rows"]
          c2["web#58; html, views, app"]
          n0{{"ADR-0001#58; One pool"}}
          n1{{"ADR-0002#58; Escape #34;#60;b#62;#34; #38; #96;more#96; #92; #60;/script#62;"}}
          c1 -->|"uses (2)"| c2
          c2 -->|"uses (6)"| c1
          n0 -.->|"governs"| c1
          n1 -.->|"governs"| c2
          n1 -.->|"depends#95;on"| n0
    "#]]
    .assert_eq(&(export("dot") + &export("mermaid")));
}

#[test]
fn cytoscape_edges_join_nodes_that_exist() {
    let project = Project::committed(SITE);
    let edges = |options: &str| {
        let graph: serde_json::Value =
            serde_json::from_str(&project.text(&format!("export graph {options}"))).unwrap();
        let data = |key: &str| {
            graph["elements"][key]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| &it["data"])
        };
        let label = |id: &serde_json::Value| {
            data("nodes").find(|node| node["id"] == *id).unwrap()["label"]
                .as_str()
                .unwrap()
        };
        let edge = |edge: &'_ serde_json::Value| {
            (
                edge["source"].clone(),
                edge["kind"].as_str().unwrap().to_owned(),
                edge["target"].clone(),
            )
        };
        let all: Vec<_> = data("edges").map(edge).collect();
        all.iter()
            .map(|(from, kind, to)| format!("{} {kind} {}", label(from), label(to)))
            .collect::<Vec<_>>()
    };
    let has = |options: &str, edge: &str| edges(options).iter().any(|it| it == edge);
    assert!(has("", "show calls fetch") && has("", "ADR-0001: One pool governs connect"));
    assert!(!has("", "test_connect calls connect") && has("--tests", "test_connect calls connect"));
    assert!(!has("db", "show calls fetch") && has("db", "fetch calls decode"));
    assert!(has("--level file", "web/views.py uses db/query.py"));
    project.replace("db/pool.py", "connect(): pass", "connect(): return 1");
    assert!(has("", "ADR-0001: One pool needs_review connect"));
    assert!(
        project
            .error("export graph nowhere")
            .contains("nowhere: no source file")
    );
}
