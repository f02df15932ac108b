//! Which files are notes, and whose conventions each follows.
//!
//! The usual ADR folders are known by name, so a file that does not exist yet is judged too. Other
//! tools' folders are known by the files that mark them, which `discover` finds.

use globset::{Glob, GlobSet};

use super::names::{leading_serial, split_serial};
use super::paths::{is_external, is_markdown, is_under, stem, within};
use super::vocabulary::Format;
use crate::files::paths::file_name;

/// Where notes other than decisions go.
pub(crate) const NOTES_FOLDER: &str = "docs/notes";
/// Where decisions go in a repository that has none.
pub(crate) const DECISIONS_FOLDER: &str = "docs/decisions";

/// The generated index.
pub(crate) const INDEX_PATH: &str = "docs/notes/index.md";

const ADR_FOLDERS: &[&str] = &[
    "adr",
    "adrs",
    "decisions",
    "decision-log",
    "decision-records",
    "decision_records",
    "architecture-decisions",
    "architecture_decisions",
    "architectural-decisions",
    "architecture-decision-records",
    "architecture_decision_records",
];

/// Notes below these folders describe some other project, or are blanks to be copied.
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules",
    "vendor",
    "third_party",
    "test",
    "tests",
    "__tests__",
    "integration-tests",
    "e2e-tests",
    "testdata",
    "fixtures",
    "__fixtures__",
    "test-fixtures",
    "skills",
    "example",
    "examples",
    "samples",
    "template",
    "templates",
    "_templates",
];

/// Files that list or introduce notes, by lower-case stem.
const SIGNPOSTS: &[&str] = &[
    "readme",
    "index",
    "_index",
    "toc",
    "summary",
    "backlog",
    "contributing",
    "changelog",
    "license",
    "agents",
    "claude",
];

#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// Deepest first, so that the first match is the nearest.
    homes: Vec<Home>,
    patterns: Vec<String>,
    globs: GlobSet,
}

/// A folder of notes that a tool or the user has marked as such.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Home {
    pub folder: String,
    pub format: Format,
    /// The log4brains package whose name prefixes the ids here.
    pub package: Option<String>,
    pub read_only: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Note,
    /// Material that waits to be compiled into a note.
    Raw,
}

static PLAIN: Home = Home {
    folder: String::new(),
    format: Format::Native,
    package: None,
    read_only: false,
};

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.homes == other.homes && self.patterns == other.patterns
    }
}

impl Layout {
    pub(super) fn new(mut homes: Vec<Home>, patterns: Vec<String>) -> Self {
        homes.sort_by(|a, b| b.folder.cmp(&a.folder));
        homes.dedup_by(|a, b| a.folder == b.folder);
        let globs = patterns
            .iter()
            .filter_map(|pattern| Glob::new(pattern).ok());
        let globs = GlobSet::new(globs).unwrap_or_default();
        Self {
            homes,
            patterns,
            globs,
        }
    }

    pub fn homes(&self) -> &[Home] {
        &self.homes
    }

    /// The folder of a vault of this format that may be written to.
    pub fn own_vault(&self, format: Format) -> Option<&str> {
        let mut homes = self.homes.iter();
        let home = homes.find(|home| home.format == format && !home.read_only)?;
        Some(&home.folder)
    }

    /// The marked folder that holds a path; failing that, our own conventions.
    pub fn home_of(&self, path: &str) -> &Home {
        self.marked_home(path).unwrap_or(&PLAIN)
    }

    fn marked_home(&self, path: &str) -> Option<&Home> {
        self.homes.iter().find(|home| is_under(path, &home.folder))
    }

    pub fn role(&self, path: &str) -> Option<Role> {
        if !is_markdown(path) || path == INDEX_PATH {
            return None;
        }
        if self.patterns.iter().any(|pattern| pattern == path) {
            return Some(Role::Note);
        }
        if let Some(home) = self.marked_home(path) {
            return role_in(home.format, within(path, &home.folder)?);
        }
        if is_external(path) {
            return None;
        }
        if self.globs.is_match(path) {
            return role_in(Format::Native, file_name(path));
        }
        role_in(Format::Native, within(path, usual_folder(path)?)?)
    }
}

