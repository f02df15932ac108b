//! Runs `git`, read-only, on a repository that is not trusted.
//!
//! Git takes no optional lock, fetches nothing, and starts no pager, external diff or file-system
//! monitor. What a user typed reaches it only through [`Git::resolve`], on standard input; every
//! other call takes object ids. Paths are relative to the workspace root, which may lie below the
//! top of the repository.

mod changes;
mod log;
mod objects;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::Stamp;

pub(crate) use changes::{Change, Side};
pub(crate) use log::Commit;
pub(crate) use objects::{BlobId, CommitId, ObjectId};

const SAFE_OPTIONS: [&str; 3] = ["--no-pager", "--no-optional-locks", "--literal-pathspecs"];
const SAFE_CONFIG: [&str; 9] = [
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "protocol.allow=never",
    "safe.bareRepository=explicit",
];

/// The repository that holds a workspace.
pub struct Git {
    root: PathBuf,
    top: PathBuf,
    dir: PathBuf,
    common_dir: PathBuf,
    objects: Mutex<Option<objects::Reader>>,
}

impl Git {
    /// The repository at or above the canonical `root`. Starts no process.
    pub fn discover(root: &Path) -> Option<Self> {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        let follow = |base: &Path, file: &str| {
            let pointer = fs::read_to_string(base.join(file)).ok()?;
            dunce::canonicalize(base.join(pointer.trim().trim_start_matches("gitdir: "))).ok()
        };
        let dir = follow(top, ".git").unwrap_or_else(|| top.join(".git"));
        let common_dir = follow(&dir, "commondir").unwrap_or_else(|| dir.clone());
        Some(Self {
            root: root.to_owned(),
            top: top.to_owned(),
            dir,
            common_dir,
            objects: Mutex::new(None),
        })
    }

    /// The top folder of the work tree.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// This work tree's own git folder, which holds `HEAD` and `index`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The git folder that all work trees of the repository share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folders in which a file is written when `HEAD`, the staging area or the excludes change.
    pub fn state_folders(&self) -> Vec<PathBuf> {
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
    pub fn head(&self) -> Option<CommitId> {
        self.loose_head().or_else(|| self.resolve("HEAD").ok())
    }

    /// Whether a shallow clone's history stops at `commit`, which then seems to add every file.
    pub fn is_shallow_boundary(&self, commit: &CommitId) -> bool {
        let boundary = fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        boundary.lines().any(|line| line == commit.as_str())
    }

    /// The commit at which `HEAD` forked from `revision`.
    pub fn merge_base(&self, revision: &str) -> Result<CommitId> {
        let commit = self.resolve(revision)?;
        let base = self.run(["merge-base", "HEAD", commit.as_str()]).ok();
        base.and_then(|base| ObjectId::parse(String::from_utf8_lossy(&base).trim()))
            .with_context(|| {
                format!(
                    "HEAD and `{revision}` share no history here; in a shallow clone, run \
                 `git fetch --unshallow` (`fetch-depth: 0` in GitHub Actions)"
                )
            })
    }

    /// Changes whenever the staging area does.
    pub fn index_stamp(&self) -> Stamp {
        Stamp::of(&self.hook_index().unwrap_or_else(|| self.dir.join("index")))
    }

    /// The paths in the staging area, sorted.
    pub fn tracked_files(&self) -> Result<Vec<String>> {
        Ok(fields(&self.run(["ls-files", "-z"])?)
            .map(String::from)
            .collect())
    }

    /// The files that `commit` has at any depth in `folder`.
    pub fn files_under(&self, commit: &CommitId, folder: &str) -> Result<Vec<String>> {
        let rows = self.run([
            "ls-tree",
            "-r",
            "--name-only",
            "-z",
            commit.as_str(),
            "--",
            folder,
        ])?;
        Ok(fields(&rows).map(String::from).collect())
    }

    /// The blob of each regular file in the staging area.
    pub fn staged_files(&self) -> Result<BTreeMap<Arc<str>, BlobId>> {
        let parse = |row: &str| {
            let (details, path) = row.split_once('\t').filter(|_| row.starts_with("100"))?;
            Some((path.into(), details.split(' ').find_map(ObjectId::parse)?))
        };
        let rows = self.run(["ls-files", "--stage", "-z"])?;
        Ok(fields(&rows).filter_map(|row| parse(&row)).collect())
    }

    /// Stores `bytes` as git would if they were added at `path`: the one write made to a repository.
    pub fn hash_blob(&self, path: &str, bytes: &[u8]) -> Result<BlobId> {
        let id = self.run_with_input(
            ["hash-object", "-w", "--stdin", &format!("--path={path}")],
            bytes,
        )?;
        ObjectId::parse(String::from_utf8_lossy(&id).trim()).context("git gave no blob id")
    }

    /// The output of a read-only git command. Put `--` before paths, and pass no typed revision.
    pub fn run<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>> {
        self.run_with_input(args, &[])
    }

    fn run_with_input<'a>(
        &self,
        args: impl IntoIterator<Item = &'a str>,
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let mut child = self
            .command()
            .args(args)
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot run git")?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        })?;
        ensure!(
            output.status.success(),
            "git failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.stdout)
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(SAFE_OPTIONS);
        git.args(SAFE_CONFIG.iter().flat_map(|setting| ["-c", setting]));
        git.env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C");
        git.env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        if let Some(index) = self.hook_index() {
            git.env("GIT_INDEX_FILE", index);
        }
        git.stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        git
    }

    /// In a commit hook, git names the index that is about to be committed.
    fn hook_index(&self) -> Option<PathBuf> {
        let index = self.top.join(env::var_os("GIT_INDEX_FILE")?);
        index.starts_with(&self.dir).then_some(index)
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
