//! The tests that run a symbol, surest first.
//!
//! Tests come in order of their cheapest path of [`Step`]s. A path that runs the code only if some
//! object has the right class needs a witness: the test must also be seen to make such an object.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::{Allowance, Limit};
use super::steps::{Certainty, Cost, Need, Step};
use super::{Extent, Place, Reach};
use crate::graph::{Confidence, Graph, Symbol, SymbolId};

/// Added for a test that is not seen to make an object of the class that its path needs.
const UNWITNESSED: Cost = 20;
/// Added for a test that is not named after the code.
const UNNAMED: Cost = 6;

// What ends a walk at `Extent::Nearest`.
/// This many tests, with any others that are as near as the last of them.
const ENOUGH: usize = 20;
/// Having followed this much, once a test is in sight.
const FOLLOWED: Limit = Limit {
    symbols: 80,
    files: 100,
};
/// Having followed this much without one.
const FOLLOWED_IN_VAIN: Limit = Limit {
    symbols: 400,
    files: 300,
};
/// A cost this far above the nearest test's: about three more branches that must be taken.
const MARGIN: Cost = 16;
/// A path that rests on a guess gets half the margin, and never costs more than this.
const DEAREST_GUESS: Cost = 38;

/// What the search for the tests that make an object follows.
const FOLLOWED_TO_MAKERS: Limit = Limit {
    symbols: 40,
    files: 80,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tests {
    /// Nearest first.
    pub found: Vec<ReachingTest>,
    /// False when tests farther away were left out, or not looked for.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ReachingTest {
    pub symbol: SymbolId,
    /// The number of steps from the test to the code.
    pub distance: u32,
    /// `Exact` when every step is a resolved call or reference.
    pub confidence: Confidence,
    /// What the test uses on the way, unless that is the code itself.
    pub through: Option<SymbolId>,
}

/// The tests that make an object that a path needs, and at what cost.
pub(super) struct Makers {
    tests: FxHashMap<SymbolId, Cost>,
    is_complete: bool,
}

/// A way from a place to the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    cost: Cost,
    certainty: Certainty,
    distance: u32,
    place: Place,
    through: Option<SymbolId>,
    need: Option<Need>,
}

/// Paths yet to be followed, cheapest first.
struct Frontier {
    waiting: BinaryHeap<Reverse<Path>>,
    done: FxHashSet<Place>,
}

impl Reach<'_> {
    /// The tests that run any of `symbols`, or a member of one that is a type.
    pub(crate) fn tests(&self, symbols: &[SymbolId], extent: Extent) -> Tests {
        let graph = self.graph;
        let members = (symbols.iter())
            .filter(|&&it| graph.symbol(it).kind().is_type())
            .flat_map(|&it| graph.members(it));
        let mut frontier = Frontier::new(symbols.iter().copied().chain(members));
        let names: Vec<_> = symbols
            .iter()
            .map(|&it| letters(graph.symbol(it).name()))
            .collect();
        let (mut found, mut allowance) = (Vec::<Path>::new(), Allowance::new(extent));
        let (mut is_complete, mut has_met_test) = (true, false);
        while let Some(mut round) = frontier.next_round() {
            if extent == Extent::Nearest {
                let nearest = found.first().map(|it| it.cost);
                if found.len() >= ENOUGH || nearest.is_some_and(|it| round[0].cost > it + MARGIN) {
                    is_complete = false;
                    break;
                }
                let dearest =
                    nearest.map_or(DEAREST_GUESS, |it| DEAREST_GUESS.min(it + MARGIN / 2));
                for dropped in round.extract_if(.., |it| {
                    it.certainty == Certainty::Guess && it.cost > dearest
                }) {
                    frontier.done.remove(&dropped.place);
                    is_complete = false;
                }
            }
            found.extend(round.extract_if(.., |path| path.test(graph).is_some()));
            has_met_test |= !found.is_empty();
            let limit = if has_met_test {
                FOLLOWED
            } else {
                FOLLOWED_IN_VAIN
            };
            round.retain(|path| path.is_admitted(self, &mut allowance, limit));
            self.learn_steps(round.iter().map(|path| path.place));
            for path in round {
                let steps = self.steps_at(path.place);
                has_met_test |= steps
                    .iter()
                    .any(|step| step.need.is_none() && path.then(step).test(graph).is_some());
                let onward = steps
                    .iter()
                    .filter(|step| !frontier.done.contains(&step.to));
                let onward = onward.filter_map(|step| self.arrive(path.then(step), &names));
                frontier.waiting.extend(onward.map(Reverse));
            }
        }
        let found = found.iter().filter_map(|path| path.reaching_test(graph));
        Tests {
            found: found.collect(),
            is_complete: is_complete && !allowance.is_exceeded,
        }
    }

    /// Settles the cost of a path if it has come to a test. `None` if that cannot run the code.
    fn arrive(&self, mut path: Path, names: &[String]) -> Option<Path> {
        let Some(test) = path.test(self.graph) else {
            return Some(path);
        };
        let name_of_test = || letters(&self.graph.symbol(test).qualified_name());
        let is_named = {
            let test_name = self.test_names.entry(test).or_insert_with(name_of_test);
            names.iter().any(|name| test_name.contains(name))
        };
        if !is_named {
            path.cost += UNNAMED;
        }
        let Some(need) = path.need else {
            return Some(path);
        };
        let makers = self.makers(need);
        match (need, makers.tests.get(&test)) {
            (Need::Inherited(_), Some(_)) => {}
            (Need::Inherited(_), None) if !makers.is_complete => {}
            (_, Some(cost)) => path.cost += UNWITNESSED.min(cost / 2),
            (Need::Dispatched(_), None) => {
                path.cost += UNWITNESSED;
                path.certainty = path.certainty.max(Certainty::Likely);
            }
            (_, None) => return None,
        }
        Some(path)
    }

    fn makers(&self, need: Need) -> Arc<Makers> {
        if let Some(known) = self.witnesses.get(&need) {
            return known.clone();
        }
        let graph = self.graph;
        let (classes, is_complete) = need.classes(graph);
        let mut makers = Makers {
            tests: FxHashMap::default(),
            is_complete,
        };
        let (mut frontier, mut allowance) =
            (Frontier::new(classes), Allowance::new(Extent::Nearest));
        while let Some(mut round) = frontier.next_round() {
            makers.tests.extend(
                round
                    .iter()
                    .filter_map(|it| Some((it.test(graph)?, it.cost))),
            );
            round.retain(|it| it.test(graph).is_none());
            round.retain(|path| path.is_admitted(self, &mut allowance, FOLLOWED_TO_MAKERS));
            self.learn_steps(round.iter().map(|path| path.place));
            for path in round {
                let steps = self.steps_at(path.place);
                let steps = steps.iter().filter(|step| step.makes);
                frontier
                    .waiting
                    .extend(steps.map(|step| Reverse(path.then(step))));
            }
        }
        makers.is_complete &= !allowance.is_exceeded;
        self.witnesses.entry(need).or_insert(makers.into()).clone()
    }
}

