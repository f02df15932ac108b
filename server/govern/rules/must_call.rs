//! `must_call`: some path of calls leads from each of a note's symbols to another symbol.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{CheckedFile, Checker, NAME_THE_TYPE, Reads, Rules, Violation};
use crate::govern::catalog::NoteRule;
use crate::graph::reach::is_protocol;
use crate::graph::{EdgeKind, FileId, SymbolId};
use crate::notes::Located;
use crate::syntax::{Kind, Modifiers};

pub(super) const CHECKER: Checker = Checker {
    reads: Reads::Calls,
    files: |rules, rule| rules.subjects(rule).into_iter().map(|it| it.path).collect(),
    violations: Rules::missing_calls,
    flaws: Rules::call_flaws,
};

impl Rules {
    fn missing_calls(&self, rule: &NoteRule, file: &CheckedFile<'_>) -> Vec<Violation> {
        let Some(file) = file.id.filter(|_| file.may_hold_subject(rule)) else {
            return Vec::new();
        };
        let mut violations = Vec::new();
        for anchor in rule
            .symbols
            .iter()
            .filter_map(|&id| self.anchors.anchor(id))
        {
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
        let graph = &self.current.graph;
        let is_overload = |&it: &SymbolId| {
            let kind = graph.symbol(it).kind();
            matches!(kind, Kind::Function | Kind::Method | Kind::Constructor)
        };
        let stands_alone = |&&it: &&SymbolId| {
            let symbol = graph.symbol(it);
            let mut used = graph.edges_from(it).into_iter().map(|edge| edge.to);
            !symbol.definition.modifiers.has(Modifiers::DECLARATION)
                && !used.any(|other| other != it && parts.contains(&other))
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
        let goals = self.anchors.symbols_named(&rule.note, required);
        goals.first()?;
        let reached = self.reach_short_of(starts, &goals)?;
        let subject = self.current.graph.symbol(starts[0]);
        let is_open = (self.names_leading_to(&goals).into_iter())
            .any(|name| self.has_unresolved_call(&reached, name));
        let verb = if is_open {
            "may not call"
        } else {
            "does not call"
        };
        let what = format!("`{}` {verb} `{}`", subject.qualified_name(), required.value);
        let (file, span) = (subject.id.file, subject.definition.name_span);
        let mut violation = self.violation(
            rule,
            &CheckedFile::of(self, file),
            span,
            &what,
            &required.value,
        );
        violation.finding.is_omission = true;
        violation.lines = subject.facts.line(subject.definition.span.start)..=subject.line();
        Some(match is_open {
            true => violation.undetermined(NAME_THE_TYPE),
            false => violation,
        })
    }

    /// The goal's name, and those of the methods that call it directly.
    fn names_leading_to(&self, goals: &[SymbolId]) -> FxHashSet<&str> {
        let graph = &self.current.graph;
        let edges = graph.edges_to_each(goals).into_iter().flatten();
        let callers = edges.filter_map(|edge| Some(graph.symbol(edge.from?)));
        let methods = callers.filter(|it| it.kind() == Kind::Method && !it.is_test_code());
        let goals = goals.iter().map(|&it| graph.symbol(it));
        methods.chain(goals).map(|it| it.name()).collect()
    }

    /// All that `starts` can reach, unless that includes a goal. Whatever may run counts: a function
    /// passed as a value, an override, a constructor.
    fn reach_short_of(
        &self,
        starts: &[SymbolId],
        goals: &[SymbolId],
    ) -> Option<FxHashSet<SymbolId>> {
        let graph = &self.current.graph;
        let mut reached: FxHashSet<SymbolId> = starts.iter().copied().collect();
        let mut queue: VecDeque<SymbolId> = starts.iter().copied().collect();
        if starts.iter().any(|it| goals.contains(it)) {
            return None;
        }
        while let Some(symbol) = queue.pop_front() {
            let edges = graph.edges_from(symbol).into_iter();
            for edge in edges.filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::References))
            {
                if self
                    .current
                    .graph
                    .enclosing(edge.to)
                    .any(|it| goals.contains(&it))
                {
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
        let graph = &self.current.graph;
        let mut members = graph.members(class);
        members.retain(|&it| is_protocol(graph.symbol(it)));
        [graph.constructors(class), members].concat()
    }

    fn has_unresolved_call(&self, within: &FxHashSet<SymbolId>, name: &str) -> bool {
        let graph = &self.current.graph;
        let files: FxHashSet<FileId> = within.iter().map(|it| it.file).collect();
        files.into_iter().any(|file| {
            let callers = graph
                .unresolved_calls(file, name)
                .into_iter()
                .filter_map(|it| graph.symbol_at(file, it.start));
            callers
                .flat_map(|it| self.current.graph.enclosing(it))
                .any(|it| within.contains(&it))
        })
    }
}
