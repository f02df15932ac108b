//! One note, finding, dependent or file of a review, as compact text, for a terminal or as Markdown.

use rustc_hash::FxHashSet;

use super::{Changed, ChangedFile, Dependent};
use crate::api::brief::NoteBrief;
use crate::api::site::{Site, doubt};
use crate::api::{Terminal, markdown, one_line, printable, some_of};
use crate::govern::{Code, Finding, Severity};
use crate::graph::reach::Via;
use crate::revision::ChangeKind;

/// The most characters of a message.
const MESSAGE: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Text,
    Terminal(Terminal),
    Markdown,
}

impl Style {
    pub(super) fn code(self, text: &str) -> String {
        match self {
            Self::Text => text.replace('\n', " "),
            Self::Terminal(it) => it.paint(Terminal::CODE, &text.replace('\n', " ")),
            Self::Markdown => markdown::code(text),
        }
    }

    pub(super) fn prose(self, text: &str) -> String {
        let lead = if text.starts_with(' ') { " " } else { "" };
        let text = format!("{lead}{}", one_line(text, MESSAGE));
        match self {
            Self::Text => text,
            Self::Terminal(_) => printable(&text).into_owned(),
            Self::Markdown => markdown::prose(&text),
        }
    }

    pub(super) fn strong(self, text: &str) -> String {
        match self {
            Self::Text => text.to_owned(),
            Self::Terminal(it) => it.paint(Terminal::BOLD, text),
            Self::Markdown => format!("**{}**", markdown::escape(text)),
        }
    }

    pub(super) fn place(self, path: &str, line: u32) -> String {
        self.code(&format!("{path}:{line}"))
    }

    pub(super) fn site(self, site: &Site) -> String {
        format!(
            "{} {}",
            self.place(&site.path, site.line),
            self.code(&one_line(&site.symbol, MESSAGE / 2))
        )
    }

    fn names(self, names: impl Iterator<Item = String>, shown: usize) -> String {
        some_of(&names.collect::<Vec<_>>(), shown)
    }

    pub(super) fn note(self, note: &NoteBrief) -> String {
        if self == Self::Text {
            return note.to_string();
        }
        let on = self.names(note.on.iter().map(|it| self.code(it)), 3);
        let title = self.prose(&format!("{}{}", note.title, note.marks()));
        let details: String = note
            .details()
            .iter()
            .map(|line| format!("\n  {}", self.prose(line)))
            .collect();
        format!(
            "{}: {title}, on {on} ({}){details}",
            self.strong(&note.label),
            self.code(&note.path)
        )
    }

    pub(super) fn finding(self, finding: &Finding) -> String {
        let kind = format!("{}[{}]", finding.severity, finding.code);
        let kind = match self {
            Self::Terminal(it) => it.paint(Terminal::style_of(finding.severity), &kind),
            _ => self.strong(&kind),
        };
        let mut text = format!(
            "{} {kind}: {}",
            self.place(&finding.path, finding.line),
            self.prose(&finding.message)
        );
        if finding.code == Code::BlastRadius {
            let users =
                finding.related.iter().take(3).map(|it| {
                    format!("{} {}", self.place(&it.path, it.line), self.code(&it.label))
                });
            let rest = if finding.related.len() > 3 {
                ", …"
            } else {
                ""
            };
            text += &format!("\n  {}{rest}", self.names(users, 3));
        }
        let help = finding
            .help
            .as_ref()
            .filter(|_| finding.severity >= Severity::Warning);
        text.extend(help.map(|help| format!("\n  help: {}", self.prose(help))));
        text
    }

    pub(super) fn dependent(self, dependent: &Dependent) -> String {
        let verb = match dependent.via {
            Via::Call => "calls",
            Via::Dispatch => "may dispatch to",
            Via::Reference => "uses",
            Via::Inheritance => "derives from",
            Via::Type => "names",
        };
        let Dependent {
            site,
            distance,
            on,
            confidence,
            ..
        } = dependent;
        format!(
            "{distance}: {} {verb} {}{}",
            self.site(site),
            self.code(on),
            doubt(*confidence)
        )
    }

    pub(super) fn file(self, file: &ChangedFile, symbols: &[Changed]) -> String {
        let mut line = self.code(&file.path);
        line += &match (file.change, &file.was) {
            (_, Some(was)) => format!(" (was {})", self.code(was)),
            (Some(ChangeKind::Added), _) => " (new)".to_owned(),
            (Some(ChangeKind::Removed), _) => " (removed)".to_owned(),
            _ => String::new(),
        };
        // A type that came or went stands for its members.
        let whole: FxHashSet<_> = symbols
            .iter()
            .filter(|it| it.change != Some(ChangeKind::Modified))
            .map(|it| (&*it.site.symbol, it.change))
            .collect();
        let is_member = |it: &Changed| {
            it.site
                .symbol
                .rsplit_once('.')
                .is_some_and(|(owner, _)| whole.contains(&(owner, it.change)))
        };
        let mut symbols: Vec<_> = symbols.iter().filter(|it| !is_member(it)).collect();
        symbols.sort_by_key(|it| (it.change.is_none(), it.change == Some(ChangeKind::Added)));
        let symbol = |it: &&Changed| {
            let name = self.code(&one_line(&it.site.symbol, MESSAGE / 4));
            match (it.change, &it.was) {
                (change, _) if change == file.change && change != Some(ChangeKind::Modified) => {
                    name
                }
                (_, Some(was)) => format!("{name} (was {})", self.code(was)),
                (Some(ChangeKind::Added), _) => format!("{name} (new)"),
                (Some(ChangeKind::Removed), _) => format!("{name} (removed)"),
                _ if it.signature_changed => format!("{name} (signature)"),
                _ => name,
            }
        };
        match symbols.is_empty() {
            true => line,
            false => format!("{line}: {}", self.names(symbols.iter().map(symbol), 6)),
        }
    }
}
