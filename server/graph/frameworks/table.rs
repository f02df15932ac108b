//! Every route of a project, and the one that a request means.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::follow::Follower;
use super::handlers::{routes_of_file, routes_of_wiring};
use super::paths::{self, Fit, HOLE, Segment, Url};
use super::prefixes::Prefixes;
use crate::graph::{Confidence, FileId, Graph, SymbolId};
use crate::syntax::{Key, Methods, Name, Span};

/// One method and path, with all its prefixes, and what handles it.
pub(crate) struct Route {
    /// One method, or any.
    pub methods: Methods,
    pub handler: SymbolId,
    /// Where it is declared.
    pub file: FileId,
    /// That file's path, which means the same in another revision.
    pub(super) path: Box<str>,
    segments: Vec<Segment>,
    has_final_slash: bool,
    /// A part of its prefix is not known.
    is_open: bool,
    is_for_tests: bool,
    /// The test that declares it, for its own requests alone.
    test: Option<Name>,
    name: String,
    /// Its file's and its handler's paths, which tell routes of one name apart.
    home: String,
}

pub(super) struct Table {
    pub routes: Vec<Route>,
    pub handlers: FxHashSet<SymbolId>,
    /// The names of the functions whose callers were read.
    pub watched: Vec<Key>,
    /// Positions by the last literal segment of the path, or by the empty text.
    by_literal: FxHashMap<String, Vec<usize>>,
    by_name: FxHashMap<String, Vec<usize>>,
}

#[derive(Clone)]
pub(super) struct Request {
    pub methods: Methods,
    pub destination: Destination,
    pub is_in_test: bool,
    /// The test that it is written in.
    pub test: Option<Name>,
}

#[derive(Clone)]
pub(super) enum Destination {
    Url(Url),
    RouteName(String),
}

impl Route {
    pub(super) fn new(
        graph: &Graph,
        methods: Methods,
        path: &str,
        name: &str,
        handler: SymbolId,
        file: FileId,
    ) -> Self {
        Self {
            methods,
            handler,
            file,
            segments: paths::segments_of_route(path),
            has_final_slash: path.ends_with('/'),
            is_open: path.contains(HOLE),
            is_for_tests: graph.is_test_file(file),
            test: None,
            name: name.to_owned(),
            path: graph.path(file).into(),
            home: format!("/{}/{}", graph.path(file), graph.path(handler.file)),
        }
    }

    pub(super) fn in_test(self, test: Option<Name>) -> Self {
        Self { test, ..self }
    }

    pub(super) fn shape(&self) -> String {
        paths::shape(&self.segments)
    }

    /// The words of a helper such as Rails's `edit_user_path`, in an order that does not matter.
    fn helper_name(&self) -> String {
        let mut words = Vec::new();
        for (at, segment) in self.segments.iter().enumerate() {
            let is_one = self
                .segments
                .get(at + 1)
                .is_some_and(|it| it.literal().is_none_or(|it| it == "new"));
            words.extend(
                segment
                    .literal()
                    .map(|it| if is_one { singular(it) } else { it.to_owned() }),
            );
        }
        sorted_words(
            if words.is_empty() {
                "root".to_owned()
            } else {
                words.join("_")
            }
            .as_str(),
        )
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments: Vec<_> = self.segments.iter().map(Segment::text).collect();
        let slash = if self.has_final_slash && !segments.is_empty() {
            "/"
        } else {
            ""
        };
        write!(out, "{} /{}{slash}", self.methods, segments.join("/"))
    }
}

impl Table {
    pub(super) fn of(graph: &Graph) -> Self {
        let files = graph.files_using(Key::DECLARES_HANDLERS);
        let of_file = |file: FileId| (0..graph.facts(file).wirings.len()).map(move |at| (file, at));
        let wirings: Vec<_> = files.into_iter().flat_map(of_file).collect();
        let mut prefixes = Prefixes::new(Follower::new(graph), &wirings);
        let mut routes: Vec<_> = wirings
            .iter()
            .flat_map(|&it| routes_of_wiring(&mut prefixes, it))
            .collect();
        routes.extend(graph.files().flat_map(|file| routes_of_file(graph, file)));
        let mut seen = FxHashSet::default();
        routes.retain(|it| seen.insert((it.handler, it.to_string(), it.name.clone())));

        let (mut by_literal, mut by_name) =
            <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (at, route) in routes.iter().enumerate() {
            let last = route.segments.iter().rev().find_map(Segment::literal);
            by_literal
                .entry(last.unwrap_or_default().to_lowercase())
                .or_default()
                .push(at);
            by_name
                .entry(sorted_words(&route.name))
                .or_default()
                .push(at);
            if !graph
                .source_file(route.file)
                .language
                .frameworks()
                .route_helpers
                .is_empty()
            {
                by_name.entry(route.helper_name()).or_default().push(at);
            }
        }
        Self {
            handlers: routes.iter().map(|it| it.handler).collect(),
            routes,
            watched: prefixes.follower.watched,
            by_literal,
            by_name,
        }
    }

