//! JavaScript's and TypeScript's module resolution.

use super::{Layout, join};
use crate::files::paths;
use crate::graph::FileId;
use crate::text::is_in;

const EXTENSIONS: [&str; 12] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue", ".svelte",
    ".astro",
];

/// What bundlers import that is no code.
const ASSETS: &str = "avif css csv gif gql graphql html ico jpeg jpg json json5 less md mdx mp3 mp4 node otf \
    pcss pdf png sass scss styl svg toml ttf txt wasm wav webm webp woff woff2 xml yaml yml";

impl Layout {
    /// Whether a specifier is written as one of the project's scripts, not as a package or an asset.
    pub(super) fn is_own_script(&self, folder: &str, specifier: &str) -> bool {
        let extension = specifier.rsplit('.').next().unwrap_or_default();
        let is_asset = specifier.contains(['?', '!']) || is_in(ASSETS, extension);
        let signs = [".", "#", "~/", "~~/", "@/", "@@/", "$lib", "src/"];
        let app = self.app(folder);
        let is_generated = specifier.ends_with("/$types")
            || specifier.contains("/+types/")
            || app.is_some_and(|it| it.generates(specifier));
        !is_asset
            && !is_generated
            && (signs.iter().any(|it| specifier.starts_with(it))
                || self.tsconfig(folder).has_alias_for(specifier))
    }

    pub(super) fn locate_javascript(&self, folder: &str, specifier: &str) -> Option<FileId> {
        if specifier.starts_with('.') {
            let path = join(folder, specifier)?;
            return self.script(&path).or_else(|| self.package_main(&path));
        }
        let aliased = self
            .tsconfig(folder)
            .expand(specifier)
            .iter()
            .find_map(|path| self.script(path));
        let bundled = || {
            self.app(folder)?
                .expand(specifier)
                .find_map(|path| self.script(&path))
        };
        aliased
            .or_else(bundled)
            .or_else(|| self.package_module(folder, specifier))
    }

    /// The source file that a path means: with any extension, as a folder's index, or as the
    /// TypeScript behind a `.js`.
    pub(super) fn script(&self, path: &str) -> Option<FileId> {
        let stem = EXTENSIONS
            .iter()
            .rev()
            .find_map(|extension| path.strip_suffix(extension));
        let with_extension = |stem: &str| {
            EXTENSIONS
                .iter()
                .find_map(|extension| self.file(&format!("{stem}{extension}")))
        };
        let exact = stem
            .and_then(|_| self.file(path))
            .filter(|_| !path.ends_with(".d.ts"));
        exact
            // `state.svelte` can mean `state.svelte.ts`.
            .or_else(|| stem.and_then(|_| with_extension(path)))
            .or_else(|| with_extension(stem.unwrap_or(path)))
            .or_else(|| with_extension(&paths::child(path, "index")))
    }

    pub(super) fn javascript_aliases(&self, file: FileId) -> Vec<String> {
        let folder = paths::parent(self.path(file));
        let mut names = self.package_specifiers(folder);
        for manifest in self
            .manifests
            .paths
            .iter()
            .filter(|path| path.ends_with("config.json"))
        {
            names.extend(self.tsconfig(paths::parent(manifest)).exact_names());
        }
        names.extend(self.app(folder).into_iter().flat_map(|it| it.prefixes()));
        names.retain(|name| {
            self.locate_javascript(folder, name)
                .is_none_or(|found| found == file)
        });
        names
    }
}

/// What the `*` in a pattern stands for in `text`; empty if there is none and they are equal.
pub(super) fn match_star<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((before, after)) => text.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == text).then_some(""),
    }
}

/// JSON that may have comments and trailing commas.
pub(super) fn parse_json(text: &str) -> Option<serde_json::Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}
