//! Git's own hooks. Each folder of them has a receipt of its own, since most belong to one clone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::installation::{Action, Installation, Outcome};
use super::parts::{self, Choices, Wanted};
use crate::files::{Git, paths};

/// Where the receipt and backups are kept, from the hooks' folder.
const STATE: &str = "precedent.d";
const HUSKY: &str = ".husky";

/// The folders of this repository's hooks.
pub(crate) struct GitHooks {
    /// The folder from which git runs hooks.
    pub run_from: PathBuf,
    /// Where our lines belong.
    folders: Vec<PathBuf>,
    /// Where an earlier `init` put them, and git no longer runs them or husky will overwrite them.
    former_folders: Vec<PathBuf>,
    root: PathBuf,
    /// The root as a shell word, from the top of the repository.
    workspace: String,
}

impl GitHooks {
    pub(crate) fn of(root: &Path) -> Result<Self> {
        let git = Git::discover(root).context("`--git-hooks` needs a git repository")?;
        let output = git.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
        let run_from = PathBuf::from(String::from_utf8(output)?.trim_end());
        ensure!(
            [git.top(), git.common_dir()]
                .iter()
                .any(|inside| paths::relative(inside, &run_from).is_some()),
            "git runs hooks from {}, outside this repository; call `precedent check --staged` there yourself",
            run_from.display()
        );
        let (default, husky) = (git.common_dir().join("hooks"), git.top().join(HUSKY));
        let folders = match husky_scripts(&run_from) {
            Some(scripts) => vec![scripts.to_owned()],
            // Husky takes over at the clone's first `npm install`.
            None if run_from == default && husky.is_dir() => vec![run_from.clone(), husky],
            None => vec![run_from.clone()],
        };
        let mut former_folders = vec![default, run_from.clone()];
        former_folders.retain(|it| !folders.contains(it) && it.join(STATE).exists());
        let workspace = paths::relative(git.top(), root).filter(|path| !path.is_empty());
        Ok(Self {
            run_from,
            folders,
            former_folders,
            root: root.to_owned(),
            workspace: shlex::try_quote(workspace.as_deref().unwrap_or("."))?.into_owned(),
        })
    }

    pub(crate) fn installed(root: &Path) -> Option<Self> {
        Self::of(root).ok().filter(|hooks| {
            let mut folders = hooks.folders.iter().chain(&hooks.former_folders);
            folders.any(|folder| {
                let checked = checked_workspaces(folder);
                folder.join(STATE).exists()
                    && (checked.is_empty() || checked.contains(&hooks.workspace))
            })
        })
    }

    pub(crate) fn reconcile(&self, is_wanted: bool, dry_run: bool) -> Result<Vec<Outcome>> {
        let all_folders = || self.folders.iter().chain(&self.former_folders);
        // The workspaces of a repository share its hooks.
        let mut workspaces: BTreeSet<_> = all_folders()
            .flat_map(|it| checked_workspaces(it))
            .collect();
        workspaces.remove(&self.workspace);
        workspaces.extend(is_wanted.then(|| self.workspace.clone()));
        let (ours, nothing) = (parts::for_git(&workspaces), Wanted::new());
        let mut outcomes = Vec::new();
        for folder in all_folders() {
            let is_current = self.folders.contains(folder);
            for mut outcome in
                reconcile(folder, if is_current { &ours } else { &nothing }, dry_run)?
            {
                let location = folder.join(&outcome.path);
                outcome.path = paths::relative(&self.root, &location)
                    .unwrap_or_else(|| location.display().to_string());
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }
}

/// The workspaces that our lines in a folder's `pre-commit` check, as shell words.
fn checked_workspaces(folder: &Path) -> BTreeSet<String> {
    let script = fs::read_to_string(folder.join("pre-commit")).unwrap_or_default();
    let workspace = |line: &str| {
        let (word, options) = line
            .strip_prefix("  precedent -C ")?
            .split_once(" check --")?;
        options.ends_with("|| exit 1").then(|| word.to_owned())
    };
    script.lines().filter_map(workspace).collect()
}

/// Husky 9 writes the folder `_` anew at each install. Its hooks run the scripts in the folder above.
fn husky_scripts(run_from: &Path) -> Option<&Path> {
    let above = run_from.parent().filter(|_| run_from.ends_with("_"))?;
    (above.ends_with(HUSKY) || run_from.join("h").is_file()).then_some(above)
}

fn reconcile(folder: &Path, wanted: &Wanted, dry_run: bool) -> Result<Vec<Outcome>> {
    if !folder.exists() && (dry_run || wanted.is_empty()) {
        let created = |path: &String| Outcome {
            path: path.clone(),
            action: Action::Create,
            reason: None,
        };
        return Ok(wanted.keys().map(created).collect());
    }
    fs::create_dir_all(folder)?;
    let installation = Installation::open(&dunce::canonicalize(folder)?, STATE)?;
    installation.reconcile(&Choices::default(), wanted, dry_run)
}
