//! `index`: brings the cache up to date ahead of need, and tells what it holds.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{Answer, Page, Question, counted};
use crate::workspace::{Reading, Snapshot};

/// Bring the index up to date now; every other command does so by itself
#[derive(Debug, clap::Args)]
pub(crate) struct Index {
    /// Empty the cache and read every file again
    #[arg(long)]
    force: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct IndexSize {
    files: usize,
    symbols: usize,
    lines: usize,
    /// Files by language.
    languages: BTreeMap<&'static str, usize>,
    skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

impl Question for Index {
    type Answer = IndexSize;
    const READING: Reading = Reading::Cache;

    fn empties_cache(&self) -> bool {
        self.force
    }

    fn answer(self, snapshot: &Snapshot) -> Result<IndexSize> {
        Ok(IndexSize::of(snapshot))
    }
}

impl IndexSize {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let graph = snapshot.source_graph();
        let files = || {
            graph
                .files()
                .map(|file| graph.source_file(file))
                .filter(|it| !it.language.is_data())
        };
        let summaries = || files().filter_map(|file| file.summary.as_deref());
        let mut languages = BTreeMap::new();
        files().for_each(|file| *languages.entry(file.language.name()).or_default() += 1);
        let skipped = snapshot.skipped().iter().map(|(path, reason)| Skipped {
            path: path.to_string(),
            reason: reason.to_string(),
        });
        Self {
            files: files().count(),
            symbols: summaries()
                .map(|summary| summary.definitions as usize)
                .sum(),
            lines: summaries().map(|summary| summary.lines as usize).sum(),
            languages,
            skipped: skipped.collect(),
        }
    }
}

impl Answer for IndexSize {
    fn render(&self, page: &mut Page) {
        let mut languages: Vec<_> = self.languages.iter().collect();
        languages.sort_by_key(|&(_, files)| std::cmp::Reverse(files));
        let languages: Vec<_> = languages
            .iter()
            .map(|(name, files)| format!("{files} {name}"))
            .collect();
        let languages = if languages.is_empty() {
            String::new()
        } else {
            format!(" ({})", languages.join(", "))
        };
        let (files, symbols) = (counted(self.files, "file"), counted(self.symbols, "symbol"));
        page.line(format!("index: {files}{languages}, {symbols}, up to date"));
        page.list(
            "skipped",
            self.skipped
                .iter()
                .map(|file| format!("{}: {}", file.path, file.reason)),
        );
    }
}
