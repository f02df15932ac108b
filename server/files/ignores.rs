//! Decides which files and folders are not part of the project.
//!
//! Some are *barred*, by the config or as someone else's. Others are *ignored* by git's rules, which
//! as in git do not hold for a file that is tracked.

use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::git::{ATTRIBUTES_FILE, Blobs};
use super::{Disk, Git, NOTE_LIMIT, ReadError, Stamp, paths};

const RULES_FILE: &str = ".gitignore";
/// Never the project's own, even where nobody has written a `.gitignore`.
const NEVER: [&str; 7] = [
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".env",
    "node_modules",
    "__pycache__",
];
/// Entries that mark their folder as a checkout, a workspace, a virtual environment or a cache.
const FOREIGN_MARKERS: [&str; 4] = [".git", ".precedent", "pyvenv.cfg", "CACHEDIR.TAG"];

/// Git's ignore rules, plus the `exclude` patterns of the config. Each rule file is read once.
pub(crate) struct Ignores {
    root: PathBuf,
    git: Option<Arc<Git>>,
    exclude: Vec<String>,
    /// The nested workspaces whose files are listed all the same.
    entered: Vec<Arc<str>>,
    excluded: OnceLock<Gitignore>,
    by_folder: Mutex<FxHashMap<String, Rules>>,
    /// Sorted. Git is asked only once a rule has matched something.
    tracked: OnceLock<Vec<String>>,
    sparse: OnceLock<Arc<Blobs>>,
    /// Why git's index could not be read.
    failure: OnceLock<String>,
}

/// The rule files in force in one folder, the nearest last.
pub(super) type Rules = Arc<[Arc<RuleFile>]>;

pub(super) struct RuleFile {
    patterns: Vec<Pattern>,
    /// Makes a workspace path relative to the file's folder: drop these bytes, then add the prefix.
    strip: usize,
    prefix: String,
}

impl Ignores {
    /// `exclude` holds further patterns in `.gitignore` syntax.
    pub(crate) fn new(root: &Path, git: Option<Arc<Git>>, exclude: &[String]) -> Self {
        Self {
            root: root.to_owned(),
            git,
            exclude: exclude.to_vec(),
            entered: Vec::new(),
            excluded: OnceLock::new(),
            by_folder: Mutex::default(),
            tracked: OnceLock::new(),
            sparse: OnceLock::new(),
            failure: OnceLock::new(),
        }
    }

    pub(crate) fn entering(self, entered: Vec<Arc<str>>) -> Self {
        Self { entered, ..self }
    }

    pub(crate) fn entered(&self) -> &[Arc<str>] {
        &self.entered
    }

    /// Whether a walk from the root would leave out the file at `path`.
    pub(crate) fn hides(&self, path: &str) -> bool {
        let is_ignored =
            || self.rules_match(&self.rules_in(paths::parent(path), true), path, false);
        self.bars(path) || (is_ignored() && !self.is_tracked(path, false))
    }

    /// Whether the file at `path` is left out even if git tracks it.
    pub(crate) fn bars(&self, path: &str) -> bool {
        self.bars_folder(paths::parent(path)) || self.bars_entry(path, false)
    }

    /// Whether everything in `folder` is barred.
    pub(super) fn bars_folder(&self, folder: &str) -> bool {
        let is_foreign = |folder: &str| {
            let holds = |marker: &&str| {
                let marker = paths::child(folder, marker);
                self.root.join(&marker).exists() || self.sparse_within(&marker).next().is_some()
            };
            FOREIGN_MARKERS
                .into_iter()
                .filter(holds)
                .any(|marker| self.marks_foreign(folder, marker))
        };
        let folders = std::iter::once(folder).chain(paths::folders_above(folder));
        folders
            .filter(|folder| !folder.is_empty())
            .any(|folder| self.bars_entry(folder, true) || is_foreign(folder))
    }

    /// Whether the config leaves out the file at `path`, which unlike git's rules holds for notes too.
    pub(crate) fn excludes(&self, path: &str) -> bool {
        !Path::new(path).has_root()
            && self
                .excluded()
                .matched_path_or_any_parents(path, false)
                .is_ignore()
    }

    /// The start of `path` that would mark its folder as someone else's, such as `env/pyvenv.cfg`.
    pub(crate) fn marker_in(path: &str) -> Option<&str> {
        let ends = path
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([path.len()]);
        let mut starts = ends.skip(1).map(|end| &path[..end]);
        starts.find(|start| FOREIGN_MARKERS.contains(&paths::file_name(start)))
    }

