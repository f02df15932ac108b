//! The requests that a route served before it was changed or removed.

use super::breakage::{Missing, User, former_place};
use super::versions::Versions;
use crate::govern::Target;
use crate::graph::Graph;
use crate::revision::FileChange;
use crate::syntax::{FileFacts, Term, TermId};

/// Whether a file's change may alter a route. It reads no other file.
pub(super) fn may_matter(graph: &Graph, change: &FileChange) -> bool {
    let Some(old) = &change.old_facts else {
        return false;
    };
    let file = graph.file(&change.path);
    let none = FileFacts::empty(old.language).declared_wirings();
    let frameworks = old.language.frameworks();
    let is_conventional = |path: &str| {
        frameworks.handler_paths.matches(path)
            || frameworks.files.iter().any(|it| it.paths.matches(path))
    };
    // A symbol that moved here has its old version in another file.
    let mut olds = change.symbols.iter().filter_map(|it| {
        let was = it
            .old
            .as_ref()
            .filter(|was| Some(&was.path) == change.old_path.as_ref())?;
        Some((it, old.definition(was.index)))
    });
    let has_lost_code = change.old_path.as_ref() != Some(&change.path)
        || olds.clone().any(|(it, _)| {
            it.symbol.is_none() || it.old.as_ref().is_some_and(|old| old.name != it.name)
        });
    let is_prefix = |term| match old.term(term) {
        Term::Joined { parts, .. } => old.list(parts).iter().any(|&it| starts_path(old, it)),
        _ => starts_path(old, term),
    };
    old.declared_wirings() != file.map_or(none, |it| graph.facts(it).declared_wirings())
        || (has_lost_code && change.old_path.as_deref().is_some_and(is_conventional))
        || olds.any(|(_, it)| !it.kind.is_function() && is_prefix(it.value))
}

fn starts_path(facts: &FileFacts, term: TermId) -> bool {
    matches!(facts.term(term), Term::Text(text) if facts.text(text).starts_with('/'))
}

/// The routes that are gone but still requested. `files` are the changes that [`may_matter`].
pub(super) fn missing(versions: &Versions<'_>, files: &[&FileChange]) -> Vec<Missing> {
    let Some(first) = files.first() else {
        return Vec::new();
    };
    let (before, after) = (versions.before(), versions.after);
    let mut missing = Vec::new();
    for (route, requests) in after.requests_to_lost_routes(before) {
        let old = before.symbol(route.handler);
        let today = versions
            .file_today(old.id.file)
            .into_iter()
            .flat_map(|it| after.symbols(it));
        let handler = today
            .into_iter()
            .find(|it| it.qualified_name() == old.qualified_name());
        let mut now = handler.map(|it| after.routes_of(it.id)).unwrap_or_default();
        now.sort_by_key(|it| it.methods != route.methods);
        let what = now
            .first()
            .map_or("was removed".to_owned(), |it| format!("is now `{it}`"));
        // The finding goes on a file that is being judged, which need not be the handler's.
        let change_of = |path: &str| files.iter().find(|it| it.old_path.as_deref() == Some(path));
        let place = match (change_of(old.path), handler) {
            (Some(_), Some(handler)) => Target::of_symbol(handler).place(what),
            (Some(change), None) => former_place(after, &change.path, old.line(), &what),
            (None, _) => {
                let change = change_of(before.path(route.file)).unwrap_or(first);
                let symbol = change.symbols.iter().find_map(|it| it.symbol);
                former_place(
                    after,
                    &change.path,
                    symbol.map_or(1, |it| after.symbol(it).line()),
                    &what,
                )
            }
        };
        missing.push(Missing {
            old_name: route.to_string(),
            name: route.to_string(),
            place,
            users: requests.iter().map(|it| User::of_edge(after, it)).collect(),
        });
    }
    missing
}
