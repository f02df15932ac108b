//! What `review` lists as depending on each file, symbol and note's code.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::code::Code;
use super::interner::Interner;
use super::links::{Links, Place};
use crate::api::review::Targets;
use crate::graph::reach::{Extent, Reach};

/// So many items share a block, which the page unpacks when one of them is drawn.
const PER_BLOCK: usize = 4096;

/// The answers for some of the items, which are the files, then the symbols, then the notes.
#[derive(Default, Serialize)]
pub(super) struct Block {
    /// For each item, its place among `answers`.
    items: Vec<usize>,
    answers: Interner<Answer>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Answer {
    /// Each dependent's item number, as the step from the one before.
    dependents: Vec<i32>,
    /// For each, the dependent that it depends on, counted from 1; or 0 for the item itself.
    on: Vec<usize>,
    /// How many there are at each distance.
    counts: Vec<usize>,
    complete_to: Option<u32>,
}

pub(super) fn blocks(code: &Code, links: &Links, reach: &Reach) -> Vec<Block> {
    let (files, symbols) = (code.paths.len(), code.symbols.len());
    let targets = |item: usize| match item.checked_sub(files) {
        None => (vec![code.paths[item].clone()], Vec::new()),
        Some(symbol) if symbol < symbols => (Vec::new(), code.symbols[symbol].clone()),
        Some(note) => {
            let places: &[Place] = &links.governed[note - symbols];
            let whole = places.iter().filter(|it| it.symbol_index.is_none());
            let named = places.iter().filter_map(|it| it.symbol_index);
            (
                whole.map(|it| code.paths[it.file].clone()).collect(),
                named.flat_map(|it| code.symbols[it].clone()).collect(),
            )
        }
    };
    let answer = |&item: &usize| {
        let (files, symbols) = targets(item);
        Answer::new(code, reach, &Targets::new(code.graph, files, symbols))
    };
    let block = |items: &[usize]| {
        let mut block = Block::default();
        for answer in items.par_iter().map(answer).collect::<Vec<_>>() {
            block.items.push(block.answers.number(answer));
        }
        block
    };
    let items = Vec::from_iter(0..files + symbols + links.governed.len());
    items.chunks(PER_BLOCK).map(block).collect()
}

impl Answer {
    fn new(code: &Code, reach: &Reach, targets: &Targets) -> Self {
        let impact = reach.impact(&targets.symbols, &[], Extent::Nearest);
        let mut answer = Self {
            dependents: Vec::new(),
            on: Vec::new(),
            counts: Vec::new(),
            complete_to: impact.complete_to,
        };
        let (mut positions, mut last) = (FxHashMap::default(), 0);
        let mut position_of = Vec::with_capacity(impact.impacted.len());
        for it in &impact.impacted {
            let item = code.user_number(&it.link.edge);
            // Overloads are one item of the page, which is drawn where the nearest of them is.
            let position = *positions.entry(item).or_insert_with(|| {
                answer.dependents.push(item as i32 - last);
                answer.on.push(it.previous.map_or(0, |at| position_of[at]));
                answer.counts.resize(it.distance as usize, 0);
                answer.counts[it.distance as usize - 1] += 1;
                last = item as i32;
                answer.dependents.len()
            });
            position_of.push(position);
        }
        answer
    }
}
