//! Reads a repository that is not trusted, by running `git`.
//!
//! What a user typed reaches git only through [`Git::resolve`], on standard input; every other call
//! takes object ids. Paths are relative to the workspace root, which may lie below the top of the
//! repository.

mod ancestry;
mod blame;
mod changes;
mod fetch;
mod history;
mod index;
mod lfs;
mod log;
mod objects;
mod patch;
mod process;
mod refs;
mod settings;
mod submodules;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::{Stamp, paths};

pub(crate) use changes::{Change, Side};
pub(crate) use fetch::{ADVICE as FETCH_ADVICE, allow_fetching};
pub(crate) use history::{BlobChange, Step};
pub(crate) use index::Blobs;
pub(crate) use lfs::{ATTRIBUTES_FILE, is_pointer as is_lfs_pointer};
pub(crate) use log::Commit;
pub(crate) use objects::{BlobId, CommitId, ObjectId};
pub(crate) use patch::binary_patch;
pub(crate) use refs::ReflogEntry;
pub(crate) use submodules::{Gitlinks, OtherCheckout};

/// The repository that holds a workspace.
pub(crate) struct Git {
    root: PathBuf,
    top: PathBuf,
    /// The path of `root` from `top`.
    prefix: String,
    /// This work tree's own git folder, which holds `HEAD` and `index`.
    dir: PathBuf,
    common_dir: PathBuf,
    settings: OnceLock<settings::Settings>,
    /// A long-lived `git cat-file`.
    objects: Mutex<Option<process::Process>>,
    folders: Mutex<objects::Folders>,
    tree_differ: Mutex<Option<process::Process>>,
    /// The files outside a sparse checkout, with the stamp of the index that listed them.
    sparse: Mutex<(Stamp, Arc<Blobs>)>,
    fetches: Mutex<fetch::Fetches>,
    lfs: lfs::Lfs,
    checkouts: submodules::Checkouts,
}

impl Git {
    /// The repository at or above the canonical `root`. Starts no process.
    pub(crate) fn discover(root: &Path) -> Option<Self> {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        let follow = |base: &Path, file: &str| {
            let pointer = fs::read_to_string(base.join(file)).ok()?;
            dunce::canonicalize(base.join(pointer.trim().trim_start_matches("gitdir: "))).ok()
        };
        let dir = follow(top, ".git").or_else(|| dunce::canonicalize(top.join(".git")).ok())?;
        let common_dir = follow(&dir, "commondir").unwrap_or_else(|| dir.clone());
        Some(Self {
            root: root.to_owned(),
            top: top.to_owned(),
            prefix: paths::relative(top, root)?,
            dir,
            common_dir,
            settings: OnceLock::new(),
            objects: Mutex::default(),
            folders: Mutex::default(),
            tree_differ: Mutex::default(),
            sparse: Mutex::default(),
            fetches: Mutex::default(),
            lfs: lfs::Lfs::default(),
            checkouts: submodules::Checkouts::default(),
        })
    }

    /// The top folder of the work tree.
    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    /// The git folder that all work trees of the repository share.
    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folders in which a file is written when `HEAD`, the staging area or the excludes change.
    pub(crate) fn state_folders(&self) -> Vec<PathBuf> {
        let branches = ignore::WalkBuilder::new(self.common_dir.join("refs/heads"))
            .standard_filters(false)
            .build();
        let branches = branches.flatten().map(ignore::DirEntry::into_path);
        let tops = [&self.dir, &self.common_dir]
            .into_iter()
            .flat_map(|dir| [dir.clone(), dir.join("reftable"), dir.join("info")]);
        tops.chain(branches)
            .filter(|folder| folder.is_dir())
            .collect()
    }

    /// The commit that is checked out now; `None` before the first commit.
    pub(crate) fn head(&self) -> Option<CommitId> {
        self.loose_head().or_else(|| self.resolve("HEAD").ok())
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// Whether a shallow clone's history stops at `commit`, which then seems to add every file.
    pub(crate) fn is_shallow_boundary(&self, commit: &CommitId) -> bool {
        (self.shallow_boundary().lines()).any(|line| line == commit.as_str())
    }

    /// The commits at which a shallow clone stops, one to a line.
    pub(crate) fn shallow_boundary(&self) -> String {
        fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default()
    }

    /// The regular files that `commit` has at any depth in `folder`: no link and no submodule.
    pub(crate) fn files_under(&self, commit: &CommitId, folder: &str) -> Result<Blobs> {
        let folder = format!("./{folder}");
        let rows = self.run(["ls-tree", "-r", "-z", commit.as_str(), "--", &folder])?;
        let file = |row: &str| {
            let (details, path) = row.strip_prefix("100")?.split_once('\t')?;
            Some((path.into(), ObjectId::parse(details.rsplit(' ').next()?)?))
        };
        Ok(fields(&rows).filter_map(|row| file(&row)).collect())
    }

    /// Stores `bytes` as git would if they were added at `path`, but through no filter program.
    pub(crate) fn hash_blob(&self, path: &str, bytes: &[u8]) -> Result<BlobId> {
        let id = self.run_with_input(
            ["hash-object", "-w", "--stdin", &format!("--path={path}")],
            bytes,
        )?;
        ObjectId::parse(String::from_utf8_lossy(&id).trim()).context("git gave no blob id")
    }

    /// Spares a process in the usual case, where the branch is a file of its own.
    fn loose_head(&self) -> Option<CommitId> {
        let head = fs::read_to_string(self.dir.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: ") {
            Some(branch) => ObjectId::parse(
                fs::read_to_string(self.common_dir.join(branch))
                    .ok()?
                    .trim(),
            ),
            None => ObjectId::parse(head.trim()),
        }
    }
}

/// The fields of output made with `-z`.
fn fields(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
        .map(String::from_utf8_lossy)
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
