//! Finds the sentence or two that say what a note decides and why, for a note with no `summary`.

use std::sync::LazyLock;

use regex::Regex;

use super::Reader;
use super::passages::labelled;
use super::status::stated;
use super::text::one_line;
use super::topic::Topic;
use crate::notes::{Form, Passage, Role};

const MAX_CHARACTERS: usize = 280;
const CORRECTION: &str = "Corrected ";

/// How a paragraph opens that comes before the point, or stands in for it.
const ASIDES: &[&str] = &[
    "note that",
    "note:",
    "nb:",
    "n.b.",
    "tbd",
    "todo",
    "see ",
    "[!",
    "_therefore_",
    "superseded by",
    "update:",
    "update —",
    "update -",
    "update (",
    "amended ",
    ":warning:",
    "⚠",
    "!!!",
];
/// How a sentence opens that tells how things stand, and not what was decided.
const BACKGROUND: &[&str] = &[
    "currently",
    "the current ",
    "at the time",
    "at the moment",
    "today,",
    "the issues ",
    "the problem ",
    "as mentioned",
    "as described above",
];
/// A lead-in with these words says nothing without what follows it.
const POINTERS: &[&str] = &[
    "following",
    "follows",
    "below",
    "like this",
    "like so",
    "these",
    " states",
    " says",
    "example",
];
const COMMITMENTS: &[&str] = &[
    "we will ",
    "we decided",
    "we have decided",
    "we chose",
    "we choose",
    "we propose",
    "we agreed",
];

/// The reason that MADR's template offers, which many records leave in.
static STOCK_REASON: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?:(?:it|this|that) )?comes? out (?:the )?be[st]{2}(?: ?\\?\([^)]*\))?(?:,? and )?";
    Regex::new(pattern).expect("a valid pattern")
});