    /// Whether an entry of this name can change which files around it are read, or how.
    pub(crate) fn affects_neighbours(name: &str) -> bool {
        name == RULES_FILE || name == ATTRIBUTES_FILE || FOREIGN_MARKERS.contains(&name)
    }

    pub(crate) fn git(&self) -> Option<&Arc<Git>> {
        self.git.as_ref()
    }

    /// Why git's index could not be read, if it was needed.
    pub(super) fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    /// The files that a sparse checkout keeps off the disk.
    pub(super) fn sparse(&self) -> &Blobs {
        self.sparse.get_or_init(|| self.ask_git(Git::sparse_files))
    }

    /// Those of [`Self::sparse`] that are the file `scope`, or lie in that folder.
    pub(super) fn sparse_within<'a>(
        &'a self,
        scope: &'a str,
    ) -> impl Iterator<Item = &'a Arc<str>> {
        let from = (Bound::Included(scope), Bound::Unbounded);
        let paths = self.sparse().range::<str, _>(from).map(|(path, _)| path);
        paths
            .take_while(move |path| path.starts_with(scope))
            .filter(move |path| paths::is_within(path, scope))
    }

    /// The content of a file that a sparse checkout keeps off the disk.
    pub(super) fn read_sparse(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        let found = self.git.as_ref().zip(self.sparse().get(path));
        let (git, blob) = found.ok_or(ReadError::NotFound)?;
        git.sparse_file(path, blob, limit)
    }

    pub(super) fn ignores_case(&self) -> bool {
        (self.git.as_ref()).is_some_and(|git| git.settings().ignores_case)
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn exclude(&self) -> &[String] {
        &self.exclude
    }

    /// The rules for the entries of `folder`. Whoever has listed it knows if it `may_have_own`.
    pub(super) fn rules_in(&self, folder: &str, may_have_own: bool) -> Rules {
        if let Some(known) = self.by_folder.lock().get(folder) {
            return known.clone();
        }
        let mut rules = if folder.is_empty() {
            self.outer_rules()
        } else {
            self.rules_in(paths::parent(folder), true)
        };
        // No rule takes back what is in an ignored folder.
        let is_ignored = !folder.is_empty() && self.rules_match(&rules, folder, true);
        if is_ignored {
            rules = Arc::new([Arc::new(RuleFile {
                patterns: parse_patterns(b"*"),
                strip: 0,
                prefix: String::new(),
            })]);
        }
        let patterns = (!is_ignored).then(|| self.own_patterns(folder, may_have_own));
        if let Some(patterns) = patterns.flatten() {
            let own = RuleFile {
                patterns,
                strip: paths::child(folder, "").len(),
                prefix: String::new(),
            };
            rules = rules.iter().cloned().chain([Arc::new(own)]).collect();
        }
        self.by_folder
            .lock()
            .insert(folder.to_owned(), rules.clone());
        rules
    }

    /// Whether `path` itself is barred, whatever the folders above it are.
    pub(super) fn bars_entry(&self, path: &str, is_folder: bool) -> bool {
        NEVER.contains(&paths::file_name(path))
            || path.ends_with(".min.js")
            || self.excluded().matched(path, is_folder).is_ignore()
    }

    /// Whether git tracks the file, or any file in the folder.
    pub(super) fn is_tracked(&self, path: &str, is_folder: bool) -> bool {
        let tracked = self
            .tracked
            .get_or_init(|| self.ask_git(Git::tracked_files));
        let wanted = if is_folder {
            paths::child(path, "")
        } else {
            path.to_owned()
        };
        let next = tracked.get(tracked.partition_point(|file| *file < wanted));
        next.is_some_and(|file| *file == wanted || (is_folder && file.starts_with(&wanted)))
    }

    /// Whether holding the entry `name` makes `folder` someone else's.
    pub(super) fn marks_foreign(&self, folder: &str, name: &str) -> bool {
        // A plain folder of repositories is opened for the sake of those repositories.
        let is_member = || self.git.is_none() && self.root.join(folder).join(".git").is_dir();
        let is_entered = || name == ".precedent" && self.entered.iter().any(|it| **it == *folder);
        !folder.is_empty() && FOREIGN_MARKERS.contains(&name) && !is_member() && !is_entered()
    }

    /// Whether git's rules match `path`, given the `rules` of its folder.
    pub(super) fn rules_match(&self, rules: &Rules, path: &str, is_folder: bool) -> bool {
        let case = if self.ignores_case() {
            Case::Fold
        } else {
            Case::Sensitive
        };
        let verdict = |file: &Arc<RuleFile>| {
            let path = [&file.prefix, &path[file.strip..]].concat();
            let name_start = path.rfind('/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let last = file.patterns.iter().rfind(|pattern| {
                let path = path.as_str().into();
                pattern.matches_repo_relative_path(path, name_start, Some(is_folder), case, mode)
            });
            last.map(|pattern| !pattern.is_negative())
        };
        rules.iter().rev().find_map(verdict).unwrap_or(false)
    }

    /// The stamps of the rule files that a walk does not come across.
    pub(super) fn unwalked_rule_stamps(&self) -> Vec<Stamp> {
        let outer = self.outer_rule_files().into_iter();
        let sparse = self.sparse().iter();
        let sparse = sparse.filter(|(path, _)| paths::file_name(path) == RULES_FILE);
        (outer.map(|(file, _)| Stamp::of(&file)))
            .chain(sparse.map(|(_, blob)| Stamp::of_id(blob.as_str())))
            .collect()
    }

    /// An empty answer without git. If git fails, that is kept for [`Self::failure`].
    fn ask_git<T: Default>(&self, ask: fn(&Git) -> anyhow::Result<T>) -> T {
        let git = self.git.as_ref().filter(|git| git.settings().is_usable);
        git.map_or_else(|| Ok(T::default()), |git| ask(git))
            .unwrap_or_else(|error| {
                self.failure.get_or_init(|| format!("{error:#}"));
                T::default()
            })
    }

    fn own_patterns(&self, folder: &str, may_be_on_disk: bool) -> Option<Vec<Pattern>> {
        let path = paths::child(folder, RULES_FILE);
        let location = self.root.join(&path);
        // Like git, read no `.gitignore` through a symlink, and pass over one that cannot be read.
        let is_plain = || paths::safe_join(&self.root, &path).is_ok_and(|real| real == location);
        let on_disk =
            (may_be_on_disk && is_plain()).then(|| Disk::read_file(&location, NOTE_LIMIT));
        let bytes =
            (on_disk.and_then(Result::ok)).or_else(|| self.read_sparse(&path, NOTE_LIMIT).ok());
        Some(parse_patterns(&bytes?))
    }

    /// The rule files from outside the root, the nearest last, each with the folder it speaks of.
    fn outer_rule_files(&self) -> Vec<(PathBuf, &Path)> {
        let top = self.git.as_ref().map_or(&*self.root, |git| git.top());
        let above = self
            .root
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(top));
        let mut files: Vec<_> = above
            .map(|folder| (folder.join(RULES_FILE), folder))
            .collect();
        let own = self
            .git
            .as_ref()
            .map(|git| git.common_dir().join("info/exclude"));
        let named = (self.git.as_ref()).and_then(|git| git.settings().excludes_file.clone());
        // The user's own files may well be links.
        let users = own
            .into_iter()
            .chain(named.or_else(gitconfig_excludes_path));
        files.extend(users.filter_map(|file| Some((dunce::canonicalize(file).ok()?, top))));
        files.reverse();
        files
    }

    fn excluded(&self) -> &Gitignore {
        // The config was refused if one of its patterns does not parse.
        self.excluded.get_or_init(|| {
            let mut patterns = GitignoreBuilder::new(".");
            for line in &self.exclude {
                patterns.add_line(None, line).ok();
            }
            patterns.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }

    fn outer_rules(&self) -> Rules {
        let read = |(file, folder): (PathBuf, &Path)| {
            let prefix = paths::child(&paths::relative(folder, &self.root)?, "");
            Some(Arc::new(RuleFile {
                patterns: parse_patterns(&Disk::read_file(&file, NOTE_LIMIT).ok()?),
                strip: 0,
                prefix,
            }))
        };
        self.outer_rule_files()
            .into_iter()
            .filter_map(read)
            .collect()
    }
}

fn parse_patterns(file: &[u8]) -> Vec<Pattern> {
    let lines = gix_ignore::parse(file, false);
    lines.map(|(pattern, ..)| pattern).collect()
}
