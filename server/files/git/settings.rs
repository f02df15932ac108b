//! What git's config says about a repository, and whether git can be used there at all.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::process::{failure, output_of};
use super::{Git, fields};
use crate::files::{Stamp, paths};

/// The first with `--config-env` and `rev-parse --path-format`.
const MINIMUM_VERSION: [u32; 2] = [2, 31];

#[derive(Default)]
pub(crate) struct Settings {
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
    pub(super) is_sparse: bool,
    /// The names of the clean and smudge filters.
    pub(super) filters: BTreeSet<String>,
    /// The remote that a partial clone fetches from.
    pub(super) promisor: Option<String>,
    pub(super) is_treeless: bool,
    /// The address of `origin`, or else of the first remote.
    pub remote_url: Option<String>,
    /// False if git is not installed, or has a `problem`.
    pub is_usable: bool,
    problem: Option<String>,
    /// The config files, as they were when read.
    files: Vec<(PathBuf, Stamp)>,
}

impl Git {
    /// Git is asked once.
    pub(crate) fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| match self.read_settings() {
            Ok(settings) => settings,
            // Git is optional. Whatever needs it fails on its own.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Settings::default(),
            Err(error) => Settings {
                problem: Some(error.to_string()),
                ..Settings::default()
            },
        })
    }

    /// Why git cannot be used here: it refuses the repository, or is too old.
    pub(crate) fn problem(&self) -> Option<&str> {
        self.settings().problem.as_deref()
    }

    /// The end of the remote's address, as in `acme/shop`.
    pub(crate) fn remote_name(&self) -> Option<String> {
        let url = self.settings().remote_url.as_deref()?;
        let url = url.trim_end_matches(['/', '\\']).trim_end_matches(".git");
        let mut parts = url
            .rsplit(['/', '\\', ':'])
            .filter(|it| !matches!(*it, "" | "." | ".." | "_git"));
        let name = parts.next()?;
        // What stands before a lone name is a host, perhaps with a password.
        let owner = parts.next().filter(|it| !it.contains('@'));
        Some(paths::child(owner.unwrap_or_default(), name))
    }

    /// Whether the settings still hold. If not, discover the repository again.
    pub(crate) fn has_current_settings(&self) -> bool {
        let Settings {
            is_usable, files, ..
        } = self.settings();
        let is_same = |(file, stamp): &(PathBuf, Stamp)| Stamp::of(file).matches(*stamp);
        *is_usable && files.iter().all(is_same)
    }

    fn read_settings(&self) -> io::Result<Settings> {
        let listed = self.ask_git(&["config", "--list", "-z", "--show-scope", "--show-origin"])?;
        let rows: Vec<_> = fields(&listed).collect();
        let mut settings = Settings {
            is_usable: true,
            ..Settings::default()
        };
        let mut files = BTreeSet::from([self.dir.join("config.worktree")]);
        let mut has_local = false;
        for [scope, origin, entry] in rows.as_chunks::<3>().0 {
            has_local |= scope == "local";
            files.extend(origin.strip_prefix("file:").map(|file| self.top.join(file)));
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            settings.set(key, value);
        }
        if !has_local {
            // Git passes over the config of a repository that it refuses. This makes it say why.
            self.ask_git(&["rev-parse", "--git-dir"])?;
        }
        if let Some(file) = settings.excludes_file.take() {
            settings.excludes_file = Some(self.top.join(self.expanded(file)?));
        }
        let stamped = |file: PathBuf| (file.clone(), Stamp::of(&file));
        settings.files = files.into_iter().map(stamped).collect();
        Ok(settings)
    }

    /// Git knows best what `~user/` and `%(prefix)/` mean.
    fn expanded(&self, excludes_file: PathBuf) -> io::Result<PathBuf> {
        if !excludes_file.to_string_lossy().starts_with(['~', '%']) {
            return Ok(excludes_file);
        }
        let path = self.ask_git(&["config", "-z", "--type=path", "core.excludesFile"])?;
        Ok(Path::new(&*fields(&path).next().unwrap_or_default()).to_owned())
    }

    fn ask_git(&self, args: &[&str]) -> io::Result<Vec<u8>> {
        let Output {
            status,
            stdout,
            stderr,
        } = output_of(self.base_command(), args.iter().copied(), &[])?;
        if status.success() {
            return Ok(stdout);
        }
        // A git that is too old fails at once, on `--config-env`.
        let version = output_of(Command::new("git"), ["version"], &[])?.stdout;
        let problem = too_old(&String::from_utf8_lossy(&version));
        Err(io::Error::other(
            problem.unwrap_or_else(|| failure(&stderr)),
        ))
    }
}

impl Settings {
    fn set(&mut self, key: &str, value: &str) {
        let is_on = !["", "0", "false", "no", "off"].contains(&&*value.to_ascii_lowercase());
        let (section, rest) = key.split_once('.').unwrap_or_default();
        let (subsection, name) = rest.rsplit_once('.').unwrap_or(("", rest));
        match (section, subsection, name) {
            ("core", "", "excludesfile") => self.excludes_file = Some(value.into()),
            ("core", "", "ignorecase") => self.ignores_case = is_on,
            ("core", "", "sparsecheckout") => self.is_sparse = is_on,
            ("extensions", "", "partialclone") => self.promisor = Some(value.to_owned()),
            ("remote", remote, "promisor") if is_on => {
                self.promisor.get_or_insert_with(|| remote.to_owned());
            }
            ("remote", remote, "url") if remote == "origin" || self.remote_url.is_none() => {
                self.remote_url = Some(value.to_owned());
            }
            ("remote", _, "partialclonefilter") => self.is_treeless |= value.contains("tree:"),
            ("filter", filter, _) => drop(self.filters.insert(filter.to_owned())),
            _ => {}
        }
    }
}

/// The complaint about the output of `git version`, if there is one.
fn too_old(output: &str) -> Option<String> {
    let version = output.split_whitespace().nth(2)?;
    let mut numbers = version.split('.').map(str::parse::<u32>);
    let found = [numbers.next()?.ok()?, numbers.next()?.ok()?];
    let [major, minor] = MINIMUM_VERSION;
    (found < MINIMUM_VERSION)
        .then(|| format!("git {version} is too old; install git {major}.{minor} or later"))
}
