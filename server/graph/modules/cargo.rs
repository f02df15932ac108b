//! The crates of a Cargo workspace.

use toml::{Table, Value};

use super::{Layout, join, shared_depth};
use crate::files::paths;
use crate::graph::FileId;

pub(crate) struct Crate {
    folder: String,
    package: String,
    /// The name that code uses, and the library's root file.
    library: Option<(String, FileId)>,
    /// Dependencies under another name: the name in code, and the package.
    renamed: Vec<(String, String)>,
}

impl Layout {
    /// The root of the library that code in `folder` calls `name`.
    pub(super) fn locate_crate(&self, folder: &str, name: &str) -> Option<FileId> {
        let around = self.crates().iter().filter(|it| {
            it.folder.is_empty() || it.folder == folder || paths::is_under(folder, &it.folder)
        });
        let package = around
            .flat_map(|it| &it.renamed)
            .find(|(alias, _)| alias == name)
            .map(|(_, package)| package);
        let is_meant = |it: &&Crate| {
            package.map_or(
                it.library.as_ref().is_some_and(|(own, _)| own == name),
                |package| it.package == *package,
            )
        };
        let nearest = self
            .crates()
            .iter()
            .filter(is_meant)
            .max_by_key(|it| shared_depth(&it.folder, folder))?;
        nearest.library.as_ref().map(|(_, root)| *root)
    }

    pub(super) fn crate_names(&self, root: FileId) -> Vec<String> {
        let libraries = self.crates().iter().filter_map(|it| it.library.as_ref());
        libraries
            .filter(|(_, file)| *file == root)
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn crates(&self) -> &[Crate] {
        self.crates.get_or_init(|| {
            let parsed = self
                .manifests_named("Cargo.toml")
                .filter_map(|(folder, text)| Some((folder, text.parse::<Table>().ok()?)));
            parsed
                .map(|(folder, manifest)| self.read_crate(folder, &manifest))
                .collect()
        })
    }

    fn read_crate(&self, folder: &str, manifest: &Table) -> Crate {
        let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let package = text("package", "name").unwrap_or_default();
        let root = join(folder, text("lib", "path").unwrap_or("src/lib.rs"))
            .and_then(|path| self.file(&path));
        let shared = manifest
            .get("workspace")
            .and_then(|it| it.get("dependencies"));
        let tables = [
            manifest.get("dependencies"),
            manifest.get("dev-dependencies"),
            shared,
        ];
        let dependencies = tables
            .into_iter()
            .flatten()
            .filter_map(Value::as_table)
            .flatten();
        let renamed = dependencies.filter_map(|(alias, it)| {
            Some((
                alias.replace('-', "_"),
                it.get("package")?.as_str()?.to_owned(),
            ))
        });
        Crate {
            folder: folder.to_owned(),
            package: package.to_owned(),
            library: root.map(|root| {
                (
                    text("lib", "name").unwrap_or(package).replace('-', "_"),
                    root,
                )
            }),
            renamed: renamed.collect(),
        }
    }
}
