//! Judges each changed signature against the callers that it had.

mod arguments;
mod call_text;
mod constructors;
mod header;
mod judge;
mod sites;
mod types;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::header::Header;
use self::judge::Judge;
use super::breakage::User;
use super::versions::Versions;
use crate::graph::reach::{Reach, Via};
use crate::graph::{Edge, EdgeKind, Graph, Symbol, SymbolId};
use crate::revision::{ChangeKind, FileChange};
use crate::syntax::{Kind, Modifiers};
use crate::text::counted;

/// A definition, and the sites that may no longer fit it.
pub(super) struct Misfit {
    pub symbol: SymbolId,
    pub message: String,
    /// Never empty.
    pub users: Vec<User>,
}

/// Whether a file's change may hold a signature to judge. It reads nothing.
pub(super) fn may_matter(graph: &Graph, file: &FileChange) -> bool {
    let has_sections =
        (file.old_facts.as_ref()).is_some_and(|it| it.language.dialect().calls.visibility_sections);
    has_sections
        || file.symbols.iter().any(|it| {
            let is_constructor = |id| graph.symbol(id).kind() == Kind::Constructor;
            it.signature_changed
                || (it.kind == ChangeKind::Added && it.symbol.is_some_and(is_constructor))
        })
}

pub(super) fn misfits(versions: &Versions<'_>, files: &[FileChange]) -> Vec<Misfit> {
    let changed = files
        .iter()
        .flat_map(|it| &it.symbols)
        .filter(|it| it.signature_changed);
    let changed: FxHashSet<_> = changed
        .filter_map(|it| it.old.as_ref())
        .map(|it| (&*it.path, it.index))
        .collect();
    let mut found: Vec<_> = (files.par_iter())
        .filter_map(|file| in_file(versions, file, &changed))
        .flatten()
        .collect();
    found.extend(
        files
            .iter()
            .flat_map(|file| constructors::misfits(versions, file)),
    );
    found
}

/// `changed` are the old symbols of every file whose signatures differ.
fn in_file(
    versions: &Versions<'_>,
    file: &FileChange,
    changed: &FxHashSet<(&str, u32)>,
) -> Option<Vec<Misfit>> {
    let graph = versions.after;
    let (old_path, old_facts, id) = (
        file.old_path.as_ref()?,
        file.old_facts.as_ref()?,
        graph.file(&file.path)?,
    );
    let has_candidates =
        may_matter(graph, file) || file.symbols.iter().any(|it| it.symbol.is_none());
    if !has_candidates {
        return None;
    }
    let old_text = versions.old_text(old_path)?;
    let new_text = versions.new_text(&file.path)?;
    let old_header = |index: u32| Header {
        symbol: Symbol {
            id: SymbolId { file: id, index },
            path: old_path,
            facts: old_facts,
            definition: old_facts.definition(index),
        },
        text: &old_text,
    };
    let mut misfits = Vec::new();
    let has_sections = old_facts.language.dialect().calls.visibility_sections;
    for (index, symbol) in pairs(graph, file, has_sections) {
        let new = Header {
            symbol: graph.symbol(symbol),
            text: &new_text,
        };
        let judge = Judge::new(versions, old_header(index), new);
        if !judge.is_harmless() {
            let old = SymbolId {
                file: versions.before().file(old_path)?,
                index,
            };
            misfits.extend(misfit(versions, &judge, old, changed));
        }
    }
    Some(misfits)
}

/// Each old definition whose header may differ, with the one of today's that stands for it.
fn pairs(graph: &Graph, file: &FileChange, has_sections: bool) -> Vec<(u32, SymbolId)> {
    let (Some(old_facts), Some(id)) = (&file.old_facts, graph.file(&file.path)) else {
        return Vec::new();
    };
    let functions = || graph.symbols(id).filter(|it| it.kind().is_function());
    let mut pairs = Vec::new();
    for change in &file.symbols {
        let Some(old) = &change.old else { continue };
        let overload = || {
            functions()
                .find(|it| it.qualified_name() == change.name)
                .map(|it| it.id)
        };
        let new = match change.symbol {
            Some(symbol) => change.signature_changed.then_some(symbol),
            None => old_facts
                .definition(old.index)
                .kind
                .is_function()
                .then(overload)
                .flatten(),
        };
        pairs.extend(new.map(|it| (old.index, it)));
    }
    // A line such as `private:` changes members that are themselves as they were.
    if has_sections {
        let today: FxHashMap<_, _> = functions()
            .map(|it| ((it.qualified_name(), it.definition.header), it.id))
            .collect();
        let kept = (0..)
            .zip(&old_facts.definitions)
            .filter(|it| it.1.kind.is_function());
        pairs.extend(kept.filter_map(|(index, it)| {
            Some((
                index,
                *today.get(&(old_facts.qualified_name(index), it.header))?,
            ))
        }));
    }
    pairs
}

