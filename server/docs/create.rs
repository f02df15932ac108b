//! Starts the page of one symbol, confirmed for its code as it is.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::pages::{Places, documented};
use crate::files::{Edits, Writer};
use crate::govern::Target;
use crate::graph::{EdgeKind, Symbol, SymbolId};
use crate::syntax::Kind;
use crate::text::{counted, fill};
use crate::workspace::Snapshot;

const NEIGHBOURS_LISTED: usize = 12;

/// Gives the path of the new page.
pub(crate) fn create(snapshot: &Snapshot, written: &str) -> Result<String> {
    let graph = snapshot.graph();
    let found = graph.find(written);
    let addresses: BTreeSet<String> = found
        .iter()
        .map(|&id| Target::of_symbol(graph.symbol(id)).address())
        .collect();
    let addresses = Vec::from_iter(addresses);
    let address = match &addresses[..] {
        [address] => address,
        [] => {
            bail!("no symbol `{written}`; `precedent symbol {written}` searches by part of a name")
        }
        several => bail!("`{written}` names several symbols: {}", several.join(", ")),
    };
    if let Some(page) = documented(snapshot).get(address) {
        bail!("{address} has a page already: {page}");
    }
    let symbol = graph.symbol(found[0]);
    let text = frame(snapshot, symbol)?;
    let writer = Writer::lock(snapshot.root())?;
    let path = Places::new(snapshot).take(symbol);
    let after = snapshot.with_edits(Edits::from([(
        path.as_str().into(),
        Some(text.as_str().into()),
    )]));
    let note = after.notes().in_file(&path).first();
    let note = note.with_context(|| format!("{path} would not be read as a note"))?;
    writer.write(&path, &text)?;
    after
        .governance()
        .drift
        .confirm(&writer, note, None, "documented")?;
    Ok(path)
}

fn frame(snapshot: &Snapshot, symbol: Symbol<'_>) -> Result<String> {
    let graph = snapshot.graph();
    let source = snapshot
        .source()
        .read(symbol.path)
        .with_context(|| symbol.path.to_owned())?;
    let names = |ids: Vec<SymbolId>| {
        let names: BTreeSet<String> = ids
            .into_iter()
            .map(|id| graph.symbol(id))
            .filter(|symbol| !symbol.is_test_code())
            .map(|symbol| symbol.qualified_name())
            .collect();
        let mut listed: Vec<String> = names.iter().take(NEIGHBOURS_LISTED).cloned().collect();
        listed.extend(
            (names.len() > listed.len()).then(|| counted(names.len() - NEIGHBOURS_LISTED, "other")),
        );
        if listed.is_empty() {
            "none found".to_owned()
        } else {
            listed.join(", ")
        }
    };
    let callees = graph
        .edges_from(symbol.id)
        .into_iter()
        .filter(|it| it.kind == EdgeKind::Calls)
        .map(|it| it.to);
    let callers = graph
        .edges_to(symbol.id)
        .into_iter()
        .filter(|it| it.kind == EdgeKind::Calls)
        .filter_map(|it| it.from);
    let span = symbol.definition.span;
    let resource = format!(
        "{}#L{}-L{}",
        symbol.path,
        symbol.facts.line(span.start),
        symbol.facts.line(span.end)
    );
    let kind = match symbol.kind() {
        Kind::Function => "Function",
        kind if kind.is_function() => "Method",
        _ => "Class",
    };
    // A JSON string is a YAML string, whatever it holds.
    let values = [
        ("type", kind),
        ("title", &serde_json::to_string(&symbol.qualified_name())?),
        ("resource", &serde_json::to_string(&resource)?),
        (
            "signature",
            symbol.definition.signature.slice(&source).trim(),
        ),
        ("callees", &names(callees.collect())),
        ("callers", &names(callers.collect())),
    ];
    Ok(fill(include_str!("page.md"), &values))
}
