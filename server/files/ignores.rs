//! Decides which files and folders are not part of the project.
//!
//! Some are *barred*, by the config or as someone else's. Others are *ignored* by git's rules, which
//! as in git do not hold for a file that is tracked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Disk, Git, NOTE_LIMIT, Text, paths};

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
pub struct Ignores {
    root: PathBuf,
    git: Option<Arc<Git>>,
    exclude: Vec<String>,
    excluded: OnceLock<Gitignore>,
    by_folder: Mutex<FxHashMap<String, Rules>>,
    /// Sorted. Git is asked only once a rule has matched something.
    tracked: OnceLock<Vec<String>>,
}

/// The rule files in force in one folder, the nearest last.
pub(super) type Rules = Arc<[Arc<RuleFile>]>;

pub(super) struct RuleFile {
    patterns: Gitignore,
    /// Makes a workspace path relative to the file's folder: drop these bytes, then add the prefix.
    strip: usize,
    prefix: String,
}

impl Ignores {
    /// `exclude` holds further patterns in `.gitignore` syntax.
    pub fn new(root: &Path, git: Option<Arc<Git>>, exclude: &[String]) -> Self {
        Self {
            root: root.to_owned(),
            git,
            exclude: exclude.to_vec(),
            excluded: OnceLock::new(),
            by_folder: Mutex::default(),
            tracked: OnceLock::new(),
        }
    }

    /// Whether a walk from the root would leave out the file at `path`.
    pub fn hides(&self, path: &str) -> bool {
        let is_ignored = || rules_match(&self.rules_in(paths::parent(path), true), path, false);
        self.bars(path) || (is_ignored() && !self.is_tracked(path, false))
    }

    /// Whether the file at `path` is left out even if git tracks it.
    pub fn bars(&self, path: &str) -> bool {
        let is_foreign = |folder| {
            let holds = |marker: &&str| self.root.join(folder).join(marker).exists();
            FOREIGN_MARKERS
                .into_iter()
                .filter(holds)
                .any(|marker| self.marks_foreign(folder, marker))
        };
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| self.bars_entry(folder, true) || is_foreign(folder))
            || self.bars_entry(path, false)
    }

    /// Whether the config leaves out the file at `path`, which unlike git's rules holds for notes too.
    pub fn excludes(&self, path: &str) -> bool {
        !Path::new(path).has_root()
            && self
                .excluded()
                .matched_path_or_any_parents(path, false)
                .is_ignore()
    }

    /// The start of `path` that would mark its folder as someone else's, such as `env/pyvenv.cfg`.
    pub fn marker_in(path: &str) -> Option<&str> {
        let ends = path
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([path.len()]);
        let mut starts = ends.skip(1).map(|end| &path[..end]);
        starts.find(|start| FOREIGN_MARKERS.contains(&paths::file_name(start)))
    }

    /// Whether an entry of this name can change what is ignored around it.
    pub fn is_steered_by(name: &str) -> bool {
        name == ".gitignore" || FOREIGN_MARKERS.contains(&name)
    }

    pub fn git(&self) -> Option<&Arc<Git>> {
        self.git.as_ref()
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
        let is_ignored = !folder.is_empty() && rules_match(&rules, folder, true);
        if is_ignored {
            rules = Arc::new([Arc::new(RuleFile {
                patterns: compile(["*"].into_iter()),
                strip: 0,
                prefix: String::new(),
            })]);
        }
        let own = (may_have_own && !is_ignored).then(|| paths::child(folder, ".gitignore"));
        // Like git, read no `.gitignore` through a symlink.
        let own = own.filter(|own| {
            paths::safe_join(&self.root, own).is_ok_and(|real| real == self.root.join(own))
        });
        if let Some(patterns) = own.and_then(|own| read_patterns(&self.root.join(own))) {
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
        let ask_git = || self.git.as_ref()?.tracked_files().ok();
        let tracked = self.tracked.get_or_init(|| ask_git().unwrap_or_default());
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
        !folder.is_empty() && FOREIGN_MARKERS.contains(&name) && !is_member()
    }

    /// The rule files from outside the root, the nearest last, each with the folder it speaks of.
    pub(super) fn outer_rule_files(&self) -> Vec<(PathBuf, &Path)> {
        let top = self.git.as_ref().map_or(&*self.root, |git| git.top());
        let above = self
            .root
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(top));
        let mut files: Vec<_> = above
            .map(|folder| (folder.join(".gitignore"), folder))
            .collect();
        let own = self
            .git
            .as_ref()
            .map(|git| git.common_dir().join("info/exclude"));
        // The user's own files may well be links.
        let users = own.into_iter().chain(gitconfig_excludes_path());
        files.extend(users.filter_map(|file| Some((dunce::canonicalize(file).ok()?, top))));
        files.reverse();
        files
    }

    fn excluded(&self) -> &Gitignore {
        self.excluded
            .get_or_init(|| compile(self.exclude.iter().map(String::as_str)))
    }

    fn outer_rules(&self) -> Rules {
        let read = |(file, folder): (PathBuf, &Path)| {
            let prefix = paths::child(&paths::relative(folder, &self.root)?, "");
            Some(Arc::new(RuleFile {
                patterns: read_patterns(&file)?,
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

/// Whether git's rules match `path`, given the `rules` of its folder.
pub(super) fn rules_match(rules: &Rules, path: &str, is_folder: bool) -> bool {
    let verdict = |file: &Arc<RuleFile>| {
        let found = file
            .patterns
            .matched([&file.prefix, &path[file.strip..]].concat(), is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    };
    rules.iter().rev().find_map(verdict).unwrap_or(false)
}

fn read_patterns(file: &Path) -> Option<Gitignore> {
    let file = Text::decode(&Disk::read_file(file, NOTE_LIMIT).ok()?).ok()?;
    Some(compile(file.text.lines())).filter(|patterns| !patterns.is_empty())
}

/// Like git, passes over a pattern that does not parse.
fn compile<'a>(lines: impl Iterator<Item = &'a str>) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(".");
    lines.for_each(|line| drop(patterns.add_line(None, line)));
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}