/// The folder on this path that holds notes by custom.
fn usual_folder(path: &str) -> Option<&str> {
    let mut previous = "";
    for (end, _) in path.match_indices('/') {
        let name = file_name(&path[..end]);
        let is_hidden = name.starts_with('.')
            && !matches!(name, ".archgate" | ".github")
            && !is_one_of(&name[1..], ADR_FOLDERS);
        if is_hidden || is_one_of(name, FOREIGN_FOLDERS) {
            return None;
        }
        if is_one_of(name.trim_start_matches('.'), ADR_FOLDERS)
            || (previous, name) == ("docs", "notes")
        {
            return Some(&path[..end]);
        }
        previous = name;
    }
    None
}

/// The folder whose code a note is about: `pkg` for `pkg/docs/adr/0001-x.md`.
pub(super) fn package_of(path: &str) -> &str {
    let is_documentation = |name: &str| {
        name.starts_with('.')
            || is_one_of(
                name,
                &["doc", "docs", "documentation", "architecture", "core"],
            )
            || is_one_of(name, ADR_FOLDERS)
    };
    let mut package = "";
    for (end, _) in path.match_indices('/') {
        if is_documentation(file_name(&path[..end])) {
            break;
        }
        package = &path[..end];
    }
    package
}

pub(super) fn is_foreign(path: &str) -> bool {
    path.split('/').any(|name| is_one_of(name, FOREIGN_FOLDERS))
}

/// The role of a Markdown file at `inner`, its path inside a folder of this format.
fn role_in(format: Format, inner: &str) -> Option<Role> {
    let mut folders = inner.split('/').rev().skip(1);
    let is_skipped = |name: &str| {
        name.starts_with('.')
            || is_one_of(name, &["node_modules", "_templates"])
            || (format != Format::Akatsuki && is_one_of(name, &["template", "templates"]))
    };
    let name = stem(inner);
    // OKF mirrors the source tree, whose folders may have any name.
    if name.starts_with('.') || (format != Format::Okf && folders.any(is_skipped)) {
        return None;
    }
    let is_note = match format {
        Format::Akatsuki => true,
        Format::Okf => !is_one_of(name, &["index", "log"]),
        Format::Simplegraph => {
            !is_one_of(name, &["graph_index", "how_to_update", "auto_map"])
                && !inner.starts_with("generated/")
        }
        _ if inner.starts_with("raw/") => {
            return (!is_one_of(name, SIGNPOSTS)).then_some(Role::Raw);
        }
        Format::Bathynaut => !is_one_of(name, &["activeContext", "index", "readme"]),
        Format::Log4brains => {
            !is_one_of(name, &["readme", "index", "backlog"]) && !is_template(name)
        }
        _ => {
            !is_one_of(name, SIGNPOSTS)
                && !matches!(name, "activeContext" | "MEMORY")
                && !is_template(name)
        }
    };
    is_note.then_some(Role::Note)
}

/// `adr-template` and `0000-use-template` are blanks; `0012-use-a-jinja-template` is a decision.
fn is_template(stem: &str) -> bool {
    let lower = stem.to_lowercase();
    let mut words = lower.split(|it: char| !it.is_alphanumeric());
    if !words.clone().any(|word| word == "template") {
        return false;
    }
    let filler = [
        "", "template", "adr", "madr", "decision", "record", "note", "incident",
    ];
    let variants = [
        "minimal", "bare", "short", "full", "nnnn", "xxxx", "xxx", "yyyymmdd",
    ];
    match leading_serial(stem).and_then(split_serial) {
        Some((_, number)) => number == 0 || lower.ends_with(&format!("{number}-template")),
        None => words.all(|word| filler.contains(&word) || variants.contains(&word)),
    }
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}
