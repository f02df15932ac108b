//! The blast radius: what depends on some symbols or files, by distance.
//!
//! Test code is left out, and not walked through: it is the answer to another question.

use rustc_hash::FxHashSet;

use super::allowance::{Allowance, Limit};
use super::unwritten::is_protocol;
use super::{Extent, Link, Place, Reach, Via, address};
use crate::graph::{Confidence, FileId, Graph, SymbolId};
use crate::syntax::Modifiers;

/// What [`Extent::Nearest`] follows beyond the direct dependents.
const FOLLOWED: Limit = Limit {
    symbols: 48,
    files: 100,
};
/// The files whose own importers it looks for, beyond the changed ones.
const IMPORTERS_FOLLOWED: usize = 12;

/// The code that depends on some symbols.
#[derive(Clone, Debug, Default)]
pub(crate) struct Impact {
    /// Nearest first. Direct dependents are always all there.
    pub impacted: Vec<Impacted>,
    /// Every dependent up to this distance is listed; `None` if every one is, at any distance.
    pub complete_to: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impacted {
    /// Its first and strongest site.
    pub link: Link,
    /// What it depends on, one step nearer to the change.
    pub on: SymbolId,
    /// 1 for a direct dependent.
    pub distance: u32,
    /// Of the weakest edge on the way.
    pub confidence: Confidence,
    /// The index in [`Impact::impacted`] of the step before.
    pub previous: Option<usize>,
}

/// A symbol to go on from, and its index in [`Impact::impacted`] unless the walk starts there.
type Lead = (SymbolId, Option<usize>);

/// A file that imports a changed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Importer {
    pub file: FileId,
    pub distance: u32,
}

impl Impact {
    /// The chains that lead from an entry point to a changed symbol, shortest first.
    pub(crate) fn flows(&self, graph: &Graph) -> Vec<Vec<SymbolId>> {
        let flow = |last: &Impacted| {
            let entry = last.link.edge.from?;
            let steps: Vec<_> =
                std::iter::successors(Some(last), |step| Some(&self.impacted[step.previous?]))
                    .collect();
            let runs = |step: &&Impacted| {
                step.link.via < Via::Inheritance
                    && (step.distance == 1 || graph.symbol(step.on).kind().is_function())
            };
            (graph.symbol(entry).is_entry_point() && steps.iter().all(runs))
                .then(|| [entry].into_iter().chain(steps.iter().map(|step| step.on)))
                .map(Iterator::collect)
        };
        self.impacted.iter().filter_map(flow).collect()
    }
}

impl Reach<'_> {
    /// What depends on `changed`, directly or through others. The walk also goes on from `broken`,
    /// the direct users of symbols that are gone.
    pub(crate) fn impact(
        &self,
        changed: &[SymbolId],
        broken: &[SymbolId],
        extent: Extent,
    ) -> Impact {
        let graph = self.graph;
        let start = |symbols: &[SymbolId]| -> Vec<Lead> {
            let product = symbols
                .iter()
                .filter(|&&it| !graph.symbol(it).is_test_code());
            let mut symbols: Vec<_> = product.map(|&it| outermost(graph, it)).collect();
            symbols.dedup();
            symbols.into_iter().map(|it| (it, None)).collect()
        };
        let (mut level, mut broken) = (start(changed), start(broken));
        let mut seen: FxHashSet<_> = level
            .iter()
            .chain(&broken)
            .map(|it| Place::Symbol(it.0))
            .collect();
        let mut impact = Impact::default();
        let mut allowance = Allowance::new(extent);
        for distance in 1.. {
            let mut found = self.dependents(&level, &impact.impacted, distance);
            found.retain(|it| seen.insert(it.link.place()) && !it.link.place().is_test_code(graph));
            // Naming a type in an annotation passes no change of behaviour on to one's callers.
            level = (found.iter().zip(impact.impacted.len()..))
                .filter(|(it, _)| it.link.via != Via::Type)
                .filter_map(|(it, index)| Some((it.link.edge.from?, Some(index))))
                .chain(broken.drain(..))
                .collect();
            impact.impacted.extend(found);
            level.retain(|lead| allowance.admits(self, lead.0, FOLLOWED));
            if allowance.is_exceeded {
                impact.complete_to.get_or_insert(distance);
            }
            if level.is_empty() {
                break;
            }
        }
        impact
    }

    /// The sites that depend on the symbols of one level, surest first.
    fn dependents(&self, level: &[Lead], nearer: &[Impacted], distance: u32) -> Vec<Impacted> {
        let graph = self.graph;
        self.learn(&level.iter().map(|it| it.0).collect::<Vec<_>>());
        let (mut found, mut shared) = (Vec::new(), FxHashSet::default());
        for &(on, previous) in level {
            let so_far = previous.map_or(Confidence::Exact, |it| nearer[it].confidence);
            // Making a callable object is not calling it, so that is no way onward.
            let is_callable_object = distance > 1 && is_protocol(graph.symbol(on));
            let mut links = self.links(on);
            if !shared.insert((address(&links.dispatched), so_far)) {
                links.dispatched = Default::default();
            }
            for mut link in links.iter().copied() {
                if !(is_callable_object && link.via == Via::Reference) {
                    link.edge.from = link.edge.from.map(|it| outermost(graph, it));
                    let confidence = link.edge.confidence.max(so_far);
                    found.push(Impacted {
                        link,
                        on,
                        distance,
                        confidence,
                        previous,
                    });
                }
            }
        }
        found.sort_by_key(|it| (it.confidence, it.link.via));
        found
    }

    /// The files that import `changed`, nearest first, and whether those are all.
    pub(crate) fn importers(&self, changed: &[FileId], extent: Extent) -> (Vec<Importer>, bool) {
        let graph = self.graph;
        let mut seen: FxHashSet<_> = changed.iter().copied().collect();
        let (mut importers, mut level) = (Vec::new(), changed.to_vec());
        level.sort_unstable();
        for distance in 1.. {
            level =
                graph.importers_among(&level, |it| !seen.contains(&it) && !graph.is_test_file(it));
            seen.extend(&level);
            importers.extend(level.iter().map(|&file| Importer { file, distance }));
            if level.is_empty()
                || (extent == Extent::Nearest && importers.len() > IMPORTERS_FOLLOWED)
            {
                break;
            }
        }
        (importers, level.is_empty())
    }
}

/// A local function runs on behalf of the one around it, unless it is an entry point of its own.
fn outermost(graph: &Graph, id: SymbolId) -> SymbolId {
    let symbol = graph.symbol(id);
    let is_part = symbol.definition.modifiers.has(Modifiers::LOCAL) && !symbol.is_entry_point();
    symbol
        .parent()
        .filter(|_| is_part)
        .map_or(id, |outer| outermost(graph, outer))
}
