//! Scores the evidence, decides which links are strong, and puts them in order.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evidence::HISTORY_WORTH_CHECKING;
use super::explain::Comparison;
use super::subject::Excerpt;
use super::words::Query;
use super::{Evidence, Link, Ranker, Scale};
use crate::govern::{AnchorKind, Governing, packages};
use crate::notes::{Kind, Note};

const MOST_INFERRED: usize = 3;
/// How many links that are not strong are kept.
const NEXT_BEST: usize = 10;
/// Code that cites more notes than this does not say which of them a change to it concerns.
const FEW_CITATIONS: usize = 2;
/// A wide change touches something that many notes name, so there a clue or a mention needs this
/// score too, and may lie only so far below the best.
const NAMED_THRESHOLD: f32 = 7.0;
const NAMED_MARGIN: f32 = 2.0;
/// How far its activity can lift a note that has only words in common with the code. Without a limit,
/// the note of the week would show on every change.
const MOST_LIFT: f32 = 0.5;

struct Model {
    weights: Evidence,
    /// The least score of a strong link that has no clue.
    threshold: f32,
    /// How far such a link may lie below the best.
    margin: f32,
}

/// `bench/relevance/fit.py` fits these weights again. `docs/benchmarks.md` says how all were set.
const CHANGE: Model = Model {
    weights: Evidence {
        words: 24.0,
        title: 3.0,
        history: 0.0,
        citations: 6.0,
        activity: 1.7,
        named: 0.5,
    },
    threshold: 8.0,
    margin: 0.8,
};

/// Several notes can govern one place, and what governs it does not change from day to day.
const PLACE: Model = Model {
    weights: Evidence {
        words: 18.5,
        title: 5.0,
        history: 8.5,
        citations: 3.0,
        activity: 0.0,
        named: 3.0,
    },
    threshold: 6.8,
    margin: 4.0,
};

/// How near a strong link is to the code, nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// The note lists the symbol.
    Listed,
    /// The code, as it stands, cites the note.
    Cited,
    About,
    Called,
    Imported,
    Folder,
}

impl Model {
    fn score(&self, evidence: &Evidence) -> f32 {
        let weights = &self.weights;
        weights.words * evidence.words
            + weights.title * evidence.title
            + weights.history * evidence.history
            + weights.citations * evidence.citations
            + weights.activity * evidence.activity
            + weights.named * evidence.named
    }
}

