//! What can go wrong in a rename, beyond its uncertain sites.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::sites::Edit;
use crate::api::site::Site;
use crate::files::paths;
use crate::graph::{Graph, Symbol, SymbolId};
use crate::syntax::Kind;

pub(super) fn warnings(
    graph: &Graph,
    family: &[SymbolId],
    edits: &BTreeMap<Arc<str>, Vec<Edit>>,
    new: &str,
) -> Vec<String> {
    let symbol = graph.symbol(family[0]);
    let owners: Vec<_> = family
        .iter()
        .filter_map(|&it| graph.owner(it))
        .filter(|it| !family.contains(it))
        .collect();
    let clashes = |other: &Symbol<'_>| match graph.owner(other.id) {
        Some(owner) => owners.contains(&owner),
        None => owners.is_empty() && edits.contains_key(other.path),
    };
    let mut warnings: Vec<_> = (graph
        .named(new)
        .into_iter()
        .map(|it| graph.symbol(it))
        .filter(clashes))
    .map(|other| format!("the name is taken by {}", Site::of_symbol(other)))
    .collect();
    let imports_it = |path: &&Arc<str>| {
        let facts = graph.file(path).map(|file| graph.facts(file));
        owners.is_empty()
            && facts.is_some_and(|facts| facts.imports.iter().any(|it| facts.text(it.alias) == new))
    };
    warnings.extend(
        edits
            .keys()
            .filter(imports_it)
            .map(|path| format!("{path} already imports a `{new}`")),
    );
    let shapes = (owners.iter().map(|&it| graph.symbol(it))).filter(|it| {
        it.dialect().types.literals_fit_interfaces
            && matches!(it.kind(), Kind::Interface | Kind::Type)
    });
    warnings.extend(shapes.map(|it| {
        format!(
            "objects that fit `{}` without naming it are not found; run the type checker",
            it.name()
        )
    }));
    warnings.dedup();
    if let Some((stem, extension)) = paths::file_name(symbol.path).split_once('.')
        && stem == symbol.name()
        && symbol.kind().is_type()
    {
        warnings.push(format!(
            "{} is named after it; rename that to {new}.{extension}",
            symbol.path
        ));
    }
    warnings
}
