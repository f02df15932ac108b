//! `rename`: every site that a rename touches, in code and in notes, as a diff. Nothing is written.
//!
//! Only sites that are known to name the symbol are in the diff. Those that may name it are
//! listed apart, for a person to judge.

mod diff;
mod family;
mod sites;
mod warnings;

use std::sync::Arc;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::diff::diff;
use self::family::family;
use self::sites::Sites;
use self::warnings::warnings;
use super::brief::NoteBrief;
use super::site::Site;
use super::{Answer, Page, Question, Terminal, counted, lookup, printable};
use crate::govern::AnchorKind;

use crate::syntax::{Kind, Language};
use crate::workspace::Snapshot;

/// Every site that renaming a symbol touches, notes included, as a diff; writes nothing
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Rename {
    #[arg(help = "name, Class.name, path#Class.name or path:line")]
    pub symbol: String,
    #[arg(help = "The new name")]
    pub new: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct RenameAnswer {
    symbol: Site,
    new: String,
    /// What can go wrong, beyond the uncertain sites.
    warnings: Vec<String>,
    notes: Vec<NoteBrief>,
    /// Those in the diff.
    sites: Vec<Occurrence>,
    uncertain: Vec<Occurrence>,
    diff: String,
}

/// A place where the old name is written.
#[derive(Debug, Serialize)]
struct Occurrence {
    path: Arc<str>,
    line: u32,
    /// What it is or, for an uncertain one, why it is so.
    kind: &'static str,
    text: String,
}

impl Question for Rename {
    type Answer = RenameAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<RenameAnswer> {
        let graph = snapshot.graph();
        let overloads = lookup::one(snapshot, &self.symbol)?;
        let symbol = graph.symbol(overloads[0]);
        let (old, new) = (symbol.name(), self.new.as_str());
        ensure!(
            symbol.kind() != Kind::Constructor,
            "`{}` is a constructor; rename its class",
            symbol.qualified_name()
        );
        ensure!(
            is_identifier(old),
            "`{old}` is not an identifier, so it cannot be renamed"
        );
        ensure!(
            is_identifier(new),
            "`{new}` is not an identifier; give the new name alone"
        );
        ensure!(
            !is_keyword(symbol.facts.language, new),
            "`{new}` is a keyword of {}",
            symbol.facts.language.name()
        );
        ensure!(old != new, "`{}` already has that name", self.symbol);

        let family = family(graph, overloads);
        let sites = Sites::find(snapshot, &family, new);
        let mut notes = NoteBrief::on_symbols(snapshot, &family);
        let is_far =
            |it: &NoteBrief| it.anchor == Some(AnchorKind::Scope) && it.invariants.is_empty();
        notes.retain(|it| !it.indirect && !is_far(it));
        Ok(RenameAnswer {
            symbol: Site::of_symbol(symbol),
            warnings: warnings(graph, &family, &sites.edits, new),
            notes,
            diff: sites
                .edits
                .iter()
                .map(|(path, edits)| diff(snapshot, path, edits))
                .collect::<Result<_>>()?,
            sites: sites.certain,
            uncertain: sites.uncertain,
            new: self.new,
        })
    }
}

fn is_identifier(name: &str) -> bool {
    let stem = name.trim_start_matches('#').trim_end_matches(['?', '!']);
    stem.chars().all(sites::is_word) && stem.starts_with(|first: char| !first.is_numeric())
}

/// A grammar's words include some that are only special in a few places, such as `get`, so it is
/// asked only about those that are reserved in any language that has them.
fn is_keyword(language: Language, name: &str) -> bool {
    const RESERVED_IF_KNOWN: [&str; 32] = [
        "as", "break", "case", "catch", "class", "const", "continue", "def", "do", "else", "enum",
        "fn", "for", "func", "function", "if", "impl", "import", "in", "lambda", "let", "loop",
        "not", "pass", "return", "static", "struct", "switch", "trait", "try", "var", "while",
    ];
    RESERVED_IF_KNOWN.contains(&name)
        && language
            .try_grammar()
            .is_some_and(|it| it.id_for_node_kind(name, false) != 0)
}

impl RenameAnswer {
    fn preface(&self, page: &mut Page) {
        let mut files: Vec<_> = self.sites.iter().map(|it| &it.path).collect();
        files.dedup();
        let size = format!(
            "{} in {}",
            counted(self.sites.len(), "site"),
            counted(files.len(), "file")
        );
        page.line(format!(
            "rename {} to {}: {size}; nothing was written",
            self.symbol, self.new
        ));
        page.list("warnings", &self.warnings);
        page.list_first("notes", &self.notes, NoteBrief::worth_listing(&self.notes));
        let uncertain = self
            .uncertain
            .iter()
            .map(|it| format!("{}:{} {}: {}", it.path, it.line, it.kind, it.text));
        page.list("uncertain, so not in the diff", uncertain);
    }
}

impl Answer for RenameAnswer {
    fn render(&self, page: &mut Page) {
        self.preface(page);
        if super::tokens(&self.diff) * 5 / 4 <= page.remaining() {
            return page.text(&self.diff);
        }
        // Half a diff would apply, and leave the code broken.
        page.line("the diff does not fit the budget; `precedent rename SYMBOL NEW | git apply` applies it");
        let lines = |sites: &[Occurrence]| {
            let lines: Vec<_> = sites.iter().map(|it| it.line.to_string()).collect();
            format!("{}:{}", sites[0].path, lines.join(","))
        };
        page.list(
            "files",
            self.sites.chunk_by(|a, b| a.path == b.path).map(lines),
        );
    }

    /// The whole diff, after a preface that `git apply` skips. Only a terminal gets it cleaned.
    fn printed(&self, _: Terminal) -> Option<String> {
        let mut page = Page::new(Rename::BUDGET);
        self.preface(&mut page);
        let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stdout());
        let diff = if is_terminal {
            printable(&self.diff)
        } else {
            self.diff.as_str().into()
        };
        Some(format!("{}\n{diff}", page.finish()))
    }
}
