//! The imports that a file's facts lack: a module that Python loads by its name, and the path of a
//! Rust macro.

use std::sync::LazyLock;

use regex::Regex;

use super::CheckedFile;
use crate::graph::{Dependency, FileId, Graph};
use crate::syntax::{ModuleSystem, Span};

const PYTHON_LOADERS: [&str; 2] = ["import_module", "__import__"];
static PYTHON_LOAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)\b(?:import_module|__import__)\(\s*["']([\w.]+)["']\s*[,)]"#).expect("valid")
});
static RUST_MACRO: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b([a-z]\w*(?:::\w+)+)!").expect("valid"));

pub(super) fn loaded_modules(graph: &Graph, id: FileId, file: &CheckedFile<'_>) -> Vec<Dependency> {
    let facts = graph.facts(id);
    let calls_loader =
        || (facts.references.iter()).any(|it| PYTHON_LOADERS.contains(&facts.text(it.name)));
    let (regex, is_located) = match facts.language.dialect().imports.modules {
        ModuleSystem::Python if calls_loader() => (&PYTHON_LOAD, true),
        ModuleSystem::Cargo => (&RUST_MACRO, false),
        _ => return Vec::new(),
    };
    let loads = regex.captures_iter(file.text()).filter_map(|found| {
        let (span, specifier) = (Span::from(found.get_match().range()), found[1].to_owned());
        // A comment or a string has no reference.
        facts.first_reference_in(span)?;
        let target = is_located.then(|| graph.module_file(id, &specifier));
        Some(Dependency {
            span,
            line: facts.line(span.start),
            files: Vec::from_iter(target.flatten()),
            specifier,
            is_type_only: false,
        })
    });
    // A macro of the crate itself is no import of a package.
    let is_own = |it: &Dependency| {
        ["crate::", "self::", "super::"]
            .iter()
            .any(|own| it.specifier.starts_with(own))
    };
    loads.filter(|it| !is_own(it)).collect()
}
