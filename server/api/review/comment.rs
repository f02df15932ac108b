//! The pull request comment: what a change relaxes and breaks, then the decisions that it touches.
//!
//! It is read by someone who did not ask for it, so it is about notes alone, short, and empty when no
//! note applies. Each line starts with our own words, as a line that starts with `/` is a command to
//! GitLab.

use super::ReviewAnswer;
use super::changed_lines::{ChangedLines, is_or_holds};
use super::file_links::FileLinks;
use crate::api::brief::NoteBrief;
use crate::api::site::Site;
use crate::api::{check, counted, markdown, one_line, printable, some_of};
use crate::files::paths;
use crate::govern::{Code, Finding, Review, Severity};
use crate::notes::{NoteSet, is_page};
use crate::revision::ChangeKind;

/// How many items are spelt out. The limits also keep a comment within what code hosts accept.
const DECISIONS: usize = 4;
const ALARMS: usize = 8;
const NOTICES: usize = 3;
const FOLDED: usize = 5;
/// The most characters of a sentence, of a finding and of a line of code.
const SENTENCE: usize = 240;
const MESSAGE: usize = 400;
const CODE: usize = 100;

pub(super) struct Comment<'a> {
    pub review: &'a ReviewAnswer,
    pub notes: &'a NoteSet,
    pub lines: ChangedLines<'a>,
    pub links: FileLinks<'a>,
}

