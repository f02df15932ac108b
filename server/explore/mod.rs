//! `explore`: the whole project as one HTML page that needs no network.

mod atlas;
mod layout;
pub(crate) mod shape;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use crate::workspace::Snapshot;

const PAGE: &str = include_str!("page/page.html");
const STYLES: [&str; 2] = [
    include_str!("page/page.css"),
    include_str!("page/canvas.css"),
];
/// Each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("page/dom.js"),
    include_str!("page/model.js"),
    include_str!("page/state.js"),
    include_str!("page/scenes.js"),
    include_str!("page/canvas.js"),
    include_str!("page/inspector.js"),
    include_str!("page/app.js"),
];

pub(crate) fn page(snapshot: &Snapshot, with_source: bool, caveats: Vec<String>) -> Result<String> {
    let graph = snapshot.graph();
    let topology = shape::topology(snapshot);
    let paths: Vec<&str> = graph
        .files()
        .filter(|_| with_source)
        .map(|file| graph.path(file))
        .collect();
    let sources: Vec<Arc<str>> = paths
        .par_iter()
        .map(|path| snapshot.source().read(path).unwrap_or_default())
        .collect();
    // Joined into one module, the files see each other's names without their imports.
    let script = Regex::new(r"(?ms)^import .*?;")?
        .replace_all(&MODULES.concat(), "")
        .into_owned();
    let scripts = [
        data_block("atlas", &atlas::Atlas::new(snapshot, &topology, caveats))?,
        data_block("sources", &sources)?,
        format!("<script type=\"module\">{script}</script>"),
    ];
    let styled = PAGE.replacen(
        "<!-- style -->",
        &format!("<style>{}</style>", STYLES.concat()),
        1,
    );
    Ok(styled.replacen("<!-- scripts -->", &scripts.join("\n"), 1))
}

/// With no `<` in it, nothing in the data can end its element.
fn data_block(id: &str, data: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    Ok(format!(
        "<script type=\"application/json\" id=\"{id}\">{json}</script>"
    ))
}
