//! Git's own hooks, which belong to one clone and so have a receipt of their own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::installation::{Action, Installation, Outcome};
use super::parts::{self, Choices, Wanted};
use crate::files::{Git, paths};

/// Where the receipt and backups are kept, from the hooks' folder.
const STATE: &str = "precedent.d";

/// The folder from which git runs this repository's hooks.
pub(crate) struct GitHooks {
    pub folder: PathBuf,
    root: PathBuf,
    /// The root, from the top of the repository.
    workspace: String,
}

impl GitHooks {
    pub(crate) fn of(root: &Path) -> Result<Self> {
        let git = Git::discover(root).context("`--git-hooks` needs a git repository")?;
        let output = git.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
        let folder = PathBuf::from(String::from_utf8(output)?.trim_end());
        ensure!(
            [git.top(), git.common_dir()]
                .iter()
                .any(|inside| paths::relative(inside, &folder).is_some()),
            "git runs hooks from {}, outside this repository; call `precedent check` there yourself",
            folder.display()
        );
        let workspace = paths::relative(git.top(), root).filter(|path| !path.is_empty());
        Ok(Self {
            folder,
            root: root.to_owned(),
            workspace: workspace.unwrap_or_else(|| ".".to_owned()),
        })
    }

    pub(crate) fn installed(root: &Path) -> Option<Self> {
        Self::of(root)
            .ok()
            .filter(|hooks| hooks.folder.join(STATE).exists())
    }

    pub(crate) fn reconcile(&self, is_wanted: bool, dry_run: bool) -> Result<Vec<Outcome>> {
        let wanted = if is_wanted {
            parts::for_git(&shlex::try_quote(&self.workspace)?)
        } else {
            Wanted::new()
        };
        let mut outcomes = if dry_run && !self.folder.exists() {
            wanted
                .into_keys()
                .map(|path| Outcome {
                    path,
                    action: Action::Create,
                    reason: None,
                })
                .collect()
        } else {
            std::fs::create_dir_all(&self.folder)?;
            Installation::open(&dunce::canonicalize(&self.folder)?, STATE)?.reconcile(
                &Choices::default(),
                &wanted,
                dry_run,
            )?
        };
        for outcome in &mut outcomes {
            let location = self.folder.join(&outcome.path);
            outcome.path = paths::relative(&self.root, &location)
                .unwrap_or_else(|| location.display().to_string());
        }
        Ok(outcomes)
    }
}
