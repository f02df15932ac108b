//! Reads invariants and their rules, from the frontmatter and from an `Invariants` section.
//!
//! A key that we do not know is an error here, unlike elsewhere: a misspelt rule would pass every
//! check in silence.

use super::Reader;
use super::markup::without_comment;
use super::text::{one_line, squash};
use super::yaml::{Entry, Node, Value};
use crate::notes::names::closest;
use crate::notes::vocabulary::INVARIANT_KEYS;
use crate::notes::{Format, Invariant, Kind, Located, Rule, RuleKind};
use crate::syntax::Span;

impl Reader<'_> {
    pub(super) fn read_invariants(&mut self) {
        let listed = self
            .entry("invariants")
            .or_else(|| self.entry("invariant"))
            .cloned();
        for item in listed.iter().flat_map(Node::items) {
            match &item.value {
                Value::Null => {}
                Value::Text(text) => self.add_sentence(text.clone()),
                Value::Map(entries) if !is_sentence_with_colon(entries) => {
                    self.read_invariant(item, entries)
                }
                Value::Map(_) => {
                    self.add_sentence(self.text.locate(&self.text.all[item.range.clone()]))
                }
                Value::List(_) => {
                    let message = "an invariant is a sentence, or a map with a `rule`";
                    self.complain(Span::from(item.range.clone()), message);
                }
            }
        }
        self.read_invariants_section();
    }

    /// A note of the kind `invariant` that lists none is itself the invariant.
    pub(super) fn state_invariant_note(&mut self) {
        if self.note.kind == Kind::Invariant && self.note.invariants.is_empty() {
            let mut text = self.note.title.clone();
            if !self.note.summary.is_empty() {
                text.value.clone_from(&self.note.summary);
            }
            self.add_sentence(text);
        }
    }

    pub(super) fn add_sentence(&mut self, mut text: Located) {
        text.value = one_line(&text.value);
        if !text.value.is_empty() {
            self.note.invariants.push(Invariant {
                text,
                severity: self.note.enforcement,
                ..Invariant::default()
            });
        }
    }

    fn read_invariants_section(&mut self) {
        let headed = |test: &dyn Fn(&str) -> bool| {
            let mut sections = self.outline.sections.iter();
            sections.find(|section| test(&squash(&section.heading.value)))
        };
        let loosely = self.note.format == Format::Akatsuki;
        let section = headed(&|heading| heading == "invariants")
            .or_else(|| headed(&|heading| loosely && heading.contains("invariants")));
        let Some(section) = section else { return };
        // Some writers repeat the frontmatter's invariants in the body.
        let listed: rustc_hash::FxHashSet<String> = self
            .note
            .invariants
            .iter()
            .map(|it| it.text.value.clone())
            .collect();
        for block in self.outline.blocks_in(section.body.range()) {
            let sentence = without_comment(&self.text.all[block.range.clone()]);
            if block.is_item && !listed.contains(&one_line(sentence)) {
                let mut text = self.text.locate(sentence);
                if !self.markup.has_frontmatter() {
                    text.value = self.plain(sentence);
                }
                self.add_sentence(text);
            }
        }
    }

    fn read_invariant(&mut self, item: &Node, entries: &[Entry]) {
        let problems_before = self.note.problems.len();
        let mut invariant = Invariant {
            severity: self.note.enforcement,
            ..Invariant::default()
        };
        for entry in entries {
            self.read_invariant_key(entry, &mut invariant);
        }
        if invariant.text.value.is_empty() {
            match invariant.rules.first() {
                Some(rule) => invariant.text = describe(rule),
                None if self.note.problems.len() > problems_before => return,
                None => {
                    return self.complain(
                        Span::from(item.range.clone()),
                        "this invariant has no `rule`",
                    );
                }
            }
        }
        self.note.invariants.push(invariant);
    }

    fn read_invariant_key(&mut self, entry: &Entry, invariant: &mut Invariant) {
        let key = squash(&entry.key.value);
        match key.as_str() {
            "rule" | "text" => {
                let written = self.text.locate(&self.text.all[entry.node.range.clone()]);
                invariant.text = entry.node.text().cloned().unwrap_or(written);
                invariant.text.value = one_line(&invariant.text.value);
            }
            "severity" | "enforcement" => {
                invariant.severity = self.severity(entry).unwrap_or(invariant.severity);
            }
            "appliesto" => invariant.applies_to = self.paths(entry),
            "symbols" => invariant.symbols = self.symbols(entry),
            "id" | "reason" | "rationale" => {}
            _ => match RuleKind::ALL
                .into_iter()
                .find(|kind| squash(kind.as_str()) == key)
            {
                Some(kind) => invariant.rules.extend(self.rule(kind, entry)),
                None => {
                    let name = &entry.key.value;
                    let advice = match closest(name, known_keys()) {
                        Some(key) => format!("did you mean `{key}`?"),
                        None => format!(
                            "the keys are {}",
                            known_keys().collect::<Vec<_>>().join(", ")
                        ),
                    };
                    let message = format!("an invariant has no key `{name}`; {advice}");
                    self.complain_of_word(&entry.key, message, known_keys());
                }
            },
        }
    }

    fn rule(&mut self, kind: RuleKind, entry: &Entry) -> Option<Rule> {
        let values = match kind {
            RuleKind::ForbidImport => self.list(entry),
            RuleKind::OnlyCalledBy | RuleKind::MustCall => self.symbols(entry),
            RuleKind::ForbidPattern => self.patterns(entry),
        };
        // An empty list of callers is a rule: nothing may call.
        let bans_all_calls =
            kind == RuleKind::OnlyCalledBy && matches!(entry.node.value, Value::List(_));
        if values.is_empty() && !bans_all_calls {
            let message = format!("`{}` names nothing, so it can never fail", kind.as_str());
            self.complain(entry.key.span, message);
            return None;
        }
        let key = entry.key.clone();
        Some(Rule { kind, key, values })
    }

    fn patterns(&mut self, entry: &Entry) -> Vec<Located> {
        let mut patterns = Vec::new();
        for item in entry.node.items() {
            match item.text() {
                Some(text) => patterns.push(self.text.narrow(text, text.value.trim())),
                None => self.complain(Span::from(item.range.clone()), "put this pattern in quotes"),
            }
        }
        patterns.retain(|pattern| !pattern.value.is_empty());
        patterns
    }
}

fn known_keys() -> impl Iterator<Item = &'static str> {
    INVARIANT_KEYS.iter().map(|&(key, _)| key)
}

/// To YAML, `- One patron, one title: one hold` is a map.
fn is_sentence_with_colon(entries: &[Entry]) -> bool {
    let [Entry { key, node }] = entries else {
        return false;
    };
    let reads_as_prose = key.value.contains(' ') || key.value.starts_with(char::is_uppercase);
    reads_as_prose && node.text().is_some() && closest(&key.value, known_keys()).is_none()
}

/// A sentence for a rule that was given none.
fn describe(rule: &Rule) -> Located {
    let values: Vec<String> = rule
        .values
        .iter()
        .map(|it| format!("`{}`", one_line(&it.value)))
        .collect();
    let opening = match rule.kind {
        RuleKind::ForbidImport => "Never import",
        RuleKind::OnlyCalledBy if values.is_empty() => "Never called",
        RuleKind::OnlyCalledBy => "Only called by",
        RuleKind::MustCall => "Always call",
        RuleKind::ForbidPattern => "Never write",
    };
    Located {
        value: format!("{}.", format!("{opening} {}", values.join(", ")).trim_end()),
        ..rule.key.clone()
    }
}
