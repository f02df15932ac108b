//! Where a command runs, and so which folder a path in it stands for.

use std::path::Path;

use anyhow::Result;

use crate::files::Git;
use crate::workspace::find_root;

const HOME: &[&str] = &["~", "$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%"];
const HERE: &[&str] = &[
    "$PWD", "${PWD}", "$(pwd)", "`pwd`", "~+", "$(ls)", "$(ls -A)",
];
const TOP: &[&str] = &[
    "$(git rev-parse --show-toplevel)",
    "`git rev-parse --show-toplevel`",
    "$CLAUDE_PROJECT_DIR",
];
/// Patterns for all that a folder holds, or for all that it hides.
const ALL_ENTRIES: &[&str] = &[
    "*", "**", ".*", ".[!.]*", ".[^.]*", ".??*", "{*,.*}", "{.*,*}", "{,.}*", "{.,}*",
];
/// Stands for the home folder on another machine.
const SOME_HOME: &str = "/home/someone";
/// No system takes a longer path.
const MAX_PATH: usize = 4_096;

/// Paths are absolute, with `/` between their parts and none at the end.
#[derive(Clone)]
pub(super) struct Place {
    /// `None` after a `cd` to a variable, and on another machine.
    folder: Option<String>,
    /// The top of the agent's repository. `None` on another machine.
    pub project: Option<String>,
    pub home: String,
}

impl Place {
    pub(super) fn of_agent(folder: &Path) -> Result<Self> {
        let root = find_root(folder)?;
        let top = Git::discover(&root).map_or(root, |git| git.top().to_owned());
        Ok(Self {
            folder: Some(real(folder)),
            project: Some(real(&top)),
            home: dirs::home_dir().map_or(SOME_HOME.to_owned(), |it| real(&it)),
        })
    }

    /// On another machine, or in a container.
    pub(super) fn elsewhere() -> Self {
        Self {
            folder: None,
            project: None,
            home: SOME_HOME.to_owned(),
        }
    }

    pub(super) fn after_cd(&self, folder: &str) -> Self {
        Self {
            folder: self.resolve(&format!("{folder}/")),
            ..self.clone()
        }
    }

    /// Whether it is a folder of this machine that does not exist.
    pub(super) fn is_missing(&self) -> bool {
        let folder = self.folder.as_deref().filter(|_| self.project.is_some());
        folder.is_some_and(|it| !it.is_empty() && !on_disk(it).is_dir())
    }

    /// Whether `word` names the current folder, or one that holds it.
    pub(super) fn is_here_or_above(&self, word: &str) -> bool {
        let folder = self.folder.as_deref().unwrap_or("/some/folder");
        let place = Self {
            folder: Some(folder.to_owned()),
            project: Some(self.project.as_deref().unwrap_or(folder).to_owned()),
            ..self.clone()
        };
        place.resolve(word).is_some_and(|path| holds(&path, folder))
    }

    /// The path that `word` names; `build/*` names `build`. `None` if only running it would tell.
    pub(super) fn resolve(&self, word: &str) -> Option<String> {
        let after = |names: &[&str]| {
            let mut rests = names.iter().filter_map(|name| word.strip_prefix(name));
            rests.find(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let has_drive = word.get(1..2) == Some(":");
        // Another user's home is as much to be kept as one's own.
        let in_home_of_user = (word.strip_prefix('~'))
            .filter(|it| it.starts_with(char::is_alphabetic))
            .map(|it| it.find('/').map_or("", |at| &it[at..]));
        let (base, rest) = if let Some(rest) = after(HOME).or(in_home_of_user) {
            (self.home.as_str(), rest)
        } else if let Some(rest) = after(TOP) {
            (self.project.as_deref()?, rest)
        } else if word.starts_with('/') || has_drive {
            ("", word)
        } else {
            (self.folder.as_deref()?, after(HERE).unwrap_or(word))
        };
        if word.is_empty() || rest.contains(['$', '`']) || base.len() + rest.len() > MAX_PATH {
            return None;
        }
        let mut parts = parts(&format!("{base}/{rest}"));
        let is_emptied = parts
            .last()
            .is_some_and(|it| ALL_ENTRIES.contains(&it.as_str()));
        while parts
            .pop_if(|it| ALL_ENTRIES.contains(&it.as_str()))
            .is_some()
        {}
        // A link at the end is followed only into its entries.
        let last = parts.pop_if(|_| !is_emptied && !word.ends_with('/'));
        let mut path = joined(&parts);
        if self.project.is_some() && !path.is_empty() {
            path = real(on_disk(&path));
        }
        Some(path + &joined(last.as_slice()))
    }
}

/// Whether `path` is `folder` or lies in it.
pub(super) fn holds(folder: &str, path: &str) -> bool {
    let rest = path.strip_prefix(folder);
    rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
}

fn on_disk(path: &str) -> &Path {
    Path::new(if cfg!(windows) { &path[1..] } else { path })
}

/// The path after links, as far as it exists.
fn real(path: &Path) -> String {
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    joined(&parts(&real.to_string_lossy()))
}

fn parts(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name.to_owned()),
        }
    }
    parts
}

fn joined(parts: &[String]) -> String {
    parts.iter().flat_map(|part| ["/", part]).collect()
}
