//! A review in words: one list of sections, set as compact text or as Markdown.

use std::fmt::Write;

use super::{ChangedFile, Format, ReviewAnswer};
use crate::api::brief::NoteBrief;
use crate::api::{Answer, Page, Terminal, counted, printable};
use crate::govern::{Code, Finding, Severity};

/// The most items of a section that Markdown gives, which keeps a comment within forges' limits.
const COMMENT_ITEMS: usize = 15;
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
}

impl Answer for ReviewAnswer {
    fn render(&self, page: &mut Page) {
        page.line(self.headline(Format::Text));
        if self.is_empty() {
            return;
        }
        let sections = self.sections(
            Format::Text,
            page.remaining().div_ceil(TOKENS_AN_ITEM).max(3),
        );
        let is_cut = sections.iter().any(|it| it.items.len() > it.worth);
        let mut sections = sections.into_iter();
        let list = |page: &mut Page, it: Section| page.list_first(it.title, it.items, it.worth);
        sections
            .by_ref()
            .take(1)
            .for_each(|relaxations| list(page, relaxations));
        page.line(self.risk_line(Format::Text));
        sections.for_each(|section| list(page, section));
        if is_cut {
            page.line("A larger budget lists more, and JSON all.");
        }
    }

    fn printed(&self, _: Terminal) -> Option<String> {
        (self.format == Format::Markdown).then(|| self.markdown())
    }

    fn has_findings(&self) -> bool {
        self.findings
            .iter()
            .any(|it| it.severity == Severity::Error)
    }
}

impl ReviewAnswer {
    /// The report for a pull request comment or an editor.
    pub(crate) fn markdown(&self) -> String {
        let mut blocks = vec![format!("### {}", self.headline(Format::Markdown))];
        if !self.is_empty() {
            let mut sections = self
                .sections(Format::Markdown, COMMENT_ITEMS)
                .into_iter()
                .map(Section::markdown);
            blocks.extend(sections.next().flatten());
            blocks.push(self.risk_line(Format::Markdown));
            blocks.extend(sections.flatten());
        }
        printable(&(blocks.join("\n\n") + "\n")).into_owned()
    }

    /// A comment changes no file, but it can waive a rule or stop doing so.
    fn is_empty(&self) -> bool {
        self.files.is_empty() && self.relaxations.is_empty() && self.findings.is_empty()
    }

    fn headline(&self, format: Format) -> String {
        let size = match (self.files.len(), self.changed.len()) {
            (0, _) => "nothing has changed, beyond formatting and comments".to_owned(),
            (files, 0) => counted(files, "file"),
            (files, symbols) => {
                format!("{}, {}", counted(files, "file"), counted(symbols, "symbol"))
            }
        };
        format!("Review of {}: {size}", format.prose(&self.subject))
    }

    fn risk_line(&self, format: Format) -> String {
        let level = format.strong(&format!("Risk {}", self.risk.level));
        match self.risk.reasons.is_empty() {
            true => format!("{level}: no governing invariant, dependent or finding was found"),
            false => format!(
                "{level} ({:.2}): {}",
                self.risk.score,
                format.prose(&self.risk.reasons.join("; "))
            ),
        }
    }

    /// The first is what the change relaxes, which goes above all else.
    fn sections(&self, format: Format, few: usize) -> Vec<Section> {
        let open = |title: &str, items| Section {
            title: title.to_owned(),
            items,
            is_open: true,
            worth: usize::MAX,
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
                format.place(&it.path, it.line),
                format.prose(&it.message)
            )
        });
        let (background, notes): (Vec<_>, Vec<_>) =
            (self.notes.iter().filter(|it| it.strong)).partition(|it| it.is_background());
        let notes_of =
            |notes: Vec<&NoteBrief>| notes.into_iter().map(|it| format.note(it)).collect();
        let findings = self.findings.iter().filter(|it| is_news(it));
        let tests = self
            .tests
            .iter()
            .map(|it| format!("{}{}", format.site(&it.site), format.prose(&it.remark())));
        let flows = (self.flows.iter()).map(|it| {
            format!(
                "{} {}",
                format.place(&it.site.path, it.site.line),
                format.code(&it.steps.join(" > "))
            )
        });
        let dependents = match self.impacted_complete_to {
            Some(distance) => format!("Can break, by distance; not all beyond {distance}"),
            None => "Can break, by distance".to_owned(),
        };
        vec![
            open("Relaxed by this change", relaxed.collect()),
            open("Notes", notes_of(notes)),
            open("Findings", findings.map(|it| format.finding(it)).collect()),
            open(
                "Not read",
                self.unread
                    .iter()
                    .map(|it| format.code(&it.to_string()))
                    .chain(self.history_problem.iter().map(|it| format.code(it)))
                    .collect(),
            ),
            closed("Files", self.by_file(format)),
            short(
                direct + few,
                &dependents,
                self.impacted
                    .iter()
                    .map(|it| format.dependent(it))
                    .collect(),
            ),
            short(few / 2, "Flows from entry points", flows.collect()),
            open(
                "No test found for",
                self.untested.iter().map(|it| format.site(it)).collect(),
            ),
            open(
                "Run first",
                self.commands.iter().map(|it| format.code(it)).collect(),
            ),
            short(few, "Tests, nearest first", tests.collect()),
            short(few, "Other notes on the folders", notes_of(background)),
            short(
                few / 2,
                "Importers, by distance",
                (self.importers.iter())
                    .map(|it| format!("{}: {}", it.distance, format.code(&it.path)))
                    .collect(),
            ),
        ]
    }

    /// A line for each file with what changed in it: product code, then tests, then other files.
    fn by_file(&self, format: Format) -> Vec<String> {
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
            .map(|(file, symbols)| format.file(file, symbols))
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
    fn markdown(self) -> Option<String> {
        let total = self.items.len();
        let mut list = String::new();
        for item in self.items.iter().take(COMMENT_ITEMS) {
            writeln!(list, "- {}", item.replace("\n  ", "\n  - ")).ok()?;
        }
        if total > COMMENT_ITEMS {
            writeln!(
                list,
                "- and {} more, which `precedent review --json` lists",
                total - COMMENT_ITEMS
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
