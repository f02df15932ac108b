//! What is particular to Bathynaut, Akatsuki, OKF and log4brains, beyond their words for things.

use super::Reader;
use super::markup::Row;
use super::text::squash;
use super::yaml::{self, Node};
use crate::notes::layout::Home;
use crate::notes::paths::within;
use crate::notes::{Drift, Field, Format, Kind, Located, Severity};

impl Reader<'_> {
    pub(super) fn apply_vault_conventions(&mut self, home: &Home) {
        if let Some(package) = &home.package {
            self.note.id = format!("{package}/{}", self.note.id);
        }
        match home.format {
            Format::Bathynaut => self.apply_bathynaut(),
            Format::Akatsuki => self.apply_akatsuki(),
            Format::Okf => self.apply_okf(home),
            _ => {}
        }
    }

    fn apply_bathynaut(&mut self) {
        let stated = self.entry("enforcement").and_then(Node::text);
        if stated
            .and_then(|word| Severity::parse(&word.value))
            .is_none()
        {
            self.note.enforcement = Severity::Advisory;
            let sentences = self
                .note
                .invariants
                .iter_mut()
                .filter(|it| it.rules.is_empty());
            sentences.for_each(|invariant| invariant.severity = Severity::Advisory);
        }
    }

    /// `type` is free text there, and decisions are told by their folder.
    fn apply_akatsuki(&mut self) {
        let stated = self
            .entry("kind")
            .or_else(|| self.entry("type"))
            .and_then(Node::text);
        let kind = stated.and_then(|word| Kind::parse(&word.value));
        self.note.kind = match kind.unwrap_or(Kind::Entity) {
            Kind::Entity if self.note.path.contains("/ADRs/") => Kind::Decision,
            kind => kind,
        };
        if self.note.id.eq_ignore_ascii_case("Services-Catalog") && self.entry("services").is_none()
        {
            self.read_catalog();
        }
    }

    /// Each row of the catalogue's tables is a service, as if listed under `services`.
    fn read_catalog(&mut self) {
        let cell = |range: &std::ops::Range<usize>| {
            self.plain(&self.text.all[range.clone()])
                .replace(['`', '*'], "")
        };
        let mut services = Vec::new();
        for (head, rows) in self
            .outline
            .tables
            .iter()
            .filter_map(|rows| rows.split_first())
        {
            let column = |(at, heading)| match squash(&cell(heading)) {
                _ if at == 0 => "name".to_owned(),
                heading if heading.contains("port") => "ports".to_owned(),
                heading => heading,
            };
            let keys: Vec<String> = head.iter().enumerate().map(column).collect();
            let service = |row: &Row| {
                keys.iter()
                    .cloned()
                    .zip(row.iter().map(cell))
                    .collect::<serde_json::Value>()
            };
            services.extend(rows.iter().map(service));
        }
        let key = Located {
            value: "services".to_owned(),
            ..self.note.title.clone()
        };
        let (value, value_span) = (services.into(), key.span);
        self.note.fields.push(Field {
            key,
            value,
            value_span,
        });
    }

    /// A page documents one definition. Its line numbers go out of date, so path and title anchor it.
    fn apply_okf(&mut self, home: &Home) {
        self.note.kind = Kind::Entity;
        // Many pages are called `main` or `__init__`.
        let inner = within(&self.note.path, &home.folder).unwrap_or(&self.note.path);
        self.note.id = inner.trim_end_matches(".md").to_owned();
        // The signature and the lists of callers name code that the page does not govern.
        self.note.mentions.clear();
        self.note.drift.get_or_insert(Drift::Info);
        let is_module = self
            .entry("type")
            .and_then(Node::text)
            .is_some_and(|it| it.value.eq_ignore_ascii_case("module"));
        let name = self
            .entry("title")
            .and_then(Node::text)
            .map(|title| title.value.clone());
        for resource in self.okf_resources() {
            let path = resource.value.split('#').next().unwrap_or_default();
            let mut anchor = self.text.narrow(&resource, path);
            match name.as_deref().filter(|_| !is_module) {
                Some(name) => {
                    anchor.value = format!("{path}#{}", name.rsplit("::").next().unwrap_or(name));
                    self.note.symbols.push(anchor);
                }
                None => self.note.applies_to.push(anchor),
            }
        }
    }

    /// The pages are written by agents, so a source may be a map, a string, or at the top level.
    fn okf_resources(&self) -> Vec<Located> {
        if !self.note.symbols.is_empty() || !self.note.applies_to.is_empty() {
            return Vec::new();
        }
        let sources = self.entry("sources").or_else(|| self.entry("resource"));
        let resources = sources
            .into_iter()
            .flat_map(Node::items)
            .filter_map(|source| {
                let inner = yaml::find(source.entries(), "resource").map(|entry| &entry.node);
                inner.unwrap_or(source).text().cloned()
            });
        resources.collect()
    }
}
