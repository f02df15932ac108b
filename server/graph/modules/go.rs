//! Go's modules.

use super::{Layout, Location, shared_depth};
use crate::files::paths;
use crate::graph::FileId;

pub(crate) struct Module {
    path: String,
    folder: String,
}

impl Layout {
    pub(super) fn locate_go(&self, from: &str, import: &str) -> Option<Location> {
        let inside = |module: &Module| match import.strip_prefix(&module.path)? {
            "" => Some(module.folder.clone()),
            rest => Some(paths::child(&module.folder, rest.strip_prefix('/')?)),
        };
        let has_code = |folder: &String| self.files_in(folder).next().is_some();
        let in_modules = self.go_modules().iter().filter_map(inside).filter(has_code);
        let nearest = in_modules.max_by_key(|folder| shared_depth(folder, from));
        // Without a go.mod, the tree lies somewhere along the import path.
        let tails = import
            .match_indices('/')
            .map(|(at, _)| import[at + 1..].to_owned());
        let is_hosted = self.go_modules().is_empty() && import.split('/').next()?.contains('.');
        nearest
            .or_else(|| tails.filter(|_| is_hosted).find(has_code))
            .map(|folder| Location::Folder(folder.into()))
    }

    /// A path that goes on with `/v2` is that of another module.
    pub(super) fn is_in_go_module(&self, import: &str) -> bool {
        let mut inner = (self.go_modules().iter())
            .filter_map(|it| import.strip_prefix(&it.path)?.strip_prefix('/'));
        inner.any(|rest| {
            rest.strip_prefix('v')
                .is_none_or(|it| !it.starts_with(char::is_numeric))
        })
    }

    /// The import path of a module's root package, if the file is in one.
    pub(super) fn go_import_path(&self, file: FileId) -> Option<String> {
        let folder = paths::parent(self.path(file));
        self.go_modules()
            .iter()
            .find(|module| module.folder == folder)
            .map(|module| module.path.clone())
    }

    fn go_modules(&self) -> &[Module] {
        let read = |(folder, text): (&str, String)| {
            let line = text
                .lines()
                .find_map(|line| line.trim().strip_prefix("module"))?;
            Some(Module {
                path: line.split_whitespace().next()?.trim_matches('"').to_owned(),
                folder: folder.to_owned(),
            })
        };
        self.go_modules
            .get_or_init(|| self.manifests_named("go.mod").filter_map(read).collect())
    }
}