impl Comment<'_> {
    pub(super) fn markdown(&self) -> String {
        let (spelt_out, others) = self.decisions();
        let relaxations = self.review.relaxations.iter().map(|it| {
            format!(
                "{}: {}",
                self.place(&it.path, it.line),
                self.prose(&it.message, MESSAGE)
            )
        });
        let (alarms, notices) = self.findings(&spelt_out);
        let decisions = spelt_out.iter().map(|it| self.decision(it));
        let mut blocks: Vec<_> = [
            section("This change asks for less", relaxations.collect(), ALARMS),
            section("To mend", alarms, ALARMS),
            section(
                "Decisions that this change touches",
                decisions.collect(),
                usize::MAX,
            ),
            section("Worth tidying", notices, NOTICES),
        ]
        .into_iter()
        .flatten()
        .collect();
        if blocks.is_empty() {
            return String::new();
        }
        blocks.extend(self.folded(&spelt_out, &others));
        printable(&(blocks.join("\n\n") + "\n")).into_owned()
    }

    /// Those to spell out, led by any that fail the check, and those only to name.
    fn decisions(&self) -> (Vec<&NoteBrief>, Vec<&NoteBrief>) {
        let change_of = |note: &NoteBrief| {
            let file = self.review.files.iter().find(|it| it.path == note.path);
            file.and_then(|it| it.change)
        };
        let mut notes: Vec<_> = (self
            .review
            .notes
            .iter()
            .filter(|it| it.strong && !it.indirect))
        // That a page which it links to has changed says nothing of a decision.
        .filter(|it| it.declared || it.on.is_empty() || !it.on.iter().all(|on| is_page(on)))
        // Nobody needs telling of a note that they have just written.
        .filter(|it| change_of(it) != Some(ChangeKind::Added))
        .collect();
        notes.sort_by_key(|it| (self.failing_drift(it).is_none(), it.is_background()));
        let failing = notes
            .iter()
            .filter(|it| self.failing_drift(it).is_some())
            .count();
        let near = notes.iter().filter(|it| !it.is_background()).count();
        let others = notes.split_off(near.min(DECISIONS).max(failing.min(ALARMS)));
        (notes, others)
    }

    fn failing_drift(&self, note: &NoteBrief) -> Option<&Finding> {
        (self.new_findings()).find(|it| is_drift_of(it, note) && it.severity >= Severity::Warning)
    }

    fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.review.findings.iter().filter(|it| !it.standing)
    }

    /// Violations and whatever else fails the check, and apart from those the rest.
    fn findings(&self, spelt_out: &[&NoteBrief]) -> (Vec<String>, Vec<String>) {
        let is_news = |it: &&Finding| match it.code {
            Code::Invariant | Code::BlastRadius => false,
            Code::NeedsReview | Code::Unconfirmed => {
                it.severity >= Severity::Warning
                    && !spelt_out.iter().any(|note| is_drift_of(it, note))
            }
            Code::Violation => true,
            _ => it.severity > Severity::Hint,
        };
        let causes = check::causes(self.new_findings().filter(is_news));
        let (alarms, notices): (Vec<_>, Vec<_>) = (causes.iter().flat_map(|it| it.folded(2)))
            .partition(|it| it.severity >= Severity::Warning || it.code == Code::Violation);
        let items = |all: Vec<Finding>| all.iter().map(|it| self.finding(it)).collect();
        (items(alarms), items(notices))
    }

    fn finding(&self, finding: &Finding) -> String {
        let is_violation = finding.code == Code::Violation;
        let severity = match finding.severity {
            Severity::Info if !is_violation => String::new(),
            severity => format!("**{severity}** "),
        };
        let rule = finding.related.first().filter(|_| is_violation);
        let next = match (rule, &finding.help) {
            (Some(rule), _) => format!(
                " ({})",
                self.links.link("the rule", &rule.path, Some(rule.line))
            ),
            (None, Some(help)) => format!("; {}", self.prose(help, SENTENCE)),
            (None, None) => String::new(),
        };
        let place = self.place(&finding.path, finding.line);
        format!(
            "{severity}{place}: {}{next}",
            self.prose(&finding.message, MESSAGE)
        )
    }

    fn decision(&self, note: &NoteBrief) -> String {
        let invariant = note.invariants.first();
        let sentence = (invariant.map(|it| &it.rule)).or(note.sentence.as_ref().map(|it| &it.text));
        let sentence = sentence.unwrap_or(&note.summary);
        // Drift gets a line of its own, and only if it fails the check.
        let mut marks = note.clone();
        marks.review = Review::Untracked;
        let mut item = format!(
            "**{}**{}",
            self.title(note),
            markdown::escape(&marks.marks())
        );
        if !sentence.is_empty() {
            let is_markdown = invariant.is_none_or(|it| it.is_markdown);
            let text = markdown::invariant(&one_line(sentence, SENTENCE), is_markdown);
            item += &format!(": {text}");
        }
        let drift = self.failing_drift(note);
        let code = match (self.lines.under(note, sentence), drift) {
            (Some(it), _) => {
                let verb = if it.is_removed { "removes" } else { "adds" };
                let code = markdown::code(&one_line(&it.text, CODE));
                format!("{} {verb} {code}", self.place(&it.path, it.line))
            }
            // Only what the code rests on has changed.
            (None, Some(it)) => format!(
                "{}: {}",
                self.place(&it.path, it.line),
                self.prose(&it.message, MESSAGE)
            ),
            (None, None) => {
                let on: Vec<_> = note
                    .on
                    .iter()
                    .map(|it| markdown::code(&one_line(it, CODE)))
                    .collect();
                format!("on {}", some_of(&on, 3))
            }
        };
        item += &format!("\n  - {code}");
        let help = drift.and_then(|it| it.help.as_ref());
        item.extend(help.map(|it| format!("\n  - **Needs review:** {}", self.prose(it, SENTENCE))));
        item
    }

    /// The other notes, and the callers and tests of the code that the decisions are on.
    fn folded(&self, spelt_out: &[&NoteBrief], others: &[&NoteBrief]) -> Option<String> {
        let is_governed = |name: &str| {
            let mut on = spelt_out.iter().flat_map(|it| &it.on);
            on.any(|on| is_or_holds(on, name))
        };
        let site = |it: &Site| {
            let name = if it.symbol.is_empty() {
                &it.path
            } else {
                &it.symbol
            };
            self.links.link(
                &markdown::code(&one_line(name, CODE)),
                &it.path,
                Some(it.line),
            )
        };
        let callers = self.review.impacted.iter();
        let callers = callers.filter(|it| it.distance == 1 && is_governed(&it.on));
        let lists: [(&str, Vec<String>); 3] = [
            (
                "more note",
                others.iter().map(|it| self.title(it)).collect(),
            ),
            ("caller", callers.map(|it| site(&it.site)).collect()),
            (
                "test",
                self.review.tests.iter().map(|it| site(&it.site)).collect(),
            ),
        ];
        let lists: Vec<_> = lists.into_iter().filter(|it| !it.1.is_empty()).collect();
        let summary: Vec<_> = lists
            .iter()
            .map(|(noun, all)| counted(all.len(), noun))
            .collect();
        let items: String = (summary.iter().zip(&lists))
            .map(|(count, (_, all))| format!("- {count}: {}\n", some_of(all, FOLDED)))
            .collect();
        (!lists.is_empty()).then(|| {
            format!(
                "<details><summary>{}</summary>\n\n{items}</details>",
                summary.join(", ")
            )
        })
    }

    fn title(&self, note: &NoteBrief) -> String {
        let title = self.prose(&format!("{}: {}", note.label, note.title), SENTENCE);
        self.links.link(&title, &note.path, None)
    }

    /// The link has the folders, so its text is only the file's name.
    fn place(&self, path: &str, line: u32) -> String {
        let text = |path: &str| markdown::code(&format!("{path}:{line}"));
        match self
            .links
            .link(&text(paths::file_name(path)), path, Some(line))
        {
            link if link.starts_with('[') => link,
            _ => text(&self.notes.without_machine_paths(path.to_owned())),
        }
    }

    fn prose(&self, text: &str, limit: usize) -> String {
        let text = self.notes.without_machine_paths(text.to_owned());
        markdown::prose(&one_line(&text, limit))
    }
}

fn is_drift_of(finding: &Finding, note: &NoteBrief) -> bool {
    finding.code == Code::NeedsReview
        && finding.note.as_ref() == Some(&note.id)
        && finding
            .related
            .first()
            .is_some_and(|it| *it.path == note.path)
}

fn section(title: &str, items: Vec<String>, limit: usize) -> Option<String> {
    let mut lines: Vec<_> = items
        .iter()
        .take(limit)
        .map(|it| format!("- {it}"))
        .collect();
    if items.len() > limit {
        lines.push(format!(
            "- and {} more, which `precedent check --base` lists",
            items.len() - limit
        ));
    }
    (!items.is_empty()).then(|| format!("#### {title}\n{}", lines.join("\n")))
}
