//! `paths` and `baseUrl` in `tsconfig.json` and `jsconfig.json`.

use std::sync::Arc;

use serde_json::Value;

use super::javascript::{match_star, parse_json};
use super::{Layout, ancestors, join};
use crate::files::paths;

/// Longer chains of `extends` are cycles.
const MOST_EXTENDS: usize = 8;

#[derive(Default)]
pub(crate) struct Aliases {
    base_url: Option<String>,
    /// The folder of the file that gave the patterns.
    origin: String,
    patterns: Vec<(String, Vec<String>)>,
}

impl Aliases {
    /// The paths to try for a specifier, best first.
    pub(crate) fn expand(&self, specifier: &str) -> Vec<String> {
        let base = self.base_url.as_deref().unwrap_or(&self.origin);
        let matching = self
            .patterns
            .iter()
            .filter_map(|(pattern, targets)| Some((match_star(pattern, specifier)?, targets)));
        let closest = matching.min_by_key(|(star, _)| star.len());
        let mapped = closest.into_iter().flat_map(|(star, targets)| {
            targets
                .iter()
                .filter_map(move |it| join(base, &it.replace('*', star)))
        });
        mapped
            .chain(
                self.base_url
                    .as_ref()
                    .and_then(|base| join(base, specifier)),
            )
            .collect()
    }

    /// The pattern `*` does not count, since packages match it too.
    pub(super) fn has_alias_for(&self, specifier: &str) -> bool {
        self.patterns.iter().any(|(pattern, targets)| {
            let is_own = targets.iter().all(|it| !it.contains("node_modules"));
            pattern != "*" && is_own && match_star(pattern, specifier).is_some()
        })
    }

    pub(crate) fn exact_names(&self) -> impl Iterator<Item = String> + '_ {
        self.patterns
            .iter()
            .map(|(pattern, _)| pattern.clone())
            .filter(|pattern| !pattern.contains('*'))
    }
}

impl Layout {
    /// The aliases of the nearest configuration.
    pub(super) fn tsconfig(&self, folder: &str) -> Arc<Aliases> {
        let listed = |path: String| {
            self.manifests
                .paths
                .binary_search_by(|it| (**it).cmp(&path))
                .ok()
        };
        let names = ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"];
        let nearest = ancestors(folder)
            .flat_map(|folder| names.map(|name| paths::child(folder, name)))
            .find_map(listed);
        let Some(path) = nearest.map(|index| &self.manifests.paths[index]) else {
            return Arc::default();
        };
        if let Some(known) = self.tsconfigs.get(path) {
            return known.clone();
        }
        let mut aliases = Aliases::default();
        self.read_tsconfig(path, &mut aliases, &mut Vec::new());
        self.tsconfigs
            .entry(path.clone())
            .or_insert(Arc::new(aliases))
            .clone()
    }

    /// Says whether the file exists.
    fn read_tsconfig(&self, path: &str, aliases: &mut Aliases, seen: &mut Vec<String>) -> bool {
        if seen.len() > MOST_EXTENDS || seen.iter().any(|it| it == path) {
            return true;
        }
        let Some(config) = (self.manifests.read)(path).as_deref().and_then(parse_json) else {
            return false;
        };
        seen.push(path.to_owned());
        let folder = paths::parent(path);
        for parent in strings(&config["extends"]) {
            self.read_named_tsconfig(folder, &parent, aliases, seen);
        }
        let options = &config["compilerOptions"];
        let own_folder = |text: &str| text.replace("${configDir}", ".");
        if let Some(base_url) = options["baseUrl"].as_str() {
            aliases.base_url = join(folder, &own_folder(base_url));
        }
        if let Some(patterns) = options["paths"].as_object() {
            let uses_config_dir = patterns
                .values()
                .flat_map(strings)
                .any(|it| it.contains("${configDir}"));
            aliases.origin =
                paths::parent(if uses_config_dir { &seen[0] } else { path }).to_owned();
            aliases.patterns = patterns
                .iter()
                .map(|(from, to)| {
                    (
                        from.clone(),
                        strings(to).iter().map(|it| own_folder(it)).collect(),
                    )
                })
                .collect();
        }
        // A solution-style configuration keeps its options in the files beside it that it refers to.
        let references = config["references"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it["path"].as_str());
        for sibling in references
            .filter(|it| it.ends_with(".json") && !it.trim_start_matches("./").contains('/'))
        {
            if aliases.patterns.is_empty() {
                self.read_named_tsconfig(folder, &format!("./{sibling}"), aliases, seen);
            }
        }
        true
    }

    fn read_named_tsconfig(
        &self,
        folder: &str,
        named: &str,
        aliases: &mut Aliases,
        seen: &mut Vec<String>,
    ) {
        let stems: Vec<String> = match named.starts_with('.') {
            true => join(folder, named).into_iter().collect(),
            false => {
                let installed = ancestors(folder)
                    .map(|folder| paths::child(folder, &format!("node_modules/{named}")));
                self.path_in_package(folder, named)
                    .into_iter()
                    .chain(installed)
                    .collect()
            }
        };
        let mut candidates = stems.iter().flat_map(|stem| {
            [
                stem.clone(),
                format!("{stem}.json"),
                paths::child(stem, "tsconfig.json"),
            ]
        });
        candidates.any(|path| path.ends_with(".json") && self.read_tsconfig(&path, aliases, seen));
    }
}

/// A string, or those in a list.
fn strings(value: &Value) -> Vec<String> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}