impl Ranker<'_> {
    /// The strong links of some excerpts, then the next best.
    pub(super) fn rank(
        &self,
        excerpts: Vec<Excerpt>,
        scale: Scale,
        drifted: &[Governing],
    ) -> Vec<Link> {
        if self.table.notes.is_empty() {
            return Vec::new();
        }
        let model = if scale == Scale::Change {
            &CHANGE
        } else {
            &PLACE
        };
        let anchors = excerpts
            .par_iter()
            .flat_map_iter(|it| self.anchors_on(it, scale));
        let mut links = self.by_note(anchors.chain(drifted.to_vec()).collect());
        if self.reads_words(scale) {
            self.add_evidence(&mut links, &excerpts, scale, model);
        }
        for link in &mut links {
            let is_named = !link.clues.is_empty()
                || link
                    .anchor_kind()
                    .is_some_and(|it| it != AnchorKind::Citation)
                || (scale == Scale::Place && !link.anchors.is_empty());
            let is_far = link.is_indirect() && link.clues.is_empty();
            link.evidence.named = f32::from(is_named) * if is_far { 0.5 } else { 1.0 };
            link.score = model.score(&link.evidence);
        }
        let is_one_place =
            scale == Scale::Place || matches!(&excerpts[..], [only] if only.symbols.len() <= 1);
        let is_one_symbol = is_one_place && !excerpts[0].is_whole_file;
        if !is_one_place {
            self.doubt_citations(&mut links, &excerpts);
        }
        mark_strong(&mut links, model, is_one_place, is_one_symbol);
        for link in &mut links {
            link.is_strong |= drifted.iter().any(|it| Arc::ptr_eq(&it.note, &link.note));
        }
        in_order(links)
    }

    /// A wide change passes many citations. They tell what it concerns only while they are few, and
    /// near the lines that it touches. The others compete as inferred links do.
    fn doubt_citations(&self, links: &mut [Link], excerpts: &[Excerpt]) {
        let (graph, anchors) = (self.snapshot.graph(), &self.snapshot.governance().anchors);
        let cited: Vec<_> = links.iter_mut().filter(|it| it.is_cited()).collect();
        let are_many = cited.len() > FEW_CITATIONS;
        for link in cited {
            let is_near = |excerpt: &Excerpt| {
                let mut citations = anchors.citations_in(&excerpt.path).into_iter();
                citations.any(|it| Arc::ptr_eq(&it.note, &link.note) && excerpt.is_near(graph, &it))
            };
            link.is_citation_in_doubt = are_many || !excerpts.iter().any(is_near);
        }
    }

    /// The links that some anchors give, with no other evidence.
    pub(super) fn by_anchors(&self, anchors: Vec<Governing>) -> Vec<Link> {
        let mut links = self.by_note(anchors);
        mark_strong(&mut links, &PLACE, true, true);
        super::strong(in_order(links))
    }

    /// The links of an excerpt through the packages that its lines use, declared or not.
    pub(super) fn through_packages(&self, excerpt: Excerpt) -> Vec<Link> {
        let (graph, governance) = (self.snapshot.graph(), &self.snapshot.governance().anchors);
        let is_used = |it: &&Governing| {
            let file = graph
                .file(&excerpt.path)
                .filter(|_| it.kind == AnchorKind::Package);
            file.is_some_and(|file| {
                packages::is_used_in(graph.facts(file), &excerpt.file, &it.anchor, &excerpt.lines)
            })
        };
        let of_file = governance.on_file(&excerpt.path);
        let mut links = self.by_note(of_file.iter().filter(is_used).cloned().collect());
        if self.table.has_unanchored {
            let lexicon = self.table.lexicon(self.snapshot);
            for (row, clue) in self.package_clues(&excerpt, Scale::Place, &lexicon) {
                let query = Query::of(graph, &excerpt, false);
                let comparison = Comparison {
                    lexicon: lexicon.clone(),
                    query,
                    parts: vec![(excerpt.path.to_string(), Query::default())],
                };
                links.push(Link {
                    clues: vec![clue],
                    comparison: Some(Arc::new(comparison)),
                    ..Link::new(&self.table.notes[row])
                });
            }
        }
        links.retain(|it| !self.is_barred(&it.note, &excerpt));
        mark_strong(&mut links, &PLACE, true, true);
        super::strong(in_order(links))
    }

    /// A link for each note, with its anchors on the code or else those on what the code calls.
    fn by_note(&self, mut anchors: Vec<Governing>) -> Vec<Link> {
        let graph = self.snapshot.graph();
        let is_product = |path: &str| graph.file(path).is_some_and(|it| !graph.is_test_file(it));
        let is_one_file = anchors.windows(2).all(|it| it[0].path == it[1].path);
        anchors.sort_by_cached_key(|it| {
            let is_aside = !is_one_file && !is_product(&it.path);
            (it.indirect, it.kind, is_aside, Reverse(it.narrowness))
        });
        let (mut links, mut places) = (Vec::<Link>::new(), FxHashMap::default());
        for anchor in anchors {
            let place = *places.entry(Arc::as_ptr(&anchor.note)).or_insert_with(|| {
                links.push(Link::new(&anchor.note));
                links.len() - 1
            });
            links[place].add(anchor);
        }
        links
    }

    /// Gives each link its evidence, and adds links for the notes that have the most.
    fn add_evidence(
        &self,
        links: &mut Vec<Link>,
        excerpts: &[Excerpt],
        scale: Scale,
        model: &Model,
    ) {
        let mut all = self.gather(excerpts, scale);
        let notes = &self.table.notes;
        // A note is judged without the code that it says it does not govern.
        for (row, note) in notes.iter().enumerate() {
            let is_barred = |it: &&Excerpt| self.is_barred(note, it);
            if !note.not_anchors.is_empty() && excerpts.iter().any(|it| is_barred(&it)) {
                let rest: Vec<_> = excerpts
                    .iter()
                    .filter(|it| !is_barred(it))
                    .cloned()
                    .collect();
                let mut own = self.gather(&rest, scale);
                all.evidence[row] = own.evidence[row];
                all.clues.remove(&row);
                all.clues.extend(own.clues.remove_entry(&row));
            }
        }
        all.clues.retain(|&row, _| !notes[row].declares_anchors());

        let has_any = |it: &Evidence| it.words + it.history + it.citations > 0.0;
        let scored = all
            .evidence
            .iter()
            .enumerate()
            .filter(|(_, it)| has_any(it));
        let mut best: Vec<_> = scored.map(|(row, it)| (model.score(it), row)).collect();
        // A note that is anchored elsewhere is not even next best, unless it is very like this code.
        best.retain(|&(score, row)| score >= model.threshold || !notes[row].declares_anchors());
        let wanted = MOST_INFERRED + NEXT_BEST;
        if best.len() > wanted {
            best.select_nth_unstable_by(wanted, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            best.truncate(wanted);
        }
        let mut rows: Vec<_> = best
            .iter()
            .map(|it| it.1)
            .chain(all.clues.keys().copied())
            .collect();
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|&row| links.iter().all(|it| !Arc::ptr_eq(&it.note, &notes[row])));
        links.extend(rows.into_iter().map(|row| Link::new(&notes[row])));
        for link in links {
            if let Some(row) = self.table.row(&link.note) {
                link.evidence = all.evidence[row];
                link.clues = all.clues.remove(&row).unwrap_or_default();
                link.clue_in = all.clue_in.get(&row).copied();
                link.comparison = Some(all.comparison.clone());
            }
        }
    }
}

