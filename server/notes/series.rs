//! Finds records outside the folders that are named for them: a series of numbered or dated pages
//! that have the shape of records.
//!
//! Only a few pages of each series are read, so the cost grows with the number of series.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::folders::{self, Standing};
use super::layout::Home;
use super::names::series_prefix;
use super::paths::{collection_of, stem};
use super::read::{self, markup::is_page};
use super::shape::{Likeness, likeness};
use crate::files::{NOTE_LIMIT, Source};

const SAMPLE_SIZE: usize = 5;

/// The pages of one folder whose names start alike: with a date, or with one prefix and a number.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Series {
    folder: String,
    prefix: String,
}

/// The pages that were read to judge their series, by path.
pub(super) type Samples = BTreeMap<Arc<str>, Likeness>;

impl Series {
    pub(super) fn of(path: &str) -> Option<Self> {
        let prefix = series_prefix(stem(path))?.to_lowercase();
        let folder = collection_of(path).to_owned();
        Some(Self { folder, prefix })
    }

    /// Half of the sample must look like records. A page alone must leave no doubt.
    fn holds_records(&self, sample: &[Likeness]) -> bool {
        let is_proposal = folders::holds_proposals(&self.folder, &self.prefix);
        let enough = if is_proposal {
            Likeness::Faint
        } else {
            Likeness::Likely
        };
        let count = |least| sample.iter().filter(|&&it| it >= least).count();
        let is_beyond_doubt = count(if is_proposal {
            Likeness::Likely
        } else {
            Likeness::Certain
        }) > 0;
        count(enough) * 2 >= sample.len() && (count(enough) > 1 || is_beyond_doubt)
    }
}

/// The series among `files` that hold records. `samples` has what is known already, and is left
/// with the pages that the answer rests on.
pub(super) fn find(
    source: &dyn Source,
    files: &[Arc<str>],
    samples: &mut Samples,
) -> BTreeSet<Series> {
    let mut all: BTreeMap<Series, Vec<&Arc<str>>> = BTreeMap::new();
    for path in files.iter().filter(|path| is_page(path)) {
        if let Some(series) = Series::of(path) {
            all.entry(series).or_default().push(path);
        }
    }
    all.retain(|series, pages| {
        folders::standing(pages[0]) == Standing::ByShape
            && !folders::holds_other_series(&series.folder)
    });
    for pages in all.values_mut() {
        pages.retain(|path| !folders::is_template(stem(path)) && !folders::is_signpost(stem(path)));
        let count = pages.len().min(SAMPLE_SIZE);
        *pages = (0..count)
            .map(|at| pages[at * (pages.len() - 1) / (count - 1).max(1)])
            .collect();
    }
    let paths: Vec<&Arc<str>> = all.values().flatten().copied().collect();
    let judged = paths.into_par_iter().map(|path| {
        let known = samples.get(path).copied();
        (
            path.clone(),
            known.unwrap_or_else(|| page_likeness(source, path)),
        )
    });
    *samples = judged.collect();
    let sample = |pages: &[&Arc<str>]| -> Vec<Likeness> {
        pages.iter().map(|&path| samples[path]).collect()
    };
    all.retain(|series, pages| series.holds_records(&sample(pages)));
    all.into_keys().collect()
}

pub(super) fn page_likeness(source: &dyn Source, path: &str) -> Likeness {
    let page = source.read_even_ignored(path, NOTE_LIMIT).ok();
    let notes = page.map(|page| read::parse(path, &page.text, &Home::default()));
    notes
        .iter()
        .flatten()
        .next()
        .map_or(Likeness::None, likeness)
}
