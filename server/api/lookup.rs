//! Finds the symbols that a user means, and says what they might have meant.
//!
//! We never choose among candidates: an answer about the wrong symbol misleads more than none.

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::site::Site;
use super::some_of;
use crate::graph::{Address, Graph, Symbol, SymbolId};
use crate::search::words;
use crate::syntax::Modifiers;
use crate::workspace::Snapshot;

/// How many candidates or near matches an error names.
const NAMED: usize = 8;
/// The least likeness, from 0 to 1, of a name that may be a misspelling of another.
const ALIKE: f64 = 0.65;

/// One symbol as a user sees it: a definition with its overloads. Never empty.
pub(crate) type Candidate = Vec<SymbolId>;

/// How a name matches a partial one, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Whole,
    Start,
    Words,
    Inside,
}

/// The one symbol that `written` names.
pub(crate) fn one(snapshot: &Snapshot, written: &str) -> Result<Candidate> {
    Ok(at_most(snapshot, written, 1)?.remove(0))
}

/// The symbols that `written` names, given that there are some and no more than `limit`.
pub(crate) fn at_most(snapshot: &Snapshot, written: &str, limit: usize) -> Result<Vec<Candidate>> {
    let found = candidates(snapshot, written);
    if found.is_empty() {
        bail!(not_found(snapshot, written));
    }
    if found.len() > limit {
        let names = addresses(snapshot.graph(), found.iter().map(|it| it[0]));
        bail!(
            "`{written}` matches {} symbols; write one of {}",
            found.len(),
            some_of(&names, NAMED)
        );
    }
    Ok(found)
}

/// Every symbol that `written` names, those outside tests first.
pub(crate) fn candidates(snapshot: &Snapshot, written: &str) -> Vec<Candidate> {
    let graph = snapshot.graph();
    let address = graph.address(written);
    let path = address.path.and_then(|it| snapshot.locate(it));
    let path = path.as_deref().filter(|it| graph.file(it).is_some());
    let found = graph.find_address(Address {
        path: path.or(address.path),
        ..address
    });
    by_overloads(graph, found)
}

/// Some definitions of one name as a user sees them. Local ones count only if there is no other.
pub(crate) fn by_overloads(graph: &Graph, mut found: Vec<SymbolId>) -> Vec<Candidate> {
    let is_local = |&id: &SymbolId| graph.symbol(id).definition.modifiers.has(Modifiers::LOCAL);
    if !found.iter().all(is_local) {
        found.retain(|it| !is_local(it));
    }
    let mut groups = Symbol::by_overloads(found.into_iter().map(|it| graph.symbol(it)));
    for group in &mut groups {
        group.sort_by_key(|it| it.definition.modifiers.has(Modifiers::DECLARATION));
    }
    groups.sort_by_cached_key(|group| group[0].is_test_code());
    groups
        .iter()
        .map(|group| group.iter().map(|it| it.id).collect())
        .collect()
}

/// The symbols whose names hold `partial`, or all its words, in any letter case. Best first.
pub(crate) fn search(graph: &Graph, partial: &str) -> Vec<SymbolId> {
    let partial = partial.trim().replace("::", ".").to_lowercase();
    let words: Vec<_> = words::parts(&partial).collect();
    if words.is_empty() {
        return Vec::new();
    }
    ranked(graph, |symbol| {
        let name = match partial.contains(['.', ' ']) {
            true => symbol.qualified_name().to_lowercase(),
            false => symbol.name().to_lowercase(),
        };
        let closeness = match name.find(&partial) {
            Some(0) if name == partial => Match::Whole,
            Some(0) => Match::Start,
            Some(_) => Match::Inside,
            None if words.iter().all(|word| name.contains(word)) => Match::Words,
            None => return None,
        };
        Some((symbol.is_test_code(), closeness, name.len()))
    })
}

/// Why `written` names nothing, with the nearest names that there are.
pub(crate) fn not_found(snapshot: &Snapshot, written: &str) -> String {
    let (graph, written) = (snapshot.graph(), written.trim().trim_matches('`'));
    let address = graph.address(written);
    if snapshot
        .locate(written)
        .is_some_and(|path| snapshot.source().contains(&path))
    {
        return format!(
            "{written} is a file; write {written}#name or {written}:line for a symbol in it"
        );
    }
    if let Some(path) = address.path {
        let path = snapshot.locate(path).unwrap_or_else(|| path.to_owned());
        if let Some(reason) = snapshot.skipped().get(path.as_str()) {
            return format!("{path} is not indexed: {reason}");
        }
        if let Some(line) = address.line() {
            return match graph.file(&path) {
                Some(_) => format!("no symbol is at line {line} of {path}"),
                None => format!("no source file is at {path}"),
            };
        }
    }
    let name = address.last_name();
    let near = addresses(graph, near_matches(graph, name).into_iter().take(NAMED));
    let missing = match near.is_empty() {
        true => format!("no symbol is named `{written}`, or anything like it"),
        false => format!(
            "no symbol is named `{written}`; the nearest are {}",
            near.join(", ")
        ),
    };
    let unread = snapshot.unread().defining(name);
    match &unread.iter().map(ToString::to_string).collect::<Vec<_>>()[..] {
        [] => missing,
        places => format!(
            "{missing}; it may be in what was not read: {}",
            some_of(places, 3)
        ),
    }
}

/// `path#Class.name` for each symbol, or `path:line` where two would be the same.
pub(crate) fn addresses(graph: &Graph, symbols: impl Iterator<Item = SymbolId>) -> Vec<String> {
    let sites: Vec<_> = symbols
        .map(|it| Site::of_symbol(graph.symbol(it)))
        .collect();
    let mut uses = rustc_hash::FxHashMap::<String, usize>::default();
    sites
        .iter()
        .for_each(|site| *uses.entry(site.address()).or_default() += 1);
    let address = |site: &Site| match uses[&site.address()] {
        1 => site.address(),
        _ => format!("{}:{}", site.path, site.line),
    };
    sites.iter().map(address).collect()
}

fn near_matches(graph: &Graph, name: &str) -> Vec<SymbolId> {
    let name = name.to_lowercase();
    ranked(graph, |symbol| {
        let other = symbol.name().to_lowercase();
        let is_part = name.len() > 2 && other.contains(&name);
        if !is_part && other.len().abs_diff(name.len()) * 2 > name.len() {
            return None;
        }
        let likeness = strsim::normalized_damerau_levenshtein(&name, &other);
        (is_part || likeness >= ALIKE)
            .then(|| (((1.0 - likeness) * 100.0) as u32, symbol.is_test_code()))
    })
}

/// The symbols that have a rank, lowest first. Local ones cannot be meant.
fn ranked<K: Ord + Send>(
    graph: &Graph,
    rank: impl Fn(Symbol<'_>) -> Option<K> + Sync,
) -> Vec<SymbolId> {
    let files: Vec<_> = graph.files().collect();
    let mut found: Vec<_> = (files.into_par_iter())
        .flat_map_iter(|file| graph.symbols(file))
        .filter(|symbol| !symbol.definition.modifiers.has(Modifiers::LOCAL))
        .filter_map(|symbol| Some((rank(symbol)?, symbol.id)))
        .collect();
    found.sort_unstable();
    found.into_iter().map(|(_, id)| id).collect()
}
