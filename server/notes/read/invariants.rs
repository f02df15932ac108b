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
use crate::notes::{Format, ImportStyle, Invariant, Kind, Located, Rule, RuleKind, RuleModifiers};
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
                is_markdown: text.span.start >= self.note.body_start,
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
        if self.note.problems.len() == problems_before {
            self.refuse_idle_modifiers(entries, &invariant);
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
            "imports" => invariant.modifiers.imports = self.import_styles(entry),
            "indirect" => {
                let word = self.word_among(entry, &["true", "false"]);
                invariant.modifiers.indirect = word.is_some_and(|it| it.value == "true");
            }
            "unlessannotated" => invariant.modifiers.unless_annotated = self.list(entry),
            "unlesstext" => invariant.modifiers.unless_text = self.texts(entry.node.items()),
            "ignoreimports" => invariant.modifiers.ignore_imports = self.list(entry),
            "examples" => self.read_examples(entry, &mut invariant.modifiers),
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
        let (problems_before, mut objects) = (self.note.problems.len(), Vec::new());
        let values = match kind {
            RuleKind::ForbidImport
            | RuleKind::OnlyImport
            | RuleKind::RequireFile
            | RuleKind::SameValue
            | RuleKind::ChangesWith => self.list(entry),
            RuleKind::OnlyCalledBy | RuleKind::MustCall => self.symbols(entry),
            RuleKind::ForbidPattern | RuleKind::RequirePattern => {
                let (maps, texts): (Vec<_>, Vec<_>) =
                    entry.node.items().iter().partition(|it| is_rule_object(it));
                objects.extend(
                    maps.into_iter()
                        .map(|it| self.written_as(it, it.to_json().to_string())),
                );
                let texts = self.texts(texts).into_iter();
                let trimmed = texts.map(|it| self.text.narrow(&it, it.value.trim()));
                trimmed.filter(|it| !it.value.is_empty()).collect()
            }
            RuleKind::ForbidText | RuleKind::RequireText => self.texts(entry.node.items()),
            RuleKind::Layers => self.layers(entry),
            RuleKind::NoCycles => Vec::from_iter(self.word_among(entry, &["true", "folders"])),
            RuleKind::Names => self.name_conventions(entry),
        };
        if values.is_empty() && objects.is_empty() && self.note.problems.len() > problems_before {
            return None;
        }
        // An empty list of what is allowed is a rule: nothing is.
        let bans_all = matches!(kind, RuleKind::OnlyCalledBy | RuleKind::OnlyImport)
            && matches!(entry.node.value, Value::List(_));
        if values.is_empty() && objects.is_empty() && !bans_all {
            let message = format!("`{}` names nothing, so it can never fail", kind.as_str());
            self.complain(entry.key.span, message);
            return None;
        }
        let key = entry.key.clone();
        Some(Rule {
            kind,
            key,
            values,
            objects,
        })
    }

    /// Each item as it is, since a comma or a space may be part of it.
    fn texts<'n>(&mut self, items: impl IntoIterator<Item = &'n Node>) -> Vec<Located> {
        let mut texts = Vec::new();
        for item in items {
            match item.text() {
                Some(text) => texts.push(text.clone()),
                None => self.complain(Span::from(item.range.clone()), "put this pattern in quotes"),
            }
        }
        texts
    }

    fn written_as(&self, node: &Node, value: String) -> Located {
        Located {
            value,
            ..self.text.locate(&self.text.all[node.range.clone()])
        }
    }

    fn word_among(&mut self, entry: &Entry, words: &[&str]) -> Option<Located> {
        let word = entry.node.text().map(|it| it.value.to_lowercase());
        let word = word.filter(|it| words.contains(&it.as_str()));
        if word.is_none() {
            let message = format!("`{}` takes {}", entry.key.value, words.join(" or "));
            self.complain(entry.key.span, message);
        }
        Some(self.written_as(&entry.node, word?))
    }

    /// Layers that stand side by side are one value, with `|` between them.
    fn layers(&mut self, entry: &Entry) -> Vec<Located> {
        if !entry
            .node
            .items()
            .iter()
            .any(|it| matches!(it.value, Value::List(_)))
        {
            return self.list(entry);
        }
        let rows = entry.node.items().iter().map(|row| {
            let siblings: Vec<_> = row
                .leaves()
                .into_iter()
                .map(|it| it.value.as_str())
                .collect();
            self.written_as(row, siblings.join(" | "))
        });
        rows.collect()
    }

    /// Each as `kind: expression`.
    fn name_conventions(&mut self, entry: &Entry) -> Vec<Located> {
        if entry.node.entries().is_empty() {
            self.complain(
                entry.key.span,
                "`names` takes a map, as in `{class: 'Service$'}`",
            );
        }
        let mut conventions = Vec::new();
        for Entry { key, node } in entry.node.entries() {
            conventions.extend(self.texts(node.items()).into_iter().map(|it| Located {
                value: format!("{}: {}", key.value.to_lowercase(), it.value),
                ..it
            }));
        }
        conventions
    }

    fn import_styles(&mut self, entry: &Entry) -> Vec<ImportStyle> {
        let mut styles = Vec::new();
        for word in self.list(entry) {
            match squash(&word.value).as_str() {
                "static" => styles.push(ImportStyle::Static),
                "dynamic" => styles.push(ImportStyle::Dynamic),
                "type" => styles.push(ImportStyle::Type),
                "dev" => styles.push(ImportStyle::Dev),
                _ => self.complain(word.span, "`imports` takes static, dynamic, type and dev"),
            }
        }
        styles
    }

    fn read_examples(&mut self, entry: &Entry, modifiers: &mut RuleModifiers) {
        const ADVICE: &str = "`examples` takes the keys `bad` and `good`";
        if entry.node.entries().is_empty() {
            self.complain(entry.key.span, ADVICE);
        }
        for Entry { key, node } in entry.node.entries() {
            match squash(&key.value).as_str() {
                "bad" => modifiers.bad_examples = self.texts(node.items()),
                "good" => modifiers.good_examples = self.texts(node.items()),
                _ => self.complain(key.span, ADVICE),
            }
        }
    }

    /// A modifier with no rule to alter would promise what nothing checks.
    fn refuse_idle_modifiers(&mut self, entries: &[Entry], invariant: &Invariant) {
        use RuleKind::{ForbidImport, Layers, NoCycles, OnlyImport};
        for Entry { key, .. } in entries {
            let alters: fn(RuleKind) -> bool = match squash(&key.value).as_str() {
                "imports" | "ignoreimports" => {
                    |it| matches!(it, ForbidImport | OnlyImport | Layers | NoCycles)
                }
                "indirect" => |it| matches!(it, ForbidImport | Layers),
                "examples" => RuleKind::takes_examples,
                "unlesstext" => |it| it != RuleKind::ChangesWith,
                "unlessannotated" => |it| {
                    !matches!(
                        it,
                        RuleKind::SameValue | RuleKind::ChangesWith | RuleKind::RequireFile
                    )
                },
                _ => continue,
            };
            if !invariant.rules.iter().any(|it| alters(it.kind)) {
                let kinds: Vec<_> = RuleKind::ALL
                    .into_iter()
                    .filter(|&it| alters(it))
                    .map(RuleKind::as_str)
                    .collect();
                self.complain(
                    key.span,
                    format!("`{}` needs one of {}", key.value, kinds.join(", ")),
                );
            }
        }
    }
}

