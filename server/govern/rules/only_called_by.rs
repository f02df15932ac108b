//! `only_called_by`: a note's symbols are called from nowhere but some files and symbols.

use super::Rules;
use super::{NAME_THE_TYPE, Violation};
use crate::govern::catalog::NoteRule;
use crate::graph::{Confidence, FileId, SymbolId};
use crate::syntax::Kind;

impl Rules {
    pub(super) fn forbidden_calls(&self, rule: &NoteRule, file: FileId) -> Vec<Violation> {
        let graph = &self.current.graph;
        let guarded = self.guarded(rule);
        if guarded.is_empty() || graph.is_test_file(file) || rule.values.contains(graph.path(file))
        {
            return Vec::new();
        }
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
                    .flat_map(|it| self.current.graph.find(&it.value))
                    .collect();
                graph.symbol(caller).is_test_code()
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
        let mut calls = graph.calls_in(file);
        calls.retain(|edge| {
            let builds = || {
                graph
                    .constructors(edge.to)
                    .iter()
                    .any(|it| guarded.contains(it))
            };
            (is_guarded(edge.to) || (guards_constructor && builds())) && !may_call(edge.from)
        });
        calls.dedup_by_key(|edge| edge.span);

        let mut violations = Vec::new();
        for edge in calls {
            let name = graph.symbol(edge.to).qualified_name();
            violations.push(match edge.confidence {
                Confidence::Exact => {
                    self.violation(rule, file, edge.span, &format!("calls `{name}`"), &name)
                }
                Confidence::Likely => self
                    .violation(rule, file, edge.span, &format!("may call `{name}`"), &name)
                    .undetermined(NAME_THE_TYPE),
            });
        }
        let mut names: Vec<_> = guarded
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
                    self.violation(rule, file, span, &what, &qualified)
                        .undetermined(NAME_THE_TYPE),
                );
            }
        }
        violations
    }

    /// The files that may call what a rule guards.
    pub(super) fn calling_files(&self, rule: &NoteRule) -> Vec<FileId> {
        let graph = &self.current.graph;
        let mut guarded = self.guarded(rule);
        let by_name: Vec<_> = guarded
            .iter()
            .flat_map(|&it| graph.files_mentioning(graph.symbol(it).name()))
            .collect();
        let types = guarded
            .clone()
            .into_iter()
            .filter(|&it| graph.symbol(it).kind().is_type());
        guarded.extend(types.flat_map(|it| graph.members(it)));
        let edges = graph.edges_to_each(&guarded).into_iter().flatten();
        edges.map(|edge| edge.file).chain(by_name).collect()
    }

    pub(super) fn guarded(&self, rule: &NoteRule) -> Vec<SymbolId> {
        self.subjects(rule)
            .iter()
            .flat_map(|it| self.symbols_of(it))
            .collect()
    }
}
