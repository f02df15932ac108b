//! Gives the metadata its meaning, wherever it is written. Unknown keys are kept as fields.

use super::text::{one_line, squash};
use super::yaml::{Entry, Node, Value};
use super::{Reader, date};
use crate::notes::names::closest;
use crate::notes::vocabulary::{known_inverse, relation_name};
use crate::notes::{Drift, Field, Format, Kind, Located, Problem, RuleKind, Severity};
use crate::syntax::Span;

pub(in crate::notes) const ANTI_PATTERN_TAG: &str = "anti-pattern";

pub(in crate::notes) const DATE_KEYS: &[&str] = &[
    "date",
    "updated",
    "updatedat",
    "lastupdated",
    "lastupdate",
    "creationdate",
    "datum",
    "fecha",
    "日付",
    "日期",
    "lastverified",
    "reviewed",
];

impl Reader<'_> {
    pub(super) fn read_fields(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        let mut seen = rustc_hash::FxHashSet::default();
        for entry in &entries {
            let key = squash(&entry.key.value);
            if seen.insert(key.clone()) {
                self.note.fields.push(Field {
                    key: entry.key.clone(),
                    value: entry.node.to_json(),
                    value_span: Span::from(entry.node.range.clone()),
                });
                self.read_field(&key, entry);
            } else {
                self.read_relation_field(entry);
            }
        }
        self.entries = entries;
    }

    fn read_field(&mut self, key: &str, entry: &Entry) {
        let node = &entry.node;
        let word = node.text().map_or("", |text| text.value.trim());
        match key {
            "id" if !word.is_empty() => self.note.id = word.to_owned(),
            "title" | "label" if !word.is_empty() => self.set_title(node.leaves()[0]),
            "summary" => self.note.summary = one_line(word),
            "description" if self.note.summary.is_empty() => self.note.summary = one_line(word),
            "kind" | "type" | "category" => self.read_kind(key, word),
            "status" | "state" => node
                .leaves()
                .first()
                .into_iter()
                .for_each(|it| self.read_status(it)),
            _ if DATE_KEYS.contains(&key) => {
                self.note.date = self
                    .note
                    .date
                    .take()
                    .max(date::parse(word).map(|it| it.to_string()));
            }
            "tags" | "tag" => self.read_tags(node),
            "aliases" | "alias" => {
                let aliases = node.leaves().into_iter().map(|alias| alias.value.clone());
                self.note.aliases.extend(aliases);
            }
            "appliesto" | "files" | "paths" => {
                let paths = self.paths(entry);
                self.note.applies_to.extend(paths);
            }
            "symbols" | "symbol" => {
                let symbols = self.symbols(entry);
                self.note.symbols.extend(symbols);
            }
            // A team may use the key for a table of its own.
            "packages" if node.items().iter().all(|it| it.text().is_some()) => {
                self.note.packages = self.list(entry);
            }
            "repositories" if node.items().iter().all(|it| it.text().is_some()) => {
                self.note.repositories = self.list(entry);
            }
            "notanchors" => self.note.not_anchors = self.symbols(entry),
            "enforcement" => {
                if let Some(severity) = self.severity(entry) {
                    self.note.enforcement = severity;
                }
            }
            "drift" => self.note.drift = self.choice(entry, Drift::parse, Drift::ALL),
            "recurrences" | "regressedntimes" => {
                let count = word.split(|it: char| !it.is_ascii_digit()).next();
                self.note.recurrences = count.and_then(|it| it.parse().ok()).unwrap_or(0);
            }
            "edges" | "relations" => self.read_edges(entry),
            // `layers` and `names` are ordinary words, which a record may use for its own ends.
            _ if RuleKind::ALL
                .iter()
                .filter(|kind| !matches!(kind, RuleKind::Layers | RuleKind::Names))
                .any(|kind| squash(kind.as_str()) == key) =>
            {
                let name = &entry.key.value;
                let message =
                    format!("`{name}` checks nothing here; put it in an item of `invariants`");
                self.complain(entry.key.span, message);
            }
            _ => self.read_relation_field(entry),
        }
    }

    fn read_relation_field(&mut self, entry: &Entry) {
        let name = relation_name(&entry.key.value);
        if known_inverse(&name).is_some() {
            self.read_targets(&name, &entry.node);
        }
    }

    /// `kind` is ours, so it outranks the words that other tools also use for other things.
    fn read_kind(&mut self, key: &str, word: &str) {
        let outranked = key != "kind" && self.note.field("kind").is_some();
        if let Some(kind) = Kind::parse(word).filter(|_| !outranked) {
            self.note.kind = kind;
        }
        if squash(word) == "antipattern" {
            self.note.tags.push(ANTI_PATTERN_TAG.to_owned());
        }
    }

    fn read_tags(&mut self, node: &Node) {
        for leaf in node.leaves() {
            let by_spaces = match self.note.format {
                Format::Simplegraph => false,
                Format::Log4brains => true,
                _ => node.text().is_some() && !leaf.value.contains(','),
            };
            let tags = leaf
                .value
                .split(|it: char| it == ',' || (by_spaces && it == ' '));
            let tags = tags.map(|tag| tag.trim().trim_matches(['#', '`']));
            self.note
                .tags
                .extend(tags.filter(|tag| !tag.is_empty()).map(str::to_owned));
        }
    }

    /// `edges` maps a relation to its targets, or lists `{type, target}` as `notes --json` does.
    fn read_edges(&mut self, entry: &Entry) {
        for item in entry.node.items() {
            let field = |key| super::yaml::find(item.entries(), key).map(|entry| &entry.node);
            match (
                field("type").and_then(Node::text),
                field("target"),
                &item.value,
            ) {
                (Some(name), Some(target), _) => {
                    self.read_targets(&relation_name(&name.value), target)
                }
                (_, _, Value::Map(edges)) => {
                    for edge in edges {
                        self.read_targets(&relation_name(&edge.key.value), &edge.node);
                    }
                }
                _ => self.read_targets("relates_to", item),
            }
        }
    }

    pub(super) fn severity(&mut self, entry: &Entry) -> Option<Severity> {
        self.choice(entry, Severity::parse, Severity::ALL)
    }

    /// One of a closed set of words. Any other is an error, as it would change what a check does.
    fn choice<T: ToString>(
        &mut self,
        entry: &Entry,
        parse: fn(&str) -> Option<T>,
        all: &[T],
    ) -> Option<T> {
        if matches!(entry.node.value, Value::Null) {
            return None;
        }
        let written = self.text.locate(&self.text.all[entry.node.range.clone()]);
        let word = entry.node.text().unwrap_or(&written);
        let choice = parse(&word.value);
        if choice.is_none() && !self.note.format.forgives_unknown_words() {
            let words: Vec<String> = all.iter().map(T::to_string).collect();
            let message = format!("`{}` must be one of {}", entry.key.value, words.join(", "));
            self.complain_of_word(word, message, words.iter().map(String::as_str));
        }
        choice
    }

    pub(super) fn complain_of_word<'w>(
        &mut self,
        word: &Located,
        message: String,
        choices: impl IntoIterator<Item = &'w str>,
    ) {
        let replacement = closest(&word.value, choices).map(str::to_owned);
        let problem = self.text.problem(word.span, message);
        self.note.problems.push(Problem {
            replacement,
            ..problem
        });
    }
}

/// Whether a key is one of ours, however it is spelt, or the singular of one.
pub(crate) fn is_known_key(key: &str) -> bool {
    let key = squash(key);
    let mut known = crate::notes::vocabulary::NOTE_KEYS
        .iter()
        .map(|(key, _)| squash(key));
    known.any(|it| it == key) || ["symbol", "invariant"].contains(&key.as_str())
}
