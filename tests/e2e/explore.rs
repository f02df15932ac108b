//! The file that `explore` writes. `tests/explorer` drives it in a browser.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Map, Value, json};

use crate::support::Project;

const PROJECT: &str = r#"
//- /pay.py
def rate():
    return 1111
def run():
    eval("hidden_argument")
//- /settings.ini
TOKEN=hidden_setting
//- /docs/decisions/0001-rate.md
---
symbols: [rate]
applies_to: ["**"]
invariants:
  - rule: Nothing is evaluated.
    applies_to: [pay.py]
    forbid_pattern: eval($$$)
  - rule: Nothing is hidden.
    applies_to: [pay.py]
    forbid_text: hidden_a\w+
---
# One rate </script>
"#;

fn page(project: &Project, line: &str) -> String {
    std::fs::read_to_string(project.text(line).trim_end()).unwrap()
}

/// The page's data, unpacked, by the names of its blocks.
fn data(project: &Project, line: &str) -> Value {
    let unpack = |element: &str| {
        let (name, rest) = element.split_once("\">").unwrap();
        let packed = BASE64_STANDARD
            .decode(rest.split_once('<').unwrap().0)
            .unwrap();
        (
            name.to_owned(),
            serde_json::from_reader(GzDecoder::new(&packed[..])).unwrap(),
        )
    };
    let page = page(project, line);
    let blocks = page.split("<script type=\"text/plain\" id=\"data-").skip(1);
    blocks.map(unpack).collect::<Map<_, _>>().into()
}

#[test]
fn it_is_one_file_outside_the_work_tree_and_the_same_each_time() {
    let project = Project::committed(PROJECT);
    let whole = page(&project, "explore");
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(
        whole.matches("</script>").count(),
        whole.matches("<script ").count()
    );
    assert_eq!(whole, page(&project, "explore"));
}

#[test]
fn with_no_source_it_has_no_file_diff_or_quotation() {
    let project = Project::committed(PROJECT);
    project.replace("pay.py", "1111", "2222");
    let [whole, bare] = ["explore", "explore --no-source"].map(|it| data(&project, it));
    let count = |data: &Value| data["site"]["findings"].as_array().unwrap().len();
    assert_eq!(count(&whole), count(&bare));
    for code in ["return 1111", "return 2222", "hidden_argument", "def run"] {
        assert!(whole.to_string().contains(code), "{code}");
        assert!(!bare.to_string().contains(code), "{code}");
    }
}

#[test]
fn a_file_that_is_no_source_is_left_out_unless_a_note_names_it() {
    let project = Project::committed(PROJECT);
    assert!(
        !data(&project, "explore")
            .to_string()
            .contains("hidden_setting")
    );
    project.replace("docs/decisions/0001-rate.md", "\"**\"", "settings.ini");
    assert!(
        data(&project, "explore")
            .to_string()
            .contains("hidden_setting")
    );
}

#[test]
fn a_note_with_no_date_is_dated_by_its_first_commit_even_after_a_move() {
    let project = Project::committed("//- /a.py\n");
    project.write("docs/adr/0001-a.md", "# A\n");
    project.git("add --all");
    project.git("commit --message=add --date=2020-02-03T12:00:00Z");
    project.git("mv docs/adr docs/decisions");
    project.commit("move");
    let added = |project: &Project| data(project, "explore")["site"]["notes"][0]["added"].clone();
    assert_eq!(added(&project), json!("2020-02-03"));
    assert_eq!(added(&project.cloned("--depth=1")), Value::Null);
}

#[test]
fn any_text_renders_to_balanced_elements() {
    const SCRAPS: [&str; 24] = [
        "\n",
        "\n\n",
        "  ",
        "* ",
        "1. ",
        "> ",
        "# ",
        "`",
        "```",
        "**",
        "_",
        "[",
        "](x.md#y)",
        "![",
        "[[ADR-1]]",
        "|",
        "|---|",
        "<b>",
        "<!--",
        "é",
        "\u{a0}",
        "\r\n",
        "====",
        ":a: b",
    ];
    let (project, mut random) = (Project::new(""), fastrand::Rng::with_seed(3));
    for number in 0..400 {
        let text: String = (0..40)
            .map(|_| SCRAPS[random.usize(..SCRAPS.len())])
            .collect();
        let ending = ["md", "mdx", "rst", "adoc"][number % 4];
        project.write(&format!("docs/decisions/{number:04}-a.{ending}"), text);
    }
    let data = data(&project, "explore");
    let texts = data["texts"].as_array().unwrap();
    assert!(texts.len() > 300);
    for text in texts {
        let pieces = text["pieces"].as_array().unwrap();
        let count = |is: fn(&Value) -> bool| pieces.iter().filter(|it| is(it)).count();
        assert_eq!(count(Value::is_array), count(Value::is_null), "{text}");
    }
}

#[test]
fn what_is_published_has_no_personal_note_and_no_path_of_this_machine() {
    let mut project = Project::committed(PROJECT);
    let note = "---\nsymbols: [rate, gone]\napplies_to: [pay.py]\n---\n# TITLE\n";
    for (variable, title) in [
        ("PRECEDENT_SHARED", "Company"),
        ("PRECEDENT_VAULT", "Diary"),
    ] {
        let folder = project.outside(&title.to_lowercase());
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("0002-a.md"), note.replace("TITLE", title)).unwrap();
        project.env.push((variable, folder.into()));
    }
    project.replace("pay.py", "1111", "2222");
    assert!(data(&project, "explore").to_string().contains("Diary"));
    project.write(".precedent/config.toml", "exclude = ['staged/']\n");
    project.git("add -A");
    project.write(".precedent/config.toml", "");
    let machine = project.outside("company");
    for published in [
        data(&project, "explore -o ../site.html").to_string(),
        project.run("review --format comment").stdout,
        project.run("review --staged --format comment").stdout,
    ] {
        assert!(published.contains("Company"), "{published}");
        assert!(!published.contains("Diary"), "{published}");
        assert!(!published.contains(machine.to_str().unwrap()));
    }
}
