//! Cuts a note into passages, and gives each the role that its heading or label says it has.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Reader;
use super::topic::Topic;
use crate::notes::{Form, Passage, Role};
use crate::syntax::Span;

/// The share of their words that an option and the stated choice must have in common.
const SAME_OPTION: f32 = 0.5;
const LONGEST_LABEL: usize = 40;

/// Words by which an option's own heading says that it won.
const CHOSEN_MARKS: &[&str] = &[
    "chosen",
    "selected",
    "(accepted",
    "(recommended",
    "(preferred",
    "✅",
    "gewählt",
    "retenue",
    "採用",
];

impl Reader<'_> {
    pub(super) fn read_passages(&mut self) {
        let mut passages = Vec::new();
        // The level and topic of each heading above the place that has been reached.
        let mut headings: Vec<(u8, Topic)> = Vec::new();
        // A label on a line of its own acts as a heading.
        let mut label = None;
        for (range, form) in self.parts() {
            let written = &self.text.all[range.clone()];
            let is_title = self.title_start == Some(range.start);
            if let Some(section) = self
                .outline
                .section_at(range.start)
                .filter(|_| form == Form::Heading)
            {
                headings.retain(|&(level, _)| level < section.level);
                let outer = headings.last().map_or(Topic::Other, |&(_, topic)| topic);
                let own = if is_title {
                    Topic::Other
                } else {
                    Topic::of(written)
                };
                headings.push((section.level, nested(outer, own)));
                label = None;
            }
            let outer = headings.last().map_or(Topic::Other, |&(_, topic)| topic);
            let own = labelled(written).filter(|_| form == Form::Prose);
            if let Some((topic, "")) = own {
                label = Some(topic);
            }
            let inner = own.map(|(topic, _)| topic).or(label);
            let topic = inner.map_or(outer, |inner| nested(outer, inner));
            passages.push(Passage {
                span: Span::from(range),
                form,
                role: if is_title {
                    Role::Title
                } else {
                    role_of(topic)
                },
                topic,
            });
        }
        self.mark_chosen_option(&mut passages);
        self.note.passages = passages;
    }

    /// For a format whose prose lies in the values of its fields.
    pub(super) fn add_passage(&mut self, range: Range<usize>, topic: Topic) {
        let (span, form, role) = (Span::from(range), Form::Prose, role_of(topic));
        if span.start < span.end {
            self.note.passages.push(Passage {
                span,
                form,
                role,
                topic,
            });
        }
    }

    /// The headings, prose, code and table rows of the note, in order and apart from each other.
    fn parts(&self) -> Vec<(Range<usize>, Form)> {
        let (outline, whole) = (self.outline, self.note.span.range());
        let is_content = |start: usize| !self.metadata_blocks.contains(&start);
        let headings = outline.sections.iter().map(|it| it.heading.span.range());
        let mut parts: Vec<_> = headings.map(|range| (range, Form::Heading)).collect();
        let code = outline.code_blocks.iter().map(|it| it.content.span.range());
        parts.extend(code.map(|range| (range, Form::Code)));
        let rows = outline
            .tables
            .iter()
            .flatten()
            .filter_map(|row| Some(row.first()?.start..row.last()?.end));
        parts.extend(
            rows.filter(|row| is_content(row.start))
                .map(|row| (row, Form::Row)),
        );
        for block in outline
            .blocks
            .iter()
            .filter(|it| is_content(it.range.start))
        {
            // A list item may hold code.
            let mut from = block.range.start;
            for code in outline.code_blocks_in(block.range.clone()) {
                parts.push((from..code.range.start, Form::Prose));
                from = code.range.end;
            }
            parts.push((from..block.range.end, Form::Prose));
        }
        parts.sort_by_key(|(range, _)| range.start);
        let mut reached = whole.start;
        parts.retain(|(range, _)| {
            let has_text = self
                .text
                .all
                .get(range.clone())
                .is_some_and(|it| !it.trim().is_empty());
            let is_kept = has_text && range.start >= reached;
            reached = if is_kept { range.end } else { reached };
            is_kept
        });
        parts
    }

    /// Among the options that were weighed, all are rejected but the one that the decision names.
    fn mark_chosen_option(&self, passages: &mut [Passage]) {
        if passages.iter().all(|it| it.topic != Topic::Options) {
            return;
        }
        let decision = passages
            .iter()
            .find(|it| it.topic == Topic::Decision && it.form == Form::Prose);
        let choice = decision.map_or(String::new(), |it| self.note.words(it).to_lowercase());
        let choice = stated_choice(&choice);
        for form in [Form::Heading, Form::Prose] {
            let options = passages
                .iter()
                .filter(|it| it.topic == Topic::Options && it.form == form);
            let scored = options.map(|it| {
                (
                    likeness(&self.note.words(it).to_lowercase(), choice, form),
                    it.span,
                )
            });
            let best = scored.rev().max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, span)) = best.filter(|&(score, _)| score >= SAME_OPTION) else {
                continue;
            };
            let section = self
                .outline
                .section_at(span.start as usize)
                .filter(|_| form == Form::Heading);
            let chosen = section.map_or(span, |it| it.span);
            for passage in passages
                .iter_mut()
                .filter(|it| it.topic == Topic::Options && chosen.contains(it.span))
            {
                passage.role = Role::Decision;
            }
        }
    }
}

