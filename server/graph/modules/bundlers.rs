//! What a bundler's or a framework's configuration adds to module resolution: aliases, and the
//! files that need no import.
//!
//! A configuration is a program. Only the paths that it spells out are taken from it.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Layout, ancestors, join};
use crate::files::paths;
use crate::graph::FileId;
use crate::syntax::{Language, Name, Parsed};

const TOOLS: [&str; 9] = [
    "vite", "vitest", "webpack", "rspack", "nuxt", "svelte", "astro", "vue", "craco",
];

pub(super) fn is_config(name: &str) -> bool {
    let (tool, rest) = name.split_once('.').unwrap_or_default();
    TOOLS.contains(&tool)
        && (rest.contains("config.") || tool == "webpack")
        && Language::of_path(name).is_some()
}

/// All that the configurations in one package say.
#[derive(Default)]
pub(super) struct App {
    folder: String,
    is_nuxt: bool,
    /// Each prefix of a specifier, with a path that it may stand for.
    aliases: Vec<(String, String)>,
    /// The folders whose exports need no import.
    script_folders: Vec<String>,
    /// The files whose default export needs no import, by the name that it gets.
    named_files: FxHashMap<Name, FileId>,
}

impl App {
    /// The paths to try for a specifier, best first.
    pub(super) fn expand<'a>(&'a self, specifier: &'a str) -> impl Iterator<Item = String> + 'a {
        self.aliases.iter().filter_map(move |(prefix, path)| {
            match specifier.strip_prefix(prefix)? {
                "" => Some(path.clone()),
                rest => join(path, rest.strip_prefix('/')?),
            }
        })
    }

    pub(super) fn prefixes(&self) -> impl Iterator<Item = String> + '_ {
        self.aliases.iter().map(|it| it.0.clone())
    }

    /// Whether the framework makes this module as it builds.
    pub(super) fn generates(&self, specifier: &str) -> bool {
        self.is_nuxt && specifier.starts_with('#')
    }
}

impl Layout {
    pub(super) fn app(&self, folder: &str) -> Option<&App> {
        let apps = self.apps();
        ancestors(folder).find_map(|folder| apps.iter().find(|it| it.folder == folder))
    }

    /// Whether code in this file can use some names without importing them.
    pub(crate) fn has_auto_imports(&self, file: FileId) -> bool {
        let mut apps = self.apps_around(file);
        apps.any(|it| !it.script_folders.is_empty() || !it.named_files.is_empty())
    }

    /// Whether `from` can use the exports of `file` without importing them.
    pub(crate) fn is_auto_imported(&self, from: FileId, file: FileId) -> bool {
        let mut folders = self.apps_around(from).flat_map(|it| &it.script_folders);
        folders.any(|folder| paths::is_under(self.path(file), folder))
    }

    /// The file whose default export `from` knows by this name.
    pub(crate) fn auto_imported_default(&self, from: FileId, name: Name) -> Option<FileId> {
        self.apps_around(from)
            .find_map(|it| it.named_files.get(&name).copied())
    }

    /// The names by which a file's default export is known without an import.
    pub(crate) fn auto_import_names(&self, file: FileId) -> Vec<Name> {
        let named = self.apps().iter().flat_map(|it| &it.named_files);
        named.filter(|it| *it.1 == file).map(|it| *it.0).collect()
    }

    /// A file's own app, and then the Nuxt layers around it or inside it.
    fn apps_around(&self, file: FileId) -> impl Iterator<Item = &App> {
        let own = self.app(paths::parent(self.path(file)));
        let is_layer = move |other: &&App| {
            own.is_some_and(|own| {
                let is_inside = |inner: &App, outer: &App| {
                    let path = inner.folder.strip_prefix(&outer.folder);
                    path.is_some_and(|it| it.trim_start_matches('/').starts_with("layers/"))
                };
                own.is_nuxt && other.is_nuxt && (is_inside(own, other) || is_inside(other, own))
            })
        };
        own.into_iter().chain(self.apps().iter().filter(is_layer))
    }

