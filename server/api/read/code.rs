//! Reads a file, a range of its lines or a symbol, in the fullest mode that the asker allows.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Mode, compress};
use crate::api::brief::NoteBrief;
use crate::api::excerpt::{Lines, OMISSION};
use crate::api::{Answer, Page, some_of, tokens};
use crate::graph::topology::units;
use crate::graph::{FileId, Symbol};
use crate::links::Ranker;
use crate::syntax::FileFacts;
use crate::workspace::Snapshot;

/// Kept back for the heading and for the line that says how to read on.
const FRAME_TOKENS: usize = 50;

pub(crate) struct CodeAnswer {
    path: String,
    symbol: Option<String>,
    range: RangeInclusive<u32>,
    /// The modes to try, fullest first; the last is cut if it does not fit.
    modes: Vec<Mode>,
    notes: Vec<NoteBrief>,
    text: Arc<str>,
    lines: Lines,
    facts: Option<Arc<FileFacts>>,
}

/// One line of the answer, and the line of the file that it stands for.
#[derive(Serialize)]
struct Row {
    line: u32,
    text: String,
}

impl CodeAnswer {
    pub(crate) fn of_file(
        snapshot: &Snapshot,
        path: &str,
        range: Option<RangeInclusive<u32>>,
        mode: Mode,
    ) -> Result<Self> {
        let mut answer = Self::open(snapshot, path)?;
        let count = answer.lines.count();
        if let Some((first, last)) = range.clone().map(RangeInclusive::into_inner) {
            if first == 0 || first > last.min(count) {
                bail!("{path}: that range has no lines; the file has lines 1-{count}");
            }
            answer.range = first..=last.min(count);
        }
        let (graph, ranker) = (snapshot.graph(), Ranker::new(snapshot));
        let mut links = ranker.on_file(path);
        links.retain_mut(|link| {
            let is_anchored = !link.anchors.is_empty();
            (link.anchors)
                .retain(|it| it.symbol.is_none_or(|it| answer.overlaps(graph.symbol(it))));
            !is_anchored || !link.anchors.is_empty()
        });
        answer.notes = NoteBrief::all(snapshot, &links);
        answer.choose(mode, range.is_none())
    }

