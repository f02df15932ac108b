//! Each language's rules for which file an import's specifier names.
//!
//! These depend on paths and manifests alone, so their answers hold across edits to code.

mod bundlers;
mod cargo;
mod dart;
mod go;
mod javascript;
mod packages;
mod python;
mod rust;
mod tsconfig;

use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FileId, Manifests};
use crate::files::paths;
use crate::syntax::{Key, Keys, Language, ModuleSystem, Name};

/// Whether a change to this file can change how imports resolve.
pub(crate) fn is_manifest(path: &str) -> bool {
    let name = paths::file_name(path);
    matches!(
        name,
        "package.json" | "Cargo.toml" | "go.mod" | "pubspec.yaml"
    ) || bundlers::is_config(name)
        || (name.ends_with(".json") && (name.contains("tsconfig") || name.starts_with("jsconfig")))
}

/// Where a specifier leads, if it stays in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    File(FileId),
    /// A Go package, or a Python package without `__init__.py`.
    Folder(Arc<str>),
}

pub(crate) struct Layout {
    pub manifests: Manifests,
    /// The source files, in order.
    paths: Vec<Arc<str>>,
    by_path: OnceLock<FxHashMap<Arc<str>, FileId>>,
    located: DashMap<(Language, Name), Option<Location>, FxBuildHasher>,
    python_roots: OnceLock<python::Roots>,
    packages: OnceLock<packages::Packages>,
    tsconfigs: DashMap<Arc<str>, Arc<tsconfig::Aliases>, FxBuildHasher>,
    apps: OnceLock<Vec<bundlers::App>>,
    dart_packages: OnceLock<Vec<dart::Package>>,
    crates: OnceLock<Vec<cargo::Crate>>,
    rust_modules: rust::ModuleTree,
    go_modules: OnceLock<Vec<go::Module>>,
}

impl Layout {
    pub(crate) fn new(paths: Vec<Arc<str>>, mut manifests: Manifests) -> Self {
        manifests.paths.sort();
        let (located, python_roots, packages, tsconfigs, crates, go_modules) = Default::default();
        Self {
            manifests,
            paths,
            by_path: OnceLock::new(),
            located,
            python_roots,
            packages,
            tsconfigs,
            apps: OnceLock::new(),
            dart_packages: OnceLock::new(),
            crates,
            rust_modules: rust::ModuleTree::default(),
            go_modules,
        }
    }

    pub(crate) fn file(&self, path: &str) -> Option<FileId> {
        let number = || self.paths.iter().cloned().zip((0..).map(FileId)).collect();
        self.by_path.get_or_init(number).get(path).copied()
    }

    pub(crate) fn locate(
        &self,
        from: FileId,
        language: Language,
        specifier: &str,
    ) -> Option<Location> {
        let folder = paths::parent(self.path(from));
        let key = (
            language.family(),
            Name::of(folder).join(Name::of(specifier)),
        );
        if let Some(known) = self.located.get(&key) {
            return known.clone();
        }
        let location = match language.dialect().imports.modules {
            ModuleSystem::Python => self.locate_python(folder, specifier),
            ModuleSystem::Node => self
                .locate_javascript(folder, specifier)
                .map(Location::File),
            ModuleSystem::Cargo => self.locate_crate(folder, specifier).map(Location::File),
            ModuleSystem::Go => self.locate_go(folder, specifier),
            ModuleSystem::Ruby => self
                .locate_included(folder, &format!("{}.rb", specifier.trim_end_matches(".rb")))
                .map(Location::File),
            ModuleSystem::Swift => self.swift_module(specifier),
            ModuleSystem::Pub => self.locate_dart(folder, specifier).map(Location::File),
            ModuleSystem::Paths => self
                .locate_included(folder, specifier.trim_start_matches('/'))
                .map(Location::File),
        };
        self.located.insert(key, location.clone());
        location
    }

