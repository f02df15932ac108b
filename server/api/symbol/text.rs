//! The JSON and the compact text of an answer about symbols.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::neighbours::{Callee, Neighbours, Use};
use super::{Definition, Show, SymbolAnswer};
use crate::api::brief::NoteBrief;
use crate::api::site::{Site, doubt};
use crate::api::{Answer, Page, counted, some_of, tokens};
use crate::graph::EdgeKind;
use crate::syntax::Kind;

/// How many items of each list an overview gives.
const GLIMPSE: usize = 8;

/// An item of a list, with the symbol that the list is about when a name has several.
#[derive(Serialize)]
struct Of<'a, T> {
    #[serde(flatten)]
    item: &'a T,
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<String>,
}

impl SymbolAnswer {
    fn all<'a, T>(&'a self, list: fn(&'a Definition, &'a Neighbours) -> &'a [T]) -> Vec<Of<'a, T>> {
        let mut all = Vec::new();
        for (definition, neighbours) in &self.found {
            let of = (self.found.len() > 1).then(|| definition.site.address());
            let items = neighbours.iter().flat_map(|it| list(definition, it));
            all.extend(items.map(|item| Of {
                item,
                of: of.clone(),
            }));
        }
        all
    }
}

impl Serialize for SymbolAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shows = |part| self.show == part || self.show == Show::Overview;
        let neighbours = || self.found.iter().filter_map(|it| it.1.as_ref());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(
            "symbols",
            &self.found.iter().map(|it| &it.0).collect::<Vec<_>>(),
        )?;
        if self.show != Show::Search {
            map.serialize_entry("notes", &self.all(|definition, _| &definition.notes))?;
            map.serialize_entry("unread", &self.all(|_, it| &it.unread))?;
        }
        if shows(Show::Callers) {
            map.serialize_entry("callers", &self.all(|_, it| &it.callers))?;
            map.serialize_entry("references", &self.all(|_, it| &it.references))?;
        }
        if shows(Show::Callers) || shows(Show::Usages) {
            map.serialize_entry("dispatched", &self.all(|_, it| &it.dispatched))?;
        }
        if shows(Show::Callees) {
            map.serialize_entry("callees", &self.all(|_, it| &it.callees))?;
        }
        if self.show == Show::Usages {
            map.serialize_entry("usages", &self.all(|_, it| &it.usages))?;
        }
        if shows(Show::Usages) {
            map.serialize_entry("implementors", &self.all(|_, it| &it.implementors))?;
        }
        if self.show == Show::Overview {
            map.serialize_entry("bases", &self.all(|_, it| &it.bases))?;
            map.serialize_entry("members", &self.all(|_, it| &it.members))?;
        }
        if shows(Show::Tests) {
            map.serialize_entry("tests", &self.all(|_, it| &it.tests))?;
            map.serialize_entry(
                "has_farther_tests",
                &neighbours().any(|it| it.has_farther_tests),
            )?;
            map.serialize_entry(
                "commands",
                &neighbours().flat_map(|it| &it.commands).collect::<Vec<_>>(),
            )?;
        }
        map.end()
    }
}

impl Answer for SymbolAnswer {
    fn render(&self, page: &mut Page) {
        if self.show == Show::Search {
            let title = format!("symbols matching `{}`", self.written);
            page.list(title, self.found.iter().map(|(it, _)| heading(it)));
            return;
        }
        if self.found.len() > 1 {
            page.line(format!(
                "`{}` names {} symbols; write path#name for one",
                self.written,
                self.found.len()
            ));
        }
        for (definition, neighbours) in &self.found {
            page.line(heading(definition));
            if self.show == Show::Overview {
                let doc = Some(&definition.doc).filter(|doc| !doc.is_empty());
                page.items(
                    definition
                        .signatures
                        .iter()
                        .chain(doc)
                        .map(|line| format!("  {line}")),
                );
            }
            let notes = &definition.notes;
            page.list_first("notes", notes, NoteBrief::worth_listing(notes));
            neighbours
                .iter()
                .for_each(|it| it.render(page, self.show, definition.kind));
        }
    }
}

fn heading(definition: &Definition) -> String {
    let heading = format!("{} ({})", definition.site, definition.kind.label());
    match definition.routes.is_empty() {
        true => heading,
        false => format!("{heading}, handles {}", some_of(&definition.routes, 4)),
    }
}

