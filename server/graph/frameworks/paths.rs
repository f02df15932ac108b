//! Reads the paths of routes and requests in every framework's spelling, and says how well two fit.

use std::sync::LazyLock;

use regex::Regex;

use crate::graph::Confidence;

/// Stands in a text for a part that is not known.
pub(super) const HOLE: char = '\0';

/// A parameter of a route, with its name in whichever group matched.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    let spellings = [
        r"\(\?P?<(\w+)>(?:[^()]|\([^()]*\))*\)\??",
        r"\{\**(\w*)(?:[^{}]|\{[^{}]*\})*\}",
        r"<(?:[^:<>]+:)?(\w+)>",
        r"\[+(?:\.\.\.)?(\w+)\]+",
        r"\B:(\w+)(?:\([^()]*\))?\??",
        r"\*+(\w*)",
        r"\([^()]*[\\+*][^()]*\)",
    ];
    Regex::new(&spellings.join("|")).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Segment {
    Literal(String),
    /// As it is shown: `{id}`, or `{name}.json`.
    Parameter(String),
    /// A parameter that takes only digits.
    Number(String),
    /// A parameter that takes all that follows.
    Rest(String),
}

/// The path of a request.
#[derive(Clone)]
pub(super) struct Url {
    /// Each may hold holes.
    pub segments: Vec<String>,
    /// Something unknown comes first, such as a base URL.
    pub is_open: bool,
    pub has_final_slash: bool,
    /// It starts with a host, so no base URL comes before it.
    has_host: bool,
}

/// How well a request fits a route. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    is_whole: bool,
    /// A bit for each literal segment of the route, the first the highest.
    literals: u64,
    has_no_rest: bool,
    numbers: u32,
}

impl Fit {
    pub(super) fn confidence(self) -> Confidence {
        if self.is_whole {
            Confidence::Exact
        } else {
            Confidence::Likely
        }
    }
}

pub(super) fn join(prefix: &str, path: &str) -> String {
    let path = path
        .trim_start_matches('^')
        .trim_end_matches("/?$")
        .trim_end_matches('$');
    match path {
        "" => prefix.to_owned(),
        path => format!(
            "{}/{}",
            prefix.trim_end_matches('/'),
            path.trim_start_matches('/')
        ),
    }
}

pub(super) fn segments_of_route(path: &str) -> Vec<Segment> {
    let (mut rests, mut numbers) = (Vec::new(), Vec::new());
    let path = path
        .replace("(.:format)", "")
        .replace("{$}", "")
        .replace(HOLE, "");
    let plain = PARAMETER.replace_all(&path, |found: &regex::Captures<'_>| {
        let name = found
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map_or("", |it| it.as_str());
        let shown = format!("{{{}}}", if name.is_empty() { "_" } else { name });
        let marks = ["...", ":path}", "<path:", ">.*", ">.+", "{*"];
        if found[0].starts_with('*') || marks.iter().any(|it| found[0].contains(it)) {
            rests.push(shown.clone());
        } else if ["<int:", ":int}", ":long}", r"\d+", "[0-9]+"]
            .iter()
            .any(|it| found[0].contains(it))
        {
            numbers.push(shown.clone());
        }
        shown
    });
    let mut segments = Vec::new();
    for part in plain.split('/').map(|it| it.replace('\\', "")) {
        match part.as_str() {
            ".." => _ = segments.pop(),
            // A folder in brackets only groups routes.
            _ if part.is_empty() || (part.starts_with('(') && part.ends_with(')')) => {}
            _ if rests.contains(&part) => segments.push(Segment::Rest(part)),
            _ if numbers.contains(&part) => segments.push(Segment::Number(part)),
            _ if part.contains('{') => segments.push(Segment::Parameter(part)),
            _ => segments.push(Segment::Literal(part)),
        }
    }
    segments
}

impl Segment {
    pub(super) fn text(&self) -> &str {
        let (Self::Literal(text) | Self::Parameter(text) | Self::Number(text) | Self::Rest(text)) =
            self;
        text
    }

    pub(super) fn literal(&self) -> Option<&str> {
        matches!(self, Self::Literal(_)).then(|| self.text())
    }
}

/// The same for paths that differ only in the names of their parameters, or in letter case.
pub(super) fn shape(segments: &[Segment]) -> String {
    let parts = segments.iter().map(|it| it.literal().unwrap_or("{}"));
    parts
        .flat_map(|it| ["/", it])
        .collect::<String>()
        .to_lowercase()
}