    /// Whether a specifier is written as one of the project's modules, but names none.
    pub(crate) fn leads_nowhere(&self, from: FileId, language: Language, specifier: &str) -> bool {
        let folder = paths::parent(self.path(from));
        let is_own = match language.dialect().imports.modules {
            ModuleSystem::Python => specifier.starts_with('.'),
            ModuleSystem::Node => self.is_own_script(folder, specifier),
            ModuleSystem::Go => self.is_in_go_module(specifier),
            ModuleSystem::Pub => self.dart_path(folder, specifier).is_some(),
            // These find a name without its import, or look for it on a path that is not known.
            ModuleSystem::Cargo
            | ModuleSystem::Ruby
            | ModuleSystem::Swift
            | ModuleSystem::Paths => false,
        };
        is_own && self.locate(from, language, specifier).is_none()
    }

    /// The specifiers that name a file without holding its own name or its folder's.
    pub(crate) fn aliases(&self, file: FileId, language: Language) -> Vec<String> {
        match language.dialect().imports.modules {
            ModuleSystem::Node => self.javascript_aliases(file),
            ModuleSystem::Cargo => self.crate_names(file),
            ModuleSystem::Go => self.go_import_path(file).into_iter().collect(),
            ModuleSystem::Swift => self.path(file).split('/').map(str::to_owned).collect(),
            ModuleSystem::Python | ModuleSystem::Ruby | ModuleSystem::Pub | ModuleSystem::Paths => {
                Vec::new()
            }
        }
    }

    /// The files at any depth below a folder.
    pub(crate) fn files_under<'a>(
        &'a self,
        folder: &str,
    ) -> impl Iterator<Item = FileId> + use<'a> {
        let prefix = paths::child(folder, "");
        let first = self.paths.partition_point(|it| **it < *prefix);
        (first..self.paths.len())
            .take_while(move |&it| self.paths[it].starts_with(&prefix))
            .map(|it| FileId(it as u32))
    }

    pub(crate) fn files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = FileId> + 'a {
        self.files_under(folder)
            .filter(move |&file| paths::parent(self.path(file)) == folder)
    }

    fn path(&self, file: FileId) -> &str {
        &self.paths[file.0 as usize]
    }

    /// An `#include` or `require`: next to the file, or else the nearest file whose path ends so,
    /// since the search path is the build system's secret.
    fn locate_included(&self, folder: &str, included: &str) -> Option<FileId> {
        let beside = join(folder, included).and_then(|path| self.file(&path));
        let ends_so = |path: &str| {
            path.strip_suffix(included)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let elsewhere = || {
            (0..self.paths.len() as u32)
                .rev()
                .map(FileId)
                .filter(|&file| ends_so(self.path(file)))
        };
        beside.or_else(|| elsewhere().max_by_key(|&file| shared_depth(folder, self.path(file))))
    }

    fn swift_module(&self, name: &str) -> Option<Location> {
        let folder = |path: &Arc<str>| {
            path.find(&format!("Sources/{name}/"))
                .map(|at| path[..at + "Sources/".len() + name.len()].into())
        };
        self.paths.iter().find_map(folder).map(Location::Folder)
    }

    /// The folder and text of each listed manifest with this file name.
    fn manifests_named<'a>(
        &'a self,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a str, String)> + 'a {
        let listed = self
            .manifests
            .paths
            .iter()
            .filter(move |path| paths::file_name(path) == name);
        listed.filter_map(|path| Some((paths::parent(path), (self.manifests.read)(path)?)))
    }
}

/// How many leading folders two paths share.
pub(crate) fn shared_depth(a: &str, b: &str) -> usize {
    a.split('/')
        .zip(b.split('/'))
        .take_while(|(a, b)| a == b)
        .count()
}

/// A folder and those above it, up to the root.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| paths::parent(folder))
    })
}

/// `None` if it leaves the workspace.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    paths::normalize(&paths::child(folder, relative))
}

/// A quick test, by what a file `uses`, that it passes if [`Layout::leads_nowhere`] holds for an import.
pub(super) fn may_lead_nowhere(language: Language, uses: &Keys) -> bool {
    match language.dialect().imports.modules {
        ModuleSystem::Python => uses.has(Key::imported(Name::EMPTY)),
        ModuleSystem::Node | ModuleSystem::Go | ModuleSystem::Pub => true,
        ModuleSystem::Cargo | ModuleSystem::Ruby | ModuleSystem::Swift | ModuleSystem::Paths => {
            false
        }
    }
}
