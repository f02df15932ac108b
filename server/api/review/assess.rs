//! Works out every part of a review from its subject.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::subject::Subject;
use super::{Changed, ChangedFile, Dependent, Flow, ImportingFile, ReviewAnswer, Risk};
use crate::api::brief::NoteBrief;
use crate::api::site::{Site, TestSite};
use crate::govern::{Code, Finding};
use crate::graph::reach::{Extent, Reach, ReachingTest, Via};
use crate::graph::{Cause, Confidence, Graph, Symbol, SymbolId};
use crate::impact::{self, User};
use crate::links::Ranker;
use crate::revision::{ChangeKind, FileChange, SymbolChange};
use crate::syntax::{Kind, Language, Modifiers};
use crate::test_commands;
use crate::workspace::Snapshot;

struct Assessment<'a> {
    snapshot: &'a Snapshot,
    graph: &'a Graph,
    subject: &'a Subject,
    reach: Reach<'a>,
    extent: Extent,
    /// The changed and the named symbols that exist today, sorted.
    symbols: Vec<SymbolId>,
    /// Those of them that differ from the base, and those that are new.
    differing: FxHashSet<SymbolId>,
    added: FxHashSet<SymbolId>,
    answer: ReviewAnswer,
}

pub(super) fn assess(snapshot: &Snapshot, subject: Subject, extent: Extent) -> ReviewAnswer {
    let graph = snapshot.graph();
    let changes = || symbol_changes(&subject).map(|it| it.1);
    let differing: FxHashSet<_> = changes().filter_map(|it| it.symbol).collect();
    let added = changes().filter(|it| it.kind == ChangeKind::Added);
    let mut symbols: Vec<_> = differing
        .iter()
        .chain(&subject.named.symbols)
        .copied()
        .collect();
    symbols.sort_unstable();
    symbols.dedup();
    let mut assessment = Assessment {
        snapshot,
        graph,
        subject: &subject,
        reach: Reach::for_each_of(graph, symbols.len(), extent),
        extent,
        symbols,
        differing,
        added: added.filter_map(|it| it.symbol).collect(),
        answer: ReviewAnswer::default(),
    };
    assessment.list_changes();
    assessment.find_notes();
    assessment.find_dependents();
    assessment.find_importers();
    assessment.find_tests();
    assessment.find_unread();
    assessment.gather_findings();
    let mut answer = ReviewAnswer {
        subject: subject.title.clone(),
        relaxations: subject.relaxations.clone(),
        ..assessment.answer
    };
    answer.risk = Risk::of(&answer);
    answer
}

fn symbol_changes(subject: &Subject) -> impl Iterator<Item = (&FileChange, &SymbolChange)> {
    (subject.changes.iter()).flat_map(|file| file.symbols.iter().map(move |change| (file, change)))
}