impl Url {
    /// `None` for a text with no path in it, and for a URL of some other site.
    pub(super) fn read(text: &str) -> Option<Self> {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\{[^{}/]*\}|%[sdv]|\B:[a-zA-Z]\w*").expect("a valid pattern")
        });
        let text = PLACEHOLDER.replace_all(text, HOLE.to_string());
        let mut path = text.split(['?', '#']).next()?;
        let has_host = path.contains("://");
        if let Some((_, rest)) = path.split_once("://") {
            let (host, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let name = host.split(':').next()?;
            let is_local = !name.contains('.')
                || ["127.0.0.1", "0.0.0.0", "example.com", "www.example.com"].contains(&name);
            path = is_local.then_some(rest)?;
        }
        let is_open = path.starts_with(HOLE) || !path.starts_with('/');
        let parts = path
            .trim_start_matches(HOLE)
            .split('/')
            .filter(|it| !it.is_empty());
        let segments: Vec<_> = parts.map(str::to_lowercase).collect();
        let is_known =
            (path.contains('/') && segments.iter().any(|it| !it.starts_with(HOLE))) || path == "/";
        is_known.then(|| Self {
            segments,
            is_open,
            has_host,
            has_final_slash: path.ends_with('/'),
        })
    }

    /// `route_is_open` if its prefix is not all known.
    pub(super) fn fit(
        &self,
        route: &[Segment],
        route_is_open: bool,
        has_base: bool,
    ) -> Option<Fit> {
        if let Some(whole) = fit(&self.segments, route) {
            return Some(whole);
        }
        // A client may have a base URL, and a proxy may take `/api` off.
        let is_base = |it: &str| {
            it == "api"
                || it
                    .strip_prefix('v')
                    .is_some_and(|it| it.parse::<u8>().is_ok())
        };
        let bases = route.iter().take_while(|it| {
            it.literal()
                .is_some_and(|it| self.is_open || (has_base && !self.has_host && is_base(it)))
        });
        let of_route = (1..=bases.count()).filter_map(|at| fit(&self.segments, &route[at..]));
        let proxied = self
            .segments
            .iter()
            .take_while(|it| route_is_open || is_base(it));
        let of_request = (1..=proxied.count()).filter_map(|at| fit(&self.segments[at..], route));
        let best = of_route
            .chain(of_request)
            .filter(|it| it.literals >> 63 == 1)
            .max();
        best.map(|it| Fit {
            is_whole: false,
            ..it
        })
    }
}

fn fit(request: &[String], route: &[Segment]) -> Option<Fit> {
    let has_rest = matches!(route.last(), Some(Segment::Rest(_)));
    if request.len() != route.len() && !(has_rest && request.len() > route.len()) {
        return None;
    }
    let (mut literals, mut numbers) = (0, 0);
    for (at, (given, wanted)) in request.iter().zip(route).enumerate() {
        match wanted {
            // A hole at the very end may be a query.
            Segment::Literal(text)
                if at + 1 == request.len() && is_same(given.trim_end_matches(HOLE), text) => {}
            Segment::Literal(text) if text.eq_ignore_ascii_case(given) => {}
            Segment::Literal(_) => return None,
            Segment::Parameter(text) if !given.contains(HOLE) && !fits_around(given, text) => {
                return None;
            }
            Segment::Number(_) if !given.contains(HOLE) => {
                given.parse::<u64>().ok()?;
                numbers += 1;
                continue;
            }
            _ => continue,
        }
        literals |= 1_u64 << 63 >> at.min(63);
    }
    // A route that takes everything says nothing of any one request.
    (!has_rest || literals != 0).then_some(Fit {
        is_whole: true,
        literals,
        has_no_rest: !has_rest,
        numbers,
    })
}

fn is_same(given: &str, literal: &str) -> bool {
    [given, given.trim_end_matches(".json")]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(literal))
}

/// Whether a segment has the text that stands before and after a parameter.
fn fits_around(given: &str, parameter: &str) -> bool {
    let (before, after) = (parameter.split('{').next(), parameter.rsplit('}').next());
    before
        .zip(after)
        .is_some_and(|(before, after)| given.starts_with(before) && given.ends_with(after))
}