    fn apps(&self) -> &[App] {
        self.apps.get_or_init(|| {
            let mut apps: Vec<App> = Vec::new();
            for path in self
                .manifests
                .paths
                .iter()
                .filter(|it| is_config(paths::file_name(it)))
            {
                let own = paths::parent(path);
                // webpack's configuration often has a folder of its own in the package.
                let package = self
                    .package_folder(own)
                    .filter(|_| paths::file_name(path).starts_with("webpack"));
                let folder = package.unwrap_or(own);
                let index = apps
                    .iter()
                    .position(|it| it.folder == folder)
                    .unwrap_or_else(|| {
                        apps.push(App {
                            folder: folder.to_owned(),
                            ..App::default()
                        });
                        apps.len() - 1
                    });
                self.read_config(path, &mut apps[index]);
            }
            apps.iter_mut()
                .for_each(|app| app.aliases.sort_by_key(|it| std::cmp::Reverse(it.0.len())));
            apps
        })
    }

    fn read_config(&self, path: &str, app: &mut App) -> Option<()> {
        let text = (self.manifests.read)(path)?;
        let parsed = Parsed::new(Language::of_path(path)?, &text).ok()?;
        let config = Config::new(&text, parsed.tree().root_node());
        let root = app.folder.clone();
        let inside = |relative: &str| join(&root, relative).unwrap_or_default();
        for (prefix, target) in config.aliases() {
            let paths = [paths::parent(path), &root].map(|it| join(it, &target));
            app.aliases
                .extend(paths.into_iter().flatten().map(|it| (prefix.clone(), it)));
        }
        let mut source = inside("src");
        let mut components = text.contains("unplugin-vue-components");
        match paths::file_name(path).split('.').next()? {
            "svelte" => app.aliases.push(("$lib".to_owned(), inside("src/lib"))),
            "vue" => app.aliases.push(("@".to_owned(), inside("src"))),
            "nuxt" => {
                // Before Nuxt 4, `app/` held only the router's options.
                let has_app = self
                    .files_under(&inside("app"))
                    .any(|it| !self.path(it).contains("router."));
                let stated = config.values("srcDir").next().map(|it| config.path(it));
                source = inside(
                    stated
                        .as_deref()
                        .unwrap_or(if has_app { "app" } else { "" }),
                );
                let aliases = [
                    ("~", &source),
                    ("@", &source),
                    ("~~", &root),
                    ("@@", &root),
                    ("#shared", &inside("shared")),
                ];
                app.aliases
                    .extend(aliases.map(|(prefix, path)| (prefix.to_owned(), path.clone())));
                app.script_folders
                    .extend(["composables", "utils", "stores"].map(|it| paths::child(&source, it)));
                app.script_folders
                    .extend(["shared/utils", "shared/types", "server/utils"].map(inside));
                (app.is_nuxt, components) = (true, true);
            }
            _ => {}
        }
        for listed in config.values("dirs").flat_map(children) {
            let written = config.path(listed);
            let written = written
                .split('*')
                .next()?
                .trim_start_matches(['~', '@', '/']);
            let folders = [&source, &root].map(|it| join(it, written));
            app.script_folders
                .extend(folders.into_iter().flatten().filter(|it| !it.is_empty()));
        }
        self.name_files(app, components.then(|| paths::child(&source, "components")));
        Some(())
    }

    fn name_files(&self, app: &mut App, components: Option<String>) {
        let mut add =
            |name: String, file| _ = app.named_files.entry(Name::of(&name)).or_insert(file);
        for file in app
            .script_folders
            .iter()
            .flat_map(|it| self.files_under(it))
        {
            let mut name = words_of(paths::file_name(self.path(file))).concat();
            if let Some(first) = name.get_mut(..1) {
                first.make_ascii_lowercase();
            }
            add(name, file);
        }
        let Some(folder) = components else {
            return;
        };
        // A name that holds the folders comes before one that does not.
        for has_folders in [true, false] {
            for file in self
                .files_under(&folder)
                .filter(|&it| self.path(it).ends_with(".vue"))
            {
                let path = self.path(file)[folder.len() + 1..].trim_end_matches("/index.vue");
                let own = words_of(paths::file_name(path));
                let mut outer = if has_folders {
                    words_of(paths::parent(path))
                } else {
                    Vec::new()
                };
                // `user/UserCard.vue` is `UserCard`.
                let repeated = (0..outer.len()).find(|&at| own.starts_with(&outer[at..]));
                outer.truncate(repeated.unwrap_or(outer.len()));
                let name = [outer, own].concat().concat();
                add(format!("Lazy{name}"), file);
                add(name, file);
            }
        }
    }
}