    /// The route that a request means. There is none if several fit it equally.
    pub(super) fn find(
        &self,
        request: &Request,
        is_near: &dyn Fn(&Route) -> bool,
    ) -> Option<(usize, Confidence)> {
        let candidates = match &request.destination {
            Destination::Url(url) => self.fitting(url, request),
            Destination::RouteName(name) => self.named(name),
        };
        let rank = |&(at, fit): &(usize, Option<Fit>)| {
            let route = &self.routes[at];
            let is_spelt_alike = match &request.destination {
                Destination::Url(url) => url.has_final_slash == route.has_final_slash,
                Destination::RouteName(name) => name
                    .split([':', '.'])
                    .next()
                    .is_some_and(|it| route.home.contains(&format!("/{it}"))),
            };
            (
                is_near(route),
                fit,
                is_spelt_alike,
                route.methods != Methods::ANY,
                !route.is_for_tests,
            )
        };
        let is_usable = |(at, _): &(usize, _)| {
            let route = &self.routes[*at];
            route.methods.overlaps(request.methods)
                && (request.is_in_test || !route.is_for_tests)
                && (route.test.is_none() || route.test == request.test)
        };
        let candidates: Vec<_> = candidates.into_iter().filter(is_usable).collect();
        let best = candidates.iter().map(rank).max()?;
        let mut best = candidates.iter().filter(|it| rank(it) == best);
        let &(first, fit) = best.next()?;
        let is_alone = best.all(|it| self.routes[it.0].handler == self.routes[first].handler);
        is_alone.then(|| (first, fit.map_or(Confidence::Exact, Fit::confidence)))
    }

    /// For each route of `old`, whether this table has none for its method and path.
    pub(super) fn lacks(&self, old: &Self) -> Vec<bool> {
        let key = |it: &Route| (it.methods, it.shape());
        let kept: FxHashSet<_> = self.routes.iter().map(key).collect();
        old.routes
            .iter()
            .map(|it| !kept.contains(&key(it)))
            .collect()
    }

    /// Whether a request that found a route of `old` with this confidence is served as well here:
    /// not by a route that only fits it more loosely.
    pub(super) fn serves(&self, request: &Request, confidence: Confidence, lost: &Route) -> bool {
        let literals = |route: &Route| route.segments.iter().filter_map(Segment::literal).count();
        self.find(request, &|_| false).is_some_and(|(at, now)| {
            let is_named = matches!(request.destination, Destination::RouteName(_));
            is_named || (now <= confidence && literals(&self.routes[at]) >= literals(lost))
        })
    }

    fn fitting(&self, url: &Url, request: &Request) -> Vec<(usize, Option<Fit>)> {
        let words = url.segments.iter().map(|it| it.trim_end_matches(HOLE));
        let words = words
            .flat_map(|it| [it, it.trim_end_matches(".json")])
            .chain([""]);
        let mut words: Vec<_> = words.collect();
        words.sort_unstable();
        words.dedup();
        let positions = words
            .into_iter()
            .filter_map(|it| self.by_literal.get(it))
            .flatten();
        let fit = |&at: &usize| {
            let route: &Route = &self.routes[at];
            Some((
                at,
                Some(url.fit(&route.segments, route.is_open, !request.is_in_test)?),
            ))
        };
        positions.filter_map(fit).collect()
    }

    /// By the whole name, or else by what follows its namespaces.
    fn named(&self, name: &str) -> Vec<(usize, Option<Fit>)> {
        let endings = name
            .match_indices([':', '.'])
            .map(|(at, _)| &name[at + 1..]);
        let mut names = std::iter::once(name)
            .chain(endings)
            .filter(|it| !it.is_empty());
        let positions = names.find_map(|it| self.by_name.get(&sorted_words(it)));
        positions
            .into_iter()
            .flatten()
            .map(|&at| (at, None))
            .collect()
    }
}

/// Tells the test around a place from all others, in any revision.
pub(super) fn test_around(graph: &Graph, file: FileId, span: Span) -> Option<Name> {
    let inner = graph.symbol_at(file, span.start);
    let around = std::iter::successors(inner, |&it| graph.symbol(it).parent());
    let test = around.map(|it| graph.symbol(it)).find(|it| it.is_test())?;
    Some(Name::of(test.path).join(Name::of(&test.qualified_name())))
}

fn sorted_words(name: &str) -> String {
    let mut words: Vec<_> = name.split(['_', '-']).filter(|it| *it != "index").collect();
    words.sort_unstable();
    if words.is_empty() {
        name.to_owned()
    } else {
        words.join("_")
    }
}

fn singular(word: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("uses", "us"),
        ("ches", "ch"),
        ("xes", "x"),
        ("s", ""),
    ];
    let stem = endings
        .iter()
        .find_map(|(plural, singular)| Some(word.strip_suffix(plural)?.to_owned() + singular));
    stem.unwrap_or_else(|| word.to_owned())
}