impl Reader<'_> {
    pub(super) fn read_summary(&mut self) {
        if self.note.summary.is_empty() {
            self.note.summary = self.point().unwrap_or_default();
        }
        // Without its latest correction, a summary would mislead.
        let mut blocks = self
            .outline
            .blocks
            .iter()
            .map(|it| &self.text.all[it.range.clone()]);
        if let Some(correction) = blocks.rfind(|it| is_correction(it)) {
            let correction = shorten(&self.plain(correction), MAX_CHARACTERS);
            self.note.summary = one_line(&format!("{} {correction}", self.note.summary));
        }
    }

    fn point(&self) -> Option<String> {
        let about = |topic| self.opening(|it| it.topic == topic);
        if let Some(decision) = self.thesis().or_else(|| about(Topic::Decision)) {
            return Some(self.with_rationale(self.with_option_named(decision)));
        }
        let is_content = |it: &Passage| {
            !matches!(it.topic, Topic::Links | Topic::Metadata | Topic::Status)
                && it.role != Role::Title
        };
        about(Topic::Summary)
            .or_else(|| about(Topic::Solution))
            .or_else(|| self.commitment())
            .or_else(|| self.opening(is_content))
    }

    /// A whole sentence in bold type, a little way into the decision.
    fn thesis(&self) -> Option<String> {
        let mut decision = self
            .note
            .passages
            .iter()
            .filter(|it| it.topic == Topic::Decision && it.form == Form::Prose);
        let (first, second) = (decision.next()?, decision.next()?);
        let (bold, rest) = self
            .note
            .slice(second.span)
            .strip_prefix("**")?
            .split_once("**")?;
        let is_announced = is_lead_in(self.note.slice(first.span)) && !self.is_item(second);
        let is_sentence =
            bold.split_whitespace().count() > 3 && (bold.ends_with('.') || rest.starts_with('.'));
        let words = self
            .statement(second)
            .filter(|_| is_announced && is_sentence)?;
        Some(shorten(&words, MAX_CHARACTERS)).filter(|it| !is_lead_in(it))
    }

    /// The first prose among some passages that says something. A lead-in is given its list.
    fn opening(&self, is_wanted: impl Fn(&Passage) -> bool) -> Option<String> {
        let passages: Vec<&Passage> = self
            .note
            .passages
            .iter()
            .filter(|it| is_wanted(it))
            .collect();
        let (mut last_resort, mut is_passing_over) = (None, false);
        for (at, passage) in passages.iter().enumerate() {
            // The list or quotation of a lead-in goes with it.
            is_passing_over &= self.is_item(passage)
                || self.text.all[..passage.span.range().start].ends_with("> ");
            let Some(words) = self.statement(passage).filter(|_| !is_passing_over) else {
                continue;
            };
            if passage.topic == Topic::Decision && opens_with(&words, BACKGROUND) {
                last_resort.get_or_insert_with(|| as_sentence(first_sentence(&words)));
                is_passing_over = is_lead_in(&words);
                continue;
            }
            let (words, rest) = (self.with_real_reason(words), &passages[at + 1..]);
            let (opening, first) = (shorten(&words, MAX_CHARACTERS), first_sentence(&words));
            if !is_lead_in(&opening) {
                return Some(self.with_sequel(opening, passage, rest));
            }
            let items = rest.iter().take_while(|it| self.is_item(it));
            let items: Vec<String> = items.filter_map(|it| self.statement(it)).collect();
            if first.len() < opening.len() {
                return Some(first.to_owned());
            } else if !items.is_empty() {
                return Some(with_items(&opening, &items));
            }
            // `Chosen option:` on a line of its own.
            let is_label = opening.split_whitespace().count() <= 2;
            if is_label && let Some(sequel) = rest.first().and_then(|it| self.statement(it)) {
                let whole = shorten(&format!("{opening} {sequel}"), MAX_CHARACTERS);
                if !is_lead_in(&whole) {
                    return Some(whole);
                }
            }
            let sentence = as_sentence(&opening);
            if !POINTERS.iter().any(|it| sentence.contains(it)) {
                return Some(sentence);
            }
            if rest.first().is_some_and(|it| it.form == Form::Heading) {
                let headings = rest.iter().filter(|it| it.form == Form::Heading);
                let headings: Vec<String> = headings
                    .map(|it| without_emphasis(&self.note.words(it)))
                    .collect();
                if headings.len() > 1 {
                    return Some(with_items(&opening, &headings));
                }
            }
            last_resort.get_or_insert(sentence);
            is_passing_over = true;
        }
        last_resort.map(|it| shorten(&it, MAX_CHARACTERS))
    }

    /// The words of a passage of prose, unless they are a date, a remark or a correction.
    fn statement(&self, passage: &Passage) -> Option<String> {
        if passage.form != Form::Prose || is_correction(self.note.slice(passage.span)) {
            return None;
        }
        let words = self.note.words(passage);
        // "Chosen option:" is a part of its sentence.
        let label = labelled(&words).filter(|_| !words.to_lowercase().contains("option"));
        let words = without_emphasis(label.map_or(&words, |(_, rest)| rest));
        let is_status = !words.contains(' ') && stated(&words).is_some();
        let is_aside = is_status || opens_with(&words, ASIDES);
        (words.contains(char::is_alphabetic) && !is_aside && !is_date(&words)).then_some(words)
    }

    fn is_item(&self, passage: &Passage) -> bool {
        let blocks = self.outline.blocks_in(passage.span.range());
        blocks.first().is_some_and(|block| block.is_item)
    }

    /// A short item is given the rest of its list, and a bold phrase the paragraph below it.
    fn with_sequel(&self, opening: String, passage: &Passage, rest: &[&Passage]) -> String {
        let is_short = opening.len() < MAX_CHARACTERS / 3 && first_sentence(&opening) == opening;
        if !is_short || passage.topic != Topic::Decision {
            return opening;
        }
        if self.is_item(passage) {
            let items = rest.iter().take_while(|it| self.is_item(it));
            let items = items.filter_map(|it| self.statement(it));
            return with_items("", &Vec::from_iter([opening].into_iter().chain(items)));
        }
        let written = self.note.slice(passage.span);
        let sequel = rest.first().and_then(|it| self.statement(it));
        match sequel.filter(|_| written.starts_with('*') && written.ends_with('*')) {
            Some(sequel) => followed_by(opening, &sequel),
            None => opening,
        }
    }

    /// `We take option B` is given that option's name.
    fn with_option_named(&self, mut decision: String) -> String {
        let chosen = self
            .note
            .passages
            .iter()
            .filter(|it| (it.topic, it.role) == (Topic::Options, Role::Decision));
        let named = chosen.take(2).find_map(|option| {
            let words = without_bold(&self.note.words(option));
            let (label, name) = words.split_once([':', '.', ')', '-', '–', '—'])?;
            let letter = label
                .split_whitespace()
                .next_back()
                .filter(|it| it.len() == 1)?;
            let name = first_sentence(name.trim())
                .trim_end_matches("(chosen)")
                .trim_end_matches(['.', ' ']);
            let letter = format!(" {letter}");
            let mut ends = decision
                .match_indices(&letter)
                .map(|(at, it)| at + it.len());
            // Neither `option 12` nor `option 1.1` is option 1.
            let goes_on = |rest: &str| {
                rest.strip_prefix('.')
                    .unwrap_or(rest)
                    .starts_with(char::is_alphanumeric)
            };
            let end = ends.find(|&end| !goes_on(&decision[end..]))?;
            let is_named = decision.contains(name)
                || decision[end..]
                    .trim_start()
                    .starts_with([':', '-', '–', '—', '(']);
            (!is_named && end < MAX_CHARACTERS / 4 && name.len() < MAX_CHARACTERS / 2)
                .then(|| (end, format!(" ({name})")))
        });
        if let Some((end, name)) = named {
            decision.insert_str(end, &name);
        }
        decision
    }

    /// A decision of one sentence has room for the first one of the rationale.
    fn with_rationale(&self, decision: String) -> String {
        if first_sentence(&decision) != decision || decision.contains("because") {
            return decision;
        }
        match self.opening(|it| it.topic == Topic::Rationale) {
            Some(rationale) => followed_by(decision, &rationale),
            None => decision,
        }
    }

    /// In place of "comes out best", what speaks for the chosen option, or else what the problem was.
    fn with_real_reason(&self, words: String) -> String {
        let Some(stock) = words
            .contains(" out ")
            .then(|| STOCK_REASON.find(&words))
            .flatten()
        else {
            return words;
        };
        let (before, after) = (&words[..stock.start()], &words[stock.end()..]);
        if after.starts_with(char::is_alphabetic) {
            return format!("{before}{after}");
        }
        let choice = as_sentence(before);
        let pros_where = |is_wanted: &dyn Fn(&Passage) -> bool| -> Vec<String> {
            let passages = self.note.passages.iter().filter(|it| is_wanted(it));
            let pros = passages.filter_map(|it| {
                Some(
                    self.statement(it)?
                        .strip_prefix("Good, because ")?
                        .to_owned(),
                )
            });
            pros.take(2).collect()
        };
        let mut pros = pros_where(&|it| it.role == Role::Decision);
        if pros.is_empty() {
            pros = pros_where(&|it| it.role == Role::Consequence);
        }
        if !pros.is_empty() {
            return with_items(&format!("{}, because", choice.trim_end_matches('.')), &pros);
        }
        let mut context = self
            .note
            .passages
            .iter()
            .filter(|it| it.role == Role::Context);
        match context.find_map(|it| self.statement(it)) {
            Some(problem) if !STOCK_REASON.is_match(&problem) => followed_by(choice, &problem),
            _ => choice,
        }
    }

    /// In a record that opens with its context and has no heading for its decision: "We will ...".
    fn commitment(&self) -> Option<String> {
        let mut prose = self
            .note
            .passages
            .iter()
            .filter(|it| it.form == Form::Prose && it.topic != Topic::Metadata)
            .peekable();
        prose.peek().filter(|it| it.role == Role::Context)?;
        let mut statements = prose
            .filter(|it| it.role != Role::Rejected)
            .filter_map(|it| self.statement(it));
        statements.find_map(|words| {
            let mut starts = std::iter::once(0).chain(sentence_ends(&words));
            let commits = |rest: &str| {
                let sentence = first_sentence(rest).to_lowercase();
                COMMITMENTS.iter().any(|it| sentence.contains(it)) && !is_lead_in(&sentence)
            };
            let start = starts.find(|&at| commits(&words[at..]))?;
            Some(shorten(
                first_sentence(words[start..].trim_start()),
                MAX_CHARACTERS,
            ))
        })
    }
}