impl Link {
    fn new(note: &Arc<Note>) -> Self {
        Self {
            note: note.clone(),
            is_strong: false,
            is_declared: false,
            is_citation_in_doubt: false,
            anchors: SmallVec::new(),
            clues: Vec::new(),
            evidence: Evidence::default(),
            score: 0.0,
            comparison: None,
            clue_in: None,
        }
    }

    fn add(&mut self, anchor: Governing) {
        let is_same = |it: &Governing| {
            (&it.path, it.symbol, &it.anchor) == (&anchor.path, anchor.symbol, &anchor.anchor)
        };
        let is_as_near = self
            .anchors
            .first()
            .is_none_or(|it| it.indirect == anchor.indirect);
        if is_as_near && !self.anchors.last().is_some_and(is_same) {
            self.anchors.push(anchor);
        }
    }

    fn has_direct(&self, test: impl Fn(&Governing) -> bool) -> bool {
        self.anchors.iter().any(|it| !it.indirect && test(it))
    }

    fn is_cited(&self) -> bool {
        self.has_direct(|it| it.kind == AnchorKind::Citation)
    }

    fn tier(&self) -> Tier {
        let closest = self.anchors.first();
        let is_about_code =
            self.score - PLACE.weights.named * self.evidence.named >= PLACE.threshold;
        match closest.map(|it| (it.kind, it.indirect)) {
            Some((AnchorKind::Symbol, false)) => Tier::Listed,
            Some((AnchorKind::Citation, false)) if self.evidence.named > 0.0 => Tier::Cited,
            _ if is_about_code => Tier::About,
            Some((_, true)) => Tier::Called,
            _ if self.is_scope() => Tier::Folder,
            _ if self.is_through_package() => Tier::Imported,
            _ => Tier::About,
        }
    }
}

