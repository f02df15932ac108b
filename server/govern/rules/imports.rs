//! What a file imports, as the rules on imports count it, and where that leads through other files.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{is_exempt, is_import_exempt};
use super::loaded::loaded_modules;
use super::{CheckedFile, Rules, Violation};
use crate::govern::catalog::{Catalog, NoteRule};
use crate::graph::reach::address;
use crate::graph::{Dependency, Edge, FileId};
use crate::notes::ImportStyle;
use crate::store::MemoryCache;
use crate::syntax::{Language, ModuleSystem, Scope, Span};

/// One of these is in every statement that imports.
pub(super) const IMPORT_WORDS: [&str; 6] =
    ["import", "require", "include", "use", "using", "source"];
/// The calls that load a module while the program runs.
const LOADERS: [&str; 3] = ["import(", "import_module(", "__import__("];

/// The first place at which a file surely depends on another.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub span: Span,
    pub to: FileId,
}

/// For each file from which something forbidden can be reached, the next step.
pub(super) type Routes = FxHashMap<FileId, Step>;

pub(super) enum Step {
    Through(FileId),
    Imports(String),
}

/// A file's links under one rule. They hold for as long as the graph gives the very lists that they were made from.
#[derive(Clone)]
pub(super) struct KnownLinks {
    /// Kept so that the rule's address, by which this is found, is not reused.
    _catalog: Arc<Catalog>,
    imports: Arc<[Dependency]>,
    uses: Option<Arc<[Edge]>>,
    links: Arc<[Link]>,
}

/// What has been worked out about one revision, by rule.
#[derive(Default)]
pub(super) struct ImportCache {
    dependencies: MemoryCache<FileId, Arc<[Dependency]>>,
    routes: MemoryCache<(usize, usize), Arc<Routes>>,
}

impl Rules {
    pub(super) fn dependencies(&self, id: FileId, file: &CheckedFile<'_>) -> Arc<[Dependency]> {
        self.imports.dependencies.get_or(id, || {
            let mut all = self.current.graph.direct_dependencies(id).to_vec();
            all.extend(loaded_modules(&self.current.graph, id, file));
            all.into()
        })
    }

