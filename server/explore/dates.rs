//! When git first had a file, for the notes that give no date of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use anyhow::Result;

use crate::files::{CommitId, Git, paths};
use crate::workspace::Snapshot;

/// What is looked for, by the path that it has at the point which a walk of history has reached.
type Wanted<'a> = BTreeMap<String, &'a str>;

/// `YYYY-MM-DD` for each path whose start history shows. A shallow clone may show none.
pub(crate) fn first_committed<'a>(
    snapshot: &Snapshot,
    paths: impl Iterator<Item = &'a str>,
) -> BTreeMap<&'a str, String> {
    let mut dates = BTreeMap::new();
    let wanted: Wanted = paths.map(|it| (it.to_owned(), it)).collect();
    if let Some((git, head)) = snapshot.git().zip(snapshot.head())
        && let Err(error) = follow(git, head, wanted, &mut dates)
    {
        tracing::warn!("some notes stay undated: {error:#}");
    }
    dates
}

fn follow<'a>(
    git: &Git,
    from: &CommitId,
    mut wanted: Wanted<'a>,
    dates: &mut BTreeMap<&'a str, String>,
) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let scope = |path: &String| match paths::parent(path) {
        "" => path.clone(),
        folder => folder.to_owned(),
    };
    let folders: BTreeSet<String> = wanted.keys().map(scope).collect();
    let mut additions: BTreeMap<CommitId, Wanted> = BTreeMap::new();
    git.log(
        from,
        &Vec::from_iter(folders.iter().map(String::as_str)),
        |commit| {
            for change in commit.changes.iter().filter(|it| it.old != it.new) {
                let Some((path, note)) =
                    change.new.as_deref().and_then(|it| wanted.remove_entry(it))
                else {
                    continue;
                };
                match &change.old {
                    Some(old) => wanted.insert(old.to_string(), note),
                    None => additions
                        .entry(commit.id.clone())
                        .or_default()
                        .insert(path, note),
                };
            }
            match wanted.is_empty() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        },
    )?;
    additions.retain(|commit, _| !git.is_shallow_boundary(commit));
    for commit in git.commits(&Vec::from_iter(additions.keys()), &[])? {
        // Seen from its new folder alone, a file that was moved there looks new.
        let mut moved = Wanted::new();
        for (path, &note) in additions.get(&commit.id).into_iter().flatten() {
            let mut removed = commit
                .changes
                .iter()
                .filter(|it| it.new.is_none())
                .map(|it| it.path());
            if let Some(old) = removed.find(|it| paths::file_name(it) == paths::file_name(path)) {
                moved.insert(old.to_string(), note);
            } else if let Ok(time) = jiff::Timestamp::from_second(commit.time) {
                dates.insert(
                    note,
                    time.to_string()
                        .chars()
                        .take_while(|&it| it != 'T')
                        .collect(),
                );
            }
        }
        if let Some(parent) = commit.parents.first() {
            follow(git, parent, moved, dates)?;
        }
    }
    Ok(())
}
