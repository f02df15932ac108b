//! The files that a scope with `drift: warning` has lost since its baseline.

use std::sync::Arc;

use crate::govern::anchors::catalog::Form;
use crate::govern::history::origins::Origin;
use crate::govern::{Anchor, AnchorKind, Governance};

impl Governance {
    /// Those that are gone, and not just moved within the scope.
    pub(super) fn deleted_files(&self, anchor: &Anchor) -> Vec<Arc<str>> {
        let former = self.former_files(anchor);
        let mut gone = self.deleted_among(former.clone());
        if gone.is_empty() {
            return gone;
        }
        let newcomers = anchor
            .targets
            .iter()
            .filter(|it| former.binary_search(&it.path).is_err());
        let mut prints: Vec<_> = newcomers
            .filter_map(|it| self.print_of(it, anchor.kind).ok())
            .collect();
        gone.retain(|path| {
            let old = (!prints.is_empty()).then(|| self.file_baseline(anchor, path));
            let old = old.as_ref().and_then(|it| it.code());
            let twin = old.and_then(|old| prints.iter().position(|&it| old.is_same_code(it)));
            twin.map(|at| prints.swap_remove(at)).is_none()
        });
        gone
    }

    /// The files of a tracked scope at its baseline, sorted.
    pub(in crate::govern) fn former_files(&self, anchor: &Anchor) -> Vec<Arc<str>> {
        if anchor.kind != AnchorKind::Scope || anchor.in_prose || anchor.drift_severity().is_none()
        {
            return Vec::new();
        }
        let (catalog, record) = (self.catalog(), self.record(&anchor.note));
        let Some(entry) = catalog
            .find(&anchor.note, anchor.key())
            .map(|id| &catalog.entries[id])
        else {
            return Vec::new();
        };
        let (Form::Path(pattern), None) = (&entry.form, &record.fault) else {
            return Vec::new();
        };
        let mut lines = record.lines_of(anchor.key()).peekable();
        let mut paths = match lines.peek() {
            Some(_) => lines
                .filter_map(|it| Some(it.code.as_ref()?.path.clone()))
                .collect(),
            None => match self.origin(&anchor.note) {
                Origin::Commit(commit) => {
                    self.old_paths(&commit, pattern.base()).unwrap_or_default()
                }
                _ => Vec::new(),
            },
        };
        paths.retain(|path| pattern.matches(path) && !entry.within.excludes(path));
        paths
    }

    /// A file can also be missing because it is ignored, a link, or outside a sparse checkout.
    pub(in crate::govern) fn deleted_among(&self, mut paths: Vec<Arc<str>>) -> Vec<Arc<str>> {
        paths.retain(|path| !self.source().contains(path) && !self.inputs.host.is_ignored(path));
        if let Some(head) = self.head().filter(|_| !paths.is_empty()) {
            let (committed, uncommitted) = (
                self.old_paths(head, "").unwrap_or_default(),
                self.uncommitted_renames(),
            );
            paths.retain(|path| {
                committed.binary_search(path).is_err()
                    || uncommitted.has_left(path)
                    || self.inputs.overlaid.contains(path)
            });
        }
        paths
    }
}
