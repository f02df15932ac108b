//! `only_called_by`: a note's symbols are called from nowhere but some files and symbols.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CheckedFile, Checker, NAME_THE_TYPE, Reads, Rules, Violation};
use crate::files::paths;
use crate::govern::catalog::NoteRule;
use crate::graph::{Confidence, Edge, EdgeKind, FileId, SymbolId, is_test_path};
use crate::syntax::{Definition, Kind, Modifiers, ModuleSystem, Scope, Term};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Calls,
    files: Rules::calling_files,
    violations: Rules::forbidden_calls,
    flaws: Rules::call_flaws,
};

/// Endings that product code has too, as `abTest.ts` and `openapi-spec.ts` do.
const DOUBTFUL_ENDINGS: [&str; 4] = ["Test", "Tests", "-test", "-spec"];

impl Rules {
    fn forbidden_calls(&self, rule: &NoteRule, checked: &CheckedFile<'_>) -> Vec<Violation> {
        let graph = &self.current.graph;
        let guarded = self.guarded(rule);
        let is_bound = |&id: &FileId| {
            !guarded.is_empty() && !self.is_test_file(id) && !rule.values.contains(&checked.path)
        };
        let Some(file) = checked.id.filter(is_bound) else {
            return Vec::new();
        };
        let facts = graph.facts(file);
        let is_guarded = |symbol: SymbolId| {
            self.current
                .graph
                .enclosing(symbol)
                .any(|it| guarded.contains(&it))
        };
        let may_call = |caller: Option<SymbolId>| {
            caller.is_some_and(|caller| {
                let allowed: Vec<_> = rule
                    .rule
                    .values
                    .iter()
                    .flat_map(|it| self.anchors.symbols_named(&rule.note, it))
                    .collect();
                facts
                    .ancestry(Scope::of(caller.index))
                    .any(|it| is_for_tests(facts.definition(it)))
                    || is_guarded(caller)
                    || self
                        .current
                        .graph
                        .enclosing(caller)
                        .any(|it| allowed.contains(&it))
            })
        };
        let guards_constructor = guarded
            .iter()
            .any(|&it| graph.symbol(it).kind() == Kind::Constructor);
        let mut calls = self.calls_by_any_spelling(file, checked);
        let methods = self.with_members(&guarded);
        let (overriders, bases) = self.kin_of(&methods);
        let is_named = |called: SymbolId| {
            let builds = || (graph.constructors(called).iter()).any(|it| guarded.contains(it));
            is_guarded(called) || overriders.contains(&called) || (guards_constructor && builds())
        };
        let is_kin = |it: SymbolId| overriders.contains(&it);
        calls.retain(|edge| {
            (is_named(edge.to) || bases.contains_key(&edge.to))
                && !may_call(edge.from)
                && !edge.from.is_some_and(is_kin)
        });
        calls.dedup_by_key(|edge| edge.span);

        let mut violations = Vec::new();
        for mut edge in calls {
            // A call through an interface may run another implementation.
            if !is_named(edge.to) {
                (edge.to, edge.confidence) = (bases[&edge.to], Confidence::Likely);
            }
            let name = graph.symbol(edge.to).qualified_name();
            violations.push(match edge.confidence {
                Confidence::Exact => {
                    self.violation(rule, checked, edge.span, &format!("calls `{name}`"), &name)
                }
                Confidence::Likely => self
                    .violation(
                        rule,
                        checked,
                        edge.span,
                        &format!("may call `{name}`"),
                        &name,
                    )
                    .undetermined(NAME_THE_TYPE),
            });
        }
        let mut names: Vec<_> = methods
            .iter()
            .map(|&it| graph.symbol(it))
            .map(|it| (it.name(), it.qualified_name()))
            .collect();
        names.dedup();
        for (name, qualified) in names {
            let sites = graph.unresolved_calls(file, name).into_iter();
            for span in sites.filter(|span| !may_call(graph.symbol_at(file, span.start))) {
                let what = format!("may call `{qualified}`");
                violations.push(
                    self.violation(rule, checked, span, &what, &qualified)
                        .undetermined(NAME_THE_TYPE),
                );
            }
        }
        violations
    }

