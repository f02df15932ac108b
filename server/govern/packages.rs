//! Where code uses an outside package: its imports, the names that come from them, and manifests.

use rustc_hash::FxHashSet;

use crate::files::paths;
use crate::graph::{FileId, Graph};
use crate::syntax::{FileFacts, ImportKind, Kind, Language, ModuleSystem, Span};
use crate::text::is_in;

const MANIFESTS: &str = "package.json deno.json Cargo.toml go.mod pyproject.toml setup.py setup.cfg \
    Pipfile pom.xml libs.versions.toml Gemfile composer.json Package.swift Podfile vcpkg.json \
    conanfile.txt Directory.Packages.props pubspec.yaml mix.exs build.sbt";
const MANIFEST_ENDINGS: [&str; 4] = [".gradle", ".gradle.kts", ".csproj", ".gemspec"];

/// An import as it is written.
pub(crate) struct Import<'f> {
    pub specifier: String,
    /// The name that it binds, or nothing.
    alias: &'f str,
    span: Span,
}

impl Import<'_> {
    /// Whether it leads to no file of the workspace.
    pub(crate) fn is_outside(&self, graph: &Graph, file: FileId) -> bool {
        let dependencies = graph.dependencies(file);
        let mut own = dependencies.iter().filter(|it| it.span == self.span);
        own.all(|it| it.files.is_empty())
    }
}

pub(crate) fn imports(facts: &FileFacts) -> Vec<Import<'_>> {
    let imports = facts.imports.iter();
    let imports = imports.filter(|it| it.kind != ImportKind::Submodule);
    imports
        .map(|it| Import {
            specifier: facts.written_path(it.target),
            alias: facts.text(it.alias),
            span: it.span,
        })
        .collect()
}

/// Whether a source file imports a package, as `packages` lists it.
pub(crate) fn is_imported(imports: &[Import], package: &str, language: Language) -> bool {
    imports.iter().any(|it| is_from(it, package, language))
}

/// Whether some lines of a file have a name that comes from a package.
pub(crate) fn is_used_in(facts: &FileFacts, text: &str, package: &str, lines: &str) -> bool {
    let imports = imports(facts);
    let own = imports
        .iter()
        .filter(|it| is_from(it, package, facts.language));
    let names = names_from(facts, text, &own.collect::<Vec<_>>());
    identifiers(lines).any(|it| it == package || names.contains(it))
}

/// The names that some imports bind, and the variables made from those, such as a logger.
pub(crate) fn names_from<'f>(
    facts: &'f FileFacts,
    text: &str,
    imports: &[&Import<'f>],
) -> FxHashSet<&'f str> {
    let mut names: FxHashSet<_> = imports.iter().map(|it| it.alias).collect();
    let values = facts
        .definitions
        .iter()
        .filter(|it| matches!(it.kind, Kind::Variable | Kind::Field));
    let made = values.filter(|it| {
        // The type of a Java field is outside the span of its name and value.
        let start = facts.line_start(facts.line(it.name_span.start));
        let line = text.get(start.unwrap_or_default() as usize..);
        let line = line.and_then(|it| it.lines().next()).unwrap_or_default();
        identifiers(line).any(|it| names.contains(it))
    });
    let made: Vec<_> = made.map(|it| facts.text(it.name)).collect();
    names.extend(made);
    names
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|it| !it.is_empty())
}

/// Whether a file lists the packages that a project depends on.
pub(crate) fn is_manifest(path: &str) -> bool {
    let name = paths::file_name(path);
    is_in(MANIFESTS, name)
        || MANIFEST_ENDINGS.iter().any(|it| name.ends_with(it))
        || (name.starts_with("requirements") && (name.ends_with(".txt") || name.ends_with(".in")))
}

/// Whether a line of a manifest names a package.
pub(crate) fn declares(line: &str, package: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('_', "-");
    let package = plain(without_artifact(package).trim_end_matches(['*', '/']));
    words_of(line).any(|word| {
        let rest = plain(word)
            .strip_prefix(&package)
            .map(|it| it.chars().next());
        matches!(rest, Some(None | Some('/' | '.')))
    })
}

/// What may be the names of packages on a line of a manifest.
pub(crate) fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|it: char| !it.is_alphanumeric() && !"@/._-".contains(it));
    words.filter(|it| !it.is_empty())
}

/// The last part of a package that has no wildcard: `slf4j` of `org.slf4j:slf4j-api`.
pub(super) fn last_name(package: &str) -> &str {
    let mut parts = without_artifact(package).rsplit(['.', '/', ':', '\\']);
    parts
        .find(|it| !it.is_empty() && !it.contains('*'))
        .unwrap_or_default()
}

fn is_from(import: &Import, package: &str, language: Language) -> bool {
    let package = without_artifact(package);
    // Most imports lack the package's last word, which is quick to see.
    import
        .specifier
        .contains(last_name(package).rsplit('-').next().unwrap_or_default())
        && is_in_package(&import.specifier, package, language)
}

/// The group of Maven's `group:artifact`.
fn without_artifact(package: &str) -> &str {
    let group = package.split_once(':').map(|it| it.0);
    group.filter(|it| it.contains('.')).unwrap_or(package)
}

/// Whether a specifier is the package or lies within it, whatever separates its parts.
pub(super) fn is_in_package(specifier: &str, package: &str, language: Language) -> bool {
    // `lodash.get` is a package of its own.
    let separators: &[char] = match language.dialect().imports.modules == ModuleSystem::Node {
        true => &['/', ':'],
        false => &['.', '/', ':', '\\'],
    };
    let parts = |text: &'_ str| -> Vec<String> {
        let parts = text.trim_start_matches("node:").split(separators);
        parts
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let matches = |(part, wanted): (&String, &String)| match wanted.split_once('*') {
        Some((start, end)) => {
            part.starts_with(start) && part.ends_with(end.trim_start_matches('*'))
        }
        // Cargo's `serde-json` is `serde_json` in code.
        None => part == wanted || (specifier.contains("::") && *part == wanted.replace('-', "_")),
    };
    // In a dotted name, ArchUnit's `..` and a leading `*` stand for any number of parts.
    let is_dotted = separators.contains(&'.') && !package.contains('/');
    let package = match (
        is_dotted,
        package.strip_prefix("*.").or(package.strip_prefix("**.")),
    ) {
        (true, Some(rest)) => format!("..{rest}"),
        _ => package.to_owned(),
    };
    let mut runs: Vec<_> = match is_dotted {
        true => package.split("..").map(parts).collect(),
        false => vec![parts(&package)],
    };
    runs.iter_mut()
        .for_each(|run| _ = run.pop_if(|last| last == "**"));
    let is_relative = specifier.starts_with('.')
        || (package.starts_with(['!', '*', '.']) && !(is_dotted && package.starts_with("..")));
    let written = parts(specifier);
    let starts = |rest: &[String], run: &[String]| {
        rest.len() >= run.len() && rest.iter().zip(run).all(matches)
    };
    let find_next = |at: usize, run: &Vec<String>| {
        (at..=written.len())
            .find(|&it| starts(&written[it..], run))
            .map(|it| it + run.len())
    };
    !is_relative
        && runs.iter().any(|it| !it.is_empty())
        && starts(&written, &runs[0])
        && runs[1..]
            .iter()
            .try_fold(runs[0].len(), find_next)
            .is_some()
}
