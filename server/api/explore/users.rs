//! What `callers` answers for each symbol.

use rayon::prelude::*;
use serde::Serialize;

use super::code::Code;
use super::interner::Interner;
use crate::api::symbol::user_edges;
use crate::graph::reach::{Reach, Via};
use crate::graph::{Confidence, Edge};

/// So many symbols' lists are in memory at once, before equal ones are shared.
const BATCH: usize = 4096;

/// A list has four numbers for each use: see [`encoded`].
#[derive(Default, Serialize)]
pub(super) struct Users {
    /// For each symbol, the uses that name it.
    direct: Vec<Vec<i32>>,
    /// For each symbol, its list among `shared`.
    dispatched: Vec<usize>,
    /// Calls through a base method, which are the same for many of its overrides.
    shared: Interner<Vec<i32>>,
}

impl Users {
    pub(super) fn new(code: &Code, reach: &Reach) -> Self {
        let lists = |overloads: &Vec<_>| {
            let of = |vias: &[Via]| {
                let edges = user_edges(code.graph, reach, overloads, vias).into_iter();
                edges.map(|edge| (edge, Via::of(edge.kind).unwrap_or(Via::Reference)))
            };
            let direct = (of(&[Via::Call]))
                .chain(of(&[Via::Reference, Via::Type]))
                .chain(of(&[Via::Inheritance]));
            let dispatched = of(&[Via::Dispatch]).map(|(edge, _)| (edge, Via::Dispatch));
            (encoded(code, direct), encoded(code, dispatched))
        };
        let mut users = Self::default();
        for batch in code.symbols.chunks(BATCH) {
            for (direct, dispatched) in batch.par_iter().map(lists).collect::<Vec<_>>() {
                users.direct.push(direct);
                users.dispatched.push(users.shared.number(dispatched));
            }
        }
        users
    }
}

/// Each use as its user, its line, how it uses, and for a dispatch the base method that it names.
///
/// To pack well, a user is given as the step from the one before, and the line as counted from the
/// user's own.
fn encoded(code: &Code, uses: impl Iterator<Item = (Edge, Via)>) -> Vec<i32> {
    let (mut numbers, mut previous) = (Vec::new(), 0);
    for (edge, via) in uses {
        let user = code.user_number(&edge);
        let symbol = user.checked_sub(code.paths.len());
        let line = symbol.map_or(0, |it| code.graph.symbol(code.symbols[it][0]).line());
        let base = code.symbol_index(edge.to).filter(|_| via == Via::Dispatch);
        numbers.extend([
            user as i32 - previous,
            edge.line as i32 - line as i32,
            via as i32 * 2 + i32::from(edge.confidence == Confidence::Likely),
            base.unwrap_or_default() as i32,
        ]);
        previous = user as i32;
    }
    numbers
}
