//! Finds the workspace, and the path in it, of each file that a tool call edits.
//!
//! An agent may edit a worktree or a nested repository, which has notes and code of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::edit::Operation;
use super::reply::Verdict;
use super::{Call, reminders};
use crate::files::{Git, paths};
use crate::workspace::{Snapshot, enclosing_roots, find_root};

/// An edit whose paths are the workspace's.
pub(crate) struct EditedFile {
    pub path: Arc<str>,
    /// Where the result goes: `path`, unless the edit moves the file. `None` is out of the workspace.
    pub destination: Option<Arc<str>>,
    pub operation: Rc<Operation>,
}

/// Runs `judge` on each workspace that the call edits, and keeps the most severe verdict.
pub(crate) fn for_each_workspace(
    call: &Call<'_>,
    open: fn(&Path) -> Result<Snapshot>,
    judge: fn(&Call<'_>, &Snapshot, &[EditedFile]) -> Result<Verdict>,
) -> Result<Verdict> {
    let mut verdict = Verdict::Neutral;
    for (root, edited_files) in by_workspace(call)? {
        let snapshot = open(&root)?;
        // Loaded first, so that snapshots made from this one share them.
        snapshot.notes();
        verdict = match (verdict, judge(call, &snapshot, &edited_files)?) {
            (denial @ Verdict::Deny(_), _) | (_, denial @ Verdict::Deny(_)) => denial,
            (question @ Verdict::Ask(_), _) | (_, question @ Verdict::Ask(_)) => question,
            (Verdict::Neutral, other) | (other, Verdict::Neutral) => other,
            (Verdict::Inform(first), Verdict::Inform(second)) => Verdict::Inform(first + &second),
            (
                Verdict::Inform(first) | Verdict::Warn(first),
                Verdict::Inform(second) | Verdict::Warn(second),
            ) => Verdict::Warn(first + &second),
        };
        match &mut verdict {
            Verdict::Neutral => snapshot.require_readable()?,
            Verdict::Inform(text) | Verdict::Warn(text) => {
                text.push_str(&reminders::problems(&snapshot));
            }
            Verdict::Ask(_) | Verdict::Deny(_) => {}
        }
        // The process is about to end, which frees a large index faster than dropping it.
        std::mem::forget(snapshot);
    }
    Ok(verdict)
}

fn by_workspace(call: &Call<'_>) -> Result<BTreeMap<PathBuf, Vec<EditedFile>>> {
    let mut found: BTreeMap<PathBuf, Vec<EditedFile>> = BTreeMap::new();
    for edit in call.payload.tool_call()?.edits()? {
        let folder = dunce::canonicalize(call.folder)?;
        let root = root_of(&folder.join(&edit.path), find_root(&folder)?);
        let operation = Rc::new(edit.operation);
        for root in enclosing_roots(&root).into_iter().chain([root]) {
            let locate = |written: &str| real_path(&root, &folder.join(written));
            if let Some(path) = locate(&edit.path) {
                let destination = edit.moved_to.as_deref().map_or(Some(path.clone()), locate);
                found.entry(root).or_default().push(EditedFile {
                    path,
                    destination,
                    operation: operation.clone(),
                });
            }
        }
    }
    Ok(found)
}

/// The file's own workspace if it is nested in the agent's, shares its repository or uses
/// Precedent; otherwise the agent's.
fn root_of(file: &Path, agents_root: PathBuf) -> PathBuf {
    let existing = file.ancestors().find(|above| above.exists());
    let repository = |root: &Path| Git::discover(root).map(|git| git.common_dir().to_owned());
    let is_related = |root: &PathBuf| {
        root.join(".precedent").exists()
            || root.join(".git").exists()
                && (root.starts_with(&agents_root) || repository(root) == repository(&agents_root))
    };
    existing
        .and_then(|above| find_root(above).ok())
        .filter(is_related)
        .unwrap_or(agents_root)
}

/// The path after links, which is the one that notes and the index know.
fn real_path(root: &Path, file: &Path) -> Option<Arc<str>> {
    let real = paths::safe_join(root, &paths::relative(root, file)?).ok()?;
    paths::relative(root, &real).map(Arc::from)
}