fn misfit(
    versions: &Versions<'_>,
    judge: &Judge<'_>,
    old: SymbolId,
    changed: &FxHashSet<(&str, u32)>,
) -> Option<Misfit> {
    let (before, after, new) = (versions.before(), versions.after, judge.new.symbol);
    let overloads = overloads(after, new);
    let texts: Vec<_> = (overloads.iter())
        .filter_map(|&it| Some((it, versions.new_text(it.path)?)))
        .collect();
    let others: Vec<_> = (texts.iter())
        .map(|(symbol, text)| {
            Judge::new(
                versions,
                judge.old,
                Header {
                    symbol: *symbol,
                    text,
                },
            )
        })
        .collect();

    let reach = Reach::new(before);
    let old_symbol = before.symbol(old);
    let is_prototype = old_symbol.definition.modifiers.has(Modifiers::DECLARATION);
    let bodies = overloads_of_prototype(before, old_symbol)
        .into_iter()
        .filter(|_| is_prototype);
    let links: Vec<_> = bodies.chain([old]).map(|it| reach.links(it)).collect();
    let is_judged_elsewhere =
        |edge: &Edge| changed.contains(&(before.path(edge.to.file), edge.to.index));
    let edges = (links.iter().flat_map(|it| it.iter()))
        .filter(|it| {
            it.edge.kind != EdgeKind::Sends
                && !(it.via == Via::Dispatch && is_judged_elsewhere(&it.edge))
        })
        .map(|it| it.edge);

    let mut broken = Vec::new();
    for site in sites::today(versions, edges.collect(), new) {
        let problem = judge
            .problem(&site)
            .filter(|_| others.iter().all(|it| it.problem(&site).is_some()));
        broken.extend(problem.map(|it| (User::of_edge(after, &site.edge), it)));
    }
    let noun = if new.kind().is_function() {
        "caller"
    } else {
        "user"
    };
    let overrides = judge.stale_overrides(old);
    let noun = if overrides.is_empty() { noun } else { "user" };
    broken.extend(overrides.into_iter().map(|id| {
        let user = User::at(
            after,
            id.file,
            after.symbol(id).definition.name_span,
            Some(Via::Inheritance),
        );
        (user, "an override still has the old parameters".to_owned())
    }));
    broken.sort_by_key(|(user, _)| user.from.is_some_and(|it| after.symbol(it).is_test_code()));
    let mut seen = FxHashSet::default();
    broken.retain(|(user, _)| seen.insert(user.key()));
    let (name, users) = (new.qualified_name(), counted(broken.len(), noun));
    Some(Misfit {
        symbol: new.id,
        message: format!(
            "the signature of `{name}` changed, and can break {users}: {}",
            broken.first()?.1
        ),
        users: broken.into_iter().map(|it| it.0).collect(),
    })
}

/// The other definitions that a call of this one may mean.
fn overloads<'g>(graph: &'g Graph, symbol: Symbol<'g>) -> Vec<Symbol<'g>> {
    let is_callable = symbol.kind().is_function();
    let related = match symbol.kind().is_type() {
        true => graph.constructors(symbol.id),
        false => graph.named(symbol.name()),
    };
    let others = related
        .into_iter()
        .filter(|&it| it != symbol.id)
        .map(|it| graph.symbol(it));
    others
        .filter(|it| it.kind().is_function() && (!is_callable || it.is_overload_of(symbol)))
        .collect()
}

/// Calls of a prototype lead to its body.
fn overloads_of_prototype(graph: &Graph, prototype: Symbol<'_>) -> Vec<SymbolId> {
    let count = |it: Symbol<'_>| it.facts.parameters(it.definition).len();
    let bodies = overloads(graph, prototype).into_iter();
    let is_body =
        |it: &Symbol<'_>| it.id.file != prototype.id.file && count(*it) == count(prototype);
    bodies.filter(is_body).map(|it| it.id).collect()
}