/// The topic of a part inside another. All that is said of an option stays with the option.
fn nested(outer: Topic, own: Topic) -> Topic {
    match (outer, own) {
        (_, Topic::Other) | (Topic::Rejected | Topic::Example, _) => outer,
        (Topic::Options, Topic::Rejected) => own,
        (Topic::Options, _) | (Topic::Decision, Topic::Summary | Topic::Solution) => outer,
        _ => own,
    }
}

fn role_of(topic: Topic) -> Role {
    match topic {
        Topic::Decision | Topic::Summary | Topic::Solution => Role::Decision,
        Topic::Context | Topic::Rationale => Role::Context,
        Topic::Consequences => Role::Consequence,
        Topic::Options | Topic::Rejected => Role::Rejected,
        Topic::Example => Role::Example,
        Topic::Status | Topic::Links | Topic::Metadata | Topic::Meeting | Topic::Other => {
            Role::Other
        }
    }
}

/// The topic of prose that opens like `**Decision:** ...` or `**Context**`, and the rest of it.
pub(super) fn labelled(prose: &str) -> Option<(Topic, &str)> {
    let (label, rest) = match prose.strip_prefix("**") {
        Some(bold) => bold.split_once("**")?,
        None => prose.split_once([':', '：'])?,
    };
    let is_set_off = !prose.starts_with("**")
        || label.ends_with([':', '.'])
        || rest.is_empty()
        || rest.starts_with(':');
    if label.len() > LONGEST_LABEL || !is_set_off {
        return None;
    }
    let topic = Topic::exactly(label).or_else(|| {
        let topic = Topic::of(label);
        matches!(topic, Topic::Rejected | Topic::Options | Topic::Example).then_some(topic)
    })?;
    Some((topic, rest.trim_start_matches([':', '*']).trim()))
}

/// `X` of `Chosen option: "X", because ...`, or else the decision's opening.
fn stated_choice(decision: &str) -> &str {
    let choice = decision.split("because").next().unwrap_or(decision);
    let choice = choice.split(". ").next().unwrap_or(choice);
    let after_label = choice
        .split_once(':')
        .filter(|(label, _)| Topic::exactly(label).is_some());
    after_label.map_or(choice, |(_, choice)| choice)
}

/// How surely an option, in lower case, is the one chosen: from 0 to 1.
fn likeness(option: &str, choice: &str, form: Form) -> f32 {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty())
    }
    let is_marked = |mark: &&str| {
        option.contains(mark) && (form == Form::Heading || option.contains(&format!("({mark})")))
    };
    if CHOSEN_MARKS.iter().any(is_marked) && !option.contains("not ") {
        return 1.0;
    }
    let (option, choice): (Vec<&str>, Vec<&str>) =
        (words(option).collect(), words(choice).collect());
    // `Option B: Kafka`, and `We go with option B`.
    if let Some(label @ ["option" | "alternative", name]) = option.get(..2)
        && name.len() <= 2
        && choice
            .windows(2)
            .find(|it| it[0] == label[0] && it[1].len() <= 2)
            == Some(label)
    {
        return 1.0;
    }
    // `B. Kafka`, and `Adopt B`.
    if choice.len() <= 3
        && option
            .first()
            .is_some_and(|it| it.len() == 1 && Some(it) == choice.last())
    {
        return 1.0;
    }
    let [option, choice] = [option, choice].map(FxHashSet::from_iter);
    option.intersection(&choice).count() as f32 / option.union(&choice).count().max(1) as f32
}
