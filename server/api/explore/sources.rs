//! The text of the files that the page holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::code::Code;
use crate::workspace::Snapshot;

/// How many bytes of text the page holds by default. They pack to about a quarter.
const BUDGET: usize = 24 << 20;
/// A block is unpacked whole to show one file.
const BLOCK: usize = 1 << 20;
/// A larger file that is not source is data that nobody reads.
const LARGEST_OTHER_FILE: usize = 256 << 10;

/// How much of the code's text the page holds.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Disclosure {
    /// No file, diff or quotation.
    NoSource,
    /// As much as the budget allows: the files that notes name, then the most central.
    Budgeted,
    AllSource,
}

#[derive(Default)]
pub(super) struct Sources {
    /// Texts by their files' numbers.
    pub blocks: Vec<BTreeMap<usize, Arc<str>>>,
    by_file: FxHashMap<usize, usize>,
}

impl Sources {
    /// A file that is not source is taken only if it is among the `named`.
    pub(super) fn new(
        snapshot: &Snapshot,
        code: &Code,
        named: impl Iterator<Item = usize>,
        disclosure: Disclosure,
    ) -> Self {
        let mut room = match disclosure {
            Disclosure::NoSource => return Self::default(),
            Disclosure::Budgeted => BUDGET,
            Disclosure::AllSource => usize::MAX,
        };
        let mut texts = BTreeMap::new();
        for file in named.chain(code.central_first()) {
            let path = &code.paths[file];
            if texts.contains_key(&file) || !snapshot.notes().in_file(path).is_empty() {
                continue;
            }
            let text = snapshot.source().read(path).ok();
            let Some(text) =
                text.filter(|it| code.is_source(file) || it.len() <= LARGEST_OTHER_FILE)
            else {
                continue;
            };
            let Some(rest) = room.checked_sub(text.len()) else {
                break;
            };
            room = rest;
            texts.insert(file, text);
        }
        let (mut sources, mut filled) = (Self::default(), BLOCK);
        for (file, text) in texts {
            if filled >= BLOCK {
                sources.blocks.push(BTreeMap::new());
                filled = 0;
            }
            filled += text.len();
            let block = sources.blocks.len() - 1;
            sources.blocks[block].insert(file, text);
            sources.by_file.insert(file, block);
        }
        sources
    }

    pub(super) fn block_of(&self, file: usize) -> Option<usize> {
        self.by_file.get(&file).copied()
    }
}
