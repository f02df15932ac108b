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

use super::repository::Repository;
use crate::workspace::{find_root, is_marked_root};

/// Starts what runs beside a repository, for as long as the value that it returns is kept.
pub(super) type Start<'a> = &'a dyn Fn(&Arc<Repository>) -> Box<dyn Any + Send>;

/// A file or folder of a workspace.
#[derive(Clone)]
pub(super) struct Located {
    pub repository: Arc<Repository>,
    pub path: Arc<str>,
}

impl Located {
    pub(crate) fn root_of(repository: Arc<Repository>) -> Self {
        Self {
            repository,
            path: "".into(),
        }
    }
}

#[derive(Default)]
pub(super) struct Session {
    folders: Vec<PathBuf>,
    repositories: Vec<(Arc<Repository>, Box<dyn Any + Send>)>,
    files: HashMap<Uri, OpenFile>,
}

enum OpenFile {
    Served(Located),
    /// Outside every workspace, with what it takes to serve it should its folder be added.
    Stray {
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    },
}

impl Session {
    pub(crate) fn repositories(&self) -> Vec<Arc<Repository>> {
        self.repositories
            .iter()
            .map(|(repository, _)| repository.clone())
            .collect()
    }

    pub(crate) fn add_folder(&mut self, uri: &Uri, start: Start) -> Result<()> {
        let Some(folder) = file_path(uri) else {
            return Ok(());
        };
        self.open_repository(&find_root(&folder)?, &folder, start)?;
        self.folders.push(folder);
        let strays: Vec<_> = self
            .files
            .extract_if(|_, file| matches!(file, OpenFile::Stray { .. }))
            .collect();
        for (uri, file) in strays {
            if let OpenFile::Stray { version, changes } = file {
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
        let is_needed = |repository: &Repository| {
            let needs = |folder: &PathBuf| {
                find_root(folder).is_ok_and(|root| root == repository.root())
                    || holds(folder, repository.root())
            };
            folders.iter().any(needs)
        };
        for file in self.files.values_mut() {
            if let OpenFile::Served(Located { repository, path }) = file
                && !is_needed(repository)
            {
                let text = repository.workspace.buffer_text(path).unwrap_or_default();
                *file = OpenFile::Stray {
                    version: repository.version(path).unwrap_or_default(),
                    changes: vec![whole(text)],
                };
            }
        }
        self.repositories
            .retain(|(repository, _)| is_needed(repository));
    }

    pub(crate) fn open(
        &mut self,
        uri: Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        start: Start,
    ) -> Result<()> {
        let Some(file) = file_path(&uri) else {
            return Ok(());
        };
        if let Some(root) = self.own_root(&file) {
            self.open_repository(&root, &file, start)?;
        }
        let stray = OpenFile::Stray {
            version,
            changes: Vec::new(),
        };
        self.files.insert(
            uri.clone(),
            self.deepest(&file).map_or(stray, OpenFile::Served),
        );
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
                return file
                    .repository
                    .edit(&file.path, uri, new_version, &new_changes);
            }
            Some(OpenFile::Stray { version, changes }) => {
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
            file.repository.close(&file.path);
        }
    }

    pub(crate) fn locate(&self, uri: &Uri) -> Option<Located> {
        match self.files.get(uri) {
            Some(OpenFile::Served(file)) => Some(file.clone()),
            Some(OpenFile::Stray { .. }) => None,
            None => self.deepest(&file_path(uri)?),
        }
    }

    /// Where a command applies: at `uri`, or with none at the root of the only workspace.
    pub(crate) fn require(&self, uri: Option<&Uri>) -> Result<Located> {
        match (uri, &self.repositories[..]) {
            (Some(uri), _) => self.locate(uri).with_context(|| {
                format!(
                    "{} is outside the open folders",
                    uri.path().decode().to_string_lossy()
                )
            }),
            (None, [(only, _)]) => Ok(Located::root_of(only.clone())),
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

    fn deepest(&self, file: &Path) -> Option<Located> {
        let locate = |(repository, _): &(Arc<Repository>, _)| {
            Some(Located {
                path: repository.path_of(file)?,
                repository: repository.clone(),
            })
        };
        self.repositories
            .iter()
            .filter_map(locate)
            .min_by_key(|it| it.path.len())
    }

    fn open_repository(&mut self, root: &Path, seen: &Path, start: Start) -> Result<()> {
        if self
            .repositories
            .iter()
            .all(|(repository, _)| repository.root() != root)
        {
            let repository = Arc::new(Repository::open(root, seen)?);
            self.repositories
                .push((repository.clone(), start(&repository)));
        }
        Ok(())
    }
}

/// The change that gives a buffer this text.
pub(super) fn whole(text: String) -> TextDocumentContentChangeEvent {
    TextDocumentContentChangeEvent {
        range: None,
        range_length: None,
        text,
    }
}

/// `None` for what is no file, such as the old side of a diff.
fn file_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path()
        .filter(|_| uri.scheme().as_str() == "file")
        .map(Into::into)
}

fn holds(folder: &Path, root: &Path) -> bool {
    dunce::canonicalize(folder).is_ok_and(|folder| root.starts_with(folder))
}
