//! `only_called_by` and `must_call`: the rules on the call graph.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Flaw, Violation};
use crate::govern::anchors::catalog::NoteRule;
use crate::govern::anchors::patterns::PathPattern;
use crate::govern::{Governance, Target};
use crate::graph::reach::is_protocol;
use crate::graph::{Confidence, EdgeKind, FileId, SymbolId};
use crate::notes::{Located, RuleKind};
use crate::syntax::{Kind, Modifiers};

const NAME_THE_TYPE: &str = "give the receiver a type, so that the call can be resolved";

impl Governance {
    pub(super) fn forbidden_calls(&self, rule: &NoteRule, file: FileId) -> Vec<Violation> {
        let graph = self.graph();
        let guarded = self.guarded(rule);
        if guarded.is_empty() || graph.is_test_file(file) || rule.values.contains(graph.path(file))
        {
            return Vec::new();
        }
        let is_guarded = |symbol: SymbolId| self.enclosing(symbol).any(|it| guarded.contains(&it));
        let may_call = |caller: Option<SymbolId>| {
            caller.is_some_and(|caller| {
                let allowed: Vec<_> = rule
                    .rule
                    .values
                    .iter()
                    .flat_map(|it| self.find(&it.value))
                    .collect();
                graph.symbol(caller).is_test_code()
                    || is_guarded(caller)
                    || self.enclosing(caller).any(|it| allowed.contains(&it))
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
        let graph = self.graph();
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

    pub(super) fn missing_calls(&self, rule: &NoteRule, file: FileId) -> Vec<Violation> {
        let mut violations = Vec::new();
        for anchor in rule.symbols.iter().filter_map(|&id| self.anchor(id)) {
            let targets = anchor.governed().iter();
            let parts: Vec<_> = targets.flat_map(|it| self.symbols_of(it)).collect();
            for starts in self.ways_in(parts).iter().filter(|it| it[0].file == file) {
                let required = rule.rule.values.iter();
                violations.extend(required.filter_map(|it| self.missing_call(rule, starts, it)));
            }
        }
        violations
    }

    /// The groups of definitions that must each reach the goal. Each overload is a way in of its own,
    /// unless it hands over to another; the parts of anything else are one.
    fn ways_in(&self, parts: Vec<SymbolId>) -> Vec<Vec<SymbolId>> {
        let graph = self.graph();
        let is_overload = |&it: &SymbolId| {
            let kind = graph.symbol(it).kind();
            matches!(kind, Kind::Function | Kind::Method | Kind::Constructor)
        };
        let stands_alone = |&&it: &&SymbolId| {
            let symbol = graph.symbol(it);
            let mut inside = (symbol.facts.references.iter())
                .filter(|reference| symbol.definition.span.contains(reference.span));
            !symbol.definition.modifiers.has(Modifiers::DECLARATION)
                && !inside.any(|reference| reference.name == symbol.definition.name)
        };
        let alone = (parts.iter().all(is_overload))
            .then(|| parts.iter().filter(stands_alone).map(|&it| vec![it]));
        let mut ways: Vec<_> = alone.into_iter().flatten().collect();
        if ways.is_empty() && !parts.is_empty() {
            ways.push(parts);
        }
        ways
    }

    fn missing_call(
        &self,
        rule: &NoteRule,
        starts: &[SymbolId],
        required: &Located,
    ) -> Option<Violation> {
        let goals = self.find(&required.value);
        goals.first()?;
        let reached = self.reach_short_of(starts, &goals)?;
        let subject = self.graph().symbol(starts[0]);
        let is_open = (self.names_leading_to(&goals).into_iter())
            .any(|name| self.has_unresolved_call(&reached, name));
        let verb = if is_open {
            "may not call"
        } else {
            "does not call"
        };
        let what = format!("`{}` {verb} `{}`", subject.qualified_name(), required.value);
        let (file, span) = (subject.id.file, subject.definition.name_span);
        let mut violation = self.violation(rule, file, span, &what, &required.value);
        violation.lines = subject.facts.line(subject.definition.span.start)..=subject.line();
        Some(match is_open {
            true => violation.undetermined(NAME_THE_TYPE),
            false => violation,
        })
    }

    /// The goal's name, and those of the methods that call it directly.
    fn names_leading_to(&self, goals: &[SymbolId]) -> FxHashSet<&str> {
        let graph = self.graph();
        let edges = graph.edges_to_each(goals).into_iter().flatten();
        let callers = edges.filter_map(|edge| Some(graph.symbol(edge.from?)));
        let methods = callers.filter(|it| it.kind() == Kind::Method && !it.is_test_code());
        let goals = goals.iter().map(|&it| graph.symbol(it));
        methods.chain(goals).map(|it| it.name()).collect()
    }

    pub(super) fn call_flaw<'a>(&self, kind: RuleKind, written: &'a Located) -> Option<Flaw<'a>> {
        let value = &written.value;
        let takes_paths = kind == RuleKind::OnlyCalledBy;
        let is_path = || {
            PathPattern::new(value.trim_start_matches('!'))
                .select(&self.source().list())
                .next()
                .is_some()
        };
        if (takes_paths && is_path()) || !self.find(value).is_empty() {
            return None;
        }
        let (missing, help) = match takes_paths {
            true => (
                "file or symbol",
                "write a path or glob from the root of the repository, or `Class.name`",
            ),
            false => (
                "symbol",
                "write `name`, `Class.name` or `path#name`; it must be defined in this repository",
            ),
        };
        Some(Flaw {
            written,
            message: format!("{}: no {missing} `{value}`", kind.as_str()),
            help,
        })
    }

    fn guarded(&self, rule: &NoteRule) -> Vec<SymbolId> {
        self.subjects(rule)
            .iter()
            .flat_map(|it| self.symbols_of(it))
            .collect()
    }

    fn symbols_of(&self, target: &Target) -> Vec<SymbolId> {
        let parts = self.parts(target).into_iter();
        parts
            .filter_map(|index| {
                Some(SymbolId {
                    index,
                    ..target.symbol?
                })
            })
            .collect()
    }

    /// All that `starts` can reach, unless that includes a goal. Whatever may run counts: a function
    /// passed as a value, an override, a constructor.
    fn reach_short_of(
        &self,
        starts: &[SymbolId],
        goals: &[SymbolId],
    ) -> Option<FxHashSet<SymbolId>> {
        let graph = self.graph();
        let mut reached: FxHashSet<SymbolId> = starts.iter().copied().collect();
        let mut queue: VecDeque<SymbolId> = starts.iter().copied().collect();
        if starts.iter().any(|it| goals.contains(it)) {
            return None;
        }
        while let Some(symbol) = queue.pop_front() {
            let edges = graph.edges_from(symbol).into_iter();
            for edge in edges.filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::References))
            {
                if self.enclosing(edge.to).any(|it| goals.contains(&it)) {
                    return None;
                }
                // Building an object runs its constructor, not each of its methods.
                let runs = match graph.symbol(edge.to).kind().is_type() {
                    true => self.run_unnamed(edge.to),
                    false if reached.contains(&edge.to) => continue,
                    false => [vec![edge.to], graph.overriders(edge.to)].concat(),
                };
                if runs.iter().any(|it| goals.contains(it)) {
                    return None;
                }
                queue.extend(runs.into_iter().filter(|&it| reached.insert(it)));
            }
        }
        Some(reached)
    }

    /// What runs on an object with no call written: its constructors, and methods such as `__enter__`.
    fn run_unnamed(&self, class: SymbolId) -> Vec<SymbolId> {
        let graph = self.graph();
        let mut members = graph.members(class);
        members.retain(|&it| is_protocol(graph.symbol(it)));
        [graph.constructors(class), members].concat()
    }

    fn has_unresolved_call(&self, within: &FxHashSet<SymbolId>, name: &str) -> bool {
        let graph = self.graph();
        let files: FxHashSet<FileId> = within.iter().map(|it| it.file).collect();
        files.into_iter().any(|file| {
            let callers = graph
                .unresolved_calls(file, name)
                .into_iter()
                .filter_map(|it| graph.symbol_at(file, it.start));
            callers
                .flat_map(|it| self.enclosing(it))
                .any(|it| within.contains(&it))
        })
    }
}
