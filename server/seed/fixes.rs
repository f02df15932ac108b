//! Drafts from history: changes that were taken back, fixes that were explained, functions fixed
//! again and again, and the file that draws the most fixes.

use std::collections::{BTreeMap, BTreeSet};

use super::history::Event;
use super::message::Purpose;
use super::prose::topics;
use super::{Age, Candidate, GOOD, WEAK, inert, quoted};
use crate::notes::Kind;

/// Two fixes of a function are chance, and are better told one by one.
const MIN_REPEATS: usize = 3;
const MIN_EVENTS_OF_FILE: usize = 5;
const MAX_NAMED: usize = 3;
const MAX_LISTED: usize = 8;
const MAX_QUOTED_LINES: usize = 20;

pub(super) fn candidates(history: &[Event], age: Age) -> Vec<Candidate> {
    let anchored = || history.iter().filter(|it| !it.symbols.is_empty());
    // A fix that was picked onto another branch is in the log twice.
    let mut seen = BTreeSet::new();
    let fixes: Vec<&Event> = anchored()
        .filter(|it| match age {
            Age::Young => it.message.purpose == Purpose::Fix,
            Age::Mature => it.message.names_failure() && seen.insert(it.message.title()),
        })
        .collect();
    let mut found: Vec<Candidate> = anchored().filter_map(single).collect();
    let by_symbol = grouped(&fixes, Some);
    found.extend((by_symbol.iter()).filter_map(|(symbol, fixes)| repeated(symbol, fixes, age)));
    found.extend(match age {
        Age::Young => hot_spot(history, &anchored().collect::<Vec<_>>()),
        Age::Mature => hot_spot(history, &fixes),
    });
    found
}

/// A revert or a fix, in its author's words.
fn single(event: &Event) -> Option<Candidate> {
    let (message, id) = (&event.message, &event.id.as_str()[..12]);
    let (title, story) = (message.title(), message.story.clone());
    let (title, summary, provenance, score) = match message.purpose {
        Purpose::Revert => (
            format!("Reverted: {title}"),
            format!("This was tried and taken back on {}. {story}", event.date),
            format!("revert {id}"),
            message.score_as_revert(),
        ),
        _ => {
            // A new comment shows that its author feared a relapse. Most fixes bring a test.
            let care = i32::from(event.has_test) + i32::from(event.has_comment) - 1;
            let score = message.score_as_fix()? + care - 2 * i32::from(event.symbols.len() > 2);
            (title, story, format!("fix {id}"), score)
        }
    };
    Some(Candidate {
        kind: Kind::Incident,
        title,
        gist: message.story.clone(),
        summary,
        evidence: evidence(&[event]),
        symbols: event.symbols.iter().take(MAX_NAMED).cloned().collect(),
        provenance,
        score,
    })
}

fn repeated(symbol: &str, fixes: &[&Event], age: Age) -> Option<Candidate> {
    let score = match telling(fixes) {
        count if count >= MIN_REPEATS && recurs(symbol, fixes) => {
            GOOD + (count - MIN_REPEATS) as i32
        }
        _ if age == Age::Young && fixes.len() >= 2 => WEAK,
        _ => return None,
    };
    Some(Candidate {
        kind: Kind::Incident,
        title: format!("{} has been fixed {} times", name_of(symbol), fixes.len()),
        gist: latest(fixes),
        summary: format!(
            "A change here must keep these fixes working: {}.",
            latest(fixes)
        ),
        evidence: evidence(fixes),
        symbols: vec![symbol.to_owned()],
        provenance: format!("fixes {symbol}"),
        score,
    })
}

/// Whether two of the fixes to a function share a topic: a busy one collects unrelated fixes.
fn recurs(symbol: &str, fixes: &[&Event]) -> bool {
    let (own, mut seen) = (topics(symbol), BTreeSet::new());
    let mut all = fixes.iter().flat_map(|it| topics(&it.message.title()));
    all.any(|topic| !own.contains(&topic) && !seen.insert(topic))
}

/// The file with the most of these `events`, where they are also a tenth of all changes.
fn hot_spot(history: &[Event], events: &[&Event]) -> Option<Candidate> {
    let by_file = grouped(events, |anchor| Some(path_of(anchor)));
    by_file.into_iter().find_map(|(path, events)| {
        let changes = history
            .iter()
            .filter(|event| event.paths.iter().any(|it| **it == *path));
        let fixes = changes.clone().filter(|it| it.message.purpose == Purpose::Fix);
        let (fixes, changes) = (fixes.count(), changes.count());
        if events.len() < MIN_EVENTS_OF_FILE || events.len() * 10 < changes {
            return None;
        }
        let by_symbol = grouped(&events, |it| (path_of(it) == path).then_some(it));
        let symbols = by_symbol.iter().take(MAX_NAMED).map(|(symbol, _)| *symbol);
        let names: Vec<&str> = symbols.clone().map(name_of).collect();
        Some(Candidate {
            kind: Kind::Watchlist,
            title: format!("{path} is a hot spot"),
            gist: latest(&events),
            summary: format!(
                "Fixes were {fixes} of its last {changes} changes. Take most care in {}. Lately: {}.",
                names.join(", "),
                latest(&events)
            ),
            evidence: evidence(&events),
            symbols: symbols.map(str::to_owned).collect(),
            provenance: format!("hot spot {path}"),
            score: match telling(&events) {
                count if count >= MIN_EVENTS_OF_FILE => GOOD + (count / MIN_EVENTS_OF_FILE) as i32,
                _ => WEAK,
            },
        })
    })
}

/// How many of `events` name a failure. Those of one day are one piece of work.
fn telling(events: &[&Event]) -> usize {
    let named = events.iter().filter(|it| it.message.names_failure());
    named.map(|it| it.date).collect::<BTreeSet<_>>().len()
}

fn latest(events: &[&Event]) -> String {
    let titles = events.iter().take(MAX_NAMED).map(|it| it.message.title());
    titles.collect::<Vec<_>>().join("; ")
}

/// The events under the key of each of their anchors, the key with the most first.
fn grouped<'a>(
    events: &[&'a Event],
    key: impl Fn(&'a str) -> Option<&'a str>,
) -> Vec<(&'a str, Vec<&'a Event>)> {
    let mut groups: BTreeMap<&str, Vec<&Event>> = BTreeMap::new();
    for &event in events {
        let keys: BTreeSet<&str> = event.symbols.iter().filter_map(|it| key(it)).collect();
        for key in keys {
            groups.entry(key).or_default().push(event);
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    groups
}

fn path_of(anchor: &str) -> &str {
    anchor.split_once('#').map_or(anchor, |(path, _)| path)
}

fn name_of(anchor: &str) -> &str {
    anchor.split_once('#').map_or(anchor, |(_, name)| name)
}

fn evidence(events: &[&Event]) -> String {
    let mut items: Vec<String> = events
        .iter()
        .take(MAX_LISTED)
        .map(|event| {
            let lines: Vec<&str> = event.message.body.lines().take(MAX_QUOTED_LINES).collect();
            let quote: String = quoted(&lines.join("\n"))
                .lines()
                .map(|line| format!("\n  {line}"))
                .collect();
            format!(
                "- {} {}: {}{quote}",
                event.date,
                event.id.short(),
                inert(&event.message.subject)
            )
        })
        .collect();
    if events.len() > MAX_LISTED {
        items.push(format!("- and {} earlier", events.len() - MAX_LISTED));
    }
    items.join("\n")
}
