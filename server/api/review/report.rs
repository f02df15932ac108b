//! A review in words: one list of sections, set as compact text, for a terminal or as Markdown.

use std::fmt::Write;

use super::items::Style;
use super::{ChangedFile, ReviewAnswer};
use crate::api::brief::NoteBrief;
use crate::api::{Answer, Page, Terminal, counted, printable};
use crate::govern::{Code, Finding, Severity};

/// The most items of a section that Markdown gives, or a terminal of a folded one.
const ITEMS: usize = 15;
/// The lists that go on and on give an item for each so many tokens of the budget.
const TOKENS_AN_ITEM: usize = 250;

struct Section {
    title: String,
    /// Further lines of an item are details of its first.
    items: Vec<String>,
    /// Whether Markdown shows it without a click.
    is_open: bool,
    /// How many items are worth reading, however many would fit.
    worth: usize,
    /// Whether its items are there to be copied, and so must stay on one line.
    is_commands: bool,
}

impl Answer for ReviewAnswer {
    fn render(&self, page: &mut Page) {
        page.line(self.headline(Style::Text));
        if self.is_empty() {
            return;
        }
        let sections = self.sections(
            Style::Text,
            page.remaining().div_ceil(TOKENS_AN_ITEM).max(3),
        );
        let is_cut = sections.iter().any(|it| it.items.len() > it.worth);
        let mut sections = sections.into_iter();
        let list = |page: &mut Page, it: Section| page.list_first(it.title, it.items, it.worth);
        sections
            .by_ref()
            .take(1)
            .for_each(|relaxations| list(page, relaxations));
        page.line(self.risk_line(Style::Text));
        sections.for_each(|section| list(page, section));
        if is_cut {
            page.line("A larger budget lists more, and JSON all.");
        }
    }

    fn printed(&self, terminal: Terminal) -> Option<String> {
        let for_person = || (terminal != Terminal::default()).then(|| self.for_terminal(terminal));
        self.formatted.clone().or_else(for_person)
    }

    fn has_findings(&self) -> bool {
        self.findings
            .iter()
            .any(|it| it.severity == Severity::Error)
    }
}

impl ReviewAnswer {
    /// The report for a job's summary or an editor.
    pub(crate) fn markdown(&self) -> String {
        let mut blocks = vec![format!("### {}", self.headline(Style::Markdown))];
        blocks.extend(self.blocks(Style::Markdown, &Section::markdown));
        printable(&(blocks.join("\n\n") + "\n")).into_owned()
    }

    fn for_terminal(&self, terminal: Terminal) -> String {
        let style = Style::Terminal(terminal);
        let mut blocks = vec![terminal.wrap(&self.headline(style))];
        blocks.extend(self.blocks(style, &|it| it.for_terminal(terminal)));
        blocks.join("\n")
    }

    /// The sections that have items, with the risk after what the change relaxes.
    fn blocks(&self, style: Style, set: &dyn Fn(Section) -> Option<String>) -> Vec<String> {
        if self.is_empty() {
            return Vec::new();
        }
        let risk = match style {
            Style::Terminal(terminal) => terminal.wrap(&self.risk_line(style)),
            _ => self.risk_line(style),
        };
        let mut sections = self.sections(style, ITEMS).into_iter().map(set);
        [sections.next().flatten(), Some(risk)]
            .into_iter()
            .chain(sections)
            .flatten()
            .collect()
    }

    /// A comment changes no file, but it can waive a rule or stop doing so.
    fn is_empty(&self) -> bool {
        self.files.is_empty() && self.relaxations.is_empty() && self.findings.is_empty()
    }

    fn headline(&self, style: Style) -> String {
        let size = match (self.files.len(), self.changed.len()) {
            (0, _) => "nothing has changed, beyond formatting and comments".to_owned(),
            (files, 0) => counted(files, "file"),
            (files, symbols) => {
                format!("{}, {}", counted(files, "file"), counted(symbols, "symbol"))
            }
        };
        format!("Review of {}: {size}", style.prose(&self.subject))
    }

    fn risk_line(&self, style: Style) -> String {
        let level = style.strong(&format!("Risk {}", self.risk.level));
        match self.risk.reasons.is_empty() {
            true => format!("{level}: no governing invariant, dependent or finding was found"),
            false => format!(
                "{level} ({:.2}): {}",
                self.risk.score,
                style.prose(&self.risk.reasons.join("; "))
            ),
        }
    }

