//! Which workspace each folder and open file of the editor belongs to.
//!
//! A repository inside a folder, such as a worktree, gets its own workspace when one of its files is
//! opened. A file outside every folder gets none: a jump into a library must not index the library.

use std::any::Any;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, Uri};

use super::open_workspace::OpenWorkspace;
use super::uris::file_path;
use crate::workspace::{enclosing_roots, find_root, is_marked_root};

/// Starts what runs beside a workspace, for as long as the value that it returns is kept.
pub(super) type StartTasks<'a> = &'a dyn Fn(&Arc<OpenWorkspace>) -> Box<dyn Any + Send>;

/// A file or folder of a workspace.
#[derive(Clone)]
pub(super) struct WorkspacePath {
    pub workspace: Arc<OpenWorkspace>,
    pub path: Arc<str>,
}

impl WorkspacePath {
    pub(crate) fn root_of(workspace: Arc<OpenWorkspace>) -> Self {
        Self {
            workspace,
            path: "".into(),
        }
    }
}

#[derive(Default)]
pub(super) struct Session {
    folders: Vec<PathBuf>,
    workspaces: Vec<(Arc<OpenWorkspace>, Box<dyn Any + Send>)>,
    files: HashMap<Uri, OpenFile>,
    /// An open file of a nested workspace as those around it know it, since their rules hold there too.
    enclosing: HashMap<Uri, Vec<WorkspacePath>>,
}

enum OpenFile {
    Served(WorkspacePath),
    /// In no workspace. Its text is kept in case its folder is added later.
    Outside {
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    },
}

impl Session {
    pub(crate) fn workspaces(&self) -> Vec<Arc<OpenWorkspace>> {
        self.workspaces
            .iter()
            .map(|(workspace, _)| workspace.clone())
            .collect()
    }

    pub(crate) fn add_folder(&mut self, uri: &Uri, start: StartTasks) -> Result<()> {
        let Some(folder) = file_path(uri) else {
            return Ok(());
        };
        self.open_workspace(&find_root(&folder)?, &folder, start)?;
        self.folders.push(folder);
        let outside: Vec<_> = self
            .files
            .extract_if(|_, file| matches!(file, OpenFile::Outside { .. }))
            .collect();
        for (uri, file) in outside {
            if let OpenFile::Outside { version, changes } = file {
                self.open(uri, version, changes, start)?;
            }
        }
        Ok(())
    }

    /// Closes the workspaces that no other folder needs.
    pub(crate) fn remove_folder(&mut self, uri: &Uri) {
        let removed = file_path(uri);
        self.folders
            .retain(|folder| Some(folder) != removed.as_ref());
        let folders = &self.folders;
        let is_needed = |workspace: &OpenWorkspace| {
            let needs = |folder: &PathBuf| {
                find_root(folder).is_ok_and(|root| root == workspace.root())
                    || holds(folder, workspace.root())
            };
            folders.iter().any(needs)
        };
        for file in self.files.values_mut() {
            if let OpenFile::Served(WorkspacePath { workspace, path }) = file
                && !is_needed(workspace)
            {
                let text = workspace.live.buffer_text(path).unwrap_or_default();
                *file = OpenFile::Outside {
                    version: workspace.version(path).unwrap_or_default(),
                    changes: vec![whole_text(text)],
                };
            }
        }
        for files in self.enclosing.values_mut() {
            files.retain(|it| is_needed(&it.workspace));
        }
        self.workspaces
            .retain(|(workspace, _)| is_needed(workspace));
    }

    pub(crate) fn open(
        &mut self,
        uri: Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        start: StartTasks,
    ) -> Result<()> {
        let Some(file) = file_path(&uri) else {
            return Ok(());
        };
        if let Some(root) = self.own_root(&file) {
            self.open_workspace(&root, &file, start)?;
        }
        let outside = OpenFile::Outside {
            version,
            changes: Vec::new(),
        };
        self.files.insert(
            uri.clone(),
            self.deepest(&file).map_or(outside, OpenFile::Served),
        );
        self.enclosing.insert(uri.clone(), self.around(&file));
        self.change(&uri, version, changes)
    }

