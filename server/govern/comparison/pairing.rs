//! Knows a finding of the old revision again in the new one.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::DiffCheck;
use crate::files::paths;
use crate::govern::{Code, Finding, Governance};
use crate::revision::{FileChange, Location};

/// From which file to which a whole file, or some symbol, has gone.
type Moves<'a> = FxHashSet<(&'a str, &'a str)>;

impl DiffCheck<'_> {
    /// Leaves out what `find` gives for the old revision. Findings are matched by code, note, symbol
    /// and matched text, never by line. Each old one accounts for one new one.
    pub(super) fn not_among(
        &self,
        mut new: Vec<Finding>,
        find: impl FnOnce(&Governance) -> Vec<Finding>,
    ) -> Result<Vec<Finding>> {
        // Most changes leave no finding where they could have caused one, and need no old index.
        if new.is_empty() {
            return Ok(new);
        }
        let (base, files) = ((self.old)()?, self.diff.files()?);
        let new_paths: FxHashMap<_, _> = (files.iter())
            .filter_map(|it| Some((it.old_path.as_deref()?, &*it.path)))
            .collect();
        let mut by_identity: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
        for mut finding in find(base) {
            // A forbidden import is known by the file that it leads to.
            let renamed = new_paths.get(&*finding.matched);
            if let Some(path) =
                renamed.filter(|_| finding.code == Code::Violation && !finding.is_omission)
            {
                finding.matched = (*path).to_owned();
            }
            let alike = by_identity.entry(identity(base, &finding));
            alike.or_default().push(finding);
        }
        let is_here =
            |old: &Finding, new: &Finding| old.path == new.path && old.symbol == new.symbol;
        let moves = moves(files);
        let has_moved = |old: &Finding, new: &Finding| self.has_moved(old, new, &moves);
        for is_same in [&is_here as &dyn Fn(&Finding, &Finding) -> bool, &has_moved] {
            new.retain(|finding| {
                let Some(olds) = by_identity.get_mut(&identity(self.new, finding)) else {
                    return true;
                };
                let at = olds.iter().position(|old| is_same(old, finding));
                at.map(|at| olds.swap_remove(at)).is_none()
            });
        }
        Ok(new)
    }

    /// A violation moves only to where its code went, or deleting one would excuse any other.
    fn has_moved(&self, old: &Finding, new: &Finding, moves: &Moves<'_>) -> bool {
        let is_gone = || {
            !self.new.current.has(&Location {
                path: old.path.clone(),
                name: old.symbol.clone(),
            })
        };
        let is_seen_to_move = moves.contains(&(&*old.path, &*new.path));
        let has_same_name = || {
            let [old_name, new_name] =
                [old, new].map(|it| it.symbol.as_deref()?.rsplit('.').next());
            paths::file_name(&old.path) == paths::file_name(&new.path)
                || (old_name.is_some() && old_name == new_name)
        };
        match old.code {
            // Omissions all look alike, and so do the names of `route.ts` and `main`.
            Code::Violation if old.is_omission => is_seen_to_move && is_gone(),
            // An import goes along with a function that leaves its file.
            Code::Violation if old.symbol.is_none() && old.path != new.path && is_seen_to_move => {
                true
            }
            Code::Violation => (is_seen_to_move || has_same_name()) && is_gone(),
            _ => is_gone(),
        }
    }
}

fn identity(view: &Governance, finding: &Finding) -> (Code, Option<String>, String) {
    // A numbered record keeps its label when its file is renamed.
    let note = (finding.note_key.as_ref()).and_then(|key| view.current.notes.get(key));
    (
        finding.code,
        note.map(|it| it.label()).or_else(|| finding.note.clone()),
        finding.matched.split_whitespace().collect(),
    )
}

fn moves(files: &[FileChange]) -> Moves<'_> {
    let mut moves = Moves::default();
    for file in files {
        let symbols = file.symbols.iter().filter_map(|it| it.old.as_ref());
        let origins = symbols.map(|it| &it.path).chain(&file.old_path);
        moves.extend(origins.map(|it| (&**it, &*file.path)));
    }
    moves
}
