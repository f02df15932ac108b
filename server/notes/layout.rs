//! Which files are notes, and whose conventions each follows.
//!
//! The usual ADR folders are known by name, so a file that does not exist yet is judged too. Other
//! tools' folders are known by the files that mark them, which `discover` finds, and records
//! elsewhere by their shape, which `series` judges.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::{Glob, GlobSet};

use super::folders::{self, is_signpost, is_template};
use super::paths::{is_external, is_under, stem, within};
use super::read::markup::{Markup, is_page};
use super::series::Series;
use super::shared::SharedSource;
use super::vocabulary::Format;
use crate::files::paths::file_name;
use crate::text::is_in_any_case;

/// Where notes other than decisions go.
pub(crate) const NOTES_FOLDER: &str = "docs/notes";
/// Where decisions go in a repository that has none.
pub(crate) const DECISIONS_FOLDER: &str = "docs/decisions";

/// The generated index.
pub(crate) const INDEX_PATH: &str = "docs/notes/index.md";

#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// Deepest first, so that the first match is the nearest.
    homes: Vec<Home>,
    patterns: Vec<String>,
    globs: GlobSet,
    /// The series of records in folders that are neither marked nor named for them.
    series: BTreeSet<Series>,
    /// The nested workspaces, whose notes are their own unless the config names them.
    nested: Vec<Arc<str>>,
}

/// A folder of notes that a tool or the user has marked as such.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Home {
    pub folder: String,
    pub format: Format,
    /// The log4brains package whose name prefixes the ids here.
    pub package: Option<String>,
    pub read_only: bool,
    pub shared: Option<SharedSource>,
    /// Only the pages that a pattern in the config matches belong to it.
    pub is_partial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Note,
    /// Material that waits to be compiled into a note.
    Raw,
}

static PLAIN: Home = Home {
    folder: String::new(),
    format: Format::Native,
    package: None,
    read_only: false,
    shared: None,
    is_partial: false,
};

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.homes == other.homes
            && self.patterns == other.patterns
            && self.series == other.series
            && self.nested == other.nested
    }
}

impl Layout {
    pub(super) fn new(
        mut homes: Vec<Home>,
        patterns: Vec<String>,
        series: BTreeSet<Series>,
    ) -> Self {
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
            series,
            nested: Vec::new(),
        }
    }

    pub(super) fn without(self, nested: Vec<Arc<str>>) -> Self {
        Self { nested, ..self }
    }

    pub fn homes(&self) -> &[Home] {
        &self.homes
    }

    pub(crate) fn has_shared(&self) -> bool {
        self.shared_sources().next().is_some()
    }

    pub(super) fn shared_sources(&self) -> impl Iterator<Item = &SharedSource> {
        self.homes.iter().filter_map(|home| home.shared.as_ref())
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
        let mut homes = self
            .homes
            .iter()
            .filter(|home| is_under(path, &home.folder));
        homes.find(|home| !home.is_partial || self.globs.is_match(path))
    }

    pub fn role(&self, path: &str) -> Option<FileRole> {
        if !is_page(path) || path == INDEX_PATH {
            return None;
        }
        if self.patterns.iter().any(|pattern| pattern == path) {
            return Some(FileRole::Note);
        }
        if let Some(home) = self.marked_home(path) {
            // A tool's vault is Markdown; its other pages are attachments.
            let is_vault = !matches!(home.format, Format::Native | Format::Nygard);
            let role = role_in(home.format, within(path, &home.folder)?);
            return role.filter(|_| !is_vault || Markup::of(path) == Some(Markup::Markdown));
        }
        if is_external(path) {
            return None;
        }
        if self.globs.is_match(path) {
            return role_in(Format::Native, file_name(path));
        }
        if self.nested.iter().any(|it| is_under(path, it)) {
            return None;
        }
        if let Some(folder) = folders::named_folder(path) {
            return role_in(Format::Native, within(path, folder)?);
        }
        self.series.get(&Series::of(path)?)?;
        role_in(Format::Native, stem(path))
    }
}

/// The folder whose code a note is about: `pkg` for `pkg/docs/adr/0001-x.md`.
pub(super) fn package_of(path: &str) -> &str {
    let is_documentation = |name: &str| {
        name.starts_with('.')
            || is_in_any_case("doc docs documentation architecture core", name)
            || folders::holds_records(name)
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

/// The role of a page at `inner`, its path inside a folder of this format.
fn role_in(format: Format, inner: &str) -> Option<FileRole> {
    let mut folders = inner.split('/').rev().skip(1);
    let is_skipped = |name: &str| {
        name.starts_with('.')
            || is_in_any_case("node_modules _templates", name)
            || (format != Format::Akatsuki && is_in_any_case("template templates", name))
    };
    let name = stem(inner);
    // OKF mirrors the source tree, whose folders may have any name.
    if name.starts_with('.') || (format != Format::Okf && folders.any(is_skipped)) {
        return None;
    }
    let is_note = match format {
        Format::Akatsuki => true,
        Format::Okf => !is_in_any_case("index log", name),
        Format::Simplegraph => {
            !is_in_any_case("graph_index how_to_update auto_map", name)
                && !inner.starts_with("generated/")
        }
        _ if inner.starts_with("raw/") => {
            return (!is_signpost(name)).then_some(FileRole::Raw);
        }
        Format::Bathynaut => !is_in_any_case("activeContext index readme", name),
        Format::Log4brains => !is_in_any_case("readme index backlog", name) && !is_template(name),
        _ => {
            !is_signpost(name) && !matches!(name, "activeContext" | "MEMORY") && !is_template(name)
        }
    };
    is_note.then_some(FileRole::Note)
}