/// The capitalised words of a path, up to its first `.`.
fn words_of(path: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut is_parted = true;
    for letter in path.chars().take_while(|&it| it != '.') {
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if !is_parted && !letter.is_uppercase() => word.push(letter),
            _ => words.push(letter.to_uppercase().collect()),
        }
        is_parted = !letter.is_alphanumeric();
    }
    words
}

struct Config<'t> {
    text: &'t str,
    /// Each key of an object and each variable, with its value.
    entries: Vec<(&'t str, Node<'t>)>,
}

impl<'t> Config<'t> {
    fn new(text: &'t str, root: Node<'t>) -> Self {
        let entries = descendants(root).filter_map(|it| entry(it, text)).collect();
        Self { text, entries }
    }

    fn values(&self, key: &str) -> impl Iterator<Item = Node<'t>> {
        self.entries
            .iter()
            .filter(move |it| it.0 == key)
            .map(|it| it.1)
    }

    /// From `alias: { "@": path }` and `alias: [{ find: "@", replacement: path }]`.
    fn aliases(&self) -> Vec<(String, String)> {
        let alias = |item: Node<'t>| {
            let fields: Vec<_> = children(item)
                .filter_map(|it| entry(it, self.text))
                .collect();
            let field = |key: &str| fields.iter().find(|it| it.0 == key).map(|it| it.1);
            let (prefix, target) = match entry(item, self.text) {
                Some((prefix, target)) => (prefix, target),
                None => (unquoted(field("find")?, self.text), field("replacement")?),
            };
            // In a regular expression, only the plain start counts.
            let prefix = prefix
                .strip_prefix("/^")
                .map_or(prefix, |it| it.split(['\\', '(']).next().unwrap_or(it));
            let is_package = target.kind() == "string"
                && !unquoted(target, self.text).starts_with(['.', '/'])
                && !prefix.starts_with('$');
            let path = self.path(target);
            let bare = |text: &str| {
                text.trim_end_matches("$1")
                    .trim_end_matches(['/', '*', '$'])
                    .to_owned()
            };
            (!is_package || path.starts_with("src")).then(|| (bare(prefix), bare(&path)))
        };
        self.values("alias")
            .flat_map(children)
            .filter_map(alias)
            .collect()
    }

    /// The strings in an expression such as `resolve(root, "src")`, joined as a relative path.
    fn path(&self, expression: Node<'t>) -> String {
        let is_fragment = |it: &Node| it.kind() == "string_fragment";
        let parts = descendants(expression).flat_map(|node| {
            let is_argument = node.kind() == "identifier"
                && node
                    .parent()
                    .and_then(|it| it.child_by_field_name("function"))
                    != Some(node);
            let held = self.values(unquoted(node, self.text)).find(|it| {
                is_argument
                    && it
                        .parent()
                        .is_some_and(|it| it.kind() == "variable_declarator")
            });
            held.into_iter()
                .flat_map(descendants)
                .chain([node])
                .filter(is_fragment)
        });
        let parts: Vec<&str> = parts
            .map(|it| self.text[it.byte_range()].trim_matches('/'))
            .filter(|it| !it.is_empty())
            .collect();
        parts.join("/")
    }
}

fn entry<'t>(node: Node<'t>, text: &'t str) -> Option<(&'t str, Node<'t>)> {
    let key = node
        .child_by_field_name("key")
        .or(node.child_by_field_name("name"))?;
    Some((unquoted(key, text), node.child_by_field_name("value")?))
}

fn unquoted<'t>(node: Node<'t>, text: &'t str) -> &'t str {
    text[node.byte_range()].trim_matches(['"', '\'', '`'])
}

fn children(node: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> {
    node.named_children(&mut node.walk())
        .collect::<Vec<_>>()
        .into_iter()
}

/// A node and all below it, in source order.
fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut waiting = vec![root];
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        waiting.extend(children(node).rev());
        Some(node)
    })
}
