//! Finds the anchors in `symbols` and `applies_to` that name nothing, at little cost per snapshot.
//!
//! Their code may have been renamed into any file, so each file's notes depend on them.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Anchors;
use crate::govern::catalog::{EntryId, Form};
use crate::graph::{Address, Graph};
use crate::store::{Key, once};

/// So many anchors take longer to find again than the whole list takes to store.
const WORTH_STORING: usize = 8;

/// A version of a file that is known to hold what an anchor names.
#[derive(Serialize, Deserialize)]
pub(super) struct DefiningFile {
    path: Arc<str>,
    hash: [u8; 32],
}

impl DefiningFile {
    fn is_in(&self, graph: &Graph) -> bool {
        (graph.file(&self.path)).is_some_and(|it| graph.source_file(it).hash == self.hash)
    }
}

impl Anchors {
    pub(in crate::govern) fn lost(&self) -> &[EntryId] {
        once(&self.lost, || match self.current.graph.is_complete() {
            true => [self.lost_symbols(), self.lost_paths()].concat(),
            false => Vec::new(),
        })
        .as_slice()
    }

    fn lost_symbols(&self) -> Vec<EntryId> {
        let (graph, entries) = (&self.current.graph, &self.catalog.entries);
        let (store, stored) = (&self.current.store, Key::new("defining files", &[]));
        let doubtful: Vec<EntryId> = {
            let mut defining_files = self.shared.defining_files.lock();
            let defining_files =
                defining_files.get_or_insert_with(|| store.get(stored).unwrap_or_default());
            let is_doubtful = |&id: &EntryId| {
                let entry = &entries[id];
                matches!(entry.form, Form::Symbol)
                    && !defining_files
                        .get(&entry.key)
                        .is_some_and(|it| it.is_in(graph))
            };
            (0..entries.len()).filter(is_doubtful).collect()
        };
        let find = |id: EntryId| (id, graph.find(&entries[id].key).first().map(|it| it.file));
        let found: Vec<_> = doubtful
            .into_par_iter()
            .with_min_len(32)
            .map(find)
            .collect();
        let mut defining_files = self.shared.defining_files.lock();
        let defining_files = defining_files.get_or_insert_default();
        let (mut lost, mut learnt) = (Vec::new(), 0);
        for (id, file) in found {
            let Some(file) = file else {
                lost.push(id);
                continue;
            };
            // A route can go while its handler's file stays as it is.
            if !Address::parse(&entries[id].key).is_route() {
                let source = graph.source_file(file);
                let (path, hash) = (source.path.clone(), source.hash);
                defining_files.insert(entries[id].key.clone(), DefiningFile { path, hash });
                learnt += 1;
            }
        }
        if learnt >= WORTH_STORING {
            defining_files.retain(|_, it| it.is_in(graph));
            store.put(stored, defining_files);
        }
        lost
    }

    fn lost_paths(&self) -> Vec<EntryId> {
        let (catalog, files) = (&self.catalog, self.current.source.list());
        let mut known = catalog.missing_paths.lock();
        if let Some((_, lost)) = known
            .as_ref()
            .filter(|(listed, _)| Arc::ptr_eq(listed, &files))
        {
            return lost.clone();
        }
        let is_lost = |&id: &EntryId| match &catalog.entries[id].form {
            Form::Path(pattern) => pattern.is_plain() && pattern.select(&files).next().is_none(),
            _ => false,
        };
        let lost: Vec<_> = (0..catalog.entries.len()).filter(is_lost).collect();
        *known = Some((files, lost.clone()));
        lost
    }
}
