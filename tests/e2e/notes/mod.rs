//! Reading, writing and finding notes.

mod bytes;
mod finding;
mod formats;
mod fuzz;
mod lint;
mod markup;
mod meaning;
mod memory;
mod native;
mod recall;
mod record;
mod seed;
mod sql;
#[cfg(unix)]
mod verify;

use std::path::Path;

use serde_json::Value;

use crate::support::Project;

const SAMPLES: [&str; 5] = ["adr-tools", "akatsuki", "bathynaut", "madr", "simplegraph"];

/// Each file of a sample repository, by path.
fn sample_files(name: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/samples")
        .join(name);
    let walk = ignore::WalkBuilder::new(&root)
        .standard_filters(false)
        .sort_by_file_path(Ord::cmp)
        .build();
    let files = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    files
        .map(|path| {
            let inner = path
                .strip_prefix(&root)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/");
            (
                inner,
                std::fs::read_to_string(&path)
                    .unwrap()
                    .replace("\r\n", "\n"),
            )
        })
        .collect()
}

fn sample(name: &str) -> Project {
    let project = Project::new("");
    sample_files(name)
        .into_iter()
        .for_each(|(path, text)| project.write(&path, text));
    project
}

fn all_notes(project: &Project) -> Vec<Value> {
    project.json("notes")["notes"].as_array().unwrap().clone()
}

#[track_caller]
fn note(project: &Project, id: &str) -> Value {
    let all = all_notes(project);
    all.iter()
        .find(|note| note["id"] == id)
        .unwrap_or_else(|| panic!("no {id} in {all:#?}"))
        .clone()
}

/// One field of each item of a list.
fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

/// Each relation as `type target`.
fn edges(list: &Value) -> Vec<String> {
    let pairs = column(list, "type").into_iter().zip(column(list, "target"));
    pairs
        .map(|(relation, target)| format!("{relation} {target}"))
        .collect()
}

/// The text with today's date as `TODAY`.
fn undated(text: &str) -> String {
    text.replace(&precedent::internals::today().to_string(), "TODAY")
}
