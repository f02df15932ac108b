//! Finds a symbol by the looser rules of its note's format, once the exact ones have found none.

use rayon::prelude::*;

use super::Anchors;
use crate::files::paths;
use crate::govern::catalog::Entry;
use crate::graph::Address;
use crate::graph::{FileId, SymbolId};
use crate::notes::{Format, names_match_loosely};
use crate::store::once;
use crate::syntax::Name;

impl Anchors {
    pub(super) fn find_loosely(&self, entry: &Entry, written: &str) -> Vec<SymbolId> {
        let (graph, address) = (&self.current.graph, Address::parse(written));
        match (entry.note.format, entry.in_prose()) {
            (Format::Bathynaut, true) if address.path.is_none() => graph.find(address.last_name()),
            (Format::Simplegraph, false) if graph.is_complete() => {
                // In another file it has moved, which `follow` reports.
                let is_in_path = |file: &FileId| {
                    let path = graph.path(*file).to_lowercase();
                    (address.path).is_none_or(|end| paths::ends_with(&path, &end.to_lowercase()))
                };
                let symbols = self
                    .defining_in_any_case(address.last_name())
                    .filter(is_in_path)
                    .flat_map(|file| graph.symbols(file));
                symbols
                    .filter(|it| names_match_loosely(address.name, &it.qualified_name()))
                    .map(|it| it.id)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn defining_in_any_case(&self, name: &str) -> impl Iterator<Item = FileId> {
        let graph = &self.current.graph;
        let fold = |name: &str| Name::of(&name.to_lowercase());
        let of_file = |file| {
            let names = self
                .shared
                .lower_case_names
                .get_or(graph.source_file(file).hash, || {
                    let mut names: Vec<_> = graph.symbols(file).map(|it| fold(it.name())).collect();
                    names.sort_unstable();
                    names.into()
                });
            (file, names)
        };
        let all = once(&self.lower_case_names, || {
            let files: Vec<_> = graph.files().collect();
            files
                .into_par_iter()
                .with_min_len(256)
                .map(of_file)
                .collect()
        });
        let name = fold(name);
        all.iter()
            .filter(move |(_, names)| names.binary_search(&name).is_ok())
            .map(|&(file, _)| file)
    }
}
