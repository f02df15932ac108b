//! Where Rust's modules lie, as far as paths tell.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{Layout, ancestors, join};
use crate::files::paths;
use crate::graph::FileId;
use crate::syntax::Name;

/// Every file's resolver climbs the same tree, so its steps are remembered.
#[derive(Default)]
pub(crate) struct ModuleTree {
    children: DashMap<(FileId, Name), Option<FileId>, FxBuildHasher>,
    parents: DashMap<FileId, Arc<Parents>, FxBuildHasher>,
}

#[derive(Default)]
pub(crate) struct Parents {
    /// Those that convention names, then those beside the file, as a test or an example is.
    pub files: Vec<FileId>,
    /// The one to assume if none of them declares the module.
    pub conventional: Option<FileId>,
}

impl Layout {
    /// The file of `mod name;`, or of `#[path = "name"] mod ...;`, inside the `inline` modules,
    /// innermost first.
    pub(crate) fn child_module(&self, file: FileId, inline: &[&str], name: &str) -> Option<FileId> {
        let key = (inline.iter()).fold(Name::of(name), |key, it| key.join(Name::of(it)));
        let entry = self.rust_modules.children.entry((file, key));
        *entry.or_insert_with(|| self.find_child(file, inline, name))
    }

    /// The files that may declare this one as a module.
    pub(crate) fn possible_parents(&self, file: FileId) -> Arc<Parents> {
        let entry = self.rust_modules.parents.entry(file);
        entry
            .or_insert_with(|| self.find_parents(file).into())
            .clone()
    }

    fn find_child(&self, file: FileId, inline: &[&str], name: &str) -> Option<FileId> {
        let path = self.path(file);
        let nested = |base: &str| {
            let names = inline.iter().rev();
            names.fold(base.to_owned(), |folder, name| paths::child(&folder, name))
        };
        let mut folders = [path.trim_end_matches(".rs"), paths::parent(path)].map(nested);
        if name.ends_with(".rs") {
            folders.reverse();
        }
        let candidates = ["", ".rs", "/mod.rs"].map(|ending| format!("{name}{ending}"));
        folders
            .iter()
            .flat_map(|folder| candidates.iter().filter_map(|it| join(folder, it)))
            .find_map(|path| self.file(&path))
            .filter(|&child| child != file)
    }

    fn find_parents(&self, file: FileId) -> Parents {
        let path = self.path(file);
        if matches!(paths::file_name(path), "lib.rs" | "main.rs") {
            return Parents::default();
        }
        let home = paths::parent(path.strip_suffix("/mod.rs").unwrap_or(path));
        let owners = |folder: &str| {
            [
                paths::child(folder, "mod.rs"),
                format!("{folder}.rs"),
                paths::child(folder, "lib.rs"),
                paths::child(folder, "main.rs"),
            ]
        };
        let mut files: Vec<FileId> = ancestors(home)
            .take(3)
            .flat_map(owners)
            .filter_map(|path| self.file(&path))
            .filter(|&it| it != file)
            .collect();
        let is_in_crate = path.contains("src/") && !path.contains("src/bin/");
        let conventional = files.first().copied().filter(|_| is_in_crate);
        if path.ends_with("/mod.rs") || paths::file_name(home) == "src" {
            files.extend(self.files_in(home));
        }
        Parents {
            files,
            conventional,
        }
    }
}