/// To YAML, an unquoted pattern such as `f(a: 1)` is a map too.
fn is_rule_object(node: &Node) -> bool {
    let is_word = |it: &Entry| it.key.value.chars().all(|it| it.is_ascii_alphabetic());
    !node.entries().is_empty() && node.entries().iter().all(is_word)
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
        .chain(&rule.objects)
        .filter(|_| rule.kind != RuleKind::NoCycles)
        .map(|it| format!("`{}`", one_line(&it.value)))
        .collect();
    let opening = match rule.kind {
        RuleKind::ForbidImport => "Never import",
        RuleKind::OnlyCalledBy if values.is_empty() => "Never called",
        RuleKind::OnlyCalledBy => "Only called by",
        RuleKind::MustCall => "Always call",
        RuleKind::ForbidPattern | RuleKind::ForbidText => "Never write",
        RuleKind::RequirePattern | RuleKind::RequireText => "Always write",
        RuleKind::OnlyImport if values.is_empty() => "Import nothing",
        RuleKind::OnlyImport => "Only import",
        RuleKind::Layers => "Import only downward through",
        RuleKind::NoCycles => "Never import in a circle",
        RuleKind::Names => "Keep to the names",
        RuleKind::RequireFile => "Each file has",
        RuleKind::SameValue => "Keep equal",
        RuleKind::ChangesWith => "Change along with",
    };
    Located {
        value: format!("{}.", format!("{opening} {}", values.join(", ")).trim_end()),
        ..rule.key.clone()
    }
}