    /// The calls in a file, with those through `call`, `apply` and a variable that names a function.
    fn calls_by_any_spelling(&self, id: FileId, file: &CheckedFile<'_>) -> Vec<Edge> {
        let graph = &self.current.graph;
        let (facts, mut calls) = (graph.facts(id), graph.calls_in(id));
        if facts.language.dialect().imports.modules == ModuleSystem::Node {
            for method in facts
                .references
                .iter()
                .filter(|it| matches!(facts.text(it.name), "call" | "apply"))
            {
                let before = file
                    .text()
                    .get(..method.span.start as usize)
                    .unwrap_or_default();
                let end = before.trim_end_matches(['.', '?', '!']).len() as u32;
                let functions = graph.edges_at(id, end.saturating_sub(1)).into_iter();
                calls.extend(functions.filter(|it| graph.symbol(it.to).kind().is_function()));
            }
        }
        let aliased = calls.iter().filter_map(|call| {
            let named = self.function_named_by(call.to)?;
            let confidence = call.confidence.max(named.confidence);
            Some(Edge {
                to: named.to,
                confidence,
                ..*call
            })
        });
        calls.extend(aliased.collect::<Vec<_>>());
        calls.sort_by_key(|it| it.span);
        calls
    }

    /// The edge from a variable to the function that is its whole value.
    fn function_named_by(&self, variable: SymbolId) -> Option<Edge> {
        let graph = &self.current.graph;
        let symbol = Some(graph.symbol(variable)).filter(|it| it.kind() == Kind::Variable)?;
        let value = symbol.facts.term(symbol.definition.value);
        matches!(
            value,
            Term::Name { .. } | Term::Member { .. } | Term::Definition(_)
        )
        .then_some(())?;
        let last = graph
            .edges_within(variable.file, symbol.definition.span)
            .pop();
        last.filter(|it| {
            it.kind == EdgeKind::References && graph.symbol(it.to).kind().is_function()
        })
    }

    /// A name that only sounds like a test's makes a file one if it holds tests.
    pub(super) fn is_test_file(&self, file: FileId) -> bool {
        let graph = &self.current.graph;
        let (path, language) = (graph.path(file), graph.source_file(file).language);
        let (stem, extension) = paths::file_name(path).rsplit_once('.').unwrap_or_default();
        let is_doubtful = || {
            DOUBTFUL_ENDINGS.iter().any(|it| stem.ends_with(it))
                && !is_test_path(
                    &paths::child(paths::parent(path), &format!("a.{extension}")),
                    language,
                )
        };
        let is_test = |it: &Definition| is_for_tests(it) || it.modifiers.has(Modifiers::TEST_NAME);
        graph.is_test_file(file)
            && (!is_doubtful() || graph.facts(file).definitions.iter().any(is_test))
    }

    /// The files that may call what a rule guards.
    fn calling_files(&self, rule: &NoteRule) -> Vec<Arc<str>> {
        let graph = &self.current.graph;
        let mut guarded = self.with_members(&self.guarded(rule));
        let by_name: Vec<_> = guarded
            .iter()
            .flat_map(|&it| graph.files_mentioning(graph.symbol(it).name()))
            .collect();
        let (overriders, bases) = self.kin_of(&guarded);
        guarded.extend(overriders.into_iter().chain(bases.into_keys()));
        let edges = graph.edges_to_each(&guarded).concat();
        let aliases = edges
            .iter()
            .filter_map(|it| it.from)
            .filter(|&it| self.function_named_by(it).is_some());
        let through_aliases = graph.edges_to_each(&aliases.collect::<Vec<_>>()).concat();
        let files = edges
            .iter()
            .chain(&through_aliases)
            .map(|edge| edge.file)
            .chain(by_name);
        files.map(|it| graph.source_file(it).path.clone()).collect()
    }

    fn with_members(&self, symbols: &[SymbolId]) -> Vec<SymbolId> {
        let graph = &self.current.graph;
        let types = (symbols.iter()).filter(|&&it| graph.symbol(it).kind().is_type());
        let members = types.flat_map(|&it| graph.members(it));
        symbols.iter().copied().chain(members).collect()
    }

    /// What overrides these methods, and what they override, each with one that does.
    fn kin_of(&self, methods: &[SymbolId]) -> (Vec<SymbolId>, FxHashMap<SymbolId, SymbolId>) {
        let graph = &self.current.graph;
        let bases = |&method: &SymbolId| {
            let bases = graph.overridden(method).into_iter();
            bases.map(move |it| (it, method))
        };
        (
            (methods.iter().flat_map(|&it| graph.overriders(it))).collect(),
            methods.iter().flat_map(bases).collect(),
        )
    }

    pub(super) fn guarded(&self, rule: &NoteRule) -> Vec<SymbolId> {
        self.subjects(rule)
            .iter()
            .flat_map(|it| self.symbols_of(it))
            .collect()
    }
}

fn is_for_tests(definition: &Definition) -> bool {
    definition.kind == Kind::Suite
        || definition
            .modifiers
            .has(Modifiers::TEST.with(Modifiers::TEST_ONLY))
}
