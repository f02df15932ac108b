//! The commands that run tests. `tests/runners/run.py` runs the same cases with the real runners.

use serde_json::json;

use crate::support::Project;

#[test]
fn a_test_command_selects_its_test() {
    let mut wrong = Vec::new();
    for case in include_str!("../../runners/cases.txt")
        .split("\n== ")
        .skip(1)
    {
        let (head, fixture) = case.split_at(case.find("//- /").unwrap());
        let expected: Vec<_> = head
            .lines()
            .filter_map(|it| it.strip_prefix("$ "))
            .collect();
        let answer = Project::new(fixture).json("tests Add");
        if answer["commands"] != json!(expected) || answer["tests"] == json!([]) {
            wrong.push(format!(
                "{head}got {} for {}\n",
                answer["commands"], answer["tests"]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.concat());
}
