//! `explore`: the answers of `check`, `why`, `callers` and `review` for the whole project, as one page.
//!
//! The page draws these answers and works out none of its own. Each block below is unpacked only when
//! a view needs it, so the log opens at once however large the code is. `explore/page/data.js` has
//! their types.

mod blast;
mod code;
mod coverage;
mod findings;
mod interner;
mod links;
mod notes;
mod sources;
mod texts;
mod users;

use anyhow::Result;
use serde_json::json;

use self::code::Code;
use self::findings::Findings;
use self::links::Links;
use self::notes::Notes;
pub(crate) use self::sources::Disclosure;
use self::sources::Sources;
use self::texts::Texts;
use super::caveats;
use crate::explore::{Bundle, parts, shape};
use crate::graph::reach::Reach;
use crate::workspace::Snapshot;

pub(crate) fn page(snapshot: &Snapshot, disclosure: Disclosure) -> Result<String> {
    let topology = shape::topology(snapshot);
    let code = Code::new(snapshot, &topology);
    let notes = Notes::new(snapshot);
    let findings = Findings::new(snapshot, &notes, disclosure);
    let links = Links::new(snapshot, &code, &notes);
    let texts = Texts::new(snapshot, &code, &notes);

    let named = (findings.paths().chain(texts.paths())).filter_map(|it| code.file_index(it));
    let sources = Sources::new(
        snapshot,
        &code,
        named.chain(links.named_files()),
        disclosure,
    );
    let map = parts::Map::new(&topology);
    let site = json!({
        "name": snapshot.root().file_name().unwrap_or_default().to_string_lossy(),
        "commit": snapshot.head().map(|it| it.short()),
        "caveats": caveats(snapshot),
        "disclosure": disclosure,
        "notes": notes.records(&findings, &links),
        "findings": findings.all,
        "parts": map.parts,
        "files": code.files(&map, &links, &sources),
        "coverage": coverage::Coverage::new(snapshot, &topology),
    });

    let mut bundle = Bundle::default();
    bundle.add("site", &site)?;
    bundle.add("texts", &texts.pages)?;
    bundle.add("governed", &links.governed)?;
    bundle.add("diffs", &findings.diffs)?;
    bundle.add("map", &map.links)?;
    bundle.add("symbols", &code.symbols())?;
    bundle.add("reasons", &links.reasons)?;
    let reach = Reach::new(code.graph);
    reach.learn(&code.symbols.concat());
    bundle.add("users", &users::Users::new(&code, &reach))?;
    for (number, block) in blast::blocks(&code, &links, &reach).iter().enumerate() {
        bundle.add(&format!("blast-{number}"), block)?;
    }
    for (file, address) in &texts.pictures {
        bundle.add(&format!("picture-{file}"), address)?;
    }
    for (number, texts) in sources.blocks.iter().enumerate() {
        bundle.add(&format!("source-{number}"), texts)?;
    }
    bundle.into_page(|json| snapshot.notes().without_machine_paths(json))
}