    pub(crate) fn change(
        &mut self,
        uri: &Uri,
        new_version: i32,
        new_changes: Vec<TextDocumentContentChangeEvent>,
    ) -> Result<()> {
        match self.files.get_mut(uri) {
            Some(OpenFile::Served(file)) => {
                let files = self
                    .enclosing
                    .get(uri)
                    .into_iter()
                    .flatten()
                    .chain([&*file]);
                let edits =
                    files.map(|it| it.workspace.edit(&it.path, uri, new_version, &new_changes));
                // Each workspace gets the edit, even if one before it fails.
                return Vec::from_iter(edits).into_iter().collect();
            }
            Some(OpenFile::Outside { version, changes }) => {
                *version = new_version;
                if new_changes.iter().any(|change| change.range.is_none()) {
                    changes.clear();
                }
                changes.extend(new_changes);
            }
            None => {}
        }
        Ok(())
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        if let Some(OpenFile::Served(file)) = self.files.remove(uri) {
            for file in self
                .enclosing
                .remove(uri)
                .into_iter()
                .flatten()
                .chain([file])
            {
                file.workspace.close(&file.path);
            }
        }
    }

    pub(crate) fn save(&self, uri: &Uri) {
        let enclosing = self.enclosing.get(uri).into_iter().flatten().cloned();
        for file in enclosing.chain(self.locate(uri)) {
            file.workspace.live.save_buffer(&file.path);
        }
    }

    pub(crate) fn locate(&self, uri: &Uri) -> Option<WorkspacePath> {
        match self.files.get(uri) {
            Some(OpenFile::Served(file)) => Some(file.clone()),
            Some(OpenFile::Outside { .. }) => None,
            None => self.deepest(&file_path(uri)?),
        }
    }

    /// Where a command applies: at `uri`, or with none at the root of the only workspace.
    pub(crate) fn require(&self, uri: Option<&Uri>) -> Result<WorkspacePath> {
        match (uri, &self.workspaces[..]) {
            (Some(uri), _) => self.locate(uri).with_context(|| {
                format!(
                    "{} is outside the open folders",
                    uri.path().decode().to_string_lossy()
                )
            }),
            (None, [(only, _)]) => Ok(WorkspacePath::root_of(only.clone())),
            (None, _) => {
                anyhow::bail!("open a file of the repository that you mean, then try again")
            }
        }
    }

    /// The root of the repository around a file, if that may have a workspace of its own.
    fn own_root(&self, file: &Path) -> Option<PathBuf> {
        let root = find_root(file.ancestors().skip(1).find(|above| above.is_dir())?).ok()?;
        let is_wanted =
            self.folders.is_empty() || self.folders.iter().any(|folder| holds(folder, &root));
        (is_marked_root(&root) && is_wanted).then_some(root)
    }

    fn deepest(&self, file: &Path) -> Option<WorkspacePath> {
        let locate = |(workspace, _): &(Arc<OpenWorkspace>, _)| {
            Some(WorkspacePath {
                path: workspace.path_of(file)?,
                workspace: workspace.clone(),
            })
        };
        self.workspaces
            .iter()
            .filter_map(locate)
            .min_by_key(|it| it.path.len())
    }

    /// A file in each open workspace that encloses its own.
    fn around(&self, file: &Path) -> Vec<WorkspacePath> {
        let own = self.deepest(file);
        let roots = own.map_or_else(Vec::new, |it| enclosing_roots(it.workspace.root()));
        let outer = self.workspaces().into_iter();
        (outer.filter(|it| roots.iter().any(|root| root == it.root())))
            .filter_map(|workspace| {
                Some(WorkspacePath {
                    path: workspace.path_of(file)?,
                    workspace,
                })
            })
            .collect()
    }

    fn open_workspace(&mut self, root: &Path, seen: &Path, start: StartTasks) -> Result<()> {
        if self
            .workspaces
            .iter()
            .all(|(workspace, _)| workspace.root() != root)
        {
            let workspace = Arc::new(OpenWorkspace::open(root, seen)?);
            self.workspaces.push((workspace.clone(), start(&workspace)));
        }
        Ok(())
    }
}

/// The change that gives a buffer this text.
pub(super) fn whole_text(text: String) -> TextDocumentContentChangeEvent {
    TextDocumentContentChangeEvent {
        range: None,
        range_length: None,
        text,
    }
}

fn holds(folder: &Path, root: &Path) -> bool {
    dunce::canonicalize(folder).is_ok_and(|folder| root.starts_with(folder))
}