/// Go's benchmarks are left out of a run of the tests.
fn is_run_as_test(symbol: Symbol<'_>) -> bool {
    symbol.is_test() && !symbol.dialect().tests.not_run.matches(symbol.name())
}

/// A name without letter case or separators, so that `test_add_item` holds `addItem`.
fn letters(name: &str) -> String {
    name.chars()
        .filter(|it| it.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Frontier {
    fn new(seeds: impl IntoIterator<Item = SymbolId>) -> Self {
        let start = |symbol| Path {
            cost: 0,
            certainty: Certainty::Exact,
            distance: 0,
            place: Place::Symbol(symbol),
            through: None,
            need: None,
        };
        Self {
            waiting: seeds.into_iter().map(start).map(Reverse).collect(),
            done: FxHashSet::default(),
        }
    }

    /// All the cheapest paths to places not yet visited.
    fn next_round(&mut self) -> Option<Vec<Path>> {
        let mut round: Vec<Path> = Vec::new();
        while let Some(&Reverse(path)) = self.waiting.peek() {
            if round.first().is_some_and(|first| first.cost < path.cost) {
                break;
            }
            self.waiting.pop();
            if self.done.insert(path.place) {
                round.push(path);
            }
        }
        (!round.is_empty()).then_some(round)
    }
}

impl Path {
    fn then(self, step: &Step) -> Self {
        Self {
            cost: self.cost + step.cost,
            certainty: self.certainty.max(step.certainty),
            distance: self.distance + 1,
            place: step.to,
            through: self.place.symbol().filter(|_| self.distance > 0),
            need: self.need.or(step.need),
        }
    }

    fn is_admitted(&self, reach: &Reach, allowance: &mut Allowance, limit: Limit) -> bool {
        let followed = self.place.symbol().filter(|_| self.distance > 0);
        followed.is_none_or(|symbol| allowance.admits(reach, symbol, limit))
    }

    fn test(&self, graph: &Graph) -> Option<SymbolId> {
        self.place
            .symbol()
            .filter(|&it| is_run_as_test(graph.symbol(it)))
    }

    fn reaching_test(&self, graph: &Graph) -> Option<ReachingTest> {
        let symbol = self.test(graph)?;
        Some(ReachingTest {
            symbol,
            distance: self.distance,
            confidence: match self.certainty {
                Certainty::Exact => Confidence::Exact,
                Certainty::Likely | Certainty::Guess => Confidence::Likely,
            },
            through: self
                .through
                .filter(|&it| graph.symbol(it).parent() != Some(symbol)),
        })
    }
}
