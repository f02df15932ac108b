//! The packages that a manifest depends on.

use std::sync::LazyLock;

use regex::Regex;

use super::CheckedFile;
use crate::files::paths;
use crate::notes::ImportStyle;
use crate::syntax::{FileFacts, Span};

static QUOTED_REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"#.*|"([A-Za-z0-9][\w.-]*)[^"]*"|'([A-Za-z0-9][\w.-]*)[^']*'"#).expect("valid")
});
static REQUIREMENT_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*([A-Za-z0-9][\w.-]*)").expect("valid"));
static GO_REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^.*(?:=>|// indirect).*|^(?:require)?[ \t]+(\S+)[ \t]+v\d").expect("valid")
});

pub(super) struct Declared {
    pub span: Span,
    pub name: String,
    pub style: ImportStyle,
}

enum Layout {
    /// A table of packages, or a list of requirements, under a key such as `dependencies`.
    Keys,
    Lines(&'static Regex),
}

pub(super) fn is_manifest(path: &str) -> bool {
    layout(path).is_some()
}

/// `None` if the manifest cannot be read.
pub(super) fn dependencies(file: &CheckedFile<'_>) -> Option<Vec<Declared>> {
    let text = file.read().as_ref().ok()?;
    let spans = match layout(&file.path)? {
        Layout::Lines(regex) => {
            let style = style_under(paths::file_name(&file.path));
            let spans = captured(regex, text, 0).into_iter();
            spans.map(|it| (it, style)).collect()
        }
        Layout::Keys => under_keys(file.facts().filter(|it| it.syntax_errors == 0)?, text),
    };
    let declared = |(span, style): (Span, _)| Declared {
        span,
        name: span.slice(text).trim_matches(['"', '\'']).to_owned(),
        style,
    };
    let all = spans.into_iter().map(declared);
    Some(
        all.filter(|it| !is_platform(&file.path, &it.name))
            .collect(),
    )
}

/// Poetry and Composer list the language itself among the dependencies.
fn is_platform(path: &str, name: &str) -> bool {
    match paths::file_name(path) {
        "pyproject.toml" => name == "python",
        "composer.json" => !name.contains('/'),
        _ => false,
    }
}

/// `section` is the key above a dependency, or the name of a file of requirements.
fn style_under(section: &str) -> ImportStyle {
    let words = ["dev", "test", "group"];
    match words.iter().any(|it| section.contains(it)) {
        true => ImportStyle::Dev,
        false => ImportStyle::Static,
    }
}

/// Whether a dependency is the `package` of a rule, in which `*` stands for anything.
pub(super) fn is_package(name: &str, package: &str) -> bool {
    let [name, package] = [name, package].map(|it| it.to_lowercase().replace('_', "-"));
    match package.split_once('*') {
        Some((start, end)) => {
            name.starts_with(start) && name.ends_with(end.trim_start_matches('*'))
        }
        None => paths::is_within(&name, &package),
    }
}

fn layout(path: &str) -> Option<Layout> {
    match paths::file_name(path) {
        "package.json" | "composer.json" | "Cargo.toml" | "pyproject.toml" | "pubspec.yaml" => {
            Some(Layout::Keys)
        }
        "go.mod" => Some(Layout::Lines(&GO_REQUIREMENT)),
        name if name.starts_with("requirements") && name.ends_with(".txt") => {
            Some(Layout::Lines(&REQUIREMENT_LINE))
        }
        _ => None,
    }
}

fn under_keys(facts: &FileFacts, text: &str) -> Vec<(Span, ImportStyle)> {
    let is_section = |key: &str| {
        key.to_lowercase().ends_with("dependencies")
            || matches!(key, "require" | "require-dev" | "dependency-groups")
    };
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    for (index, definition) in (0..).zip(&facts.definitions) {
        let name = facts.qualified_name(index);
        let keys: Vec<_> = name.split('.').collect();
        // Deeper in JSON, such a key is something else, as `require` is in `exports`.
        let depth = if facts.language.name() == "json" {
            1
        } else {
            keys.len()
        };
        let Some(at) = keys[..depth].iter().position(|it| is_section(it)) else {
            continue;
        };
        let style = style_under(&keys[..=at].join("."));
        let start = definition.name_span.end.min(definition.span.end);
        let value = Span {
            start,
            ..definition.span
        }
        .slice(text);
        let is_list = value
            .trim_start_matches(['"', ':', '=', ' '])
            .starts_with('[');
        let has_groups = matches!(keys[at], "optional-dependencies" | "dependency-groups");
        if is_list && keys.len() == at + 1 + usize::from(has_groups) {
            let list = value.find('[').unwrap_or_default();
            let spans = captured(&QUOTED_REQUIREMENT, &value[list..], start as usize + list);
            found.extend(spans.into_iter().map(|it| (it, style)));
        } else if keys.len() > at + 1
            && !has_groups
            && !seen.iter().any(|it: &Span| it.contains(definition.span))
        {
            seen.push(definition.span);
            // In `[dependencies.serde]` and `serde.workspace = true`, the name is one part of the key.
            let written = definition.name_span.slice(text);
            let part = (written.find(keys[at + 1])).filter(|_| facts.language.name() == "toml");
            let span = part.map_or(definition.name_span, |offset| {
                let start = definition.name_span.range().start + offset;
                Span::new(start, start + keys[at + 1].len())
            });
            found.push((span, style));
        }
    }
    found
}

fn captured(regex: &Regex, text: &str, offset: usize) -> Vec<Span> {
    let names = regex
        .captures_iter(text)
        .filter_map(|it| it.get(1).or(it.get(2)));
    names
        .map(|it| Span::new(offset + it.start(), offset + it.end()))
        .collect()
}