    /// The imports that a rule's modifiers let count.
    pub(super) fn counted_imports<'f>(
        &self,
        rule: &NoteRule,
        file: &'f CheckedFile<'_>,
    ) -> impl Iterator<Item = &'f Dependency> {
        let styles = &rule.invariant.modifiers.imports;
        file.dependencies().iter().filter(move |it| {
            (styles.is_empty() || styles.contains(&style(file, it)))
                && !is_import_exempt(rule, file, it.span)
                && !self.is_ignored(rule, file, &it.specifier, &it.files)
        })
    }

    /// The uses of types and functions of other files, in the languages where a namespace or a full
    /// name reaches a file with no import of it.
    pub(super) fn unimported_uses(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Edge> {
        let uses = self.named_uses(rule, file).unwrap_or_default();
        let is_ignored = |edge: &Edge| {
            let used = self.current.graph.symbol(edge.to);
            let (package, name) = (used.facts.text(used.facts.package), used.qualified_name());
            let name = format!("{package}.{name}");
            self.is_ignored(rule, file, name.trim_start_matches('.'), &[edge.to.file])
        };
        let has_ignored = !rule.invariant.modifiers.ignore_imports.is_empty();
        let counts = |edge: &Edge| {
            !(is_exempt(rule, file, edge.span.start) || (has_ignored && is_ignored(edge)))
        };
        uses.iter().copied().filter(counts).collect()
    }

    fn named_uses(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Option<Arc<[Edge]>> {
        let graph = &self.current.graph;
        let is_wanted = file.language.is_some_and(imports_namespaces)
            && graph.is_complete()
            && rule.invariant.modifiers.counts(ImportStyle::Static);
        Some(graph.uses_named_outright(file.id.filter(|_| is_wanted)?))
    }

    pub(super) fn links(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Arc<[Link]> {
        let (Some(id), Some(language)) = (file.id, file.language) else {
            return Arc::default();
        };
        let (key, cache) = ((rule.identity(), id), &self.cache.links);
        let imports = self.current.graph.direct_dependencies(id);
        let uses = self.named_uses(rule, file);
        if let Some(known) = cache.get(&key)
            && Arc::ptr_eq(&known.imports, &imports)
            && known.uses.as_ref().map(address) == uses.as_ref().map(address)
        {
            return known.links;
        }
        let is_sure =
            |it: &&Dependency| !language.dialect().imports.are_lazy || it.files.len() == 1;
        let imported = (self.counted_imports(rule, file).filter(is_sure))
            .flat_map(|it| it.files.iter().map(|&to| Link { span: it.span, to }));
        let used = self.unimported_uses(rule, file).into_iter().map(|it| Link {
            span: it.span,
            to: it.to.file,
        });
        let mut seen = FxHashSet::default();
        let links: Arc<[Link]> = imported
            .chain(used)
            .filter(|it| seen.insert(it.to))
            .collect();
        let known = KnownLinks {
            _catalog: self.catalog.clone(),
            imports,
            uses,
            links: links.clone(),
        };
        cache.insert(key, known);
        links
    }

    /// The shortest ways to something forbidden, through the files that `is_between`. `part` tells
    /// apart the questions of one rule.
    pub(super) fn routes(
        &self,
        rule: &NoteRule,
        part: usize,
        is_between: impl Fn(&str) -> bool + Sync,
        forbidden_import: impl Fn(&CheckedFile<'_>) -> Option<String> + Sync,
    ) -> Arc<Routes> {
        let graph = &self.current.graph;
        self.imports.routes.get_or((rule.identity(), part), || {
            let (mut routes, mut pending) = (Routes::default(), VecDeque::new());
            let mut importers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
            let governed = (rule.checker().files)(self, rule);
            let mut level: Vec<_> = governed.iter().filter_map(|it| graph.file(it)).collect();
            level.sort_unstable();
            level.dedup();
            let mut seen: FxHashSet<_> = level.iter().copied().collect();
            let read = |id: FileId| {
                let (file, is_between) = (CheckedFile::of(self, id), is_between(graph.path(id)));
                let forbidden = is_between.then(|| forbidden_import(&file)).flatten();
                (id, is_between, self.links(rule, &file), forbidden)
            };
            // Only the files that governed code leads to are read.
            while !level.is_empty() {
                let files: Vec<_> = level.par_drain(..).map(read).collect();
                for (id, is_on_the_way, links, forbidden) in files {
                    let onward = links.iter().map(|it| it.to);
                    level
                        .extend(onward.filter(|&it| seen.insert(it) && is_between(graph.path(it))));
                    for link in links.iter().filter(|_| is_on_the_way) {
                        importers.entry(link.to).or_default().push(id);
                    }
                    if let Some(name) = forbidden {
                        routes.insert(id, Step::Imports(name));
                        pending.push_back(id);
                    }
                }
            }
            while let Some(next) = pending.pop_front() {
                for &importer in importers.get(&next).into_iter().flatten() {
                    if let Entry::Vacant(entry) = routes.entry(importer) {
                        entry.insert(Step::Through(next));
                        pending.push_back(importer);
                    }
                }
            }
            Arc::new(routes)
        })
    }

    /// A violation for each of `links` that starts one of the `routes`.
    pub(super) fn indirect_violations(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        links: impl Iterator<Item = Link>,
        routes: &Routes,
    ) -> Vec<Violation> {
        let graph = &self.current.graph;
        let violation = |link: Link| {
            let (mut chain, mut at) = (vec![graph.path(link.to)], link.to);
            let end = loop {
                match routes.get(&at)? {
                    Step::Imports(name) => break name,
                    Step::Through(next) => at = *next,
                }
                chain.push(graph.path(at));
            };
            let what = format!("imports {end} through {}", chain.join(" -> "));
            Some(self.import_violation(rule, file, link.span, &what, chain[0]))
        };
        one_for_each_statement(links.filter_map(violation).collect())
    }

    pub(super) fn import_violation(
        &self,
        rule: &NoteRule,
        file: &CheckedFile<'_>,
        span: Span,
        what: &str,
        matched: &str,
    ) -> Violation {
        let mut violation = self.violation(rule, file, span, what, matched);
        let first = statement_line(file.text(), span, violation.finding.line);
        violation.lines = first..=*violation.lines.end();
        violation
    }
}

/// A package of many files is one thing to import.
pub(super) fn one_for_each_statement(mut violations: Vec<Violation>) -> Vec<Violation> {
    violations.dedup_by_key(|it| it.finding.span);
    violations
}

pub(super) fn imports_namespaces(language: Language) -> bool {
    language.dialect().scoping.namespaces && !language.dialect().scoping.headers
}

fn style(file: &CheckedFile<'_>, dependency: &Dependency) -> ImportStyle {
    let Some(facts) = file.facts().filter(|_| !dependency.is_type_only) else {
        return ImportStyle::Type;
    };
    let runs_imports = matches!(
        facts.language.dialect().imports.modules,
        ModuleSystem::Python | ModuleSystem::Node | ModuleSystem::Ruby
    );
    let is_in_function = (facts.definition_at(dependency.span.start)).is_some_and(|inner| {
        (facts.ancestry(Scope::of(inner))).any(|it| facts.definition(it).kind.is_function())
    });
    let text = file.text().split_at_checked(dependency.span.start as usize);
    let (before, rest) = text.unwrap_or_default();
    // The call is around the import's place, or follows the names that it binds.
    let ends: &[char] = match facts.language.dialect().imports.modules {
        ModuleSystem::Node => &['"', '\'', '`'],
        _ => &['\n', '#'],
    };
    let up_to_module = rest.split(ends).next().unwrap_or_default();
    let is_loaded = |it: &&str| before.trim_end().ends_with(it) || up_to_module.contains(it);
    match runs_imports && (is_in_function || LOADERS.iter().any(is_loaded)) {
        true => ImportStyle::Dynamic,
        false => ImportStyle::Static,
    }
}

/// The line on which the statement of an import starts, when it lists its names on later lines.
fn statement_line(text: &str, span: Span, first: u32) -> u32 {
    let is_start = |line: &str| {
        let mut words = line.split_whitespace().take(2);
        words.any(|word| matches!(word, "import" | "from" | "use" | "export" | "const"))
    };
    let before = text.get(..span.start as usize).unwrap_or_default();
    for (above, line) in (0..).zip(before.rsplit('\n')) {
        let code = line.split(['#', '/']).next().unwrap_or_default().trim_end();
        let runs_on = above == 0 || code.is_empty() || code.ends_with([',', '(', '{', '\\']);
        if !runs_on {
            break;
        } else if is_start(code) {
            return first.saturating_sub(above);
        }
    }
    first
}
