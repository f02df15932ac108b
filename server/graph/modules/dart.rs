//! Dart's relative imports and `package:` URIs.

use super::{Layout, join, shared_depth};
use crate::graph::FileId;

pub(super) struct Package {
    name: String,
    folder: String,
}

impl Layout {
    pub(super) fn locate_dart(&self, from: &str, uri: &str) -> Option<FileId> {
        self.file(&self.dart_path(from, uri)?)
    }

    /// `None` for a library from outside the project.
    pub(super) fn dart_path(&self, from: &str, uri: &str) -> Option<String> {
        if !uri.contains(':') {
            return join(from, uri);
        }
        let (name, path) = uri.strip_prefix("package:")?.split_once('/')?;
        let named = self.dart_packages().iter().filter(|it| it.name == name);
        let nearest = named.max_by_key(|it| shared_depth(&it.folder, from))?;
        join(&nearest.folder, &format!("lib/{path}"))
    }

    fn dart_packages(&self) -> &[Package] {
        let read = |(folder, text): (&str, String)| {
            let line = text.lines().find_map(|it| it.strip_prefix("name:"))?;
            let name = line.split_whitespace().next()?.trim_matches(['"', '\'']);
            Some(Package {
                name: name.to_owned(),
                folder: folder.to_owned(),
            })
        };
        let read_all = || {
            self.manifests_named("pubspec.yaml")
                .filter_map(read)
                .collect()
        };
        self.dart_packages.get_or_init(read_all)
    }
}