impl Neighbours {
    fn render(&self, page: &mut Page, show: Show, kind: Kind) {
        let shows = |part| show == part || show == Show::Overview;
        let limit = if show == Show::Overview {
            GLIMPSE
        } else {
            usize::MAX
        };
        let mut is_cut = false;
        let mut list = |page: &mut Page, title: &str, items: Vec<String>| {
            is_cut |= items.len() > limit;
            page.list_first(title, items, limit);
        };
        if !self.members.is_empty() {
            let names: Vec<_> = self.members.iter().map(last_name).collect();
            page.line(format!("members: {}", some_of(&names, 5 * GLIMPSE)));
        }
        list(
            page,
            "extends",
            self.bases.iter().map(Site::to_string).collect(),
        );
        list(
            page,
            "implementors",
            self.implementors.iter().map(Site::to_string).collect(),
        );
        let expects_callers =
            show == Show::Callers || (show == Show::Overview && kind.is_function());
        if expects_callers && self.callers.is_empty() && self.dispatched.is_empty() {
            page.line("no callers found");
        }
        list(page, "callers", by_caller(&self.callers));
        if show == Show::Usages {
            self.render_usages(page);
        }
        list(
            page,
            "callers through a base method",
            by_caller(&self.dispatched),
        );
        list(page, "other uses", by_caller(&self.references));
        if show == Show::Callees && self.callees.is_empty() {
            page.line("no calls to code of this project found");
        }
        list(page, "callees", by_callee(&self.callees));
        if shows(Show::Tests) && self.tests.is_empty() {
            page.line("no tests found");
        }
        let tests = self
            .tests
            .iter()
            .map(|it| format!("{}{}", it.site, it.remark()));
        list(page, "tests to run first", tests.collect());
        if show == Show::Tests {
            page.items(
                self.commands
                    .iter()
                    .map(|command| format!("run: {command}")),
            );
            if self.has_farther_tests {
                page.line(
                    "there may be tests farther away; `precedent tests --all` looks for them",
                );
            }
        }
        list(
            page,
            "not read, and may hold more",
            self.unread.iter().map(ToString::to_string).collect(),
        );
        if is_cut {
            page.line("for a whole list, show callers, callees, usages or tests");
        }
    }

    /// Quotes each line if all of them fit, and else gives only the line numbers.
    fn render_usages(&self, page: &mut Page) {
        let files: Vec<_> = self
            .usages
            .chunk_by(|a, b| a.site.path == b.site.path)
            .collect();
        if files.is_empty() {
            return page.line("no usages found");
        }
        page.line(format!(
            "{} in {}:",
            counted(self.usages.len(), "usage"),
            counted(files.len(), "file")
        ));
        let quoted: Vec<_> = files.iter().map(|uses| quoted(uses)).collect();
        if quoted.iter().map(|it| tokens(it) + 1).sum::<usize>() <= page.remaining() {
            return page.items(quoted);
        }
        page.items(
            files
                .iter()
                .flat_map(|uses| uses.chunks(40))
                .map(|uses| format!("{}:{}", uses[0].site.path, lines(uses))),
        );
        page.line("[only line numbers fit; raise budget to see the lines]");
    }
}

fn last_name(site: &Site) -> &str {
    site.symbol.rsplit('.').next().unwrap_or_default()
}

/// The uses in one file under its path, each with the symbol that it is in when that changes.
fn quoted(uses: &[Use]) -> String {
    let mut text = uses[0].site.path.clone();
    let mut within = crate::graph::site::TOP_LEVEL;
    for it in uses {
        text += &format!("\n  {}", it.site.line);
        if it.kind == EdgeKind::Imports {
            text += " import";
            continue;
        }
        if within != it.site.symbol {
            within = &it.site.symbol;
            text += &format!(" {within}");
        }
        text += &format!(": {}{}", it.text, doubt(it.confidence));
    }
    text
}

fn lines(uses: &[Use]) -> String {
    let lines: Vec<_> = uses.iter().map(|it| it.site.line.to_string()).collect();
    lines.join(",")
}

/// A line for each caller, however often it calls.
fn by_caller(uses: &[Use]) -> Vec<String> {
    let line = |uses: &[Use]| {
        let Use { site, through, .. } = &uses[0];
        let surest = uses.iter().map(|it| it.confidence).min().map_or("", doubt);
        let through = through
            .as_ref()
            .map(|base| format!(" through `{base}`"))
            .unwrap_or_default();
        let rest = if uses.len() > 10 { ",…" } else { "" };
        format!(
            "{}:{}{rest} {}{through}{surest}",
            site.path,
            lines(&uses[..uses.len().min(10)]),
            site.symbol
        )
    };
    let same_caller =
        |a: &Use, b: &Use| a.site.path == b.site.path && a.site.symbol == b.site.symbol;
    uses.chunk_by(same_caller).map(line).collect()
}

/// A line for each callee's definition, in the order of the first calls.
fn by_callee(callees: &[Callee]) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    (callees
        .iter()
        .filter(|it| seen.insert(it.definition.to_string())))
    .map(|it| format!("{}{}", it.definition, doubt(it.confidence)))
    .collect()
}
