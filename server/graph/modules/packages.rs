//! The packages of a JavaScript workspace, with their `exports` and `imports`.

use serde_json::Value;

use super::javascript::{match_star, parse_json};
use super::{Layout, ancestors, join, shared_depth};
use crate::files::paths;
use crate::graph::FileId;

pub(crate) type Packages = Vec<Package>;

pub(crate) struct Package {
    folder: String,
    name: String,
    manifest: Value,
}

/// Where builds put what they make of `src`.
const OUTPUT_FOLDERS: [&str; 10] = [
    "dist", "build", "lib", "out", "esm", "cjs", "es", "types", "dts", "src",
];

impl Layout {
    pub(super) fn package_module(&self, from: &str, specifier: &str) -> Option<FileId> {
        if specifier.starts_with('#') {
            let package = self.package_around(from)?;
            return self.mapped_file(package, &package.manifest["imports"], specifier);
        }
        let (package, subpath) = self.named_package(from, specifier)?;
        if subpath.is_empty() {
            return self.main_file(package);
        }
        let exported = self.mapped_file(
            package,
            &package.manifest["exports"],
            &format!("./{subpath}"),
        );
        exported.or_else(|| self.source_of(package, subpath))
    }

    pub(super) fn package_main(&self, folder: &str) -> Option<FileId> {
        self.main_file(self.packages().iter().find(|it| it.folder == folder)?)
    }

    pub(super) fn path_in_package(&self, from: &str, specifier: &str) -> Option<String> {
        self.named_package(from, specifier)
            .and_then(|(package, subpath)| join(&package.folder, subpath))
    }

    /// The specifiers that the package around a folder lists by name.
    pub(super) fn package_specifiers(&self, folder: &str) -> Vec<String> {
        let Some(package) = self.package_around(folder) else {
            return Vec::new();
        };
        let keys = |map: &str| {
            package.manifest[map]
                .as_object()
                .into_iter()
                .flat_map(|it| it.keys())
        };
        let exported = keys("exports")
            .filter_map(|key| Some(format!("{}{}", package.name, key.strip_prefix('.')?)));
        exported
            .chain(keys("imports").cloned())
            .chain([package.name.clone()])
            .collect()
    }

    pub(super) fn package_folder(&self, folder: &str) -> Option<&str> {
        self.package_around(folder).map(|it| it.folder.as_str())
    }

    fn package_around(&self, folder: &str) -> Option<&Package> {
        ancestors(folder).find_map(|folder| self.packages().iter().find(|it| it.folder == folder))
    }

    fn named_package<'a>(&self, from: &str, specifier: &'a str) -> Option<(&Package, &'a str)> {
        let subpath = |package: &Package| match specifier
            .strip_prefix(&package.name)
            .filter(|_| !package.name.is_empty())?
        {
            "" => Some(""),
            rest => rest.strip_prefix('/'),
        };
        let named = self
            .packages()
            .iter()
            .filter_map(|package| Some((package, subpath(package)?)));
        named.max_by_key(|(package, _)| shared_depth(&package.folder, from))
    }

    fn main_file(&self, package: &Package) -> Option<FileId> {
        let exports = &package.manifest["exports"];
        let is_subpath_map = exports
            .as_object()
            .is_some_and(|it| it.keys().any(|key| key.starts_with('.')));
        let mut targets = Vec::new();
        for value in [
            &package.manifest["source"],
            if is_subpath_map {
                &exports["."]
            } else {
                exports
            },
        ] {
            collect_targets(value, &mut targets);
        }
        targets.extend(
            ["module", "main", "types"]
                .iter()
                .filter_map(|&field| package.manifest[field].as_str()),
        );
        targets
            .into_iter()
            .chain(["index"])
            .find_map(|target| self.source_of(package, target))
    }

    fn mapped_file(&self, package: &Package, map: &Value, subpath: &str) -> Option<FileId> {
        let matching = map
            .as_object()?
            .iter()
            .filter_map(|(pattern, value)| Some((match_star(pattern, subpath)?, value)));
        let (star, value) = matching.min_by_key(|(star, _)| star.len())?;
        let mut targets = Vec::new();
        collect_targets(value, &mut targets);
        targets
            .into_iter()
            .find_map(|target| self.source_of(package, &target.replace('*', star)))
    }

    /// The source behind a path in a package, which usually names a build's output.
    fn source_of(&self, package: &Package, target: &str) -> Option<FileId> {
        let target = paths::normalize(target)?;
        let inner: Vec<&str> = target
            .split('/')
            .skip_while(|part| OUTPUT_FOLDERS.contains(part))
            .collect();
        let inner = inner
            .join("/")
            .replace(".d.mts", ".ts")
            .replace(".d.cts", ".ts");
        [paths::child("src", &inner), target, inner]
            .iter()
            .find_map(|path| self.script(&join(&package.folder, path)?))
    }

    fn packages(&self) -> &Packages {
        let read = |(folder, text): (&str, String)| {
            let manifest = parse_json(&text).filter(Value::is_object)?;
            Some(Package {
                folder: folder.to_owned(),
                name: manifest["name"].as_str().unwrap_or_default().to_owned(),
                manifest,
            })
        };
        self.packages.get_or_init(|| {
            self.manifests_named("package.json")
                .filter_map(read)
                .collect()
        })
    }
}

/// Every path under an export's conditions, in their order.
fn collect_targets<'a>(value: &'a Value, targets: &mut Vec<&'a str>) {
    match value {
        Value::String(target) => targets.push(target),
        Value::Array(choices) => choices.iter().for_each(|it| collect_targets(it, targets)),
        Value::Object(conditions) => conditions
            .values()
            .for_each(|it| collect_targets(it, targets)),
        _ => {}
    }
}