    /// The first is what the change relaxes, which goes above all else.
    fn sections(&self, style: Style, few: usize) -> Vec<Section> {
        let open = |title: &str, items| Section {
            title: title.to_owned(),
            items,
            is_open: true,
            worth: usize::MAX,
            is_commands: false,
        };
        let closed = |title: &str, items| Section {
            is_open: false,
            ..open(title, items)
        };
        let short = |worth, title: &str, items| Section {
            worth,
            ..closed(title, items)
        };
        let direct = self.impacted.partition_point(|it| it.distance == 1);
        let relaxed = self.relaxations.iter().map(|it| {
            format!(
                "{} {}",
                style.place(&it.path, it.line),
                style.prose(&it.message)
            )
        });
        let (background, notes): (Vec<_>, Vec<_>) =
            (self.notes.iter().filter(|it| it.strong)).partition(|it| it.is_background());
        let notes_of =
            |notes: Vec<&NoteBrief>| notes.into_iter().map(|it| style.note(it)).collect();
        let findings = self.findings.iter().filter(|it| is_news(it));
        let tests = self
            .tests
            .iter()
            .map(|it| format!("{}{}", style.site(&it.site), style.prose(&it.remark())));
        let flows = (self.flows.iter()).map(|it| {
            format!(
                "{} {}",
                style.place(&it.site.path, it.site.line),
                style.code(&it.steps.join(" > "))
            )
        });
        let dependents = match self.impacted_complete_to {
            Some(distance) => format!("Can break, by distance; not all beyond {distance}"),
            None => "Can break, by distance".to_owned(),
        };
        vec![
            open("Relaxed by this change", relaxed.collect()),
            open("Notes", notes_of(notes)),
            open("Findings", findings.map(|it| style.finding(it)).collect()),
            open(
                "Not read",
                self.unread
                    .iter()
                    .map(|it| style.code(&it.to_string()))
                    .chain(self.history_problem.iter().map(|it| style.code(it)))
                    .collect(),
            ),
            closed("Files", self.by_file(style)),
            short(
                direct + few,
                &dependents,
                self.impacted.iter().map(|it| style.dependent(it)).collect(),
            ),
            short(few / 2, "Flows from entry points", flows.collect()),
            open(
                "No test found for",
                self.untested.iter().map(|it| style.site(it)).collect(),
            ),
            Section {
                is_commands: true,
                ..open(
                    "Run first",
                    self.commands.iter().map(|it| style.code(it)).collect(),
                )
            },
            short(few, "Tests, nearest first", tests.collect()),
            short(few, "Other notes on the folders", notes_of(background)),
            short(
                few / 2,
                "Importers, by distance",
                (self.importers.iter())
                    .map(|it| format!("{}: {}", it.distance, style.code(&it.path)))
                    .collect(),
            ),
        ]
    }

    /// A line for each file with what changed in it: product code, then tests, then other files.
    fn by_file(&self, style: Style) -> Vec<String> {
        let symbols_of = |file: &ChangedFile| {
            let start = self.changed.partition_point(|it| it.site.path < file.path);
            let count = self.changed[start..].partition_point(|it| it.site.path == file.path);
            &self.changed[start..][..count]
        };
        let mut files: Vec<_> = self
            .files
            .iter()
            .map(|file| (file, symbols_of(file)))
            .collect();
        files.sort_by_key(|(_, symbols)| {
            (symbols.is_empty(), symbols.iter().all(|it| it.is_test_code))
        });
        files
            .into_iter()
            .map(|(file, symbols)| style.file(file, symbols))
            .collect()
    }
}

/// The notes show their invariants and their drift, and dependents have a section, so of those
/// only alarms are repeated.
fn is_news(finding: &Finding) -> bool {
    let is_shown = matches!(
        finding.code,
        Code::Invariant | Code::BlastRadius | Code::NeedsReview | Code::Unconfirmed
    );
    !is_shown || finding.severity >= Severity::Warning
}

impl Section {
    fn for_terminal(self, terminal: Terminal) -> Option<String> {
        let total = self.items.len();
        let shown = if self.is_open {
            total
        } else {
            total.min(self.worth).min(ITEMS)
        };
        let mut text = format!(
            "{} ({total})\n",
            terminal.paint(Terminal::BOLD, &self.title)
        );
        for item in &self.items[..shown] {
            let item = format!("  {}", item.replace('\n', "\n  "));
            text += &if self.is_commands {
                item + "\n"
            } else {
                terminal.wrap(&item)
            };
        }
        if shown < total {
            text += &terminal.wrap(&format!("  … {} more, which `--json` lists", total - shown));
        }
        (total > 0).then_some(text)
    }

    fn markdown(self) -> Option<String> {
        let total = self.items.len();
        let mut list = String::new();
        for item in self.items.iter().take(ITEMS) {
            writeln!(list, "- {}", item.replace("\n  ", "\n  - ")).ok()?;
        }
        if total > ITEMS {
            writeln!(
                list,
                "- and {} more, which `precedent review --json` lists",
                total - ITEMS
            )
            .ok()?;
        }
        (total > 0).then(|| match self.is_open {
            true => format!("**{}** ({total})\n\n{}", self.title, list.trim_end()),
            false => format!(
                "<details><summary>{} ({total})</summary>\n\n{list}\n</details>",
                self.title
            ),
        })
    }
}