impl Assessment<'_> {
    fn list_changes(&mut self) {
        let (graph, subject) = (self.graph, self.subject);
        let mut files: Vec<_> = subject.changes.iter().map(ChangedFile::new).collect();
        let named = subject.named.paths(self.snapshot).into_iter();
        files.extend(named.map(|path| ChangedFile {
            path: path.to_string(),
            change: None,
            was: None,
        }));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        self.answer.files = files;

        let only_named = (subject
            .named
            .symbols
            .iter()
            .filter(|it| !self.differing.contains(it)))
        .map(|&it| Changed::unchanged(graph.symbol(it)));
        let changed =
            symbol_changes(subject).map(|(file, change)| Changed::new(graph, file, change));
        self.answer.changed = changed.chain(only_named).collect();
        self.answer
            .changed
            .sort_by(|a, b| (&a.site.path, a.site.line).cmp(&(&b.site.path, b.site.line)));
    }

    fn find_notes(&mut self) {
        let (subject, ranker) = (self.subject, Ranker::new(self.snapshot));
        let links = match &subject.old {
            Some(old) => {
                let (drift, findings) = (&self.snapshot.governance().drift, &subject.new_findings);
                let drifted: Vec<_> = findings
                    .iter()
                    .filter_map(|it| drift.governing_of(it))
                    .collect();
                ranker.on_change(&subject.changes, old, &drifted)
            }
            None => ranker.on_code(&subject.named.files, &self.symbols),
        };
        let mut notes = NoteBrief::all(self.snapshot, &links);
        notes.extend(self.subject.notes_of_removed.iter().cloned());
        self.answer.notes = NoteBrief::ranked(notes);
        self.answer.history_problem = ranker.history_problem();
    }

    fn find_dependents(&mut self) {
        let graph = self.graph;
        let product: Vec<_> = self
            .symbols
            .iter()
            .copied()
            .filter(|&it| !graph.symbol(it).is_test_code())
            .collect();

        let is_outside = |user: &User| match user.from {
            Some(from) => {
                !graph.symbol(from).is_test_code() && product.binary_search(&from).is_err()
            }
            None => graph
                .file(&user.site.path)
                .is_some_and(|file| !graph.is_test_file(file)),
        };
        let untied: Vec<_> = self
            .subject
            .breakage
            .users()
            .filter(|(_, user)| is_outside(user))
            .collect();
        let broken: Vec<_> = untied.iter().filter_map(|(_, user)| user.from).collect();
        let seeds = [self.symbols.clone(), self.reshaped_types()].concat();
        let impact = self
            .reach
            .impact(&self.without_new_members(&seeds), &broken, self.extent);

        let direct = untied.iter().map(|(name, user)| Dependent {
            site: user.site.clone(),
            distance: 1,
            via: user.via.unwrap_or(Via::Reference),
            on: (*name).to_owned(),
            confidence: Confidence::Exact,
        });
        let others = impact.impacted.iter().map(|it| Dependent {
            site: Site::of_edge(graph, &it.link.edge),
            distance: it.distance,
            via: it.link.via,
            on: graph.symbol(it.on).qualified_name(),
            confidence: it.confidence,
        });
        self.answer.impacted = direct.chain(others).collect();
        self.answer.impacted_complete_to = impact.complete_to;

        let entries = product
            .iter()
            .chain(&broken)
            .filter(|&&it| graph.symbol(it).is_entry_point());
        let flow = |steps: Vec<SymbolId>| Flow {
            site: Site::of_symbol(graph.symbol(steps[0])),
            steps: steps
                .iter()
                .map(|&it| graph.symbol(it).qualified_name())
                .collect(),
        };
        self.answer.flows = entries
            .map(|&it| vec![it])
            .chain(impact.flows(graph))
            .map(flow)
            .collect();
    }

    /// The old types that now ask more of others: of implementors a method, of matches a variant, or
    /// of Rust's struct literals a field.
    fn reshaped_types(&self) -> Vec<SymbolId> {
        let graph = self.graph;
        let added = &self.added;
        let reshaped = |change: &SymbolChange| {
            let member = graph.symbol(change.symbol?);
            let is_new = added.contains(&member.id);
            let asks_more = match member.kind() {
                Kind::Variant => is_new,
                Kind::Field => is_new && member.dialect().types.literals_are_exhaustive,
                // In C++, a method with no body is only defined elsewhere.
                Kind::Method if !member.dialect().scoping.headers => {
                    member.definition.modifiers.has(Modifiers::DECLARATION)
                        && (is_new || change.signature_changed)
                }
                _ => false,
            };
            (graph.owner(member.id))
                .filter(|it| asks_more && !added.contains(it) && !member.is_test_code())
        };
        symbol_changes(self.subject)
            .filter_map(|it| reshaped(it.1))
            .collect()
    }

    /// No old code can dispatch to the members of a new type.
    fn without_new_members(&self, symbols: &[SymbolId]) -> Vec<SymbolId> {
        let is_old = |&id: &SymbolId| {
            self.graph
                .owner(id)
                .is_none_or(|it| !self.added.contains(&it))
        };
        symbols.iter().copied().filter(is_old).collect()
    }

    /// Importers matter where a whole file is the subject, or the code that runs on import changed.
    fn find_importers(&mut self) {
        let graph = self.graph;
        let at_top_level = self
            .subject
            .changes
            .iter()
            .filter(|it| it.top_level_changed && it.kind != ChangeKind::Added)
            .map(|it| &it.path);
        let files = self
            .subject
            .named
            .files
            .iter()
            .chain(at_top_level)
            .filter_map(|path| graph.file(path));
        let files: Vec<_> = files.filter(|&it| !graph.is_test_file(it)).collect();
        let (importers, is_complete) = self.reach.importers(&files, self.extent);
        let importers = importers.iter().map(|it| ImportingFile {
            path: graph.path(it.file).to_owned(),
            distance: it.distance,
        });
        self.answer.importers = importers.collect();
        self.answer.has_farther_importers = !is_complete;
    }

    /// Takes each symbol's nearest test before any symbol's second, so that the first few cover most.
    fn find_tests(&mut self) {
        let graph = self.graph;
        let broken = self
            .subject
            .breakage
            .users()
            .filter_map(|(_, user)| user.from);
        let seeds: Vec<_> = self.symbols.iter().copied().chain(broken).collect();
        // A search asks which tests make an object of a method's class. One pass answers for all.
        let dispatched = |&it: &SymbolId| !self.reach.links(it).dispatched.is_empty();
        self.reach.learn(&seeds);
        let owners = seeds.iter().copied().filter(dispatched);
        self.reach
            .learn(&owners.filter_map(|it| graph.owner(it)).collect::<Vec<_>>());
        let of_seed = |&id: &SymbolId| self.reach.tests(&[id], self.extent);
        let found: Vec<_> = seeds.par_iter().with_min_len(8).map(of_seed).collect();
        let mut ranked: Vec<(usize, ReachingTest)> = Vec::new();
        for (index, (&id, tests)) in seeds.iter().zip(found).enumerate() {
            let symbol = graph.symbol(id);
            if tests.found.is_empty() && index < self.symbols.len() && deserves_a_test(symbol) {
                self.answer.untested.push(Site::of_symbol(symbol));
            }
            self.answer.has_farther_tests |= !tests.is_complete;
            ranked.extend(tests.found.into_iter().enumerate());
        }
        self.answer.has_farther_tests |= self.reach.is_dispatch_cut();
        ranked.sort_by_key(|(rank, test)| (test.distance > 0, *rank, test.distance));
        let mut seen = FxHashSet::default();
        ranked.retain(|(_, test)| seen.insert(test.symbol));
        self.answer.tests = ranked
            .iter()
            .map(|(_, test)| TestSite::new(graph, test))
            .collect();
        self.answer.commands =
            test_commands::to_run(self.snapshot, ranked.iter().map(|it| it.1.symbol));
    }

    fn find_unread(&mut self) {
        let unread = self.snapshot.unread();
        let changed = self.answer.changed.iter();
        let names = changed
            .filter(|it| !it.is_test_code && it.change != Some(ChangeKind::Added))
            .filter_map(|it| {
                let old = it.was.as_ref().unwrap_or(&it.site.symbol);
                let file = self.graph.file(&it.site.path);
                let language = file.map(|it| self.graph.source_file(it).language);
                Some((
                    old.rsplit(['.', '#']).next()?,
                    language.or(Language::of_path(&it.site.path))?,
                ))
            });
        let mut gaps = unread.using(names);
        let files = self.answer.files.iter();
        gaps.extend(files.filter_map(|it| unread.whole_file(&it.path.as_str().into())));
        // Skipped code next to a change may hold more of it.
        let inside = self.subject.changes.iter().flat_map(|it| {
            unread
                .in_file(&it.path)
                .into_iter()
                .map(move |gap| (it, gap))
        });
        gaps.extend(inside.filter_map(|(change, gap)| {
            let around = self
                .graph
                .symbol_at(self.graph.file(&gap.path)?, gap.span.start);
            let is_changed =
                around.map_or(change.top_level_changed, |it| self.differing.contains(&it));
            (gap.cause == Cause::SyntaxError && is_changed).then_some(gap)
        }));
        gaps.sort();
        gaps.dedup_by(|a, b| (&a.path, &a.cause) == (&b.path, &b.cause));
        self.answer.unread = gaps;
    }

    /// What the change raises anywhere, and what already stands on the code that it touches.
    fn gather_findings(&mut self) {
        let (graph, subject) = (self.graph, self.subject);
        let is_reviewed = |finding: &Finding| {
            let file = graph.file(&finding.path);
            let within = file.and_then(|file| graph.symbol_at(file, finding.span.start));
            let mut outward = std::iter::successors(within, |&it| graph.symbol(it).parent());
            subject.named.has_file(&finding.path)
                || outward.any(|it| self.symbols.binary_search(&it).is_ok())
                || (matches!(finding.code, Code::NeedsReview) && self.covers_a_change(finding))
        };
        let standing = self
            .answer
            .files
            .par_iter()
            .flat_map_iter(|it| self.snapshot.governance().findings_in(&it.path));
        let mut findings = subject.new_findings.clone();
        findings.par_extend(standing.filter(is_reviewed).map(|it| Finding {
            standing: subject.is_change,
            ..it
        }));
        let mut seen = FxHashSet::default();
        findings.retain(|it| {
            seen.insert((
                it.code,
                it.note_key.clone(),
                it.path.clone(),
                it.span,
                it.anchor.clone(),
            ))
        });

        for file in &subject.changes {
            findings.extend(impact::invariants(self.snapshot, file));
        }
        findings.extend(impact::blast_radius(
            graph,
            &self.reach,
            &subject.changes,
            &subject.breakage,
        ));
        findings.extend(subject.breakage.findings(graph));
        Finding::sort(&mut findings);
        self.answer.findings = findings;
    }

    /// Whether drift is on a whole file, or on a type of which a member is reviewed.
    fn covers_a_change(&self, drift: &Finding) -> bool {
        let is_member = |name: &str, changed: &Changed| {
            changed
                .site
                .symbol
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        let mut changed = self
            .answer
            .changed
            .iter()
            .filter(|it| it.site.path == *drift.path);
        match &drift.symbol {
            Some(name) => changed.any(|it| is_member(name, it)),
            None => {
                self.graph.file(&drift.path).is_some()
                    || !self.snapshot.notes().is_note_path(&drift.path)
            }
        }
    }
}

fn deserves_a_test(symbol: Symbol<'_>) -> bool {
    let is_exempt = symbol
        .definition
        .modifiers
        .has(Modifiers::DECLARATION.with(Modifiers::LOCAL));
    symbol.kind().is_function()
        && symbol.kind() != Kind::Test
        && !is_exempt
        && !symbol.is_test_code()
}