    /// `symbols` are one definition and its overloads.
    pub(crate) fn of_symbol(
        snapshot: &Snapshot,
        symbols: &[Symbol<'_>],
        mode: Mode,
    ) -> Result<Self> {
        let main = symbols[0];
        let mut answer = Self::open(snapshot, main.path)?;
        let file: FileId = main.id.file;
        let extents = symbols
            .iter()
            .filter(|it| it.id.file == file)
            .map(|it| it.facts.lines_with_doc(it.definition));
        let (first, last) = extents.fold((u32::MAX, 0), |(first, last), it| {
            (first.min(it.0), last.max(it.1))
        });
        answer.range = first..=last;
        answer.symbol = Some(main.qualified_name());
        answer.notes = NoteBrief::on_symbols(snapshot, &[main.id]);
        answer.choose(mode, !main.kind().is_function())
    }

    fn open(snapshot: &Snapshot, path: &str) -> Result<Self> {
        let text = snapshot
            .source()
            .read(path)
            .with_context(|| path.to_owned())?;
        let lines = Lines::new(text.clone());
        Ok(Self {
            path: path.to_owned(),
            symbol: None,
            range: 1..=lines.count(),
            modes: Vec::new(),
            notes: Vec::new(),
            facts: snapshot.facts_of(path, &text),
            text,
            lines,
        })
    }

    fn overlaps(&self, symbol: Symbol<'_>) -> bool {
        let (first, last) = symbol.facts.lines_with_doc(symbol.definition);
        first <= *self.range.end() && *self.range.start() <= last
    }

    /// Someone who asks for a function or for certain lines wants their logic, not an outline.
    fn choose(mut self, mode: Mode, may_outline: bool) -> Result<Self> {
        let has_definitions = self
            .facts
            .as_ref()
            .is_some_and(|facts| !facts.definitions.is_empty());
        self.modes = match mode {
            Mode::Auto if has_definitions && may_outline => {
                vec![Mode::Full, Mode::Entropy, Mode::Signatures, Mode::Map]
            }
            Mode::Auto | Mode::Full => vec![Mode::Full],
            _ if self.facts.is_none() => bail!(
                "{} is not indexed source code, so it can only be read in full",
                self.path
            ),
            _ => vec![mode],
        };
        Ok(self)
    }

    fn numbers(&self, mode: Mode) -> Vec<u32> {
        let mut numbers = match (mode, &self.facts) {
            (Mode::Signatures, Some(facts)) => compress::signature_lines(facts, &self.text),
            (Mode::Entropy, Some(facts)) => compress::logic_lines(facts, &self.text),
            _ => self.range.clone().collect(),
        };
        numbers.retain(|number| self.range.contains(number));
        numbers
    }

    /// `first-last kind name` for each definition, indented under those around it.
    fn outline(&self, facts: &FileFacts) -> Vec<Row> {
        let own = (0..)
            .zip(units(facts))
            .filter(|&(index, unit)| unit == Some(index));
        let row = |(index, _)| {
            let definition = facts.definition(index);
            let (first, last) = facts.lines_with_doc(definition);
            let depth = facts.ancestry(definition.parent).count();
            let name = if depth == 0 {
                facts.qualified_name(index)
            } else {
                facts.text(definition.name).to_owned()
            };
            Row {
                line: first,
                text: format!(
                    "{}{first}-{last} {} {name}",
                    "  ".repeat(depth),
                    definition.kind.label()
                ),
            }
        };
        own.map(row)
            .filter(|row| self.range.contains(&row.line))
            .collect()
    }

    fn rows(&self, mode: Mode, width: usize) -> Vec<Row> {
        if let (Mode::Map, Some(facts)) = (mode, &self.facts) {
            return self.outline(facts);
        }
        let (numbers, start) = (self.numbers(mode), *self.range.start());
        let skipped = start..=numbers.first().map_or(*self.range.end(), |first| first - 1);
        let opening = self.lines.has_text(skipped).then(|| Row {
            line: start,
            text: OMISSION.trim_start().to_owned(),
        });
        let texts = self.lines.rows(&numbers, *self.range.end(), width);
        opening
            .into_iter()
            .chain(
                numbers
                    .into_iter()
                    .zip(texts)
                    .map(|(line, text)| Row { line, text }),
            )
            .collect()
    }

    fn heading(&self, mode: Mode) -> String {
        let (first, last) = (self.range.start(), self.range.end());
        let symbol = self
            .symbol
            .as_ref()
            .map(|name| format!(" {name}"))
            .unwrap_or_default();
        let dropped = match mode {
            Mode::Entropy => ", entropy: … marks dropped imports and comments",
            Mode::Signatures => ", signatures: … marks omitted lines",
            Mode::Map => ", map: read PATH:FIRST-LAST for any part",
            _ => "",
        };
        match self.lines.count() {
            0 => format!("{} is empty", self.path),
            count => format!(
                "{}:{first}-{last}{symbol} (of {count} lines{dropped})",
                self.path
            ),
        }
    }
}

impl Answer for CodeAnswer {
    fn render(&self, page: &mut Page) {
        if !self.notes.is_empty() {
            let notes: Vec<_> = self
                .notes
                .iter()
                .map(|note| format!("{}{}", note.label, note.marks()))
                .collect();
            page.line(format!("governed by {}", some_of(&notes, 5)));
        }
        let room = page
            .remaining()
            .saturating_sub(FRAME_TOKENS + 2 * tokens(&self.path));
        for (tried, &mode) in (1..).zip(&self.modes) {
            // No character costs more than two tokens, so any one line fits.
            let rows = self.rows(mode, (room / 2).saturating_sub(10).max(20));
            let mut used = 0;
            let fitting = rows
                .iter()
                .take_while(|row| {
                    used += tokens(&row.text) + 1;
                    used <= room
                })
                .count();
            if fitting < rows.len() && tried < self.modes.len() {
                continue;
            }
            page.line(self.heading(mode));
            rows[..fitting].iter().for_each(|row| page.line(&row.text));
            if let Some(next) = rows.get(fitting) {
                let same_mode = if mode == Mode::Full {
                    ""
                } else {
                    " in this mode"
                };
                page.line(format!(
                    "[cut to fit; read {}:{}-{}{same_mode}, or raise budget]",
                    self.path,
                    next.line,
                    self.range.end()
                ));
            }
            return;
        }
    }
}

impl Serialize for CodeAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mode = self.modes[0];
        let lines: Vec<Row> = match (mode, &self.facts) {
            (Mode::Map, Some(facts)) => self.outline(facts),
            _ => self
                .numbers(mode)
                .into_iter()
                .map(|line| Row {
                    line,
                    text: self.lines.get(line).to_owned(),
                })
                .collect(),
        };
        let mut out = serializer.serialize_struct("CodeAnswer", 7)?;
        out.serialize_field("path", &self.path)?;
        out.serialize_field("symbol", &self.symbol)?;
        out.serialize_field("line", self.range.start())?;
        out.serialize_field("end_line", self.range.end())?;
        out.serialize_field("mode", &mode)?;
        out.serialize_field("notes", &self.notes)?;
        out.serialize_field("lines", &lines)?;
        out.end()
    }
}
