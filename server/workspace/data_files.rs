//! Adds to a graph the data files that are needed, and no others: those in which a note, or the
//! question, names a key.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::snapshot::Snapshot;
use crate::files::{Source, paths};
use crate::graph::{Address, Changes, Graph, SourceFile};
use crate::store::content_hash;
use crate::syntax::Language;

impl Snapshot {
    /// This snapshot with the data file that `written` names a key of, if it lacks that.
    pub(crate) fn with_data_for(&self, written: &str) -> Option<Self> {
        let paths = self.data_named(written);
        let is_missing = paths.iter().any(|it| self.graph().file(it).is_none());
        is_missing.then(|| {
            let mut next = self.successor(self.checkout.clone(), self.source().clone(), Vec::new());
            next.asked_data = paths;
            next
        })
    }

    /// `inherited` has the data files that an earlier snapshot needed, as they are now.
    pub(super) fn with_needed_data(&self, inherited: &Graph) -> Graph {
        let written = self.notes().iter().flat_map(|note| {
            let of_rules = note.invariants.iter().flat_map(|it| &it.symbols);
            (note.symbols.iter().chain(of_rules)).chain(note.mentions.iter().map(|it| &it.target))
        });
        let named = written
            .filter(|it| it.value.contains('#'))
            .flat_map(|it| self.data_named(&it.value));
        let needed: BTreeSet<_> = named.chain(self.asked_data.iter().cloned()).collect();
        let files = inherited.files().map(|it| inherited.source_file(it));
        let unneeded = files.filter(|it| it.language.is_data() && !needed.contains(&it.path));
        let missing = needed.iter().filter(|it| inherited.file(it).is_none());
        let changes = Changes {
            removed: unneeded.map(|it| it.path.clone()).collect(),
            written: missing
                .filter_map(|it| self.read_data(&**self.source(), it))
                .collect(),
            ..Changes::default()
        };
        match changes.removed.is_empty() && changes.written.is_empty() {
            true => inherited.clone(),
            false => inherited.update(changes),
        }
    }

    pub(super) fn read_data(
        &self,
        source: &dyn Source,
        path: &Arc<str>,
    ) -> Option<Arc<SourceFile>> {
        let (language, text) = (Language::of_data(path)?, source.read(path).ok()?);
        let hash = content_hash(&text);
        let facts = self.store().facts(language, &hash, &text).ok()?;
        Some(Arc::new(SourceFile::loaded(path.clone(), hash, facts)))
    }

    /// The data file at an address's path, or else those of that name, to which it may have moved.
    fn data_named(&self, written: &str) -> Vec<Arc<str>> {
        /// More files of one name than this make an anchor ambiguous anyway.
        const MOST: usize = 16;
        let Some(path) = Address::parse(written)
            .path
            .filter(|it| Language::of_data(it).is_some())
        else {
            return Vec::new();
        };
        if let Some(exact) = paths::normalize(path).filter(|it| self.source().contains(it)) {
            return vec![exact.into()];
        }
        let files = self.source().list();
        let mut namesakes: Vec<_> = files
            .iter()
            .filter(|it| paths::ends_with(it, paths::file_name(path)))
            .cloned()
            .collect();
        namesakes.sort_by_key(|it| !paths::ends_with(it, path));
        namesakes.truncate(MOST);
        namesakes
    }
}