/// `is_one_place` holds for code as it stands, and for a change of one symbol.
fn mark_strong(links: &mut [Link], model: &Model, is_one_place: bool, is_one_symbol: bool) {
    let is_anchor = |it: &Governing| !it.in_prose && it.kind != AnchorKind::Citation;
    let best = links.iter().map(|it| it.score).fold(0.0, f32::max);
    for link in links {
        let is_cited = link.is_cited();
        link.is_declared = link.has_direct(is_anchor) || (is_cited && !link.is_citation_in_doubt);
        let is_called = |it: &Governing| {
            is_anchor(it) || link.note.kind == Kind::Incident || (is_one_symbol && it.in_prose)
        };
        let is_named = !link.clues.is_empty() || link.has_direct(|it| it.in_prose);
        let is_called = link.is_indirect() && link.anchors.iter().any(is_called);
        let is_near_best = is_one_place || link.score >= best - NAMED_MARGIN;
        let is_likely = is_one_place || link.score >= NAMED_THRESHOLD;
        let may_be_alike = is_cited || !link.note.declares_anchors();
        let lift = model.weights.activity * link.evidence.activity;
        let is_only_active = link.anchors.is_empty()
            && link.clues.is_empty()
            && link.score - lift + MOST_LIFT < model.threshold;
        link.is_strong = link.is_declared
            || (is_near_best && (is_called || (is_named && is_likely)))
            || (may_be_alike
                && !is_only_active
                && link.score >= model.threshold.max(best - model.margin));
    }
}

/// The links of several places as one list. A note counts where it is strongest.
pub(super) fn merge(mut lists: Vec<Vec<Link>>) -> Vec<Link> {
    if lists.len() == 1 {
        return lists.remove(0);
    }
    let mut all: Vec<_> = lists.into_iter().flatten().collect();
    all.sort_by(|a, b| {
        let key = |it: &Link| (!it.is_declared, !it.is_strong, it.tier());
        key(a).cmp(&key(b)).then(b.score.total_cmp(&a.score))
    });
    let (mut links, mut places) = (Vec::<Link>::new(), FxHashMap::default());
    for link in all {
        match places.get(&Arc::as_ptr(&link.note)) {
            Some(&place) if link.is_strong => {
                let known: &mut Link = &mut links[place];
                link.anchors.into_iter().for_each(|it| known.add(it));
            }
            Some(_) => {}
            None => {
                places.insert(Arc::as_ptr(&link.note), links.len());
                links.push(link);
            }
        }
    }
    in_order(links)
}

/// Keeps the best of the inferred links strong, and sorts: the strong by tier, then all by score.
fn in_order(mut links: Vec<Link>) -> Vec<Link> {
    let inferred = links
        .iter_mut()
        .filter(|it| it.is_strong && !it.is_declared);
    let mut inferred: Vec<_> = inferred.collect();
    // A clue, or a commit that wrote these lines, is surer than a likeness, however it scores.
    inferred.sort_by(|a, b| {
        let is_guess =
            |it: &Link| it.evidence.named < 1.0 && it.evidence.history < HISTORY_WORTH_CHECKING;
        is_guess(a)
            .cmp(&is_guess(b))
            .then(b.score.total_cmp(&a.score))
    });
    inferred
        .into_iter()
        .skip(MOST_INFERRED)
        .for_each(|it| it.is_strong = false);
    let place = |link: &Link| {
        let tier = link.is_strong.then(|| link.tier());
        let narrowness = link.anchors.first().filter(|_| tier == Some(Tier::Folder));
        (
            tier.is_none(),
            tier,
            Reverse(narrowness.map(|it| it.narrowness)),
        )
    };
    links.sort_by(|a, b| place(a).cmp(&place(b)).then(b.score.total_cmp(&a.score)));
    links.truncate(links.partition_point(|it| it.is_strong) + NEXT_BEST);
    links
}
