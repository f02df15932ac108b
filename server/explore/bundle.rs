//! Puts the page together: its markup, styles and script, and its data as packed blocks.

use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

/// The files of `page/`, joined.
macro_rules! joined {
    ($($name:literal),+) => { concat!($(include_str!(concat!("page/", $name))),+) };
}

const PAGE: &str = include_str!("page/page.html");
const STYLES: &str = joined!("base.css", "site.css", "prose.css", "map.css");
/// Each after those that it imports.
const MODULES: &str = joined!(
    "dom.js",
    "data.js",
    "model.js",
    "code.js",
    "state.js",
    "widgets.js",
    "source.js",
    "prose.js",
    "search.js",
    "results.js",
    "log.js",
    "findings.js",
    "note.js",
    "coverage.js",
    "scenes.js",
    "camera.js",
    "canvas.js",
    "inspector.js",
    "map.js",
    "app.js"
);

#[derive(Default)]
pub(crate) struct Bundle {
    /// Each name with its JSON.
    blocks: Vec<(String, String)>,
}

impl Bundle {
    pub(crate) fn add(&mut self, name: &str, data: &impl Serialize) -> Result<()> {
        self.blocks
            .push((name.to_owned(), serde_json::to_string(data)?));
        Ok(())
    }

    /// `edit` is applied to the JSON of each block.
    pub(crate) fn into_page(self, edit: impl Fn(String) -> String + Sync) -> Result<String> {
        // Joined into one module, the files see each other's names without their imports.
        let script = Regex::new(r"(?ms)^import .*?;")?.replace_all(MODULES, "");
        let blocks = self
            .blocks
            .into_par_iter()
            .map(|(name, json)| packed(&name, edit(json).as_bytes()));
        let blocks = blocks.collect::<Result<String>>()?;
        let scripts = format!("<script type=\"module\">{script}</script>\n{blocks}");
        let styled = PAGE.replacen("<!-- style -->", &format!("<style>{STYLES}</style>"), 1);
        Ok(styled.replacen("<!-- scripts -->", &scripts, 1))
    }
}

/// As Base64 has no `<`, nothing in the data can end its element.
fn packed(name: &str, json: &[u8]) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(json)?;
    let text = BASE64_STANDARD.encode(encoder.finish()?);
    Ok(format!(
        "<script type=\"text/plain\" id=\"data-{name}\">{text}</script>\n"
    ))
}
