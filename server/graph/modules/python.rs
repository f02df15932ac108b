//! Python's packages, relative imports and source roots.

use rustc_hash::FxHashMap;

use super::{Layout, Location, ancestors, shared_depth};
use crate::files::paths;

/// For each top-level package or module under `src`, the folders that hold one of that name.
pub(crate) type Roots = FxHashMap<String, Vec<String>>;

impl Layout {
    pub(super) fn locate_python(&self, folder: &str, specifier: &str) -> Option<Location> {
        let dotted = specifier.trim_start_matches('.');
        let relative = dotted.replace('.', "/");
        if let Some(levels) = (specifier.len() - dotted.len()).checked_sub(1) {
            return self.python_module(ancestors(folder).nth(levels)?, &relative);
        }
        let mut installed: Vec<&str> = self
            .python_roots(dotted.split('.').next()?)
            .iter()
            .map(String::as_str)
            .collect();
        installed.sort_by_key(|root| std::cmp::Reverse(shared_depth(root, folder)));
        let around =
            ancestors(folder).filter(|folder| folder.is_empty() || !self.is_python_package(folder));
        let found: Vec<Location> = around
            .chain(installed)
            .filter_map(|root| self.python_module(root, &relative))
            .collect();
        // As in Python, a bare folder is a package only if no real one is found.
        found
            .iter()
            .find(|it| matches!(it, Location::File(_)))
            .or(found.first())
            .cloned()
    }

    /// The module at a relative path, or the package `folder` itself if that is empty.
    pub(crate) fn python_module(&self, folder: &str, relative: &str) -> Option<Location> {
        let path = if relative.is_empty() {
            folder.to_owned()
        } else {
            paths::child(folder, relative)
        };
        let package = ["__init__.py", "__init__.pyi"].map(|name| paths::child(&path, name));
        let module = [".py", ".pyi"]
            .into_iter()
            .filter(|_| !relative.is_empty())
            .map(|extension| format!("{path}{extension}"));
        let file = package
            .into_iter()
            .chain(module)
            .find_map(|path| self.file(&path));
        let has_modules = || {
            self.files_under(&path)
                .any(|file| self.path(file).ends_with(".py"))
        };
        file.map(Location::File)
            .or_else(|| has_modules().then(|| Location::Folder(path.as_str().into())))
    }

    fn is_python_package(&self, folder: &str) -> bool {
        self.file(&paths::child(folder, "__init__.py")).is_some()
    }

    fn python_roots(&self, name: &str) -> &[String] {
        let find_all = || {
            let mut roots = Roots::default();
            for path in self.paths.iter().filter(|path| path.ends_with(".py")) {
                let Some((root, top)) = self.python_top(path) else {
                    continue;
                };
                let holders = roots.entry(top.to_owned()).or_default();
                if holders.iter().all(|known| known != root) {
                    holders.push(root.to_owned());
                }
            }
            roots
        };
        self.python_roots
            .get_or_init(find_all)
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    /// The source root that a file reveals, and the top-level name there.
    fn python_top<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        if let Some(package) = path.strip_suffix("/__init__.py")
            && !ancestors(paths::parent(package))
                .any(|outer| !outer.is_empty() && self.is_python_package(outer))
        {
            return Some((paths::parent(package), paths::file_name(package)));
        }
        let root =
            ancestors(paths::parent(path)).find(|folder| paths::file_name(folder) == "src")?;
        Some((root, path[root.len() + 1..].split(['/', '.']).next()?))
    }
}