fn opens_with(words: &str, openings: &[&str]) -> bool {
    openings.iter().any(|it| {
        words
            .get(..it.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(it))
    })
}

fn is_correction(written: &str) -> bool {
    written.starts_with('*') && written.trim_start_matches('*').starts_with(CORRECTION)
}

fn is_lead_in(words: &str) -> bool {
    words.ends_with([':', '：']) || words.ends_with(" because")
}

/// A year with few words beside it, as in `Decided on 1 May 2024`.
fn is_date(words: &str) -> bool {
    let tokens = || {
        words
            .split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty())
    };
    let is_year = |token: &str| {
        token
            .parse::<u16>()
            .is_ok_and(|it| (1990..2200).contains(&it))
    };
    let is_number = |token: &&str| token.starts_with(char::is_numeric);
    tokens().any(is_year)
        && tokens().filter(is_number).count() > 1
        && tokens().filter(|it| !is_number(it)).count() <= 3
}

fn without_bold(words: &str) -> String {
    let parts = words.split('`').enumerate();
    let parts: Vec<String> = parts
        .map(|(at, part)| {
            if at % 2 == 0 {
                part.replace("**", "")
            } else {
                part.to_owned()
            }
        })
        .collect();
    parts.join("`")
}

/// Words without bold type, and without a number that they start with.
fn without_emphasis(words: &str) -> String {
    let words = without_bold(words);
    let unnumbered = words
        .trim_start_matches(char::is_numeric)
        .strip_prefix(". ");
    unnumbered.unwrap_or(&words).trim().to_owned()
}

/// A lead-in, closed with a full stop.
fn as_sentence(lead_in: &str) -> String {
    let words = lead_in.trim_end().trim_end_matches("because");
    format!("{}.", words.trim_end_matches([':', '：', ',', '.', ' ']))
}

/// A statement with the first sentence of `sequel`, if that is whole and fits.
fn followed_by(statement: String, sequel: &str) -> String {
    let sequel = first_sentence(sequel);
    if is_lead_in(sequel)
        || sequel.ends_with('…')
        || statement.len() + sequel.len() > MAX_CHARACTERS
    {
        statement
    } else if statement.ends_with(['.', '!', '?', '。', '…']) {
        format!("{statement} {sequel}")
    } else {
        format!("{statement}. {sequel}")
    }
}

/// The words that introduce a list, with the first sentence of as many of its items as fit.
fn with_items(lead_in: &str, items: &[String]) -> String {
    let mut summary = lead_in.to_owned();
    for (at, item) in items.iter().enumerate() {
        let item = first_sentence(item).trim_end_matches(['.', ';', ',', ':', '。']);
        let room = MAX_CHARACTERS.saturating_sub(summary.chars().count());
        match (at, item.chars().count() < room) {
            (0, true) => summary = format!("{summary} {item}"),
            (_, true) => summary = format!("{summary}; {item}"),
            (0, false) => {
                return one_line(&format!(
                    "{summary} {}",
                    shorten(item, room.max(MAX_CHARACTERS / 3))
                ));
            }
            (_, false) if lead_in.ends_with(':') => return format!("{summary}; …"),
            (_, false) => break,
        }
    }
    one_line(&format!("{summary}."))
}

fn first_sentence(words: &str) -> &str {
    &words[..sentence_ends(words).next().unwrap_or(words.len())]
}

/// The first two sentences, or as much of them as fits.
pub(crate) fn shorten(words: &str, max_characters: usize) -> String {
    let limit = words
        .char_indices()
        .nth(max_characters)
        .map_or(words.len(), |(at, _)| at);
    let ends = sentence_ends(words).take_while(|&end| end <= limit).take(2);
    if let Some(end) = ends.last() {
        return words[..end].to_owned();
    }
    let cut = words[..limit]
        .rsplit_once(' ')
        .map_or(&words[..limit], |(cut, _)| cut);
    let unclosed = if cut.matches('`').count() % 2 == 1 {
        "`"
    } else {
        ""
    };
    format!("{}{unclosed}…", cut.trim_end_matches([',', ';', ':']))
}

/// The offset after each sentence of inline Markdown on one line.
pub(crate) fn sentence_ends(words: &str) -> impl Iterator<Item = usize> {
    let mut in_code = false;
    let inner = words.char_indices().filter_map(move |(at, character)| {
        in_code ^= character == '`';
        let end = at + character.len_utf8();
        let is_end = matches!(character, '.' | '!' | '?')
            && !in_code
            && words[end..]
                .strip_prefix(' ')
                .is_some_and(|next| !next.starts_with(char::is_lowercase))
            && !["e.g.", "i.e.", "vs.", "cf."]
                .iter()
                .any(|it| words[..end].ends_with(it));
        (is_end || (character == '。' && end < words.len())).then_some(end)
    });
    inner.chain(std::iter::once(words.len()))
}
